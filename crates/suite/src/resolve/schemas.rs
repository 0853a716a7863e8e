//! The JSON schemas in a suite: a tool's parameters, and what replies must fit.

use serde_json::{Map, Value, json};

use super::reader::{Field, Reader};
use super::variables;
use crate::keys::Shape;

const TYPES: [&str; 6] = ["string", "number", "integer", "boolean", "array", "object"];

/// A schema as it is written. One that refers to another file or an address is a mistake.
pub fn read(reader: &mut Reader, field: &Field) -> Option<Value> {
    if !field.node.is_map() {
        let message = format!("{} must be a JSON schema, as in {{ type: object }}", field.label());
        reader.error(field, message);
        return None;
    }
    let schema = variables::value(reader, field);
    let Err(error) = jsonschema::options().with_retriever(NothingOutside).build(&schema) else {
        return Some(schema);
    };
    let place = match error.instance_path().to_string() {
        path if path.is_empty() => path,
        path => format!(" at {path}"),
    };
    let label = field.label();
    reader.error(field, format!("{label} is not a valid JSON schema{place} ({error}); mend it"));
    None
}

struct NothingOutside;

impl jsonschema::Retrieve for NothingOutside {
    fn retrieve(
        &self,
        _: &jsonschema::Uri<String>,
    ) -> Result<Value, Box<dyn std::error::Error + Send + Sync>> {
        Err("a schema cannot refer outside itself, so copy that part under \"$defs\"".into())
    }
}

/// A tool's parameters, from a whole schema or from a map of names.
pub fn of_parameters(reader: &mut Reader, field: Option<&Field>) -> Option<Value> {
    let (mut properties, mut required) = (Map::new(), Vec::new());
    if let Some(field) = field {
        let entries = field.node.merged_entries();
        if entries.iter().any(|(it, _)| it.name == "type" && it.value.text() == Some("object")) {
            return read(reader, field);
        }
        for (name, field) in reader.fields(field, Shape::Free, "{ city: Where to fly }")?.iter() {
            let (schema, optional) = read_parameter(reader, field);
            properties.insert(name.to_owned(), schema);
            required.extend((!optional).then_some(name));
        }
    }
    Some(json!({ "type": "object", "properties": properties, "required": required }))
}

/// A parameter's schema, and whether it is optional.
fn read_parameter(reader: &mut Reader, field: &Field) -> (Value, bool) {
    let fields = reader.fields(field, Shape::Parameter, "{ type: integer }").unwrap_or_default();
    let kind = fields.filled("type").and_then(|it| reader.choice(it, &TYPES.map(|it| (it, it))));
    let kind = kind.unwrap_or("string");
    let mut schema = json!({ "type": kind });
    if kind == "array" {
        // Some servers refuse a list whose items are not described.
        schema["items"] = json!({});
    }
    if let Some(description) = reader.trimmed(&fields, "description") {
        schema["description"] = description.into();
    }
    if let Some(list) = fields.filled("enum") {
        let items = reader.values(list);
        let allowed = items.iter().map(|item| match kind {
            "string" => reader.text(item).into(),
            _ => variables::value(reader, item),
        });
        schema["enum"] = allowed.collect::<Value>();
    }
    (schema, reader.flag(&fields, "optional").unwrap_or(false))
}
