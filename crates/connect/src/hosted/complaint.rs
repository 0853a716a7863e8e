//! Reads what a server says went wrong, and decides whether it will pass.

use std::time::Duration;

use rehearsal_core::{ModelError, ModelErrorKind};
use reqwest::Response;
use serde_json::Value;

use super::server::Server;
use super::wire::{Cure, Trouble, items_of};
use crate::defaults::Defaults;
use crate::network::read_more;
use crate::retry::{self, Failure, Pace, Setback};

const MAX_QUOTED_CHARACTERS: usize = 400;

/// Codes and phrases that mean a spent quota, whatever status they come with.
const SPENT: &[&str] = &[
    "insufficient_quota",
    "credit_balance_exhausted",
    "organization_usage_limit_exceeded",
    "organization_spend_limit_exceeded",
    "project_spend_limit_exceeded",
    "billing_error",
    "enforced_spend_limit_reached",
    "credit balance is too low",
    "specified api usage limits",
    "specified workspace api usage limits",
];

const OVERFLOW: &[&str] = &[
    "context_length_exceeded",
    "exceed_context_size",
    "context length",
    "context size",
    "context window",
    "prompt is too long",
    "input token count",
    "request_too_large",
];

const UNSUPPORTED: &[&str] = &[
    "must alternate",
    "unsupported",
    "not support",
    "n't support",
    "not implemented",
    "not allowed",
    "not permitted",
    "not available",
    "unknown",
    "unrecogni",
    "unexpected keyword",
    "deprecated",
    "instead",
    "disabled",
];

pub(super) struct Complaint {
    /// For an error inside a successful response, the status that it stands for.
    status: u16,
    within_success: bool,
    message: String,
    /// The error's `type` and `code`, and the codes in its details.
    labels: Vec<String>,
    param: Option<String>,
    wait: Option<Duration>,
    should_retry: Option<bool>,
    raw: String,
}

impl Complaint {
    pub async fn read(mut response: Response) -> Self {
        // The status is worth reporting even if the body breaks off.
        let mut body = Vec::new();
        while let Ok(true) = read_more(&mut response, &mut body).await {}
        let raw = String::from_utf8_lossy(&body).into_owned();
        let mut complaint = Self::parse(Some(response.status().as_u16()), raw);
        let headers = response.headers();
        complaint.wait = retry::wait_hint(headers).or(complaint.wait);
        complaint.should_retry =
            headers.get("x-should-retry").and_then(|value| value.to_str().ok()?.parse().ok());
        complaint
    }

    /// Fails if a successful response, or one event of it, holds an error.
    pub fn find_in(json: &Value) -> Result<(), Trouble> {
        if Self::is_in(json) { Err(Self::within_success(json.to_string()).into()) } else { Ok(()) }
    }

    fn is_in(json: &Value) -> bool {
        let json = json.get(0).unwrap_or(json);
        let choice = &json["choices"][0];
        let is_set = |error: &Value| !(error.is_null() || error == false || error == "");
        is_set(&json["error"])
            || is_set(&choice["error"])
            || json["object"] == "error"
            || json["type"] == "error"
            || matches!(choice["finish_reason"].as_str(), Some("error" | "abort"))
    }

    pub fn within_success(raw: String) -> Self {
        Self::parse(None, raw)
    }

    fn parse(status: Option<u16>, raw: String) -> Self {
        let json: Value = serde_json::from_str(&raw).unwrap_or_default();
        // Google wraps the error in an array, and older vLLM servers do not wrap it at all.
        let json = json.get(0).unwrap_or(&json);
        let wrapped = [&json["error"], &json["choices"][0]["error"]];
        let error = wrapped.into_iter().find(|error| !error.is_null()).unwrap_or(json);
        let text = |field: &str| error[field].as_str().map(str::to_owned);
        let codes = [&error["type"], &error["code"], &error["details"]["error_code"]];
        let reasons = items_of(&error["details"]).iter().map(|detail| &detail["reason"]);
        let labels = codes.into_iter().chain(reasons).filter_map(Value::as_str);
        let labels: Vec<_> = labels.map(str::to_lowercase).collect();
        let mut details = items_of(&error["details"]).iter();
        Self {
            status: status.unwrap_or_else(|| implied_status(error, &labels)),
            within_success: status.is_none(),
            message: describe(error).unwrap_or_else(|| raw.clone()),
            labels,
            param: text("param").filter(|param| !param.is_empty()),
            wait: details
                .find_map(|d| retry::seconds(d["retryDelay"].as_str()?.strip_suffix('s')?)),
            should_retry: None,
            raw,
        }
    }

    /// Whether the request was refused, and one of `words` is named as the cause.
    pub fn blames(&self, words: &[&str]) -> bool {
        // Some servers report a parameter that they lack as a failure of their own.
        let refused = matches!(self.status, 400 | 403 | 422)
            || (matches!(self.status, 500 | 501) && self.is_unsupported());
        let text = self.param.as_ref().filter(|p| *p != "messages").unwrap_or(&self.message);
        let text = text.to_lowercase();
        let in_word = |c: char| c.is_alphanumeric() || c == '_';
        let is_named = |word: &&str| {
            text.match_indices(word).any(|(at, _)| {
                !text[..at].ends_with(in_word) && !text[at + word.len()..].starts_with(in_word)
            })
        };
        refused && words.iter().any(is_named)
    }

    /// Whether it is about a feature as such, and not about the value given.
    pub fn is_unsupported(&self) -> bool {
        self.mentions(UNSUPPORTED)
    }

    /// Whether the prompt is longer than the model's window.
    pub fn is_overflow(&self) -> bool {
        self.status != 429 && self.mentions(OVERFLOW)
    }

