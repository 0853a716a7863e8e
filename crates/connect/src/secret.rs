use rehearsal_core::{ModelError, ModelErrorKind};

const MASK: &str = "[key removed]";

/// Local servers take placeholders such as `EMPTY` or `ollama`. Removing those from replies would
/// change the very words that are being tested.
const SHORTEST_IN_REPLIES: usize = 8;
const SHORTEST_IN_ERRORS: usize = 4;

/// A key. It has no `Debug` or `Display`, so it cannot be printed by accident.
pub(crate) struct Secret {
    key: String,
    /// Where it was found, in words for the user.
    pub source: String,
}

impl Secret {
    pub fn new(key: &str, source: &str) -> Result<Self, ModelError> {
        let key = key.trim();
        if key.is_empty() || !key.chars().all(|c| c.is_ascii_graphic() || c == ' ') {
            let message = format!(
                "the key in {source} is empty, or holds a line break or a character that no key \
                 has; copy it again"
            );
            return Err(ModelError::new(ModelErrorKind::Unavailable, message));
        }
        Ok(Self { key: key.to_owned(), source: source.to_owned() })
    }

    pub fn expose(&self) -> &str {
        &self.key
    }

    pub fn scrub_reply(&self, text: &str) -> String {
        if self.key.len() < SHORTEST_IN_REPLIES { text.to_owned() } else { self.scrub(text) }
    }

    pub fn scrub_error(&self, error: ModelError) -> ModelError {
        if self.key.len() < SHORTEST_IN_ERRORS {
            return error;
        }
        let raw = error.raw.map(|raw| self.scrub(&raw));
        ModelError { kind: error.kind, message: self.scrub(&error.message), raw }
    }

    /// How many bytes at the end of `text` could turn out to be the start of the key.
    pub fn unfinished(&self, text: &str) -> usize {
        let longest = |spelling: &String| {
            (1..spelling.len()).rev().find(|&length| text.ends_with(&spelling[..length]))
        };
        self.spellings().iter().filter_map(longest).max().unwrap_or(0)
    }

    fn scrub(&self, text: &str) -> String {
        let mask = |text: String, spelling: &String| text.replace(spelling, MASK);
        self.spellings().iter().fold(text.to_owned(), mask)
    }

    /// The key as it is, and as a server would write it in JSON or in a URL.
    fn spellings(&self) -> Vec<String> {
        let mut spellings = vec![self.key.clone()];
        let plain = |c: char| c.is_ascii_alphanumeric() || "-_.~".contains(c);
        if !self.key.chars().all(plain) {
            let json = self.key.replace('\\', "\\\\").replace('"', "\\\"");
            let percent = |c| if plain(c) { c.to_string() } else { format!("%{:02X}", c as u32) };
            spellings.extend([json.replace('/', "\\/"), json]);
            spellings.push(self.key.chars().map(percent).collect());
            spellings.dedup();
        }
        spellings
    }
}
