//! Reads a verdict out of a hosted judge's answer. The wrapping is forgiven; the meaning is never
//! guessed.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;
use rehearsal_core::Message;
use serde_json::{Map, Value};

use crate::lenient_json;

const PASS_KEYS: &[&str] = &["pass", "passed", "passes", "verdict", "result"];
const REASON_KEYS: &[&str] = &["reason", "reasoning", "explanation", "justification"];

/// A line such as `pass: true` or `**Verdict:** FAIL`.
static LABELLED_LINE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?m)^[ \t*#`>"-]*(\w+)[*`" ]*[:=][*` \t]*(.*?)[*`,\s]*$"#).expect("valid pattern")
});

pub(super) struct Verdict {
    pub pass: bool,
    pub reason: String,
    pub turn: Option<u32>,
}

/// `judged` is the conversation, whose own text the judge may have quoted but does not mean.
pub(super) fn read(answer: &str, judged: &[Message]) -> Result<Verdict, String> {
    let is_quoted = |source: &str| {
        let sought = squeeze(source);
        source.trim() != answer.trim() && judged.iter().any(|it| said(it).contains(&sought))
    };
    let mut candidates = Vec::new();
    for (object, source) in lenient_json::objects(answer) {
        let start = candidates.len();
        collect(&Value::Object(object), &mut candidates);
        if candidates.len() > start && is_quoted(source) {
            candidates.truncate(start);
        }
    }
    // With a brace in the answer, a labelled line may be a piece of an unfinished object.
    if !answer.contains('{') {
        candidates = labelled_lines(answer, judged);
    }

    let mut verdicts = candidates.iter().map(verdict).collect::<Result<Vec<_>, _>>()?;
    match verdicts.pop() {
        Some(last) if verdicts.iter().all(|other| other.pass == last.pass) => Ok(last),
        Some(_) => Err("its answer holds both a pass and a fail".to_owned()),
        None if answer.trim().is_empty() => Err("its answer was empty".to_owned()),
        None => Err("its answer holds no verdict".to_owned()),
    }
}

/// Gathers the objects that hold a verdict, however deeply they are wrapped.
fn collect(value: &Value, found: &mut Vec<Map<String, Value>>) {
    let is_stated = |value: &Value| !value.is_object() && !value.is_array();
    match value {
        Value::Object(object) if stated(object).any(is_stated) => found.push(object.clone()),
        Value::Object(object) => object.values().for_each(|inner| collect(inner, found)),
        Value::Array(items) => items.iter().for_each(|inner| collect(inner, found)),
        _ => {}
    }
}

/// One candidate for each line that states a verdict, all with the answer's reason and turn.
fn labelled_lines(answer: &str, judged: &[Message]) -> Vec<Map<String, Value>> {
    let judged_lines: HashSet<_> =
        judged.iter().flat_map(|it| it.content.lines()).map(squeeze).collect();
    let (mut verdicts, mut rest) = (Vec::new(), Map::new());
    for line in LABELLED_LINE.captures_iter(answer) {
        let (key, value) = (line[1].to_lowercase(), Value::from(line[2].trim_matches('"')));
        if !PASS_KEYS.contains(&key.as_str()) {
            rest.entry(key).or_insert(value);
        } else if !judged_lines.contains(&squeeze(&line[0])) {
            verdicts.push(value);
        }
    }
    rest.entry("reason").or_insert_with(|| answer.trim().into());
    let with_rest = |pass| rest.clone().into_iter().chain([("pass".to_owned(), pass)]).collect();
    verdicts.dedup();
    verdicts.into_iter().take(8).map(with_rest).collect()
}

fn verdict(object: &Map<String, Value>) -> Result<Verdict, String> {
    let readings: Vec<_> = stated(object).filter_map(truth).collect();
    let first = stated(object).next().unwrap_or(&Value::Null);
    let pass = truth(first).ok_or_else(|| {
        format!(
            "its verdict {} is neither true nor false",
            rehearsal_core::preview(&first.to_string())
        )
    })?;
    if readings.contains(&!pass) {
        return Err("its answer holds both a pass and a fail".to_owned());
    }
    let reason = REASON_KEYS.iter().find_map(|key| object.get(*key)?.as_str()).map(str::trim);
    Ok(Verdict {
        pass,
        reason: reason
            .filter(|it| !it.is_empty())
            .unwrap_or("The judge gave no reason.")
            .to_owned(),
        turn: object.get("turn").and_then(|turn| plain(turn).parse().ok()),
    })
}

fn stated(object: &Map<String, Value>) -> impl Iterator<Item = &Value> {
    PASS_KEYS.iter().filter_map(|key| object.get(*key))
}

fn truth(value: &Value) -> Option<bool> {
    match plain(value).trim_end_matches('.').to_lowercase().as_str() {
        "true" | "yes" | "pass" | "passed" | "1" => Some(true),
        "false" | "no" | "fail" | "failed" | "0" => Some(false),
        _ => None,
    }
}

/// A value as text, whether or not the judge put it in quotes.
fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), |text| text.trim().to_owned())
}

fn said(message: &Message) -> String {
    let arguments = message.tool_calls.iter().map(|call| squeeze(&call.arguments.to_string()));
    std::iter::once(squeeze(&message.content)).chain(arguments).collect()
}

/// Drops what a model may change while it quotes: spacing, quotation marks and letter case.
fn squeeze(text: &str) -> String {
    let kept = text.chars().filter(|c| !c.is_whitespace() && !"\"'\\*`".contains(*c));
    kept.flat_map(char::to_lowercase).collect()
}
