use rehearsal_suite::{Edit, EditError, apply, document};
use serde_json::{Value, json};

/// An edit as the window sends it, with a path such as `cases.0.input`.
fn edit(op: &str, path: &str, value: Value) -> Edit {
    let step =
        |step: &str| step.parse::<usize>().map_or_else(|_| json!(step), |index| json!(index));
    let path: Vec<_> = path.split('.').map(step).collect();
    serde_json::from_value(json!({ "op": op, "path": path, "value": value })).unwrap()
}

fn set(path: &str, value: impl Into<Value>) -> Edit {
    edit("set", path, value.into())
}

fn insert(path: &str, value: impl Into<Value>) -> Edit {
    edit("insert", path, value.into())
}

fn remove(path: &str) -> Edit {
    edit("remove", path, Value::Null)
}

#[track_caller]
pub fn check(before: &str, edit: Edit, after: &str) {
    assert_eq!(apply(before, &edit).as_deref(), Ok(after));
    if before.contains('\n') {
        let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
        assert_eq!(apply(&windows(before), &edit), Ok(windows(after)));
    }
}

#[test]
fn the_document_holds_typed_texts_under_canonical_keys() {
    let text = "Trials: 03\nvariables: { Name: ~ }\ncases:\n  - Scenario: no\n    user:\n";
    let cases = json!([{ "input": "no", "user": null }]);
    let expected = json!({ "trials": "03", "variables": { "Name": "~" }, "cases": cases });
    assert_eq!(document(text), Some(expected));
    assert_eq!(document("# nothing yet\n"), Some(json!({})));
    assert_eq!(document("a: ["), None);
}

#[test]
fn setting_a_value_keeps_all_around_it() {
    check("# é\nname: 'a'  # b\nx: \"c\"\n", set("name", "3"), "# é\nname: 3  # b\nx: \"c\"\n");
    check("name: 'a'\n", set("name", "a"), "name: 'a'\n");
    check("name: # a\n", set("name", true), "name: true # a\n");
    check("cases:\n- Scenario: a\n", set("cases.0.input", "b"), "cases:\n- Scenario: b\n");
    check("a: { b: 1, c: 2 } # d\n", set("a.b", "x, y"), "a: { b: \"x, y\", c: 2 } # d\n");
}

#[test]
fn missing_parents_are_created_in_the_usual_order() {
    check("", set("target.model", "local:a"), "target:\n  model: local:a\n");
    check("# a\n", insert("criteria.0", "b"), "# a\ncriteria:\n  - b\n");
    check("name: a\n\ncases: []\n", set("trials", 2), "name: a\ntrials: 2\n\ncases: []\n");
    check(
        "cases:\n  - input: a\n",
        set("cases.0.name", "b"),
        "cases:\n  - name: b\n    input: a\n",
    );
}

#[test]
fn shorthand_is_written_out_without_loss() {
    let judge = "judge: # a\n  model: openai:b\n  top_p: 1\n";
    check("judge: openai:b # a\n", set("judge.top_p", "1"), judge);
    check(judge, set("judge", "openai:b"), "judge: openai:b # a\n");
    check("criteria: a\n", insert("criteria.9", "b"), "criteria:\n  - a\n  - b\n");
}

#[test]
fn several_lines_become_a_block() {
    let block = "name: |- # c\n  a\n\n  b\n\nseed: 1\n";
    check("name: a # c\n\nseed: 1\n", set("name", "a\n\nb"), block);
    check(block, set("name", "a"), "name: a # c\n\nseed: 1\n");
    check("name: a\n    # c\n", set("name", "a\nb"), "name: \"a\\nb\"\n    # c\n");
}

#[test]
fn items_are_inserted_in_the_lists_own_style() {
    let case = json!({ "name": "b", "criteria": ["c"] });
    check(
        "cases: []\n",
        insert("cases.0", case),
        "cases:\n  - name: b\n    criteria:\n      - c\n",
    );
    check("a:\n- b # c\n# d\n- e\n", insert("a.1", "x"), "a:\n- b # c\n- x\n# d\n- e\n");
    check("a: [b]\n", insert("a.0", "x"), "a: [x, b]\n");
    check("a: [b]\n", insert("a.5", json!({ "x": "y" })), "a: [b, { x: y }]\n");
}

#[test]
fn removing_takes_only_the_value_and_its_line() {
    check("a:\n  - b # c\n  # d\n  - e\n", remove("a.0"), "a:\n  # d\n  - e\n");
    check("a:\n  - b: 1\n    c: 2\n", remove("a.0.b"), "a:\n  - c: 2\n");
    check("a: # c\n  - b\nd: e\n", remove("a.0"), "a: [] # c\nd: e\n");
    check("a: [b, c, d]\n", remove("a.1"), "a: [b, d]\n");
    check("a: { b: 1, c: 2 }\n", remove("a.c"), "a: { b: 1 }\n");
    check("a: b\n", remove("x.y"), "a: b\n");
}

