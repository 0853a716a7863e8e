//! Requests to Hugging Face, and what to do when they fail.

use std::path::PathBuf;
use std::pin::pin;
use std::time::{Duration, Instant};
use std::{env, fs};

use anyhow::{Result, anyhow, ensure};
use hf_hub::{HFClient, HFError, HFRepository, HFResult, RepoTypeModel};
use rehearsal_core::{ModelError, ModelErrorKind};
use reqwest::header::ACCEPT_ENCODING;
use reqwest::redirect::Policy;
use reqwest::{StatusCode, Url};
use tokio::runtime::Runtime;

use super::progress::Progress;

/// How long the network may stay silent.
const PATIENCE: Duration = Duration::from_secs(300);
const MOST_REDIRECTS: usize = 10;
pub const LONGEST_NAME: usize = 96;

pub struct Hub {
    pub repository: HFRepository<RepoTypeModel>,
    name: String,
    endpoint: String,
    token: Option<String>,
    /// Follows no redirects.
    client: reqwest::Client,
    runtime: Runtime,
}

/// What is known of a file before it is downloaded.
pub struct Facts {
    pub commit: Option<String>,
    pub bytes: u64,
    pub sha256: Option<String>,
}

impl Hub {
    pub fn new(repository: &str) -> Result<Self> {
        ensure!(
            !is_set("HF_HUB_OFFLINE"),
            "HF_HUB_OFFLINE forbids downloading it; unset that, or add a model that is on this computer"
        );
        let (owner, name) = hf_hub::split_id(repository);
        let (token, builder) = (token(), HFClient::builder());
        let hub = token.iter().fold(builder, |builder, token| builder.token(token)).build()?;
        Ok(Self {
            repository: hub.model(owner, name),
            name: repository.to_owned(),
            endpoint: hub.endpoint().to_owned(),
            token,
            client: reqwest::Client::builder().redirect(Policy::none()).build()?,
            runtime: tokio::runtime::Builder::new_current_thread().enable_all().build()?,
        })
    }

    /// Nothing if there is no such file.
    ///
    /// Hugging Face gives a large file's size and hash only in its redirect to the store that holds
    /// the file. hf-hub follows that redirect, and then fails for want of them.
    pub fn facts(
        &self,
        revision: &str,
        file: &str,
        progress: &Progress<'_>,
    ) -> Result<Option<Facts>> {
        let mut url =
            Url::parse(&format!("{}/{}/resolve/{revision}/{file}", self.endpoint, self.name))?;
        let (origin, mut commit) = (url.origin(), None);
        for _ in 0..MOST_REDIRECTS {
            let mut request = self.client.head(url.clone()).header(ACCEPT_ENCODING, "identity");
            if let Some(token) = self.token.as_ref().filter(|_| url.origin() == origin) {
                request = request.bearer_auth(token);
            }
            let send = async { Ok(request.send().await.map_err(reqwest::Error::without_url)?) };
            let response = self.wait(send, progress)?;
            let (status, headers) = (response.status(), response.headers());
            let header = |name| headers.get(name)?.to_str().ok();
            commit = commit.or(header("x-repo-commit").map(str::to_owned));
            let own_size = header("content-length").filter(|_| status.is_success());
            let bytes = header("x-linked-size").or(own_size).and_then(|it| it.parse().ok());
            match (bytes, header("location")) {
                _ if status == StatusCode::NOT_FOUND => return Ok(None),
                _ if !status.is_success() && !status.is_redirection() => {
                    return Err(refusal(&self.name, status));
                }
                (Some(bytes), _) => {
                    // A small file's tag is git's shorter hash.
                    let tag = header("x-linked-etag").map(|tag| tag.trim_matches('"'));
                    let sha256 = tag.filter(|tag| tag.len() == 64).map(str::to_lowercase);
                    return Ok(Some(Facts { commit, bytes, sha256 }));
                }
                (None, Some(location)) => url = url.join(location)?,
                (None, None) => break,
            }
        }
        Err(transport(format!("the server does not give the size of {file}; check HF_ENDPOINT")))
    }

