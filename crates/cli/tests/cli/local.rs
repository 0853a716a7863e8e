//! The whole job on a real model. The first of these to run downloads smollm2-135m.

use std::time::Duration;

use rehearsal_testkit::Answer;

use crate::sandbox::{Ran, Sandbox, in_turn, obliging, said, text, texts};

const MODEL: &str = "local:smollm2-135m";

#[test]
fn the_starter_runs_with_every_role_local() {
    let sandbox = Sandbox::new(obliging);
    sandbox.rehearsal(&["init"]);
    let starter = std::fs::read_to_string(sandbox.path("rehearsal.yaml")).unwrap();
    sandbox.write("rehearsal.yaml", starter + "seed: 1\n");
    let roles = ["--target", MODEL, "--simulator", MODEL, "--judge", MODEL];
    let ran = sandbox.rehearsal(&[&["run", "rehearsal.yaml", "--json"], &roles[..]].concat());

    assert_eq!(ran.json()["status"], "finished", "{}", ran.stderr);
    assert!(text(&ran.json()["warnings"][0]).contains("too small to judge"));
    let conversations = ran.conversations();
    assert_eq!((conversations.len(), ran.counts()[2]), (5, 0), "{}", ran.stdout);
    for conversation in &conversations {
        assert_eq!(said(conversation, "user").len(), said(conversation, "assistant").len());
        assert!(!conversation["messages"].to_string().contains("<|im_"));
        let verdict = &conversation["judgments"][0];
        let probability = verdict["probability"].as_f64().unwrap();
        assert_eq!(verdict["outcome"] == "pass", probability > 0.5);
        assert!(verdict["judge"] == MODEL && !text(&verdict["reason"]).is_empty());
    }
    assert!(sandbox.server.calls().is_empty());
    assert_eq!(sandbox.rehearsal(&["show", "latest", "--json"]).json(), ran.json());
}

#[test]
fn a_local_chatbot_meets_a_hosted_judge_and_a_seed_replays_it() {
    let sandbox = Sandbox::new(obliging);
    let suite = "target: { model: 'local:smollm2-135m', max_tokens: 12, temperature: 1 }
judge: openai:judge
seed: 7
trials: 3
cases: [{ name: a, input: Tell me a story., criteria: [Good.] }]";
    sandbox.write("suite.yaml", suite);
    let replies = || -> Vec<_> {
        let ran = sandbox.rehearsal(&["run", "suite.yaml", "--json"]);
        assert_eq!(ran.counts(), [3, 0, 0]);
        ran.conversations().iter().flat_map(|it| said(it, "assistant")).collect()
    };
    let first = replies();
    assert!(first.iter().any(|reply| *reply != first[0]), "trials must not replay one another");
    assert_eq!(first, replies());
}

#[test]
fn a_local_judge_explains_on_request_without_changing_its_verdict() {
    let sandbox = Sandbox::new(in_turn("bot", texts(&["Hello! <|im_end|> How can I help?"])));
    let suite = format!(
        "target: openai:bot\njudge: {MODEL}\ncases: [{{ name: a, input: hi, criteria: [The assistant says hello.] }}]"
    );
    sandbox.write("suite.yaml", suite);
    let before = sandbox.rehearsal(&["run", "suite.yaml", "--json"]).first()["judgments"].clone();
    assert_eq!(text(&before[0]["reason"]).is_empty(), before[0]["outcome"] == "pass");
    let after =
        sandbox.rehearsal(&["show", "latest", "--explain", "--json"]).first()["judgments"].clone();
    assert_eq!(after.as_array().unwrap().len(), 1);
    assert_eq!(after[0]["probability"], before[0]["probability"]);
    assert!(!text(&after[0]["reason"]).is_empty());
}

#[test]
fn a_transcript_past_the_window_is_an_error_and_never_a_verdict() {
    let sandbox = Sandbox::new(in_turn("bot", [Answer::text("filler words ".repeat(6000))]));
    let suite = format!(
        "target: openai:bot\njudge: {MODEL}\ncases: [{{ name: a, input: hi, criteria: [Good.] }}]"
    );
    sandbox.write("suite.yaml", suite);
    let ran = sandbox.rehearsal(&["run", "suite.yaml", "--json"]);
    assert_eq!((ran.counts(), ran.code), ([0, 0, 1], 3));
    assert!(text(&ran.first()["judgments"][0]["reason"]).contains("tokens"));
}

#[cfg(unix)]
#[test]
fn a_dead_worker_pauses_the_run_and_keeps_what_finished() {
    let sandbox = Sandbox::new(|call| match call.last().as_str() {
        "slow" => Answer::text("Hello.").after(Duration::from_millis(200)),
        _ => Answer::text("Hello."),
    });
    let endless = vec!["slow"; 50];
    sandbox.write(
        "suite.yaml",
        format!(
            "target: openai:bot\njudge: {MODEL}\nconcurrency: 1\ncriteria: [The assistant greets.]
cases: [{{ name: quick, input: hi }}, {{ name: slow, inputs: {endless:?} }}]"
        ),
    );
    let running = sandbox.command(&["run", "suite.yaml", "--json"]).spawn().unwrap();
    sandbox.await_stored(1);
    let mut kill = std::process::Command::new("pkill");
    assert!(kill.args(["-KILL", "-P", &running.id().to_string()]).status().unwrap().success());
    let ran = Ran::from(running.wait_with_output().unwrap());
    assert_eq!((text(&ran.json()["status"]), ran.conversations().len()), ("paused", 1));
    assert!(text(&ran.json()["pause_reason"]).contains("memory"), "{}", ran.stdout);
    assert_ne!(ran.code, 0);
}
