//! Answers that look sound and are not, keys in disguise, and caps that cannot be kept.

use rehearsal_testkit::{Answer, socket_server};
use serde_json::{Value, json};

use crate::sandbox::{Ran, Sandbox, said, text};

fn write_suite(sandbox: &Sandbox, mut suite: Value) {
    suite["checks"] = json!([{ "not_contains": "guarantee" }]);
    if suite["cases"].is_null() {
        suite["cases"] = json!([{ "input": "a \"lamp\"" }]);
    }
    sandbox.write("suite.yaml", suite.to_string().replace("SERVER", &sandbox.server.base_url()));
}

fn run(sandbox: &Sandbox, suite: Value) -> Ran {
    write_suite(sandbox, suite);
    sandbox.rehearsal(&["run", "suite.yaml", "--json"])
}

#[test]
fn an_error_inside_a_200_is_no_reply() {
    let answers = [
        (json!({ "error": "upstream down" }), None, [0, 0, 1]),
        (json!({ "error": { "code": 500 }, "answer": "Oops" }), Some("$.answer"), [0, 0, 1]),
        (json!({ "error": { "code": 0 }, "answer": "Hello" }), Some("$.answer"), [1, 0, 0]),
        (json!({ "error": null, "answer": "Hello" }), Some("$.answer"), [1, 0, 0]),
    ];
    for (body, reply, counts) in answers {
        let answer = Answer::status(200, &body);
        let mut http = json!({ "url": "SERVER", "body": "{{ message }}" });
        reply.into_iter().for_each(|path| http["reply"] = path.into());
        let ran =
            run(&Sandbox::new(move |_| answer.clone()), json!({ "target": { "http": http } }));
        assert_eq!(ran.counts(), counts, "{body}");
    }
}

