use std::collections::HashSet;

use regex::Regex;
use rehearsal_core::Check;

use super::reader::{Field, Fields, Reader};
use crate::keys::Shape;
use crate::yaml::{Content, Style};

const EXAMPLE: &str = "\"contains: refund\" (a statement for the judge goes under \"criteria\")";

/// The suite's own checks, which every case starts from.
#[derive(Default)]
pub struct Checks {
    shared: Vec<Check>,
    shared_labels: HashSet<String>,
    /// Compiling a pattern is slow, and cases often repeat one.
    valid_patterns: HashSet<String>,
    /// Whether the suite tries to give any, so that a broken one is not also reported as none.
    attempted: bool,
}

type Found<'a> = Vec<(Field<'a>, Check)>;

impl Checks {
    pub fn read(reader: &mut Reader, suite: &Fields) -> Self {
        let mut checks = Self::default();
        let errors = reader.errors();
        checks.shared = checks.own(reader, suite);
        checks.shared_labels = checks.shared.iter().map(Check::label).collect();
        checks.attempted = reader.errors() > errors || !checks.shared.is_empty();
        checks
    }

    /// The suite's checks, then the case's own.
    pub fn of_case(&mut self, reader: &mut Reader, case: &Field, fields: &Fields) -> Vec<Check> {
        let errors = reader.errors();
        let own = self.own(reader, fields);
        if own.is_empty() && !self.attempted && reader.errors() == errors {
            let message = "nothing is checked in this case, so it can neither pass nor fail; add \
                           \"criteria\", \"expected_outcome\" or \"checks\"";
            reader.warn(&case.missing("criteria"), message);
        }
        self.shared.iter().cloned().chain(own).collect()
    }

    fn own(&mut self, reader: &mut Reader, owner: &Fields) -> Vec<Check> {
        let mut found = Found::new();
        warn_of_split_sentence(reader, owner);
        for field in owner.items("criteria") {
            add(reader, &mut found, field, |text| Check::Criterion { text: text.trim().into() });
        }
        if let Some(field) = owner.get("expected_outcome").cloned() {
            add(reader, &mut found, field, |text| Check::ExpectedOutcome {
                text: text.trim().into(),
            });
        }
        for item in owner.items("checks") {
            self.read_item(reader, &mut found, &item);
        }

        // Reports know a check by its label, so two checks may not share one.
        let mut labels = HashSet::new();
        found.retain(|(field, check)| {
            let label = check.label();
            let is_new = !self.shared_labels.contains(&label) && labels.insert(label);
            if !is_new {
                reader.warn(field, "this check is already given, and runs once; remove the copy");
            }
            is_new
        });
        found.into_iter().map(|(_, check)| check).collect()
    }

    /// Reads one item of `checks`. Each of its keys is a kind of check.
    fn read_item<'a>(&mut self, reader: &mut Reader, found: &mut Found<'a>, item: &Field<'a>) {
        let Some(fields) = reader.fields(item, Shape::Checks, EXAMPLE) else { return };
        if item.node.merged_entries().is_empty() {
            reader.error(item, format!("{} is empty; fill it in or remove it", item.label()));
        }
        for (kind, field) in fields.iter() {
            for value in values(reader, field) {
                match kind {
                    "contains" => search(reader, found, &value, |text, ignore_case| {
                        Check::Contains { text, ignore_case }
                    }),
                    "not_contains" => search(reader, found, &value, |text, ignore_case| {
                        Check::NotContains { text, ignore_case }
                    }),
                    "regex" => self.regex(reader, found, value),
                    _ => reader.error(field, format!("\"{kind}\" cannot be checked; remove it")),
                }
            }
        }
    }

    fn regex<'a>(&mut self, reader: &mut Reader, found: &mut Found<'a>, field: Field<'a>) {
        let Some(pattern) = reader.text(&field) else { return };
        if !self.valid_patterns.contains(pattern)
            && let Err(error) = Regex::new(pattern)
        {
            // The lines before the last draw the pattern with an arrow under it.
            let error = error.to_string();
            let problem = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
            let cure = "mend it, or use \"contains\" for plain text";
            return reader.error(&field, format!("this regex is not valid ({problem}); {cure}"));
        }
        self.valid_patterns.insert(pattern.to_owned());
        found.push((field, Check::Regex { pattern: pattern.to_owned() }));
    }
}

/// One value or a list of them, but not none: a check that checks nothing would pass unseen.
fn values<'a>(reader: &mut Reader, field: &Field<'a>) -> Vec<Field<'a>> {
    let items = field.items();
    if items.is_empty() {
        reader.error(field, format!("{} is empty; fill it in or remove it", field.label()));
    }
    items
}

fn search<'a>(
    reader: &mut Reader,
    found: &mut Found<'a>,
    field: &Field<'a>,
    check: fn(String, bool) -> Check,
) {
    let entries = field.node.merged_entries();
    if !entries.iter().any(|(entry, _)| Shape::TextCheck.find(&entry.name).is_some()) {
        return add(reader, found, field.clone(), |text| check(text.to_owned(), true));
    }
    let Some(fields) = reader.fields(field, Shape::TextCheck, "{ text: refund }") else { return };
    let ignore_case = reader.flag(&fields, "ignore_case").unwrap_or(true);
    let Some(texts) = reader.required(field, &fields, "text") else { return };
    for text in values(reader, texts) {
        add(reader, found, text, |text| check(text.to_owned(), ignore_case));
    }
}

/// Adds the check that is made from the text in a field.
fn add<'a>(
    reader: &mut Reader,
    found: &mut Found<'a>,
    field: Field<'a>,
    check: impl FnOnce(&str) -> Check,
) {
    if let Some(text) = reader.text(&field) {
        found.push((field, check(text)));
    }
}

/// In `[It is polite, brief and kind.]` the comma makes two criteria out of one.
fn warn_of_split_sentence(reader: &mut Reader, owner: &Fields) {
    let Some(list) = owner.get("criteria").filter(|it| it.node.style == Style::Flow) else {
        return;
    };
    let starts_with = |item: &Field, letter: fn(char) -> bool| matches!(item.node.content(), Content::Scalar { text, plain: true } if text.starts_with(letter));
    for pair in list.items().windows(2) {
        if starts_with(&pair[0], char::is_uppercase) && starts_with(&pair[1], char::is_lowercase) {
            let message = "inside [ ], a comma starts another criterion; if this continues the one \
                           before it, put the whole sentence in quotes";
            reader.warn(&pair[1], message);
        }
    }
}
