//! Requests to Hugging Face, and what to do when they fail.

use std::pin::pin;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use hf_hub::{HFClient, HFError, HFRepository, HFResult, RepoTypeModel};
use rehearsal_core::{ModelError, ModelErrorKind};
use tokio::runtime::Runtime;

use super::progress::Progress;

/// How long the network may stay silent.
const PATIENCE: Duration = Duration::from_secs(300);

pub struct Hub {
    pub repository: HFRepository<RepoTypeModel>,
    name: String,
    runtime: Runtime,
}

impl Hub {
    pub fn new(repository: &str) -> Result<Self> {
        let (owner, name) = hf_hub::split_id(repository);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        Ok(Self {
            repository: HFClient::new()?.model(owner, name),
            name: repository.to_owned(),
            runtime,
        })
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
    (1..=96).contains(&name.len())
        && name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
        && !name.contains("--")
        && !name.contains("..")
}

/// The server's own words are left out, because they could repeat the token.
fn explain(repository: &str, error: HFError) -> anyhow::Error {
    let cause = match error {
        HFError::AuthRequired { .. } => {
            return anyhow!(
                "Hugging Face wants a valid token for {repository} (401): it is gated or private, \
                 or the name is wrong. Make a token at https://huggingface.co/settings/tokens, and \
                 set HF_TOKEN to it or save it on the Models screen"
            );
        }
        HFError::Forbidden { .. } => {
            return anyhow!(
                "your Hugging Face token may not read {repository} (403); accept the model's terms \
                 at https://huggingface.co/{repository}, and let the token read gated repositories"
            );
        }
        HFError::RepoNotFound { .. }
        | HFError::RevisionNotFound { .. }
        | HFError::EntryNotFound { .. } => {
            return anyhow!(
                "Hugging Face has no such model in safetensors form; check the name, and set \
                 HF_TOKEN if the model is private"
            );
        }
        HFError::Http { context }
        | HFError::Conflict { context }
        | HFError::RateLimited { context, .. } => format!("HTTP {}", context.status),
        other => other.to_string(),
    };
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
