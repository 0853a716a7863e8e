//! Providers, as a target and its variants. No key is ever copied.

use regex::Regex;
use rehearsal_core::preview;
use serde_json::{Map, Value, json};

use super::{Converter, items, text};
use crate::credentials::{Place, is_credential, split_scheme};
use crate::limits::MAX_VARIANTS;

/// How a provider's id begins, and what that is called here. The longer of two comes first.
const PREFIXES: [(&str, &str); 13] = [
    ("openai:chat:", "openai"),
    ("openai:responses:", "openai"),
    ("openai:", "openai"),
    ("anthropic:messages:", "anthropic"),
    ("anthropic:", "anthropic"),
    ("azure:chat:", "azure"),
    ("azure:responses:", "azure"),
    ("azureopenai:chat:", "azure"),
    ("google:", "google"),
    ("ollama:chat:", "ollama"),
    ("ollama:completion:", "ollama"),
    ("ollama:", "ollama"),
    ("azure:", "azure"),
];
/// What follows a vendor's name where a provider is not a chat model.
const OTHER_SERVICES: [&str; 10] = [
    "assistant",
    "agents",
    "completion",
    "embedding",
    "embeddings",
    "image",
    "live",
    "moderation",
    "realtime",
    "transcription",
];
const SETTINGS: [(&str, &str); 12] = [
    ("temperature", "temperature"),
    ("top_p", "top_p"),
    ("topP", "top_p"),
    ("max_tokens", "max_tokens"),
    ("max_completion_tokens", "max_tokens"),
    ("max_output_tokens", "max_tokens"),
    ("maxOutputTokens", "max_tokens"),
    ("num_predict", "max_tokens"),
    ("num_ctx", "context_length"),
    ("reasoning_effort", "reasoning_effort"),
    ("apiBaseUrl", "base_url"),
    ("apiKeyEnvar", "api_key_env"),
];

