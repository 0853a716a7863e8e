//! Every command in the guides runs, with a scripted server in place of the local model.

use std::io::Write;
use std::path::Path;
use std::process::Stdio;
use std::sync::atomic::{AtomicUsize, Ordering};

use rehearsal_testkit::{Answer, Call};
use serde_json::{Value, json};

use crate::sandbox::{Ran, Sandbox, obliging};

/// The simplest value that fits a schema, with lists of `count` items and no two texts alike.
fn fitting(schema: &Value, count: usize) -> Value {
    static TEXTS: AtomicUsize = AtomicUsize::new(0);
    match (schema["enum"].as_array(), schema["type"].as_str()) {
        (Some(choices), _) => choices[choices.len() - 1].clone(),
        (_, Some("object")) => {
            let properties = schema["properties"].as_object().into_iter().flatten();
            properties.map(|(key, inner)| (key.clone(), fitting(inner, count))).collect()
        }
        (_, Some("array")) => (0..count).map(|_| fitting(&schema["items"], count)).collect(),
        (_, Some("string")) => json!(format!("text {}", TEXTS.fetch_add(1, Ordering::Relaxed))),
        (_, Some("boolean")) => json!(true),
        _ => json!(0),
    }
}

fn stand_in(call: &Call) -> Answer {
    let asked = call.last();
    let count = asked
        .split("exactly ")
        .nth(1)
        .and_then(|rest| rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok());
    match &call.body["response_format"]["json_schema"]["schema"] {
        Value::Null => obliging(call),
        schema => Answer::text(fitting(schema, count.unwrap_or(1)).to_string()),
    }
}

/// Splits a command line at spaces, except inside double quotes, and drops its comment.
fn words(line: &str) -> Vec<&str> {
    let parts = line.split(" # ").next().unwrap().split('"').enumerate();
    parts
        .flat_map(
            |(at, part)| if at % 2 == 1 { vec![part] } else { part.split_whitespace().collect() },
        )
        .collect()
}

fn follow(guide: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/guides").join(guide);
    let text = std::fs::read_to_string(path).unwrap();
    let blocks = |language: &'static str| {
        text.split(language).skip(1).map(|it| it.split("```").next().unwrap())
    };
    let sandbox = Sandbox::new(stand_in);
    std::fs::create_dir(sandbox.path("home")).unwrap();
    sandbox.write("home/settings.json", r#"{"simulator": "openai:user", "judge": "openai:judge"}"#);
    sandbox.write("chats.jsonl", blocks("```jsonl\n").collect::<String>());

    let lines: Vec<_> = blocks("```sh\n").flat_map(str::lines).collect();
    assert!(lines.len() >= 2, "{guide} shows no commands");
    for line in lines {
        let words = words(line);
        assert_eq!(words[0], "rehearsal");
        let mut child = sandbox.command(&words[1..]).stdin(Stdio::piped()).spawn().unwrap();
        // Only a review and a chat read this.
        let typed =
            if words[1] == "review" { "p\nf\nq\n" } else { "hello\n/save greeting\n/quit\n" };
        let _ = child.stdin.take().unwrap().write_all(typed.as_bytes());
        let ran = Ran::from(child.wait_with_output().unwrap());
        assert!(ran.code <= 1, "{line}\n{}{}", ran.stdout, ran.stderr);
        let suite = std::fs::read_to_string(sandbox.path("rehearsal.yaml")).unwrap();
        sandbox.write("rehearsal.yaml", suite.replace("local:smollm3-3b", "openai:bot"));
    }
}

#[test]
fn the_brand_guide_works() {
    follow("check-a-brand-voice.md");
}

#[test]
fn the_agent_guide_works() {
    follow("test-an-agent-with-tools.md");
}

#[test]
fn the_reliability_guide_works() {
    follow("measure-reliability.md");
}

#[test]
fn the_role_guide_works() {
    follow("keep-a-bot-in-character.md");
}

#[test]
fn the_forms_guide_works() {
    follow("grow-a-test-into-a-conversation.md");
}

#[test]
fn the_comparison_guide_works() {
    follow("compare-judges.md");
}

#[test]
fn the_ci_guide_works() {
    follow("run-in-ci.md");
}
