use rehearsal_core::worker::Command;
use rehearsal_core::{Finish, ModelErrorKind, Request};
use rehearsal_local::chat::ReplyText;
use serde_json::{Value, json};

use crate::fixtures::SMALL;
use crate::worker::{Worker, greedy};

fn held_to(schema: Value, seed: u64) -> Request {
    let asked = greedy("Name some colours, and your mood.", 120);
    Request { schema: Some(schema), temperature: Some(1.5), seed: Some(seed), ..asked }
}

fn colours(seed: u64) -> Request {
    let text = json!({ "type": "string", "maxLength": 8 });
    let properties = json!({
        "colours": { "type": "array", "items": text, "minItems": 2, "maxItems": 3 },
        "mood": { "enum": ["calm", "신나"] },
    });
    let schema = json!({
        "type": "object",
        "properties": properties,
        "required": ["colours", "mood"],
        "additionalProperties": false,
    });
    Request { stop: vec![",".into()], ..held_to(schema, seed) }
}

#[test]
fn replies_fit_their_schema_and_a_seed_gives_the_same_in_a_mixed_batch() {
    let free = Request { schema: None, max_tokens: Some(8), ..colours(1) };
    let mut worker = Worker::with(SMALL);
    let requests = [free.clone()].into_iter().chain((1..7).map(colours));
    let commands = requests.map(|request| Command::Generate { model: SMALL.into(), request });
    let ids = Vec::from_iter(commands.map(|command| worker.send(command)));
    let replies = Vec::from_iter(ids.into_iter().map(|id| worker.reply(id)));
    for reply in &replies[1..] {
        let value: Value = serde_json::from_str(&reply.content).unwrap();
        let colours = value["colours"].as_array().unwrap();
        assert!((2..=3).contains(&colours.len()), "{value}");
        assert!(colours.iter().all(|text| text.as_str().unwrap().chars().count() <= 8), "{value}");
        assert!(value["mood"] == "calm" || value["mood"] == "신나", "{value}");
        assert!(reply.finish == Finish::Complete && !reply.content.contains('\n'), "{reply:?}");
    }
    let mut fresh = Worker::with(SMALL);
    assert_eq!(fresh.generate(SMALL, free).content, replies[0].content);
    assert_eq!(fresh.generate(SMALL, colours(2)).content, replies[2].content);
}

#[test]
fn a_reply_completes_its_opening_and_a_number_can_end() {
    let mut worker = Worker::with(SMALL);
    let opening = r#"{"colours": ["red", "blue", "tan"], "mood": "c"#.into();
    assert_eq!(worker.generate(SMALL, Request { opening, ..colours(1) }).content, r#"alm"}"#);
    let number = held_to(json!({ "type": "integer", "minimum": 1, "maximum": 20 }), 1);
    assert!((1..=20).contains(&worker.generate(SMALL, number).content.parse::<u8>().unwrap()));
}

#[test]
fn think_tags_stay_in_json() {
    let text = r#"["<think>", "é"]"#;
    let mut reply = ReplyText::verbatim();
    assert_eq!(String::from_iter(text.bytes().map(|byte| reply.push(&[byte]))), text);
}

#[test]
fn a_schema_that_cannot_be_held_is_rejected() {
    let mut worker = Worker::with(SMALL);
    for (request, problem) in [
        (held_to(json!({ "type": "array", "uniqueItems": true }), 1), "uniqueItems"),
        (held_to(json!({ "type": "array", "minItems": 3, "maxItems": 1 }), 1), "simplify"),
        (held_to(json!({ "$ref": "#/missing" }), 1), "simplify"),
        (held_to(json!(true), 1), "must be an object"),
        (Request { opening: "Well".into(), ..colours(1) }, "opening"),
    ] {
        let error = worker.failure(Command::Generate { model: SMALL.into(), request });
        assert!(
            error.kind == ModelErrorKind::Rejected && error.message.contains(problem),
            "{error}"
        );
    }
}
