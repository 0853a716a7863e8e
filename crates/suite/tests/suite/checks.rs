use rehearsal_core::{Check, Formula, Metric, Scoring};

use crate::{TARGET, plan, reports};

fn checks(rest: &str) -> Vec<Vec<Check>> {
    plan(&format!("{TARGET}{rest}")).cases.into_iter().map(|case| case.checks).collect()
}

fn labels(rest: &str) -> Vec<String> {
    checks(rest).concat().iter().map(Check::label).collect()
}

#[test]
fn the_nearest_role_wins() {
    let text = "role: suite\ncases:
  - { input: a, checks: role_adherence }
  - { input: a, chatbot_role: case, checks: role_adherence }
  - { input: a, role: case, checks: { role_adherence: check } }";
    assert_eq!(labels(text), ["suite", "case", "check"].map(|it| format!("role_adherence: {it}")));
}

#[test]
fn a_rated_outcome_is_not_also_a_criterion() {
    let rating =
        |outcome: &str, pass_mark| Check::OutcomeRating { outcome: outcome.into(), pass_mark };
    let shared = "checks: outcome_rating\ncases: { input: a, expected_outcome: Booked }";
    assert_eq!(checks(shared), [[rating("Booked", 4)]]);
    let own = "cases:
  - { input: a, expected_outcome: Booked, checks: { outcome_rating: 5 } }
  - { input: a, expected_outcome: Booked, checks: { outcome_rating: { outcome: Paid } } }";
    let booked = Check::ExpectedOutcome { text: "Booked".into() };
    assert_eq!(checks(own), [vec![rating("Booked", 5)], vec![booked, rating("Paid", 4)]]);
}

#[test]
fn a_cases_settings_replace_the_suites() {
    let text = "checks: [flow, { task_success: { criteria: [Paid] } }]\ncases:
  - input: a
    checks:
      - flow: { threshold: 0.9 }
      - task_success: { criteria: Paid, temperature: 0.1, formula: softmax }";
    let scoring = Scoring { formula: Formula::Softmax, temperature: 0.1, threshold: 0.7 };
    let expected = [
        Check::Metric { metric: Metric::Flow, threshold: 0.9 },
        Check::TaskSuccess { goal: None, criteria: vec!["Paid".into()], scoring },
    ];
    assert_eq!(checks(text), [expected]);
}

#[test]
fn every_metric_and_rule_has_a_key() {
    let text = "cases:
  - input: a
    checks:
      - knowledge_retention
      - goal_achievement:
      - repetition: 0.5
      - failure_handling
      - json_schema: { type: array, maxItems: 2, items: { $ref: '#' } }
      - length: { min_words: 1, max_words: 20, max_characters: 99 }
      - latency: 2.5
      - command: [python3, my check.py]";
    let expected = [
        "knowledge_retention",
        "goal_achievement",
        "repetition",
        "failure_handling",
        r##"json_schema: {"type":"array","maxItems":2,"items":{"$ref":"#"}}"##,
        "length: 1 to 20 words, at most 99 characters",
        "latency: at most 2.5 s",
        "command: python3 my check.py",
    ];
    assert_eq!(labels(text), expected);
}

#[test]
fn mistakes_in_checks_are_listed_at_once() {
    let text = "\
target: local:bot
cases:
  - input: hi
    checks:
      - role_adherence
      - outcome_rating
      - task_success: { temperature: 0 }
      - flwo
      - latency
      - length: {}
      - length: { min_words: 3, max_words: 2 }
      - command: python3 check.py
      - json_schema: { type: strng }
      - json_schema: { $ref: 'urn:example:elsewhere' }
      - outcome_rating: { outcome: a, pass_mark: 6 }
      - repetition: 0.1
      - repetition: 0.2
  - { input: hi, role: A pirate, criteria: Kind }
";
    reports(
        text,
        &[
            (5, "has no role"),
            (6, "has no expected_outcome"),
            (7, "from 0.1 to 1"),
            (8, "did you mean \"flow\"?"),
            (9, "needs a value"),
            (10, "no bound"),
            (11, "no reply can pass"),
            (12, "write a list"),
            (13, "not a valid JSON schema at /type"),
            (14, "cannot refer outside itself"),
            (15, "from 1 to 5"),
            (17, "other settings"),
            (18, "nothing checks this role"),
        ],
    );
}
