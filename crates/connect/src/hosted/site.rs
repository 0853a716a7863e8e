//! Where OpenAI's two formats are spoken: at OpenAI, on Azure, or by a compatible server.

use rehearsal_core::ModelSpec;
use reqwest::Url;
use serde_json::Value;

use super::wire::{Header, Page, bearer, below, names_in, with_query};

pub(super) struct Site {
    pub vendor: Vendor,
    root: Url,
    /// Azure's dated addresses name the deployment in the path of a chat completion.
    deployment: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Vendor {
    OpenAi,
    Azure,
    OpenRouter,
    Other,
}

impl Site {
    pub fn at(base: &Url) -> Self {
        let vendor = match base.host_str().unwrap_or_default() {
            "openrouter.ai" => Vendor::OpenRouter,
            host if host.ends_with(".openai.com") => Vendor::OpenAi,
            _ => Vendor::Other,
        };
        Self { vendor, root: base.clone(), deployment: None }
    }

    /// `base` is the resource's address, or any longer one that Azure's portal shows.
    pub fn azure(spec: &ModelSpec, base: &Url) -> Self {
        let in_url = base.query_pairs().next().map(|(_, version)| version.into_owned());
        let version = spec.api_version.clone().or(in_url);
        let path = format!("{}/", base.path());
        let (resource, rest) = path.rsplit_once("/openai/").unwrap_or((base.path(), ""));
        let is_dated = !rest.starts_with("v1/")
            && version.as_ref().is_some_and(|it| it.starts_with(|c: char| c.is_ascii_digit()));

        let mut root = base.clone();
        root.set_query(None);
        let api = if is_dated { "openai" } else { "openai/v1" };
        root.set_path(&format!("{}/{api}", resource.trim_end_matches('/')));
        Self {
            vendor: Vendor::Azure,
            root: with_query(root, "api-version", version.as_deref()),
            deployment: is_dated.then(|| spec.name.clone()),
        }
    }

    pub fn url(&self, name: &str) -> Url {
        below(&self.root, [name])
    }

    pub fn chat_url(&self) -> Url {
        let deployment = self.deployment.iter().flat_map(|name| ["deployments", name]);
        below(&self.root, deployment.chain(["chat", "completions"]))
    }

    pub fn headers(&self, key: Option<&str>) -> Vec<Header> {
        // An Entra token is a JWT, and a resource's key never is.
        let is_token = |key: &str| key.starts_with("eyJ") && key.contains('.');
        match key {
            Some(key) if self.vendor == Vendor::Azure && !is_token(key) => {
                vec![("api-key", key.to_owned())]
            }
            _ => bearer(key),
        }
    }
}

pub(super) fn list_page(answer: &Value) -> Option<Page> {
    // Some servers' list is null when they have no models, and a few send a bare array.
    let names = match answer.get("data").unwrap_or(answer) {
        Value::Array(entries) => names_in(entries, "id"),
        Value::Null if answer.is_object() => Vec::new(),
        _ => return None,
    };
    Some(Page { names, next: None })
}
