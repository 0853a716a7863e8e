use std::path::Path;

use rehearsal_connect::{Environment, keychain};
use rehearsal_core::{ModelSpec, Provider};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::settings::Settings;
use crate::{App, Error, Result};

/// A hosted model that the user has set up, to pick for any role.
///
/// Picking it writes its address into the suite, so that the suite runs the same elsewhere.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Connection {
    pub name: String,
    /// As `PROVIDER:NAME`.
    pub model: String,
    pub base_url: String,
    pub api_key_env: Option<String>,
    /// The system's keychain holds a key for `base_url`.
    pub key_in_keychain: bool,
    pub host: String,
    /// The server runs on this computer.
    pub loopback: bool,
}

/// What the user typed to set up a [`Connection`]. It is not `Debug`, because of the key.
#[derive(Clone, Default, Deserialize, TS)]
pub struct ConnectionDraft {
    pub name: String,
    /// Without one, OpenAI or a server that speaks as it does.
    #[serde(default)]
    pub provider: Option<Provider>,
    /// The model's name on that server.
    pub model: String,
    pub base_url: String,
    pub api_key_env: Option<String>,
    /// Goes to the system's keychain and nowhere else.
    pub api_key: Option<String>,
}

impl ConnectionDraft {
    fn spec(&self) -> ModelSpec {
        ModelSpec {
            base_url: filled(Some(&self.base_url)).map(str::to_owned),
            api_key_env: filled(self.api_key_env.as_deref()).map(str::to_owned),
            ..ModelSpec::new(self.provider.unwrap_or(Provider::OpenAi), self.model.trim())
        }
    }

    fn key(&self) -> Option<&str> {
        filled(self.api_key.as_deref())
    }
}

fn filled(text: Option<&str>) -> Option<&str> {
    text.map(str::trim).filter(|text| !text.is_empty())
}

impl App {
    pub fn connections(&self) -> Result<Vec<Connection>> {
        Ok(self.settings()?.connections)
    }

    /// Where a provider is reached when a connection gives no address.
    pub fn usual_address(&self, provider: Provider) -> Option<String> {
        rehearsal_connect::usual_base_url(provider).map(str::to_owned)
    }

    /// Asks the server for its models, which shows that the address and the key work.
    pub async fn try_connection(&self, draft: &ConnectionDraft) -> Result<Vec<String>> {
        let (environment, network) = (self.environment(None)?, self.network()?);
        let spec = draft.spec();
        Ok(rehearsal_connect::hosted_model_names(&spec, draft.key(), &environment, &network)
            .await?)
    }

    /// Adds the connection, or replaces the one of the same name.
    pub fn save_connection(&self, draft: &ConnectionDraft) -> Result<Connection> {
        let spec = draft.spec();
        if spec.name.is_empty() {
            return Err(Error::input("the connection names no model; pick one or type its name"));
        }
        let usual = rehearsal_connect::usual_base_url(spec.provider).map(str::to_owned);
        let Some(base_url) = spec.base_url.clone().or(usual) else {
            return Err(Error::input(
                "the connection has no address; give one such as https://api.openai.com/v1",
            ));
        };
        let address = rehearsal_connect::address(&base_url)?;
        if let Some(key) = draft.key() {
            keychain::save(&address.url, key)?;
        }
        let has_key = |other: &Connection| other.base_url == address.url && other.key_in_keychain;
        let connection = Connection {
            name: filled(Some(&draft.name)).unwrap_or(&spec.name).to_owned(),
            model: spec.to_string(),
            key_in_keychain: draft.key().is_some() || self.connections()?.iter().any(has_key),
            api_key_env: spec.api_key_env,
            base_url: address.url,
            host: address.host,
            loopback: address.loopback,
        };
        self.replace_connection(&connection.name, Some(connection.clone()))?;
        Ok(connection)
    }

    pub fn remove_connection(&self, name: &str) -> Result<()> {
        self.replace_connection(name, None)
    }

    /// A key leaves the keychain with the last connection that uses it.
    fn replace_connection(&self, name: &str, replacement: Option<Connection>) -> Result<()> {
        let mut unused_key = None;
        self.change_settings(|settings| {
            let connections = &mut settings.connections;
            let old = connections.extract_if(.., |connection| connection.name == name).last();
            connections.extend(replacement);
            unused_key = old.filter(|old| {
                old.key_in_keychain && connections.iter().all(|kept| kept.base_url != old.base_url)
            });
        })?;
        Ok(unused_key.map_or(Ok(()), |old| keychain::forget(&old.base_url))?)
    }

    /// The variables and keys in force for a suite in `folder`.
    pub(crate) fn environment(&self, folder: Option<&Path>) -> Result<Environment> {
        self.settings()?.environment(&self.config().home, folder)
    }
}

impl Settings {
    pub fn environment(&self, home: &Path, folder: Option<&Path>) -> Result<Environment> {
        let folders: Vec<_> = folder.into_iter().chain([Path::new("."), home]).collect();
        let with_key = self.connections.iter().filter(|saved| saved.key_in_keychain);
        let base_urls = with_key.map(|saved| saved.base_url.clone()).collect();
        let environment = Environment::load(&folders).map_err(|error| Error::input(error.message));
        let variables = self.keychain_variables.iter().cloned();
        Ok(environment?.with_keychain(base_urls).with_keychain_variables(variables))
    }
}
