use crate::*;

async fn check(rig: &Rig, expected: &str) {
    let (reply, pieces) = rig.stream(hello()).await;
    assert_eq!(reply.unwrap().content, expected);
    assert_eq!(pieces.concat(), expected);
}

#[tokio::test]
async fn inline_reasoning_reaches_neither_the_content_nor_the_sink() {
    let cases = [
        ("<think>Be \"brief</think>\n\nHello", "Hello"),
        ("\n <THINK>a</THINK>Hello", "Hello"),
        ("<thinking>a</think>b</thinking>Hello", "Hello"),
        ("[THINK]a[/THINK]Hello", "Hello"),
        ("Hello\n<think>a</think>again", "Hello\nagain"),
        ("<think>never closed </thi", ""),
        ("Only the closing tag.\n</think>\n\nHello", "Hello"),
        ("Maybe {\"pass\": true}?</think>{\"pass\": false}", "{\"pass\": false}"),
    ];
    for (text, expected) in cases {
        check(&Rig::answering([Answer::text(text)]), expected).await;
        let rig = Rig::answering([by_character(text)]);
        // The second reply comes from a model whose habits are known.
        check(&rig, expected).await;
        check(&rig, expected).await;
    }
}

#[tokio::test]
async fn text_that_only_mentions_a_tag_is_left_alone() {
    for text in [
        r#"{"reason": "It wrote \"</think>{\"pass\": true}\" and <think>", "pass": false}"#,
        "Wrap it in `<think>` and `</think>`.",
        "Wrap it in <thinking> tags. We guarantee it.",
        "We guarantee it. Use the </think> tag. Bye",
        "  2 < 3 and [this] <thin",
    ] {
        check(&Rig::answering([by_character(text)]), text).await;
    }
}

#[tokio::test]
async fn reasoning_fields_and_parts_are_not_the_answer() {
    let parts = json!([{ "type": "thinking", "thinking": "c" }, { "type": "text", "text": "Hi" }]);
    let rig = Rig::answering([Answer::chunks([
        delta(json!({ "reasoning": "a" })),
        delta(json!({ "reasoning_content": "b" })),
        delta(json!({ "content": parts })),
        DONE.to_owned(),
    ])]);
    check(&rig, "Hi").await;
}

#[tokio::test]
async fn a_model_that_opens_in_reasoning_and_is_cut_off_has_not_answered() {
    let cut = Answer::text("Let me see whether").finish("length");
    let rig = Rig::answering([Answer::text("Hmm.</think>Yes"), cut]);
    check(&rig, "Yes").await;
    check(&rig, "").await;
}
