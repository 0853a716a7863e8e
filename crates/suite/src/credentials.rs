//! Tells which parts of a request hold a credential.

const ENDINGS: [&str; 12] = [
    "authorization",
    "authentication",
    "apikey",
    "token",
    "secret",
    "password",
    "passwd",
    "passphrase",
    "cookie",
    "credential",
    "credentials",
    "signature",
];
const LAST_WORDS: [&str; 7] = ["auth", "bearer", "jwt", "pwd", "sig", "csrf", "xsrf"];
/// `token` also means a model's token, or a place in a list.
const HARMLESS_TOKENS: [&str; 9] =
    ["max", "per", "stop", "eos", "bos", "pad", "page", "next", "continuation"];
const SECRET_KEYS: [&str; 9] =
    ["api", "access", "secret", "subscription", "auth", "app", "private", "client", "license"];
const HARMLESS_KEYS: [&str; 5] = ["idempotency", "cache", "sort", "partition", "routing"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Place {
    /// A header, or a parameter of an address.
    Envelope,
    /// Here `key` is an everyday word.
    Body,
}

pub(crate) fn is_credential(name: &str, value: &str, place: Place) -> bool {
    let value = value.trim();
    // Azure Functions takes its key as `code`, which elsewhere names a country or a coupon.
    let is_function_key = place == Place::Envelope && name == "code" && value.len() >= 32;
    !value.is_empty()
        && (is_function_key && !value.contains(' ')
            || names_credential(name, place)
            || looks_like_credential(value))
}

/// Splits `Bearer abc` into `Bearer ` and `abc`. The first part is empty if there is no scheme.
pub(crate) fn split_scheme(value: &str) -> (&str, &str) {
    const SCHEMES: [&str; 7] = ["bearer", "basic", "token", "key", "apikey", "api-key", "bot"];
    match value.split_once(' ') {
        Some((word, rest)) if SCHEMES.iter().any(|it| it.eq_ignore_ascii_case(word)) => {
            value.split_at(value.len() - rest.trim_start().len())
        }
        _ => ("", value),
    }
}

fn names_credential(name: &str, place: Place) -> bool {
    let words = words(name);
    let Some((last, earlier)) = words.split_last() else { return false };
    let before = earlier.last().map_or("", String::as_str);
    match (&**last, place) {
        ("token", _) => !HARMLESS_TOKENS.contains(&before),
        ("key", Place::Envelope) => !HARMLESS_KEYS.contains(&before),
        ("key", Place::Body) => SECRET_KEYS.contains(&before),
        (last, _) => LAST_WORDS.contains(&last) || ENDINGS.iter().any(|end| last.ends_with(end)),
    }
}

/// A bearer token, a JSON web token or a vendor's key, under whatever name.
fn looks_like_credential(value: &str) -> bool {
    let (scheme, rest) = split_scheme(value);
    let is_marked = scheme.trim().eq_ignore_ascii_case("bearer")
        || rest.starts_with("sk-")
        || rest.starts_with("eyJ") && rest.contains('.');
    is_marked && rest.len() >= 16 && !rest.contains(char::is_whitespace)
}

/// The words of `X-Api-Key`, `api_key` or `apiKey`, in small letters.
pub(crate) fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut follows_small = false;
    for c in name.chars() {
        if c.is_ascii_uppercase() && follows_small {
            spaced.push(' ');
        }
        follows_small = c.is_ascii_lowercase();
        spaced.push(if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}
