//! Replaying a stored conversation from one of its turns.

use std::sync::atomic::{AtomicUsize, Ordering};

use rehearsal_testkit::{Answer, Call};
use serde_json::{Value, json};

use crate::sandbox::{Ran, Sandbox, obliging, said, text};

const SCRIPTED: &str = "criteria: [It is polite.]
cases: [{ name: a, inputs: [one, two, three], checks: [{ contains: one }, { not_contains: two }] }]";

fn branch(sandbox: &Sandbox, origin: &Value, options: &[&str]) -> Ran {
    sandbox.rehearsal(&[&["branch", text(&origin["id"]), "--json"], options].concat())
}

#[track_caller]
fn refused(ran: Ran, words: &str) {
    assert!(ran.code == 2 && ran.stderr.contains(words), "{}", ran.stderr);
}

#[test]
fn earlier_turns_are_kept_later_ones_follow_and_the_whole_is_judged() {
    let sandbox = Sandbox::new(obliging);
    let origin = sandbox.run(SCRIPTED).first();
    let options = ["--turn", "2", "--message", "{{ 2 }}", "--system", "Be {{ brief }}."];
    let ran = branch(&sandbox, &origin, &options);
    let found = ran.json();
    assert_eq!(said(&found["conversation"], "user"), ["one", "{{ 2 }}", "three"]);
    assert_eq!((ran.code, &found["original"]["outcome"]), (0, &json!("fail")));
    assert_eq!(
        (&found["origin"], &found["changes"]),
        (&origin["id"], &json!(["message", "system"]))
    );
    let calls = sandbox.calls("bot");
    assert_eq!(
        (calls.len(), &*calls[3].text()),
        (5, "Be {{ brief }}.\none\nYou said: one.\n{{ 2 }}")
    );
    let ledger = &sandbox.rehearsal(&["show", text(&found["run"]), "--json"]).json()["ledger"];
    assert!(ledger.to_string().contains("openai:bot"));

    let again = branch(&sandbox, &found["conversation"], &["--turn", "1", "--message", "uno one"]);
    assert_eq!(said(&again.json()["conversation"], "user"), ["uno one", "{{ 2 }}", "three"]);
    let short = sandbox.rehearsal(&["branch", text(&origin["id"]), "--turn", "2", "--one-turn"]);
    assert_eq!((short.code, short.stdout.matches("You said: three").count()), (1, 1));

    refused(branch(&sandbox, &origin, &["--turn", "4"]), "has 3 turns");
    refused(branch(&sandbox, &origin, &["--turn", "1", "--message", " "]), "empty");
    refused(branch(&sandbox, &origin, &["--turn", "1", "--persona", "nobody"]), "terse");
}

#[test]
fn a_branch_enters_no_rate_history_or_baseline_and_is_deleted_with_its_origin() {
    let sandbox = Sandbox::new(obliging);
    let first = sandbox.run(&SCRIPTED.replace("[one,", "[one zanzibar,"));
    let run = first.json()["run"].clone();
    let child = branch(&sandbox, &first.first(), &["--turn", "2", "--message", "2"]).json();
    assert_eq!(branch(&sandbox, &child["conversation"], &["--turn", "3"]).code, 0);
    assert_eq!(sandbox.rehearsal(&["show", text(&run), "--json"]).counts(), [0, 1, 0]);
    let history = sandbox.rehearsal(&["history", "suite.yaml", "--json"]).json();
    assert_eq!(history[0]["points"].as_array().unwrap().len(), 1);
    refused(sandbox.rehearsal(&["baseline", "pin", "latest"]), "is a branch");
    refused(sandbox.rehearsal(&["run", "suite.yaml", "--baseline", "latest"]), "is a branch");

    assert_eq!(
        sandbox.rehearsal(&["delete", "--conversation", text(&first.first()["id"])]).code,
        0
    );
    assert_eq!(sandbox.rehearsal(&["runs", "--json"]).json().as_array().unwrap().len(), 1);
    assert!(!sandbox.stores("zanzibar"));
}

#[test]
fn another_persona_takes_over_within_the_same_limit_of_turns() {
    static TURNS: AtomicUsize = AtomicUsize::new(0);
    let sandbox = Sandbox::new(|call: &Call| match call.model() {
        "user" => {
            let things = ["a bell", "two tyres", "some oil", "red tape", "new pedals", "one lamp"];
            Answer::text(things[TURNS.fetch_add(1, Ordering::Relaxed) % things.len()])
        }
        _ => obliging(call),
    });
    let suite = "personas: [{ name: Pirate, style: Speaks of doubloons }]
cases: [{ name: a, user: Wants parts., max_turns: 3, criteria: [Good.] }]";
    let origin = sandbox.run(suite).first();
    let found = branch(&sandbox, &origin, &["--turn", "2", "--persona", "pirate"]).json();
    assert_eq!(said(&found["conversation"], "user"), ["a bell", "red tape", "new pedals"]);
    assert_eq!(found["conversation"]["persona"], "Pirate");
    let asked = sandbox.calls("user")[3].text();
    assert!(asked.contains("doubloons") && asked.contains("Wants parts."));
}

