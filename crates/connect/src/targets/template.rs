//! Fills in a target's templates. The values are data, and are never read as templates.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use minijinja::syntax::SyntaxConfig;
use minijinja::value::{Serde, ValueKind};
use minijinja::{AutoEscape, Error, ErrorKind, UndefinedBehavior};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use rehearsal_core::{
    Case, Message, ModelError, ModelErrorKind, RequestTemplate, Role, as_text, preview,
    sole_expression,
};
use serde_json::{Map, Value, json};

use super::rejected;
use crate::Environment;

const FUEL: u64 = 100_000;

/// The names whose values come from a conversation, and so from a model or a chatbot.
pub(super) const SPOKEN: [&str; 4] = ["message", "messages", "conversation_id", "session_id"];

/// How a value is written so that it arrives as the same text.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Escape {
    Plain,
    Percent,
    Json,
}

type Engine = minijinja::Environment<'static>;

static ENGINES: LazyLock<[Engine; 3]> =
    LazyLock::new(|| [Escape::Plain, Escape::Percent, Escape::Json].map(Escape::build_engine));

impl Escape {
    fn engine(self) -> &'static Engine {
        &ENGINES[self as usize]
    }

    fn build_engine(self) -> Engine {
        let mut engine = Engine::new();
        engine.set_undefined_behavior(UndefinedBehavior::Strict);
        engine.set_auto_escape_callback(|_| AutoEscape::None);
        engine.set_fuel(Some(FUEL));
        // Only in debug mode does an error say which variable is missing.
        engine.set_debug(true);
        if let Ok(syntax) = SyntaxConfig::builder().keep_trailing_newline(true).build() {
            engine.set_syntax(syntax);
        }
        // Where every value is encoded already, the habit of asking for it must not do it twice.
        engine.add_filter("urlencode", move |text: String| match self {
            Self::Percent => text,
            _ => percent_encode(&text),
        });
        engine.set_formatter(move |output, _, value| Ok(output.write_str(&self.write(value)?)?));
        engine
    }

    fn write(self, value: &minijinja::Value) -> Result<String, Error> {
        let json = to_json(value)?;
        Ok(match (self, &json) {
            (Self::Percent, _) => percent_encode(&as_text(&json)),
            // What `tojson` gives is marked as safe.
            (Self::Json, Value::String(_)) if !value.is_safe() => {
                let quoted = json.to_string();
                quoted[1..quoted.len() - 1].to_owned()
            }
            _ => as_text(&json),
        })
    }
}

/// The names that a target's templates refer to.
pub(super) struct Uses(BTreeSet<String>);

impl Uses {
    pub fn of<'a>(
        requests: impl IntoIterator<Item = &'a RequestTemplate>,
    ) -> Result<Self, ModelError> {
        let mut texts = Vec::new();
        for request in requests {
            texts.push(request.url.as_str());
            texts.extend(request.headers.iter().map(|(_, value)| value.as_str()));
            request.body.iter().for_each(|body| collect_texts(body, &mut texts));
        }
        Self::of_texts(&texts)
    }

    pub fn of_texts(texts: &[&str]) -> Result<Self, ModelError> {
        let mut names = BTreeSet::new();
        for text in texts {
            let template = Escape::Plain.engine().template_from_str(text);
            names.extend(template.map_err(|e| explain(text, &e))?.undeclared_variables(true));
        }
        Ok(Self(names))
    }

    pub fn roots(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|name| name.split('.').next())
    }

    pub fn has(&self, name: &str) -> bool {
        self.roots().any(|root| root == name)
    }

    /// The value of each `env.NAME`. Templates are shown no other part of the environment.
    pub fn values(&self, env: &Environment) -> Result<BTreeMap<String, String>, ModelError> {
        let names = self.0.iter().filter_map(|name| name.strip_prefix("env.")?.split('.').next());
        let look_up = |name: &str| match env.get(name) {
            Some(value) => Ok((name.to_owned(), value.to_owned())),
            None => Err(ModelError::new(
                ModelErrorKind::Unavailable,
                format!(
                    "the target uses env.{name}, which is not set; set {name} in the environment \
                     or in a .env file beside the suite, or choose Save a secret in the app"
                ),
            )),
        };
        names.map(look_up).collect()
    }
}

/// What the templates of one conversation can see.
pub(super) struct Scope {
    values: Map<String, Value>,
    system: Option<String>,
}

