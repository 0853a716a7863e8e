//! From a pasted curl command to an `http` target. No error repeats a value from the command.

mod message;
mod options;
mod secrets;
mod session;
mod slots;
mod words;

use std::fmt;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Map, Value, json};
use url::form_urlencoded;

use crate::credentials::Place;
use crate::keys::METHODS;
use crate::limits::MAX_CURL_BYTES;
use options::Options;
use secrets::Secrets;

const FORM: &str = "application/x-www-form-urlencoded";
/// Headers that a browser adds by itself, or that the connection decides. `Origin` stays, since the
/// server of a chat widget often checks it.
const NOISE: &str = "accept-encoding accept-language cache-control connection content-length dnt \
    host if-modified-since if-none-match pragma priority referer te transfer-encoding \
    upgrade-insecure-requests baggage sentry-trace traceparent tracestate";

#[derive(Clone, PartialEq)]
pub struct Curl {
    /// The value for `target.http`.
    pub http: Value,
    /// Each variable of the environment that it uses, and its value. The value is empty where the
    /// command itself only named a variable.
    pub secrets: Vec<(String, String)>,
}

impl fmt::Debug for Curl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Curl").field("http", &self.http).finish_non_exhaustive()
    }
}

/// Reads a curl command as a browser or a manual gives it. It runs nothing and reads no file.
pub fn from_curl(command: &str) -> Result<Curl, String> {
    if command.len() > MAX_CURL_BYTES {
        return Err(format!("the command is over {} KiB; shorten its body", MAX_CURL_BYTES / 1024));
    }
    let mut options = Options::read(words::split(command)?)?;
    let (address, mut query) = read_url(&mut options)?;
    let mut secrets = Secrets::for_url(&address);
    let address = place_login(&mut options, &mut secrets, address);
    let mut body = read_body(&mut options)?;

    for pair in &mut query {
        let (name, value) = decoded(pair);
        if let Some(replacement) = secrets.replacement(&name, &value, Place::Envelope) {
            set_value(pair, &slots::url_encoded(&replacement));
        }
    }
    let mut headers = Map::new();
    for (name, value) in options.headers.iter().filter(|(name, value)| !is_noise(name, value)) {
        let replacement = secrets.replacement(name, value, Place::Envelope);
        headers.insert(name.clone(), replacement.unwrap_or_else(|| value.clone()).into());
    }
    if let Some(body) = &mut body {
        secrets.take_from_body("", body);
    }
    mark_message(&mut query, body.as_mut());

    let url = if query.is_empty() { address } else { format!("{address}?{}", query.join("&")) };
    let mut http = json!({ "url": url });
    let usual = if body.is_some() { "POST" } else { "GET" };
    let method = options.method.or_else(|| (!options.data.is_empty()).then(|| "POST".into()));
    if let Some(method) = method.filter(|method| method != usual) {
        if !METHODS.contains(&&*method.to_lowercase()) {
            let cure = "copy the request that sends a message";
            return Err(format!("the method must be GET, POST, PUT, PATCH or DELETE; {cure}"));
        }
        http["method"] = method.into();
    }
    if !headers.is_empty() {
        http["headers"] = headers.into();
    }
    if let Some(body) = body {
        http["body"] = body;
    }
    let secrets = secrets.of_request(&http);
    slots::into_templates(&mut http);
    session::mark(&mut http);
    Ok(Curl { http, secrets })
}

/// The address, and apart from it each `name=value` of its query.
fn read_url(options: &mut Options) -> Result<(String, Vec<String>), String> {
    let url = options.url.take().ok_or("the command has no address; copy the whole command")?;
    let url = url.split('#').next().unwrap_or_default().trim();
    let (address, query) = url.split_once('?').unwrap_or((url, ""));
    let address = match address.split_once("://") {
        Some((scheme, _)) if ["http", "https"].contains(&&*scheme.to_lowercase()) => address.into(),
        Some(_) => return Err("the address must start with http or https; change it".into()),
        None if address.split([':', '/']).next().is_some_and(slots::has_slot) => address.into(),
        None => format!("http://{address}"),
    };
    let parts = [query].into_iter().chain(options.query.iter().map(String::as_str));
    let pairs = parts.flat_map(|part| part.split('&')).filter(|pair| !pair.is_empty());
    Ok((address, pairs.map(str::to_owned).collect()))
}

