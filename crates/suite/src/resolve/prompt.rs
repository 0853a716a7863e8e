//! The target's system prompt, and the rules that every template in a suite follows.

use std::collections::BTreeMap;
use std::io;

use minijinja::syntax::SyntaxConfig;
use minijinja::value::{Serde, ValueKind};
use minijinja::{AutoEscape, Environment, Error, ErrorKind, Template, UndefinedBehavior, Value};
use rehearsal_core::Brand;
use serde_json::json;

use super::reader::{Field, Fields, Reader};
use super::target::Target;
use super::variables::Variables;
use crate::limits::{MAX_PROMPT_BYTES, MIB, PROMPT_FUEL};

const BRAND_PROMPT: &str = include_str!("brand_prompt.txt");

pub fn environment<'source>() -> Environment<'source> {
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_auto_escape_callback(|_| AutoEscape::None);
    environment.set_fuel(Some(PROMPT_FUEL));
    // Only in debug mode does an error say which variable is missing.
    environment.set_debug(true);
    if let Ok(syntax) = SyntaxConfig::builder().keep_trailing_newline(true).build() {
        environment.set_syntax(syntax);
    }
    // A request's templates use it, and are tried out here.
    environment.add_filter("urlencode", |text: String| {
        url::form_urlencoded::byte_serialize(text.as_bytes())
            .collect::<String>()
            .replace('+', "%20")
    });
    // Values print as they were typed, where Jinja would write True and None.
    environment.set_formatter(|output, state, value| {
        let shown = match value.kind() {
            ValueKind::Bool => Value::from(value.is_true().to_string()),
            ValueKind::None => Value::from(""),
            _ => value.clone(),
        };
        minijinja::escape_formatter(output, state, &shown)
    });
    environment
}

pub fn compile<'a>(
    reader: &mut Reader,
    environment: &'a Environment<'a>,
    field: &Field,
    text: &'a str,
) -> Option<Template<'a, 'a>> {
    let report = |error: &Error| {
        let (label, problem) = (field.label(), describe(error));
        let cure = "mend it, or put literal braces between {% raw %} and {% endraw %}";
        reader.error(field, format!("{label} is not a valid template ({problem}); {cure}"));
    };
    environment.template_from_str(text).inspect_err(report).ok()
}

pub struct Prompt<'a> {
    field: Field<'a>,
    template: Template<'a, 'a>,
    brand: Option<serde_json::Value>,
    /// Set by a fault that each further case would only repeat, slowly.
    exhausted: bool,
}

impl<'a> Prompt<'a> {
    /// The target's own prompt, or else one that is built from the brand.
    pub fn read(
        reader: &mut Reader,
        environment: &'a Environment<'a>,
        suite: &Fields<'a>,
        target: &Target<'a>,
        brand: Option<&Brand>,
    ) -> Option<Self> {
        let (field, text) = match target.fields.filled("system") {
            Some(field) => (field, reader.text(field)?),
            // The user's own chatbot has its own prompt, which is part of what is tested.
            None if target.is_remote() => return None,
            None => (brand.and(suite.get("brand"))?, BRAND_PROMPT.trim_end()),
        };
        let template = compile(reader, environment, field, text)?;
        let brand = brand.map(|Brand { company, mission, principles, .. }| {
            json!({ "company": company, "mission": mission, "principles": principles })
        });
        Some(Self { field: field.clone(), template, brand, exhausted: false })
    }

    /// The prompt of one case.
    pub fn render(
        &mut self,
        reader: &mut Reader,
        case: &Field,
        name: &str,
        variables: &Variables,
    ) -> Option<String> {
        if self.exhausted {
            return None;
        }
        let mut context: BTreeMap<_, _> = variables.iter().map(|(k, v)| (&**k, v)).collect();
        context.extend(self.brand.iter().map(|brand| ("brand", brand)));
        let mut output = Capped(Vec::new());
        let Err(error) = self.template.render_captured_to(Serde(&context), &mut output) else {
            let text = String::from_utf8_lossy(&output.0);
            return (!text.trim().is_empty()).then(|| text.into_owned());
        };
        let problem = describe(&error);
        match error.kind() {
            ErrorKind::UndefinedError => {
                let cure = "add it to the \"variables\" of the case or the suite";
                let message =
                    format!("case \"{name}\" lacks a variable for \"system\" ({problem}); {cure}");
                reader.error(&case.missing("variables"), message);
            }
            ErrorKind::OutOfFuel | ErrorKind::WriteFailure => {
                self.exhausted = true;
                let limits = format!("{PROMPT_FUEL} steps or {} MiB", MAX_PROMPT_BYTES / MIB);
                let message =
                    format!("\"system\" takes more than {limits} to fill in; simplify it");
                reader.error(&self.field, message);
            }
            _ => {
                let cure = "mend the template or the case's variables";
                let message = format!(
                    "\"system\" cannot be filled in for case \"{name}\" ({problem}); {cure}"
                );
                reader.error(&self.field, message);
            }
        }
        None
    }
}

fn describe(error: &Error) -> String {
    let problem = error.detail().map_or_else(|| error.kind().to_string(), str::to_owned);
    match error.line() {
        Some(line) => format!("{problem}, on its line {line}"),
        None => problem,
    }
}

/// Stops a template as soon as it has written too much.
pub struct Capped(pub Vec<u8>);

impl io::Write for Capped {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() + bytes.len() > MAX_PROMPT_BYTES {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
