//! Small files in each format. Most tell the same story, so that one transcript checks them all.

use rehearsal_formats::import::Format;
use serde_json::{Value, json};

pub const ASKED: &str = "Is the café open?";
pub const ANSWERED: &str = "Until six.";

/// Files in which the assistant calls `hours` and then answers.
pub fn with_tool() -> Vec<(Format, Value)> {
    vec![
        (Format::OpenaiChat, json!({ "messages": chat() })),
        (Format::OpenaiChat, json!({ "data": [{ "messages": chat() }] })),
        (Format::OpenaiChat, chat().into()),
        (
            Format::OpenaiChat,
            json!({ "request": { "messages": chat()[..3] }, "response": reply(3) }),
        ),
        (Format::OpenaiChat, responses()),
        (Format::OpenaiChat, gemini()),
        (Format::AnthropicMessages, anthropic()),
        (Format::Sharegpt, sharegpt()),
        (Format::ChatgptExport, chatgpt()),
        (Format::Langfuse, langfuse()),
        (Format::Langfuse, json!({ "data": langfuse()["observations"] })),
        (Format::Langsmith, langsmith()),
        (Format::OtelGenai, genai()),
        (Format::OtelGenai, openllmetry()),
        (Format::OtelOpeninference, openinference()),
        (Format::Inspect, inspect()),
        (Format::Deepeval, deepeval()),
        (Format::TauBench, tau_bench()),
        (Format::Autochain, autochain()),
        (Format::RehearsalJsonl, rehearsal()),
    ]
}

pub fn all() -> Vec<(Format, Value)> {
    let exchanges = json!([{ "Question": ASKED, "Answer": ANSWERED, "topic": "hours" }]);
    [with_tool(), vec![(Format::Promptfoo, promptfoo()), (Format::Exchanges, exchanges)]].concat()
}

fn day() -> Value {
    json!({ "day": 1 })
}

pub fn chat() -> Vec<Value> {
    let call =
        json!({ "id": "c", "function": { "name": "hours", "arguments": day().to_string() } });
    vec![
        json!({ "role": "user", "content": ASKED }),
        json!({ "role": "assistant", "content": null, "tool_calls": [call] }),
        json!({ "role": "tool", "tool_call_id": "c", "content": "9-18" }),
        json!({ "role": "assistant", "content": ANSWERED }),
    ]
}

fn reply(place: usize) -> Value {
    json!({ "choices": [{ "index": 0, "message": chat()[place] }] })
}

fn responses() -> Value {
    json!({
        "input": [
            { "role": "user", "content": [{ "type": "input_text", "text": ASKED }] },
            { "type": "reasoning", "summary": [] },
            { "type": "function_call", "call_id": "c", "name": "hours", "arguments": day() },
            { "type": "function_call_output", "call_id": "c", "output": "9-18" },
        ],
        "output": [{ "type": "message", "role": "assistant", "content": [{ "text": ANSWERED }] }],
    })
}

fn gemini() -> Value {
    json!({ "contents": [
        { "role": "user", "parts": [{ "text": ASKED }] },
        { "role": "model", "parts": [{ "functionCall": { "name": "hours", "args": day() } }] },
        { "role": "user", "parts": [{ "functionResponse": { "response": "9-18" } }] },
        { "role": "model", "parts": [{ "text": "Hmm", "thought": true }, { "text": ANSWERED }] },
    ] })
}

fn anthropic() -> Value {
    let result = json!([{ "type": "text", "text": "9-18" }]);
    json!({ "messages": [
        { "role": "user", "content": ASKED },
        { "role": "assistant", "content": [
            { "type": "thinking", "thinking": "Look it up." },
            { "type": "tool_use", "id": "c", "name": "hours", "input": day() },
        ] },
        { "role": "user", "content": [{ "type": "tool_result", "tool_use_id": "c", "content": result }] },
        { "role": "assistant", "content": [{ "type": "text", "text": ANSWERED }] },
    ] })
}

fn sharegpt() -> Value {
    json!([{ "conversations": [
        { "from": "human", "value": ASKED },
        { "from": "function_call", "value": json!({ "name": "hours", "arguments": day() }).to_string() },
        { "from": "observation", "value": "9-18" },
        { "from": "gpt", "value": ANSWERED },
    ] }])
}

