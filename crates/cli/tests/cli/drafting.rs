//! `rehearsal draft`, and running what it wrote.

use std::fs::{File, read_to_string};

use rehearsal_testkit::{Answer, Call};
use serde_json::{Value, json};

use crate::sandbox::{ROLES, Ran, Sandbox, obliging, text};

const PROMPT: &str = "You answer for Café Fernway.\nNever promise a refund.";

fn asks_for(call: &Call, list: &str) -> bool {
    call.model() == "writer" && call.text().contains(&format!("{{\"{list}\": ["))
}

/// Always the same two of each.
fn writer(call: &Call) -> Answer {
    let list = if asks_for(call, "personas") {
        json!({ "personas": [
            { "label": "Impatient", "behaviour": "Writes in a hurry." },
            { "label": "Regular", "behaviour": "Writes as to an old friend." },
        ] })
    } else if asks_for(call, "cases") {
        json!({ "cases": [
            { "topic": "Hours", "brief": "Wants to know when {{ shop }} opens." },
            { "topic": "no: #refund", "brief": "Wants to get money back for a cold coffee." },
        ] })
    } else if asks_for(call, "criteria") {
        json!({ "criteria": [
            { "criterion": "The assistant never promises a refund." },
            { "criterion": "The assistant speaks only for the café." },
        ] })
    } else {
        return obliging(call);
    };
    Answer::text(list.to_string())
}

fn with_prompt(script: impl Fn(&Call) -> Answer + Send + Sync + 'static) -> Sandbox {
    let sandbox = Sandbox::new(script);
    sandbox.write("prompt.txt", PROMPT);
    sandbox
}

fn draft(sandbox: &Sandbox, options: &[&str]) -> Ran {
    let usual = ["draft", "prompt.txt", "--generator", "openai:writer", "--json"];
    sandbox.rehearsal(&[&usual, options].concat())
}

fn each<'a>(list: &'a Value, key: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| text(&item[key])).collect()
}

#[test]
fn a_draft_runs_and_its_chatbot_gets_the_prompt_word_for_word() {
    let prompts = [
        PROMPT,
        "Greet {{ user.name }}. {# no comment #}\n  key: [value, *alias] # & more\n---\n- \"x\"",
        "{% raw %}{% endraw %} and {%- endraw -%} end with {",
        "null",
    ];
    for prompt in prompts {
        let sandbox = Sandbox::new(writer);
        sandbox.write("prompt.txt", prompt);
        sandbox.write("suite.yaml", ROLES.replace("{ model: \"openai:bot\" }", "openai:bot"));
        let made = draft(&sandbox, &["--suite", "suite.yaml"]);
        assert_eq!(made.code, 0, "{}", made.stderr);
        assert!(sandbox.calls("writer").iter().all(|call| call.text().contains(prompt)));

        let ran = sandbox.rehearsal(&["run", "suite.yaml", "--json"]);
        assert_eq!(ran.counts(), [2, 0, 0]);
        assert_eq!(each(&ran.json()["conversations"], "case"), ["hours", "no: #refund"]);
        assert_eq!(sandbox.calls("bot")[0].messages()[0], ("system".into(), prompt.into()));
        assert!(sandbox.calls("user").iter().any(|call| call.text().contains("{{ shop }} opens")));
    }
}

#[test]
fn a_suite_keeps_all_that_it_has_and_is_given_nothing_twice() {
    let sandbox = with_prompt(writer);
    let own = "# Ours
target: { model: openai:bot, system: Be brief. } # stays
criteria:
  - The assistant never promises a refund. # from legal
cases:
  - { name: Hours, user: Asks about Sundays., persona: impatient } # rare
";
    sandbox.write("suite.yaml", own);
    let made = draft(&sandbox, &["--suite", "suite.yaml"]).json();
    assert_eq!(made["criteria"], json!(["The assistant speaks only for the café."]));
    assert!(text(&made["saved"]["notes"][0]).contains("keeps the instructions"));
    let saved = read_to_string(sandbox.path("suite.yaml")).unwrap();
    assert!(own.lines().all(|line| saved.contains(line)), "{saved}");
    assert!(saved.contains("name: hours 2") && saved.contains("persona: impatient 2"), "{saved}");

    let again = draft(&sandbox, &["--suite", "suite.yaml"]);
    assert!(again.code == 3 && again.stderr.contains("nothing new"), "{}", again.stderr);
    assert_eq!(read_to_string(sandbox.path("suite.yaml")).unwrap(), saved);
}

