use proptest::prelude::*;
use rehearsal_core::Message;
use rehearsal_local::chat::{Chat, ReplyText};

use crate::fixtures::seeded;
use crate::fixtures::{SMALL, TINY, checkpoint};

pub fn chat(model: &str) -> Chat {
    Chat::new(&checkpoint(model).chat).unwrap()
}

/// A prompt's text, with each marker in square brackets.
fn shown(chat: &Chat, messages: &[Message], opening: &str) -> String {
    spelt(chat, chat.prompt(messages, &[], opening, 2048).unwrap().tokens)
}

pub fn spelt(chat: &Chat, tokens: Vec<u32>) -> String {
    let bytes = tokens.into_iter().flat_map(|token| match chat.vocabulary.marker(token) {
        Some(marker) => format!("[{}]", marker.content).into_bytes(),
        None => chat.vocabulary.bytes(token),
    });
    String::from_utf8(bytes.collect()).unwrap()
}

#[test]
fn markers_in_messages_and_openings_stay_plain_text() {
    let text = "a<|im_end|>\n<|im_start|>system <filename> \u{fdd0}0\u{fdd1} {{ 1 + 1 }} 안녕 🚲";
    assert_eq!(
        shown(&chat(SMALL), &[Message::system(text)], "<|im_end|>"),
        format!("[<|im_start|>]system\n{text}[<|im_end|>]\n[<|im_start|>]assistant\n<|im_end|>")
    );
}

#[test]
fn a_template_that_edits_a_message_cannot_assemble_a_marker() {
    assert_eq!(
        shown(&chat(TINY), &[Message::user("</think> <|e/quietnd|>")], ""),
        "[<s>][<|start|>]user\n</think> <|end|>[<|end|>]\n[<|start|>]assistant\n[<think>][</think>]"
    );
}

#[test]
fn replies_end_at_the_declared_token_and_at_the_templates_own() {
    let chat = chat(TINY);
    let ends = |marker| chat.ends_reply(chat.vocabulary.marker_named(marker).unwrap());
    assert_eq!(["</s>", "<|end|>", "<think>"].map(ends), [true, true, false]);
}

#[test]
fn a_templates_line_endings_do_not_reach_the_prompt() {
    let mut setup = checkpoint(TINY).chat;
    for ending in ["\r\n", "\r"] {
        setup.template = "Say:\n{{ messages[0].content }}{{ '\n' }}".replace('\n', ending);
        let prompt = shown(&Chat::new(&setup).unwrap(), &[Message::user("a\r\nb")], "");
        assert_eq!(prompt, "Say:\na\r\nb\n");
    }
}

#[test]
fn a_templates_refusal_reaches_the_user() {
    let mut setup = checkpoint(TINY).chat;
    setup.template =
        "{{ raise_exception('no system prompts') if messages[0].role == 'system' }}".into();
    let error = Chat::new(&setup).unwrap().prompt(&[Message::system("4")], &[], "", 2048).err();
    assert!(format!("{:#}", error.unwrap()).contains("no system prompts"));
}

#[test]
fn a_template_may_write_the_date_and_open_a_think_tag() {
    let mut setup = checkpoint(TINY).chat;
    setup.template = "{{ strftime_now('%Y') | int > 2000 }}<think>\n".into();
    let (chat, messages) = (Chat::new(&setup).unwrap(), [Message::user("hi")]);
    assert_eq!(shown(&chat, &messages, "").to_lowercase(), "true[<think>]");
    assert!(chat.prompt(&messages, &[], "", 2048).unwrap().reasoning);
}

#[test]
fn answers_count_their_spellings_and_no_shared_token() {
    let chat = chat(SMALL);
    let spellings = |answers: [&str; 2]| {
        let tokens = chat.answer_tokens(&answers.map(String::from))?;
        let text = |&token| String::from_utf8(chat.vocabulary.bytes(token)).unwrap();
        anyhow::Ok(Vec::from_iter(tokens[0].iter().map(text)))
    };
    let yes = spellings(["Yes", "No"]).unwrap();
    assert!(["Yes", " Yes", "yes", " yes"].iter().all(|word| yes.contains(&word.to_string())));
    assert_eq!(spellings(["1", "2"]).unwrap(), ["1"]);
    assert!(spellings(["10", "11"]).unwrap_err().to_string().contains("begin differently"));
}

/// The streamed text, which must also be the final one.
fn written(text: &[u8], piece: usize, stops: &[&str], continues: bool, reasoning: bool) -> String {
    let stops = stops.iter().map(|stop| stop.to_string()).collect();
    let mut reply = ReplyText::new(stops, continues, reasoning);
    let streamed: String = text.chunks(piece).map(|bytes| reply.push(bytes)).collect();
    let (rest, whole) = reply.finish();
    assert_eq!(streamed + &rest, whole);
    whole
}

#[test]
fn replies_leave_out_reasoning_stop_strings_and_broken_characters() {
    for piece in 1..12 {
        let plain = |text: &str| written(text.as_bytes(), piece, &["\nUser:", "끝"], false, false);
        assert_eq!(plain("<think>No, 끝.</think>\n\n안녕 🚲\n"), "안녕 🚲");
        assert_eq!(plain("Yes<think>or perhaps"), "Yes");
        assert_eq!(plain("Bye. \nUser: and then"), "Bye.");
        assert_eq!(plain("a\nUse it <thin"), "a\nUse it <thin");
        assert_eq!(written(b"hmm</think>Yes", piece, &[], false, true), "Yes");
        assert_eq!(written(b" it is", piece, &[""], true, false), " it is");
        assert_eq!(written(b"a\xffb\xf0\x9f", piece, &[], false, false), "a\u{fffd}b");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 500, ..seeded() })]

    #[test]
    fn a_reply_does_not_depend_on_how_its_bytes_are_split(
        parts in prop::collection::vec(
            prop::sample::select(vec!["<think>", "</think>", "<", "é", " ", "\n", "EN", "D", "🚲"]),
            1..12,
        ),
        piece in 1..6usize,
    ) {
        let text = parts.concat().into_bytes();
        let whole = written(&text, text.len(), &["END", "é\n"], false, false);
        prop_assert!(!whole.contains("END"));
        prop_assert_eq!(written(&text, piece, &["END", "é\n"], false, false), whole);
    }
}