pub fn chatgpt() -> Value {
    let node = |parent: &str, role: &str, recipient: &str, text: &str| {
        let content = json!({ "content_type": "text", "parts": [text] });
        let message =
            json!({ "author": { "role": role }, "recipient": recipient, "content": content });
        json!({ "parent": parent, "message": message })
    };
    json!([{ "title": "Hours", "current_node": "e", "mapping": {
        "a": { "parent": null, "message": null },
        "b": node("a", "user", "all", ASKED),
        "c": node("b", "assistant", "hours", &day().to_string()),
        "d": node("c", "tool", "all", "9-18"),
        "e": node("d", "assistant", "all", ANSWERED),
        "regenerated": node("b", "assistant", "all", "No idea."),
    } }])
}

/// Out of order, with a guard that is given the user's words and a title that is made afterwards.
pub fn langfuse() -> Value {
    let call = |second: u8, input: Value, output: Value| {
        json!({
            "id": second, "traceId": "t", "type": "GENERATION", "input": input.to_string(),
            "startTime": format!("2026-01-05T10:00:0{second}.000Z"), "output": output,
        })
    };
    json!({
        "id": "t", "sessionId": "s", "input": { "question": ASKED }, "output": ANSWERED,
        "scores": [{ "name": "toxicity", "value": 1, "stringValue": "True", "dataType": "BOOLEAN" }],
        "observations": [
            call(3, json!(chat()[..3]), reply(3)),
            call(1, json!(chat()[..1]), json!("SAFE")),
            call(2, json!({ "messages": chat()[..1] }), chat()[1].clone()),
            call(4, json!("Give this chat a title"), json!("Hours")),
        ],
    })
}

pub fn langsmith() -> Value {
    let class =
        |name: &str, kwargs: Value| json!({ "lc": 1, "id": ["langchain", name], "kwargs": kwargs });
    let asked = class("HumanMessage", json!({ "content": ASKED }));
    let calls = json!([{ "id": "c", "name": "hours", "args": day() }]);
    let called = class("AIMessage", json!({ "content": "", "tool_calls": calls }));
    let result = class("ToolMessage", json!({ "content": "9-18", "tool_call_id": "c" }));
    let answered = class("AIMessageChunk", json!({ "content": ANSWERED }));
    let model = |start: u8, input: Value, output: &Value| {
        json!({
            "id": start, "run_type": "llm", "start_time": start, "inputs": { "messages": [input] },
            "outputs": { "generations": [[{ "text": "", "message": output }]] },
        })
    };
    json!({
        "id": "r", "run_type": "chain", "inputs": { "input": ASKED }, "outputs": { "output": ANSWERED },
        "feedback_stats": { "helpful": { "n": 2, "avg": 0.5 } },
        "child_runs": [
            model(1, json!([asked]), &called),
            { "id": 2, "run_type": "tool", "name": "hours", "start_time": 2, "outputs": { "output": "9-18" } },
            model(3, json!([asked, called, result]), &answered),
        ],
    })
}

fn otlp(spans: &[Value]) -> Value {
    let span = |(attributes, number): (&Value, u32)| {
        let pair = |(key, value): (&String, &Value)| {
            let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            json!({ "key": key, "value": { "stringValue": text } })
        };
        let attributes: Vec<_> = attributes.as_object().unwrap().iter().map(pair).collect();
        json!({
            "traceId": "t", "spanId": format!("s{number}"), "name": "span", "attributes": attributes,
            "startTimeUnixNano": number.to_string(),
        })
    };
    let spans: Vec<_> = spans.iter().zip(9..).map(span).collect();
    json!({ "resourceSpans": [{ "scopeSpans": [{ "spans": spans }] }] })
}

