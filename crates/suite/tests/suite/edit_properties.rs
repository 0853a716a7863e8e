//! Random edits, checked against a plain model of what each should do.

use fastrand::Rng;
use rehearsal_suite::{Edit, Step, apply, document};
use serde_json::{Value, json};

const FILES: [&str; 4] = [
    "",
    "# top é\na: 'x' # one\nb:\n- c: |  # two\n    x\n\n    y\n  d: [1, \"2\" , { e: f, g: }]\n-\n- - h\n  - i\n\n# three\nj:\n    k: >+\n      z\n\n    l:\n    m: long\n      text",
    "---\r\na: [\r\n  b, # one\r\n  c: d,\r\n  [],\r\n]\r\n\"e f\": {g}\r\nh: !!str 1\r\ni:\r\n  - # two\r\n    j: k\r\n",
    "{\"a\": [\"b\", {\"c\": \"😀\"}], \"d\": {}}\n",
];

const PIECES: [&str; 40] = [
    "a", "word", "3", "true", "null", "~", " ", "  ", "\n", "\n", "\n\n", "\t", "\r", "#", ":",
    ": ", "-", "- ", "---", "...", "'", "\"", "\\", ",", "[", "]", "{", "}", "&", "*", "!", "|",
    "?", "<<", "😀", "é", "\0", "\u{85}", "\u{feff}", "\u{2028}",
];

fn text(rng: &mut Rng) -> String {
    (0..rng.usize(0..5)).map(|_| PIECES[rng.usize(..PIECES.len())]).collect()
}

fn value(rng: &mut Rng, depth: usize) -> Value {
    match rng.usize(..if depth == 0 { 6 } else { 10 }) {
        0 => Value::Null,
        1..6 => text(rng).into(),
        6 | 7 => (0..rng.usize(0..4)).map(|_| value(rng, depth - 1)).collect(),
        _ => (0..rng.usize(0..4)).map(|_| (text(rng), value(rng, depth - 1))).collect(),
    }
}

/// Makes a random change to a list or map, or to something inside it, and says what it was.
fn change(rng: &mut Rng, place: &mut Value, mut path: Vec<Step>) -> Edit {
    let new = value(rng, 2);
    let count = place.as_array().map_or_else(|| place.as_object().unwrap().len(), Vec::len);
    if let Some(items) = place.as_array_mut().filter(|_| rng.usize(..4) == 0) {
        if rng.bool() {
            let values = vec![new, value(rng, 1)];
            items.extend(values.clone());
            return Edit::Extend { path, values };
        }
        let indices: Vec<_> = (0..count).rev().filter(|_| rng.bool()).collect();
        for index in &indices {
            items.remove(*index);
        }
        return Edit::RemoveItems { path, indices };
    }
    if let Some(items) = place.as_array_mut().filter(|_| count > 0 && rng.usize(..3) == 0) {
        let (from, to) = (rng.usize(..count), rng.usize(..count));
        if rng.usize(..3) == 0 {
            items.insert(from, items[from].clone());
            return Edit::Duplicate { path, index: from };
        }
        let item = items.remove(from);
        items.insert(to, item);
        return Edit::Move { path, from, to };
    }
    if count == 0 || rng.usize(..5) == 0 {
        if let Value::Array(items) = place {
            let index = rng.usize(..=count);
            items.insert(index, new.clone());
            path.push(index.into());
            return Edit::Insert { path, value: new };
        }
        let key = text(rng);
        place[&key] = new.clone();
        path.push(Step::Key(key));
        return Edit::Set { path, value: new };
    }
    let index = rng.usize(..count);
    let key = place.as_object().and_then(|map| map.keys().nth(index).cloned());
    path.push(key.clone().map_or(Step::Index(index), Step::Key));
    let child = match &key {
        Some(key) => &mut place[key],
        None => &mut place[index],
    };
    if (child.is_array() || child.is_object()) && rng.usize(..6) > 0 {
        return change(rng, child, path);
    }
    if rng.usize(..3) > 0 {
        *child = new.clone();
        return Edit::Set { path, value: new };
    }
    match key {
        Some(key) => place.as_object_mut().unwrap().shift_remove(&key),
        None => Some(place.as_array_mut().unwrap().remove(index)),
    };
    Edit::Remove { path }
}

/// All that a text has written in it, in no order.
fn ink(text: &str) -> Vec<char> {
    let mut characters: Vec<_> = text.chars().filter(|c| !c.is_ascii_whitespace()).collect();
    characters.sort_unstable();
    characters
}

#[test]
fn random_edits_succeed_and_read_back() {
    for seed in 0..200 {
        let mut rng = Rng::with_seed(seed);
        let mut file = FILES[seed as usize % FILES.len()].to_owned();
        let mut expected = document(&file).unwrap();
        for _ in 0..12 {
            let edit = change(&mut rng, &mut expected, Vec::new());
            let edited = apply(&file, &edit);
            let edited = edited.unwrap_or_else(|error| panic!("{error}\n{edit:?}\n{file:?}"));
            assert_eq!(document(&edited).as_ref(), Some(&expected), "{edit:?}\n{file:?}");
            assert_eq!(edited.starts_with("# top"), file.starts_with("# top"));
            if matches!(edit, Edit::Move { .. }) {
                assert_eq!(ink(&edited), ink(&file), "{edit:?}\n{file:?}");
            }
            file = edited;
        }
    }
}

#[test]
fn damaged_files_give_errors_and_never_panic() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..2000 {
        let mut file = FILES[rng.usize(..FILES.len())].to_owned();
        for _ in 0..rng.usize(1..4) {
            file.insert_str(file.floor_char_boundary(rng.usize(..=file.len())), &text(&mut rng));
        }
        assert!(crate::resolve(&file).plan.is_none());
        let Some(mut expected) = document(&file).filter(Value::is_object) else { continue };
        let edit = change(&mut rng, &mut expected, Vec::new());
        if let Ok(edited) = apply(&file, &edit) {
            assert_eq!(json!(document(&edited)), expected, "{edit:?}\n{file:?}");
        }
    }
}