impl Scope {
    pub fn new(case: &Case, env: &BTreeMap<String, String>) -> Self {
        let mut values: Map<_, _> = case.variables.clone().into_iter().collect();
        values.insert("env".to_owned(), json!(env));
        Self { values, system: case.system.clone() }
    }

    pub fn begin(&mut self, history: &[Message]) {
        self.values.insert("conversation_id".to_owned(), random_uuid().into());
        self.values.insert("session_id".to_owned(), Value::Null);
        self.set_messages(history);
    }

    /// Moves on to the transcript's last message.
    pub fn follow(&mut self, transcript: &[Message]) {
        let last = transcript.last().map(|message| message.content.as_str());
        self.values.insert("message".to_owned(), last.unwrap_or_default().into());
        self.set_messages(transcript);
    }

    /// A chatbot's own tool calls are recorded for the judges, and are not sent back to it.
    fn set_messages(&mut self, transcript: &[Message]) {
        let system = self.system.iter().map(|text| json!({ "role": "system", "content": text }));
        let spoken = transcript
            .iter()
            .filter(|said| said.role != Role::Tool)
            .filter(|said| said.tool_calls.is_empty() || !said.content.is_empty())
            .map(|said| json!({ "role": said.role, "content": said.content }));
        self.values.insert("messages".to_owned(), system.chain(spoken).collect());
    }

    pub fn messages(&self) -> &Value {
        &self.values["messages"]
    }

    pub fn keep_session(&mut self, id: Option<Value>) {
        self.values.extend(id.map(|id| ("session_id".to_owned(), id)));
    }

    /// Fills in each text within `value`. One that is a single expression keeps its value's type.
    pub fn fill(&self, value: &Value) -> Result<Value, ModelError> {
        match value {
            Value::String(text) => match sole_expression(text) {
                Some(expression) => self.evaluate(expression).map_err(|e| explain(text, &e)),
                None => self.render(text, Escape::Plain).map(Value::String),
            },
            Value::Array(items) => items.iter().map(|item| self.fill(item)).collect(),
            Value::Object(fields) => {
                fields.iter().map(|(name, value)| Ok((name.clone(), self.fill(value)?))).collect()
            }
            _ => Ok(value.clone()),
        }
    }

    pub fn render(&self, template: &str, escape: Escape) -> Result<String, ModelError> {
        let rendered = escape.engine().render_str(template, Serde(&self.values));
        rendered.map_err(|error| explain(template, &error))
    }

    fn evaluate(&self, expression: &str) -> Result<Value, Error> {
        to_json(&Escape::Plain.engine().compile_expression(expression)?.eval(Serde(&self.values))?)
    }
}

pub(super) fn percent_encode(text: &str) -> String {
    const RESERVED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
    utf8_percent_encode(text, RESERVED).to_string()
}

/// Many APIs take no other kind of id.
fn random_uuid() -> String {
    let hex = format!("{:032x}", fastrand::u128(..));
    format!("{}-{}-4{}-a{}-{}", &hex[..8], &hex[8..12], &hex[13..16], &hex[17..20], &hex[20..])
}

fn to_json(value: &minijinja::Value) -> Result<Value, Error> {
    if value.kind() == ValueKind::Undefined {
        return Err(ErrorKind::UndefinedError.into());
    }
    serde_json::to_value(value).map_err(|e| Error::new(ErrorKind::InvalidOperation, e.to_string()))
}

fn collect_texts<'a>(value: &'a Value, texts: &mut Vec<&'a str>) {
    match value {
        Value::String(text) => texts.push(text),
        Value::Array(items) => items.iter().for_each(|item| collect_texts(item, texts)),
        Value::Object(fields) => fields.values().for_each(|field| collect_texts(field, texts)),
        _ => {}
    }
}

fn explain(template: &str, error: &Error) -> ModelError {
    let detail = error.detail().map_or_else(|| error.kind().to_string(), str::to_owned);
    let problem = match error.kind() {
        ErrorKind::OutOfFuel => format!("takes more than {FUEL} steps to fill in; simplify it"),
        ErrorKind::UndefinedError => format!(
            "cannot be filled in ({detail}); use only {}, env.NAME and the case's variables",
            SPOKEN.join(", ")
        ),
        _ => format!("cannot be filled in ({detail}); mend it in the suite"),
    };
    rejected(format!("the target's template \"{}\" {problem}", preview(template)))
}
