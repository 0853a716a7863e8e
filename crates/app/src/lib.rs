//! Everything that the window and the command line can do, as methods of [`App`].
//!
//! Decisions live here or below, so that both front ends only parse and present. This crate must
//! not depend on the inference engine, which runs in a worker process, or on Tauri.

mod abridged;
mod archive;
mod backups;
mod branching;
mod cache;
mod case_data;
mod casting;
mod changes;
mod chat;
mod checkup;
mod comparison;
mod connections;
mod conversion;
mod deletion;
mod destination;
mod drafting;
mod encoders;
mod error;
mod estimate;
mod events;
mod examples;
mod explanations;
mod exports;
mod figures;
mod files;
mod forecast;
mod generation;
mod handovers;
mod hunt;
mod importing;
mod jobs;
mod judge_tests;
mod judging;
mod labels;
mod learning;
mod live;
mod logs;
mod merging;
mod meter;
mod models;
mod pipeline;
mod preparation;
mod prices;
mod privacy;
mod realism;
mod recorded;
mod recovery;
mod redaction;
mod regressions;
mod rescoring;
mod review;
mod rounds;
mod runner;
mod runs;
mod search;
mod selection;
mod settings;
mod streaming;
mod suites;
mod taught;
mod teaching;
mod themes;
mod troupe;
mod trying;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rehearsal_connect::Worker;
use rehearsal_store::Store;
use tokio::sync::broadcast;

pub use abridged::{AbridgedConversation, AbridgedFindings, AbridgedQuestion, CutReply};
pub use archive::Archive;
pub use backups::{Backup, Restoration};
pub use branching::{Branch, BranchChoices, BranchLink, BranchRequest, PreparedBranch};
pub use case_data::path_from_suite;
pub use casting::DefaultModels;
pub use changes::*;
pub use chat::{Chat, ChatSetup, PreparedChat};
pub use checkup::{Checkup, ConnectionCheck, FileCheck, FileState, FolderCheck, KeyState};
pub use comparison::*;
pub use connections::{Connection, ConnectionDraft};
pub use conversion::Conversion;
pub use deletion::Storage;
pub use destination::CaseDestination;
pub use drafting::*;
pub use error::{Error, ErrorCode, Result};
pub use events::Event;
pub use examples::Example;
pub use exports::{ExportFormat, ExportTo, Exported, ExportedFile};
pub use forecast::{
    CommandForecast, CommandPurpose, EngineForecast, Forecast, ModelRole, RoleForecast,
    SuiteForecast,
};
pub use generation::{
    Generation, GenerationRequest, GenerationStage, PreparedGeneration, Shortfall,
};
pub use handovers::Handovers;
pub use hunt::*;
pub use importing::{
    FileSummary, ImportRequest, ImportSample, ImportSummary, LeftOutLine, LeftOutLines,
};
pub use jobs::Job;
pub use judge_tests::JudgeTests;
pub use judging::{JudgingRequest, PreparedJudging};
pub use labels::*;
pub use learning::*;
pub use live::{LiveConversation, LiveRow, LiveStage};
pub use merging::MergeData;
pub use pipeline::{Challenge, Pipeline, PipelineChallenge, PipelineReply, PipelineRun};
pub use preparation::PreparedRun;
pub use prices::Price;
pub use realism::*;
pub use recovery::{
    AutomaticBackup, DataFile, Diagnosis, FileFault, FileFaultKind, Recovery, Remedy,
};
pub use redaction::{Part, Redactable, Redacted, RedactionOptions, Redactor};
pub use regressions::{AddedCases, CaseDraft, CaseRequest, CaseTurn};
pub use rehearsal_connect::{Probe, ProbeField};
pub use rehearsal_formats::import::{Format, ReadOptions};
pub use rehearsal_formats::tables::{Mapping, TableShape};
pub use rehearsal_report::{
    Agreement, Breakdown, BrokenPrinciple, CheckResult, Conclusion, GridCell, GridRow,
    IntervalMethod, Slice, Summary, counted,
};
pub use rehearsal_report::{kappa_range, kappa_text, percent, percent_range};
pub use rehearsal_store::{CacheSize, ConversationRow, Filter, OutcomeFilter, Page, Salvage};
pub use rehearsal_suite::{Choices, Diagnostic, Edit, MAX_CONCURRENCY, MAX_TRIALS, Severity, Step};
pub use rescoring::{RescorePreview, Rescoring};
pub use review::{Findings, Report, RunView};
pub use runs::{Resumption, RunHandle};
pub use search::*;
pub use selection::Selection;
pub use suites::{Draft, RecentSuite, SuiteFile};
pub use taught::{TaughtJudgeView, TaughtJudges};
pub use teaching::{PreparedTeaching, Suggestion, Teaching, TeachingRequest};
pub use themes::{Theme, ThemeCheck, ThemeExample, Themes};
pub use trying::{CurlImport, CurlVariable};