#[test]
fn shared_values_change_only_where_asked() {
    let text = "a: &x { k: 1 }\nb: *x\nc:\n  <<: *x\n";
    check(text, set("b.k", "2"), "a: &x { k: 1 }\nb:\n  k: 2\nc:\n  <<: *x\n");
    check(text, set("c.k", "2"), &format!("{text}  k: 2\n"));
    assert_eq!(apply(text, &set("a.k", "2")), Err(EditError::Entangled));
}

#[test]
fn impossible_edits_are_errors() {
    assert!(matches!(
        apply("a: b\nc: d: e", &set("a", "x")),
        Err(EditError::Syntax { line: 2, .. })
    ));
    assert!(matches!(apply("a: [b]", &set("a.k", "x")), Err(EditError::Path(_))));
    assert!(matches!(apply("a: [b]", &insert("a", "x")), Err(EditError::Path(_))));
}

#[test]
fn a_bracket_may_close_in_the_column_of_its_key() {
    let text = "a: [\n  'b', # c\n]\nd: |\n  {\n  }\n";
    assert_eq!(document(text), Some(json!({ "a": ["b"], "d": "{\n}\n" })));
    check(text, set("d", "e"), "a: [\n  'b', # c\n]\nd: e\n");
}

fn extend(path: &str, values: Value) -> Edit {
    let Edit::Remove { path } = remove(path) else { unreachable!() };
    serde_json::from_value(json!({ "op": "extend", "path": path, "values": values })).unwrap()
}

fn remove_items(path: &str, indices: &[usize]) -> Edit {
    let Edit::Remove { path } = remove(path) else { unreachable!() };
    Edit::RemoveItems { path, indices: indices.to_vec() }
}

#[test]
fn many_items_are_added_and_the_rest_stay_as_typed() {
    let new = || json!([{ "x": "y" }, "z"]);
    check("a:\n- '1' # c\nd: e\n", extend("a", new()), "a:\n- '1' # c\n- x: y\n- z\nd: e\n");
    check("a: ['1']\n", extend("a", new()), "a: ['1', { x: y }, z]\n");
    check("a: b\n", extend("c.d", new()), "a: b\nc:\n  d:\n    - x: y\n    - z\n");
    check("a: b\n", extend("c", json!([])), "a: b\n");
}

#[test]
fn many_items_are_removed_and_the_rest_stay_as_typed() {
    let list = "a:\n  - b\n  # c\n  - '1' # d\n  - e: f\n    g: h\n  - i\nj: k\n";
    check(list, remove_items("a", &[3, 0, 2, 2, 9]), "a:\n  # c\n  - '1' # d\nj: k\n");
    check(list, remove_items("a", &[0, 1, 2, 3]), "a: []\nj: k\n");
    check("a: [b, '1', c, d]\n", remove_items("a", &[0, 2, 3]), "a: ['1']\n");
    check(list, remove_items("x", &[0]), list);
}

#[test]
fn bare_words_and_short_checks_are_written_out_without_loss() {
    let flow = "checks: [{ flow: { threshold: 1 } }]\n";
    check("checks: [flow]\n", set("checks.0.flow.threshold", 1), flow);
    check("checks: [flow]\n", remove("checks.0.flow.threshold"), "checks: [flow]\n");
    check("augment: [typos]\n", set("augment.0.typos", 0.4), "augment: [{ typos: 0.4 }]\n");
    for (short, key, long) in [
        (
            "role_adherence: A",
            "role_adherence.threshold",
            "role_adherence: { role: A, threshold: 1 }",
        ),
        (
            "tool_called: a",
            "tool_called.arguments.n",
            "tool_called: { name: a, arguments: { n: 1 } }",
        ),
        (
            "tool_correctness: [a]",
            "tool_correctness.threshold",
            "tool_correctness: { expected: [a], threshold: 1 }",
        ),
    ] {
        let suite = |check| format!("checks: [{{ {check} }}]");
        check(&suite(short), set(&format!("checks.0.{key}"), 1), &suite(long));
    }
    check(
        "target: { tools: [{ parameters: { n: A } }] }",
        set("target.tools.0.parameters.n.optional", true),
        "target: { tools: [{ parameters: { n: { description: A, optional: true } } }] }",
    );
}

#[test]
fn data_keeps_its_keys_and_nulls_in_the_document() {
    let text = "Target: { State: { Name: null, Model: 'null' } }\nChatbot_Role: null";
    let state = json!({ "Name": null, "Model": "null" });
    assert_eq!(document(text), Some(json!({ "target": { "state": state }, "role": "null" })));
}
