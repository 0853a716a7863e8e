//! What is kept so that large runs open quickly is never stale, and what is huge comes in parts.

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use rehearsal_app::{
    App, CutReply, Filter, LabelItem, NewLabel, OutcomeFilter, Queue, Remedy, RunView,
};
use rehearsal_core::{Judgment, RunId};
use rehearsal_store::{Store, StoreError};
use rehearsal_testkit::{Answer, ChatServer};
use serde_json::json;
use tempfile::TempDir;

use crate::{open, start};

const KIND: &str = "The assistant is kind.";

/// Its chatbot repeats what it is told, and its judge fails "grumble".
fn server() -> ChatServer {
    ChatServer::start(|call| match call.model() {
        "judge" => {
            let pass = !call.text().contains("grumble");
            Answer::text(json!({ "reason": "So.", "pass": pass }).to_string())
        }
        _ if call.last() == "huge" => Answer::text(format!("a{} THE END", "é".repeat(150_000))),
        _ => Answer::text(call.last()),
    })
}

async fn judged(app: &App, server: &ChatServer, criterion: &str, inputs: &[&str]) -> RunId {
    let cases = json!(Vec::from_iter(inputs.iter().map(|input| json!({ "input": input }))));
    let judge = format!("{{ model: 'openai:judge', base_url: '{}' }}", server.base_url());
    let run =
        start(app, server, &format!("{cases}\njudge: {judge}\ncriteria: [{criterion}]")).await;
    let id = run.id.clone();
    run.ended().await.unwrap();
    id
}

fn fail_one(app: &App, run: &RunId) -> LabelItem {
    let item = app.queue(&run.0, &Queue::Random, "Ada", 0, 1).unwrap().items.remove(0);
    let (reviewer, note) = ("Ada".to_owned(), String::new());
    let label = NewLabel { item: item.clone(), reviewer, queue: Queue::Random, pass: false, note };
    app.add_label(&label).unwrap();
    item
}

/// The view, once it is seen to equal that of a report, which is always worked out afresh.
fn view(app: &App, run: &RunId) -> RunView {
    let view = app.run(&run.0).unwrap();
    assert_eq!(json!(view), json!(app.report(&run.0).unwrap().view));
    assert_eq!(json!(view), json!(app.run(&run.0).unwrap()));
    view
}

#[tokio::test]
async fn figures_and_lists_follow_what_another_process_writes() {
    let (server, home) = (server(), TempDir::new().unwrap());
    let (window, other) = (open(&home), open(&home));
    let run = judged(&other, &server, KIND, &["one", "two", "three"]).await;
    let failed = Filter { outcome: Some(OutcomeFilter::Fail), ..Filter::default() };
    let seen = || {
        let summary = view(&window, &run).summary;
        (summary.passed, summary.failed, window.conversations(&run, &failed, 0, 9).unwrap().total)
    };
    assert_eq!(seen(), (3, 0, 0));
    let item = fail_one(&other, &run);
    assert_eq!(seen(), (2, 1, 1));
    other.withdraw_label(&item, "Ada").unwrap();
    assert_eq!(seen(), (3, 0, 0));
    let item = fail_one(&other, &run);
    assert_eq!(seen(), (2, 1, 1));

    let backup = home.path().join("kept.zip");
    other.back_up(&backup).unwrap();
    other.delete_conversation(&item.conversation).unwrap();
    assert_eq!(seen(), (2, 0, 0));
    other.restore(&backup).unwrap();
    assert_eq!(seen(), (2, 1, 1));
}

#[tokio::test]
async fn trust_follows_the_labels_of_other_runs() {
    let (server, home) = (server(), TempDir::new().unwrap());
    let (window, other) = (open(&home), open(&home));
    let run = judged(&other, &server, KIND, &["one"]).await;
    let labelled = judged(&other, &server, KIND, &["two", "three"]).await;
    let labels = || view(&window, &run).trust.unwrap().judges[0].from_other_runs;
    assert_eq!(labels(), 0);
    fail_one(&other, &labelled);
    assert_eq!(labels(), 1);
    fail_one(&other, &labelled);
    assert_eq!(labels(), 2);
    other.delete_run(&labelled.0).unwrap();
    assert_eq!(labels(), 0);
}

#[tokio::test]
async fn a_figure_is_worked_out_again_only_when_its_basis_changes() {
    let (server, home) = (server(), TempDir::new().unwrap());
    let app = open(&home);
    let id = judged(&app, &server, KIND, &["one", "two"]).await;
    let unrelated = judged(&app, &server, "The assistant is brief.", &["three"]).await;
    let run = app.run(&id.0).unwrap().run;
    let figure_by = |formulas: &str, work_out: &dyn Fn() -> u32| {
        let store = Store::open(home.path()).unwrap();
        store.figure(&run, "test", formulas, || Ok::<_, StoreError>(work_out())).unwrap()
    };
    let figure = |work_out: &dyn Fn() -> u32| figure_by("old", work_out);
    assert_eq!((figure(&|| 1), figure(&|| 2)), (1, 1));
    fail_one(&app, &unrelated);
    assert_eq!(figure(&|| 3), 1);

    fail_one(&app, &id);
    let overtaken = || {
        fail_one(&app, &id);
        4
    };
    assert_eq!((figure(&overtaken), figure(&|| 5), figure(&|| 6)), (4, 5, 5));
    assert_eq!(figure_by("new", &|| 7), 7);
}