/// Where an [`App`] keeps things, and what it may reach.
#[derive(Debug, Clone)]
pub struct Config {
    /// Holds the database, the settings and the suites that the window creates.
    pub home: PathBuf,
    /// Holds the prepared models.
    pub models: PathBuf,
    /// The binary to start as the inference worker.
    pub worker_program: PathBuf,
    /// Allows loopback connections only.
    pub offline: bool,
}

impl Config {
    /// The user's data folder, unless `REHEARSAL_HOME` or `REHEARSAL_MODELS` says otherwise.
    pub fn from_environment() -> Result<Self> {
        let folder = |variable: &str, within: &str| {
            let chosen = std::env::var_os(variable).filter(|value| !value.is_empty());
            let usual = || dirs::data_local_dir().map(|data| data.join(within));
            let folder = chosen.map(PathBuf::from).or_else(usual).ok_or_else(|| {
                Error::input(format!("this account has no data folder; set {variable} to a folder"))
            })?;
            std::path::absolute(&folder).map_err(Error::file("find", &folder))
        };
        Ok(Self {
            home: folder("REHEARSAL_HOME", "rehearsal")?,
            models: folder("REHEARSAL_MODELS", "rehearsal/models")?,
            worker_program: std::env::current_exe()
                .map_err(Error::file("find", Path::new("this program")))?,
            offline: false,
        })
    }
}

/// A handle on the user's data. Clones share it. Its methods need a tokio runtime.
#[derive(Clone)]
pub struct App {
    shared: Arc<Shared>,
}

struct Shared {
    config: Config,
    store: Store,
    events: broadcast::Sender<Event>,
    worker: Mutex<Option<Worker>>,
    live: Mutex<live::LiveRuns>,
    chats: Mutex<chat::Chats>,
    generating: Mutex<generation::Generating>,
    /// It stops the drafting from a prompt that is under way.
    drafting: Mutex<tokio_util::sync::CancellationToken>,
    /// It stops the imports that are under way.
    importing: Mutex<tokio_util::sync::CancellationToken>,
    /// It stops the learning from logs that is under way.
    learning: Mutex<tokio_util::sync::CancellationToken>,
    preparing: Mutex<models::Preparing>,
    in_hand: Mutex<Vec<Job>>,
    calibration: Mutex<comparison::KnownCalibration>,
    findings: figures::Latest<AbridgedFindings>,
    judge_comparison: figures::Latest<JudgeComparison>,
}

impl App {
    /// Opens the data folder, creating it or bringing its database up to date as needed.
    pub fn open(config: Config) -> Result<Self> {
        let shared = Shared {
            store: Store::open(&config.home)?,
            config,
            events: broadcast::channel(events::BACKLOG).0,
            worker: Mutex::default(),
            live: Mutex::default(),
            chats: Mutex::default(),
            generating: Mutex::default(),
            drafting: Mutex::default(),
            importing: Mutex::default(),
            learning: Mutex::default(),
            preparing: Mutex::default(),
            in_hand: Mutex::default(),
            calibration: Mutex::default(),
            findings: figures::Latest::default(),
            judge_comparison: figures::Latest::default(),
        };
        Ok(Self { shared: Arc::new(shared) })
    }

    pub fn config(&self) -> &Config {
        &self.shared.config
    }

    fn store(&self) -> &Store {
        &self.shared.store
    }
}

/// What these mutexes guard stays valid after a panic elsewhere, so poisoning is ignored.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
