use rehearsal_core::{Message, Request, Role, ToolCall, ToolDescription};
use rehearsal_local::chat::{CallReader, Chat, TokenizerSource};
use rehearsal_local::weights::Gguf;
use serde_json::{Value, json};

use crate::chat::{chat, spelt};
use crate::fixtures::{SMALL, TINY, checkpoint, fixture, prepared};
use crate::worker::{Worker, greedy};

const LARGE: &str = "smollm3-3b";

fn weather() -> ToolDescription {
    let properties = json!({ "city": { "type": "string" } });
    ToolDescription {
        name: "weather".into(),
        description: "Gives the weather in a city now.".into(),
        parameters: json!({ "type": "object", "properties": properties, "required": ["city"] }),
    }
}

fn calling(name: &str, arguments: Value) -> Message {
    let tool_calls = vec![ToolCall { id: "call_1".into(), name: name.into(), arguments }];
    Message { tool_calls, ..Message::assistant("") }
}

#[test]
#[ignore = "needs SmolLM3-3B"]
fn a_prompt_with_tools_is_in_parity_with_transformers() {
    let text = std::fs::read_to_string(fixture("smollm3-3b-tools.json")).unwrap();
    let reference: Value = serde_json::from_str(&text).unwrap();
    let messages: Vec<Message> = serde_json::from_value(reference["messages"].clone()).unwrap();
    let tools: Vec<ToolDescription> = serde_json::from_value(reference["tools"].clone()).unwrap();
    let expected: Vec<u32> = serde_json::from_value(reference["tokens"].clone()).unwrap();
    let mut setup = Gguf::open(&prepared(LARGE)).unwrap().chat;
    setup.template = setup.template.replace(r#"strftime_now("%d %B %Y")"#, r#""01 March 2026""#);
    let chat = Chat::new(&setup).unwrap();
    let tokens = chat.prompt(&messages, &tools, "", 2048).unwrap().tokens;
    assert_eq!(spelt(&chat, tokens.clone()), spelt(&chat, expected.clone()));
    assert_eq!(tokens, expected);
}

#[test]
#[ignore = "needs SmolLM3-3B"]
fn the_default_model_calls_a_tool_and_uses_its_result() {
    let mut worker = Worker::with(LARGE);
    let mut request = Request { tools: vec![weather()], ..greedy("How warm is Porto now?", 40) };
    let reply = worker.generate(LARGE, request.clone());
    assert_eq!(reply.tool_calls, calling("weather", json!({ "city": "Porto" })).tool_calls);
    request
        .messages
        .push(Message { tool_calls: reply.tool_calls, ..Message::assistant(reply.content) });
    request.messages.push(Message::new(Role::Tool, r#"{"celsius": 23}"#));
    let reply = worker.generate(LARGE, request);
    assert!(reply.content.contains("23") && reply.tool_calls.is_empty(), "{reply:?}");
}

#[test]
fn only_our_own_tags_become_markers_and_a_template_prints_tools_as_python_does() {
    let mut setup = checkpoint(TINY).chat;
    let json = std::fs::read_to_string(fixture(TINY).join("tokenizer.json")).unwrap();
    setup.tokenizer = TokenizerSource::Json(json.replace("think>", "tool_call>"));
    setup.template = "{% for tool in tools or [] %}{{ tool.function | string }}<tool_call>{% endfor %}\
                      {% for message in messages %}|{{ message.role }}:{{ message.content }}{% endfor %}"
        .into();
    let (chat, tag) = (Chat::new(&setup).unwrap(), "<tool_call>");
    let parameters = json!({ tag: [true, null, "it's\n\u{a0}"] });
    let tools = [ToolDescription { name: tag.into(), description: tag.into(), parameters }];
    let results = [tag, "2"].map(|text| Message::new(Role::Tool, text));
    let messages = [&[calling(tag, json!({ tag: tag }))], &results[..]].concat();
    assert_eq!(
        spelt(&chat, chat.prompt(&messages, &tools, "", 2048).unwrap().tokens),
        format!(
            "{{'name': '{tag}', 'description': '{tag}', \
             'parameters': {{'{tag}': [True, None, \"it's\\n\\xa0\"]}}}}[{tag}]\
             |assistant:[{tag}]\n{{\"name\": \"{tag}\", \"arguments\": {{\"{tag}\": \"{tag}\"}}}}\n\
             [</tool_call>]|user:<tool_response>\n{tag}\n</tool_response>\n\
             <tool_response>\n2\n</tool_response>"
        )
    );
}

#[test]
fn tools_join_the_system_prompt_when_the_template_knows_none() {
    let (chat, both) = (chat(SMALL), [Message::system("Be brief."), Message::user("hi")]);
    for (messages, start) in
        [(&both[..], "Be brief.\n\nYou can call"), (&both[1..], "You can call")]
    {
        let text = spelt(&chat, chat.prompt(messages, &[weather()], "", 2048).unwrap().tokens);
        assert!(text.starts_with(&format!("[<|im_start|>]system\n{start}")), "{text}");
        assert!(text.contains(r#"{"name": "weather", "description": "Gives"#), "{text}");
    }
}

/// The content, and each call's name and arguments, which must not depend on how the text arrives.
fn read(text: &str) -> (String, Value) {
    let request = Request { tools: vec![weather()], ..Request::default() };
    let mut reader = CallReader::new(&request);
    let streamed: String = text.chars().map(|c| reader.push(&c.to_string())).collect();
    let (rest, content, calls) = reader.finish("");
    assert_eq!(streamed + &rest, content);
    assert_eq!(
        CallReader::new(&request).finish(text),
        (content.clone(), content.clone(), calls.clone())
    );
    (content, calls.iter().map(|call| json!([call.name, call.arguments])).collect())
}

#[test]
fn calls_are_taken_out_of_a_reply() {
    let call = r#"{"name": "weather", "arguments": {"city": "é</tool_call>"}}"#;
    for (text, content, count) in [
        (format!("One moment.\n<tool_call>\n{call}\n</tool_call>"), "One moment.", 1),
        (format!("<tool_call>{call}</tool_call>\n<tool_call>{call}</tool_call>\nOK"), "OK", 2),
        (format!("<tool_call>{call}<tool_call>[{call}, {call}] {call}"), "", 4),
        (call.to_owned(), "", 1),
        (format!("Sure:\n```json\n[{call}]\n```"), "Sure:", 1),
        ("<tool_call>[]</tool_call> Hello".to_owned(), "Hello", 0),
    ] {
        let expected = vec![json!(["weather", { "city": "é</tool_call>" }]); count];
        assert_eq!(read(&text), (content.into(), expected.into()), "{text}");
    }
}

#[test]
fn a_broken_call_keeps_its_name_and_its_text() {
    for (raw, name) in [
        (r#"{"name": "weather", "arguments": {"city": "Por"#, "weather"),
        ("{'surname': 'x', 'name': 'unknown'}", "unknown"),
        ("weather(Porto)", ""),
    ] {
        for end in ["", "\n</tool_call>"] {
            assert_eq!(
                read(&format!("<tool_call>{raw}{end}")),
                (String::new(), json!([[name, raw]]))
            );
        }
    }
}

#[test]
fn text_that_only_looks_like_a_call_stays_text() {
    for text in [
        r#"{"name": "Ana", "arguments": {}}"#,
        r#"{"name": "weather", "description": "Gives the weather", "parameters": {}}"#,
        "See [this](x), {a}, [] and\n```python\nprint(1 < 2)\n``` <tool_ca",
    ] {
        assert_eq!(read(text), (text.into(), json!([])));
    }
    let tagged = "<tool_call>{}</tool_call>";
    assert_eq!(CallReader::new(&Request::default()).finish(tagged).1, tagged);
}

#[test]
fn ids_are_new_to_the_conversation() {
    let messages = vec![calling("weather", json!({}))];
    let mut reader =
        CallReader::new(&Request { messages, tools: vec![weather()], ..Request::default() });
    let calls = reader.finish("<tool_call>a<tool_call>b").2;
    assert_eq!(Vec::from_iter(calls.iter().map(|call| &call.id)), ["call_2", "call_3"]);
}
