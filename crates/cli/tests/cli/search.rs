//! Finding conversations by their words and with filters.

use rehearsal_testkit::Answer;
use serde_json::json;

use crate::sandbox::{Sandbox, fail, obliging, text};

/// The cases of the hits, in the order of the alphabet.
#[track_caller]
pub fn found(sandbox: &Sandbox, arguments: &[&str]) -> String {
    let ran = sandbox.rehearsal(&[&["search", "--json"], arguments].concat());
    assert_eq!(ran.code, 0, "{arguments:?}: {}", ran.stderr);
    let page = ran.json();
    let mut cases: Vec<_> =
        page["hits"].as_array().unwrap().iter().map(|hit| text(&hit["case"])).collect();
    cases.sort_unstable();
    cases.join(" ")
}

fn having_said(cases: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new(obliging);
    let cases: Vec<_> = cases.iter().map(|(name, it)| json!({"name": name, "input": it})).collect();
    assert_eq!(sandbox.run(&format!("cases: {}", json!(cases))).conversations().len(), cases.len());
    sandbox
}

#[test]
fn words_are_found_in_every_script() {
    let sandbox = having_said(&[
        ("en", "I want my money back for the helmets"),
        ("de", "Das Café in der Straße"),
        ("zh", "我的猫咬坏了iPhone，我想退款"),
        ("ja", "ｶﾞｲﾄﾞを読んで返金してください"),
        ("ko", "환불은 언제 되나요"),
        ("ko2", "교환 불가 상품"),
        ("ru", "Верните ДЕНЬГИ"),
    ]);
    for (words, cases) in [
        ("BACK money", "en"),
        ("\"money back\"", "en"),
        ("“back money”", ""),
        ("\"helmets you\"", ""),
        ("helmet", ""),
        ("helmet*", "en"),
        ("money 退款", ""),
        ("cafe STRASSE", "de"),
        ("猫", "zh"),
        ("退款", "zh"),
        ("款退", ""),
        ("iphone", "zh"),
        ("我想退款", "zh"),
        ("返金", "ja"),
        ("ガイド", "ja"),
        ("カイト", ""),
        ("환불", "ko"),
        ("환", "ko ko2"),
        ("\"교환 불가\"", "ko2"),
        ("деньги", "ru"),
    ] {
        assert_eq!(found(&sandbox, &[words]), cases, "{words}");
    }
}

#[test]
fn nothing_that_is_typed_is_an_operator() {
    let sandbox = having_said(&[("a", "tea or coffee, not jo@example.com"), ("b", "tea")]);
    for (words, cases) in [
        ("tea OR coffee", "a"),
        ("tea NOT coffee", "a"),
        ("tea -coffee", "a"),
        ("NEAR(tea coffee)", ""),
        ("words:tea", ""),
        ("^coffee", "a"),
        ("(tea", "a b"),
        ("\"tea", "a b"),
        ("jo@example.com", "a"),
        ("'; DROP TABLE runs; --", ""),
        ("*", ""),
        ("\"\"", ""),
        ("¶", ""),
    ] {
        assert_eq!(found(&sandbox, &["--", words]), cases, "{words}");
    }
    let long = sandbox.rehearsal(&["search", &"tea ".repeat(200)]);
    assert!(long.code == 2 && long.stderr.contains("500 characters"), "{}", long.stderr);
}

#[test]
fn hits_are_paged_and_their_snippets_are_text() {
    let said = format!("{}<b>refund</b>\u{1b}[2J now", "so ".repeat(50));
    let sandbox = having_said(&[("a", "refund"), ("b", "refund"), ("c", &said)]);
    let page = sandbox.rehearsal(&["search", "refund", "--limit", "1", "--json"]).json();
    assert_eq!((&page["total"], page["hits"].as_array().unwrap().len()), (&json!(3), 1));
    let snippet = &page["hits"][0]["snippet"];
    assert_eq!((&snippet["found_in"], &snippet["message"]), (&json!("user"), &json!(0)));
    assert_eq!(snippet["pieces"][1], json!({ "text": "refund", "matched": true }));
    assert_eq!(found(&sandbox, &["refund", "--offset", "2"]), "a");
    let shown = sandbox.rehearsal(&["search", "refund"]).stdout;
    assert!(shown.contains("so <b>refund</b>") && !shown.contains('\u{1b}'), "{shown}");
    assert!(sandbox.rehearsal(&["search", "now", "--transcripts"]).stdout.contains("You said"));
}

#[test]
fn a_name_is_found_whole_and_in_any_letter_case_of_any_script() {
    let sandbox = Sandbox::new(obliging);
    let names = ["Ärger [1]^?", "Возврат*", "Возвраты"];
    let cases = names.map(|name| format!("{{ name: '{name}', input: hello }}"));
    sandbox.run(&format!("cases: [{}]", cases.join(", ")));
    for (name, total) in [("äRGER [1]^?", 1), ("возврат*", 1), ("возврат", 0), ("Ärger 1^x", 0)]
    {
        let found = sandbox.rehearsal(&["search", "--case", name, "--json"]).json();
        assert_eq!(found["total"], total, "{name}");
    }
}

#[test]
fn filters_narrow_and_follow_later_labels() {
    let sandbox = Sandbox::new(|call| match call.model() {
        "bot" if call.last() == "cancel" => Answer::tool_call("cancel_order", r#"{"id":"A7"}"#),
        "judge" if call.text().contains("Is brief") => fail(),
        _ => obliging(call),
    });
    let tools = "\n  tools: [{ name: cancel_order, description: Cancels, parameters: { id: It }, \
                 mock: [{ result: { note: 已取消 } }] }]";
    let cases = "\ncases:
  - { name: a, input: cancel, criteria: [Is kind] }
  - { name: b, input: hello, criteria: [Is kind, Is brief] }
  - { name: c, user: A shopper, persona: terse }";
    let first = crate::agents::run_agent(&sandbox, tools, cases).json();
    sandbox.run("cases: [{ name: d, input: hello }]");
    for (arguments, cases) in [
        (&["hello"][..], "b d"),
        (&["hello", "--run", "latest"], "d"),
        (&["hello", "--run", text(&first["run"])], "b"),
        (&["--outcome", "FAIL"], "b"),
        (&["--outcome", "unchecked"], "c d"),
        (&["--case", "B"], "b"),
        (&["--persona", "terse"], "c"),
        (&["--tool", "Cancel_Order"], "a"),
        (&["a7", "取消"], "a"),
        (&["\"it does not\""], "b"),
        (&["--criterion", "kind", "--outcome", "pass"], "a b"),
        (&["--criterion", "kind", "--outcome", "fail"], ""),
        (&["--label", "any"], ""),
    ] {
        assert_eq!(found(&sandbox, arguments), cases, "{arguments:?}");
    }
    assert_eq!(sandbox.rehearsal(&["search", "--run", "nope"]).code, 2);

    sandbox.write("labels.csv", "case,label,reviewer,note\na,fail,Kim,Far too curt\n");
    let labelled = sandbox.rehearsal(&["labels", "import", text(&first["run"]), "labels.csv"]);
    assert_eq!(labelled.code, 0, "{}", labelled.stderr);
    for (arguments, cases) in [
        (&["curt", "cancel"][..], "a"),
        (&["--label", "fail"], "a"),
        (&["--label", "pass"], ""),
        (&["--label", "none"], "b c d"),
        (&["--outcome", "overruled"], "a"),
        (&["--criterion", "kind", "--outcome", "fail"], "a"),
    ] {
        assert_eq!(found(&sandbox, arguments), cases, "{arguments:?}");
    }
}
