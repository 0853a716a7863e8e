//! Asks a server for its models, page by page.

use std::collections::BTreeSet;
use std::time::Duration;

use rehearsal_core::{ModelError, ModelErrorKind};
use serde_json::Value;
use tokio::time::timeout;

use super::complaint::Complaint;
use super::server::Server;
use super::wire::{Page, Trouble};
use crate::network::read_more;
use crate::retry::{Failure, Retries};
use crate::sse::without_bom;

/// A person is waiting for the list.
const TIMEOUT: Duration = Duration::from_secs(10);
const MAX_PAGES: usize = 100;

pub(super) async fn model_names(server: &Server) -> Result<Vec<String>, ModelError> {
    let (host, key) = (server.endpoint.host(), server.endpoint.key.as_ref());
    let scrub = |name: String| key.map(|key| key.scrub_reply(&name)).unwrap_or(name);
    let mut names = BTreeSet::new();
    let mut next = None;
    for _ in 0..MAX_PAGES {
        let page = page(server, next.as_deref()).await?;
        names.extend(page.names.into_iter().map(scrub));
        next = page.next.filter(|token| !token.is_empty());
        if next.is_none() {
            return match server.wire.when_empty(&host).filter(|_| names.is_empty()) {
                Some(message) => Err(ModelError::new(ModelErrorKind::Unavailable, message)),
                None => Ok(names.into_iter().collect()),
            };
        }
    }
    let message = format!("{host} lists over {MAX_PAGES} pages of models; type the model's name");
    Err(ModelError::new(ModelErrorKind::Malformed, message))
}

async fn page(server: &Server, token: Option<&str>) -> Result<Page, ModelError> {
    let mut retries = Retries::new(&server.network, server.endpoint.host());
    loop {
        let failure = match timeout(TIMEOUT, attempt(server, token)).await {
            Ok(Ok(page)) => return Ok(page),
            Ok(Err(trouble)) => server.failure(trouble),
            Err(_) => Failure::timed_out(&server.endpoint.host(), TIMEOUT),
        };
        retries.wait(failure).await.map_err(|error| server.endpoint.scrub(error))?;
    }
}

async fn attempt(server: &Server, token: Option<&str>) -> Result<Page, Trouble> {
    let mut response = server.send(server.wire.list_url(token), None).await?;
    let mut body = Vec::new();
    while read_more(&mut response, &mut body).await? {}
    let json: Value = serde_json::from_slice(without_bom(&body)).unwrap_or_default();
    Complaint::find_in(&json)?;
    let foreign = || Trouble::Foreign(String::from_utf8_lossy(&body).into_owned());
    server.wire.list_page(&json).ok_or_else(foreign)
}
