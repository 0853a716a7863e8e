//! Usage, bad input, and the text that people read.

use crate::sandbox::{ROLES, Sandbox, fail, obliging, text};

#[test]
fn init_writes_a_valid_suite_and_never_overwrites_one() {
    let sandbox = Sandbox::new(obliging);
    assert_eq!(sandbox.rehearsal(&["init", "tests"]).code, 0);
    let checked = sandbox.rehearsal(&["check", "tests/rehearsal.yaml", "--json"]);
    assert_eq!((checked.code, &checked.json()["conversations"]), (0, &5.into()));

    sandbox.write("tests/rehearsal.yaml", "mine");
    assert_eq!(sandbox.rehearsal(&["init", "tests"]).code, 2);
    assert_eq!(std::fs::read_to_string(sandbox.path("tests/rehearsal.yaml")).unwrap(), "mine");
}

#[test]
fn every_mistake_is_listed_with_its_line_before_any_call() {
    let sandbox = Sandbox::new(obliging);
    sandbox.write(
        "bad.yaml",
        "target: openai:bot
judge: local:smolm3-3b
trails: 2
cases:
  - name: a
    user: Wants a refund.
    persona: impatent
    checks: [{ regex: '(' }]",
    );
    let ran = sandbox.rehearsal(&["run", "bad.yaml"]);
    let lines: Vec<_> = ran.stderr.lines().filter(|line| line.starts_with("bad.yaml:")).collect();
    let expected = [(2, "smollm3-3b"), (3, "trials"), (7, "impatient"), (8, "")];
    assert_eq!((lines.len(), ran.code), (expected.len(), 2), "{}", ran.stderr);
    for (line, (number, cure)) in lines.iter().zip(expected) {
        assert!(line.starts_with(&format!("bad.yaml:{number}:")) && line.contains(cure), "{line}");
    }
    assert!(sandbox.server.calls().is_empty());
    assert_eq!(sandbox.rehearsal(&["runs", "--json"]).json(), serde_json::json!([]));
}

#[test]
fn bad_usage_exits_2_and_names_the_problem() {
    let sandbox = Sandbox::new(obliging);
    sandbox.write("suite.yaml", format!("{ROLES}cases: [{{ name: a, input: hi }}]"));
    let bad: [(&[&str], &str); 8] = [
        (&["run", "missing.yaml"], "missing.yaml"),
        (&["run", "."], "folder"),
        (&["run", "suite.yaml", "--trials", "0"], "--trials"),
        (&["run", "suite.yaml", "--target", "gpt"], "provider"),
        (&["run", "suite.yaml", "--target", "local:nothing"], "nothing"),
        (&["show", "latest"], "no runs yet"),
        (&["delete", "abc"], "no run \"abc\""),
        (&["models", "pull", "smolm2-135m"], "smollm2-135m"),
    ];
    for (arguments, named) in bad {
        let ran = sandbox.rehearsal(arguments);
        assert!(ran.code == 2 && ran.stderr.contains(named), "{arguments:?}: {}", ran.stderr);
    }
    let ran = sandbox.rehearsal(&["show", "abc", "--json"]);
    assert_eq!(ran.json()["error"]["code"], "not_found");
    assert_eq!(sandbox.rehearsal(&["run", "--json"]).json()["error"]["code"], "bad_input");
    let twice = sandbox.rehearsal(&["check", "suite.yaml", "./suite.yaml", "--json"]);
    assert_eq!(twice.json()["conversations"], 1);
}

#[test]
fn offline_refuses_a_download_before_the_run_starts() {
    let sandbox = Sandbox::new(obliging);
    sandbox.write("suite.yaml", "target: local:smollm2-360m\ncases: [{ name: a, input: hi }]");
    let mut command = sandbox.command(&["run", "suite.yaml", "--offline"]);
    command.env("REHEARSAL_MODELS", sandbox.path("none")).env("HF_HOME", sandbox.path("none"));
    let ran = crate::sandbox::Ran::from(command.env_remove("HF_HUB_CACHE").output().unwrap());
    assert!(ran.code == 2 && ran.stderr.contains("offline"), "{}", ran.stderr);
}

#[test]
fn a_key_from_a_dotenv_file_is_sent_and_never_kept() {
    let sandbox = Sandbox::new(|call| {
        rehearsal_testkit::Answer::status(
            400,
            format!("bad {}", call.header("authorization").unwrap()),
        )
    });
    sandbox.write(".env", "OPENAI_API_KEY=sk-planted-0123456789\n");
    let ran = sandbox.run("cases: [{ name: a, input: hi }]");
    assert_eq!(
        sandbox.calls("bot")[0].header("authorization"),
        Some("Bearer sk-planted-0123456789")
    );
    assert!(text(&ran.first()["error"]["message"]).contains("400"));
    assert!(
        !format!("{}{}", ran.stdout, ran.stderr).contains("planted") && !sandbox.stores("planted")
    );
}

#[test]
fn the_report_reads_well() {
    let sandbox = Sandbox::new(|call| match call.model() {
        "judge" if call.text().contains("refund") => fail(),
        "judge" if call.text().contains("lost") => rehearsal_testkit::Answer::text("Hmm."),
        _ => obliging(call),
    });
    let ran = sandbox.run(
        "name: Shop
trials: 2
criteria: [The assistant is polite.]
cases:
  - { name: hours, input: when do you open }
  - { name: refund, input: refund me }
  - { name: parcel, input: my parcel is lost }
  - { name: lamp, user: Wants a lamp., persona: terse }",
    );
    let id = text(&ran.json()["run"]).to_owned();
    let shown = sandbox.rehearsal(&["show", &id]).stdout.replace(&id, "ID");
    // The ledger's figures change with the port, the seed and every edit of a prompt.
    let without_ledger = |part: &str| match part.split_whitespace().next() {
        Some(heading @ ("MODEL" | "HOST")) => format!("[the {heading} table]"),
        _ => part.to_owned(),
    };
    let report = shown.split("\n\n").map(without_ledger).collect::<Vec<_>>().join("\n\n");
    insta::assert_snapshot!(report);
}
