//! A target's URL. Its server is settled by the suite and the environment, never by a conversation.
//!
//! Errors quote the template, since the address itself may hold a secret.

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;
use rehearsal_core::ModelError;
use reqwest::Url;

use super::rejected;
use super::template::{Escape, SPOKEN, Scope, Uses};
use crate::network::host;

/// The whole address, with a WebSocket's scheme as that of its handshake.
pub(super) fn fill(template: &str, scope: &Scope) -> Result<Url, ModelError> {
    let base = base(template, scope)?;
    let rest = scope.render(split(template).1, Escape::Percent)?;
    let path = rest.split(['?', '#']).next().unwrap_or_default();
    if path.split('/').any(|segment| segment == "." || segment == "..") {
        return Err(rejected(format!(
            "the url {template} cannot carry \".\" or \"..\" as a part of its path; send that \
             value in the query or the body"
        )));
    }
    let joined = match (base.query(), rest.chars().next()) {
        (None, Some('/')) => format!("{}{rest}", base.as_str().trim_end_matches('/')),
        (Some(_), Some('?')) => format!("{base}&{}", &rest[1..]),
        _ => format!("{base}{rest}"),
    };
    Url::parse(&joined).map_err(|_| not_an_address(template))
}

/// The start of the address, which names the server. Values are put into it as they are.
pub(super) fn base(template: &str, scope: &Scope) -> Result<Url, ModelError> {
    let start = split(template).0;
    let uses = Uses::of_texts(&[start])?;
    if let Some(name) = SPOKEN.iter().find(|name| uses.has(name)) {
        return Err(rejected(format!(
            "the url {template} would let `{name}` choose the server; put it after a / or a ?"
        )));
    }
    let start = split_login(start).0;
    let text = scope.render(&start, Escape::Plain)?;
    let (scheme, rest) = text.trim().split_once("://").ok_or_else(|| not_an_address(template))?;
    let scheme = match scheme.to_ascii_lowercase().as_str() {
        "http" | "ws" => "http",
        "https" | "wss" => "https",
        _ => return Err(not_an_address(template)),
    };
    let url = Url::parse(&format!("{scheme}://{rest}")).map_err(|_| not_an_address(template))?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err(rejected(
            "a value in the target's url holds a login; write it in the url itself, as in \
             https://{{ env.BOT_USER }}:{{ env.BOT_PASSWORD }}@{{ env.BOT_HOST }}/chat",
        ));
    }
    Ok(url)
}

/// The `user:password` of an address, encoded for HTTP's Basic scheme. It sees no case's variables,
/// so that its encoding is known as a secret before any conversation starts.
pub(super) fn login(template: &str, scope: &Scope) -> Result<Option<String>, ModelError> {
    let Some(login) = split_login(split(template).0).1 else { return Ok(None) };
    if Uses::of_texts(&[login])?.roots().any(|name| name != "env") {
        return Err(rejected(format!("the login in the url {template} can use only env.NAME")));
    }
    let written = scope.render(login, Escape::Percent)?;
    let colon = if written.contains(':') { "" } else { ":" };
    let plain: Vec<u8> = percent_decode_str(&format!("{written}{colon}")).collect();
    Ok(Some(BASE64_STANDARD.encode(plain)))
}

/// The start of a template without its login, and the login.
fn split_login(start: &str) -> (String, Option<&str>) {
    let parts = start.split_once("://").and_then(|(to, rest)| Some((to, rest.rsplit_once('@')?)));
    match parts {
        Some((scheme, (login, server))) => (format!("{scheme}://{server}"), Some(login)),
        None => (start.to_owned(), None),
    }
}

/// Whether the server depends on a case's variables.
pub(super) fn varies(template: &str) -> bool {
    let is_variable = |name: &str| name != "env" && !SPOKEN.contains(&name);
    Uses::of_texts(&[split(template).0]).is_ok_and(|uses| uses.roots().any(is_variable))
}

/// Whether a value only says where the server is, and so is no secret.
pub(super) fn is_part_of(base: &Url, value: &str) -> bool {
    let place = value.split_once("://").map_or(value, |(_, place)| place).trim_end_matches('/');
    place == host(base)
        || Some(place) == base.host_str()
        || base.port_or_known_default().is_some_and(|port| port.to_string() == place)
}

/// Cuts a template where its own text starts the path or the query.
fn split(template: &str) -> (&str, &str) {
    let template = template.trim();
    let mut at = 0;
    while let Some(next) = template[at..].chars().next() {
        let rest = &template[at..];
        let past = |end: &str| rest.find(end).map_or(rest.len(), |found| found + end.len());
        at += match next {
            '{' if rest.starts_with("{{") => past("}}"),
            '{' if rest.starts_with("{%") => break,
            ':' if rest.starts_with("://") => "://".len(),
            '/' | '?' | '#' => break,
            _ => next.len_utf8(),
        };
    }
    let (start, rest) = template.split_at(at);
    // A block may write anything, so one that comes before the path counts towards the server.
    if rest.starts_with("{%") { (template, "") } else { (start, rest) }
}

fn not_an_address(template: &str) -> ModelError {
    rejected(format!(
        "the url {template} does not give a web address; write it like http://localhost:8000/chat"
    ))
}
