use std::sync::LazyLock;

use minijinja::{Environment, UndefinedBehavior, Value};

static TEMPLATES: LazyLock<Environment> = LazyLock::new(|| {
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment
});

/// Fills in one of our prompt files. The values are data, and are never read as templates.
pub(crate) fn render(template: &str, values: Value) -> String {
    let text = TEMPLATES.render_str(template, values).expect("our prompts are valid templates");
    text.trim().to_owned()
}

/// The schema of an object with exactly these properties, in the strict form that providers ask for.
pub(crate) fn object_schema(properties: serde_json::Value) -> serde_json::Value {
    let required: Vec<_> = properties.as_object().into_iter().flat_map(|it| it.keys()).collect();
    serde_json::json!({
        "type": "object",
        "properties": properties,
        "required": required,
        "additionalProperties": false,
    })
}