impl Converter<'_> {
    /// The first provider with the first prompt is the target, and each other pair a variant.
    pub(super) fn set_targets(
        &mut self,
        suite: &mut Value,
        providers: &Value,
        systems: &[Option<String>],
        usual_model: &str,
    ) {
        let mut chatbots = Vec::new();
        for (provider, number) in items(providers).iter().zip(1..) {
            let place = format!("provider {number}");
            for provider in items(&self.inlined(provider, &place).unwrap_or_default()) {
                let label = text(&provider["label"]).or_else(|| id(provider));
                chatbots.extend(label.zip(self.chatbot(provider, &place)));
            }
        }
        if chatbots.is_empty() {
            self.leave_out(
                "the providers",
                format!(
                    "No provider carried over, so the chatbot is {usual_model}; choose your own."
                ),
            );
            chatbots.push((String::new(), json!({ "model": usual_model })));
        }
        let systems = if systems.is_empty() { &[None] } else { systems };
        let pairs =
            chatbots.iter().flat_map(|bot| systems.iter().zip(1..).map(move |it| (bot, it)));
        let (mut variants, mut names) = (Vec::new(), Vec::new());
        for ((label, chatbot), (system, number)) in pairs {
            if variants.len() > MAX_VARIANTS {
                self.leave_out("the providers", format!("Only {MAX_VARIANTS} variants are kept."));
                break;
            }
            let label =
                (chatbots.len() > 1).then(|| preview(label.split('?').next().unwrap_or(label)));
            let prompt = (systems.len() > 1).then(|| format!("prompt {number}"));
            let name = label.into_iter().chain(prompt).collect::<Vec<_>>().join(", ");
            names.push(name.to_lowercase());
            let uses = names.iter().filter(|it| **it == name.to_lowercase()).count();
            let mut variant =
                json!({ "name": if uses > 1 { format!("{name} ({uses})") } else { name } });
            let mut settings = chatbot.clone();
            match (system, chatbot.get("model")) {
                (Some(system), Some(_)) => settings["system"] = system.as_str().into(),
                (Some(_), None) => self.leave_out(
                    "the prompts",
                    "A system message is not sent to an HTTP chatbot, which has its own.",
                ),
                // A variant would otherwise keep the target's.
                (None, Some(_)) if suite["target"].get("system").is_some() => {
                    settings["system"] = "".into()
                }
                (None, _) => {}
            }
            if variants.is_empty() {
                suite["target"] = settings;
            } else if let (Value::Object(variant), Value::Object(own)) = (&mut variant, settings) {
                for key in ["temperature", "top_p", "max_tokens"] {
                    if own.contains_key("model")
                        && !own.contains_key(key)
                        && suite["target"].get(key).is_some()
                    {
                        self.leave_out(
                            "the providers",
                            format!(
                                "A variant with no {key} of its own takes the first provider's."
                            ),
                        );
                    }
                }
                variant.extend(own);
            }
            variants.push(variant);
        }
        if variants.len() > 1 {
            suite["variants"] = variants.into_iter().take(MAX_VARIANTS).collect();
        }
    }

    fn chatbot(&mut self, provider: &Value, place: &str) -> Option<Value> {
        let id = id(provider)?;
        let is_http = ["http", "https"].contains(&id.split(':').next().unwrap_or_default());
        if is_http { self.http(&id, provider, place) } else { self.model(provider, place) }
    }

    /// A model with its settings.
    pub(super) fn model(&mut self, provider: &Value, place: &str) -> Option<Value> {
        let id = id(provider).unwrap_or_default();
        let known =
            PREFIXES.iter().find_map(|(prefix, ours)| Some((*ours, id.strip_prefix(prefix)?)));
        let is_chat = |(_, name): &(&str, &str)| {
            !name.trim().is_empty()
                && !OTHER_SERVICES.contains(&name.split(':').next().unwrap_or(name))
        };
        let Some((vendor, name)) = known.filter(is_chat) else {
            let id = preview(id.split('?').next().unwrap_or_default());
            self.leave_out(place, format!("The provider \"{id}\" has no counterpart; see docs/your-chatbot.md for programs, and docs/hosted-models.md for other servers."));
            return None;
        };
        let mut model = json!({ "model": format!("{vendor}:{name}") });
        if id.contains(":responses:") {
            model["api"] = "responses".into();
        }
        self.leave_out_other_keys(provider, &["id", "label", "config"], place);
        for (key, value) in provider["config"].as_object().into_iter().flatten() {
            match (SETTINGS.iter().find(|(theirs, _)| theirs == key), key.as_str(), text(value)) {
                (Some((_, "base_url")), _, Some(url)) if url.contains(['@', '?', '{']) => {
                    self.leave_out(place, "An apiBaseUrl with credentials or a template was not copied; set \"base_url\".");
                }
                (Some((_, ours)), _, Some(_)) => model[*ours] = value.clone(),
                (_, "apiHost", Some(host)) if vendor == "azure" => model["base_url"] = format!("https://{host}").into(),
                (_, "apiKey", _) => self.leave_out(place, "An apiKey is never copied; put it in the provider's usual environment variable, or name another as \"api_key_env\"."),
                _ => self.leave_out(place, format!("The provider's setting \"{}\" has no counterpart.", preview(key))),
            }
        }
        Some(model)
    }

    fn http(&mut self, id: &str, provider: &Value, place: &str) -> Option<Value> {
        let config = &provider["config"];
        let url = text(&config["url"]).or_else(|| id.contains("://").then(|| id.to_owned()));
        let Some(url) = url.filter(|url| !has_credentials(url)) else {
            self.leave_out(place, "An HTTP provider with no url, or with a key in its url, was left out; set it up from a curl command.");
            return None;
        };
        let mut http = json!({ "url": self.request_part("url", &url.into(), Place::Body, place) });
        if let Some(method) = text(&config["method"]) {
            http["method"] = method.to_uppercase().into();
        }
        for (key, kind) in [("headers", Place::Envelope), ("body", Place::Body)] {
            // A body that is JSON in a text is taken apart, so that no key hides in it.
            let parsed = config[key].as_str().and_then(|json| serde_json::from_str(json).ok());
            match parsed.as_ref().or(config.get(key)) {
                Some(Value::String(_)) => self.leave_out(
                    place,
                    format!("The request's \"{key}\" is not a map, and was not copied."),
                ),
                Some(part) => http[key] = self.request_part(key, part, kind, place),
                None => {}
            }
        }
        let transform =
            ["transformResponse", "responseParser"].into_iter().find_map(|key| text(&config[key]));
        let is_path = |path: &&str| path.chars().all(|c| c.is_alphanumeric() || "._[]".contains(c));
        match transform.as_deref().map(|it| it.trim().strip_prefix("json").filter(is_path)) {
            Some(Some(path)) => http["reply"] = format!("${path}").into(),
            Some(None) => self.leave_out(place, "A transformResponse that is more than a path was left out; set \"reply\" to the JSONPath of the reply."),
            None => {}
        }
        let read = ["url", "method", "headers", "body", "transformResponse", "responseParser"];
        self.leave_out_other_keys(config, &read, place);
        self.leave_out_other_keys(provider, &["id", "label", "config"], place);
        Some(json!({ "http": http }))
    }

    /// With `{{ message }}` for `{{ prompt }}`, and an environment variable for each key.
    fn request_part(&mut self, name: &str, part: &Value, kind: Place, place: &str) -> Value {
        match part {
            Value::Array(items) => {
                items.iter().map(|it| self.request_part(name, it, kind, place)).collect()
            }
            Value::Object(map) => {
                let entries = map
                    .iter()
                    .map(|(key, it)| (key.clone(), self.request_part(key, it, kind, place)));
                entries.collect::<Map<_, _>>().into()
            }
            Value::String(template) if template.contains("{{") => {
                let prompt = Regex::new(r"\{\{\s*prompt\b\s*").expect("the pattern is valid");
                prompt.replace_all(template, "{{ message ").into()
            }
            other => match text(other).filter(|value| is_credential(name, value, kind)) {
                Some(value) => {
                    let variable = format!(
                        "BOT_{}",
                        name.to_uppercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_")
                    );
                    self.leave_out(place, format!("The key in \"{name}\" was not copied; put it in the environment variable {variable}."));
                    format!("{}{{{{ env.{variable} }}}}", split_scheme(&value).0).into()
                }
                None => other.clone(),
            },
        }
    }
}

fn id(provider: &Value) -> Option<String> {
    let only_key = provider.as_object().and_then(|map| map.keys().next().cloned());
    text(provider).or_else(|| text(&provider["id"])).or(only_key)
}

fn has_credentials(url: &str) -> bool {
    let is_key = |(name, value): (&str, &str)| {
        !value.contains("{{") && is_credential(name, value, Place::Envelope)
    };
    let (address, query) = url.split_once('?').unwrap_or((url, ""));
    address.contains('@') || query.split('&').filter_map(|pair| pair.split_once('=')).any(is_key)
}
