//! Keys kept by the operating system, one for each base URL or variable.

use std::thread;

use keyring::{Entry, Error};
use rehearsal_core::{ModelError, ModelErrorKind};
use reqwest::Url;

use crate::destination;
use crate::secret::Secret;

const SERVICE: &str = "Rehearsal";

pub fn save(base_url: &str, key: &str) -> Result<(), ModelError> {
    let url = destination::base_url(base_url, "the server's address")?;
    let key = Secret::new(key, "this form")?;
    with_entry(url.as_str(), |entry| entry.set_password(key.expose()))
}

/// Succeeds when there was no key to forget.
pub fn forget(base_url: &str) -> Result<(), ModelError> {
    let url = destination::base_url(base_url, "the server's address")?;
    with_entry(url.as_str(), |entry| match entry.delete_credential() {
        Err(Error::NoEntry) => Ok(()),
        other => other,
    })
}

pub(crate) fn find(url: &Url) -> Result<Option<String>, ModelError> {
    with_entry(url.as_str(), |entry| match entry.get_password() {
        Err(Error::NoEntry) => Ok(None),
        other => other.map(Some),
    })
}

/// Keeps the value of a variable that suites use as `env.NAME`.
pub fn save_variable(name: &str, value: &str) -> Result<(), ModelError> {
    with_entry(&format!("env.{name}"), |entry| entry.set_password(value.trim()))
}

pub(crate) fn find_variable(name: &str) -> Option<String> {
    with_entry(&format!("env.{name}"), |entry| entry.get_password()).ok()
}

fn with_entry<T: Send>(
    account: &str,
    action: impl FnOnce(Entry) -> keyring::Result<T> + Send,
) -> Result<T, ModelError> {
    // On Linux the keychain blocks on an executor of its own, which must not nest inside Tokio's.
    let work = || Entry::new(SERVICE, account).and_then(action);
    let cause = match thread::scope(|scope| scope.spawn(work).join()) {
        Ok(Ok(value)) => return Ok(value),
        Ok(Err(Error::NoDefaultStore)) => "none is running".to_owned(),
        Ok(Err(error)) => error.to_string(),
        Err(_) => "it failed unexpectedly".to_owned(),
    };
    let message = format!(
        "the system keychain cannot be used ({cause}); put the key in an environment variable or \
         a .env file instead, as OPENAI_API_KEY or under the name that api_key_env gives"
    );
    Err(ModelError::new(ModelErrorKind::Unavailable, message))
}
