use rehearsal_core::{Case, Check, Explain, ModelSpec, Role, TargetSpec};
use rehearsal_suite::{Choices, Step, built_in_personas};
use serde_json::json;

use crate::{TARGET, model, plan, reports, resolve, resolve_with};

fn case(keys: &str) -> Case {
    plan(&format!("{TARGET}cases: [{{ {keys} }}]")).cases.remove(0)
}

fn target(target: &str, choices: &Choices) -> (ModelSpec, Option<String>) {
    let text = format!("target: {target}\ncases: [{{ input: hi }}]");
    let mut plan = resolve_with(&text, choices).plan.unwrap();
    let TargetSpec::Model { model, .. } = plan.target else { panic!("the target is a model") };
    (model, plan.cases.remove(0).system)
}

fn system(template: &str, variables: &str) -> String {
    let text = format!(
        "target: {{ model: local:bot, system: '{template}' }}\ncases: [{{ input: hi, variables: {{ {variables} }} }}]"
    );
    plan(&text).cases.remove(0).system.unwrap()
}

#[test]
fn the_manuals_example_resolves_without_a_remark() {
    let manual = include_str!("../../../../docs/suites.md");
    let example = manual.split("```").nth(1).unwrap().strip_prefix("yaml").unwrap();
    reports(example, &[]);
    let plan = plan(example);
    let cases: Vec<_> = plan.cases.iter().map(|case| (&*case.name, case.persona())).collect();
    let refunds = [("refund", Some("terse")), ("refund", Some("sceptic"))];
    assert_eq!(cases[..2], [("opening hours", None), ("broken chain", None)]);
    assert_eq!(cases[2..], refunds);
    assert_eq!(plan.conversations(), 12);
    assert!(plan.cases[0].system.as_ref().unwrap().contains("for Spoke & Co."));
    let kinds: Vec<_> = plan.cases[0].checks.iter().map(Check::kind).collect();
    assert_eq!(kinds, ["criterion", "criterion", "not_contains"]);
}

#[test]
fn a_bare_suite_gets_the_defaults_and_only_the_roles_it_needs() {
    let bare = plan(&format!("{TARGET}judge: openai:idle\ncases: [{{ input: hi }}]"));
    assert_eq!((&*bare.name, &*bare.cases[0].name), ("unnamed", "case 1"));
    assert_eq!((bare.trials, bare.concurrency, bare.seed, bare.min_pass_rate), (1, 8, 7, 1.0));
    assert_eq!((bare.simulator, bare.judge, bare.explain), (None, None, Explain::Failures));

    let full = plan(&format!("{TARGET}judge: openai:j\ncases: [{{ user: Lost, criteria: Kind }}]"));
    assert_eq!(full.simulator, Some(model("local:usual-simulator")));
    assert_eq!((full.judge, full.concurrency), (Some(model("openai:j").into()), 4));
    let user = full.cases[0].user.as_ref().unwrap();
    assert_eq!((&user.persona, user.max_turns), (&built_in_personas()[0], 6));
}

#[test]
fn the_forms_of_a_case_compose() {
    let case = case("history: [{ role: Assistant, content: Hi }], inputs: [a, b], persona: Terse");
    assert_eq!((case.history[0].role, case.history[0].history), (Role::Assistant, true));
    assert_eq!(case.inputs, ["a", "b"]);
    assert_eq!(case.persona(), Some("terse"));
    assert_eq!(case.user.unwrap().brief, None);
}

#[test]
fn aliases_and_letter_case_name_the_same_keys() {
    let usual = case("name: n, input: i, user: u");
    assert_eq!(case("test_name: n, scenario: i, user_context: u"), usual);
    assert_eq!(case("NAME: n, Scenario: i, User_Profile: u"), usual);
}

#[test]
fn texts_keep_what_was_typed_and_are_not_templates() {
    let typed = ["no", "on", "00420", "1.10", "12:30", "0x1F", "1e3", "true"];
    assert_eq!(case(&format!("inputs: [{}]", typed.join(", "))).inputs, typed);
    assert_eq!(case("input: '{{ shop }}'").inputs, ["{{ shop }}"]);
}

