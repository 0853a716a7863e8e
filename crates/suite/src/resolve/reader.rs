//! Reads typed values out of the tree. A mistake is noted and reading goes on, so that one pass
//! finds them all.

use std::collections::HashSet;
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;

use crate::diagnostic::{Diagnostic, Locator, Severity, Step, suggest};
use crate::keys::{Key, Shape};
use crate::yaml::{Content, Entry, Node, Style};

/// A value, with the path that leads to it.
#[derive(Clone)]
pub struct Field<'a> {
    pub node: &'a Node,
    pub path: Vec<Step>,
}

impl<'a> Field<'a> {
    pub fn child(&self, step: impl Into<Step>, node: &'a Node) -> Self {
        let mut path = self.path.clone();
        path.push(step.into());
        Self { node, path }
    }

    /// Where to report a key that should be in this map.
    pub fn missing(&self, key: &str) -> Self {
        self.child(key, self.node)
    }

    /// The items of a list. A lone value is a list of one.
    pub fn items(&self) -> Vec<Self> {
        match self.node.content() {
            Content::Empty => Vec::new(),
            Content::List(items) => {
                items.iter().enumerate().map(|(index, item)| self.child(index, item)).collect()
            }
            _ => vec![self.clone()],
        }
    }

    /// The keys of a map, each with the place where it is written.
    pub fn keys(&self) -> impl Iterator<Item = (&'a str, Self)> {
        let entries = self.node.merged_entries().into_iter();
        entries.map(|(entry, _)| (&*entry.name, self.child(&*entry.name, &entry.key)))
    }

    /// What messages call this value.
    pub fn label(&self) -> String {
        match &self.path[..] {
            [.., Step::Key(key)] => format!("\"{key}\""),
            [.., Step::Key(key), Step::Index(index)] => format!("item {} of \"{key}\"", index + 1),
            [] => "the suite".to_owned(),
            _ => "this item".to_owned(),
        }
    }
}

/// The values of a map, by canonical key.
#[derive(Default)]
pub struct Fields<'a>(Vec<(&'a str, Field<'a>)>);

impl<'a> Fields<'a> {
    pub fn get(&self, key: &str) -> Option<&Field<'a>> {
        self.iter().find(|(name, _)| *name == key).map(|(_, field)| field)
    }

    /// For a setting that may be left blank.
    pub fn filled(&self, key: &str) -> Option<&Field<'a>> {
        self.get(key).filter(|field| !field.node.is_blank())
    }

    pub fn items(&self, key: &str) -> Vec<Field<'a>> {
        self.get(key).map(Field::items).unwrap_or_default()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&'a str, &Field<'a>)> {
        self.0.iter().map(|(name, field)| (*name, field))
    }
}

impl<'a> FromIterator<(&'a str, Field<'a>)> for Fields<'a> {
    fn from_iter<I: IntoIterator<Item = (&'a str, Field<'a>)>>(fields: I) -> Self {
        Self(fields.into_iter().collect())
    }
}

/// An item such as `- flow` or `- tone: angry`, whose key says what it is.
pub struct Named<'a> {
    pub key: &'static Key,
    /// Its value, or else the bare word.
    pub field: Field<'a>,
    is_bare: bool,
}

impl<'a> Named<'a> {
    pub fn value(&self) -> Option<&Field<'a>> {
        Some(&self.field).filter(|field| !self.is_bare && !field.node.is_blank())
    }
}

#[derive(Default)]
pub struct Reader {
    /// Each with its offset, which becomes a line and column at the end.
    found: Vec<(usize, Diagnostic)>,
    errors: usize,
    /// Where each text without quotes ends, and its path.
    plain_ends: Vec<(usize, Vec<Step>)>,
}

impl Reader {
    pub fn error(&mut self, field: &Field, message: impl Into<String>) {
        self.note(Severity::Error, field.node.start, &field.path, message.into());
    }

    pub fn warn(&mut self, field: &Field, message: impl Into<String>) {
        self.note(Severity::Warning, field.node.start, &field.path, message.into());
    }

