use std::error::Error;
use std::fmt;
use std::net::IpAddr;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use rehearsal_core::{ModelError, ModelErrorKind};
use reqwest::header::LOCATION;
use reqwest::{Client, Request, Response, Url, redirect};

use crate::retry::Failure;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// The most that is kept of one answer.
pub(crate) const MAX_REPLY_BYTES: usize = 16 << 20;

/// The one place where HTTP connections are made. Clones share their connections.
#[derive(Clone)]
pub struct Network {
    offline: bool,
    clients: Arc<Clients>,
    on_wait: Option<Arc<dyn Fn(Wait) + Send + Sync>>,
}

/// A pause before a request is tried again, which the user should see.
#[derive(Debug, Clone, PartialEq)]
pub struct Wait {
    pub host: String,
    pub seconds: f64,
    pub reason: String,
}

#[derive(Default)]
struct Clients {
    loopback: OnceLock<Result<Client, String>>,
    loopback_tls: OnceLock<Result<Client, String>>,
    remote: OnceLock<Result<Client, String>>,
}

impl Network {
    /// Offline, only loopback can be reached. Nothing is set up until the first request.
    pub fn new(offline: bool) -> Self {
        Self { offline, clients: Arc::default(), on_wait: None }
    }

    #[must_use]
    pub fn on_wait(self, f: impl Fn(Wait) + Send + Sync + 'static) -> Self {
        Self { on_wait: Some(Arc::new(f)), ..self }
    }

    pub(crate) fn announce(&self, wait: Wait) {
        if let Some(on_wait) = &self.on_wait {
            on_wait(wait);
        }
    }

    pub(crate) fn permit(&self, url: &Url) -> Result<(), ModelError> {
        if self.offline && !is_loopback(url) {
            let message = format!(
                "offline mode forbids contacting {}; turn it off, or choose a model on this \
                 computer",
                host(url)
            );
            return Err(ModelError::new(ModelErrorKind::Unavailable, message));
        }
        Ok(())
    }

    /// Sends one request. A redirect is an error: it would take the prompt to an address that the
    /// user never chose.
    pub(crate) async fn send(&self, request: Request) -> Result<Response, Failure> {
        let url = request.url().clone();
        self.permit(&url)?;
        let response = self.client(&url)?.execute(request).await.map_err(|e| broken(&url, &e))?;
        if response.status().is_redirection() {
            let location = response.headers().get(LOCATION).and_then(|to| to.to_str().ok());
            let to = location.and_then(|to| url.join(to).ok());
            let message = format!(
                "{url} redirects to {} (status {}), and redirects are not followed; if you trust \
                 that address, set base_url to match it",
                to.as_ref().map_or("an address that it does not give", Url::as_str),
                response.status().as_u16()
            );
            return Err(ModelError::new(ModelErrorKind::Rejected, message).into());
        }
        Ok(response)
    }

    fn client(&self, url: &Url) -> Result<&Client, ModelError> {
        let (loopback, tls) = (is_loopback(url), url.scheme() == "https");
        let slot = match (loopback, tls) {
            (true, false) => &self.clients.loopback,
            (true, true) => &self.clients.loopback_tls,
            (false, _) => &self.clients.remote,
        };
        let client = slot.get_or_init(|| {
            let mut builder = Client::builder()
                .user_agent(concat!("rehearsal/", env!("CARGO_PKG_VERSION")))
                .redirect(redirect::Policy::none())
                .connect_timeout(CONNECT_TIMEOUT);
            if loopback {
                builder = builder.no_proxy();
            }
            if loopback && !tls {
                // Loading the system's certificates is slow, and fails where there are none.
                builder = builder.tls_certs_only([]);
            }
            builder.build().map_err(|error| cause(&error))
        });
        client.as_ref().map_err(|cause| {
            let message = format!(
                "connections cannot be set up ({cause}); check the system's certificates and \
                 proxy settings"
            );
            ModelError::new(ModelErrorKind::Unavailable, message)
        })
    }
}

impl fmt::Debug for Network {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Network").field("offline", &self.offline).finish_non_exhaustive()
    }
}

/// Adds the next piece of a response's body to `body`, and says whether there was one.
pub(crate) async fn read_more(
    response: &mut Response,
    body: &mut Vec<u8>,
) -> Result<bool, Failure> {
    let chunk = response.chunk().await.map_err(|error| broken(response.url(), &error))?;
    let Some(chunk) = chunk else { return Ok(false) };
    if body.len() + chunk.len() > MAX_REPLY_BYTES {
        return Err(too_large(&host(response.url()), MAX_REPLY_BYTES));
    }
    body.extend_from_slice(&chunk);
    Ok(true)
}

pub(crate) fn too_large(host: &str, limit: usize) -> Failure {
    let message = format!(
        "the answer from {host} is past the limit of {} MiB; set max_tokens to keep it shorter",
        limit >> 20
    );
    ModelError::new(ModelErrorKind::Malformed, message).into()
}

fn broken(url: &Url, error: &reqwest::Error) -> Failure {
    let (host, cause) = (host(url), cause(error));
    if error.is_connect() {
        let message = format!(
            "cannot connect to {host} ({cause}); check that the server is running and that \
             base_url is right"
        );
        Failure::passing("no connection", message)
    } else {
        let message = format!(
            "the connection to {host} broke before the answer was whole ({cause}); check the \
             server and the network"
        );
        Failure::passing("the connection broke", message)
    }
}

/// The innermost error, which is the one that says what happened.
fn cause(mut error: &dyn Error) -> String {
    while let Some(source) = error.source() {
        error = source;
    }
    error.to_string()
}

pub(crate) fn host(url: &Url) -> String {
    let name = url.host_str().unwrap_or_default();
    url.port().map_or_else(|| name.to_owned(), |port| format!("{name}:{port}"))
}

/// Decided from the address as written, because looking a name up would itself use the network.
pub(crate) fn is_loopback(url: &Url) -> bool {
    let name = url.host_str().unwrap_or_default();
    match name.trim_matches(['[', ']']).parse::<IpAddr>() {
        // Servers print 0.0.0.0 as their address, and connecting to it reaches this computer.
        Ok(address) => address.to_canonical().is_loopback() || address.is_unspecified(),
        Err(_) => name == "localhost",
    }
}
