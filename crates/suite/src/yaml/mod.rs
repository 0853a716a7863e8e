//! YAML as a tree that remembers where each value is written. Scalars stay text: the key that
//! holds one decides what it means.

mod brackets;
mod parse;
pub mod scan;
mod syntax_error;

use std::rc::Rc;

pub use parse::parse;
use serde_json::Value;
pub use syntax_error::SyntaxError;

/// A value and its place in the text, in bytes.
#[derive(Debug, Clone)]
pub struct Node {
    /// Just after the `:` or `-` that introduces the value, where there is one.
    pub lead: usize,
    pub start: usize,
    pub end: usize,
    pub style: Style,
    /// Shared with the value's aliases.
    content: Rc<Content>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// Laid out by indentation: a list or map without brackets, or a text after `|` or `>`.
    Block,
    /// A list or map in brackets, or any other scalar.
    Flow,
    /// `*name`. The places inside its content are those of the anchored value.
    Alias,
}

#[derive(Debug)]
pub enum Content {
    Empty,
    Scalar { text: String, plain: bool },
    List(Vec<Node>),
    Map(Vec<Entry>),
}

#[derive(Debug)]
pub struct Entry {
    pub name: String,
    pub key: Node,
    pub value: Node,
}

impl Node {
    /// A value that comes from elsewhere, all of it placed where the text refers to it.
    pub fn of_value(value: &Value, offset: usize) -> Self {
        let node = |value: &Value| Self::of_value(value, offset);
        let content = match value {
            Value::Null => Content::Empty,
            Value::String(text) => Content::Scalar { text: text.clone(), plain: false },
            Value::Array(items) => Content::List(items.iter().map(node).collect()),
            Value::Object(map) => {
                let entry = |(name, value): (&String, &Value)| Entry {
                    name: name.clone(),
                    key: node(&name.as_str().into()),
                    value: node(value),
                };
                Content::Map(map.iter().map(entry).collect())
            }
            plain => Content::Scalar { text: plain.to_string(), plain: true },
        };
        // A lead that is not at its key's end stands for the colon between them.
        let (lead, content) = (offset + 1, Rc::new(content));
        Self { lead, start: offset, end: offset, style: Style::Block, content }
    }

    pub fn content(&self) -> &Content {
        &self.content
    }

    pub fn text(&self) -> Option<&str> {
        match self.content() {
            Content::Scalar { text, .. } => Some(text),
            _ => None,
        }
    }

    pub fn is_map(&self) -> bool {
        matches!(self.content(), Content::Map(_))
    }

    /// Whether nothing is written, or only spaces in quotes.
    pub fn is_blank(&self) -> bool {
        matches!(self.content(), Content::Empty)
            || self.text().is_some_and(|text| text.trim().is_empty())
    }

    /// Whether an alias refers to this value, or to one that is written inside it.
    pub fn holds_used_anchor(&self) -> bool {
        match self.content() {
            _ if self.style == Style::Alias => false,
            _ if Rc::strong_count(&self.content) > 1 => true,
            Content::List(items) => items.iter().any(Self::holds_used_anchor),
            Content::Map(entries) => {
                entries.iter().flat_map(|it| [&it.key, &it.value]).any(Self::holds_used_anchor)
            }
            _ => false,
        }
    }

    /// A map's own entries, then those that `<<` brings in, which are marked true. The first
    /// entry of a name is the one that counts.
    pub fn merged_entries(&self) -> Vec<(&Entry, bool)> {
        let mut found = Vec::new();
        self.collect_entries(false, &mut found);
        found
    }

    fn collect_entries<'a>(&'a self, merged: bool, found: &mut Vec<(&'a Entry, bool)>) {
        let Content::Map(entries) = self.content() else { return };
        let own = entries.iter().filter(|entry| entry.merges().is_none());
        found.extend(own.map(|entry| (entry, merged)));
        for source in entries.iter().filter_map(Entry::merges).flatten() {
            source.collect_entries(true, found);
        }
    }
}

impl Entry {
    /// False for the `b` of `{ a: 1, b }`.
    pub fn has_colon(&self) -> bool {
        self.value.lead != self.key.end
    }

    /// The maps that this entry merges in, if it is a `<<`.
    fn merges(&self) -> Option<&[Node]> {
        if self.name != "<<" || !matches!(self.key.content(), Content::Scalar { plain: true, .. }) {
            return None;
        }
        match self.value.content() {
            Content::Map(_) => Some(std::slice::from_ref(&self.value)),
            Content::List(items) if items.iter().all(Node::is_map) => Some(items),
            _ => None,
        }
    }
}
