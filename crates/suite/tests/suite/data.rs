//! Cases from the rows of a file, and from promptfoo configs.

use rehearsal_core::{Check, Plan, TargetSpec};
use rehearsal_suite::{
    CaseRows, Choices, Converted, Referred, Resolved, Severity, case_files, from_promptfoo,
    resolve_with_data, written_check,
};
use serde_json::{Value, json};

use crate::{TARGET, defaults, plan};

/// Resolves a suite whose files all hold this table, which begins on row 2.
fn with_rows(suite: &str, rows: &[Value], is_table: bool) -> Resolved {
    let columns = rows.first().and_then(Value::as_object).map(|row| row.keys().cloned().collect());
    let rows = (2..).zip(rows.iter().cloned().map(Ok)).collect();
    let rows = CaseRows { columns: columns.filter(|_| is_table), rows };
    let data = case_files(suite).into_iter().map(|file| (file, Ok(rows.clone()))).collect();
    resolve_with_data(suite, &Choices::default(), &defaults(), &data)
}

fn labels(plan: &Plan, case: usize) -> Vec<String> {
    plan.cases[case].checks.iter().map(Check::label).collect()
}

#[test]
fn a_row_gives_the_case_that_could_have_been_written() {
    let head = "target: { model: local:bot, system: '{{ account_type }} {{ member }}' }\nseed: 1\n";
    let row = json!({
        "ID": "7", "Name": "hours", "Question": "When?", "Criterion 1": "It is brief.\nIt is kind.",
        "Criterion 2": "It says when.", "Not contains": "never", "Account Type": "007", "member": "FALSE",
        "History": "[{ role: user, content: hi }]", "Checks": "flow",
    });
    let resolved = with_rows(&format!("{head}cases_from: q.csv"), &[row], true);
    let written = plan(&format!(
        "{head}cases:
  - name: hours
    variables: {{ id: 7, account_type: '007', member: false }}
    history: [{{ role: user, content: hi }}]
    input: When?
    criteria: [It is brief., It is kind., It says when.]
    checks: [{{ not_contains: never }}, flow]"
    ));
    assert_eq!((resolved.plan, resolved.diagnostics), (Some(written), vec![]));
}

#[test]
fn rows_follow_the_written_cases_and_are_named_by_their_words() {
    let suite = format!(
        "{TARGET}cases: [{{ input: first }}]\ncases_from: {{ file: q.csv, columns: {{ input: Frage }} }}"
    );
    let row = json!({ "Frage": "Wann?", "Answer": "Um neun." });
    let plan = with_rows(&suite, &[row.clone(), row], true).plan.unwrap();
    let names: Vec<_> = plan.cases.iter().map(|case| case.name.as_str()).collect();
    assert_eq!(names, ["case 1", "Wann?", "Wann? (2)"]);
    assert_eq!(labels(&plan, 1), ["The assistant's reply agrees with this answer: Um neun."]);
}

#[test]
fn a_mistake_names_its_row_and_stands_at_the_line_of_the_file() {
    let suite = format!("{TARGET}criteria: It is kind.\ncases_from: q.csv");
    let errors = |rows: &[Value]| {
        let Resolved { plan, diagnostics, .. } = with_rows(&suite, rows, true);
        assert!(plan.is_none() && diagnostics.iter().all(|it| it.line == 3), "{diagnostics:?}");
        diagnostics.into_iter().map(|it| it.message).collect::<Vec<_>>()
    };
    let found = errors(&[
        json!({ "input": "a", "persona": "terse" }),
        json!({ "input": "b", "persona": "ters" }),
    ]);
    assert!(
        found.len() == 1 && found[0].starts_with("q.csv, row 3: ") && found[0].contains("terse")
    );
    assert!(errors(&[json!({ "Frage": "a" })])[0].contains("none of the columns \"Frage\""));
    assert!(errors(&[])[0].contains("no cases"));
    assert_eq!(errors(&vec![json!({ "input": "a", "regex": "(" }); 500]).len(), 11);
}

#[test]
fn every_check_can_be_written_again() {
    let target = "target: { model: local:bot, state: { done: false }, tools: [{ name: book, description: Books., parameters: { n: N }, mock: { result: ok } }] }\n";
    let checks = "[{ contains: a }, { not_contains: { text: B, ignore_case: false } }, { regex: '\\d' }, { json_schema: { type: object } }, { length: { max_words: 9 } }, { latency: 2 }, { command: [sh, a] }, { tool_called: { name: book, arguments: { n: x } } }, { tool_not_called: book }, { tool_order: [book] }, { tool_state: { done: true } }, { tool_correctness: [book] }, { outcome_rating: { outcome: Done } }, { role_adherence: A cook }, task_success, flow]";
    let of = |checks: &str| {
        plan(&format!("{target}cases: [{{ input: hi, checks: {checks} }}]")).cases.remove(0).checks
    };
    let read = of(checks);
    let written: Value = read.iter().map(|check| written_check(check).unwrap()).collect();
    assert_eq!(of(&written.to_string()), read);
}

