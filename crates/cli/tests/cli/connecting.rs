//! Setting up a chatbot or a server: from a curl command, by trying it, and by listing its models.

use std::fs::File;

use rehearsal_testkit::Answer;
use serde_json::json;

use crate::sandbox::{Ran, Sandbox, obliging};

fn curl(sandbox: &Sandbox, command: &str) -> Ran {
    sandbox.write("pasted", command);
    let pasted = File::open(sandbox.path("pasted")).unwrap();
    Ran::from(sandbox.command(&["curl", "bot.yaml"]).stdin(pasted).output().unwrap())
}

#[test]
fn a_curl_command_becomes_a_chatbot_whose_reply_can_be_found() {
    let sandbox = Sandbox::new(|call| match call.body["message"].as_str() {
        Some("break") => Answer::status(503, "down"),
        message => Answer::status(200, json!({ "data": { "answer": message } })),
    });
    sandbox.write(".env", "BOT_KEY=planted-0123456789");
    let url = sandbox.server.base_url();
    let options = r#"-H "Authorization: Bearer $BOT_KEY" --json '{"message": "hi"}'"#;
    let imported = curl(&sandbox, &format!("curl {url} {options}"));
    assert!(imported.code == 0 && sandbox.server.calls().is_empty(), "{}", imported.stderr);

    let message = "say \"{{ this }}\"";
    let tried = sandbox.rehearsal(&["try", "bot.yaml", message, "--json"]);
    assert_eq!(tried.json()["fields"], json!([{ "path": "$.data.answer", "value": message }]));
    assert_eq!(
        sandbox.server.calls()[0].header("authorization"),
        Some("Bearer planted-0123456789")
    );

    let broken = sandbox.rehearsal(&["try", "bot.yaml", "break"]);
    assert!(broken.code == 3 && broken.stdout.contains("status 503"), "{}", broken.stdout);
    assert_eq!(sandbox.rehearsal(&["runs", "--json"]).json(), json!([]));
}

#[test]
fn importing_changes_only_the_target_and_a_bad_command_changes_nothing() {
    let sandbox = Sandbox::new(obliging);
    let suite = "# Mine.\ntarget: openai:bot\ncases: [{ name: a, input: hi }]\n";
    sandbox.write("bot.yaml", suite);
    let saved = || std::fs::read_to_string(sandbox.path("bot.yaml")).unwrap();
    for bad in ["", "curl -X POST"] {
        assert_eq!((curl(&sandbox, bad).code, saved().as_str()), (2, suite));
    }
    let url = sandbox.server.base_url();
    assert_eq!(curl(&sandbox, &format!("curl {url} --json '{{\"message\": \"hi\"}}'")).code, 0);
    let kept = ["# Mine.", "cases: [{ name: a, input: hi }]", &url];
    assert!(
        kept.iter().all(|it| saved().contains(it)) && !saved().contains("openai"),
        "{}",
        saved()
    );
}

#[test]
fn a_servers_models_are_listed_as_a_suite_names_them() {
    let sandbox = Sandbox::new(|call| match call.path.as_str() {
        "/api/tags" => Answer::status(200, json!({ "models": [{ "name": "my-tune:latest" }] })),
        _ => Answer::models(&["small"]),
    });
    let listed = sandbox.rehearsal(&["models", "list", "--provider", "openai"]);
    assert_eq!(listed.stdout, "openai:small\n", "{}", listed.stderr);
    let url = sandbox.server.base_url().replace("/v1", "");
    let listed = sandbox.rehearsal(&["models", "list", "--provider", "ollama", "--base-url", &url]);
    assert_eq!(listed.stdout, "ollama:my-tune:latest\n", "{}", listed.stderr);
}
