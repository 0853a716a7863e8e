use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use rehearsal_core::{ModelError, ModelErrorKind};

const MASK: &str = "[key removed]";

/// Local servers take placeholders such as `EMPTY` or `ollama`. Removing those from replies would
/// change the very words that are being tested.
const SHORTEST_IN_REPLIES: usize = 8;
const SHORTEST_IN_ERRORS: usize = 4;
const SHORTEST_IN_BASE64: usize = 16;
const LONGEST_ESCAPE: usize = r"\\u0000".len();

/// A key. It has no `Debug` or `Display`, so it cannot be printed by accident.
pub(crate) struct Secret {
    key: String,
    spellings: Vec<String>,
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
        Ok(Self { key: key.to_owned(), spellings: spellings(key), source: source.to_owned() })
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
        let text = text.as_bytes();
        let longest = |spelling: &String| {
            let most = text.len().min(spelling.len() * LONGEST_ESCAPE);
            (1..=most).rev().find(|length| trace(spelling, &text[text.len() - length..]).runs_out)
        };
        self.spellings.iter().filter_map(longest).max().unwrap_or(0)
    }

    fn scrub(&self, text: &str) -> String {
        self.spellings.iter().fold(text.to_owned(), |text, spelling| mask(&text, spelling))
    }
}

/// The key, and its Base64 for each of the three places at which it can start in a longer text.
fn spellings(key: &str) -> Vec<String> {
    let encoded = (0..3).filter(|_| key.len() >= SHORTEST_IN_BASE64).map(|start| {
        let rest = &key.as_bytes()[start..];
        BASE64_STANDARD.encode(&rest[..rest.len() / 3 * 3])
    });
    std::iter::once(key.to_owned()).chain(encoded).collect()
}

fn mask(text: &str, spelling: &str) -> String {
    let (mut masked, mut copied) = (String::new(), 0);
    for at in 0..text.len() {
        if at >= copied
            && let Some(length) = trace(spelling, &text.as_bytes()[at..]).length
        {
            masked.extend([&text[copied..at], MASK]);
            copied = at + length;
        }
    }
    masked + &text[copied..]
}

/// How a text starts, compared with a spelling.
#[derive(Default)]
struct Trace {
    /// The bytes that hold all of the spelling, if they do.
    length: Option<usize>,
    /// The text ends part of the way through it.
    runs_out: bool,
}

/// Encoders differ in which characters they escape, so each may be plain or escaped.
fn trace(spelling: &str, text: &[u8]) -> Trace {
    let (spelling, mut plain) = (spelling.as_bytes(), 0);
    // This runs at every byte of a reply, and nearly always ends here.
    while plain < spelling.len() && !may_be_escape(&text[plain..]) {
        if text[plain] != spelling[plain] {
            return Trace::default();
        }
        plain += 1;
    }
    let (mut ends, mut runs_out) = (vec![plain], false);
    for &byte in &spelling[plain..] {
        for at in std::mem::take(&mut ends) {
            let rest = &text[at..];
            ends.extend((rest.first() == Some(&byte)).then_some(at + 1));
            for escape in &ESCAPES[usize::from(byte)] {
                if rest.iter().zip(escape.as_bytes()).all(|(a, b)| a.eq_ignore_ascii_case(b)) {
                    runs_out |= rest.len() < escape.len();
                    ends.extend((rest.len() >= escape.len()).then_some(at + escape.len()));
                }
            }
        }
        if ends.is_empty() {
            break;
        }
        ends.sort_unstable();
        ends.dedup();
    }
    Trace { length: ends.last().copied(), runs_out }
}

fn may_be_escape(text: &[u8]) -> bool {
    matches!(
        text,
        [] | [b'%' | b'&']
            | [b'\\' | b'+', ..]
            | [b'%', b'2'..=b'7', ..]
            | [b'&', b'#' | b'a' | b'A', ..]
    )
}

/// Each ASCII character in a URL, in HTML, in JSON, and in JSON that is itself in a JSON string.
static ESCAPES: LazyLock<Vec<Vec<String>>> = LazyLock::new(|| {
    let escapes = |code: u8| {
        let mut escapes = vec![
            format!("%{code:02x}"),
            format!("&#{code};"),
            format!("&#x{code:02x};"),
            format!(r"\u{code:04x}"),
            format!(r"\\u{code:04x}"),
        ];
        match char::from(code) {
            c @ ('/' | '"' | '\\') => {
                escapes.extend((1..=3).map(|n| format!("{}{c}", r"\".repeat(n))))
            }
            ' ' => escapes.push("+".to_owned()),
            '&' => escapes.push("&amp;".to_owned()),
            _ => {}
        }
        escapes
    };
    (0..128).map(escapes).collect()
});
