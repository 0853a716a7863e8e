//! A model's chat template, in the dialect of Jinja that transformers renders.

use anyhow::{Context, Result};
use minijinja::syntax::SyntaxConfig;
use minijinja::value::{Kwargs, Serde};
use minijinja::{Environment, Error, ErrorKind};
use serde_json::{Map, Value, json};

use super::tools::Turn;
use super::{ChatSetup, python};

const NAME: &str = "chat template";
/// Ends a template that would loop for ever, and is ample for any conversation that fits a window.
const FUEL: u64 = 20_000_000;

pub struct Template {
    environment: Environment<'static>,
    variables: Map<String, Value>,
}

impl Template {
    pub fn new(setup: &ChatSetup) -> Result<Self> {
        let mut environment = Environment::new();
        environment
            .set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?);
        environment.set_fuel(Some(FUEL));
        environment
            .set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
        environment.add_function("raise_exception", |message: String| -> Result<String, Error> {
            Err(Error::new(ErrorKind::InvalidOperation, message))
        });
        environment.add_function("strftime_now", |format: String| {
            jiff::fmt::strtime::format(&format, &jiff::ZonedDateTime::now())
                .map_err(|error| Error::new(ErrorKind::InvalidOperation, error.to_string()))
        });
        environment.add_filter("string", |value: minijinja::Value| {
            match serde_json::to_value(&value) {
                Ok(nested @ (Value::Object(_) | Value::Array(_))) => python::repr(&nested),
                _ => value.to_string(),
            }
        });
        environment.add_filter("tojson", to_json);
        // Jinja reads every line ending as one, and git on Windows checks a template out with CRLF.
        let source = setup.template.replace("\r\n", "\n").replace('\r', "\n");
        environment
            .add_template_owned(NAME, without_generation_tags(&source))
            .context("the model's chat template cannot be read")?;

        let tokens = [("bos_token", &setup.bos_token), ("eos_token", &setup.eos_token)];
        let tokens = tokens.into_iter().filter_map(|(key, token)| Some((key, token.clone()?)));
        let variables = tokens.map(|(key, token)| (key.to_owned(), token.into())).collect();
        Ok(Self { environment, variables })
    }

    pub fn render(
        &self,
        turns: &[Turn],
        tools: &[Value],
        add_generation_prompt: bool,
    ) -> Result<String> {
        let messages = turns.iter().map(|(role, text)| json!({ "role": role, "content": text }));
        let mut variables = self.variables.clone();
        variables.insert("messages".into(), messages.collect());
        variables.insert("add_generation_prompt".into(), add_generation_prompt.into());
        variables.insert("enable_thinking".into(), json!(false));
        variables.insert("tools".into(), (!tools.is_empty()).then_some(tools).into());
        let rendered = self.environment.get_template(NAME)?.render(Serde(variables));
        rendered.context("the model's chat template refused these messages")
    }
}

/// transformers' filter is `json.dumps`, whereas Jinja's own escapes for HTML.
fn to_json(value: minijinja::Value, options: Kwargs) -> Result<String, Error> {
    let mut value = serde_json::to_value(&value)
        .map_err(|error| Error::new(ErrorKind::InvalidOperation, error.to_string()))?;
    if options.get::<Option<bool>>("sort_keys")? == Some(true) {
        value.sort_all_objects();
    }
    let indent: Option<u8> = options.get("indent")?;
    let separators: Option<Vec<String>> = options.get("separators")?;
    let (comma, colon) = match separators.as_deref() {
        Some([comma, colon]) => (comma.as_str(), colon.as_str()),
        _ => (if indent.is_some() { "," } else { ", " }, ": "),
    };
    let text = python::Layout { comma, colon, indent: indent.map(usize::from) }.dumps(&value);
    let ascii = options.get::<Option<bool>>("ensure_ascii")? == Some(true);
    Ok(if ascii { python::ascii_json(&text) } else { text })
}

/// `{% generation %}` only marks text for training. An `if` in its place trims white space alike.
fn without_generation_tags(template: &str) -> String {
    let tags = template.split_inclusive("%}").map(|part| {
        let Some((text, tag)) = part.rsplit_once("{%") else { return part.to_owned() };
        let tag = match tag.trim_matches(|c: char| c.is_whitespace() || "-+%}".contains(c)) {
            "generation" => tag.replace("generation", "if true"),
            "endgeneration" => tag.replace("endgeneration", "endif"),
            _ => tag.to_owned(),
        };
        format!("{text}{{%{tag}")
    });
    tags.collect()
}