#[test]
fn a_short_draft_says_so_and_criteria_are_never_asked_for_again() {
    let sandbox = with_prompt(writer);
    let made = draft(&sandbox, &["--personas", "0", "--cases", "5"]);
    assert_eq!((made.code, &made.json()["saved"]), (0, &Value::Null));
    assert_eq!(each(&made.json()["shortfalls"], "list"), ["cases", "criteria"]);
    assert!(made.stderr.contains("Drafted 2 of 5 cases"), "{}", made.stderr);
    let calls = |list| sandbox.calls("writer").iter().filter(|call| asks_for(call, list)).count();
    assert_eq!(["personas", "cases", "criteria"].map(calls), [0, 3, 1]);
    let ledger = &made.json()["ledger"];
    assert_eq!([&ledger["spending"][0]["calls"], &ledger["traffic"][0]["requests"]], [4, 4]);
}

#[test]
fn a_list_that_fails_exits_3_and_the_others_are_kept() {
    let sandbox = with_prompt(|call| match asks_for(call, "criteria") {
        true => Answer::text("I would rather not."),
        false => writer(call),
    });
    let made = draft(&sandbox, &["--suite", "new.yaml", "--personas", "2", "--cases", "2"]);
    assert_eq!((made.code, &made.json()["criteria"]), (3, &json!([])));
    assert!(made.stderr.contains("Drafted 0 of 6 criteria: asked 3 times"), "{}", made.stderr);
    let saved = read_to_string(sandbox.path("new.yaml")).unwrap();
    assert!(saved.contains("cold coffee") && saved.contains("Café") && !saved.contains("criteria"));
}

#[test]
fn a_draft_that_fails_altogether_writes_no_suite() {
    let sandbox = with_prompt(|_| Answer::status(400, "no such model"));
    let made = draft(&sandbox, &["--suite", "new.yaml"]);
    assert!(made.code == 3 && made.stderr.contains("nothing was drafted"), "{}", made.stderr);
    assert!(!sandbox.path("new.yaml").exists());
}

#[test]
fn a_suite_that_cannot_take_the_draft_does_not_lose_it() {
    let sandbox = with_prompt(writer);
    sandbox.write("suite.yaml", "cases: [unclosed");
    let made = draft(&sandbox, &["--suite", "suite.yaml"]);
    assert!(made.code == 2 && made.stderr.contains("draft.yaml"), "{}", made.stderr);
    assert!(sandbox.stores("cold coffee"));
}

