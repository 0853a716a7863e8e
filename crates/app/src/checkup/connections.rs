use std::path::Path;
use std::time::Duration;

use rehearsal_connect::{Environment, Network};
use rehearsal_core::ModelSpec;
use serde::Serialize;
use ts_rs::TS;

use crate::Connection;
use crate::settings::Settings;

const PATIENCE: Duration = Duration::from_secs(20);

/// It leaves out `api_key_env`, where people sometimes paste the key itself.
#[derive(Debug, Clone, Serialize, TS)]
pub struct ConnectionCheck {
    pub name: String,
    pub model: String,
    pub host: String,
    pub key: KeyState,
    /// The name of the variable that holds the key, or "the system keychain".
    pub key_source: Option<String>,
    /// Whether the server listed its models. Nothing if it was not asked.
    pub answered: Option<bool>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum KeyState {
    Present,
    Missing,
    /// None was ever given, and the server may need none.
    NotSet,
}

pub(super) async fn check(
    settings: &Settings,
    home: &Path,
    offline: bool,
    connect: bool,
    problems: &mut Vec<String>,
) -> Vec<ConnectionCheck> {
    // The keychain may ask the user first.
    let environment = tokio::task::block_in_place(|| settings.environment(home, None));
    let environment = environment.map_err(|error| problems.push(error.message)).ok();
    let environment = environment.unwrap_or_else(|| Environment::load(&[]).unwrap_or_default());
    let network = Network::new(offline);
    let mut checks = Vec::new();
    for saved in &settings.connections {
        let network = (connect && (saved.loopback || !offline)).then_some(&network);
        checks.push(check_one(saved, &environment, network));
    }
    let checks = futures::future::join_all(checks).await;
    let note = |(check, problem): (ConnectionCheck, Option<String>)| {
        problems.extend(problem.map(|it| format!("the connection \"{}\": {it}", check.name)));
        check
    };
    checks.into_iter().map(note).collect()
}

async fn check_one(
    saved: &Connection,
    environment: &Environment,
    network: Option<&Network>,
) -> (ConnectionCheck, Option<String>) {
    let mut check = ConnectionCheck {
        name: saved.name.clone(),
        model: saved.model.clone(),
        host: saved.host.clone(),
        key: KeyState::Missing,
        key_source: None,
        answered: None,
    };
    let (spec, key_source) = match tokio::task::block_in_place(|| find_key(saved, environment)) {
        Ok(found) => found,
        Err(problem) => return (check, Some(problem)),
    };
    check.key = if key_source.is_some() { KeyState::Present } else { KeyState::NotSet };
    check.key_source = key_source;
    let Some(network) = network else { return (check, None) };
    let listing = rehearsal_connect::hosted_model_names(&spec, None, environment, network);
    let problem = match tokio::time::timeout(PATIENCE, listing).await {
        Ok(listed) => listed.err().map(|error| error.message),
        Err(_) => Some(format!(
            "{} gave no answer in {} seconds; check the address, and that the server is running",
            saved.host,
            PATIENCE.as_secs()
        )),
    };
    check.answered = Some(problem.is_none());
    (check, problem)
}

/// The model as a suite would name it, and where its key is kept.
fn find_key(
    saved: &Connection,
    environment: &Environment,
) -> Result<(ModelSpec, Option<String>), String> {
    let again = "set it up again on the app's Models screen";
    let model: ModelSpec = saved.model.parse().map_err(|problem| format!("{problem}; {again}"))?;
    let spec = ModelSpec {
        base_url: Some(saved.base_url.clone()),
        api_key_env: saved.api_key_env.clone(),
        ..model
    };
    match rehearsal_connect::destination(&spec, environment).map_err(|it| it.message)?.key_source {
        None if saved.key_in_keychain => {
            Err(format!("its key is no longer in the system keychain; {again}"))
        }
        source => Ok((spec, source)),
    }
}
