//! Offline mode, and what a user has agreed that suites may do.

use rehearsal_connect::{Destination, Network, keychain};

use crate::{App, Error, Event, Forecast, Result, files};

impl App {
    /// By the setting, or for this process alone.
    pub fn is_offline(&self) -> Result<bool> {
        Ok(self.config().offline || self.settings()?.offline)
    }

    /// Switching it on also pauses this process's runs and ends its downloads and chats, whose
    /// connections were allowed under the old setting.
    pub fn set_offline(&self, offline: bool) -> Result<()> {
        let was_offline = self.is_offline()?;
        self.change_settings(|settings| settings.offline = offline)?;
        if offline && !was_offline {
            self.cancel_calls();
            let chats: Vec<_> = crate::lock(&self.shared.chats).keys().cloned().collect();
            chats.iter().for_each(|chat| self.close_chat(chat));
        }
        Ok(())
    }

    /// Remembers that the user agreed to all that the forecast asked.
    pub fn consent(&self, forecast: &Forecast) -> Result<()> {
        let agreed = forecast.consent.iter().map(|asked| files::revision(asked.as_bytes()));
        self.change_settings(|settings| settings.consents.extend(agreed))
    }

    /// Keeps a value in the system's keychain, for suites to use as `env.VARIABLE`.
    pub fn save_secret(&self, variable: &str, value: &str) -> Result<()> {
        let variable = variable.trim();
        if variable.is_empty() || !variable.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
            return Err(Error::input("a variable's name holds only letters, digits and _"));
        }
        keychain::save_variable(variable, value)?;
        self.change_settings(|settings| {
            settings.keychain_variables.insert(variable.to_owned());
        })
    }

    pub(crate) fn network(&self) -> Result<Network> {
        let events = self.shared.events.clone();
        Ok(Network::new(self.is_offline()?).on_wait(move |wait| {
            let waiting =
                Event::Waiting { host: wait.host, seconds: wait.seconds, reason: wait.reason };
            let _ = events.send(waiting);
        }))
    }

    /// Asks before a secret goes anywhere but where the user has set up a connection.
    pub(crate) fn ask_about_secret(
        &self,
        destination: &Destination,
        forecast: &mut Forecast,
    ) -> Result<()> {
        let Some(source) = &destination.key_source else { return Ok(()) };
        let is_set_up = self.connections()?.iter().any(|saved| {
            saved.base_url == destination.url
                && saved
                    .api_key_env
                    .as_ref()
                    .map_or(saved.key_in_keychain && source.contains(' '), |name| name == source)
        });
        if !is_set_up {
            forecast.ask(format!("Send the secret in {source} to {}", destination.host));
        }
        Ok(())
    }

    /// Leaves in a forecast only what the user has not agreed to before.
    pub(crate) fn drop_agreed(&self, forecast: &mut Forecast) -> Result<()> {
        let agreed = self.settings()?.consents;
        forecast.consent.retain(|asked| !agreed.contains(&files::revision(asked.as_bytes())));
        Ok(())
    }
}
