//! Matrices, augmenters and what a simulated user is given.

use serde_json::json;

use crate::{TARGET, model, plan, reports};

#[test]
fn a_case_is_played_in_each_cell_of_its_matrix() {
    let text = "target: { model: local:a, system: '{{ tier }}' }
matrix: { tier: [free, pro] }
cases:
  - { name: a, input: hi, matrix: { new: [true, false] } }
  - { name: b, input: hi, matrix: { tier: 3 } }
  - { name: c, input: hi, variables: { tier: own } }";
    let cases = plan(text).cases;
    let seen =
        cases.iter().map(|it| (&*it.name, it.parent.as_deref(), it.system.as_deref().unwrap()));
    let expected = [
        ("a [tier=free, new=true]", Some("a"), "free"),
        ("a [tier=free, new=false]", Some("a"), "free"),
        ("a [tier=pro, new=true]", Some("a"), "pro"),
        ("a [tier=pro, new=false]", Some("a"), "pro"),
        ("b [tier=3]", Some("b"), "3"),
        ("c", None, "own"),
    ];
    assert_eq!(Vec::from_iter(seen), expected);
    assert_eq!(cases[1].variables["new"], false);
}

#[test]
fn augmenters_run_beside_the_plain_case() {
    let text = format!("{TARGET}augment: [typos, {{ typos: 0.4 }}]\ncases:\n  - input: a\n");
    assert_eq!(plan(&text).generator, None);
    let plan = plan(&format!(
        "{text}  - {{ input: b, augment: [] }}
  - {{ input: c, augment: [{{ tone: [angry, sad] }}, {{ dialect: Scots }}, {{ translate: German }}] }}"
    ));
    let labels =
        plan.cases.iter().map(|it| it.augmenter.as_ref().map_or("-".into(), |it| it.label()));
    let expected = "- | typos | typos: 0.4 | - | - | tone: angry | tone: sad | dialect: Scots | translate: German";
    assert_eq!(Vec::from_iter(labels).join(" | "), expected);
    assert_eq!(plan.generator, Some(model("local:usual-simulator")));
}

#[test]
fn facts_or_a_script_make_a_case_simulated() {
    let plan = plan(&format!(
        "{TARGET}personas: {{ name: teen, samples: [idk, lol ok] }}\ncases:
  - {{ input: a, knows: {{ order: 007 }}, does_not_know: [The fare] }}
  - {{ input: a, script: [{{ turn: 4, mention: b }}, {{ turn: 2, say: c }}] }}
  - {{ persona: teen }}"
    ));
    let users = Vec::from_iter(plan.cases.into_iter().map(|case| case.user.unwrap()));
    assert_eq!([&users[0].knows[0], &users[0].does_not_know[0]], ["order: 007", "The fare"]);
    assert_eq!(users[1].persona.name, "cooperative");
    let script = json!([
        { "turn": 2, "text": "c", "verbatim": true },
        { "turn": 4, "text": "b", "verbatim": false },
    ]);
    assert_eq!(json!(users[1].script), script);
    assert_eq!(users[2].persona.samples, ["idk", "lol ok"]);
}

#[test]
fn mistakes_in_variants_and_scripts_are_listed_at_once() {
    let text = "\
target: local:bot
criteria: Kind
augment: [typo, tone, { typos: 2 }]
cases:
  - { input: hi, matrix: { tier: [] } }
  - { input: hi, matrix: { tier: [a, a] } }
  - input: hi
    script:
      - { turn: 1, say: a }
      - { turn: 7, say: a }
      - { turn: 2, say: a, mention: b }
      - { turn: 2, say: a }
  - { name: 'x [a=b]', input: hi }
  - { name: x, input: hi, matrix: { a: b } }
";
    reports(
        text,
        &[
            (3, "did you mean \"typos\"?"),
            (3, "needs a value"),
            (3, "from 0.01 to 1"),
            (5, "has no values"),
            (6, "already has this value"),
            (9, "taken by an input"),
            (10, "\"max_turns\" is 6"),
            (11, "exactly one"),
            (12, "scripted twice"),
            (14, "another case"),
        ],
    );
}

#[test]
fn a_huge_expansion_is_refused_before_it_is_built() {
    let suite = |axes: usize, rest: &str| {
        let axes: String = (0..axes).map(|axis| format!("v{axis}: [a, b], ")).collect();
        format!("{TARGET}criteria: Kind\nmatrix: {{ {axes} }}\ncases: {{ {rest} }}")
    };
    reports(&suite(200, "input: hi"), &[(4, "1000000 conversations")]);
    reports(&suite(19, "input: hi, augment: typos"), &[(4, "1000000 conversations")]);
    reports(&suite(19, &format!("input: {}", "a".repeat(1000))), &[(4, "256 MiB")]);
}
