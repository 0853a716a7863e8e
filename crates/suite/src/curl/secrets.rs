//! Takes the credentials out of a request, and names a variable for each.

use serde_json::Value;
use url::{Host, Url};

use super::slots;
use crate::credentials::{self, Place};

pub struct Secrets {
    /// From the host, so that two chatbots' keys do not share a variable.
    prefix: String,
    found: Vec<(String, String)>,
}

impl Secrets {
    pub fn for_url(url: &str) -> Self {
        let words = match Url::parse(url).ok().as_ref().and_then(Url::host) {
            Some(Host::Domain(name)) if name != "localhost" => credentials::words(name),
            _ => Vec::new(),
        };
        let prefix = Some(words.join("_")).filter(|prefix| slots::is_name(prefix));
        Self { prefix: prefix.unwrap_or_else(|| "chatbot".into()), found: Vec::new() }
    }

    /// What to write in place of a value, if it is a credential.
    pub fn replacement(&mut self, name: &str, value: &str, place: Place) -> Option<String> {
        if slots::has_slot(value) || !credentials::is_credential(name, value, place) {
            return None;
        }
        let (scheme, secret) = credentials::split_scheme(value.trim());
        // Manuals often put a variable in single quotes, where a shell would not expand it.
        let variable = secret.strip_prefix('$').map(|name| name.trim_matches(['{', '}']));
        let variable = variable.filter(|it| slots::is_name(it) && *it == it.to_uppercase());
        let slot = variable.map_or_else(|| self.keep(name, secret), slots::variable);
        Some(format!("{scheme}{slot}"))
    }

    pub fn take_from_body(&mut self, name: &str, value: &mut Value) {
        let text = match value {
            Value::Array(items) => {
                return items.iter_mut().for_each(|item| self.take_from_body(name, item));
            }
            Value::Object(map) => {
                return map.iter_mut().for_each(|(name, value)| self.take_from_body(name, value));
            }
            Value::String(text) => text.clone(),
            Value::Number(number) => number.to_string(),
            Value::Null | Value::Bool(_) => return,
        };
        if let Some(replacement) = self.replacement(name, &text, Place::Body) {
            *value = replacement.into();
        }
    }

    /// The slot of a variable that holds the secret.
    pub fn keep(&mut self, name: &str, secret: &str) -> String {
        if let Some((variable, _)) = self.found.iter().find(|(_, known)| known == secret) {
            return slots::variable(variable);
        }
        let mut words = credentials::words(name);
        words.retain(|word| word != "x");
        words.insert(0, self.prefix.clone());
        let stem = words.join("_").to_uppercase();
        let is_taken = |variable: &str| self.found.iter().any(|(known, _)| known == variable);
        let (mut variable, mut number) = (stem.clone(), 1);
        while is_taken(&variable) {
            number += 1;
            variable = format!("{stem}_{number}");
        }
        let slot = slots::variable(&variable);
        self.found.push((variable, secret.to_owned()));
        slot
    }

    /// Every variable that the request uses, with its value if the command gave one.
    pub fn of_request(self, request: &Value) -> Vec<(String, String)> {
        let mut used: Vec<(String, String)> = Vec::new();
        for name in slots::variables(&request.to_string()) {
            if used.iter().all(|(known, _)| known != name) {
                let found = self.found.iter().find(|(known, _)| known == name);
                used.push(found.cloned().unwrap_or_else(|| (name.to_owned(), String::new())));
            }
        }
        used
    }
}
