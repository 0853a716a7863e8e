//! Fills in a tool's templates. The values are data, and are never read as templates.

use std::collections::BTreeMap;
use std::io;
use std::sync::LazyLock;

use minijinja::value::{Serde, ValueKind};
use minijinja::{AutoEscape, Environment, Error, ErrorKind, UndefinedBehavior};
use rehearsal_core::{ModelError, ModelErrorKind, preview, sole_expression};
use serde::Serialize;
use serde_json::{Map, Value};

const FUEL: u64 = 100_000;
const MAX_BYTES: usize = 1 << 20;

static ENVIRONMENT: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_auto_escape_callback(|_| AutoEscape::None);
    environment.set_fuel(Some(FUEL));
    // Only in debug mode does an error say which variable is missing.
    environment.set_debug(true);
    // Values print as they were typed, where Jinja would write True and None.
    environment.set_formatter(|output, state, value| {
        let shown = match value.kind() {
            ValueKind::Bool => value.is_true().to_string().into(),
            ValueKind::None => "".into(),
            _ => value.clone(),
        };
        minijinja::escape_formatter(output, state, &shown)
    });
    environment
});

/// What the templates of one call can see.
pub(super) struct Scope {
    given: Map<String, Value>,
    /// The same, with null for each optional argument that was left out.
    padded: Map<String, Value>,
}

impl Scope {
    pub fn new(
        variables: &BTreeMap<String, Value>,
        state: &Map<String, Value>,
        arguments: &Map<String, Value>,
        parameters: &Value,
    ) -> Self {
        let declared = &parameters["properties"];
        let mut given: Map<_, _> = variables.clone().into_iter().collect();
        given.insert("state".to_owned(), state.clone().into());
        for (name, value) in arguments {
            // An argument that the chatbot made up must not replace what the suite set.
            if declared.get(name).is_some() || !given.contains_key(name) {
                given.insert(name.clone(), value.clone());
            }
        }
        let mut padded = given.clone();
        for name in declared.as_object().into_iter().flat_map(Map::keys) {
            padded.entry(name).or_insert(Value::Null);
        }
        Self { given, padded }
    }

    /// Fills in each text within `value`. One that is a single expression keeps its value's type.
    pub fn fill(&self, value: &Value) -> Result<Value, ModelError> {
        match value {
            Value::String(text) => match sole_expression(text) {
                Some(expression) => self.attempt(text, |values| evaluate(expression, values)),
                None => self.render(text).map(Value::String),
            },
            Value::Array(items) => items.iter().map(|item| self.fill(item)).collect(),
            Value::Object(fields) => self.fill_each(fields).map(Value::Object),
            _ => Ok(value.clone()),
        }
    }

    pub fn fill_each(&self, fields: &Map<String, Value>) -> Result<Map<String, Value>, ModelError> {
        fields.iter().map(|(name, value)| Ok((name.clone(), self.fill(value)?))).collect()
    }

    pub fn render(&self, template: &str) -> Result<String, ModelError> {
        self.attempt(template, |values| {
            let mut output = Capped::default();
            ENVIRONMENT
                .template_from_str(template)?
                .render_captured_to(Serde(values), &mut output)?;
            Ok(String::from_utf8_lossy(&output.0).into_owned())
        })
    }

    /// A left-out argument is first undefined, so that `default` works, and failing that is null.
    fn attempt<T>(
        &self,
        template: &str,
        fill: impl Fn(&Map<String, Value>) -> Result<T, Error>,
    ) -> Result<T, ModelError> {
        let filled = fill(&self.given).or_else(|error| match error.kind() {
            ErrorKind::UndefinedError => fill(&self.padded),
            _ => Err(error),
        });
        filled.map_err(|error| explain(template, &error))
    }
}

fn evaluate(expression: &str, values: &Map<String, Value>) -> Result<Value, Error> {
    let value = ENVIRONMENT.compile_expression(expression)?.eval(Serde(values))?;
    if value.is_undefined() {
        return Err(ErrorKind::UndefinedError.into());
    }
    let mut output = Capped::default();
    let written = value.serialize(&mut serde_json::Serializer::new(&mut output));
    let json = written.and_then(|()| serde_json::from_slice(&output.0));
    json.map_err(|error| match error.is_io() {
        true => ErrorKind::WriteFailure.into(),
        false => Error::new(ErrorKind::InvalidOperation, error.to_string()),
    })
}

fn explain(template: &str, error: &Error) -> ModelError {
    let detail = error.detail().map_or_else(|| error.kind().to_string(), str::to_owned);
    let problem = match error.kind() {
        ErrorKind::OutOfFuel | ErrorKind::WriteFailure => {
            format!("takes more than {FUEL} steps or 1 MiB to fill in; simplify it")
        }
        ErrorKind::UndefinedError => format!(
            "cannot be filled in ({detail}); use only the tool's parameters, the case's variables \
             and what `state` holds"
        ),
        _ => format!("cannot be filled in ({detail}); mend it in the suite"),
    };
    let message = format!("the template \"{}\" {problem}", preview(template));
    ModelError::new(ModelErrorKind::Rejected, message)
}

/// Stops a template as soon as it has written too much.
#[derive(Default)]
struct Capped(Vec<u8>);

impl io::Write for Capped {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() + bytes.len() > MAX_BYTES {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
