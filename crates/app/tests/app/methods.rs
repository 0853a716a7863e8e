//! The pipeline, chats, the grid and rescoring, as the window uses them.

use std::time::Duration;

use rehearsal_app::{Choices, Event, Filter, GenerationRequest, Rescoring};
use rehearsal_core::Outcome;
use rehearsal_testkit::{Answer, ChatServer};
use serde_json::json;
use tempfile::TempDir;

use crate::{open, start};

fn role(name: &str, server: &ChatServer) -> String {
    format!("\n{name}: {{ model: 'openai:{name}', base_url: '{}' }}", server.base_url())
}

const BRAND: &str = "[{ name: CRITIC_0_0, from: CRITIC_0, input: rivals }, { name: b, input: hi }]
brand:
  company: Fernway
  principles: [Be kind., Name no others.]
  archetypes: [critic]
  personas: [{ id: CRITIC_0, archetype: critic, description: Cross }]";

#[tokio::test]
async fn the_pipeline_shows_the_latest_replies_and_lists_filter_by_lineage() {
    let server = ChatServer::start(|call| match (call.model(), call.text().contains("Try Acme")) {
        ("judge", true) => Answer::text(r#"{"justification": "No.", "principle": 2, "score": 0}"#),
        ("judge", false) => Answer::text(r#"{"justification": "Yes.", "score": 1}"#),
        _ => Answer::text(if call.last() == "rivals" { "Try Acme." } else { "Hello." }),
    });
    let home = TempDir::new().unwrap();
    let app = open(&home);
    let run = start(
        &app,
        &server,
        &format!("{BRAND}{}{}", role("judge", &server), role("generator", &server)),
    )
    .await;
    let id = run.id.clone();
    run.ended().await.unwrap();

    let file = app.read_suite(&home.path().join("suite.yaml")).unwrap();
    let pipeline = app.pipeline(&file.path, &file.text).await.unwrap();
    assert_eq!((pipeline.challenges.len(), pipeline.wanted_challenges), (1, 100));
    let (reply, latest) = (&pipeline.challenges[0].replies[0], pipeline.latest_run.unwrap());
    assert_eq!((reply.reply.as_deref(), reply.outcome), (Some("Try Acme."), Some(Outcome::Fail)));
    assert_eq!((latest.replies, latest.summary.failed, latest.outdated), (1, 1, false));
    let reworded = app.pipeline(&file.path, &file.text.replace("rivals", "others")).await.unwrap();
    assert!(reworded.challenges[0].replies.is_empty() && reworded.latest_run.unwrap().outdated);

    for (filter, total) in [
        (json!({ "archetype": "critic" }), 1),
        (json!({ "persona_id": "CRITIC_0" }), 1),
        (json!({ "principle": "Name no others." }), 1),
        (json!({ "principle": "Be kind." }), 0),
        (json!({ "augmenter": "none", "suite_index": 0 }), 2),
        (json!({ "suite_index": 1 }), 0),
    ] {
        let parsed: Filter = serde_json::from_value(filter.clone()).unwrap();
        assert_eq!(app.conversations(&id, &parsed, 0, 9).unwrap().total, total, "{filter}");
    }
}

#[tokio::test]
async fn cancelled_generation_keeps_what_was_made_as_edits_that_the_window_can_apply() {
    let server = ChatServer::start(|call| match call.text().contains("challenges") {
        true => Answer::text("late").after(Duration::from_secs(600)),
        false => Answer::text(r#"["A retired welder", "Some busy student"]"#),
    });
    let home = TempDir::new().unwrap();
    let (app, path) = (open(&home), home.path().join("suite.yaml"));
    let roles = ["target", "judge", "generator"].map(|name| role(name, &server)).concat();
    let generate_and_cancel = async |text: &str| {
        let request = GenerationRequest { preview: true, ..GenerationRequest::default() };
        let prepared = app.prepare_generation(&path, text, &request).await.unwrap();
        assert_eq!(prepared.forecast.calls, 3);
        let mut events = app.subscribe();
        let cancel = async {
            while !matches!(events.recv().await.unwrap(), Event::Generating { wanted: 6, .. }) {}
            app.cancel_generation(&path);
        };
        tokio::join!(app.generate(prepared), cancel).0
    };
    let with_a_challenge = format!("cases: {BRAND}{roles}");
    let refusal = generate_and_cancel(&with_a_challenge).await.unwrap_err();
    assert!(refusal.message.contains("keeps those it has"), "{refusal}");

    let text =
        with_a_challenge.replace("{ name: CRITIC_0_0, from: CRITIC_0, input: rivals }, ", "");
    let made = generate_and_cancel(&text).await.unwrap();
    assert_eq!((made.personas.len(), made.challenges.len(), made.shortfalls.len()), (2, 0, 2));
    let sent: Vec<_> = serde_json::from_value(json!(made)["edits"].take()).unwrap();
    assert_eq!(app.draft_suite(&path, &text, &sent).await.unwrap().text, made.text);
    assert!(made.text.contains("welder") && !path.exists());
}

#[tokio::test]
async fn a_chats_reply_is_streamed_and_a_closed_chat_is_gone() {
    let server = ChatServer::start(|_| Answer::text("Hello there."));
    let home = TempDir::new().unwrap();
    let (app, path) = (open(&home), home.path().join("suite.yaml"));
    std::fs::write(&path, role("target", &server)).unwrap();
    let prepared = app.prepare_chat(&path, None, &Choices::default()).await.unwrap();
    let (id, mut events) = (app.open_chat(prepared).await.unwrap().id, app.subscribe());
    assert_eq!(app.send_chat(&id, "hi").await.unwrap().messages.len(), 2);
    let mut streamed = String::new();
    while let Ok(Event::ChatText { text, .. }) = events.try_recv() {
        streamed += &text;
    }
    assert_eq!(streamed, "Hello there.");
    app.close_chat(&id);
    assert!(app.send_chat(&id, "hi").await.is_err());
}

#[tokio::test]
async fn a_preview_of_other_scores_stores_nothing_and_the_grid_is_paged() {
    let server = ChatServer::start(|_| {
        Answer::text(r#"{"verdicts": [{"reason": "So.", "verdict": "mostly"}]}"#)
    });
    let home = TempDir::new().unwrap();
    let app = open(&home);
    let cases =
        "[{ name: a, input: hi, checks: [{ role_adherence: A pirate }] }, { name: b, input: ho }]";
    let run = start(&app, &server, &format!("{cases}\ntrials: 2{}", role("judge", &server))).await;
    let id = run.id.clone();
    run.ended().await.unwrap();
    let (second, flaky) = (app.grid(&id, false, 1, 9).unwrap(), app.grid(&id, true, 0, 9).unwrap());
    assert_eq!((second.total, second.items[0].case.as_str(), flaky.total), (2, "b", 0));

    let strict = Rescoring { threshold: Some(0.95), ..Rescoring::default() };
    let preview = app.preview_rescore(&id.0, strict).unwrap();
    assert_eq!((preview.summary.failed, preview.summary.unchecked, preview.changed), (2, 2, 2));
    let first = &app.grid(&id, false, 0, 1).unwrap().items[0].cells[0].conversation;
    assert_eq!(
        app.preview_rescored_conversation(first, strict).unwrap().outcome,
        Some(Outcome::Fail)
    );
    assert_eq!(app.run(&id.0).unwrap().summary.passed, 2);
}
