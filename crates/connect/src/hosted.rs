use std::sync::Arc;

use rehearsal_core::{Model, ModelError, ModelSpec, Provider};

use crate::destination::{Endpoint, not_hosted};
use crate::{Environment, Network, openai};

/// The hosted model that `spec` names. No request is made, but a host that is ruled out by
/// offline mode is refused here, before a run starts.
pub fn hosted_model(
    spec: &ModelSpec,
    env: &Environment,
    network: &Network,
) -> Result<Arc<dyn Model>, ModelError> {
    let endpoint = Endpoint::resolve(spec, None, env, Some(network))?;
    match spec.provider {
        Provider::OpenAi => Ok(Arc::new(openai::Chat::new(spec, endpoint, network.clone())?)),
        Provider::Local => Err(not_hosted(spec)),
    }
}

/// The models that the server of `spec` offers, sorted. `key` is one being tried, not yet saved.
pub async fn hosted_model_names(
    spec: &ModelSpec,
    key: Option<&str>,
    env: &Environment,
    network: &Network,
) -> Result<Vec<String>, ModelError> {
    let endpoint = Endpoint::resolve(spec, key, env, Some(network))?;
    let mut names = match spec.provider {
        Provider::OpenAi => openai::model_names(&endpoint, network).await?,
        Provider::Local => return Err(not_hosted(spec)),
    };
    names.sort();
    names.dedup();
    Ok(names)
}
