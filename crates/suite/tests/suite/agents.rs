use rehearsal_core::{Check, TargetSpec, ToolBacking, ToolMatch, Tools};
use serde_json::json;

use crate::{model, plan, reports, resolve};

const AGENT: &str = r#"
target:
  model: local:bot
  state: { booked: false }
  tools:
    - name: book
      description: Books a seat.
      parameters:
        city: Where to fly
        seats: { type: integer, enum: [1, 2], optional: true }
        gate: { enum: [1, A] }
      mock:
        - when: { city: no, seats: 2, gate: "1" }
          when_state: { booked: false }
          result: { code: 007, fare: 1.5, note: null, word: "null" }
          set: { booked: true, to: "{{ city }}" }
    - name: explain
      parameters: { type: object, properties: { Type: { type: string, maxLength: 9 } } }
      prompt: Explain {{ Type }} as JSON, {{ state.to }}
      model: openai:helper
"#;

fn tools(text: &str) -> Tools {
    let TargetSpec::Model { tools, .. } = plan(text).target else { panic!("no model") };
    tools
}

#[test]
fn tools_resolve_with_typed_data_and_schemas() {
    let text =
        format!("{AGENT}    - mcp: [python3, my server.py]\ncases: {{ input: hi, criteria: A }}");
    reports(&text, &[]);
    let Tools { own, servers, state, max_steps } = tools(&text);
    assert_eq!(
        json!([servers, state, max_steps]),
        json!([[["python3", "my server.py"]], { "booked": false }, 8])
    );
    let properties = json!({
        "city": { "type": "string", "description": "Where to fly" },
        "seats": { "type": "integer", "enum": [1, 2] },
        "gate": { "type": "string", "enum": ["1", "A"] },
    });
    let schema =
        json!({ "type": "object", "properties": properties, "required": ["city", "gate"] });
    assert_eq!(own[0].description.parameters, schema);
    let rule = json!({
        "when": { "city": "no", "seats": 2, "gate": "1" },
        "when_state": { "booked": false },
        "result": { "code": "007", "fare": 1.5, "note": null, "word": "null" },
        "set": { "booked": true, "to": "{{ city }}" },
    });
    assert_eq!(json!(own[0].backing)["rules"], json!([rule]));
    assert_eq!(own[1].description.parameters["properties"]["Type"]["maxLength"], 9);
    assert!(
        matches!(&own[1].backing, ToolBacking::Model { model: Some(it), .. } if it.name == "helper")
    );
    assert_eq!(resolve(&text).models[1].spec, model("openai:helper"));
    assert_eq!(plan(&text).concurrency, 4);
}

#[test]
fn tool_checks_take_their_short_and_long_forms() {
    let text = format!(
        "{AGENT}cases:
  - input: hi
    checks:
      - tool_called: [explain, {{ name: book, arguments: {{ seats: 2 }} }}]
      - tool_not_called: {{ name: book, arguments: {{ city: Oslo }} }}
      - tool_order: [explain, book]
      - tool_state: {{ booked: true, to: Rome }}
      - tool_correctness: [book]
      - tool_correctness: {{ expected: [], mode: exact, threshold: 1 }}"
    );
    reports(&text, &[]);
    let plan = plan(&text);
    let checks = &plan.cases[0].checks;
    let labels = [
        "tool_called: explain",
        r#"tool_called: book {"seats":2}"#,
        r#"tool_not_called: book {"city":"Oslo"}"#,
        "tool_order: explain, book",
        r#"tool_state: {"booked":true,"to":"Rome"}"#,
    ];
    assert_eq!(Vec::from_iter(checks[..5].iter().map(Check::label)), labels);
    let expected = [
        Check::ToolCorrectness {
            expected: vec!["book".into()],
            mode: ToolMatch::Any,
            threshold: 0.5,
        },
        Check::ToolCorrectness { expected: vec![], mode: ToolMatch::Exact, threshold: 1.0 },
    ];
    assert_eq!(checks[5..], expected);
    assert_eq!(plan.judge, None);
}

#[test]
fn mistakes_in_tools_are_listed_at_once() {
    let text = "\
target:
  model: local:bot
  tools:
    - { name: book, parameters: { city: Where }, mock: { when: { citi: a }, result: b } }
    - { name: book, mock: [] }
    - { name: look up, mock: [] }
    - { name: both, mock: [], prompt: Hi }
    - { name: neither }
    - { name: a, prompt: '{{ open' }
    - { name: b, mock: { result: { deep: ['{% if %}'] } } }
    - { name: c, parameters: { word: A word }, prompt: '{{ wrod }} {{ shop }} {{ range(2) }}' }
    - { name: d, parameters: { n: { type: integr } }, mock: [], model: local:x }
    - { name: e, parameters: { type: object, properties: { n: { type: 3 } } }, mock: [] }
    - { name: f, mock: [{ when: {} }, { when_state: { sen: 1 }, set: { seen: 1 } }] }
cases:
  - input: hi
    variables: { shop: Spoke }
    checks:
      - tool_called: boook
      - tool_not_called: { name: book, arguments: { town: a } }
      - tool_order: [book, nether]
      - tool_state: { sean: 1 }
      - tool_correctness: { expected: book, mode: exakt }
";
    reports(
        text,
        &[
            (4, "no argument \"citi\"; did you mean \"city\"?"),
            (5, "another tool"),
            (6, "cannot call a tool named"),
            (7, "not both"),
            (8, "nothing answers"),
            (9, "not a valid template"),
            (10, "not a valid template"),
            (11, "\"wrod\" is neither"),
            (12, "did you mean \"integer\"?"),
            (12, "needs no \"model\""),
            (13, "not a valid JSON schema at /properties/n/type"),
            (14, "no \"result\""),
            (14, "did you mean \"seen\"?"),
            (19, "did you mean \"book\"?"),
            (20, "no argument \"town\""),
            (21, "did you mean \"neither\"?"),
            (22, "did you mean \"seen\"?"),
            (23, "did you mean \"exact\"?"),
        ],
    );
}

#[test]
fn a_server_may_have_any_tool_and_is_started_without_a_shell() {
    let suite = |tools| {
        format!(
            "target: {{ model: local:a, tools: [{tools}] }}\ncases: {{ input: hi, checks: {{ tool_called: x }} }}"
        )
    };
    reports(&suite("{ mcp: ./server }"), &[]);
    reports(&suite(""), &[(2, "add it to the \"tools\"")]);
    reports(&suite("{ mcp: python3 server.py }"), &[(1, "write a list")]);
    reports(&suite("{ mcp: [a], name: b }"), &[(1, "does not go with \"mcp\"")]);
}
