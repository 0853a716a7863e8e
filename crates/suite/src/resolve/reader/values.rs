//! Reads texts, numbers, choices and lists of them.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;

use super::{Field, Fields, Reader};
use crate::diagnostic::suggest;
use crate::yaml::{Content, Style};

impl Reader {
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
