use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use rehearsal_connect::{Network, Worker};
use rehearsal_core::worker::{
    Bench, DEFAULT_MODEL, FoundModel, LocalModel, Machine, ModelOrigin, Speeds, split_quantisation,
};
use rehearsal_core::{Model, ModelSpec, Provider, Undecodable, decode_text};
use tokio_util::sync::CancellationToken;

use crate::{App, DefaultModels, Error, ErrorCode, Event, Result, lock};

/// The downloads and additions that the user asked for and can still call off.
pub(crate) type Preparing = HashMap<String, CancellationToken>;

enum Source<'a> {
    Named(&'a LocalModel, &'a str),
    /// With the name to keep it under.
    Folder(&'a Path, Option<&'a str>),
}

impl App {
    /// The catalog, then the models that the user added.
    pub async fn local_models(&self) -> Result<Vec<LocalModel>> {
        let mut models = self.worker()?.list().await?;
        // Damaged settings are reported where they are needed, and hide no model.
        if let Ok(DefaultModels { simulator, judge }) = self.default_models() {
            for model in &mut models {
                let is_it =
                    |it: &ModelSpec| it.provider == Provider::Local && it.name == model.name;
                model.default = is_it(&simulator) || is_it(&judge);
            }
        }
        Ok(models)
    }

    /// The models in the Hugging Face cache and in Ollama's store.
    pub async fn found_models(&self) -> Result<Vec<FoundModel>> {
        Ok(self.worker()?.found().await?)
    }

    pub async fn machine(&self) -> Result<Machine> {
        Ok(self.worker()?.machine().await?)
    }

    /// Makes a model ready, sending [`Event::Preparing`] on the way.
    pub async fn pull_model(&self, name: &str) -> Result<LocalModel> {
        let name = name.strip_prefix("local:").unwrap_or(name);
        let pull = async {
            let encoder = self.worker()?.describe_encoder(name).await.ok();
            match encoder.filter(|encoder| encoder.origin == ModelOrigin::Catalog) {
                Some(encoder) => self.make_ready(self.obtainable(encoder, name)?, name).await,
                None => self.ready_model(name).await,
            }
        };
        self.cancellable(name, pull).await
    }

    /// Keeps a folder, a GGUF file or a found model under `name`, or else under its own.
    pub async fn add_model(&self, folder: &Path, name: Option<&str>) -> Result<LocalModel> {
        let add = self.prepare_model(Source::Folder(folder, name));
        self.cancellable(&folder.to_string_lossy(), add).await
    }

    /// Times a model, made ready first if need be, and scores its perplexity on the file `text`.
    pub async fn bench_model(
        &self,
        name: &str,
        mut bench: Bench,
        text: Option<&Path>,
    ) -> Result<Speeds> {
        let name = name.strip_prefix("local:").unwrap_or(name);
        if let Some(path) = text {
            let bytes = std::fs::read(path).map_err(Error::file("read", path))?;
            let text = decode_text(&bytes).map_err(|Undecodable { line, message, .. }| {
                Error::input(format!("{}:{line}: {message}", path.display()))
            })?;
            bench.text = Some(text.replace("\r\n", "\n"));
        }
        let measure = async {
            self.ready_model(name).await?;
            // A worker of its own holds up no run, and gives the model's memory back.
            Ok(self.start_worker()?.bench(name, bench).await?)
        };
        self.cancellable(name, measure).await
    }

    /// Calls off [`App::pull_model`] or [`App::bench_model`] by its name, or [`App::add_model`] by its folder.
    pub fn cancel_preparation(&self, name_or_folder: &str) {
        if let Some(cancel) = lock(&self.shared.preparing).get(name_or_folder) {
            cancel.cancel();
        }
    }

    /// Deletes a model's prepared files, and returns what it was.
    pub async fn remove_model(&self, name: &str) -> Result<LocalModel> {
        let removed = self.worker()?.remove(name.strip_prefix("local:").unwrap_or(name)).await?;
        // One that can be downloaded again may stay the default.
        let spec = ModelSpec::new(Provider::Local, &removed.name);
        let is_default =
            self.default_models().is_ok_and(|it| it.simulator == spec || it.judge == spec);
        if is_default && matches!(removed.origin, ModelOrigin::Folder | ModelOrigin::File) {
            self.change_settings(|settings| settings.forget_default(&spec))?;
        }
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
            model = self.prepare_model(Source::Named(&model, name)).await?;
        }
        Ok(self.worker()?.model(name, model.fingerprint.unwrap_or_default()))
    }

    /// Describes a model, and refuses one that offline mode could not make ready.
    pub(crate) async fn obtainable_model(&self, name: &str) -> Result<LocalModel> {
        self.obtainable(self.worker()?.describe(name).await?, name)
    }

    fn obtainable(&self, model: LocalModel, name: &str) -> Result<LocalModel> {
        if needs_download(&model) && !self.network()?.allows_downloads() {
            return Err(Error::input(format!(
                "{name} is not on this computer, and offline mode forbids downloading it; \
                 add one that is on this computer, or download it while online \
                 (command line: `rehearsal models pull {name}`)"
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

    pub(crate) fn start_worker(&self) -> Result<Worker> {
        Ok(Worker::start(&self.config().worker_program, &self.config().models)?)
    }

    async fn ready_model(&self, name: &str) -> Result<LocalModel> {
        self.make_ready(self.obtainable_model(name).await?, name).await
    }

    async fn make_ready(&self, model: LocalModel, name: &str) -> Result<LocalModel> {
        match model.ready {
            true => Ok(model),
            false => self.prepare_model(Source::Named(&model, name)).await,
        }
    }

    /// Preparing takes a worker of its own, so that calling it off ends the work at once.
    async fn prepare_model(&self, source: Source<'_>) -> Result<LocalModel> {
        let worker = match source {
            Source::Named(model, _) if needs_download(model) => {
                let (config, environment) = (self.config(), self.environment(None)?);
                Worker::start_for_downloads(&config.worker_program, &config.models, &environment)?
            }
            _ => self.start_worker()?,
        };
        let report = |preparation| self.emit(Event::Preparing { preparation });
        let prepared = match source {
            Source::Named(_, name) => worker.pull(name, &report).await,
            Source::Folder(folder, name) => worker.add(folder, name, &report).await,
        };
        self.emit(Event::ModelsChanged);
        Ok(prepared?)
    }

    pub(crate) async fn cancellable<T>(
        &self,
        key: &str,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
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
    !model.ready && model.download_bytes != Some(0)
}

/// A local model's name, made absolute if it is a path, which counts from `folder`.
pub(crate) fn locate(name: &str, folder: &Path) -> String {
    let beside = folder.join(name);
    let exists = beside.exists() || folder.join(split_quantisation(name).0).exists();
    let is_path = (name.contains(['/', '\\']) || name.ends_with(".gguf")) && exists;
    match std::path::absolute(beside) {
        Ok(path) if is_path => path.to_string_lossy().into_owned(),
        _ => name.to_owned(),
    }
}