    pub fn note(&mut self, severity: Severity, offset: usize, path: &[Step], message: String) {
        self.errors += usize::from(severity == Severity::Error);
        let path = path.to_vec();
        self.found.push((offset, Diagnostic { severity, path, ..Diagnostic::of_file(message) }));
    }

    pub fn errors(&self) -> usize {
        self.errors
    }

    /// Reads one row of the file that `source` names, and has what is found in it say which.
    /// `counts` keeps the file's errors and warnings so far, of which only the first are kept.
    pub fn in_row<T>(
        &mut self,
        source: &Field,
        place: &str,
        counts: &mut [usize; 2],
        read: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let start = self.found.len();
        let result = read(self);
        for (offset, mut found) in self.found.split_off(start) {
            if found.path.starts_with(&source.path) {
                let (count, most, noun) = match found.severity {
                    Severity::Error => (&mut counts[0], 10, "mistakes"),
                    Severity::Warning => (&mut counts[1], 3, "warnings"),
                };
                *count += 1;
                found.path.truncate(source.path.len());
                found.message = match *count {
                    count if count <= most => format!("{place}: {}", found.message),
                    count if count == most + 1 => format!("{place}: more {noun} follow from here"),
                    _ => continue,
                };
            }
            self.found.push((offset, found));
        }
        result
    }

    /// All that was found, in file order.
    pub fn finish(mut self, text: &str) -> Vec<Diagnostic> {
        for (end, path) in std::mem::take(&mut self.plain_ends) {
            let comment = text.get(end..).and_then(|rest| rest.strip_prefix(" #"));
            if comment.is_some_and(|comment| comment.starts_with(char::is_alphanumeric)) {
                let message = "YAML reads \" #\" as the start of a comment, so the text ends here; \
                               put the whole text in quotes, or a space after the #";
                self.note(Severity::Warning, end, &path, message.to_owned());
            }
        }
        // A mistake in an anchored value is met again at each of its aliases.
        let mut seen = HashSet::new();
        self.found.retain(|(offset, found)| seen.insert((*offset, found.message.clone())));
        self.found.sort_by_key(|(offset, _)| *offset);
        let mut locator = Locator::new(text);
        let located = self.found.into_iter().map(|(offset, found)| {
            let (line, column) = locator.locate(offset);
            Diagnostic { line, column, ..found }
        });
        located.collect()
    }