#[test]
fn variables_print_as_typed() {
    let typed =
        "no 00420 1.10 12:30 true false True 3 -2 1.5 2.0 +1 -0 1e3 99999999999999999999 nan";
    for typed in typed.split(' ') {
        assert_eq!(system("{{ v }}", &format!("v: {typed}")), typed);
    }
    assert_eq!(system("{{ v }}", "v: '<b> {{ other }}'"), "<b> {{ other }}");
}

#[test]
fn variables_are_typed_and_nest() {
    let variables =
        case("input: hi, variables: { a: false, b: 'false', c: [1, 01], d: { E: 1.5 } }");
    let expected = json!({ "a": false, "b": "false", "c": [1, "01"], "d": { "E": 1.5 } });
    assert_eq!(json!(variables.variables), expected);
    assert_eq!(system("{% if new %}A{% else %}B{% endif %}{{ n + 1 }}", "new: false, n: 2"), "B3");
}

#[test]
fn checks_take_a_text_a_list_or_a_map() {
    let checks = "[contains: [a, b], not_contains: { text: C, ignore_case: false }, regex: 'd+']";
    let checks = case(&format!("input: hi, checks: {checks}")).checks;
    let labels: Vec<_> = checks.iter().map(Check::label).collect();
    assert_eq!(labels, ["contains: a", "contains: b", "not_contains: C (exact case)", "regex: d+"]);
}

#[test]
fn a_targets_settings_go_inside_or_beside_its_model() {
    let expected = ModelSpec { temperature: Some(0.5), ..model("openai:a:b") };
    for form in [
        "{ model: 'openai:a:b', temperature: 0.5 }",
        "{ model: { model: 'OpenAI:a:b', temperature: .5 } }",
    ] {
        assert_eq!(target(form, &Choices::default()).0, expected);
    }
}

#[test]
fn an_override_keeps_the_prompt_and_only_the_same_providers_connection() {
    let written = "{ model: openai:a, base_url: 'http://localhost:1/v1', api_key_env: K, top_p: 1, system: Hi }";
    let choose = |name| Choices { target: Some(model(name)), ..Choices::default() };
    assert_eq!(target(written, &choose("local:b")), (model("local:b"), Some("Hi".into())));
    let connected = ModelSpec {
        base_url: Some("http://localhost:1/v1".into()),
        api_key_env: Some("K".into()),
        ..model("openai:b")
    };
    assert_eq!(target(written, &choose("openai:b")).0, connected);
    assert_eq!(target("{ system: Hi }", &choose("local:b")).0, model("local:b"));
}

#[test]
fn chosen_counts_override_the_files_and_are_checked() {
    let text = format!("{TARGET}trials: 2\nconcurrency: 2\ncases: [{{ input: hi }}]");
    let choices = Choices { trials: Some(5), concurrency: Some(1), ..Choices::default() };
    let plan = resolve_with(&text, &choices).plan.unwrap();
    assert_eq!((plan.trials, plan.concurrency), (5, 1));
    assert!(resolve_with(&text, &Choices { trials: Some(0), ..choices }).plan.is_none());
}

#[test]
fn models_are_located_despite_errors_unless_overridden() {
    let text = "judge: local:j\ntarget:\n  model: local:t\n";
    let models = resolve(text).models;
    let places: Vec<_> = models.iter().map(|it| (&*it.spec.name, it.line, it.column)).collect();
    assert_eq!(places, [("j", 1, 8), ("t", 3, 10)]);
    assert_eq!(models[1].path, [Step::from("target"), Step::from("model")]);
    let choices = Choices { judge: Some(model("local:other").into()), ..Choices::default() };
    assert_eq!(resolve_with(text, &choices).models, models[1..]);
}

#[test]
fn anchors_and_merges_share_values() {
    let text = format!(
        "{TARGET}x-base: &base {{ input: hi, criteria: &kind [Kind] }}
cases:
  - {{ <<: *base, name: a }}
  - {{ <<: [*base], name: b, scenario: bye }}
  - {{ name: c, input: hm, criteria: *kind }}"
    );
    reports(&text, &[]);
    let cases = plan(&text).cases;
    assert_eq!(cases.iter().map(|case| &case.inputs[0]).collect::<Vec<_>>(), ["hi", "bye", "hm"]);
    assert!(cases.iter().all(|case| case.checks[0].label() == "Kind"));
}