    /// Waits for a request, unless the command is cancelled or the network stays silent.
    pub fn wait<T>(
        &self,
        request: impl Future<Output = HFResult<T>>,
        progress: &Progress<'_>,
    ) -> Result<T> {
        let start = Instant::now();
        self.runtime.block_on(async {
            let mut request = pin!(request);
            while start.elapsed() < PATIENCE {
                if let Ok(outcome) = tokio::time::timeout(Progress::INTERVAL, &mut request).await {
                    return outcome.map_err(|error| explain(&self.name, error));
                }
                progress.go_on()?;
            }
            Err(transport("Hugging Face stopped answering; check the connection and try again"))
        })
    }
}

/// Whether a name is safe as one part of a path or an address. Hugging Face has the same rules.
pub fn is_plain(name: &str) -> bool {
    (1..=LONGEST_NAME).contains(&name.len())
        && name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
        && !name.contains("--")
        && !name.contains("..")
}

/// The app passes on the token of a `.env` file or the keychain as `HF_TOKEN`.
fn token() -> Option<String> {
    let saved = || {
        let path = env::var_os("HF_TOKEN_PATH").map(PathBuf::from);
        let text = fs::read_to_string(path.unwrap_or_else(|| hf_hub::hf_home().join("token")));
        text.ok().filter(|_| !is_set("HF_HUB_DISABLE_IMPLICIT_TOKEN"))
    };
    let tokens = env::var("HF_TOKEN").into_iter().chain(std::iter::once_with(saved).flatten());
    tokens.map(|token| token.trim().to_owned()).find(|token| !token.is_empty())
}

/// As Hugging Face's own programs read a switch.
fn is_set(variable: &str) -> bool {
    env::var(variable).is_ok_and(|it| ["1", "on", "yes", "true"].contains(&&*it.to_lowercase()))
}

/// The server's own words are left out, because they could repeat the token.
fn explain(repository: &str, error: HFError) -> anyhow::Error {
    match error {
        HFError::RepoNotFound { .. }
        | HFError::RevisionNotFound { .. }
        | HFError::EntryNotFound { .. } => refusal(repository, StatusCode::NOT_FOUND),
        HFError::AuthRequired { context }
        | HFError::Forbidden { context }
        | HFError::Http { context }
        | HFError::Conflict { context }
        | HFError::RateLimited { context, .. } => refusal(repository, context.status),
        other => failure(&other.to_string()),
    }
}

pub fn refusal(repository: &str, status: StatusCode) -> anyhow::Error {
    match status {
        StatusCode::UNAUTHORIZED => anyhow!(
            "Hugging Face wants a valid token for {repository} (401): it is gated or private, \
             or the name is wrong. Make a token at https://huggingface.co/settings/tokens, and \
             set HF_TOKEN to it or save it on the Models screen"
        ),
        StatusCode::FORBIDDEN => anyhow!(
            "your Hugging Face token may not read {repository} (403); accept the model's terms \
             at https://huggingface.co/{repository}, and let the token read gated repositories"
        ),
        StatusCode::NOT_FOUND => anyhow!(
            "Hugging Face has no such model in safetensors form; check the name, and if it is \
             private, set HF_TOKEN or save a token on the Models screen. From a repository of GGUF \
             files, download one and add it"
        ),
        other => failure(&format!("HTTP {other}")),
    }
}

fn failure(cause: &str) -> anyhow::Error {
    transport(format!(
        "the download failed ({cause}); check the connection and try again, which resumes it"
    ))
}

pub fn transport(message: impl Into<String>) -> anyhow::Error {
    ModelError::new(ModelErrorKind::Transport, message).into()
}

pub fn is_transport(error: &anyhow::Error) -> bool {
    error.downcast_ref::<ModelError>().is_some_and(|it| it.kind == ModelErrorKind::Transport)
}
