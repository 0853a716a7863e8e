//! The values of the environment that a program or a chatbot may repeat, and we must not.

use std::cmp::Reverse;

use rehearsal_core::{ModelError, ModelErrorKind};
use reqwest::Url;

use crate::secret::Secret;

/// A part of an address's path that is this long may be a token, as in a webhook's.
const SHORTEST_TOKEN_IN_PATH: usize = 16;

pub(crate) struct Secrets(Vec<Secret>);

impl Secrets {
    pub fn new<'a>(values: impl IntoIterator<Item = &'a str>) -> Self {
        let mut parts: Vec<_> = values.into_iter().flat_map(secret_parts).collect();
        // One may hold another, and must be removed before it is broken up.
        parts.sort_by_key(|part| Reverse(part.len()));
        Self(parts.iter().filter_map(|part| Secret::new(part, "the environment").ok()).collect())
    }

    pub fn scrub(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, secret| secret.scrub_reply(&text))
    }

    /// As strict as for an error, where even a short key is removed.
    pub fn scrub_raw(&self, text: &str) -> String {
        self.scrub_error(ModelError::new(ModelErrorKind::Malformed, text)).message
    }

    pub fn scrub_error(&self, error: ModelError) -> ModelError {
        self.0.iter().fold(error, |error, secret| secret.scrub_error(error))
    }

    /// How much of a text that is still arriving can be scrubbed without splitting a secret.
    pub fn settled(&self, text: &str) -> usize {
        let held = self.0.iter().map(|secret| secret.unfinished(text)).max().unwrap_or(0);
        let (start, end) = text.split_at(text.len() - held);
        let splits_none = held == 0 || self.scrub(start) + &self.scrub(end) == self.scrub(text);
        if splits_none { start.len() } else { 0 }
    }

    /// Whether `text`, which was read from `raw`, has a secret that scrubbing `raw` would miss.
    pub fn hides_in(&self, text: &str, raw: &str) -> bool {
        let count = |secret: &Secret, text: &str| text.matches(secret.expose()).count();
        self.0.iter().any(|secret| {
            count(secret, text) > count(secret, raw) && secret.scrub_reply(text) != text
        })
    }
}

fn secret_parts(value: &str) -> Vec<String> {
    if let Some(url) = Url::parse(value).ok().filter(Url::has_host) {
        let path = url.path().split('/').filter(|part| part.len() >= SHORTEST_TOKEN_IN_PATH);
        let query = url.query_pairs().map(|(_, value)| value.into_owned());
        return path.chain(url.password()).map(str::to_owned).chain(query).collect();
    }
    // A key is printable ASCII, so anything else is removed stretch by stretch.
    let stretches = value.split(|c: char| !c.is_ascii_graphic() && c != ' ');
    let token = ["Bearer ", "Basic "].iter().find_map(|scheme| value.strip_prefix(scheme));
    stretches.chain(token).map(str::to_owned).collect()
}
