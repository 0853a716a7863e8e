//! Reads maps, and holds their keys to a shape.

use std::collections::HashSet;

use super::{Field, Fields, Named, Reader};
use crate::diagnostic::suggest;
use crate::keys::{Key, Shape};
use crate::yaml::{Content, Entry};

impl Reader {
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
