//! How reports split a run, and what forecasts say will be started.

use serde_json::{Value, json};

use crate::sandbox::{ROLES, Sandbox, fail, in_turn, obliging, pass};

fn counts(slices: &Value, key: &str) -> Value {
    slices
        .as_array()
        .unwrap()
        .iter()
        .map(|it| json!([it[key], it["passed"], it["failed"]]))
        .collect()
}

#[test]
fn the_grid_marks_the_cases_that_pass_only_sometimes() {
    let sandbox = Sandbox::new(in_turn("judge", [pass(), fail(), pass(), fail()]));
    let ran = sandbox.run(
        "trials: 3\nconcurrency: 1\ncriteria: [It is kind.]
cases: [{ name: a, user: Shops, persona: [terse, impatient], checks: [{ contains: said }] }]",
    );
    let report = ran.json();
    assert_eq!(
        json!([report["grid"][0]["flaky"], report["grid"][1]["flaky"]]),
        json!([true, false])
    );
    assert_eq!(report["grid"][0]["cells"][1]["conversation"], ran.conversations()[1]["id"]);
    let breakdown = &report["breakdown"];
    assert_eq!(counts(&breakdown["cases"], "name"), json!([["a", 2, 4]]));
    assert_eq!(
        counts(&breakdown["personas"], "name"),
        json!([["terse", 2, 1], ["impatient", 0, 3]])
    );
    assert_eq!(
        counts(&breakdown["checks"], "kind"),
        json!([["criterion", 2, 4], ["contains", 6, 0]])
    );
    assert!(["suites", "archetypes", "augmenters"].iter().all(|key| breakdown[key] == json!([])));
    assert!(sandbox.rehearsal(&["show", "latest"]).stdout.contains("P F P   flaky"));
}

#[test]
fn results_are_split_by_suite_and_augmenter() {
    let sandbox = Sandbox::new(obliging);
    let case =
        "cases: [{ name: a, input: wonderful helmets, checks: [{ contains: wonderful helmets }] }]";
    sandbox.write("plain.yaml", format!("{ROLES}{case}"));
    sandbox.write("noisy.yaml", format!("{ROLES}seed: 1\naugment: [{{ typos: 1 }}]\n{case}"));
    let report = sandbox.rehearsal(&["run", "plain.yaml", "noisy.yaml", "--json"]).json();
    let by = |key| counts(&report["breakdown"][key], "name");
    assert_eq!(by("suites"), json!([["plain", 1, 0], ["noisy", 1, 1]]));
    assert_eq!(by("augmenters"), json!([["none", 2, 0], ["typos: 1", 0, 1]]));
    assert!(report.get("grid").is_none());
}

#[test]
fn a_forecast_names_every_model_and_program_and_starts_none() {
    let sandbox = Sandbox::new(obliging);
    let suite = "target:
  model: openai:bot
  tools: [{ mcp: [touch, served] }, { name: t, description: T, prompt: Say, model: 'openai:helper' }]
augment: [{ tone: angry }]
checks: [{ command: [touch, checked] }]
cases: [{ name: a, input: hi }, { name: b, input: ho }]";
    sandbox.write("suite.yaml", suite);
    let check = ["check", "suite.yaml", "--generator", "openai:writer", "--json"];
    let forecast = sandbox.rehearsal(&check).json();
    let listed = |list: &Value, a, b| -> Value {
        list.as_array().unwrap().iter().map(|it| json!([it[a], it[b]])).collect()
    };
    let roles = json!([
        ["target", "openai:bot"],
        ["tool", "openai:helper"],
        ["generator", "openai:writer"]
    ]);
    assert_eq!(listed(&forecast["suites"][0]["roles"], "role", "model"), roles);
    let commands = json!([["tools", ["touch", "served"]], ["check", ["touch", "checked"]]]);
    assert_eq!(listed(&forecast["commands"], "purpose", "command"), commands);
    assert!(
        sandbox.rehearsal(&check[..4]).stdout.contains(r#"Starts ["touch","checked"] as a check"#)
    );
    assert!(!sandbox.path("served").exists() && !sandbox.path("checked").exists());
}
