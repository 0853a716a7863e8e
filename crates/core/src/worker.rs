//! What a process and its inference worker say to each other.
//!
//! The worker is the same binary, started as `BINARY worker MODELS_FOLDER`. Each line of its
//! standard input is an [`Envelope`] holding a [`Command`], and each line of its standard output
//! one holding an [`Event`]. Commands run side by side. Unless it is cancelled, each ends with one
//! [final](Event::is_final) event. The worker exits when its input closes.

use std::ops::Range;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Inspection, ModelError, Question, Reading, Reply, Request, States};

/// The hidden first argument that turns a binary into a worker.
pub const WORKER_ARGUMENT: &str = "worker";

/// The catalog's default, known here so that a suite with hosted models alone starts no worker.
pub const DEFAULT_MODEL: &str = "smollm3-3b";

/// The catalog's encoder that finds people's names.
pub const NAMES_MODEL: &str = "bert-base-ner";

/// The catalog's encoder that turns sentences into vectors.
pub const EMBEDDING_MODEL: &str = "all-minilm-l6-v2";

/// Enough requests at once to fill the engine's batch.
pub const FULL_BATCH: usize = 8;

/// Splits `NAME@q4_k`. An `@` in a folder above the model, or in a GGUF file's name, is no split.
pub fn split_quantisation(model: &str) -> (&str, Option<&str>) {
    match model.rsplit_once('@') {
        Some((name, suffix)) if !suffix.contains(['/', '\\', '.']) => (name, Some(suffix)),
        _ => (model, None),
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Envelope<T> {
    /// Chosen by the sender of a command, and repeated on its events.
    pub id: u64,
    pub body: T,
}

/// A `model` is a catalog name, an added model's name, a Hugging Face repository, a folder or a
/// GGUF file. All but a GGUF file may end in a quantisation, as `@q4_k`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Command {
    /// Ends with [`Event::Models`]: the catalog, then the added models.
    List,
    /// Ends with [`Event::Found`]: what other programs have downloaded. It uses no network.
    Found,
    /// Ends with [`Event::Machine`].
    Machine,
    /// Ends with [`Event::Model`]. It uses no network.
    Describe { model: String },
    /// Downloads and quantises the model unless it is ready. Ends with [`Event::Model`].
    Pull { model: String },
    /// Keeps a folder, a GGUF file or a found model under a name. Ends with [`Event::Model`].
    Add { folder: PathBuf, name: Option<String> },
    /// Deletes the prepared files and any download. Ends with [`Event::Model`], as it was before.
    Remove { model: String },
    /// Needs a model that is ready. Ends with [`Event::Reply`].
    Generate { model: String, request: Request },
    /// Needs a model that is ready. Ends with [`Event::Reading`].
    ReadAnswers { model: String, question: Question },
    /// Needs a model that is ready. Ends with [`Event::States`].
    ReadStates { model: String, inspection: Inspection },
    /// Needs a model that is ready. Ends with [`Event::Speeds`].
    Bench { model: String, bench: Bench },
    /// Ends with [`Event::Model`]. It uses no network. An encoder is one of the catalog's, which
    /// are pulled and removed like any model, or a folder, which is used where it lies.
    DescribeEncoder { model: String },
    /// Needs an encoder that is ready. Ends with [`Event::Names`].
    FindNames { model: String, texts: Vec<String> },
    /// Needs an encoder that is ready. Ends with [`Event::Embeddings`].
    Embed { model: String, texts: Vec<String> },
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
    Found(Vec<FoundModel>),
    Machine(Machine),
    Reply(Reply),
    Reading(Reading),
    States(States),
    Speeds(Speeds),
    /// For each text, the words of people's names, in order.
    Names(Vec<Vec<NameWord>>),
    /// For each text, a vector of length 1.
    Embeddings(Vec<Vec<f32>>),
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
    /// The repository, the folder or the file that it comes from.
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
    /// Bytes of an unfinished download, which the next attempt carries on from.
    #[serde(default)]
    pub partial_bytes: u64,
    /// It needs more memory than this computer has.
    #[serde(default)]
    pub exceeds_memory: bool,
    /// It is not in the catalog, so we have never run it.
    #[serde(default)]
    pub untested: bool,
    /// Downloading it is known to need a Hugging Face token.
    #[serde(default)]
    pub gated: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ModelOrigin {
    Catalog,
    Repository,
    Folder,
    File,
}

/// A model that another program has downloaded, which can be added with no network.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct FoundModel {
    /// What it is called once added, unless it is given another name.
    pub name: String,
    pub store: ModelStore,
    pub path: PathBuf,
    pub bytes: u64,
    /// Why it cannot be added.
    pub problem: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ModelStore {
    HuggingFace,
    Ollama,
}

/// What this computer offers local models.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Machine {
    pub processor: Processor,
    pub memory_bytes: u64,
    pub available_memory_bytes: u64,
    /// The best model of the catalog that fits, if any does.
    pub recommended: Option<String>,
    /// Well-known models that are not here yet, and that we have never run.
    pub suggested: Vec<LocalModel>,
    /// What may follow `@` in a model's name. The default is first.
    pub quantisations: Vec<String>,
    /// The catalog's encoders. They only read, so none can be a chatbot, a simulator or a judge.
    #[serde(default)]
    pub encoders: Vec<LocalModel>,
}

/// One word of a person's name.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct NameWord {
    pub bytes: Range<usize>,
    /// In lower case it is an everyday word, as Mark and Baker are.
    pub everyday: bool,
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
    Copying,
}

/// What models run on.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Processor {
    pub name: String,
    /// Why it is not the GPU, in a build that supports one.
    pub fallback: Option<String>,
}

/// How to measure a model.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Bench {
    pub threads: Option<u32>,
    /// The length of the prompt whose reading is timed, if not 256.
    pub prompt_tokens: Option<u32>,
    /// A text to score the model's perplexity on.
    pub text: Option<String>,
}

/// The rates are in tokens a second.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Speeds {
    pub model: String,
    /// Its GGUF file.
    pub file: PathBuf,
    pub device: String,
    pub threads: u32,
    pub prompt_tokens: u32,
    /// Reading a prompt.
    pub prefill: f64,
    /// Writing one sequence.
    pub decode: f64,
    /// Writing eight sequences, added up.
    pub batch_decode: f64,
    pub perplexity: Option<f64>,
}