    /// Reads a map of the given shape. `example` shows how one is written.
    pub fn fields<'a>(
        &mut self,
        field: &Field<'a>,
        shape: Shape,
        example: &str,
    ) -> Option<Fields<'a>> {
        if let Some(key) = shape.shorthand().filter(|_| !field.node.is_map()) {
            return Some(Fields(vec![(key, field.clone())]));
        }
        if !field.node.is_map() && !matches!(field.node.content(), Content::Empty) {
            self.error(field, format!("{} needs keys and values, as in {example}", field.label()));
            return None;
        }
        let mut seen = HashSet::new();
        let mut fields = Vec::new();
        for (entry, merged) in field.node.merged_entries() {
            let (name, _) = shape.child(&entry.name);
            let key = || match entry.has_colon() {
                true => field.child(name, &entry.key),
                false => Field { node: &entry.key, path: field.path.clone() },
            };
            if !seen.insert(name) {
                if !merged {
                    self.error(&key(), repeated_key(&entry.name, name));
                }
            } else if matches!(shape, Shape::Free | Shape::Data) || shape.find(name).is_some() {
                fields.push((name, field.child(name, &entry.value)));
            } else if !(shape == Shape::Suite && name.starts_with("x-")) {
                self.error(&key(), unknown_key(entry, shape));
            }
        }
        Some(Fields(fields))
    }

    /// Reads an item of a list such as `checks`: a bare word, or a map with a key for each thing.
    pub fn named<'a>(&mut self, item: &Field<'a>, shape: Shape, example: &str) -> Vec<Named<'a>> {
        let word = item.node.text().map(str::trim);
        if let Some(word) = word.filter(|word| word.split_whitespace().count() == 1) {
            let problem = match shape.word(word) {
                Some(key) if key.bare => {
                    return vec![Named { key, field: item.clone(), is_bare: true }];
                }
                Some(Key { name, .. }) => {
                    format!("\"{name}\" needs a value; write \"{name}: ...\"")
                }
                None => unknown_name(word, shape),
            };
            self.error(item, problem);
            return Vec::new();
        }
        let Some(fields) = self.fields(item, shape, example) else { return Vec::new() };
        if item.keys().next().is_none() {
            self.error(item, format!("{} is empty; fill it in or remove it", item.label()));
        }
        let named = |(name, field)| Some(Named { key: shape.find(name)?, field, is_bare: false });
        fields.0.into_iter().filter_map(named).collect()
    }

    /// One value or a list of them, but not none: a check that checks nothing would pass unseen.
    pub fn values<'a>(&mut self, field: &Field<'a>) -> Vec<Field<'a>> {
        let items = field.items();
        if items.is_empty() {
            self.error(field, format!("{} is empty; fill it in or remove it", field.label()));
        }
        items
    }

    /// Reads a text that may not be blank.
    pub fn text<'a>(&mut self, field: &Field<'a>) -> Option<&'a str> {
        let problem = match field.node.content() {
            Content::Scalar { text, plain } if !field.node.is_blank() => {
                if *plain && (text == "~" || text.eq_ignore_ascii_case("null")) {
                    let cure = "put it in quotes if you mean that, or else remove it";
                    self.warn(field, format!("{text} is read as the text \"{text}\"; {cure}"));
                }
                if *plain {
                    self.plain_ends.push((field.node.end, field.path.clone()));
                }
                return Some(text);
            }
            Content::Empty | Content::Scalar { .. } => {
                "is empty; fill it in or remove it (a text that starts with # needs quotes)"
            }
            Content::Map(_) => {
                "must be a text, but YAML reads \": \" and a leading { as a map; put the whole \
                 text in quotes"
            }
            Content::List(_) => {
                "must be one text, not a list; if the text starts with [ or -, put it in quotes"
            }
        };
        self.error(field, format!("{} {problem}", field.label()));
        None
    }

    pub fn optional_text<'a>(&mut self, fields: &Fields<'a>, key: &str) -> Option<&'a str> {
        self.text(fields.filled(key)?)
    }

    pub fn trimmed(&mut self, fields: &Fields, key: &str) -> Option<String> {
        self.optional_text(fields, key).map(|text| text.trim().to_owned())
    }

    pub fn required_text(&mut self, parent: &Field, fields: &Fields, key: &str) -> Option<String> {
        let field = self.required(parent, fields, key)?;
        self.text(field).map(|text| text.trim().to_owned())
    }

    pub fn texts(&mut self, fields: &Fields, key: &str) -> Vec<String> {
        let items = fields.items(key);
        items.iter().filter_map(|item| Some(self.text(item)?.trim().to_owned())).collect()
    }

    pub fn sentences(&mut self, fields: &Fields, key: &str) -> Vec<String> {
        self.warn_of_split_sentence(fields, key);
        self.texts(fields, key)
    }

    /// In `[It is polite, brief and kind.]` the comma makes two items out of one.
    pub fn warn_of_split_sentence(&mut self, owner: &Fields, key: &str) {
        let Some(list) = owner.get(key).filter(|it| it.node.style == Style::Flow) else { return };
        let starts_with = |item: &Field, letter: fn(char) -> bool| match item.node.content() {
            Content::Scalar { text, plain: true } => text.starts_with(letter),
            _ => false,
        };
        for pair in list.items().windows(2) {
            if starts_with(&pair[0], char::is_uppercase)
                && starts_with(&pair[1], char::is_lowercase)
            {
                let message = "inside [ ], a comma starts another item; if this continues the one \
                               before it, put the whole sentence in quotes";
                self.warn(&pair[1], message);
            }
        }
    }

    /// Reads a program and its arguments. No shell is involved, so a line is never split.
    pub fn command(&mut self, field: &Field) -> Option<Vec<String>> {
        if field.node.text().is_some_and(|line| line.trim().contains(char::is_whitespace)) {
            let cure = "write a list of the program and each argument, as in [python3, check.py]";
            self.error(field, format!("{} is not run by a shell; {cure}", field.label()));
            return None;
        }
        let items = self.values(field);
        let words = items.iter().enumerate().map(|(index, item)| match item.node.text() {
            Some(argument) if index > 0 => Some(argument.to_owned()),
            _ => self.text(item).map(str::to_owned),
        });
        words.collect::<Vec<_>>().into_iter().collect()
    }

    pub fn required<'f, 'a>(
        &mut self,
        parent: &Field,
        fields: &'f Fields<'a>,
        key: &str,
    ) -> Option<&'f Field<'a>> {
        let field = fields.get(key);
        if field.is_none() {
            self.error(
                &parent.missing(key),
                format!("{} has no \"{key}\"; add it", parent.label()),
            );
        }
        field
    }

    pub fn whole<T>(&mut self, fields: &Fields, key: &str, range: RangeInclusive<T>) -> Option<T>
    where
        T: FromStr + PartialOrd + Display,
    {
        self.within(fields.filled(key)?, "a whole number", range)
    }

    pub fn number(
        &mut self,
        fields: &Fields,
        key: &str,
        range: RangeInclusive<f64>,
    ) -> Option<f64> {
        self.within(fields.filled(key)?, "a number", range)
    }

    pub fn within<T>(&mut self, field: &Field, kind: &str, range: RangeInclusive<T>) -> Option<T>
    where
        T: FromStr + PartialOrd + Display,
    {
        let parsed = field.node.text().and_then(|text| text.trim().parse().ok());
        let number = parsed.filter(|number| range.contains(number));
        if number.is_none() {
            let (label, least, most) = (field.label(), range.start(), range.end());
            self.error(field, format!("{label} must be {kind} from {least} to {most}"));
        }
        number
    }

    /// Reads one of a few words, in any letter case.
    pub fn choice<T: Copy>(&mut self, field: &Field, options: &[(&str, T)]) -> Option<T> {
        let word = self.text(field)?.trim();
        let chosen = options.iter().find(|(name, _)| name.eq_ignore_ascii_case(word));
        if chosen.is_none() {
            let cure = suggest(word, options.iter().map(|(name, _)| *name));
            self.error(field, format!("{} cannot be \"{word}\"; {cure}", field.label()));
        }
        chosen.map(|(_, value)| *value)
    }

    pub fn flag(&mut self, fields: &Fields, key: &str) -> Option<bool> {
        let words = [("true", true), ("false", false), ("yes", true), ("no", false)];
        self.choice(fields.filled(key)?, &words)
    }
}

