//! Variants of the target.

use rehearsal_core::{Case, ModelSpec, Plan, TargetSpec, Tools};
use rehearsal_suite::{Choices, Variant};

use crate::{model, reports, resolve, resolve_with};

const SUITE: &str = "target:
  model: { model: openai:bot, base_url: http://localhost:1/v1, api_key_env: KEY, temperature: 0.5 }
  system: You answer for {{ shop }}.
  tools: [{ name: hours, description: Opening hours, mock: { result: 9 to 5 } }]
variables: { shop: Fern }
judge_tests: [{ input: hi, reply: hello, criteria: It greets., expect: pass }]
cases: [{ input: hi, checks: [{ tool_called: hours }] }]
variants:
";

#[track_caller]
fn variants(list: &str) -> Vec<Variant> {
    let resolved = resolve(&format!("{SUITE}{list}"));
    assert_eq!(resolved.diagnostics, []);
    resolved.variants
}

fn chatbot(plan: &Plan) -> (&ModelSpec, &Tools) {
    let TargetSpec::Model { model, tools } = &plan.target else { panic!("{:?}", plan.target) };
    (model, tools)
}

#[test]
fn a_variant_replaces_what_it_gives_and_plays_the_same_cases_from_the_same_seed() {
    let all = variants(
        "- { name: brief, system: 'Be brief for {{ shop }}.' }
- { name: bare, system: '', tools: [], temperature: 1 }",
    );
    assert_eq!(Vec::from_iter(all.iter().map(|it| &*it.name)), ["original", "brief", "bare"]);
    let [original, brief, bare] = [0, 1, 2].map(|at| &all[at].plan);
    let prompts = [original, brief, bare].map(|plan| plan.cases[0].system.as_deref());
    assert_eq!(prompts, [Some("You answer for Fern."), Some("Be brief for Fern."), None]);
    assert_eq!(brief.target, original.target);
    assert_eq!((chatbot(bare).0.temperature, chatbot(bare).1.own.len()), (Some(1.0), 0));
    assert_eq!(bare.cases, [Case { system: None, ..original.cases[0].clone() }]);
    assert_eq!(
        (bare.seed, original.judge_tests.len(), bare.judge_tests.len()),
        (original.seed, 1, 0)
    );
}

#[test]
fn a_server_and_its_key_follow_only_a_model_of_the_same_provider() {
    let all = variants(
        "- name: today
- { name: kin, model: openai:other }
- { name: moved, base_url: http://localhost:2/v1 }
- { name: local, model: local:small }
- { name: own, command: [python3, bot.py] }",
    );
    assert_eq!((&*all[0].name, all.len()), ("today", 5));
    let reach = |at: usize| {
        let spec = chatbot(&all[at].plan).0;
        (spec.base_url.as_deref(), spec.api_key_env.as_deref(), spec.temperature)
    };
    assert_eq!(reach(1), (Some("http://localhost:1/v1"), Some("KEY"), Some(0.5)));
    assert_eq!(reach(2), (Some("http://localhost:2/v1"), None, Some(0.5)));
    assert_eq!(reach(3), (None, None, Some(0.5)));
    assert!(matches!(all[4].plan.target, TargetSpec::Command(_)));
    assert_eq!(all[4].plan.cases[0].system, None);
}

#[test]
fn a_chosen_target_leaves_a_variants_own_model_alone() {
    let text = "cases: [{ input: hi }]\nvariants: [{ name: a, system: Hi. }, { name: b, model: local:own }]";
    let choices = Choices { target: Some(model("local:chosen")), ..Choices::default() };
    let all = resolve_with(text, &choices).variants;
    assert_eq!(
        Vec::from_iter(all.iter().map(|it| &*chatbot(&it.plan).0.name)),
        ["chosen", "chosen", "own"]
    );
}

#[test]
fn mistakes_in_variants_are_reported_at_their_lines() {
    let list = "- { system: Hi. }
- { name: a, sytsem: Hi., temperature: 1 }
- { name: A, temperature: 3 }
- { name: Original, system: '{{ town }}' }
- { name: idle }";
    reports(
        &format!("{SUITE}{list}"),
        &[
            (9, "has no \"name\""),
            (10, "did you mean \"system\""),
            (11, "already names"),
            (11, "from 0 to 2"),
            (12, "lacks a variable"),
            (12, "already names"),
            (13, "changes nothing"),
        ],
    );
    let many: String = (0..21).map(|at| format!("- {{ name: v{at}, system: Hi. }}\n")).collect();
    reports(&format!("{SUITE}{many}"), &[(9, "over 20 variants")]);
}

#[test]
fn variants_count_towards_the_limit_of_conversations() {
    let cases: String =
        (0..600).map(|at| format!("- {{ input: q{at}, criteria: Good. }}\n")).collect();
    let text = format!(
        "target: local:bot\ntrials: 1000\nvariants: [{{ name: a, system: Hi. }}]\ncases:\n{cases}"
    );
    reports(&text, &[(3, "too large")]);
}
