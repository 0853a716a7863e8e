use rehearsal_core::{Role, ToolCall};
use rehearsal_formats::{MAX_FILE_BYTES, Recording, jsonl};
use serde_json::{Value, json};

const CLEAN: &str = r#"{"id": "7", "messages": [{"role": "user", "content": "Café?"}, {"role": "assistant", "content": "Oui."}], "expected_outcome": "It agrees.", "label": "pass"}"#;

fn read(bytes: impl AsRef<[u8]>) -> Vec<Recording> {
    let recordings = jsonl::read(bytes.as_ref()).unwrap();
    recordings.into_iter().map(|recording| Recording { line: 0, ..recording }).collect()
}

fn problems(bytes: impl AsRef<[u8]>) -> Vec<(Option<usize>, String)> {
    jsonl::read(bytes.as_ref()).unwrap_err().into_iter().map(|it| (it.line, it.message)).collect()
}

#[test]
fn files_as_people_save_them_read_like_clean_ones() {
    let clean = format!("{CLEAN}\n{CLEAN}\n");
    let pretty = format!("{:#}", serde_json::from_str::<Value>(CLEAN).unwrap());
    let texts = [
        format!("\u{feff}{CLEAN}\r\n\r\n  \r\n\u{feff}{CLEAN}"),
        clean.replace('\n', "\r"),
        format!("[{pretty},\n{pretty}]"),
        format!("{pretty}\n{pretty}"),
        clean.replace("user", "Customer").replace("assistant", " AGENT").replace("pass", "Yes"),
        clean.replace("expected_outcome", "Expected Outcome").replace("role", "Role"),
        clean.replace("\"7\"", "7").replace("\"pass\"", "true"),
        clean.replace("\"Oui.\"", r#"[{"type": "text", "text": "Oui."}]"#),
    ];
    let marked = format!("\u{feff}{clean}");
    let encoded: [Vec<u8>; 3] = [
        clean.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        clean.chars().map(|latin| latin as u8).collect(),
    ];
    for saved in texts.map(String::into_bytes).iter().chain(&encoded) {
        assert_eq!(read(saved), read(&clean), "{}", String::from_utf8_lossy(saved));
    }
    assert_eq!((read(&clean).len(), read(&clean)[0].label), (2, Some(true)));
}

#[test]
fn tool_calls_and_attachments_are_kept() {
    let call = json!({ "id": "c", "function": { "name": "book", "arguments": "{\"seats\": 2}" } });
    let line = json!({ "chatbot_role": "A clerk", "messages": [
        { "role": "user", "content": [{ "type": "text", "text": "This" }, { "type": "image_url" }] },
        { "role": "assistant", "content": null, "tool_calls": [call] },
        { "role": "tool", "tool_call_id": "c", "content": { "ok": true } },
    ] });
    let Recording { messages, role, .. } = &read(line.to_string())[0];
    assert_eq!((role.as_deref(), messages[0].content.as_str()), (Some("A clerk"), "This\n[image]"));
    let expected =
        ToolCall { id: "c".into(), name: "book".into(), arguments: json!({ "seats": 2 }) };
    assert_eq!(messages[1].tool_calls, [expected]);
    assert_eq!((messages[2].role, messages[2].content.as_str()), (Role::Tool, r#"{"ok":true}"#));
}

#[test]
fn every_broken_line_is_reported_by_its_number() {
    let broken = [
        (CLEAN[..40].to_owned(), "not valid JSON"),
        (CLEAN.replace("pass", "maybe"), "no label \"maybe\""),
        (CLEAN.replace("assistant", "narrator"), "message 2: no role \"narrator\""),
        (CLEAN.replace("Oui.", " "), "says nothing"),
        (CLEAN.replace("messages", "massages"), "no \"messages\""),
        ("[".repeat(100_000), "not valid JSON"),
    ];
    let lines: Vec<_> = broken.iter().map(|(line, _)| line.as_str()).collect();
    let found = problems(format!("{CLEAN}\r\n\r\n{}", lines.join("\r\n")));
    assert_eq!(found.len(), broken.len());
    for (((line, message), (_, complaint)), number) in found.iter().zip(broken).zip(3..) {
        assert!(*line == Some(number) && message.contains(complaint), "{line:?}: {message}");
    }
    assert_eq!(problems(format!("[\n{CLEAN},\n{{}}\n]"))[0].0, Some(3));
    assert_eq!(problems([CLEAN.as_bytes(), b"\n\xff"].concat())[0].0, Some(2));
}

#[test]
fn files_that_are_empty_or_past_a_limit_are_refused() {
    assert!(problems(" \n")[0].1.contains("no conversations"));
    assert!(problems("{}\n".repeat(100_001))[0].1.contains("over 100000"));
    assert!(problems(vec![0; MAX_FILE_BYTES + 1])[0].1.contains("128 MiB"));
}
