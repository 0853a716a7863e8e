use minijinja::{Environment, UndefinedBehavior, Value};

/// Fills in one of our prompt files. The values are data, and are never read as templates.
pub(crate) fn render(template: &str, values: Value) -> String {
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    let text = environment.render_str(template, values).expect("our prompts are valid templates");
    text.trim().to_owned()
}
