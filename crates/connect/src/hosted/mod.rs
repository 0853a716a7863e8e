//! Models behind a provider's API.
//!
//! [`model`] holds the one call loop, and [`response`] the one way to read an answer. A provider
//! is a [`Wire`]: it says where a request goes, how it is written and what the answer's parts mean.

mod anthropic;
mod chat;
mod complaint;
mod concession;
mod draft;
mod google;
mod history;
mod listing;
mod model;
mod ollama;
mod response;
mod responses;
mod schema;
mod server;
mod site;
mod wire;

use std::sync::Arc;

use rehearsal_core::{Api, Model, ModelError, ModelSpec, Provider};
use reqwest::Url;

use self::server::Server;
use self::wire::Wire;
use crate::destination::{Endpoint, not_hosted};
use crate::{Environment, Network};

/// The hosted model that `spec` names. No request is made, but a host that is ruled out by
/// offline mode is refused here, before a run starts.
pub fn hosted_model(
    spec: &ModelSpec,
    env: &Environment,
    network: &Network,
) -> Result<Arc<dyn Model>, ModelError> {
    let server = server(spec, None, env, network)?;
    if spec.provider == Provider::Ollama {
        network.start_gently(server.endpoint.host());
    }
    Ok(Arc::new(model::HostedModel::new(server)?))
}

/// The models that the server of `spec` offers, sorted. `key` is one being tried, not yet saved.
pub async fn hosted_model_names(
    spec: &ModelSpec,
    key: Option<&str>,
    env: &Environment,
    network: &Network,
) -> Result<Vec<String>, ModelError> {
    listing::model_names(&server(spec, key, env, network)?).await
}

fn server(
    spec: &ModelSpec,
    key: Option<&str>,
    env: &Environment,
    network: &Network,
) -> Result<Server, ModelError> {
    let endpoint = Endpoint::resolve(spec, key, env, Some(network))?;
    let wire = wire(spec, &endpoint.base).ok_or_else(|| not_hosted(spec))?;
    Ok(Server { spec: spec.clone(), endpoint, network: network.clone(), wire })
}

fn wire(spec: &ModelSpec, base: &Url) -> Option<Box<dyn Wire>> {
    let openai = |site| -> Box<dyn Wire> {
        match spec.api.unwrap_or_default() {
            Api::ChatCompletions => Box::new(chat::Chat(site)),
            Api::Responses => Box::new(responses::Responses(site)),
        }
    };
    Some(match spec.provider {
        Provider::OpenAi => openai(site::Site::at(base)),
        Provider::Azure => openai(site::Site::azure(spec, base)),
        Provider::Anthropic => Box::new(anthropic::Anthropic::at(base)),
        Provider::Google => Box::new(google::Google::at(base)),
        Provider::Ollama => Box::new(ollama::Ollama::at(base)),
        Provider::Local | Provider::Taught | Provider::Command => return None,
    })
}
