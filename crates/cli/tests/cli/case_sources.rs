//! Cases from data files, from stored conversations and from promptfoo configs.

use std::fs;

use rehearsal_testkit::Answer;
use serde_json::json;

use crate::sandbox::{ROLES, Sandbox, in_turn, obliging, said, text};

#[test]
fn a_suite_runs_the_rows_of_files_beside_it() {
    let sandbox = Sandbox::new(obliging);
    fs::create_dir(sandbox.path("shop")).unwrap();
    sandbox.write(
        "shop/q.csv",
        "Questions of May\r\n\r\nQuestion;Contains\r\nHi, there;there\r\nBye;hello\r\n",
    );
    sandbox.write(
        "shop/q.jsonl",
        r#"{"name": "two", "inputs": ["a", "b"], "criteria": "It is kind."}"#,
    );
    sandbox.write("shop/suite.yaml", format!("{ROLES}cases_from: [q.csv, q.jsonl]"));
    let ran = sandbox.rehearsal(&["run", "shop/suite.yaml", "--json"]);
    let cases: Vec<_> = ran.conversations().iter().map(|it| it["case"].clone()).collect();
    assert_eq!((json!(cases), ran.counts()), (json!(["Hi, there", "Bye", "two"]), [2, 1, 0]));

    sandbox.write("shop/q.csv", "input,contains\nHi,a\n\nHi, there,b\n");
    fs::remove_file(sandbox.path("shop/q.jsonl")).unwrap();
    let checked = sandbox.rehearsal(&["check", "shop/suite.yaml"]);
    assert!(
        checked.stderr.contains("suite.yaml:4:14: q.csv, row 4: this row has more cells"),
        "{}",
        checked.stderr
    );
    assert!(checked.code == 2 && checked.stderr.contains("q.jsonl: there is no file"));

    sandbox.write(".env", "input\nsecret");
    assert!(sandbox.run("cases_from: .env").stderr.contains("ends in .csv"));
}

#[test]
fn a_failure_becomes_a_case_at_the_turn_that_failed() {
    let verdict = Answer::text(r#"{"reason": "It is curt.", "turn": 2, "pass": false}"#);
    let sandbox = Sandbox::new(in_turn("judge", [verdict]));
    let ran = sandbox.run(
        "# Ours
cases:
  - name: chat # three turns
    variables: { tier: pro }
    inputs: [one, two, three]
    criteria: [It is kind.]
    checks: [{ contains: said }, { not_contains: two }]",
    );
    let id = text(&ran.first()["id"]).to_owned();
    let before = fs::read_to_string(sandbox.path("suite.yaml")).unwrap();
    let add =
        |more: &[&str]| sandbox.rehearsal(&[&["case", &id, "--json", "--suite"], more].concat());

    assert_eq!(add(&["suite.yaml"]).json()["cases"], json!(["two"]));
    let after = fs::read_to_string(sandbox.path("suite.yaml")).unwrap();
    let expected = "
  - name: two
    variables:
      tier: pro
    history:
      - role: user
        content: one
      - role: assistant
        content: \"You said: one.\"
    input: two
    criteria:
      - It is kind.
    checks:
      - not_contains: two";
    assert_eq!(after.trim_end(), before + expected);

    assert!(add(&["suite.yaml", "--turn", "4"]).stderr.contains("has 3 turns"));
    assert!(add(&["suite.yaml", "--name", "two"]).stderr.contains("already has a case"));
    assert_eq!(fs::read_to_string(sandbox.path("suite.yaml")).unwrap(), after);

    assert_eq!(
        add(&["new.yaml", "--turn", "3", &id]).json()["cases"],
        json!(["three", "three (2)"])
    );
    let again = sandbox.rehearsal(&["run", "new.yaml", "--json"]);
    assert_eq!(said(&again.first(), "user"), ["one", "two", "three"]);
    assert_eq!(again.conversations().len(), 2);

    let http = "target: { http: { url: 'http://127.0.0.1:9/', body: { text: '{{ message }}' } } }";
    sandbox.write("http.yaml", http);
    assert!(text(&add(&["http.yaml"]).json()["notes"][0]).contains("keeps its own history"));
    assert!(
        fs::read_to_string(sandbox.path("http.yaml"))
            .unwrap()
            .contains("inputs:\n      - one\n      - two\n")
    );
}

#[test]
fn a_promptfoo_config_is_converted_with_its_files_and_then_runs() {
    let sandbox = Sandbox::new(obliging);
    sandbox.write("prompt.txt", "Answer: {{ question }}\n");
    sandbox.write("tests.csv", "question,__expected\nHi,icontains: answer\nBye,python: False\n");
    sandbox.write(
        "config.yaml",
        "prompts: file://prompt.txt\nproviders: [openai:bot]\ntests: file://tests.csv",
    );
    let converted = sandbox.rehearsal(&["convert", "config.yaml", "--output", "suite.yaml"]);
    assert!(
        converted.stdout.contains("test 2: The assertion \"python\""),
        "{}{}",
        converted.stdout,
        converted.stderr
    );

    let ran = sandbox.rehearsal(&["run", "suite.yaml", "--json"]);
    assert_eq!(
        (said(&ran.first(), "user"), ran.counts()),
        (vec!["Answer: Hi".to_owned()], [1, 0, 0])
    );
    assert_eq!(sandbox.rehearsal(&["convert", "config.yaml", "-o", "suite.yaml"]).code, 2);
    let printed = sandbox.rehearsal(&["convert", "config.yaml"]).stdout;
    assert_eq!(printed, fs::read_to_string(sandbox.path("suite.yaml")).unwrap());
}
