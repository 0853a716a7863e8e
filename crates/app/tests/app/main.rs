//! What only the window asks of the app. The command line's tests cover the rest.

mod jobs;
mod methods;
mod scale;

use std::path::PathBuf;
use std::time::Duration;

use rehearsal_app::{
    App, Choices, Config, ConnectionDraft, Edit, ErrorCode, Event, Filter, LiveStage,
    OutcomeFilter, RunHandle, Step,
};
use rehearsal_core::RunStatus;
use rehearsal_testkit::{Answer, ChatServer};
use tempfile::TempDir;

fn open(home: &TempDir) -> App {
    let (home, worker_program) = (home.path().to_owned(), PathBuf::from("no-worker"));
    App::open(Config { models: home.join("models"), home, worker_program, offline: true }).unwrap()
}

async fn start(app: &App, server: &ChatServer, cases: &str) -> RunHandle {
    let path = app.config().home.join("suite.yaml");
    let target = format!("target: {{ model: 'openai:bot', base_url: '{}' }}", server.base_url());
    std::fs::write(&path, format!("{target}\ncases: {cases}")).unwrap();
    app.start_run(app.prepare_run(&[path], &Choices::default()).await.unwrap()).unwrap()
}

#[tokio::test]
async fn saving_keeps_comments_and_never_overwrites_a_change_on_disk() {
    let home = TempDir::new().unwrap();
    let (app, path) = (open(&home), home.path().join("shop.yaml"));
    std::fs::write(&path, "# mine\ntarget: openai:bot\nname: old # note\n").unwrap();
    let file = app.open_suite(&path).unwrap();
    let rename = Edit::Set { path: vec![Step::Key("name".into())], value: "00420".into() };
    let draft = app.draft_suite(&path, &file.text, &[rename]).await.unwrap();
    assert_eq!(draft.text, "# mine\ntarget: openai:bot\nname: 00420 # note\n");

    let saved = app.save_suite(&path, &draft.text, &file.revision).unwrap();
    assert_eq!(open(&home).recent_suites().unwrap()[0].name, "00420");
    std::fs::write(&path, "name: theirs").unwrap();
    let refused = app.save_suite(&path, &draft.text, &saved.revision).unwrap_err();
    assert_eq!(refused.code, ErrorCode::Conflict);
    assert_eq!(std::fs::read_to_string(&path).unwrap(), "name: theirs");
}

#[tokio::test]
async fn new_suites_stay_in_their_folder_and_never_replace_one_another() {
    let home = TempDir::new().unwrap();
    let app = open(&home);
    let first = app.create_suite("../Shop: bot").await.unwrap();
    let second = app.create_suite("../Shop: bot").await.unwrap();
    assert_eq!(first.path, home.path().join("suites/shop-bot.yaml"));
    assert_eq!(second.path, home.path().join("suites/shop-bot-2.yaml"));
}

#[tokio::test]
async fn a_conversation_can_be_watched_and_its_run_stopped() {
    let server = ChatServer::start(|call| match call.last().as_str() {
        "two" => Answer::text("late").after(Duration::from_secs(600)),
        _ => Answer::text("Hello."),
    });
    let home = TempDir::new().unwrap();
    let app = open(&home);
    let mut events = app.subscribe();
    let run = start(&app, &server, "[{ name: a, inputs: [one, two] }]").await;
    let watched = loop {
        if let Event::LiveChanged { .. } = events.recv().await.unwrap()
            && let [row] = app.live_conversations(&run.id).as_slice()
            && row.preview == "two"
        {
            break app.live_conversation(&row.trial.id).unwrap();
        }
    };
    assert_eq!((watched.stage, watched.messages.len()), (LiveStage::TargetWriting, 3));

    let id = run.id.clone();
    app.stop_run(&id).unwrap();
    run.ended().await.unwrap();
    assert_eq!(app.run(&id.0).unwrap().run.status, RunStatus::Paused);
    assert!(app.live_conversations(&id).is_empty());
}

#[tokio::test]
async fn lists_are_filtered_and_paged() {
    let server = ChatServer::start(|call| Answer::text(call.last()));
    let home = TempDir::new().unwrap();
    let app = open(&home);
    let cases = "[{ name: a, input: '100% sure', checks: [{ contains: sure }] },
      { name: b, input: maybe, checks: [{ contains: sure }] }, { name: c, input: Sure }]";
    let run = start(&app, &server, cases).await;
    let id = run.id.clone();
    run.ended().await.unwrap();

    let listed = |filter: Filter, offset| {
        let page = app.conversations(&id, &filter, offset, 2).unwrap();
        (page.items.into_iter().map(|row| row.trial.case).collect::<String>(), page.total)
    };
    let with_text = |text: &str| Filter { text: Some(text.into()), ..Filter::default() };
    let with_outcome = |outcome| Filter { outcome: Some(outcome), ..Filter::default() };
    assert_eq!(listed(Filter::default(), 0), ("ab".into(), 3));
    assert_eq!(listed(Filter::default(), 2), ("c".into(), 3));
    assert_eq!(listed(with_outcome(OutcomeFilter::Fail), 0), ("b".into(), 1));
    assert_eq!(listed(with_outcome(OutcomeFilter::Unchecked), 0), ("c".into(), 1));
    assert_eq!(listed(with_text("SURE"), 0), ("ac".into(), 2));
    assert_eq!(listed(with_text("%"), 0), ("a".into(), 1));
    let in_a_reason = Filter { words: Some("SURE".into()), ..Filter::default() };
    assert_eq!(listed(in_a_reason, 0), ("ab".into(), 3));
}

#[tokio::test]
async fn a_connection_is_tried_saved_and_removed() {
    let server = ChatServer::start(|_| Answer::models(&["tiny"]));
    let home = TempDir::new().unwrap();
    let app = open(&home);
    let (model, base_url) = ("tiny".to_owned(), server.base_url().to_string());
    let draft = ConnectionDraft { model, base_url, ..ConnectionDraft::default() };
    assert_eq!(app.try_connection(&draft).await.unwrap(), ["tiny"]);
    let saved = app.save_connection(&draft).unwrap();
    assert!(saved.loopback && saved.model == "openai:tiny");
    assert_eq!(open(&home).connections().unwrap(), [saved]);
    app.remove_connection("tiny").unwrap();
    assert_eq!(app.connections().unwrap(), []);
}

#[test]
fn damaged_settings_are_reported_and_never_overwritten() {
    let home = TempDir::new().unwrap();
    let settings = home.path().join("settings.json");
    std::fs::write(&settings, "{ \"judge\": ").unwrap();
    let error = open(&home).create_suite_from_example("starter").unwrap_err();
    assert!(error.message.contains("settings.json") && error.message.contains("line 1"));
    assert_eq!(std::fs::read_to_string(&settings).unwrap(), "{ \"judge\": ");
}