#[test]
fn mock_tools_have_the_state_of_the_branch_point() {
    let sandbox = Sandbox::new(|call: &Call| match call.messages().pop() {
        Some((role, said)) if role == "user" && said == "add" => Answer::tool_call("add", "{}"),
        _ => obliging(call),
    });
    let add = json!({ "name": "add", "description": "Adds one",
        "mock": [{ "result": "done", "set": { "count": "{{ state.count + 1 }}" } }] });
    let target = json!({ "model": "openai:bot", "state": { "count": 0 }, "tools": [add] });
    let cases = json!([{ "inputs": ["add", "add", "add"], "checks": [{ "tool_called": "add" }] }]);
    sandbox.write("suite.yaml", json!({ "target": target, "cases": cases }).to_string());
    let origin = sandbox.rehearsal(&["run", "suite.yaml", "--json"]).first();
    let ran = branch(&sandbox, &origin, &["--turn", "3", "--message", "thanks"]);
    assert_eq!(origin["tool_state"], json!({ "count": 3 }));
    assert_eq!((ran.code, &ran.json()["conversation"]["tool_state"]), (0, &json!({ "count": 2 })));
}

#[test]
fn a_chatbot_with_its_own_state_is_sent_the_earlier_messages_again() {
    static TICKETS: AtomicUsize = AtomicUsize::new(1);
    let sandbox = Sandbox::new(|call: &Call| match text(&call.body["text"]) {
        "ticket" => Answer::status(200, TICKETS.fetch_add(1, Ordering::Relaxed)),
        other => Answer::status(200, other),
    });
    let body = json!({ "text": "{{ message }}", "session": "{{ conversation_id }}" });
    let target = json!({ "http": { "url": sandbox.server.base_url(), "body": body } });
    let cases = json!([{ "inputs": ["hi", "ticket", "bye"], "checks": [{ "contains": "hi" }] }]);
    sandbox.write("suite.yaml", json!({ "target": target, "cases": cases }).to_string());
    let origin = sandbox.rehearsal(&["run", "suite.yaml", "--json"]).first();
    let found = branch(&sandbox, &origin, &["--turn", "3", "--message", "more"]).json();
    let calls = sandbox.server.calls();
    assert_eq!(
        Vec::from_iter(calls[3..].iter().map(|it| text(&it.body["text"]))),
        ["hi", "ticket", "more"]
    );
    assert_ne!(calls[0].body["session"], calls[3].body["session"]);
    assert_eq!((&found["resent"], &found["differing_turns"]), (&json!(true), &json!([2])));
    assert!(text(&found["notes"][0]).contains("keeps its own state"));
    refused(branch(&sandbox, &origin, &["--turn", "1", "--system", "Hi"]), "never reach");
}

#[test]
fn an_imported_conversation_borrows_a_suites_chatbot_and_judge() {
    let sandbox = Sandbox::new(obliging);
    let turns = [
        ("system", "Old."),
        ("user", "hi"),
        ("assistant", "Yo."),
        ("user", "help"),
        ("assistant", "No."),
    ];
    let messages = turns.map(|(role, content)| json!({ "role": role, "content": content }));
    sandbox
        .write("log.jsonl", json!({ "messages": messages, "criterion": "It helps." }).to_string());
    sandbox.rehearsal(&["import", "log.jsonl"]);
    let origin = sandbox.rehearsal(&["show", "latest", "--json"]).first();
    refused(branch(&sandbox, &origin, &["--turn", "2"]), "--suite");

    let roles = "target: { model: 'openai:bot', system: New. }\njudge: openai:judge\nsimulator: openai:user";
    sandbox.write("suite.yaml", format!("{roles}\nchecks: [{{ not_contains: No. }}]"));
    let ran = branch(&sandbox, &origin, &["--turn", "2", "--suite", "suite.yaml"]);
    assert_eq!((ran.code, &*sandbox.calls("bot")[0].text()), (0, "New.\nhi\nYo.\nhelp"));
    assert_eq!(ran.json()["conversation"]["judgments"].as_array().unwrap().len(), 2);
    let ran =
        branch(&sandbox, &origin, &["--turn", "2", "--suite", "suite.yaml", "--persona", "terse"]);
    assert_eq!(said(&ran.json()["conversation"], "user"), ["hi", "that is all"]);
    assert!(sandbox.calls("user")[0].text().contains("- help"));
}

#[test]
fn a_run_that_came_in_a_file_is_branched_only_with_consent() {
    let (there, here) = (Sandbox::new(obliging), Sandbox::new(obliging));
    let target = json!({ "model": "openai:bot", "base_url": there.server.base_url() });
    there
        .write("suite.yaml", json!({ "target": target, "cases": [{ "input": "hi" }] }).to_string());
    here.write("run.json", there.rehearsal(&["run", "suite.yaml", "--json"]).stdout);
    here.rehearsal(&["import", "run.json"]);
    let origin = here.rehearsal(&["show", "latest", "--json"]).first();
    refused(branch(&here, &origin, &["--turn", "1"]), "needs your consent");
    assert_eq!(there.calls("bot").len(), 1);
    here.rehearsal(&["agree", "latest"]);
    assert_eq!(
        said(&branch(&here, &origin, &["--turn", "1"]).json()["conversation"], "user"),
        ["hi"]
    );
}