#[tokio::test]
async fn those_who_ask_for_a_figure_at_once_share_the_work() {
    let (server, home) = (server(), TempDir::new().unwrap());
    let id = judged(&open(&home), &server, KIND, &["one"]).await;
    let store = Store::open(home.path()).unwrap();
    let (run, times) = (store.find_run(&id.0).unwrap(), AtomicU32::new(0));
    let work_out = || {
        std::thread::sleep(Duration::from_millis(100));
        Ok::<_, StoreError>(times.fetch_add(1, Ordering::Relaxed))
    };
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| store.figure(&run, "test", "same", work_out).unwrap());
        }
    });
    assert_eq!(times.into_inner(), 1);
}

#[tokio::test]
async fn reading_goes_on_while_this_process_writes() {
    let (server, home) = (server(), TempDir::new().unwrap());
    let app = open(&home);
    let id = judged(&app, &server, KIND, &["one"]).await;
    let conversation = fail_one(&app, &id).conversation;
    let store = Store::open(home.path()).unwrap();
    let read = |_: &Judgment| {
        let run = store.run_of(&conversation)?;
        assert!(store.part(&id)?.is_none() && store.count_awaited(&id)? == 0);
        assert!(!store.ledger(&id)?.spending.is_empty());
        store.figure(&run, "test", "same", || Ok::<_, StoreError>(true))
    };
    // Its question is asked in the midst of a write.
    let withdrawn = store.withdraw_label(&conversation, |label| read(label).unwrap());
    assert!(withdrawn.unwrap().is_some());
    assert_eq!(view(&app, &id).summary.passed, 1);
}

#[tokio::test]
async fn results_and_judges_follow_labels_and_prices() {
    let (server, home) = (server(), TempDir::new().unwrap());
    let (window, other) = (open(&home), open(&home));
    let run = judged(&other, &server, KIND, &["one", "two"]).await;
    let labelled = judged(&other, &server, KIND, &["three"]).await;
    let of = |app: &App| {
        json!([app.abridged_findings(&run, 9).unwrap(), app.compare_judges(&run.0, 9).unwrap()])
    };
    let mut seen = of(&window);
    let mut assert_follows = || {
        let now = of(&window);
        assert_eq!(now, of(&open(&home)));
        assert_ne!(std::mem::replace(&mut seen, now.clone()), now);
    };
    fail_one(&other, &labelled);
    assert_follows();
    let item = fail_one(&other, &run);
    assert_follows();
    other.set_price("openai:judge", Some((1.0, 2.0))).unwrap();
    assert_follows();
    other.withdraw_label(&item, "Ada").unwrap();
    assert_follows();
}

#[tokio::test]
async fn an_open_app_forgets_the_labels_that_a_salvage_lost() {
    let (server, home) = (server(), TempDir::new().unwrap());
    let app = open(&home);
    let run = judged(&app, &server, KIND, &["one"]).await;
    // The label agrees with the judge, so losing it changes no outcome.
    let labelled = judged(&app, &server, KIND, &["grumble"]).await;
    fail_one(&app, &labelled);
    let labels = || view(&app, &run).trust.unwrap().judges[0].from_other_runs;
    assert_eq!(labels(), 1);

    // Clearing the cache also empties the log into the file.
    app.clear_cache().unwrap();
    let [database, _log] = Store::files(home.path());
    let mut bytes = std::fs::read(&database).unwrap();
    let reviewer = br#""Ada""#;
    for at in 0..bytes.len() {
        if bytes[at..].starts_with(reviewer) {
            bytes[at] = b'?';
        }
    }
    std::fs::write(database, bytes).unwrap();
    app.recover(None, &Remedy::Salvage).unwrap();
    assert_eq!(labels(), 0);
}

#[tokio::test]
async fn a_long_reading_holds_up_neither_reads_nor_writes_and_sees_one_state() {
    let (server, home) = (server(), TempDir::new().unwrap());
    let app = open(&home);
    let run = judged(&app, &server, KIND, &["one"]).await;
    let outcome = app.stream_report(&run.0, |report| {
        fail_one(&app, &run);
        assert_eq!(app.run(&run.0).unwrap().summary.failed, 1);
        json!(report)["conversations"][0]["outcome"].clone()
    });
    assert_eq!(outcome.unwrap(), "pass");
}

#[tokio::test]
async fn a_huge_reply_and_a_long_list_of_cases_come_in_part() {
    let (server, home) = (server(), TempDir::new().unwrap());
    let app = open(&home);
    let run = judged(&app, &server, KIND, &["huge", "two", "three", "grumble", "five"]).await;
    let rows = app.conversations(&run, &Filter::default(), 0, 2).unwrap().items;
    let huge = app.abridged_conversation(&rows[0].trial.id).unwrap();
    assert_eq!(huge.cut_replies, Some(vec![CutReply { message: 1, characters: 150_009 }]));
    assert_eq!(huge.conversation.transcript.messages[1].content.len(), 3_999);
    let (conversation, check) = (rows[0].trial.id.clone(), KIND.to_owned());
    let item = rehearsal_app::LabelItem { conversation, check, kind: "criterion".to_owned() };
    let asked = app.abridged_question(&item, &rehearsal_app::Queue::Random).unwrap();
    assert_eq!(asked.question.messages, huge.conversation.transcript.messages);
    assert_eq!(asked.cut_replies, huge.cut_replies);
    assert!(app.message_text(&rows[0].trial.id, 1).unwrap().ends_with("é THE END"));
    assert_eq!(app.abridged_conversation(&rows[1].trial.id).unwrap().cut_replies, None);

    let abridged = app.abridged_findings(&run, 2).unwrap();
    let names = Vec::from_iter(abridged.findings.breakdown.cases.iter().map(|it| it.name.as_str()));
    assert_eq!((names, abridged.cases_left_out), (vec!["case 1", "case 2", "case 4"], Some(2)));
}
