use rehearsal_suite::Severity;
use serde_json::json;

use crate::{TARGET, plan, reports, resolve};

const CASES: &str = "cases: [{ input: hi, criteria: Kind }]\n";

#[test]
fn every_mistake_is_listed_at_once_in_file_order() {
    let text = "\
version: 2
target: opnai:gpt
trails: 3
concurrency: 0
min_pass_rate: 80%
explain: al
personas:
  - { name: a, goal: g }
  - { name: A, style: s }
  - { name: b }
criteria:
  - The reply says: sorry
cases:
  - name: one
    persona: impatent
  - name: one
  - input: hi
    inputs: [a, b]
    max_turns: 1
  - input: ''
    scenario: again
    history: [{ role: usr, content: hi }, { role: user }]
    checks:
      - regex: (a
      - contain: x
      - contains: []
      - The reply is kind
";
    reports(
        text,
        &[
            (1, "version 2"),
            (2, "did you mean \"openai\"?"),
            (3, "did you mean \"trials\"?"),
            (4, "from 1 to 1024"),
            (5, "from 0 to 1"),
            (6, "did you mean \"all\"?"),
            (9, "another persona"),
            (10, "not described"),
            (12, "in quotes"),
            (15, "did you mean \"impatient\"?"),
            (16, "nothing to send"),
            (16, "another case"),
            (17, "not both"),
            (19, "2 inputs"),
            (20, "is empty"),
            (21, "\"scenario\" means \"input\""),
            (22, "did you mean \"user\"?"),
            (22, "no \"content\""),
            (24, "unclosed group"),
            (25, "did you mean \"contains\"?"),
            (26, "is empty"),
            (27, "goes under \"criteria\""),
        ],
    );
}

#[test]
fn a_diagnostic_has_a_canonical_path_and_counts_characters() {
    let found =
        resolve(&format!("{TARGET}criteria: Kind # é\r\ncases: [{{ name: 한글, Scenario: [] }}]"));
    let found = json!(found.diagnostics[0]);
    assert_eq!(found["path"], json!(["cases", 0, "input"]));
    assert_eq!([&found["line"], &found["column"]], [3, 31]);
    assert_eq!(found["severity"], "error");
}

#[test]
fn an_empty_file_says_what_a_suite_needs() {
    reports("", &[(1, "no model to test"), (1, "no cases")]);
    reports("- a", &[(1, "needs keys and values")]);
}

#[test]
fn syntax_errors_name_the_likely_slip() {
    reports("target:\n\tmodel: local:bot\n", &[(2, "tabs")]);
    reports("target:\u{a0}local:bot\n\ntrials: 2\n", &[(1, "no-break space")]);
    reports("target: local:bot\ntrials:\u{a0}2\nseed: 1\n", &[(2, "no-break space")]);
    reports("name: x\ndescription: Note: this\n", &[(2, "in quotes")]);
    reports("target:\n  system: {{ shop }} is open\n", &[(2, "in quotes")]);
    reports("name: \"\\d\"\n", &[(1, "backslash")]);
    reports("name: a\n---\nname: b\n", &[(3, "second YAML document")]);
    reports("name: a\n\0trials: 2\n", &[(2, "NUL")]);
}

#[test]
fn a_missing_variable_names_the_case_and_the_variable() {
    let text = "\
target: { model: local:bot, system: '{% if member %}{{ shop.name }}{% endif %}' }
criteria: Kind
cases:
  - { name: fine, input: hi, variables: { member: false } }
  - { name: guest, input: hi }
  - { name: regular, input: hi, variables: { member: true, shop: {} } }
";
    reports(text, &[(5, "case \"guest\""), (6, "case \"regular\"")]);
    reports(text, &[(5, "member"), (6, "shop.name")]);
    reports(&format!("target: {{ model: local:bot, system: '{{{{' }}\n{CASES}"), &[(1, "raw")]);
}

#[test]
fn misplaced_secrets_are_refused_and_never_repeated() {
    for setting in [
        "api_key: sk-hunter2",
        "apiKey: sk-hunter2",
        "api_key:sk-hunter2",
        "api_key_env:sk-hunter2",
        "api_key_env: sk-hunter2",
        "api_key_env: gsk_hunter2aaaaaaaaaaaaaaaaaaaaaaaa",
        "base_url: 'https://me:hunter2@localhost/v1'",
        "base_url: 'https://localhost/v1?api-key=hunter2'",
    ] {
        let resolved = resolve(&format!("target: {{ model: openai:a, {setting} }}\n{CASES}"));
        let all = format!("{resolved:?}");
        assert!(all.contains("api_key_env\\\"") && !all.contains("hunter2"), "{all}");
        assert!(resolved.plan.is_none());
    }
}

#[test]
fn model_settings_must_suit_the_model() {
    let target = |keys, words| reports(&format!("target: {{ {keys} }}\n{CASES}"), &[(1, words)]);
    target("model: local:bot, base_url: 'http://localhost'", "does not apply to a local model");
    target("model: openai:a, base_url: 'localhost:8000'", "http or https");
    target("model: openai:a, temperature: nan", "from 0 to 2");
    target("model: { model: openai:a, top_p: 1 }, top_p: 1", "also set");
    target("model: gpt", "names no provider");
}

#[test]
fn warnings_leave_a_plan() {
    let text = format!(
        "{TARGET}cases:
  - {{ name: unchecked, input: hi }}
  - {{ name: twice, input: hi, criteria: [Kind, Kind] }}
  - {{ name: limit, input: hi, criteria: Kind, max_turns: 3 }}
  - {{ name: flag, input: null, criteria: Kind, variables: {{ on: False }} }}
  - {{ name: again, persona: [terse, terse], criteria: Kind }}"
    );
    let expected = [
        (3, "nothing is checked"),
        (4, "runs once"),
        (5, "only limits a simulated user"),
        (6, "the text \"null\""),
        (6, "counts as true"),
        (7, "plays once"),
    ];
    reports(&text, &expected);
    assert!(resolve(&text).diagnostics.iter().all(|found| found.severity == Severity::Warning));
    let cases = plan(&text).cases;
    assert_eq!((cases.len(), cases[1].checks.len()), (5, 1));
}

#[test]
fn text_that_yaml_cuts_short_is_warned_of() {
    let cases = "cases:
  - input: Order #123 is late
    name: late # a real comment
    criteria: [The assistant is polite, brief and kind., It apologises.]";
    let found = crate::resolve(&format!("{}{cases}", crate::TARGET)).diagnostics;
    let found: Vec<_> =
        found.iter().map(|it| (it.line, it.message.contains("in quotes"))).collect();
    assert_eq!(found, [(3, true), (5, true)]);
}
