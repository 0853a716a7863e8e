use rehearsal_core::{ModelError, ModelErrorKind, ModelSpec};
use reqwest::Url;

use crate::defaults::{Defaults, spelled_out};
use crate::network::{host, is_loopback};
use crate::secret::Secret;
use crate::{Environment, Network, keychain};

/// Where a hosted model's requests go, for telling the user before any is sent.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Destination {
    /// The base URL.
    pub url: String,
    /// With its port, unless that is the usual one.
    pub host: String,
    pub loopback: bool,
    /// The name of the variable that holds the key, or "the system keychain".
    pub key_source: Option<String>,
}

/// Works out the address and finds the key, without using the network.
pub fn destination(spec: &ModelSpec, env: &Environment) -> Result<Destination, ModelError> {
    let Endpoint { base, key } = Endpoint::resolve(spec, None, env, None)?;
    Ok(Destination { key_source: key.map(|key| key.source), ..Destination::at(&base) })
}

/// Where a base URL leads, before there is a key for it.
pub fn address(url: &str) -> Result<Destination, ModelError> {
    Ok(Destination::at(&base_url(url, "the address")?))
}

impl Destination {
    fn at(base: &Url) -> Self {
        let (url, loopback) = (base.to_string(), is_loopback(base));
        Self { url, host: host(base), loopback, key_source: None }
    }
}

/// A server and the key to it.
pub(crate) struct Endpoint {
    pub base: Url,
    pub key: Option<Secret>,
}

impl Endpoint {
    /// `network` is asked first, so that nobody is sent to find a key for a forbidden host.
    pub fn resolve(
        spec: &ModelSpec,
        tried_key: Option<&str>,
        env: &Environment,
        network: Option<&Network>,
    ) -> Result<Self, ModelError> {
        let defaults = &Defaults::of(spec.provider).ok_or_else(|| not_hosted(spec))?;
        let usual = defaults.url.map(|url| base_url(url, "base_url")).transpose()?;
        let base = match (&spec.base_url, env.get(defaults.url_variable), &usual) {
            (Some(url), ..) => base_url(url, &format!("the base_url of {spec}"))?,
            (None, Some(url), _) => {
                base_url(&spelled_out(spec.provider, url), defaults.url_variable)?
            }
            (None, None, Some(usual)) => usual.clone(),
            (None, None, None) => {
                let message = format!(
                    "{spec} has no address; set its base_url, or {}, to one like \
                     https://RESOURCE.openai.azure.com",
                    defaults.url_variable
                );
                return Err(ModelError::new(ModelErrorKind::Rejected, message));
            }
        };
        if let Some(network) = network {
            network.permit(&base)?;
        }
        let key = match tried_key.filter(|key| !key.trim().is_empty()) {
            Some(key) => Some(Secret::new(key, "this form")?),
            None => find_key(spec, &base, defaults, env)?,
        };
        let is_vendor = usual.is_none_or(|usual| usual.host_str() == base.host_str());
        if key.is_none() && is_vendor && !is_loopback(&base) {
            let message = format!(
                "{spec} needs a key for {}; set {} in the environment or in a .env file, or save \
                 a key on the app's Models screen",
                host(&base),
                defaults.key_variables[0]
            );
            return Err(ModelError::new(ModelErrorKind::Unavailable, message));
        }
        Ok(Self { base, key })
    }

    pub fn host(&self) -> String {
        host(&self.base)
    }

    pub fn scrub(&self, error: ModelError) -> ModelError {
        match &self.key {
            Some(key) => key.scrub_error(error),
            None => error,
        }
    }
}

fn find_key(
    spec: &ModelSpec,
    base: &Url,
    defaults: &Defaults,
    env: &Environment,
) -> Result<Option<Secret>, ModelError> {
    let variable = |name: &str| env.get(name).map(|key| Secret::new(key, name));
    if let Some(name) = &spec.api_key_env {
        return variable(name).unwrap_or_else(|| Err(unset(spec, name))).map(Some);
    }
    let saved = if env.is_in_keychain(base.as_str()) { keychain::find(base) } else { Ok(None) };
    let usual = || defaults.key_variables.iter().find_map(|name| variable(name));
    match saved {
        Ok(Some(key)) => Secret::new(&key, "the system keychain").map(Some),
        Ok(None) => usual().transpose(),
        // A terminal often cannot reach the keychain that the desktop can.
        Err(locked) => usual().unwrap_or(Err(locked)).map(Some),
    }
}

fn unset(spec: &ModelSpec, name: &str) -> ModelError {
    // People paste the key itself here, which must not be repeated.
    let is_name = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && (name.len() <= 24 || !name.contains(|c: char| c.is_ascii_lowercase()));
    let message = if is_name {
        format!(
            "{spec} takes its key from {name}, which is not set; set it in the environment or in \
             a .env file"
        )
    } else {
        format!(
            "the api_key_env of {spec} must be the name of a variable, such as MY_API_KEY; put \
             the key itself in that variable or in a .env file"
        )
    };
    ModelError::new(ModelErrorKind::Unavailable, message)
}

pub(crate) fn not_hosted(spec: &ModelSpec) -> ModelError {
    ModelError::new(ModelErrorKind::Rejected, format!("{spec} runs here, not on a server"))
}

/// Reads a base URL into one spelling. Errors name its `origin`, since the text may hold a secret.
pub(crate) fn base_url(text: &str, origin: &str) -> Result<Url, ModelError> {
    let refuse =
        |problem: &str| ModelError::new(ModelErrorKind::Rejected, format!("{origin} {problem}"));
    let web = Url::parse(text.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let Some(mut url) = web else {
        return Err(refuse("is not a web address; write it like http://localhost:8000/v1"));
    };
    let has_login = !url.username().is_empty() || url.password().is_some();
    if has_login || url.query_pairs().any(|(name, _)| name != "api-version") {
        return Err(refuse(
            "holds a login or a query, which would be stored with each run; remove it, and name \
             the key's variable with api_key_env",
        ));
    }
    let path = url.path().trim_end_matches('/').trim_end_matches("/chat/completions").to_owned();
    url.set_path(&path);
    url.set_fragment(None);
    Ok(url)
}
