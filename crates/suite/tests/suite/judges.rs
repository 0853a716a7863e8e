use rehearsal_core::{Band, JudgeSpec, Plan};
use rehearsal_suite::Choices;

use crate::{TARGET, model, plan, reports, resolve, resolve_with};

fn suite(judge: &str) -> String {
    format!("judge: {judge}\n{TARGET}cases: [{{ input: hi, criteria: Kind }}]")
}

fn judge(text: &str) -> JudgeSpec {
    plan(&suite(text)).judge.unwrap()
}

#[test]
fn a_judge_is_a_model_a_panel_or_a_cascade() {
    assert_eq!(judge("taught:kind"), model("taught:kind").into());
    let panel = judge("{ Panel: [local:a, taught:b, { model: openai:c, temperature: 1 }] }");
    assert_eq!(panel.to_string(), "panel(local:a, taught:b, openai:c)");
    assert_eq!(panel.members()[2].temperature, Some(1.0));
    assert_eq!(
        judge("{ model: local:a, then: Person, uncertain_to: 0.99 }"),
        JudgeSpec::Cascade {
            first: model("local:a"),
            then: None,
            uncertain: Band { from: 0.1, to: 0.99 }
        }
    );
    let cascade = suite("{ model: local:a, then: { model: openai:b } }");
    let named: Vec<_> = resolve(&cascade).models.iter().map(|it| it.spec.to_string()).collect();
    assert_eq!(named, ["local:a", "openai:b", "local:bot"]);
    assert_eq!(plan(&cascade).concurrency, Plan::usual_concurrency(false));
}

#[test]
fn every_kind_of_judge_is_stored_and_one_model_keeps_its_shape() {
    for text in ["local:a", "{ panel: [local:a, local:b] }", "{ model: local:a, then: person }"] {
        let stored = serde_json::to_string(&judge(text)).unwrap();
        assert_eq!(serde_json::from_str::<JudgeSpec>(&stored).unwrap(), judge(text));
    }
    let stored = serde_json::to_string(&judge("local:a")).unwrap();
    assert_eq!(stored, r#"{"provider":"local","name":"a"}"#);
}

#[test]
fn a_judge_that_cannot_work_is_reported_with_its_cure() {
    for (text, words) in [
        ("{ panel: [local:a] }", "at least two"),
        ("{ panel: }", "at least two"),
        ("{ panel: [local:a, local:a, local:b] }", "local:a is named twice"),
        ("{ panel: [local:a, opnai:b] }", "no provider"),
        ("{ panel: [local:a, local:b], temperature: 0 }", "one of the panel's members"),
        ("{ panel: [local:a, local:b], then: person }", "either a panel or a cascade"),
        ("{ model: openai:a, then: person }", "cannot say how sure it is"),
        ("{ model: local:a, then: human }", "write person, or a model"),
        ("{ then: person }", "names no model"),
        ("{ model: local:a, uncertain_to: 0.8 }", "is for a cascade"),
        ("{ model: local:a, then: person, uncertain_from: 20 }", "from 0 to 0.5"),
        ("{ model: taught:a, base_url: 'http://localhost/v1' }", "does not apply"),
    ] {
        reports(&suite(text), &[(1, words)]);
    }
    reports(&format!("simulator: taught:a\n{}", suite("local:a")), &[(1, "can only judge")]);
}

#[test]
fn a_chosen_judge_replaces_a_panel_and_finds_its_members_servers() {
    let text = suite(
        "{ panel: [{ model: openai:a, base_url: 'http://localhost:1/v1' },
          { model: openai:b, base_url: 'http://localhost:2/v1' }] }",
    );
    let choices = Choices { judge: Some(model("openai:b").into()), ..Choices::default() };
    let judge = resolve_with(&text, &choices).plan.unwrap().judge.unwrap();
    let servers: Vec<_> = judge.members().iter().map(|it| it.base_url.clone().unwrap()).collect();
    assert_eq!(servers, ["http://localhost:2/v1"]);
}