    /// Whether it says that `thing` was not found, and not merely the address.
    pub fn is_missing(&self, thing: &str) -> bool {
        self.status == 404 && self.mentions(&[thing])
    }

    fn mentions(&self, phrases: &[&str]) -> bool {
        let text = format!("{} {}", self.labels.join(" "), self.message.to_lowercase());
        phrases.iter().any(|phrase| text.contains(phrase))
    }

    fn passes(&self) -> bool {
        self.should_retry.unwrap_or(matches!(self.status, 408 | 409 | 429 | 500..))
    }

    fn cure(&self, server: &Server, setting: Option<&str>) -> Cure {
        use ModelErrorKind::{Rejected, Transport, Unavailable};
        // Gemini answers a bad key with 400, and a missing one with 403.
        let is_about_key = self.status == 401
            || self.mentions(&["api_key_invalid", "api key not valid", "unregistered callers"]);
        match (self.status, setting, &server.endpoint.key) {
            _ if self.is_spent() => (
                Unavailable,
                "the quota or credit is spent, so add more or choose another model".to_owned(),
            ),
            (.., Some(key)) if is_about_key => {
                (Unavailable, format!("check the key in {}", key.source))
            }
            (.., None) if is_about_key => {
                let usual = Defaults::of(server.spec.provider).map(|it| it.key_variables[0]);
                let usual = usual.unwrap_or("a key");
                let cure = format!("set {usual} or name a variable with api_key_env");
                (Unavailable, format!("no key was sent, so {cure}"))
            }
            (_, Some(setting), _) => {
                (Rejected, format!("change or remove the model's {setting} setting"))
            }
            _ if self.is_overflow() => {
                (Rejected, "shorten the conversation, or use a larger context window".to_owned())
            }
            (400, ..) if self.mentions(&["content_filter"]) => {
                (Rejected, "the prompt was filtered, so review the content filter".to_owned())
            }
            (429, ..) => (Transport, "lower the concurrency or try later".to_owned()),
            _ if self.passes() || self.status >= 500 => (Transport, "try again later".to_owned()),
            (404 | 405, ..) => {
                (Rejected, format!("check the model's name, and {}", server.base_url()))
            }
            _ => (Rejected, "check the model's name and settings".to_owned()),
        }
    }

    /// `setting` is the user's setting that the complaint is about, if any.
    pub fn into_failure(self, server: &Server, setting: Option<&str>) -> Failure {
        let (endpoint, passes) = (&server.endpoint, self.passes());
        let own = server.wire.cure(&self, &server.spec);
        let (kind, cure) = own.unwrap_or_else(|| self.cure(server, setting));

        // Scrubbed before it is shortened, or a cut could leave most of the key behind.
        let said = endpoint.scrub(ModelError::new(kind, self.message)).message;
        let answered = match self.within_success {
            true => "reported an error".to_owned(),
            false => format!("answered with status {}", self.status),
        };
        let message = format!("{} {answered}{}; {cure}", endpoint.host(), quote(&said));
        let error = ModelError::new(kind, message).with_raw(self.raw);
        if kind != ModelErrorKind::Transport || !passes {
            return Failure::Lasting(error);
        }
        let (reason, pace) = match self.status {
            429 => ("rate limited".to_owned(), Pace::RateLimited),
            529 => ("overloaded".to_owned(), Pace::RateLimited),
            _ => (answered, Pace::Soon),
        };
        Failure::Passing(Setback { error, reason, pace: self.wait.map_or(pace, Pace::After) })
    }

    fn is_spent(&self) -> bool {
        let daily = self.raw.contains("quotaId")
            && (self.raw.contains("PerDay") || self.raw.contains("Daily"));
        self.status == 402 || self.mentions(SPENT) || (self.status == 429 && daily)
    }
}

fn implied_status(error: &Value, labels: &[String]) -> u16 {
    let code = &error["code"];
    let number = code.as_u64().or_else(|| code.as_str()?.parse().ok());
    let labelled = |word: &str| labels.iter().any(|label| label.contains(word));
    match number {
        Some(status @ 400..600) => status as u16,
        _ if labelled("invalid_api_key") || labelled("authentication") => 401,
        _ if labelled("rate_limit") || labelled("slow_down") => 429,
        _ if labelled("overloaded") => 529,
        _ if labelled("permission") => 403,
        _ if labelled("not_found") => 404,
        _ if labelled("invalid_") || labelled("unsupported") || labelled("context") => 400,
        _ => 500,
    }
}

fn describe(error: &Value) -> Option<String> {
    match error {
        Value::String(text) => Some(text.clone()),
        // FastAPI lists problems, each beside a copy of our request that must not be read as blame.
        Value::Array(problems) => {
            let problem = |p: &Value| Some(format!("{} at {}", p["msg"].as_str()?, p["loc"]));
            Some(problems.iter().map(problem).collect::<Option<Vec<_>>>()?.join("; "))
        }
        Value::Object(fields) => {
            let own = ["message", "detail"].iter().find_map(|name| describe(fields.get(*name)?))?;
            // OpenRouter keeps the upstream provider's words apart from its own.
            Some(match error["metadata"]["raw"].as_str() {
                Some(upstream) => format!("{own}: {upstream}"),
                None => own,
            })
        }
        _ => None,
    }
}

/// The server's words on one short line, free of anything that a terminal would act on.
fn quote(said: &str) -> String {
    let words = said.split(|c: char| c.is_whitespace() || c.is_control()).filter(|w| !w.is_empty());
    let mut characters = words.flat_map(|word| [' '].into_iter().chain(word.chars())).skip(1);
    let line: String = characters.by_ref().take(MAX_QUOTED_CHARACTERS).collect();
    match characters.next() {
        _ if line.is_empty() => line,
        Some(_) => format!(": \"{line}…\""),
        None => format!(": \"{line}\""),
    }
}
