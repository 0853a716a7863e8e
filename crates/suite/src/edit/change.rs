//! What an edit means, as a change to the document.

use serde_json::{Map, Value};

use super::{Edit, EditError};
use crate::diagnostic::Step;
use crate::keys::Shape;
use crate::limits::MAX_DEPTH;

const TOO_DEEP: EditError = EditError::Path("it is nested too deeply");

pub fn apply(document: &mut Value, edit: &Edit) -> Result<(), EditError> {
    match (edit, edit.path()) {
        (_, path) if path.len() > MAX_DEPTH => Err(TOO_DEEP),
        (Edit::Insert { .. }, [] | [.., Step::Key(_)]) => {
            Err(EditError::Path("an insertion needs a place in a list"))
        }
        (Edit::Set { value: Value::Object(_), .. }, []) | (_, [Step::Key(_), ..]) => {
            match edit {
                Edit::Remove { path } => remove(document, Shape::Suite, path),
                Edit::Set { path, value } => put(document, Shape::Suite, path, value, false)?,
                Edit::Insert { path, value } => put(document, Shape::Suite, path, value, true)?,
            }
            Ok(())
        }
        _ => Err(EditError::Path("the top of a suite must stay a map")),
    }
}

fn put(
    place: &mut Value,
    shape: Shape,
    path: &[Step],
    value: &Value,
    insert: bool,
) -> Result<(), EditError> {
    match path {
        [] => *place = as_read(value, shape, MAX_DEPTH)?,
        [Step::Key(key), rest @ ..] => {
            let mut map = into_map(place.take(), shape)?;
            let (name, shape) = shape.child(key);
            put(map.entry(name).or_insert(Value::Null), shape, rest, value, insert)?;
            *place = Value::Object(map);
        }
        [Step::Index(index), rest @ ..] => {
            let mut items = into_list(place.take());
            let index = items.len().min(*index);
            if index == items.len() || (insert && rest.is_empty()) {
                items.insert(index, Value::Null);
            }
            put(&mut items[index], shape, rest, value, insert)?;
            *place = Value::Array(items);
        }
    }
    Ok(())
}

fn remove(place: &mut Value, shape: Shape, path: &[Step]) {
    match (path, place) {
        ([Step::Key(key)], Value::Object(map)) => {
            map.shift_remove(shape.child(key).0);
        }
        ([Step::Key(key), rest @ ..], Value::Object(map)) => {
            let (name, shape) = shape.child(key);
            if let Some(child) = map.get_mut(name) {
                remove(child, shape, rest);
            }
        }
        ([Step::Key(key)], lone @ Value::String(_)) if shape.shorthand() == Some(key) => {
            *lone = Value::Object(Map::new());
        }
        ([Step::Index(index), rest @ ..], Value::Array(items)) if *index < items.len() => {
            if rest.is_empty() {
                items.remove(*index);
            } else {
                remove(&mut items[*index], shape, rest);
            }
        }
        ([Step::Index(0), rest @ ..], lone @ (Value::String(_) | Value::Object(_))) => {
            if rest.is_empty() {
                *lone = Value::Array(Vec::new());
            } else {
                remove(lone, shape, rest);
            }
        }
        _ => {}
    }
}

/// Shorthand is written out, so that giving `judge: X` a temperature keeps its model.
fn into_map(value: Value, shape: Shape) -> Result<Map<String, Value>, EditError> {
    match (value, shape.shorthand()) {
        (Value::Object(map), _) => Ok(map),
        (Value::Array(items), _) if !items.is_empty() => {
            Err(EditError::Path("the file has a list where a map is expected"))
        }
        (lone @ Value::String(_), Some(key)) => Ok(Map::from_iter([(key.to_owned(), lone)])),
        _ => Ok(Map::new()),
    }
}

/// A lone value is a list of one.
fn into_list(value: Value) -> Vec<Value> {
    match value {
        Value::Array(items) => items,
        Value::Null => Vec::new(),
        lone => vec![lone],
    }
}

/// A value as the document will show it once it is written.
fn as_read(value: &Value, shape: Shape, depth_left: usize) -> Result<Value, EditError> {
    let depth_left = depth_left.checked_sub(1).ok_or(TOO_DEEP)?;
    match value {
        Value::Null | Value::String(_) => Ok(value.clone()),
        Value::Bool(_) | Value::Number(_) => Ok(value.to_string().into()),
        Value::Array(items) => items.iter().map(|item| as_read(item, shape, depth_left)).collect(),
        Value::Object(map) => {
            let entries = map.iter().map(|(key, value)| {
                let (name, shape) = shape.child(key);
                Ok((name, as_read(value, shape, depth_left)?))
            });
            entries.collect()
        }
    }
}