/// The second call is given no history.
fn genai() -> Value {
    let said = |role: &str, part: Value| json!([{ "role": role, "parts": [part] }]);
    let call = json!({ "type": "tool_call", "id": "c", "name": "hours", "arguments": day() });
    otlp(&[
        json!({
            "gen_ai.operation.name": "chat",
            "gen_ai.input.messages": said("user", json!({ "type": "text", "content": ASKED })),
            "gen_ai.output.messages": said("assistant", call),
        }),
        json!({
            "gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "hours",
            "gen_ai.tool.call.result": "9-18",
        }),
        json!({
            "gen_ai.operation.name": "chat",
            "gen_ai.output.messages": said("assistant", json!({ "type": "text", "content": ANSWERED })),
        }),
    ])
}

fn openllmetry() -> Value {
    otlp(&[json!({
        "gen_ai.prompt.0.role": "user", "gen_ai.prompt.0.content": ASKED,
        "gen_ai.prompt.2.role": "assistant",
        "gen_ai.prompt.2.tool_calls.0.name": "hours", "gen_ai.prompt.2.tool_calls.0.arguments": day(),
        "gen_ai.prompt.10.role": "tool", "gen_ai.prompt.10.content": "9-18",
        "gen_ai.completion.0.content": ANSWERED,
    })])
}

fn openinference() -> Value {
    otlp(&[
        json!({
            "openinference.span.kind": "LLM",
            "llm.input_messages.0.message.role": "user",
            "llm.input_messages.0.message.contents.0.message_content.text": ASKED,
            "llm.output_messages.0.message.role": "assistant",
            "llm.output_messages.0.message.tool_calls.0.tool_call.function.name": "hours",
            "llm.output_messages.0.message.tool_calls.0.tool_call.function.arguments": day(),
        }),
        json!({ "openinference.span.kind": "TOOL", "tool.name": "hours", "output.value": "9-18" }),
        json!({ "openinference.span.kind": "LLM", "output.value": reply(3) }),
    ])
}

pub fn inspect() -> Value {
    let mut messages = chat();
    messages[0]["content"] = "attachment://1f".into();
    messages[1]["tool_calls"] = json!([{ "id": "c", "function": "hours", "arguments": day() }]);
    json!({ "version": 2, "eval": { "task": "shop" }, "samples": [{
        "id": 7, "epoch": 2, "target": "six", "messages": messages, "attachments": { "1f": ASKED },
        "scores": { "match": { "value": "C", "explanation": "It says six." }, "f1": { "value": 0.5 } },
    }] })
}

pub fn promptfoo() -> Value {
    json!({ "results": { "version": 3, "results": [{
        "testIdx": 0, "promptIdx": 0, "provider": { "id": "echo" }, "success": false,
        "prompt": { "raw": json!(chat()[..1]).to_string() }, "response": { "output": ANSWERED },
        "error": "No seven", "failureReason": 1,
        "gradingResult": { "pass": false, "score": 0.5, "componentResults": [
            { "pass": true, "score": 1, "assertion": { "type": "is-short" } },
            { "pass": false, "score": 0, "assertion": { "type": "contains", "value": "seven" } },
        ] },
    }] } })
}

pub fn deepeval() -> Value {
    json!({ "testCases": [{
        "name": "hours", "input": ASKED, "actualOutput": ANSWERED, "expectedOutput": "Six.",
        "toolsCalled": [{ "name": "hours", "inputParameters": day(), "output": "9-18" }],
        "metricsData": [
            { "name": "Bias", "success": true, "score": 0.1 },
            { "name": "Bias", "success": false, "error": "Timed out" },
        ],
    }] })
}

pub fn tau_bench() -> Value {
    json!([{ "task_id": 3, "trial": 0, "reward": 0.0, "traj": chat() }])
}

pub fn autochain() -> Value {
    json!({
        "test_name": "hours", "expected_outcome": "It gives the hours.",
        "conversation_history": [format!("user: {ASKED}"), format!("assistant: {ANSWERED}")],
        "is_agent_helpful": { "rating": 5, "reason": "It does." },
        "actions_took": [{ "tool": "hours", "tool_input": day(), "tool_output": "9-18" }],
    })
}

pub fn rehearsal() -> Value {
    json!({
        "id": "ID", "case": "hours", "persona": "terse", "trial": 2, "outcome": "fail",
        "messages": chat(),
        "judgments": [{ "check": "It is kind.", "judge": "local:m", "outcome": "fail", "score": 0 }],
    })
}
