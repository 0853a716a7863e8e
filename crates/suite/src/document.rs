use serde_json::{Map, Value};

use crate::keys::Shape;
use crate::yaml::{self, Content, Node};

/// The file as forms see it: every scalar a string exactly as typed (null for empty), and alias
/// keys under their canonical names. None if the YAML does not parse; an empty file is an empty
/// object.
pub fn document(text: &str) -> Option<Value> {
    yaml::parse(text).ok().map(|root| of_root(&root))
}

pub(crate) fn of_root(root: &Node) -> Value {
    match root.content() {
        Content::Empty => Value::Object(Map::new()),
        _ => of_node(root, Shape::Suite),
    }
}

fn of_node(node: &Node, shape: Shape) -> Value {
    match node.content() {
        Content::Empty => Value::Null,
        Content::Scalar { text, plain: true } if text == "null" && shape == Shape::Data => {
            Value::Null
        }
        Content::Scalar { text, .. } => Value::String(text.clone()),
        Content::List(items) => items.iter().map(|item| of_node(item, shape)).collect(),
        Content::Map(_) => {
            let mut map = Map::new();
            for (entry, _) in node.merged_entries() {
                let (name, shape) = shape.child(&entry.name);
                map.entry(name).or_insert_with(|| of_node(&entry.value, shape));
            }
            Value::Object(map)
        }
    }
}