fn repeated_key(typed: &str, name: &str) -> String {
    if typed == name {
        format!("\"{name}\" is given twice; keep one, or start a new item with \"- \"")
    } else {
        format!("\"{typed}\" means \"{name}\", which is already given; keep one of them")
    }
}

fn unknown_key(entry: &Entry, shape: Shape) -> String {
    let typed = entry.name.as_str();
    let letters: String = typed.chars().filter(char::is_ascii_alphabetic).collect();
    if letters.to_ascii_lowercase().starts_with("apikey") && !letters.ends_with("env") {
        return "an API key must not be written in a suite; put it in an environment variable, \
                and give that variable's name as the model's \"api_key_env\""
            .to_owned();
    }
    if !entry.has_colon() {
        // It is the tail of a value, which may be a secret, and so is not repeated.
        return "this is not a key; put a space after each colon, and quotes around a text that \
                holds a comma"
            .to_owned();
    }
    unknown_name(typed, shape)
}

fn unknown_name(typed: &str, shape: Shape) -> String {
    let cure = suggest(typed, shape.keys().map(|key| key.name));
    let noun = match shape {
        Shape::Checks => "check",
        Shape::Augmenters => "augmenter",
        _ => "key",
    };
    format!("unknown {noun} \"{typed}\"; {cure}")
}
