//! The key table as a JSON Schema, for editors to complete and check suites with.

use serde_json::{Map, Value, json};

use crate::keys::{Key, Kind, Shape};
use crate::resolve::LABELS;

/// A JSON Schema (draft 7) of suite files. It knows each key and the kind of its value, but not
/// how they bear on each other, and it expects keys in small letters.
pub fn json_schema() -> Value {
    let mut definitions = Definitions::default();
    let mut schema = json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Rehearsal suite",
        "type": "object",
        "properties": definitions.properties(Shape::Suite),
        "patternProperties": { "^x-": { "description": "Ignored, so it can hold anchors." } },
        "additionalProperties": false,
    });
    schema["definitions"] = definitions.0.into();
    schema
}

#[derive(Default)]
struct Definitions(Map<String, Value>);

impl Definitions {
    fn properties(&mut self, shape: Shape) -> Map<String, Value> {
        let mut properties = Map::new();
        for key in shape.keys() {
            for name in [&key.name].into_iter().chain(key.aliases) {
                let mut schema = self.of_key(key);
                schema["description"] = match key.default {
                    Some(default) => format!("{} The default is {default}.", key.about).into(),
                    None => key.about.into(),
                };
                properties.insert((*name).to_owned(), schema);
            }
        }
        properties
    }

    /// A setting that is not required may be left blank.
    fn of_key(&mut self, key: &Key) -> Value {
        let mut forms = self.forms(key.kind);
        if !key.required {
            forms.push(json!({ "type": "null" }));
        }
        json!({ "anyOf": forms })
    }

    /// The ways in which a value of this kind can be written.
    fn forms(&mut self, kind: Kind) -> Vec<Value> {
        // An editor's YAML reads some unquoted texts as numbers or booleans.
        let text = json!({ "type": ["string", "number", "boolean"] });
        let one_or_list = |one: Value| vec![json!({ "type": "array", "items": one }), one];
        match kind {
            Kind::Text => vec![text],
            Kind::Texts => one_or_list(text),
            Kind::List(item) => one_or_list(json!({ "anyOf": self.forms(*item) })),
            Kind::Flag => words(&["yes", "no"], &[json!(true), json!(false)]),
            Kind::Whole(least, most) => {
                vec![json!({ "type": "integer", "minimum": least, "maximum": most })]
            }
            Kind::Number(least, most) => {
                vec![json!({ "type": "number", "minimum": least, "maximum": most })]
            }
            Kind::Choice(choices) => words(choices, &[]),
            Kind::ChoiceOrFlag(choices) => {
                words(&[choices, &["yes", "no"]].concat(), &[json!(true), json!(false)])
            }
            Kind::Label => words(
                &LABELS.map(|(word, _)| word),
                &[json!(true), json!(false), json!(1), json!(0)],
            ),
            Kind::Command => vec![
                json!({ "type": "array", "items": text, "minItems": 1 }),
                json!({ "type": "string", "pattern": "^\\S+$" }),
            ],
            Kind::Facts => one_or_list(
                json!({ "anyOf": [text, { "type": "object", "additionalProperties": text }] }),
            ),
            Kind::Value => vec![json!({})],
            Kind::Values => vec![json!({ "type": "object" })],
            Kind::Axes => {
                vec![json!({ "type": "object", "additionalProperties": { "minItems": 1 } })]
            }
            Kind::ModelOr(word) => {
                [words(&[word], &[]), vec![self.reference(Shape::Model)]].concat()
            }
            Kind::One(shape) => vec![self.reference(shape)],
            Kind::Many(shape) => one_or_list(self.reference(shape)),
        }
    }

    fn reference(&mut self, shape: Shape) -> Value {
        let name = format!("{shape:?}");
        if !self.0.contains_key(&name) {
            // A model can hold a model, so the name is taken before it is defined.
            self.0.insert(name.clone(), Value::Null);
            self.0[&name] = self.define(shape);
        }
        json!({ "$ref": format!("#/definitions/{name}") })
    }

    fn define(&mut self, shape: Shape) -> Value {
        if shape == Shape::Parameters {
            let parameter =
                json!({ "anyOf": [self.reference(Shape::Parameter), { "type": "null" }] });
            return json!({ "type": "object", "anyOf": [
                { "additionalProperties": parameter },
                { "properties": { "type": { "const": "object" } }, "required": ["type"] },
            ] });
        }
        let mut map = json!({
            "type": "object",
            "properties": self.properties(shape),
            "additionalProperties": false,
        });
        let required = Vec::from_iter(shape.keys().filter(|key| key.required).map(|key| key.name));
        if !required.is_empty() {
            map["required"] = required.into();
        }
        if let Some(key) = shape.shorthand() {
            map["description"] = format!("A lone value stands for `{key}`.").into();
        }
        let mut forms = vec![map];
        let bare = shape.keys().filter(|key| key.bare);
        forms.extend(bare.map(|key| json!({ "const": key.name, "description": key.about })));
        match shape.shorthand().and_then(|name| shape.find(name)).map(|key| key.kind) {
            Some(Kind::One(Shape::Model)) => {
                forms.push(json!({ "type": "string", "pattern": ":" }))
            }
            Some(kind) => forms.extend(self.forms(kind)),
            None => {}
        }
        if forms.len() == 1 { forms.remove(0) } else { json!({ "anyOf": forms }) }
    }
}

/// The list is what an editor offers, and the pattern lets the words be in any letter case.
fn words(words: &[&str], typed: &[Value]) -> Vec<Value> {
    let listed: Value = words.iter().map(|word| json!(word)).chain(typed.iter().cloned()).collect();
    let either_case = |c: char| match c.is_ascii_lowercase() {
        true => format!("[{c}{}]", c.to_ascii_uppercase()),
        false => c.to_string(),
    };
    let pattern: String = words.join("|").chars().map(either_case).collect();
    vec![
        json!({ "enum": listed }),
        json!({ "type": "string", "pattern": format!("^({pattern})$") }),
    ]
}
