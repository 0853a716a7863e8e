use std::collections::BTreeMap;
use std::error::Error;
use std::fmt;
use std::net::IpAddr;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use rehearsal_core::{ModelError, ModelErrorKind, Traffic};
use reqwest::header::LOCATION;
use reqwest::{Client, Request, Response, Url, redirect};

use crate::Destination;
use crate::limiter::{Limiter, Turn};
use crate::retry::Failure;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// The reason of a setback in which nothing reached the server.
pub(crate) const NO_CONNECTION: &str = "no connection";

/// The most that is kept of one answer.
pub(crate) const MAX_REPLY_BYTES: usize = 16 << 20;

/// The one place where HTTP connections are made. Clones share their connections, their limits
/// and their record of traffic.
#[derive(Clone)]
pub struct Network {
    offline: bool,
    clients: Arc<Clients>,
    hosts: Arc<Mutex<BTreeMap<String, Host>>>,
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
struct Host {
    limiter: Arc<Limiter>,
    traffic: Option<Traffic>,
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
        Self { offline, clients: Arc::default(), hosts: Arc::default(), on_wait: None }
    }

    #[must_use]
    pub fn on_wait(self, f: impl Fn(Wait) + Send + Sync + 'static) -> Self {
        Self { on_wait: Some(Arc::new(f)), ..self }
    }

    /// What has gone to each host since this was last called.
    pub fn take_traffic(&self) -> Vec<Traffic> {
        self.hosts().values_mut().filter_map(|host| host.traffic.take()).collect()
    }

    /// The worker makes a download's connections, but only with leave from here.
    pub fn allows_downloads(&self) -> bool {
        !self.offline
    }

    /// Notes a model's download, which sends the names of its files and nothing of the user's.
    pub fn record_download(&self) {
        let hub = std::env::var("HF_ENDPOINT").unwrap_or_else(|_| "https://huggingface.co".into());
        Url::parse(&hub).iter().for_each(|url| self.record(url, 0));
    }

    /// Waits for a place within the host's limit. The wait is ours, so it must not be timed.
    pub(crate) fn turn(
        &self,
        host: impl AsRef<str>,
    ) -> impl Future<Output = Turn> + Send + 'static {
        self.limiter(host.as_ref()).turn()
    }

    /// For Ollama, which queues what it cannot serve at once until it times out.
    pub(crate) fn start_gently(&self, host: impl AsRef<str>) {
        let parallel = std::env::var("OLLAMA_NUM_PARALLEL").ok().and_then(|it| it.parse().ok());
        self.limiter(host.as_ref()).keep_to(parallel.unwrap_or(1));
    }

    pub(crate) fn limiter(&self, host: &str) -> Arc<Limiter> {
        self.hosts().entry(host.to_owned()).or_default().limiter.clone()
    }

    /// Counts one request or frame.
    pub(crate) fn record(&self, url: &Url, bytes_sent: usize) {
        let mut hosts = self.hosts();
        let traffic = hosts.entry(host(url)).or_default().traffic.get_or_insert_with(|| Traffic {
            host: host(url),
            loopback: is_loopback(url),
            proxy: proxy(url),
            ..Traffic::default()
        });
        traffic.requests += 1;
        traffic.bytes_sent += bytes_sent as u64;
    }

    fn hosts(&self) -> MutexGuard<'_, BTreeMap<String, Host>> {
        self.hosts.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn announce(&self, wait: Wait) {
        if let Some(on_wait) = &self.on_wait {
            on_wait(wait);
        }
    }

    pub(crate) fn permit(&self, url: &Url) -> Result<(), ModelError> {
        if self.offline && !is_loopback(url) {
            return Err(forbidden(&host(url)));
        }
        Ok(())
    }

    /// Refuses a destination that offline mode rules out, before anything is sent.
    pub fn permit_destination(&self, destination: &Destination) -> Result<(), ModelError> {
        match self.offline && !destination.loopback {
            true => Err(forbidden(&destination.host)),
            false => Ok(()),
        }
    }

    /// Sends one request. A redirect is an error: it would take the prompt to an address that the
    /// user never chose.
    pub(crate) async fn send(&self, request: Request) -> Result<Response, Failure> {
        let url = request.url().clone();
        self.permit(&url)?;
        self.record(&url, request.body().and_then(|body| body.as_bytes()).map_or(0, <[u8]>::len));
        let response = self.client(&url)?.execute(request).await.map_err(|e| broken(&url, &e))?;
        if response.status().is_redirection() {
            let location = response.headers().get(LOCATION).and_then(|to| to.to_str().ok());
            let to = location.and_then(|to| url.join(to).ok());
            let message = format!(
                "{} redirects to {} (status {}), and redirects are not followed; if you trust \
                 that address, name it in the suite",
                host(&url),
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
             its address (base_url or url) is right"
        );
        Failure::passing(NO_CONNECTION, message)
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

fn forbidden(host: &str) -> ModelError {
    let message = format!(
        "offline mode forbids contacting {host}; turn it off, or use only what runs on this computer"
    );
    ModelError::new(ModelErrorKind::Unavailable, message)
}

/// The proxy that the usual variables put on the way to `url`. Loopback never takes one.
fn proxy(url: &Url) -> Option<String> {
    let variable = |name: &str| {
        let value = std::env::var(name.to_uppercase()).or_else(|_| std::env::var(name));
        value.ok().filter(|value| !value.is_empty())
    };
    let name = format!(".{}", url.host_str().filter(|_| !is_loopback(url))?);
    let covers = |exempt: &str| {
        exempt.trim() == "*" || name.ends_with(&format!(".{}", exempt.trim().trim_matches('.')))
    };
    if variable("no_proxy").is_some_and(|exempt| exempt.split(',').any(covers)) {
        return None;
    }
    let proxy = variable(&format!("{}_proxy", url.scheme())).or_else(|| variable("all_proxy"))?;
    let proxy = if proxy.contains("://") { proxy } else { format!("http://{proxy}") };
    Url::parse(&proxy).ok().as_ref().map(host)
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
