//! Which kind of chatbot a suite tests.

use minijinja::Environment;
use rehearsal_core::{Case, CommandTarget, ModelSpec, TargetSpec, Tools};

use super::models::Models;
use super::reader::{Field, Fields, Reader};
use super::remote;
use super::templates::Templates;
use crate::keys::Shape;

const EXAMPLE: &str = "\"model: local:smollm3-3b\"";
pub const KINDS: [&str; 4] = ["model", "http", "websocket", "command"];
const TOOL_KEYS: [&str; 3] = ["tools", "state", "max_tool_steps"];
/// The cure for anything that only the whole conversation can carry.
pub const USE_MESSAGES: &str = "put \"{{ messages }}\" in the target's \"body\"";

/// Where the tool calls that checks look at come from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ToolCalls {
    /// From the tools that the suite declares.
    Declared,
    /// From the chatbot's responses, so their names are not known beforehand.
    Reported,
    /// The suite does not say where in a response they are.
    Unseen,
}

pub struct Target<'a> {
    pub fields: Fields<'a>,
    pub tool_calls: ToolCalls,
    /// The chosen model, or else the file's.
    pub model: Option<ModelSpec>,
    /// The user's own API or program, unless a chosen model replaces it.
    remote: Option<TargetSpec>,
    /// Those of a request that will be sent.
    templates: Option<Templates<'a>>,
}

impl<'a> Target<'a> {
    pub fn read(
        reader: &mut Reader,
        models: &mut Models,
        environment: &'a Environment<'a>,
        suite: &Field,
        suite_fields: &Fields<'a>,
        choice: Option<&ModelSpec>,
    ) -> Self {
        let field = suite_fields.filled("target");
        let fields = field.and_then(|field| reader.fields(field, Shape::Target, EXAMPLE));
        let place = field.map_or(suite.missing("target"), |field| field.missing("model"));
        Self::of_fields(reader, models, environment, &place, fields.unwrap_or_default(), choice)
    }

    /// `place` is where to report that the fields name no chatbot.
    pub fn of_fields(
        reader: &mut Reader,
        models: &mut Models,
        environment: &'a Environment<'a>,
        place: &Field,
        fields: Fields<'a>,
        choice: Option<&ModelSpec>,
    ) -> Self {
        let kind = read_kind(reader, &fields);
        if kind.is_none() && choice.is_none() {
            let cure = format!(
                "under \"target\", add one such as {EXAMPLE}, or your own chatbot's \"http\", \
                 \"websocket\" or \"command\""
            );
            reader.error(place, format!("the suite names no model to test; {cure}"));
        }
        let Some((kind, field)) = kind.filter(|(kind, _)| *kind != "model") else {
            let model = models.target(reader, &fields, choice);
            let tool_calls = ToolCalls::Declared;
            return Self { fields, tool_calls, model, remote: None, templates: None };
        };

        refuse_model_keys(reader, &fields, kind);
        let mut templates = Templates::new(environment);
        let remote = match kind {
            "http" => remote::http(reader, &mut templates, &field).map(TargetSpec::Http),
            "websocket" => {
                remote::websocket(reader, &mut templates, &field).map(TargetSpec::WebSocket)
            }
            _ => {
                let timeout = reader.number(&fields, "timeout", 0.001..=86_400.0);
                let command = reader.command(&field);
                command.map(|command| TargetSpec::Command(CommandTarget { command, timeout }))
            }
        };
        let paths = match &remote {
            Some(TargetSpec::Http(http)) => Some(&http.paths),
            Some(TargetSpec::WebSocket(socket)) => Some(&socket.paths),
            _ => None,
        };
        let is_unseen = paths.is_some_and(|paths| paths.tool_calls.is_none());
        let target = Self {
            fields,
            tool_calls: if is_unseen { ToolCalls::Unseen } else { ToolCalls::Reported },
            model: choice.cloned(),
            templates: (paths.is_some() && choice.is_none()).then_some(templates),
            remote: remote.filter(|_| choice.is_none()),
        };
        if let Some(system) = target.fields.filled("system").filter(|_| !target.takes_history()) {
            let problem = "\"system\" would never reach the chatbot";
            reader.error(system, format!("{problem}; {USE_MESSAGES}, or remove \"system\""));
        }
        target
    }

    /// Whether the chatbot is sent the whole conversation, and not only the latest message.
    pub fn takes_history(&self) -> bool {
        self.templates.as_ref().is_none_or(|it| it.is_broken() || it.using("messages").is_some())
    }

    pub fn is_remote(&self) -> bool {
        self.tool_calls != ToolCalls::Declared && self.model.is_none()
    }

    pub fn check_variables(&self, reader: &mut Reader, cases: &[Case]) {
        if let Some(templates) = &self.templates {
            templates.check_variables(reader, cases);
        }
    }

    pub fn spec(&self, tools: Tools) -> Option<TargetSpec> {
        let model = self.model.clone().map(|model| TargetSpec::Model { model, tools });
        model.or_else(|| self.remote.clone())
    }
}

fn read_kind<'a>(reader: &mut Reader, fields: &Fields<'a>) -> Option<(&'a str, Field<'a>)> {
    // Beside `model: command:NAME`, `command` is a setting of that model.
    let provider = fields.get("model").and_then(|model| model.node.text()?.split_once(':'));
    let is_setting = provider.is_some_and(|(name, _)| name.trim().eq_ignore_ascii_case("command"));
    let mut kinds = fields.iter().filter(|(key, field)| {
        KINDS.contains(key) && !field.node.is_blank() && !(is_setting && *key == "command")
    });
    let (kind, field) = kinds.next()?;
    for (other, field) in kinds {
        let problem = format!("the target has both \"{kind}\" and \"{other}\"");
        reader.error(field, format!("{problem}, but is one chatbot; keep one of them"));
    }
    Some((kind, field.clone()))
}

fn refuse_model_keys(reader: &mut Reader, fields: &Fields, kind: &str) {
    for (key, field) in fields.iter().filter(|(_, field)| !field.node.is_blank()) {
        let problem = match key {
            "system" => continue,
            "timeout" if kind == "command" => continue,
            "timeout" => format!("belongs inside \"{kind}\"; move it there"),
            _ if KINDS.contains(&key) => continue,
            _ if TOOL_KEYS.contains(&key) => {
                "applies only to a \"model\", as your own chatbot runs its own tools; remove it"
                    .to_owned()
            }
            _ => format!("is a model's setting, and does not apply to \"{kind}\"; remove it"),
        };
        reader.error(field, format!("\"{key}\" {problem}"));
    }
}
