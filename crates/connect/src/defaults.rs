//! The address and the variables that each provider's own tools use.

use rehearsal_core::Provider;

/// What a provider uses when the user names no address or key.
pub(crate) struct Defaults {
    /// Where the service usually is. Each Azure customer has an address of their own.
    pub url: Option<&'static str>,
    pub url_variable: &'static str,
    /// The first that is set holds the key.
    pub key_variables: &'static [&'static str],
}

impl Defaults {
    pub fn of(provider: Provider) -> Option<Self> {
        let (url, url_variable, key_variables): (_, _, &[_]) = match provider {
            Provider::OpenAi => {
                (Some("https://api.openai.com/v1"), "OPENAI_BASE_URL", &["OPENAI_API_KEY"])
            }
            Provider::Azure => {
                (None, "AZURE_OPENAI_ENDPOINT", &["AZURE_OPENAI_API_KEY", "AZURE_OPENAI_AD_TOKEN"])
            }
            Provider::Anthropic => {
                (Some("https://api.anthropic.com/v1"), "ANTHROPIC_BASE_URL", &["ANTHROPIC_API_KEY"])
            }
            Provider::Google => (
                Some("https://generativelanguage.googleapis.com/v1beta"),
                "GOOGLE_GEMINI_BASE_URL",
                &["GEMINI_API_KEY", "GOOGLE_API_KEY"],
            ),
            Provider::Ollama => {
                (Some("http://localhost:11434"), "OLLAMA_HOST", &["OLLAMA_API_KEY"])
            }
            Provider::Local | Provider::Taught | Provider::Command => return None,
        };
        Some(Self { url, url_variable, key_variables })
    }
}

/// The address that a provider's models have when neither a setting nor a variable gives one.
pub fn usual_base_url(provider: Provider) -> Option<&'static str> {
    Defaults::of(provider)?.url
}

/// Spells out an address in a provider's own shorthand: `OLLAMA_HOST` may be `box` or `:8080`.
pub(crate) fn spelled_out(provider: Provider, address: &str) -> String {
    if provider != Provider::Ollama || address.contains("://") {
        return address.to_owned();
    }
    let (host, path) = address.split_once('/').unwrap_or((address, ""));
    let name = if host.starts_with(':') { "localhost" } else { "" };
    let port = if host.contains(':') && !host.ends_with(']') { "" } else { ":11434" };
    format!("http://{name}{host}{port}/{path}")
}
