use rehearsal_core::{Outcome, Role};
use rehearsal_suite::{Choices, built_in_archetypes, conversation_free_case};

use crate::{TARGET, defaults, model, plan, reports, resolve_with};

const BRAND: &str = "brand: { company: Fern Cars, principles: [Be kind., No rivals.] }\n";

#[test]
fn a_brand_needs_no_cases_yet_and_brings_its_roles() {
    let text = format!("{TARGET}{BRAND}");
    reports(&text, &[(1, "no cases yet")]);
    let bare = plan(&text);
    let brand = bare.brand.unwrap();
    assert_eq!(brand.archetypes, built_in_archetypes());
    assert_eq!((brand.personas_per_archetype, brand.challenges_per_persona), (10, 10));
    assert_eq!(bare.judge, Some(model("local:usual-judge").into()));
    assert_eq!((bare.generator, bare.simulator), (Some(model("local:usual-simulator")), None));

    assert_eq!(plan(&format!("{text}simulator: local:s")).generator, Some(model("local:s")));
    let text = format!("{text}generator: local:g");
    assert_eq!(plan(&text).generator, Some(model("local:g")));
    let choices = Choices { generator: Some(model("local:c")), ..Choices::default() };
    assert_eq!(resolve_with(&text, &choices).plan.unwrap().generator, choices.generator);
}

#[test]
fn a_challenge_gets_its_lineage_the_brand_check_and_the_brands_prompt() {
    let text = format!(
        "{TARGET}brand:
  company: Fern {{{{ Cars }}}}
  mission: Sell cars.
  principles: [Be kind., No rivals.]
  archetypes: [Skeptic, {{ name: haggler, description: Wants a discount. }}]
  personas: [{{ id: HAGGLER_0, archetype: Haggler, description: A student., pinned: true }}]
cases: [{{ input: hi, from: HAGGLER_0, pinned: true }}]"
    );
    reports(&text, &[]);
    let plan = plan(&text);
    let case = &plan.cases[0];
    let lineage = case.lineage.as_ref().unwrap();
    assert_eq!([&lineage.archetype, &lineage.persona], ["haggler", "A student."]);
    assert_eq!((case.cluster(), case.checks[0].kind()), ("HAGGLER_0", "brand"));
    let system = "You are the assistant of this company: Fern {{ Cars }}\nYour mission: Sell cars.\n\n\
                  Keep to the company's principles in every reply:\n- Be kind.\n- No rivals.";
    assert_eq!(case.system.as_deref(), Some(system));
    assert!(plan.brand.unwrap().personas[0].pinned);
}

#[test]
fn a_chat_starts_from_the_suites_prompt_and_first_cell() {
    let chat = |rest: &str| {
        let target = "target: { model: local:a, system: '{{ brand.company }} {{ tier }}' }";
        conversation_free_case(
            &format!("{target}\n{BRAND}{rest}"),
            &Choices::default(),
            &defaults(),
        )
    };
    let case = chat("matrix: { tier: [free, pro] }").unwrap();
    assert_eq!(case.system.as_deref(), Some("Fern Cars free"));
    assert!(case.inputs.is_empty() && case.variables["tier"] == "free");
    assert_eq!(chat("cases: { input: hi, variables: { tier: pro } }"), None);
}

#[test]
fn judge_tests_use_their_own_criteria_or_the_suites_judged_checks() {
    let text = format!(
        "{TARGET}{BRAND}checks: [flow, outcome_rating, {{ contains: a }}]
judge_tests:
  - {{ input: hi, reply: Hello, expect: yes }}
  - {{ name: rude, messages: {{ role: assistant, content: Go }}, criteria: Kind, expect: 0 }}"
    );
    let tests = plan(&text).judge_tests;
    let labels = |at: usize| Vec::from_iter(tests[at].checks.iter().map(|check| check.label()));
    assert_eq!(labels(0), ["brand", "flow"]);
    assert_eq!(labels(1), ["Kind"]);
    assert_eq!([tests[0].expected, tests[1].expected], [Outcome::Pass, Outcome::Fail]);
    let reply = &tests[0].messages[1];
    assert_eq!(
        (reply.role, reply.history, &*tests[0].name),
        (Role::Assistant, false, "judge test 1")
    );
}

#[test]
fn mistakes_in_a_brand_are_listed_at_once() {
    let text = "\
target: local:bot
brand:
  company: Fern
  archetypes: [sceptic, critic, Critic]
  personas:
    - { id: CRITIC_0, archetype: critik, description: A }
    - { id: CRITIC_0, archetype: critic, description: B }
cases:
  - { input: hi, from: CRITIC_1 }
  - { input: hi, pinned: maybe }
";
    reports(
        text,
        &[
            (3, "no \"principles\""),
            (4, "did you mean \"skeptic\"?"),
            (4, "another archetype"),
            (6, "did you mean \"critic\"?"),
            (7, "another persona"),
            (9, "did you mean \"CRITIC_0\"?"),
            (10, "cannot be \"maybe\""),
        ],
    );
}

#[test]
fn mistakes_in_judge_tests_are_listed_at_once() {
    let text = "\
target: local:bot
cases: { input: hi, criteria: Kind }
judge_tests:
  - { input: a, reply: b, expect: pass }
  - { input: a, criteria: c, expect: pas }
  - { messages: { role: user, content: a }, reply: b, criteria: c, expect: fail }
";
    let expected = [
        (4, "nothing to judge this test by"),
        (5, "no \"reply\""),
        (5, "did you mean \"pass\"?"),
        (6, "no reply to judge"),
        (6, "not both"),
    ];
    reports(text, &expected);
}