#[test]
fn a_prompt_reads_the_same_however_it_was_saved() {
    let windows = PROMPT.replace('\n', "\r\n") + "\r\n";
    let utf16 = format!("\u{feff}{windows}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin = windows.chars().map(|c| u8::try_from(c).unwrap()).collect();
    let saved: [Vec<u8>; 3] = [format!("\u{feff}{PROMPT}").into(), utf16, latin];
    for bytes in saved {
        let sandbox = Sandbox::new(writer);
        sandbox.write("prompt.txt", bytes);
        assert_eq!(draft(&sandbox, &[]).code, 0);
        let mut piped = sandbox.command(&["draft", "-", "--generator", "openai:writer"]);
        piped.stdin(File::open(sandbox.path("prompt.txt")).unwrap());
        assert!(Ran::from(piped.output().unwrap()).stdout.contains("cold coffee"));
        let fenced = format!("<instructions>\n{PROMPT}\n</instructions>");
        assert!(sandbox.calls("writer").iter().all(|call| call.text().contains(&fenced)));
    }
}

#[test]
fn bad_input_is_refused_before_any_call() {
    let long = "word ".repeat(60_000);
    let refusals: [(&str, &[&str], &str); 6] = [
        (" \n", &[], "is empty"),
        (&long, &[], "over 256 KiB"),
        ("PK\u{3}\u{4}\0\0", &[], "prompt.txt:1:5"),
        (PROMPT, &["--cases", "31"], "0 to 30 cases"),
        (PROMPT, &["--cases=0", "--personas=0", "--criteria=0"], "at least one"),
        (PROMPT, &["--suite", "missing/suite.yaml"], "no such file or folder"),
    ];
    let sandbox = Sandbox::new(writer);
    for (prompt, options, message) in refusals {
        sandbox.write("prompt.txt", prompt);
        let refused = draft(&sandbox, options);
        assert!(refused.code == 2 && refused.stderr.contains(message), "{}", refused.stderr);
    }
    assert!(sandbox.server.calls().is_empty());
}

#[test]
fn items_with_one_title_or_none_are_named_after_their_words() {
    let cases = json!([
        { "brief": "Wants a latte", "topic": "Order" },
        { "brief": "Wants to pay by card", "topic": "Order" },
        "Wants the menu",
    ]);
    let sandbox = with_prompt(move |_| Answer::text(json!({ "cases": cases }).to_string()));
    let made = draft(&sandbox, &["--personas=0", "--criteria=0", "--cases=3"]).json();
    let names = ["wants a latte", "wants to pay by card", "wants the menu"];
    assert_eq!(each(&made["cases"], "name"), names);
}

#[test]
fn a_file_that_is_no_suite_is_left_as_it_is() {
    let sandbox = with_prompt(writer);
    sandbox.write("log.jsonl", r#"{"messages": [{"role": "user", "content": "Hi there"}]}"#);
    sandbox.write("curl.txt", format!("curl {} -d hello", sandbox.server.base_url()));
    for other in [PROMPT, "- milk\n- eggs\n", r#"{"name": "shop", "scripts": {}}"#] {
        sandbox.write("other", other);
        let learnt = sandbox.rehearsal(&["learn", "log.jsonl", "--style-only", "--suite", "other"]);
        for refused in [draft(&sandbox, &["--output", "other"]), learnt] {
            assert!(refused.stderr.contains("other is not a suite"), "{}", refused.stderr);
            assert_eq!(refused.code, 2);
        }
        assert_eq!(read_to_string(sandbox.path("other")).unwrap(), other);
    }
    assert!(sandbox.server.calls().is_empty());

    let mut curl = sandbox.command(&["curl", "prompt.txt"]);
    curl.stdin(File::open(sandbox.path("curl.txt")).unwrap());
    let refused = Ran::from(curl.output().unwrap());
    assert!(refused.code == 2 && refused.stderr.contains("not a suite"), "{}", refused.stderr);
    assert_eq!(read_to_string(sandbox.path("prompt.txt")).unwrap(), PROMPT);

    for begun in ["", "# To do\n", "name: Shop\nx-ours: 1\n", "target: openai:bot\ntrails: 2\n"] {
        sandbox.write("begun.yaml", begun);
        assert_eq!(draft(&sandbox, &["--suite", "begun.yaml"]).code, 0, "{begun}");
    }
}

#[test]
fn offline_mode_refuses_to_download_the_generator() {
    let sandbox = with_prompt(writer);
    let mut command = sandbox.command(&["draft", "prompt.txt", "--offline", "--suite", "new.yaml"]);
    command.env("REHEARSAL_MODELS", sandbox.path("none")).env("HF_HOME", sandbox.path("none"));
    command.env("HF_ENDPOINT", sandbox.server.base_url()).env_remove("HF_HUB_CACHE");
    let refused = Ran::from(command.output().unwrap());
    assert!(refused.code == 2 && refused.stderr.contains("offline"), "{}", refused.stderr);
    assert!(!sandbox.path("new.yaml").exists());
}
