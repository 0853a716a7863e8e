//! The work that closing the window asks about, and stops.

use std::time::Duration;

use rehearsal_app::{DraftingRequest, Event, GenerationRequest, Job};
use rehearsal_core::ModelSpec;
use rehearsal_testkit::{Answer, ChatServer};
use tempfile::TempDir;

use crate::open;

#[tokio::test]
async fn drafting_and_generating_are_jobs_and_a_stopped_draft_keeps_its_finished_lists() {
    let server = ChatServer::start(|call| match call.text().contains(r#"{"criteria": ["#) {
        true => Answer::text(r#"{"criteria": ["The assistant is brief."]}"#),
        false => Answer::text("late").after(Duration::from_secs(600)),
    });
    let home = TempDir::new().unwrap();
    let (app, url) = (open(&home), server.base_url());
    let generator = ModelSpec { base_url: Some(url.clone()), .."openai:writer".parse().unwrap() };
    let request = DraftingRequest {
        prompt: "Be brief.".into(),
        generator: Some(generator),
        ..DraftingRequest::default()
    };
    let suite = format!(
        "target: &it {{ model: 'openai:bot', base_url: '{url}' }}\njudge: *it\ngenerator: *it\n\
         brand: {{ company: Fernway, principles: [Be kind.], archetypes: [critic] }}"
    );
    let (path, asked) = (home.path().join("suite.yaml"), GenerationRequest::default());
    let prepared = app.prepare_generation(&path, &suite, &asked).await.unwrap();

    let mut events = app.subscribe();
    let stop = async {
        while !matches!(events.recv().await.unwrap(), Event::Drafting { done: 1, .. }) {}
        assert_eq!(app.jobs(), [Job::Drafting, Job::Generating]);
        app.stop_jobs().await;
        assert_eq!(app.jobs(), []);
    };
    let (drafted, ..) = tokio::join!(app.draft_from_prompt(&request), app.generate(prepared), stop);
    let drafted = drafted.unwrap();
    assert_eq!(drafted.items.criteria, ["The assistant is brief."]);
    let errors = Vec::from_iter(drafted.shortfalls.iter().map(|short| short.error.as_deref()));
    assert_eq!(errors, [Some("it was stopped"), Some("it was stopped"), None]);
}
