//! Places in the tree, each with the path that leads to it.

use crate::diagnostic::Step;
use crate::keys::Key;
use crate::yaml::{Content, Node};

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
pub struct Fields<'a>(pub(super) Vec<(&'a str, Field<'a>)>);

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
    pub(super) is_bare: bool,
}

impl<'a> Named<'a> {
    pub fn value(&self) -> Option<&Field<'a>> {
        Some(&self.field).filter(|field| !self.is_bare && !field.node.is_blank())
    }
}
