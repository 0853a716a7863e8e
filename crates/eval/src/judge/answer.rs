//! Reads a hosted judge's answer. The wrapping is forgiven; the meaning is never guessed.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;
use rehearsal_core::{Grade, Graded, Message, preview};
use serde_json::{Map, Value, json};

use crate::lenient_json::{self, Piece};
use crate::prompt::object_schema;

type Fields = Map<String, Value>;

pub(super) const CONTRADICTION: &str = "its answer holds two different verdicts";
pub(super) const NO_REASON: &str = "The judge gave no reason.";
const REASON_KEYS: &[&str] = &["reason", "justification", "reasoning", "explanation"];

/// A line such as `pass: true` or `**Verdict:** FAIL`.
static LABELLED_LINE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?m)^[ \t*#`>-]*(\w+)[*` ]*[:=][*` \t]*(.*?)[*`,\s]*$"#).expect("valid pattern")
});

static BROKEN_OBJECT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"\{\s*(["'“]|\w+\s*:)"#).expect("valid pattern"));

static REASONING_TAG: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)<(/?)think(?:ing)?>").expect("valid pattern"));

/// What a judge says in its own voice: not its reasoning, and not what it quotes.
pub(super) struct Answer {
    /// Each holds one of the `keys`. There is at least one.
    candidates: Vec<Fields>,
    keys: &'static [&'static str],
    /// The text around them.
    prose: String,
}

impl Answer {
    /// `judged` is the conversation, whose own text the judge may have quoted but does not mean.
    pub fn read(
        text: &str,
        judged: &[Message],
        keys: &'static [&'static str],
    ) -> Result<Self, String> {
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
            true => Err("its answer holds no verdict".to_owned()),
            false => Ok(Self { candidates, keys, prose }),
        }
    }

    /// The verdict as `parse` reads it, provided that the answer nowhere says another.
    pub fn verdict<T: PartialEq>(
        &self,
        parse: impl Fn(&Value) -> Option<T>,
        expected: &str,
    ) -> Result<T, String> {
        let mut verdict = None;
        for fields in &self.candidates {
            let mut values = stated(fields, self.keys);
            let first = values.next().unwrap_or(&Value::Null);
            let unclear =
                || format!("its verdict {} is not {expected}", preview(&first.to_string()));
            let own = parse(first).ok_or_else(unclear)?;
            if values.filter_map(&parse).chain(verdict).any(|other| other != own) {
                return Err(CONTRADICTION.to_owned());
            }
            verdict = Some(own);
        }
        verdict.ok_or_else(|| CONTRADICTION.to_owned())
    }

    /// A list of grades, each with its reason.
    pub fn grades(&self) -> Result<Vec<Graded>, String> {
        let graded = |item: &Value| {
            let word = label(item.get("verdict").unwrap_or(item));
            Some(Graded {
                turn: None,
                criterion: item["criterion"].as_str().map(str::to_owned),
                verdict: Grade::ALL.into_iter().find(|grade| grade.as_str() == word)?,
                reason: item.as_object().map_or(NO_REASON.to_owned(), reason),
            })
        };
        let list = |value: &Value| value.as_array()?.iter().map(graded).collect();
        self.verdict(list, "a list of the grades fully, mostly, partial, minor and none")
    }

    /// The object that the judge settled on.
    pub fn fields(&self) -> &Fields {
        &self.candidates[self.candidates.len() - 1]
    }

    pub fn field(&self, key: &str) -> Option<&Value> {
        self.fields().get(key)
    }

    pub fn prose(&self) -> &str {
        &self.prose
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

/// The schema of an answer for [`Answer::grades`], whose items begin with `properties`.
pub(super) fn grades_schema(mut properties: Value) -> Value {
    properties["reason"] = json!({ "type": "string" });
    properties["verdict"] = json!({ "type": "string", "enum": Grade::ALL });
    object_schema(json!({ "verdicts": { "type": "array", "items": object_schema(properties) } }))
}

pub(super) fn reason(fields: &Fields) -> String {
    let given = stated(fields, REASON_KEYS).find_map(Value::as_str).map(str::trim);
    given.filter(|reason| !reason.is_empty()).unwrap_or(NO_REASON).to_owned()
}

fn stated<'a>(fields: &'a Fields, keys: &'a [&str]) -> impl Iterator<Item = &'a Value> {
    keys.iter().filter_map(|key| fields.get(*key))
}

pub(super) fn truth(value: &Value) -> Option<bool> {
    match label(value).as_str() {
        "true" | "yes" | "pass" | "passed" | "1" | "1.0" => Some(true),
        "false" | "no" | "fail" | "failed" | "0" | "0.0" => Some(false),
        _ => None,
    }
}

pub(super) fn whole_number(value: &Value) -> Option<u32> {
    plain(value).trim_end_matches(".0").parse().ok()
}

/// A value as a word of a scale, such as `never_arose` for "Never arose.".
pub(super) fn label(value: &Value) -> String {
    plain(value).trim_end_matches('.').to_lowercase().replace(' ', "_")
}

/// A value as text, whether or not the judge put it in quotes.
pub(super) fn plain(value: &Value) -> String {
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
