//! What a process and its inference worker say to each other.
//!
//! The worker is the same binary, started as `BINARY worker MODELS_FOLDER`. Each line of its
//! standard input is an [`Envelope`] holding a [`Command`], and each line of its standard output
//! one holding an [`Event`]. Commands run side by side. Unless it is cancelled, each ends with one
//! [final](Event::is_final) event. The worker exits when its input closes.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{ModelError, Question, Reading, Reply, Request};

/// The hidden first argument that turns a binary into a worker.
pub const WORKER_ARGUMENT: &str = "worker";

/// The catalog's default, known here so that a suite with hosted models alone starts no worker.
pub const DEFAULT_MODEL: &str = "smollm3-3b";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Envelope<T> {
    /// Chosen by the sender of a command, and repeated on its events.
    pub id: u64,
    pub body: T,
}

/// A `model` is a catalog name, an added model's name, a Hugging Face repository or a folder.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Command {
    /// Ends with [`Event::Models`]: the catalog, then the added models.
    List,
    /// Ends with [`Event::Model`]. It uses no network.
    Describe { model: String },
    /// Downloads and quantises the model unless it is ready. Ends with [`Event::Model`].
    Pull { model: String },
    /// Quantises a folder's model and keeps it under a name. Ends with [`Event::Model`].
    Add { folder: PathBuf, name: Option<String> },
    /// Deletes the prepared files. Ends with [`Event::Model`], as it was before.
    Remove { model: String },
    /// Needs a model that is ready. Ends with [`Event::Reply`].
    Generate { model: String, request: Request },
    /// Needs a model that is ready. Ends with [`Event::Reading`].
    ReadAnswers { model: String, question: Question },
    /// Drops the command that has this envelope's id.
    Cancel,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    Progress(Preparation),
    Text(String),
    Models(Vec<LocalModel>),
    Model(LocalModel),
    Reply(Reply),
    Reading(Reading),
    Failed(ModelError),
}

impl Event {
    pub fn is_final(&self) -> bool {
        !matches!(self, Self::Progress(_) | Self::Text(_))
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct LocalModel {
    /// What follows `local:` in a suite.
    pub name: String,
    pub description: String,
    pub origin: ModelOrigin,
    /// The repository or the folder that it comes from.
    pub source: String,
    pub licence: Option<String>,
    /// Prepared, and usable with no network.
    pub ready: bool,
    /// Bytes that making it ready would download: zero for none, nothing when it is not known.
    pub download_bytes: Option<u64>,
    /// Bytes that it takes on disk once ready.
    pub disk_bytes: Option<u64>,
    /// Roughly the memory that running it takes.
    pub memory_bytes: Option<u64>,
    /// It simulates and judges when nothing else is chosen.
    pub default: bool,
    /// Its verdicts are no better than chance, which users must be told.
    pub weak_judge: bool,
    /// Names the weights and their quantisation, once ready.
    pub fingerprint: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ModelOrigin {
    Catalog,
    Repository,
    Folder,
}

/// How far a model is from being ready.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Preparation {
    pub model: String,
    pub stage: PreparationStage,
    /// Bytes of this stage that are done, out of `total`.
    pub done: u64,
    pub total: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum PreparationStage {
    Downloading,
    Verifying,
    Quantising,
}
