//! Turns a request's templates into what is sent.

use rehearsal_core::{ModelError, RequestTemplate, as_text, sole_expression};
use reqwest::header::{AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use reqwest::{Method, Request};
use serde::de::IgnoredAny;
use serde_json::{Deserializer, Value};

use super::template::{Escape, Scope, percent_encode};
use super::{address, rejected};

const JSON: &str = "application/json";
const FORM: &str = "application/x-www-form-urlencoded";
const TEXT: &str = "text/plain; charset=utf-8";

pub(super) fn build(template: &RequestTemplate, scope: &Scope) -> Result<Request, ModelError> {
    let method = Method::from_bytes(template.method.as_bytes()).map_err(|_| {
        rejected(format!("\"{}\" is not an HTTP method; use POST or GET", template.method))
    })?;
    let mut request = Request::new(method, address::fill(&template.url, scope)?);
    let mut headers = headers(&template.headers, scope)?;
    if let Some(login) = address::login(&template.url, scope)? {
        let mut value = HeaderValue::try_from(format!("Basic {login}")).expect("it is ASCII");
        value.set_sensitive(true);
        headers.entry(AUTHORIZATION).or_insert(value);
    }
    if let Some(template) = &template.body {
        let declared = headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
        let (text, kind) = body(template, declared.map(str::to_ascii_lowercase).as_deref(), scope)?;
        headers.entry(CONTENT_TYPE).or_insert(HeaderValue::from_static(kind));
        *request.body_mut() = Some(text.into());
    }
    *request.headers_mut() = headers;
    Ok(request)
}

/// A body or a frame, and the content type that suits it.
pub(super) fn body(
    template: &Value,
    content_type: Option<&str>,
    scope: &Scope,
) -> Result<(String, &'static str), ModelError> {
    let says = |word: &str| content_type.is_some_and(|kind| kind.contains(word));
    if let Some(text) = template.as_str().filter(|text| sole_expression(text).is_none()) {
        let (escape, kind) = if says(FORM) {
            (Escape::Percent, FORM)
        } else if says("json") || looks_like_json(text) {
            (Escape::Json, JSON)
        } else {
            (Escape::Plain, TEXT)
        };
        let filled = scope.render(text, escape)?;
        let mut values = Deserializer::from_str(&filled).into_iter::<IgnoredAny>();
        if escape == Escape::Json && values.any(|value| value.is_err()) {
            return Err(rejected(
                "the target's body is not JSON once it is filled in; put each text in quotes, as in \
                 \"{{ message }}\", or write the body as a map",
            ));
        }
        return Ok((filled, kind));
    }
    Ok(match scope.fill(template)? {
        Value::Object(fields) if says(FORM) => {
            let pair = |(name, value): (&String, &Value)| {
                format!("{}={}", percent_encode(name), percent_encode(&as_text(value)))
            };
            (fields.iter().map(pair).collect::<Vec<_>>().join("&"), FORM)
        }
        Value::String(text) if !says("json") => (text, TEXT),
        value => (value.to_string(), JSON),
    })
}

fn looks_like_json(text: &str) -> bool {
    let inside = text.trim_start_matches(|c: char| c == '[' || c.is_whitespace());
    inside.strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with('"'))
}

fn headers(templates: &[(String, String)], scope: &Scope) -> Result<HeaderMap, ModelError> {
    let mut headers = HeaderMap::new();
    for (name, template) in templates {
        let header = HeaderName::try_from(name).map_err(|_| {
            rejected(format!("\"{name}\" cannot name a header; use letters, digits and hyphens"))
        })?;
        let text = scope.render(template, Escape::Plain)?;
        let mut value = HeaderValue::from_bytes(text.as_bytes()).map_err(|_| {
            rejected(format!(
                "the header {name} would hold a line break or a control character, which no \
                 header can carry; send that value in the body, or add `| urlencode` to it"
            ))
        })?;
        value.set_sensitive(true);
        headers.append(header, value);
    }
    Ok(headers)
}
