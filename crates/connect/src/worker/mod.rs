//! The client of the inference worker, whose protocol is in [`rehearsal_core::worker`].

mod process;

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use async_trait::async_trait;
use rehearsal_core::worker::{
    Bench, Command, Event, FoundModel, LocalModel, Machine, NameWord, Preparation, Speeds,
};
use rehearsal_core::{
    Inspection, Model, ModelError, ModelErrorKind, Question, Reading, Reply, Request, States,
    TextSink,
};

use self::process::Process;
use crate::Environment;
use crate::secret::Secret;

/// The variable that holds a Hugging Face token.
const HUB_TOKEN: &str = "HF_TOKEN";

/// A running worker. It is killed when the last clone, and the last of its models, is dropped.
///
/// Dropping a call's future cancels the command. Once the worker has died, every call fails with
/// [`ModelErrorKind::Unavailable`].
#[derive(Clone)]
pub struct Worker {
    process: Arc<Process>,
}

impl Worker {
    /// Starts `program` as a worker. It needs no async runtime.
    pub fn start(program: &Path, models_folder: &Path) -> Result<Self, ModelError> {
        Ok(Self { process: Arc::new(Process::start(program, models_folder, None)?) })
    }

    /// As [`Worker::start`], with the Hugging Face token of a `.env` file or the keychain.
    pub fn start_for_downloads(
        program: &Path,
        models_folder: &Path,
        environment: &Environment,
    ) -> Result<Self, ModelError> {
        let token = environment.get(HUB_TOKEN).map(|it| Secret::new(it, HUB_TOKEN)).transpose()?;
        Ok(Self { process: Arc::new(Process::start(program, models_folder, token.as_ref())?) })
    }

    pub fn is_alive(&self) -> bool {
        self.process.is_alive()
    }

    pub async fn list(&self) -> Result<Vec<LocalModel>, ModelError> {
        match self.run(Command::List, |_| {}).await? {
            Event::Models(models) => Ok(models),
            _ => Err(out_of_step()),
        }
    }

    pub async fn found(&self) -> Result<Vec<FoundModel>, ModelError> {
        match self.run(Command::Found, |_| {}).await? {
            Event::Found(models) => Ok(models),
            _ => Err(out_of_step()),
        }
    }

    pub async fn machine(&self) -> Result<Machine, ModelError> {
        match self.run(Command::Machine, |_| {}).await? {
            Event::Machine(machine) => Ok(machine),
            _ => Err(out_of_step()),
        }
    }

    pub async fn describe(&self, model: &str) -> Result<LocalModel, ModelError> {
        self.run_for_model(Command::Describe { model: model.to_owned() }, &|_| {}).await
    }

    pub async fn pull(
        &self,
        model: &str,
        on_progress: &(dyn Fn(Preparation) + Send + Sync),
    ) -> Result<LocalModel, ModelError> {
        self.run_for_model(Command::Pull { model: model.to_owned() }, on_progress).await
    }

    pub async fn add(
        &self,
        folder: &Path,
        name: Option<&str>,
        on_progress: &(dyn Fn(Preparation) + Send + Sync),
    ) -> Result<LocalModel, ModelError> {
        let command = Command::Add { folder: folder.to_owned(), name: name.map(str::to_owned) };
        self.run_for_model(command, on_progress).await
    }

    pub async fn remove(&self, model: &str) -> Result<LocalModel, ModelError> {
        self.run_for_model(Command::Remove { model: model.to_owned() }, &|_| {}).await
    }

    pub async fn bench(&self, model: &str, bench: Bench) -> Result<Speeds, ModelError> {
        match self.run(Command::Bench { model: model.to_owned(), bench }, |_| {}).await? {
            Event::Speeds(speeds) => Ok(speeds),
            _ => Err(out_of_step()),
        }
    }

    pub async fn describe_encoder(&self, model: &str) -> Result<LocalModel, ModelError> {
        self.run_for_model(Command::DescribeEncoder { model: model.to_owned() }, &|_| {}).await
    }

    /// For each text, the words of people's names.
    pub async fn find_names(
        &self,
        model: &str,
        texts: Vec<String>,
    ) -> Result<Vec<Vec<NameWord>>, ModelError> {
        let count = texts.len();
        match self.run(Command::FindNames { model: model.to_owned(), texts }, |_| {}).await? {
            Event::Names(names) if names.len() == count => Ok(names),
            _ => Err(out_of_step()),
        }
    }

    /// For each text a vector of length 1, so that the dot product of two is their similarity.
    pub async fn embed(
        &self,
        model: &str,
        texts: Vec<String>,
    ) -> Result<Vec<Vec<f32>>, ModelError> {
        let count = texts.len();
        match self.run(Command::Embed { model: model.to_owned(), texts }, |_| {}).await? {
            Event::Embeddings(vectors) if vectors.len() == count => Ok(vectors),
            _ => Err(out_of_step()),
        }
    }

    /// A model that is ready, with the fingerprint from its [`LocalModel`].
    pub fn model(&self, name: &str, fingerprint: String) -> Arc<dyn Model> {
        Arc::new(WorkerModel { worker: self.clone(), name: name.to_owned(), fingerprint })
    }

    async fn run_for_model(
        &self,
        command: Command,
        on_progress: &(dyn Fn(Preparation) + Send + Sync),
    ) -> Result<LocalModel, ModelError> {
        let on_event = |event| {
            if let Event::Progress(preparation) = event {
                on_progress(preparation);
            }
        };
        match self.run(command, on_event).await? {
            Event::Model(model) => Ok(model),
            _ => Err(out_of_step()),
        }
    }

    /// Returns the command's final event, and hands those before it to `on_event`.
    async fn run(&self, command: Command, on_event: impl Fn(Event)) -> Result<Event, ModelError> {
        let mut call = self.process.send(command)?;
        loop {
            match call.next().await {
                Event::Failed(error) => return Err(error),
                event if event.is_final() => return Ok(event),
                event => on_event(event),
            }
        }
    }
}

impl fmt::Debug for Worker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Worker").field("alive", &self.is_alive()).finish()
    }
}

struct WorkerModel {
    worker: Worker,
    name: String,
    fingerprint: String,
}

#[async_trait]
impl Model for WorkerModel {
    fn fingerprint(&self) -> String {
        self.fingerprint.clone()
    }

    fn is_local(&self) -> bool {
        true
    }

    async fn generate(&self, request: Request, on_text: TextSink<'_>) -> Result<Reply, ModelError> {
        let on_event = |event| {
            if let Event::Text(piece) = event {
                on_text(&piece);
            }
        };
        let command = Command::Generate { model: self.name.clone(), request };
        match self.worker.run(command, on_event).await? {
            Event::Reply(reply) => Ok(reply),
            _ => Err(out_of_step()),
        }
    }

    async fn read_answers(&self, question: Question) -> Result<Reading, ModelError> {
        let command = Command::ReadAnswers { model: self.name.clone(), question };
        match self.worker.run(command, |_| {}).await? {
            Event::Reading(reading) => Ok(reading),
            _ => Err(out_of_step()),
        }
    }

    async fn read_states(&self, inspection: Inspection) -> Result<States, ModelError> {
        let command = Command::ReadStates { model: self.name.clone(), inspection };
        match self.worker.run(command, |_| {}).await? {
            Event::States(states) => Ok(states),
            _ => Err(out_of_step()),
        }
    }
}

fn out_of_step() -> ModelError {
    let message = "the process that runs local models gave an answer that cannot be read; if \
                   Rehearsal was updated while it was open, start it again";
    ModelError::new(ModelErrorKind::Malformed, message)
}
