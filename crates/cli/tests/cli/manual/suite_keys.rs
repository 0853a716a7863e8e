//! `docs/suite-keys.md`, from the JSON Schema that the binary prints.

use serde_json::{Map, Value};

use super::{anchor, assert_current, table};
use crate::sandbox::{Sandbox, obliging};

const OPENING: &str = "\
# Suite keys

These are the keys of [the schema](suite.schema.json). [Suites](suites.md) explains how they work together. Where a key
takes a list, a lone value will do.
";

/// Each of the schema's definitions and its heading, in the order of the page.
const SECTIONS: &[(&str, &str)] = &[
    ("Case", "Case"),
    ("Message", "Message"),
    ("ScriptedTurn", "Scripted turn"),
    ("CaseFile", "File of cases"),
    ("Persona", "Persona"),
    ("Typing", "Typing"),
    ("Augmenters", "Augmenter"),
    ("Model", "Model"),
    ("Judge", "Judge"),
    ("Target", "Target"),
    ("Variant", "Variant"),
    ("Http", "HTTP API"),
    ("Request", "Opening request"),
    ("WebSocket", "WebSocket"),
    ("Tool", "Tool"),
    ("Parameter", "Parameter"),
    ("MockRule", "Mock rule"),
    ("Brand", "Brand"),
    ("Archetype", "Archetype"),
    ("BrandPersona", "Brand persona"),
    ("JudgeTest", "Judge test"),
    ("Checks", "Check"),
    ("TextCheck", "Text to find"),
    ("Length", "Length"),
    ("ToolCall", "Tool call"),
    ("ToolCorrectness", "Tool correctness"),
    ("OutcomeRating", "Outcome rating"),
    ("RoleAdherence", "Role adherence"),
    ("TaskSuccess", "Task success"),
    ("Metric", "Metric"),
];

/// The definitions that have every key of another, which the page does not repeat.
const EXTENDS: &[(&str, &str)] = &[("Judge", "Model"), ("Target", "Model"), ("Variant", "Target")];

#[test]
fn the_page_of_suite_keys_is_current() {
    let printed = Sandbox::new(obliging).rehearsal(&["schema"]).stdout;
    let schema: Value = serde_json::from_str(&printed).unwrap();
    let definitions = &schema["definitions"];
    let mut page = format!("{OPENING}\n## Suite\n{}", keys(&schema, &Map::new()));
    for (name, heading) in SECTIONS {
        page += &format!("\n## {heading}\n");
        let mut inherited = &Map::new();
        if let Some((_, base)) = EXTENDS.iter().find(|(it, _)| it == name) {
            page += &format!("\nIt has every key of a {}, and these.\n", link(base));
            inherited = map_form(&definitions[base])["properties"].as_object().unwrap();
        }
        page += &keys(&definitions[name], inherited);
    }
    assert_current("suite-keys.md", &page);
}

/// A definition that can also be written as a lone value lists its map first.
fn map_form(definition: &Value) -> &Value {
    definition["anyOf"].get(0).unwrap_or(definition)
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn keys(definition: &Value, inherited: &Map<String, Value>) -> String {
    let map = map_form(definition);
    let mut own = Vec::from_iter(map["properties"].as_object().unwrap());
    own.retain(|(name, key)| inherited.get(*name) != Some(*key));
    // An alias follows its key, and is described as it is.
    let rows = own.chunk_by(|one, next| one.1 == next.1).map(|names| {
        let (name, key) = names[0];
        let description = key["description"].as_str().unwrap();
        let (about, default) =
            description.split_once(" The default is ").unwrap_or((description, ""));
        let required = list(&map["required"]).iter().any(|it| it == name);
        let default = if required { "**required**" } else { default.trim_end_matches('.') };
        let names = Vec::from_iter(names.iter().map(|(name, _)| format!("`{name}`")));
        [names.join(" or "), kind(key).unwrap(), about.to_owned(), default.to_owned()]
    });
    let mut text = table(["Key", "Takes", "Meaning", "Default"], &Vec::from_iter(rows));

    if let Some(note) = map["description"].as_str() {
        text += &format!("\n{note}\n");
    }
    let words = list(&definition["anyOf"]).iter().filter_map(|form| form["const"].as_str());
    let words = Vec::from_iter(words.map(|word| format!("`{word}`")));
    if !words.is_empty() {
        text += &format!("\nWith no settings, the bare word will do for {}.\n", words.join(", "));
    }
    text
}

/// What a value may be, in words. A blank, or a pattern for other letter cases, adds nothing.
fn kind(form: &Value) -> Option<String> {
    if let [first, ..] = list(&form["anyOf"]) {
        if first["type"] == "array" {
            return kind(first);
        }
        return Some(Vec::from_iter(list(&form["anyOf"]).iter().filter_map(kind)).join(" or "));
    }
    if let Some(reference) = form["$ref"].as_str() {
        return Some(match reference.rsplit('/').next()? {
            "Parameters" => format!("map of names, each to a {}", link("Parameter")),
            name => link(name),
        });
    }
    if let Some(choices) = form["enum"].as_array() {
        let mut words = Vec::new();
        for word in choices.iter().map(|it| format!("`{}`", it.to_string().trim_matches('"'))) {
            if !words.contains(&word) {
                words.push(word);
            }
        }
        return Some(words.join(", "));
    }
    Some(match form["type"].as_str() {
        Some("null" | "string") => return None,
        Some("array") if form["minItems"] == 1 => "command".to_owned(),
        Some("array") => format!("list: {}", kind(&form["items"])?),
        Some("object") => "map".to_owned(),
        Some("integer") => range("whole number", form),
        Some("number") => range("number", form),
        _ if form["type"].is_array() => "text".to_owned(),
        _ => "any value".to_owned(),
    })
}

fn range(noun: &str, form: &Value) -> String {
    let [least, most] = ["minimum", "maximum"].map(|end| form[end].as_f64().unwrap());
    if least == most {
        least.to_string()
    } else if most >= f64::from(u32::MAX) {
        noun.to_owned()
    } else {
        format!("{noun}, {least} to {most}")
    }
}

fn link(definition: &str) -> String {
    let section = SECTIONS.iter().find(|(name, _)| *name == definition);
    let (_, heading) = section.unwrap_or_else(|| panic!("add {definition} to SECTIONS"));
    format!("[{heading}](#{})", anchor(heading))
}
