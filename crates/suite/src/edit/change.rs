//! What an edit means, as a change to the document.

use std::collections::HashSet;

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
            change(document, edit)
        }
        _ => Err(EditError::Path("the top of a suite must stay a map")),
    }
}

fn change(document: &mut Value, edit: &Edit) -> Result<(), EditError> {
    match edit {
        Edit::Set { path, value } => {
            let (place, shape) = reach(document, path)?;
            *place = as_read(value, shape, MAX_DEPTH)?;
        }
        Edit::Insert { path, value } => {
            if let [path @ .., Step::Index(index)] = &path[..] {
                insert(document, path, *index, std::slice::from_ref(value))?;
            }
        }
        Edit::Extend { values, .. } if values.is_empty() => {}
        Edit::Extend { path, values } => insert(document, path, usize::MAX, values)?,
        Edit::Remove { path } => match &path[..] {
            [path @ .., Step::Index(index)] => remove_items(document, path, &[*index]),
            [path @ .., Step::Key(key)] => remove_key(document, path, key),
            [] => {}
        },
        Edit::RemoveItems { path, indices } => remove_items(document, path, indices),
        Edit::Move { path, from, to } => {
            let items = list_with(document, path, *from.max(to))?;
            let item = items.remove(*from);
            items.insert(*to, item);
        }
        Edit::Duplicate { path, index } => {
            let items = list_with(document, path, *index)?;
            items.insert(*index, items[*index].clone());
        }
    }
    Ok(())
}

/// The list at a path, which must have an item at this index.
fn list_with<'a>(
    document: &'a mut Value,
    path: &[Step],
    index: usize,
) -> Result<&'a mut Vec<Value>, EditError> {
    let items = find(document, path).map(|(place, _)| as_list(place));
    items.filter(|items| index < items.len()).ok_or(EditError::Path("the list has no such item"))
}

fn insert(
    document: &mut Value,
    list: &[Step],
    index: usize,
    values: &[Value],
) -> Result<(), EditError> {
    let (place, shape) = reach(document, list)?;
    let new: Result<Vec<_>, _> = values.iter().map(|it| as_read(it, shape, MAX_DEPTH)).collect();
    let items = as_list(place);
    let index = index.min(items.len());
    items.splice(index..index, new?);
    Ok(())
}

fn remove_items(document: &mut Value, list: &[Step], indices: &[usize]) {
    let Some((place, _)) = find(document, list) else { return };
    let doomed: HashSet<_> = indices.iter().copied().collect();
    if place.is_array() || (!place.is_null() && doomed.contains(&0)) {
        let items = std::mem::take(as_list(place)).into_iter().enumerate();
        *place = items.filter(|(index, _)| !doomed.contains(index)).map(|(_, it)| it).collect();
    }
}

fn remove_key(document: &mut Value, map: &[Step], key: &str) {
    let Some((place, shape)) = find(document, map) else { return };
    let (name, _) = shape.child(key);
    if implied_key(place, shape) == Some(name) {
        *place = Value::Object(Map::new());
    } else if let Value::Object(map) = place {
        map.shift_remove(name);
    }
}

/// The value at a path, if there is one.
fn find<'a>(document: &'a mut Value, path: &[Step]) -> Option<(&'a mut Value, Shape)> {
    path.iter().try_fold((document, Shape::Suite), |(place, shape), step| match (step, place) {
        (Step::Key(key), Value::Object(map)) => {
            let (name, shape) = shape.child(key);
            Some((map.get_mut(name)?, shape))
        }
        (Step::Key(key), lone) => {
            let (name, inner) = shape.child(key);
            let is_meant = implied_key(lone, shape) == Some(name) && shape.shorthand().is_some();
            is_meant.then_some((lone, inner))
        }
        (Step::Index(index), Value::Array(items)) => Some((items.get_mut(*index)?, shape)),
        (Step::Index(index), lone) => (*index == 0).then_some((lone, shape)),
    })
}

/// The value at a path, which is made along with its parents if it is missing.
fn reach<'a>(document: &'a mut Value, path: &[Step]) -> Result<(&'a mut Value, Shape), EditError> {
    path.iter().try_fold((document, Shape::Suite), |(place, shape), step| match step {
        Step::Key(key) => {
            *place = Value::Object(into_map(place.take(), shape)?);
            let (name, shape) = shape.child(key);
            Ok((&mut place[name], shape))
        }
        Step::Index(index) => {
            let items = as_list(place);
            let index = items.len().min(*index);
            if index == items.len() {
                items.push(Value::Null);
            }
            Ok((&mut items[index], shape))
        }
    })
}

/// The key that a value in shorthand gives, or that a bare word is.
fn implied_key(value: &Value, shape: Shape) -> Option<&'static str> {
    match value {
        Value::String(text) => shape.shorthand().or(shape.word(text).map(|key| key.name)),
        Value::Array(_) if shape == Shape::ToolCorrectness => shape.shorthand(),
        _ => None,
    }
}

/// Shorthand is written out, so that giving `judge: X` a temperature keeps its model.
fn into_map(value: Value, shape: Shape) -> Result<Map<String, Value>, EditError> {
    match (implied_key(&value, shape), value) {
        (_, Value::Object(map)) => Ok(map),
        (Some(key), lone) => {
            let value = if shape.shorthand().is_some() { lone } else { Value::Null };
            Ok(Map::from_iter([(key.to_owned(), value)]))
        }
        (_, Value::Array(items)) if !items.is_empty() => {
            Err(EditError::Path("the file has a list where a map is expected"))
        }
        _ => Ok(Map::new()),
    }
}

/// A lone value is a list of one.
fn as_list(place: &mut Value) -> &mut Vec<Value> {
    match place {
        Value::Array(items) => items,
        lone => {
            *lone = Some(lone.take()).filter(|it| !it.is_null()).into_iter().collect();
            as_list(lone)
        }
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
