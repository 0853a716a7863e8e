use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use rehearsal_connect::{Network, Worker};
use rehearsal_core::worker::{DEFAULT_MODEL, LocalModel, ModelOrigin};
use rehearsal_core::{Model, ModelSpec, Provider};
use tokio_util::sync::CancellationToken;

use crate::{App, Error, ErrorCode, Event, Result, lock};

/// The downloads and additions that the user asked for and can still call off.
pub(crate) type Preparing = HashMap<String, CancellationToken>;

enum Source<'a> {
    Named(&'a str),
    /// With the name to keep it under.
    Folder(&'a Path, Option<&'a str>),
}

impl App {
    /// The catalog, then the models that the user added.
    pub async fn local_models(&self) -> Result<Vec<LocalModel>> {
        Ok(self.worker()?.list().await?)
    }

    /// Makes a model ready, sending [`Event::Preparing`] on the way.
    pub async fn pull_model(&self, name: &str) -> Result<LocalModel> {
        let name = name.strip_prefix("local:").unwrap_or(name);
        self.cancellable(name, self.ready_model(name)).await
    }

    /// Prepares the model in a folder and keeps it under `name`, or else the folder's name.
    pub async fn add_model(&self, folder: &Path, name: Option<&str>) -> Result<LocalModel> {
        let absolute = std::path::absolute(folder).map_err(Error::file("find", folder))?;
        let add = self.prepare_model(Source::Folder(&absolute, name));
        self.cancellable(&folder.to_string_lossy(), add).await
    }

    /// Calls off [`App::pull_model`] by its name, or [`App::add_model`] by its folder.
    pub fn cancel_preparation(&self, name_or_folder: &str) {
        if let Some(cancel) = lock(&self.shared.preparing).get(name_or_folder) {
            cancel.cancel();
        }
    }

    /// Deletes a model's prepared files, and returns what it was.
    pub async fn remove_model(&self, name: &str) -> Result<LocalModel> {
        let removed = self.worker()?.remove(name.strip_prefix("local:").unwrap_or(name)).await?;
        self.emit(Event::ModelsChanged);
        Ok(removed)
    }

    /// A local model, downloaded and prepared first if it is not ready.
    pub(crate) async fn local_model(
        &self,
        name: &str,
        network: &Network,
    ) -> Result<Arc<dyn Model>> {
        let mut model = self.obtainable_model(name).await?;
        if needs_download(&model) {
            network.record_download();
        }
        if !model.ready {
            model = self.prepare_model(Source::Named(name)).await?;
        }
        Ok(self.worker()?.model(name, model.fingerprint.unwrap_or_default()))
    }

    /// Describes a model, and refuses one that offline mode could not make ready.
    pub(crate) async fn obtainable_model(&self, name: &str) -> Result<LocalModel> {
        let model = self.worker()?.describe(name).await?;
        if needs_download(&model) && !self.network()?.allows_downloads() {
            return Err(Error::input(format!(
                "{name} is not on this computer, and offline mode forbids downloading it; \
                 run `rehearsal models pull {name}` online, or add a model from a folder"
            )));
        }
        Ok(model)
    }

    pub(crate) fn default_model(&self) -> ModelSpec {
        ModelSpec::new(Provider::Local, DEFAULT_MODEL)
    }

    /// The shared worker, started anew if the last one died or was let go.
    pub(crate) fn worker(&self) -> Result<Worker> {
        let mut current = lock(&self.shared.worker);
        match current.as_ref().filter(|worker| worker.is_alive()) {
            Some(worker) => Ok(worker.clone()),
            None => Ok(current.insert(self.start_worker()?).clone()),
        }
    }

    /// Lets the worker end once nothing uses it, which gives its models' memory back.
    pub(crate) fn release_idle_worker(&self) {
        let shared = &self.shared;
        let busy = [
            !lock(&shared.live).is_empty(),
            !lock(&shared.chats).is_empty(),
            !lock(&shared.generating).is_empty(),
        ];
        if !busy.contains(&true) {
            lock(&shared.worker).take();
        }
    }

    fn start_worker(&self) -> Result<Worker> {
        Ok(Worker::start(&self.config().worker_program, &self.config().models)?)
    }

    async fn ready_model(&self, name: &str) -> Result<LocalModel> {
        match self.obtainable_model(name).await? {
            model if model.ready => Ok(model),
            _ => self.prepare_model(Source::Named(name)).await,
        }
    }

    /// Preparing takes a worker of its own, so that calling it off ends the work at once.
    async fn prepare_model(&self, source: Source<'_>) -> Result<LocalModel> {
        let worker = self.start_worker()?;
        let report = |preparation| self.emit(Event::Preparing { preparation });
        let prepared = match source {
            Source::Named(name) => worker.pull(name, &report).await,
            Source::Folder(folder, name) => worker.add(folder, name, &report).await,
        };
        self.emit(Event::ModelsChanged);
        Ok(prepared?)
    }

    async fn cancellable(
        &self,
        key: &str,
        work: impl Future<Output = Result<LocalModel>>,
    ) -> Result<LocalModel> {
        let cancel = lock(&self.shared.preparing).entry(key.to_owned()).or_default().clone();
        let outcome = cancel.run_until_cancelled(work).await;
        lock(&self.shared.preparing).remove(key);
        outcome.unwrap_or_else(|| {
            self.emit(Event::ModelsChanged);
            Err(Error::new(ErrorCode::Cancelled, format!("preparing {key} was cancelled")))
        })
    }
}

fn needs_download(model: &LocalModel) -> bool {
    !model.ready && model.origin != ModelOrigin::Folder && model.download_bytes != Some(0)
}

/// A local model's name, made absolute if it is a path, which counts from `folder`.
pub(crate) fn locate(name: &str, folder: &Path) -> String {
    let beside = folder.join(name);
    let is_path = name.contains(['/', '\\']) && beside.exists();
    match std::path::absolute(beside) {
        Ok(path) if is_path => path.to_string_lossy().into_owned(),
        _ => name.to_owned(),
    }
}
