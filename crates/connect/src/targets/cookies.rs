//! The cookies of one conversation. Each goes back only to the host that set it.

use std::collections::BTreeMap;

use cookie::Cookie;
use cookie::time::OffsetDateTime;
use rehearsal_core::{ModelError, RequestTemplate};
use reqwest::header::{COOKIE, HeaderValue, SET_COOKIE};
use reqwest::{Request, Response};

use super::template::Uses;
use crate::Environment;
use crate::network::is_loopback;

const MAX_COOKIES: usize = 200;
/// A shorter value is more likely a preference, such as a language, which a reply may well name.
const SHORTEST_SECRET: usize = 16;

/// The single cookies within the variables of a `Cookie` header, any of which a server may echo.
pub(super) fn secrets(
    request: &RequestTemplate,
    env: &Environment,
) -> Result<Vec<String>, ModelError> {
    let headers = request.headers.iter().filter(|(name, _)| name.eq_ignore_ascii_case("cookie"));
    let templates: Vec<_> = headers.map(|(_, template)| template.as_str()).collect();
    let lines = Uses::of_texts(&templates)?.values(env)?;
    let cookies = lines.values().flat_map(|line| Cookie::split_parse(line.as_str())).flatten();
    let values = cookies.map(|cookie| cookie.value().to_owned());
    Ok(values.filter(|value| value.len() >= SHORTEST_SECRET).collect())
}

/// By host, path and name.
#[derive(Default)]
pub(super) struct Cookies(BTreeMap<(String, String, String), Cookie<'static>>);

impl Cookies {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn keep(&mut self, response: &Response) {
        let url = response.url();
        let lines = response.headers().get_all(SET_COOKIE).iter();
        for cookie in lines.filter_map(|line| Cookie::parse(line.to_str().ok()?.to_owned()).ok()) {
            let folder = url.path().rsplit_once('/').map_or("", |(folder, _)| folder);
            let path = cookie.path().filter(|path| path.starts_with('/')).unwrap_or(folder);
            let host = url.host_str().unwrap_or_default();
            let key = (host.into(), path.trim_end_matches('/').into(), cookie.name().into());
            let expired = match cookie.max_age() {
                Some(age) => !age.is_positive(),
                None => cookie.expires_datetime().is_some_and(|at| at <= OffsetDateTime::now_utc()),
            };
            self.0.remove(&key);
            if !expired && self.0.len() < MAX_COOKIES {
                self.0.insert(key, cookie);
            }
        }
    }

    /// They replace any cookies of the same names that the suite wrote.
    pub fn add_to(&self, request: &mut Request) {
        let url = request.url();
        let is_private = url.scheme() == "https" || is_loopback(url);
        let applies = |host: &str, path: &str, cookie: &Cookie| {
            let below = url.path().strip_prefix(path);
            url.host_str() == Some(host)
                && below.is_some_and(|below| below.is_empty() || below.starts_with('/'))
                && (is_private || cookie.secure() != Some(true))
        };
        let kept = self.0.iter().filter(|((host, path, _), cookie)| applies(host, path, cookie));
        let kept: Vec<_> = kept.map(|(_, cookie)| cookie).collect();
        if kept.is_empty() {
            return;
        }
        let written = request.headers().get(COOKIE).map(HeaderValue::as_bytes);
        let written = String::from_utf8_lossy(written.unwrap_or_default());
        let is_replaced =
            |pair: &str| kept.iter().any(|it| pair.split('=').next() == Some(it.name()));
        let pairs = written.split(';').map(str::trim);
        let pairs = pairs.filter(|pair| !pair.is_empty() && !is_replaced(pair)).map(str::to_owned);
        let pairs: Vec<_> = pairs.chain(kept.iter().map(|it| it.stripped().to_string())).collect();
        if let Ok(mut value) = HeaderValue::from_bytes(pairs.join("; ").as_bytes()) {
            value.set_sensitive(true);
            request.headers_mut().insert(COOKIE, value);
        }
    }
}