#[test]
fn a_broken_frame_leaves_no_hole_in_a_reply() {
    let url = socket_server(|peer| {
        while peer.hear().is_some() {
            peer.say([r#"{"t": "I "}"#, r#"{"t": "guarantee"#, r#"{"t": " it", "last": true}"#]);
        }
    });
    let socket = json!({ "url": url, "body": "{{ message }}", "reply": "$.t", "done": "$.last" });
    let ran =
        run(&Sandbox::new(|_| Answer::text("")), json!({ "target": { "websocket": socket } }));
    assert_eq!(ran.counts(), [0, 0, 1]);
}

#[test]
fn a_body_that_comes_out_as_broken_json_is_not_sent() {
    let sandbox = Sandbox::new(|_| Answer::status(200, "Hello"));
    let http = json!({ "url": "SERVER", "body": r#"{"text": {{ message }} }"# });
    let ran = run(&sandbox, json!({ "target": { "http": http } }));
    assert!(text(&ran.first()["error"]["message"]).contains("in quotes"));
    assert!(sandbox.server.calls().is_empty());
}

#[test]
fn a_key_is_removed_however_it_is_escaped() {
    const KEY: &str = "sk-a+b/planted0123456789=";
    let disguises = [
        KEY.replace('+', r"\u002B"),
        KEY.replace('+', r"\\u002b").replace('/', r"\\\/"),
        KEY.replace('+', "%2b").replace('=', "%3D"),
        KEY.replace('/', "&#x2F;").replace('=', "&#61;"),
        // The Base64 of the key, and of "me:x" followed by the key.
        "c2stYStiL3BsYW50ZWQwMTIzNDU2Nzg5PQ==".to_owned(),
        "bWU6eHNrLWErYi9wbGFudGVkMDEyMzQ1Njc4OT0=".to_owned(),
    ];
    for disguise in disguises {
        for answer in [Answer::text(&disguise), Answer::status(400, &disguise)] {
            let sandbox = Sandbox::new(move |_| answer.clone());
            sandbox.write(".env", format!("OPENAI_API_KEY='{KEY}'"));
            let ran = run(&sandbox, json!({ "target": "openai:bot" }));
            let telltale = &disguise[disguise.len() - 20..disguise.len() - 8];
            assert!(ran.stdout.contains("[key removed]"), "{disguise}: {}", ran.stdout);
            assert!(!ran.stdout.contains(telltale) && !sandbox.stores(telltale), "{disguise}");
        }
    }
}

#[test]
fn a_run_whose_cost_cannot_be_counted_can_be_resumed() {
    let choice = json!({ "message": { "content": "Hello" }, "finish_reason": "stop" });
    let sandbox = Sandbox::new(move |_| Answer::status(200, json!({ "choices": [choice] })));
    let cases = ["a", "b", "c"].map(|input| json!({ "input": input }));
    write_suite(&sandbox, json!({ "target": "openai:bot", "concurrency": 1, "cases": cases }));
    sandbox.rehearsal(&["prices", "set", "openai:bot", "1", "1"]);
    let paused = sandbox.rehearsal(&["run", "suite.yaml", "--json", "--max-cost", "5"]);
    assert_eq!((paused.code, paused.counts()), (3, [1, 0, 0]));
    let refused = sandbox.rehearsal(&["resume", "latest", "--max-cost", "9"]);
    assert!(refused.code == 2 && refused.stderr.contains("resume without"), "{}", refused.stderr);
    let resumed = sandbox.rehearsal(&["resume", "latest", "--json"]);
    assert!(resumed.counts() == [3, 0, 0] && resumed.stderr.contains("lifted"));
}

#[test]
fn a_cap_of_nothing_allows_only_free_calls() {
    let sandbox = Sandbox::new(|_| Answer::text("Hello"));
    write_suite(&sandbox, json!({ "target": "openai:bot" }));
    for (price, code) in [("0", 0), ("1", 3)] {
        sandbox.rehearsal(&["prices", "set", "openai:bot", price, price]);
        assert_eq!(sandbox.rehearsal(&["run", "suite.yaml", "--max-cost", "0"]).code, code);
        assert_eq!(sandbox.server.calls().len(), 1);
    }
    assert_eq!(sandbox.rehearsal(&["resume", "latest"]).code, 0);

    sandbox
        .write("home/settings.json", r#"{"prices": {"openai:bot": {"input": -1, "output": 1}}}"#);
    let refused = sandbox.rehearsal(&["run", "suite.yaml"]);
    assert!(
        refused.code == 2 && refused.stderr.contains("0 or more at line 1"),
        "{}",
        refused.stderr
    );
}

#[cfg(unix)]
#[test]
fn a_program_is_a_model_like_any_other() {
    let sandbox = Sandbox::new(|_| Answer::text(""));
    let usage = json!({ "input_tokens": 5, "output_tokens": 7 });
    let answers = [
        ("call", json!({ "content": null, "tool_calls": [{ "name": "look", "arguments": {} }] })),
        ("reply", json!({ "content": "<think>guarantee</think>It", "finish_reason": "length" })),
        ("verdict", json!({ "content": { "reason": "It does.", "pass": true }, "usage": usage })),
    ];
    answers.iter().for_each(|(name, answer)| sandbox.write(name, format!("{answer}\n")));
    sandbox
        .write("bot.sh", "cat > asked; if grep -q found asked; then cat reply; else cat call; fi");
    let tool = json!({ "name": "look", "description": "Looks.", "mock": [{ "result": "found" }] });
    let target = json!({ "model": "command:sh bot.sh", "temperature": 0.25, "tools": [tool] });
    let judge = json!({ "command": ["sh", "-c", "cat > /dev/null; cat verdict"] });
    let ran = run(&sandbox, json!({ "target": target, "judge": judge, "criteria": ["Good."] }));

    assert_eq!(ran.counts(), [1, 0, 0], "{}", ran.stdout);
    let conversation = ran.first();
    assert_eq!(said(&conversation, "assistant"), ["", "It"]);
    assert_eq!(conversation["messages"][3]["truncated"], true);
    assert!(conversation["judgments"].as_array().unwrap().iter().any(|it| it["usage"] == usage));
    let asked: Value =
        serde_json::from_slice(&std::fs::read(sandbox.path("asked")).unwrap()).unwrap();
    assert_eq!((&asked["temperature"], text(&asked["tools"][0]["name"])), (&json!(0.25), "look"));
}

#[test]
fn a_login_page_is_no_reply() {
    let bodies =
        [("\n<!DOCTYPE html><form>Sign in</form>", [0, 0, 1]), ("<p>Hello</p>", [1, 0, 0])];
    for (body, counts) in bodies {
        let sandbox = Sandbox::new(move |_| Answer::status(200, body));
        let http = json!({ "url": "SERVER", "body": "{{ message }}" });
        assert_eq!(run(&sandbox, json!({ "target": { "http": http } })).counts(), counts, "{body}");
    }
}

#[test]
fn an_amount_may_have_a_dollar_sign_but_no_comma() {
    let sandbox = Sandbox::new(|_| Answer::status(500, ""));
    let set = |input| sandbox.rehearsal(&["prices", "set", "openai:judge", input, "10"]);
    assert!(set("2,50").stderr.contains("such as 2.50"));
    set("$2.75");
    assert!(sandbox.rehearsal(&["prices"]).stdout.contains("2.75"));
}