/// Moves a login into a header. One with variables cannot be encoded yet, so the address takes it.
fn place_login(options: &mut Options, secrets: &mut Secrets, address: String) -> String {
    let (scheme, rest) = address.split_at(address.find("://").map_or(0, |at| at + 3));
    let at = rest.split('/').next().and_then(|authority| authority.rfind('@'));
    let written = at.map(|at| decoded(&format!("={}", rest[..at].replace('+', "%2B"))).1);
    let rest = at.map_or(rest, |at| &rest[at + 1..]);
    let Some(login) = options.login.take().or(written) else { return address };
    let (user, password) = login.split_once(':').unwrap_or((&login, ""));
    if slots::has_slot(&login) {
        let is_literal = !password.is_empty() && !slots::has_slot(password);
        let password =
            if is_literal { secrets.keep("password", password) } else { password.into() };
        let (user, password) = (slots::url_encoded(user), slots::url_encoded(&password));
        return format!("{scheme}{user}:{password}@{rest}");
    }
    if options.header("authorization").is_none() {
        let encoded = BASE64_STANDARD.encode(format!("{user}:{password}"));
        options.add_header("Authorization", &format!("Basic {encoded}"));
    }
    format!("{scheme}{rest}")
}

fn read_body(options: &mut Options) -> Result<Option<Value>, String> {
    let data = options.data.join("&");
    let content_type = options.header("content-type").map(str::to_lowercase);
    let says = |word: &str| content_type.as_ref().is_some_and(|it| it.contains(word));
    if data.trim().is_empty() {
        return Ok(None);
    }
    if says("multipart/") || says("xml") {
        let cure = "use the API's JSON form, or write \"body\" yourself";
        return Err(format!("only JSON, forms and plain text can be imported; {cure}"));
    }
    if data.trim_start().starts_with(['{', '[']) || says("json") {
        let body = serde_json::from_str(&data).map_err(|error| {
            let (line, column) = (error.line(), error.column());
            format!("the body is not valid JSON at its line {line}, column {column}; mend it")
        })?;
        // A map under this type would be sent as a form.
        options.headers.retain(|(_, value)| !value.to_lowercase().starts_with(FORM));
        return Ok(Some(body));
    }
    if !(says(FORM) || content_type.is_none() && data.contains('=')) {
        return Ok(Some(slots::slot("message").into()));
    }
    if content_type.is_none() {
        options.add_header("Content-Type", FORM);
    }
    Ok(Some(form_urlencoded::parse(data.as_bytes()).into_owned().collect()))
}

fn mark_message(query: &mut [String], body: Option<&mut Value>) {
    let candidates = query.iter_mut().filter_map(|pair| {
        let (name, value) = decoded(pair);
        Some((message::likelihood(&name, &value)?, pair))
    });
    let in_query = candidates.max_by_key(|(likelihood, _)| *likelihood);
    let is_marked = body.is_some_and(|body| match body {
        Value::String(text) => {
            *text = slots::slot("message");
            true
        }
        _ => message::mark(body, in_query.as_ref().map(|(likelihood, _)| *likelihood)),
    });
    if let Some((_, pair)) = in_query.filter(|_| !is_marked) {
        set_value(pair, &slots::slot("message"));
    }
}

fn decoded(pair: &str) -> (String, String) {
    let pair = pair.replace('&', "%26");
    form_urlencoded::parse(pair.as_bytes()).into_owned().next().unwrap_or_default()
}

fn set_value(pair: &mut String, value: &str) {
    *pair = format!("{}={value}", pair.split('=').next().unwrap_or_default());
}

fn is_noise(name: &str, value: &str) -> bool {
    let name = name.to_ascii_lowercase();
    value.is_empty()
        || name.is_empty()
        || name.starts_with("sec-")
        || NOISE.split(' ').any(|noise| noise == name)
        || name == "authority"
        || name == "accept" && value.ends_with("*/*")
        || name == "user-agent" && value.starts_with("Mozilla/")
}
