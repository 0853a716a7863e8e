//! A prompt is a template for the whole request. Its system message stays a template of the target,
//! and the rest is filled in for each case, whose messages never are templates.

use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};
use rehearsal_core::Role;
use serde_json::{Map, Value};

use super::{Converter, Referred, data, is_data_file, items, text};
use crate::limits::MAX_PROMPT_BYTES;
use crate::resolve::{Capped, template_environment};

/// What the prompts of a config have in common, and how they differ.
#[derive(Default)]
pub(super) struct Prompts {
    /// Of the first prompt, and of each other that differs from it in nothing else.
    pub systems: Vec<Option<String>>,
    /// Empty if the config has no prompt that can be read.
    pub messages: Vec<(Role, String)>,
}

/// Nunjucks prints nothing for a variable that is missing.
pub(super) fn environment() -> Environment<'static> {
    let mut environment = template_environment();
    environment.set_undefined_behavior(UndefinedBehavior::Chainable);
    environment.add_filter("dump", |value: minijinja::Value| {
        serde_json::to_string(&value).unwrap_or_default()
    });
    environment
}

impl Converter<'_> {
    pub(super) fn choose_prompts(&mut self, listed: &Value) -> Prompts {
        let listed: Vec<Value> = match listed.as_object() {
            Some(labels) if !labels.contains_key("raw") && !labels.contains_key("id") => {
                labels.keys().map(|path| path.as_str().into()).collect()
            }
            _ => items(listed).to_vec(),
        };
        let sources: Vec<_> = listed.iter().flat_map(|prompt| self.sources(prompt)).collect();
        let mut prompts = Prompts::default();
        for (source, number) in sources.iter().zip(1..) {
            let place = format!("prompt {number}");
            let Some(mut messages) = messages(source) else {
                self.leave_out(&place, "A prompt that is not a text or a list of plain messages ending with the user's was left out.");
                continue;
            };
            let system = (messages[0].0 == Role::System).then(|| messages.remove(0).1);
            if prompts.systems.is_empty() {
                prompts.messages = messages;
            } else if prompts.messages != messages {
                self.leave_out(&place, "A prompt that words the user's message differently from the first was left out, since all variants of a suite are sent the same messages.");
                continue;
            }
            prompts.systems.push(system);
        }
        prompts
    }

    /// The prompts that an item gives: itself, or those of its file.
    fn sources(&mut self, prompt: &Value) -> Vec<Value> {
        let named = [&prompt["raw"], &prompt["id"], prompt].into_iter().find_map(text);
        let Some(written) = named else { return vec![prompt.clone()] };
        self.leave_out_other_keys(prompt, &["raw", "id", "label"], "the prompts");
        let endings = [".txt", ".md", ".j2", ".js", ".py"];
        let is_bare_path = !written.contains(char::is_whitespace)
            && (is_data_file(&written) || endings.iter().any(|it| written.ends_with(it)));
        if !written.starts_with("file://") && !is_bare_path {
            return vec![written.into()];
        }
        match self.read(&written, "the prompts") {
            Some(Referred::Text(text)) if is_data_file(&written) => {
                vec![data(&text).unwrap_or(Value::Null)]
            }
            Some(Referred::Text(text)) if written.ends_with(".txt") => {
                text.replace("\r\n", "\n").split("\n---\n").map(|one| one.trim().into()).collect()
            }
            Some(Referred::Text(text)) => vec![text.trim().into()],
            Some(Referred::Rows(rows)) => rows.iter().map(|row| row["prompt"].clone()).collect(),
            None => Vec::new(),
        }
    }

    pub(super) fn fill(
        &self,
        template: &str,
        variables: &Map<String, Value>,
    ) -> Result<String, String> {
        if !template.contains('{') {
            return Ok(template.to_owned());
        }
        let mut output = Capped(Vec::new());
        let filled = self.templates.template_from_str(template).and_then(|template| {
            template.render_captured_to(Serde(variables), &mut output).map(drop)
        });
        match filled {
            Ok(()) => Ok(String::from_utf8_lossy(&output.0).into_owned()),
            Err(_) if output.0.len() > MAX_PROMPT_BYTES / 2 => Err("it is too long".to_owned()),
            Err(error) => {
                Err(error.detail().map_or_else(|| error.kind().to_string(), str::to_owned))
            }
        }
    }
}

fn messages(prompt: &Value) -> Option<Vec<(Role, String)>> {
    let message = |message: &Value| {
        let role = match message["role"].as_str()? {
            "system" | "developer" => Role::System,
            "user" => Role::User,
            "assistant" => Role::Assistant,
            _ => return None,
        };
        Some((role, text(&message["content"])?))
    };
    let messages: Vec<_> = match prompt {
        Value::Array(listed) => listed.iter().map(message).collect::<Option<_>>()?,
        Value::String(json) if json.trim_start().starts_with('[') && json.contains("\"role\"") => {
            return messages(&serde_json::from_str(json).ok().filter(Value::is_array)?);
        }
        other => vec![(Role::User, text(other)?)],
    };
    (messages.last()?.0 == Role::User).then_some(messages)
}
