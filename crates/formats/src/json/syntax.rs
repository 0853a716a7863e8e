//! One entry's text as a value.

use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};
use serde_json::Value;

/// An error comes with the number of lines that precede it.
pub(super) fn parse(json: &[u8]) -> Result<Value, (usize, String)> {
    serde_json::from_slice(json).or_else(|error| {
        serde_json::from_slice(&mended(json)).map_err(|_| {
            let message = error.to_string();
            let problem = match message.split(" at line ").next().unwrap_or_default() {
                "recursion limit exceeded" => "it is nested 128 levels deep",
                problem => problem,
            };
            let message =
                format!("this is not valid JSON ({problem}, at column {})", error.column());
            (error.line().saturating_sub(1), message)
        })
    })
}

/// Python writes `NaN` for a missing score, JavaScript half an emoji where it cuts a text, and
/// people a comma after the last item.
fn mended(json: &[u8]) -> Vec<u8> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?s-u)"(?:[^"\\]|\\.)*"?|NaN|-?Infinity|,\s*[}\]]"#)
            .expect("the pattern is valid")
    });
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?is-u)\\ud[89ab]..\\ud[c-f]..|\\ud[89a-f][0-9a-f]{2}|\\.")
            .expect("the pattern is valid")
    });
    let escape = |found: &Captures| match found[0].len() {
        6 => br"\ufffd".to_vec(),
        _ => found[0].to_vec(),
    };
    let token = |found: &Captures| match found[0][0] {
        b'"' => ESCAPE.replace_all(&found[0], escape).into_owned(),
        b',' => found[0][1..].to_vec(),
        _ => b"null".to_vec(),
    };
    TOKEN.replace_all(json, token).into_owned()
}

/// Whether this looks like lines of JSONL, and not like one value that is laid out for people.
pub(super) fn is_line_by_line(text: &[u8]) -> bool {
    let mut lines = lines(text).filter(|line| !line.is_empty());
    let is_lone_bracket = lines.next().is_some_and(|first| first.len() == 1);
    lines.all(|line| !is_lone_bracket && !line[0].is_ascii_whitespace() || line[0] == b'{')
}

pub(super) fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let end = if text.contains(&b'\n') { b'\n' } else { b'\r' };
    let lines = text.split(move |&byte| byte == end);
    lines.map(|line| line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii_end())
}
