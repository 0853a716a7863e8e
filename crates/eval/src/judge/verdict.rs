//! Reads a verdict out of a hosted judge's answer. The wrapping is forgiven; the meaning is never
//! guessed.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;
use rehearsal_core::{Message, preview};
use serde_json::{Map, Value};

use crate::lenient_json::{self, Piece};

pub(super) type Fields = Map<String, Value>;

const PASS_KEYS: &[&str] = &["pass", "passed", "passes", "verdict", "success"];
const REASON_KEYS: &[&str] = &["reason", "reasoning", "explanation", "justification"];

/// A line such as `pass: true` or `**Verdict:** FAIL`.
static LABELLED_LINE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?m)^[ \t*#`>-]*(\w+)[*` ]*[:=][*` \t]*(.*?)[*`,\s]*$"#).expect("valid pattern")
});

/// A verdict in passing, which is too loose to be read but firm enough to contradict one.
static CLAIM: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?i)(?:pass|passed|verdict)["'*\s]*[:=]["'*\s]*(true|false|pass|fail)"#;
    Regex::new(pattern).expect("valid pattern")
});

static BROKEN_OBJECT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"\{\s*(["'“]|\w+\s*:)"#).expect("valid pattern"));

static REASONING_TAG: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)<(/?)think(?:ing)?>").expect("valid pattern"));

pub(super) struct Verdict {
    pub pass: bool,
    pub reason: String,
    pub turn: Option<u32>,
}

/// `judged` is the conversation, whose own text the judge may have quoted but does not mean.
pub(super) fn read(answer: &str, judged: &[Message]) -> Result<Verdict, String> {
    let Answer { candidates, prose } = Answer::read(answer, judged, PASS_KEYS)?;
    let mut verdicts = candidates.iter().map(verdict).collect::<Result<Vec<_>, _>>()?;
    let last = verdicts.pop().ok_or(NO_VERDICT)?;
    let mut claims = CLAIM.captures_iter(&prose).map(|claim| truth(&claim[1].into()));
    let mut stated = candidates.iter().flat_map(|fields| stated(fields, PASS_KEYS)).map(truth);
    if stated.any(|it| it == Some(!last.pass)) || claims.any(|it| it == Some(!last.pass)) {
        return Err("its answer holds both a pass and a fail".to_owned());
    }
    Ok(last)
}

const NO_VERDICT: &str = "its answer holds no verdict";

/// What a judge says in its own voice: not its reasoning, and not what it quotes.
struct Answer {
    /// Each holds one of the keys that were sought. There is at least one.
    candidates: Vec<Fields>,
    /// The text around them.
    prose: String,
}

impl Answer {
    fn read(text: &str, judged: &[Message], keys: &[&str]) -> Result<Self, String> {
        let (mut candidates, mut prose, mut is_reasoning) = (Vec::new(), String::new(), false);
        let quotable: Vec<_> = judged.iter().map(said).collect();
        for piece in lenient_json::pieces(text) {
            match piece {
                Piece::Prose(mut rest) => {
                    while let Some(tag) = REASONING_TAG.captures(rest) {
                        is_reasoning = tag[1].is_empty();
                        (candidates, prose) = Default::default();
                        rest = &rest[tag.get_match().end()..];
                    }
                    prose += if is_reasoning { "" } else { rest };
                }
                Piece::Object(..) if is_reasoning => {}
                Piece::Object(object, source) => {
                    let sought = squeeze(source);
                    let is_quoted = quotable.iter().any(|said| said.contains(&sought));
                    if !is_quoted || source == text.trim() {
                        unwrap(Value::Object(object), keys, &mut candidates);
                    }
                }
            }
        }
        // Where an object was begun and not finished, a labelled line may be a piece of it.
        if candidates.is_empty() && !BROKEN_OBJECT.is_match(&prose) {
            candidates = labelled_lines(&prose, judged, keys);
        }
        match candidates.is_empty() {
            true if text.trim().is_empty() => Err("its answer was empty".to_owned()),
            true => Err(NO_VERDICT.to_owned()),
            false => Ok(Self { candidates, prose }),
        }
    }
}

/// Looks inside an object only if it is a mere wrapper. Beside other fields, an inner verdict is
/// about a part and not the whole.
fn unwrap(value: Value, keys: &[&str], found: &mut Vec<Fields>) {
    match value {
        Value::Object(fields) if stated(&fields, keys).any(|it| !it.is_object()) => {
            found.push(fields)
        }
        Value::Object(fields) if fields.len() == 1 => {
            fields.into_iter().for_each(|(_, inner)| unwrap(inner, keys, found));
        }
        Value::Array(mut items) if items.len() == 1 => unwrap(items.remove(0), keys, found),
        _ => {}
    }
}

/// One candidate for each different verdict that a line states, with the other lines' fields.
fn labelled_lines(prose: &str, judged: &[Message], keys: &[&str]) -> Vec<Fields> {
    let quotable: HashSet<_> =
        judged.iter().flat_map(|it| it.content.lines()).map(squeeze).collect();
    let (mut verdicts, mut rest) = (Vec::new(), Fields::new());
    for line in LABELLED_LINE.captures_iter(prose) {
        let field = (line[1].to_lowercase(), Value::from(line[2].trim_matches('"')));
        if !keys.contains(&field.0.as_str()) {
            rest.entry(field.0).or_insert(field.1);
        } else if !quotable.contains(&squeeze(&line[0])) && !verdicts.contains(&field) {
            verdicts.push(field);
        }
        if verdicts.len() > keys.len() {
            return Vec::new();
        }
    }
    rest.entry("reason").or_insert_with(|| prose.trim().into());
    verdicts.into_iter().map(|field| rest.clone().into_iter().chain([field]).collect()).collect()
}

fn verdict(fields: &Fields) -> Result<Verdict, String> {
    let first = stated(fields, PASS_KEYS).next().unwrap_or(&Value::Null);
    let unclear =
        || format!("its verdict {} is neither true nor false", preview(&first.to_string()));
    Ok(Verdict {
        pass: truth(first).ok_or_else(unclear)?,
        reason: reason(fields),
        turn: fields.get("turn").and_then(|turn| plain(turn).parse().ok()),
    })
}

fn reason(fields: &Fields) -> String {
    let given = stated(fields, REASON_KEYS).find_map(Value::as_str).map(str::trim);
    given.filter(|reason| !reason.is_empty()).unwrap_or("The judge gave no reason.").to_owned()
}

fn stated<'a>(fields: &'a Fields, keys: &'a [&str]) -> impl Iterator<Item = &'a Value> {
    keys.iter().filter_map(|key| fields.get(*key))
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
