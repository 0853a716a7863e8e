//! Checks of the replies themselves, which need no model.

use std::collections::HashSet;

use regex::Regex;
use rehearsal_core::{Bounds, Check};

use super::{Found, add};
use crate::keys::Shape;
use crate::resolve::reader::{Field, Fields, Reader};
use crate::resolve::schemas;

pub fn read<'a>(
    reader: &mut Reader,
    found: &mut Found<'a>,
    kind: &str,
    field: &Field<'a>,
    valid_patterns: &mut HashSet<String>,
) {
    let check = match kind {
        "json_schema" => schemas::read(reader, field).map(|schema| Check::JsonSchema { schema }),
        "length" => length(reader, field),
        "latency" => reader
            .within(field, "a number of seconds", 0.001..=86_400.0)
            .map(|max_seconds| Check::Latency { max_seconds }),
        "command" => reader.command(field).map(|command| Check::Command { command }),
        _ => {
            for value in reader.values(field) {
                match kind {
                    "contains" => search(reader, found, &value, |text, ignore_case| {
                        Check::Contains { text, ignore_case }
                    }),
                    "not_contains" => search(reader, found, &value, |text, ignore_case| {
                        Check::NotContains { text, ignore_case }
                    }),
                    _ => found.extend(regex(reader, &value, valid_patterns).map(|it| (value, it))),
                }
            }
            return;
        }
    };
    found.extend(check.map(|check| (field.clone(), check)));
}

fn search<'a>(
    reader: &mut Reader,
    found: &mut Found<'a>,
    field: &Field<'a>,
    check: fn(String, bool) -> Check,
) {
    if !field.keys().any(|(name, _)| Shape::TextCheck.find(name).is_some()) {
        return add(reader, found, field.clone(), |text| check(text.to_owned(), true));
    }
    let Some(fields) = reader.fields(field, Shape::TextCheck, "{ text: refund }") else { return };
    let ignore_case = reader.flag(&fields, "ignore_case").unwrap_or(true);
    let Some(texts) = reader.required(field, &fields, "text") else { return };
    for text in reader.values(texts) {
        add(reader, found, text, |text| check(text.to_owned(), ignore_case));
    }
}

fn regex(reader: &mut Reader, field: &Field, valid: &mut HashSet<String>) -> Option<Check> {
    let pattern = reader.text(field)?;
    if !valid.contains(pattern)
        && let Err(error) = Regex::new(pattern)
    {
        // The lines before the last draw the pattern with an arrow under it.
        let error = error.to_string();
        let problem = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
        let cure = "mend it, or use \"contains\" for plain text";
        reader.error(field, format!("this regex is not valid ({problem}); {cure}"));
        return None;
    }
    valid.insert(pattern.to_owned());
    Some(Check::Regex { pattern: pattern.to_owned() })
}

fn length(reader: &mut Reader, field: &Field) -> Option<Check> {
    let errors = reader.errors();
    let fields = reader.fields(field, Shape::Length, "{ max_words: 20 }")?;
    let words = bounds(reader, &fields, "min_words", "max_words");
    let characters = bounds(reader, &fields, "min_characters", "max_characters");
    if [words, characters] == [Bounds::default(); 2] && reader.errors() == errors {
        reader.error(field, "\"length\" sets no bound; add one, as in { max_words: 20 }");
    }
    (reader.errors() == errors).then_some(Check::Length { words, characters })
}

fn bounds(reader: &mut Reader, fields: &Fields, least: &str, most: &str) -> Bounds {
    let [min, max] = [least, most].map(|key| reader.whole(fields, key, 0..=u32::MAX));
    if let (Some(min), Some(max), Some(field)) = (min, max, fields.get(least))
        && min > max
    {
        let message = format!("\"{least}\" is above \"{most}\", so no reply can pass; lower it");
        reader.error(field, message);
    }
    Bounds { min, max }
}
