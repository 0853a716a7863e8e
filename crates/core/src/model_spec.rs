use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// Which model plays a role, and the settings that the user chose for it. It holds no secret.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct ModelSpec {
    pub provider: Provider,
    pub name: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base_url: Option<String>,
    /// The name of the environment variable that holds the key.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub api_key_env: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub temperature: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub top_p: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_tokens: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reasoning_effort: Option<String>,
    /// Seconds that one hosted call may take.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timeout: Option<f64>,
    /// For `openai` and `azure`, which of their two formats to speak.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub api: Option<Api>,
    /// For `azure`, the dated version that its older addresses need.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub api_version: Option<String>,
    /// For `ollama`, the window in tokens.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub context_length: Option<u32>,
    /// For `command`, the program and its arguments. Without it, the name is split into words.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub command: Option<Vec<String>>,
}

impl ModelSpec {
    pub fn new(provider: Provider, name: impl Into<String>) -> Self {
        Self {
            provider,
            name: name.into(),
            base_url: None,
            api_key_env: None,
            temperature: None,
            top_p: None,
            max_tokens: None,
            reasoning_effort: None,
            timeout: None,
            api: None,
            api_version: None,
            context_length: None,
            command: None,
        }
    }

    /// Another model of the same provider is asked for on the same server, unless it names one.
    pub fn share_server(&mut self, other: &Self) {
        if self.provider == other.provider && self.base_url.is_none() {
            self.base_url.clone_from(&other.base_url);
            self.api_key_env = self.api_key_env.take().or_else(|| other.api_key_env.clone());
            self.api = self.api.or(other.api);
            self.api_version = self.api_version.take().or_else(|| other.api_version.clone());
        }
    }

    /// Why it cannot play any role but the judge's, if it cannot.
    pub fn only_judges(&self) -> Option<String> {
        (self.provider == Provider::Taught)
            .then(|| format!("{self} can only judge; name a local or a hosted model for this role"))
    }
}

impl fmt::Display for ModelSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.provider.as_str(), self.name)
    }
}

impl FromStr for ModelSpec {
    type Err = String;

    /// Reads `PROVIDER:NAME`. The name may hold further colons.
    fn from_str(text: &str) -> Result<Self, String> {
        let Some((provider, name)) = text.trim().split_once(':') else {
            return Err(format!(
                "the model \"{text}\" names no provider; write it as local:{text} or openai:{text}"
            ));
        };
        let named = |known: &&Provider| known.as_str().eq_ignore_ascii_case(provider.trim());
        let Some(&provider) = Provider::ALL.iter().find(named) else {
            let known: Vec<_> = Provider::ALL.iter().map(|known| known.as_str()).collect();
            return Err(format!("no provider \"{provider}\"; use one of {}", known.join(", ")));
        };
        match name.trim() {
            "" => Err(format!("\"{text}\" names no model; add the model's name after the colon")),
            name => Ok(Self::new(provider, name)),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Provider {
    Local,
    /// OpenAI, or any server that speaks its Chat Completions format.
    OpenAi,
    Azure,
    Anthropic,
    Google,
    Ollama,
    /// The user's own program, which speaks as a command target does.
    Command,
    /// A local model that was taught from labels. It can only judge.
    Taught,
}

impl Provider {
    pub const ALL: &[Self] = &[
        Self::Local,
        Self::OpenAi,
        Self::Azure,
        Self::Anthropic,
        Self::Google,
        Self::Ollama,
        Self::Command,
        Self::Taught,
    ];

    /// Whether its models run in our own engine, and so are free and private.
    pub fn is_local(self) -> bool {
        matches!(self, Self::Local | Self::Taught)
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Local => "local",
            Self::OpenAi => "openai",
            Self::Azure => "azure",
            Self::Anthropic => "anthropic",
            Self::Google => "google",
            Self::Ollama => "ollama",
            Self::Command => "command",
            Self::Taught => "taught",
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Api {
    #[default]
    ChatCompletions,
    Responses,
}