const CONFIG: &str = r#"
description: Shop bot
prompts: [file://chat.json, file://terse.json, 'Translate {{ question }}']
providers:
  - id: openai:chat:gpt-5
    config: { temperature: 0, apiKey: sk-secret, seed: 3 }
  - bedrock:some-model
evaluateOptions: { repeat: 3 }
redteam: { plugins: [pii] }
tags: {}
defaultTest:
  vars: { shop: Spoke }
  options: { provider: 'anthropic:messages:claude-x' }
  assert:
    - { type: latency, threshold: 2500 }
    - { type: not-icontains, value: 'not {{ shop }}' }
tests:
  - description: hours
    vars: { question: [When?, Wann?] }
    assert:
      - { type: llm-rubric, value: Gives the hours }
      - { type: contains-any, value: [9 a.m., nine] }
      - { type: javascript, value: output.length > 3 }
      - { type: regex, value: 'a(?=b)' }
      - { type: assert-set, assert: [{ type: is-json }, { type: contains, value: Open }] }
  - file://more.csv
"#;

fn convert(config: &str) -> Result<Converted, String> {
    let chat = |system: &str| {
        let messages = json!([{ "role": "system", "content": system }, { "role": "user", "content": "Q: {{ question }}" }]);
        Ok(Referred::Text(messages.to_string()))
    };
    from_promptfoo(config, "config", "local:usual", &|path| match path {
        "chat.json" => chat("You serve {{ shop }}."),
        "terse.json" => chat("Be terse."),
        "more.csv" => Ok(Referred::Rows(vec![
            json!({ "question": "2+2", "__expected1": "4", "__expected2": "grade: Is sure" }),
        ])),
        _ => Err("there is no such file".to_owned()),
    })
}

#[test]
fn a_promptfoo_config_becomes_a_suite_that_resolves() {
    let Converted { text, cases, left_out, .. } = convert(CONFIG).unwrap();
    let resolved = crate::resolve(&text);
    assert_eq!(resolved.diagnostics, [], "{text}");
    let plan = resolved.plan.unwrap();
    assert_eq!((cases, plan.trials, plan.name.as_str()), (3, 3, "Shop bot"));
    assert!(
        matches!(&plan.target, TargetSpec::Model { model, .. } if model.to_string() == "openai:gpt-5" && model.temperature == Some(0.0))
    );
    assert!(text.contains("anthropic:claude-x") && !text.contains("sk-secret"));
    let case = &plan.cases[1];
    assert_eq!((&*case.name, &*case.inputs[0]), ("hours (2)", "Q: Wann?"));
    assert_eq!(case.system.as_deref(), Some("You serve Spoke."));
    assert_eq!(resolved.variants[1].plan.cases[0].system.as_deref(), Some("Be terse."));
    assert_eq!(
        labels(&plan, 1),
        [
            "latency: at most 2.5 s",
            "Gives the hours",
            "not_contains: not Spoke",
            r"regex: 9 a\.m\.|nine",
            "json_schema: {}",
            "contains: Open (exact case)",
        ]
    );
    assert_eq!(labels(&plan, 2)[1..], ["Is sure", "not_contains: not Spoke", "regex: ^4$"]);

    let listed: Vec<_> =
        left_out.iter().map(|it| format!("{} x{} {}", it.place, it.times, it.what)).collect();
    let expected = [
        "redteam",
        "prompt 3",
        "apiKey",
        "\"seed\"",
        "bedrock",
        "test 1 x2 The assertion \"javascript\"",
        "look-around",
    ];
    assert_eq!(listed.len(), expected.len(), "{listed:#?}");
    assert!(listed.iter().zip(expected).all(|(line, words)| line.contains(words)), "{listed:#?}");
}

const HTTP_CONFIG: &str = "
targets:
  - id: https
    config:
      url: http://127.0.0.1:8000/chat
      headers: { Authorization: Bearer abc123secret }
      body: { text: '{{prompt}}', tier: '{{ tier }}' }
      transformResponse: json.data[0].answer
scenarios:
  - config: [{ vars: { tier: free } }, { vars: { tier: pro } }]
    tests: [{ vars: { message: Hi }, assert: [{ type: starts-with, value: Hello }] }]
";

#[test]
fn an_http_provider_becomes_a_target_without_its_key() {
    let text = convert(HTTP_CONFIG).unwrap().text;
    assert!(!text.contains("abc123secret") && text.contains("Bearer {{ env.BOT_AUTHORIZATION }}"));
    assert!(text.contains("{{ message }}") && text.contains("$.data[0].answer"), "{text}");
    let cases = plan(&text).cases;
    assert_eq!(
        (cases.len(), &cases[1].variables["tier"], &*cases[1].inputs[0]),
        (2, &json!("pro"), "Hi")
    );
    assert!(convert("name: a suite").unwrap_err().contains("no promptfoo config"));
}

/// Tries mutations of some texts: a few hundred, or as many as fit in `REHEARSAL_FUZZ_SECONDS`.
fn fuzz(seeds: &[&str], mut attempt: impl FnMut(&str, &mut fastrand::Rng)) {
    let pieces = [
        "[]",
        "{}",
        "null",
        "1",
        "-1",
        "true",
        "''",
        "\"é\"",
        "[[a]]",
        "{ a: b }",
        "'{{'",
        "'{% for a in range(99999) %}'",
        "file://a",
        "\n",
        ": ",
        "- ",
    ];
    let seconds = std::env::var("REHEARSAL_FUZZ_SECONDS").ok().map(|it| it.parse().unwrap());
    let (start, mut random) = (std::time::Instant::now(), fastrand::Rng::with_seed(7));
    for _ in
        (0..).take_while(|&round| seconds.map_or(round < 300, |it| start.elapsed().as_secs() < it))
    {
        let seed = random.choice(seeds).unwrap();
        let mut words: Vec<_> = seed.split_inclusive([' ', ',', '\n']).map(str::to_owned).collect();
        for _ in 0..random.usize(1..4) {
            let (one, other) = (random.usize(..words.len()), random.usize(..words.len()));
            let ending = words[one].chars().last().filter(|c| " ,\n".contains(*c)).unwrap_or(' ');
            words[one] = match random.bool() {
                true => format!("{}{ending}", random.choice(pieces).unwrap()),
                false => words[other].clone(),
            };
        }
        attempt(&words.concat(), &mut random);
    }
}

#[test]
fn fuzz_promptfoo_configs() {
    let mut converted = 0;
    fuzz(&[CONFIG, HTTP_CONFIG], |config, _| {
        if let Ok(Converted { text, cases, .. }) = convert(config) {
            let document = rehearsal_suite::document(&text).unwrap_or_else(|| panic!("{config}"));
            assert_eq!(document["cases"].as_array().map(Vec::len), Some(cases), "{config}");
            converted += 1;
        }
    });
    assert!(converted > 0);
}

#[test]
fn fuzz_rows_of_cases() {
    let columns = [
        "input",
        "inputs",
        "Input 2",
        "name",
        "user",
        "history",
        "checks",
        "variables",
        "matrix",
        "script",
        "regex",
        "answer",
        "max_turns",
        "knows",
        "tier",
        "",
    ];
    let cells = [
        "Hi there",
        "[{ role: user, content: hi }]",
        "{ tier: [a, b] }",
        "[\"a\", \"b\"]",
        "- flow\n- contains: a",
        "3",
    ];
    let (suite, mut planned) = (format!("{TARGET}cases_from: q.csv"), 0);
    fuzz(&cells, |mutated, random| {
        let is_table = random.bool();
        let mut row = json!({ "input": "Hello" });
        for _ in 0..random.usize(1..4) {
            let cell = if random.bool() { mutated } else { random.choice(cells).unwrap() };
            let json = serde_json::from_str(cell).ok().filter(|_| !is_table);
            row[random.choice(columns).unwrap()] = json.unwrap_or(cell.into());
        }
        let Resolved { plan, diagnostics, .. } =
            with_rows(&suite, std::slice::from_ref(&row), is_table);
        assert_eq!(
            plan.is_none(),
            diagnostics.iter().any(|it| it.severity == Severity::Error),
            "{row}"
        );
        assert!(
            diagnostics.iter().all(|it| it.line == 2 && it.message.starts_with("q.csv")),
            "{row} {diagnostics:?}"
        );
        planned += usize::from(plan.is_some());
    });
    assert!(planned > 0);
}

#[test]
fn columns_that_would_not_do_what_their_names_suggest_are_warned_of() {
    let suite = format!("{TARGET}criteria: It is kind.\ncases_from: q.csv");
    let warned = [
        ("Expected Result", "did you mean \"criteria\""),
        ("Pass criteria", "did you mean \"criteria\""),
        ("ground_truth", "did you mean \"expected_answer\""),
        ("User", "seems to hold names"),
    ];
    for (column, words) in warned {
        for is_table in [true, false] {
            let row = json!({ "Question": "When?", column: "Ann Lee" });
            let found = with_rows(&suite, &[row], is_table).diagnostics;
            assert!(found.iter().any(|it| it.message.contains(words)), "{column}: {found:?}");
        }
    }
}
