use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, value_parser};
use rehearsal_app::{Choices, MAX_CONCURRENCY, MAX_TRIALS};
use rehearsal_core::ModelSpec;

const AFTER_HELP: &str = "\
Exit codes: 0 passed, 1 a check failed, 2 bad usage or input,
3 nothing failed but something could not be evaluated.

REHEARSAL_HOME moves the database and settings, and REHEARSAL_MODELS the prepared models.";

/// Tests a chatbot before its customers do.
#[derive(Parser)]
#[command(name = "rehearsal", version, after_help = AFTER_HELP)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// Print one JSON value on standard output
    #[arg(long, global = true)]
    pub json: bool,
    /// Connect to nothing but this computer
    #[arg(long, global = true)]
    pub offline: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Write a starter suite to rehearsal.yaml
    Init {
        #[arg(default_value = ".", value_name = "DIR")]
        folder: PathBuf,
        /// Start from this example instead
        #[arg(long)]
        example: Option<String>,
    },
    /// Validate suites and forecast their calls, without making any
    Check(Selection),
    /// Run suites and store the results
    Run {
        #[command(flatten)]
        selection: Selection,
        /// Make every call afresh
        #[arg(long)]
        no_cache: bool,
    },
    /// Finish a run that was paused or interrupted
    Resume {
        /// A run's id, or `latest`
        run: String,
    },
    /// List the stored runs, the latest first
    Runs {
        /// List at most this many
        #[arg(long, default_value_t = 50)]
        limit: u64,
        /// Skip this many
        #[arg(long, default_value_t = 0)]
        offset: u64,
    },
    /// Print a run's report
    Show {
        /// A run's id, or `latest`
        run: String,
        /// Print every conversation whole
        #[arg(long)]
        transcripts: bool,
        /// First have the local judge explain the verdicts that have no reason yet
        #[arg(long)]
        explain: bool,
    },
    /// Delete a run with its conversations
    Delete {
        /// A run's id, or `latest`
        run: String,
    },
    /// Manage the models that run on this computer
    #[command(subcommand)]
    Models(ModelsCommand),
}

/// Suites, and what to change about them for this once.
#[derive(Args)]
pub struct Selection {
    #[arg(required = true, value_name = "SUITE")]
    pub suites: Vec<PathBuf>,
    /// The chatbot's model, as PROVIDER:NAME
    #[arg(long, value_name = "MODEL")]
    target: Option<ModelSpec>,
    /// The model that plays the users
    #[arg(long, value_name = "MODEL")]
    simulator: Option<ModelSpec>,
    /// The model that grades
    #[arg(long, value_name = "MODEL")]
    judge: Option<ModelSpec>,
    /// How often to run each case
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(MAX_TRIALS)))]
    trials: Option<u32>,
    /// How many conversations to have in progress at once
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(MAX_CONCURRENCY)))]
    concurrency: Option<u32>,
}

impl Selection {
    pub fn choices(&self) -> Choices {
        Choices {
            target: self.target.clone(),
            simulator: self.simulator.clone(),
            judge: self.judge.clone(),
            trials: self.trials,
            concurrency: self.concurrency,
        }
    }
}

#[derive(Subcommand)]
pub enum ModelsCommand {
    /// List the catalog and the models that you added
    List,
    /// Download a model and prepare it
    Pull {
        /// A catalog name or a Hugging Face repository
        model: String,
    },
    /// Prepare a model from a folder of safetensors files
    Add {
        folder: PathBuf,
        /// What to call it, if not by the folder's name
        #[arg(long)]
        name: Option<String>,
    },
    /// Delete a model's prepared files
    Remove { model: String },
}
