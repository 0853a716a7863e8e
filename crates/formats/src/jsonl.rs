//! A conversation on each line, as a JSON object with `messages`. One JSON array of them will do too.

use rehearsal_core::Message;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::fields::{field, pass_or_fail, text_field};
use crate::{Problem, Recording, messages, text};

/// `docs/command-line.md` gives the same figure.
const MAX_CONVERSATIONS: usize = 100_000;

/// Every conversation of a file, or else every problem.
pub fn read(bytes: &[u8]) -> Result<Vec<Recording>, Vec<Problem>> {
    let text = text::decode(bytes).map_err(|problem| vec![problem])?;
    let entries = entries(&text, MAX_CONVERSATIONS).map_err(|problem| vec![problem])?;
    if entries.len() > MAX_CONVERSATIONS {
        let message = format!("the file has over {MAX_CONVERSATIONS} conversations; split it");
        return Err(vec![Problem::of_file(message)]);
    } else if entries.is_empty() {
        return Err(vec![Problem::of_file("the file has no conversations")]);
    }
    let (mut recordings, mut problems) = (Vec::new(), Vec::new());
    for (line, json) in entries {
        match recording(line, json) {
            Ok(recording) => recordings.push(recording),
            Err(message) => problems.push(Problem { line: Some(line), message }),
        }
    }
    if problems.is_empty() { Ok(recordings) } else { Err(problems) }
}

/// Each entry's JSON, with the line on which it begins. It stops just past the limit.
pub(crate) fn entries(text: &str, limit: usize) -> Result<Vec<(usize, &str)>, Problem> {
    let is_array = text.trim_start().starts_with('[');
    let whole: Result<Vec<&RawValue>, _> = match is_array {
        true => serde_json::from_str(text),
        // Objects that are spread over several lines are found this way too.
        false => serde_json::Deserializer::from_str(text).into_iter().take(limit + 1).collect(),
    };
    let pieces: Vec<&str> = match whole {
        Ok(values) => values.into_iter().map(RawValue::get).take(limit + 1).collect(),
        Err(error) if is_array => {
            return Err(Problem { line: Some(error.line()), message: not_json(&error) });
        }
        Err(_) => {
            // Files that were joined have a byte order mark where each began.
            let lines =
                text.split(['\n', '\r']).map(|line| line.trim_start_matches('\u{feff}').trim());
            lines.filter(|line| !line.is_empty()).take(limit + 1).collect()
        }
    };
    let line_end = if text.contains('\n') { '\n' } else { '\r' };
    let (mut line, mut counted) = (1, 0);
    let locate = |piece: &str| {
        let offset = piece.as_ptr().addr() - text.as_ptr().addr();
        line += text[std::mem::replace(&mut counted, offset)..offset].matches(line_end).count();
        line
    };
    Ok(pieces.iter().copied().map(locate).zip(pieces.iter().copied()).collect())
}

fn recording(line: usize, json: &str) -> Result<Recording, String> {
    let entry = &parse(json)?;
    let example = r#"{"messages": [{"role": "user", "content": "Hi"}, ...]}"#;
    let listed = field(entry, &["messages"]);
    let messages =
        messages::read(listed.ok_or(format!("there are no \"messages\"; write {example}"))?)?;
    let has_acted =
        |it: &Message| it.is_reply() && !it.content.trim().is_empty() || !it.tool_calls.is_empty();
    if !messages.iter().any(has_acted) {
        return Err("the assistant says nothing, so there is nothing to judge".to_owned());
    }
    Ok(Recording {
        line,
        id: text_field(entry, &["id"])?,
        messages,
        criterion: text_field(entry, &["criterion"])?,
        label: text_field(entry, &["label"])?.as_deref().map(pass_or_fail).transpose()?,
        role: text_field(entry, &["role", "chatbot_role"])?,
        expected_outcome: text_field(entry, &["expected_outcome"])?,
    })
}

pub(crate) fn parse(json: &str) -> Result<Value, String> {
    serde_json::from_str(json).map_err(|error| not_json(&error))
}

fn not_json(error: &serde_json::Error) -> String {
    let message = error.to_string();
    let problem = message.split(" at line ").next().unwrap_or_default();
    format!("this is not valid JSON ({problem}, at column {})", error.column())
}
