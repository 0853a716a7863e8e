use serde_json::Value;

use super::{read, samples};

#[test]
fn files_as_people_save_them_read_like_clean_ones() {
    for (_, file) in samples::all() {
        let (clean, pretty) = (file.to_string(), format!("{file:#}"));
        let marked = format!("\u{feff}{pretty}");
        let saved: [Vec<u8>; 8] = [
            marked.clone().into(),
            pretty.replace('\n', "\r\n\r\n").into(),
            pretty.replace('\n', "\r").into(),
            pretty.lines().map(str::trim).collect::<Vec<_>>().join("\n").into(),
            format!("\n \n{clean}\n\n").into(),
            clean.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            clean.chars().map(|latin| latin as u8).collect(),
        ];
        for bytes in saved {
            assert_eq!(read(&bytes), read(&clean), "{}", String::from_utf8_lossy(&bytes));
        }
    }
}

/// Leaves alone the keys that are the user's own data: arguments, attachments and nodes.
fn capitalised(value: &Value) -> Value {
    let member = |(key, value): (&String, &Value)| match key.as_str() {
        "day" | "1f" | "a" | "b" | "c" | "d" | "e" => (key.clone(), capitalised(value)),
        _ => (key.to_uppercase(), capitalised(value)),
    };
    match value {
        Value::Array(items) => items.iter().map(capitalised).collect(),
        Value::Object(members) => Value::Object(members.iter().map(member).collect()),
        other => other.clone(),
    }
}

#[test]
fn keys_may_be_in_any_letter_case() {
    for (format, file) in samples::all() {
        let (found, shouted) = read(capitalised(&file).to_string());
        assert_eq!((found, &shouted[0].messages), (format, &read(file.to_string()).1[0].messages));
    }
}

#[test]
fn what_programs_and_people_write_beyond_json_is_read() {
    let line =
        r#"{"loss": NaN, "messages": [["user", "NaN \\ud83d"], ["ai", "\ud83d\ude00 \ud83d"],], }"#;
    let messages = &read(line).1[0].messages;
    assert_eq!([&messages[0].content, &messages[1].content], [r"NaN \ud83d", "😀 \u{fffd}"]);
}
