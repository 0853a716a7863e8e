//! The list of commands. Each one's options are beside the code that presents it.

use std::path::PathBuf;

use clap::{Parser, Subcommand};
use rehearsal_core::ModelSpec;

use crate::flags::CapOptions;
use crate::generate::GenerateOptions;
use crate::judging::{JudgeOptions, RescoreOptions};
use crate::models::ModelsCommand;
use crate::settings::{CacheCommand, PricesCommand, Switch};
use crate::suites::SuiteOptions;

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
    /// Connect to nothing but this computer, and download nothing
    #[arg(long, global = true)]
    pub offline: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Write a starter suite to rehearsal.yaml
    Init {
        /// The folder to write it in
        #[arg(default_value = ".", value_name = "DIR")]
        folder: PathBuf,
        /// Start from this example instead: brand, tutor, flights, pirate or coach
        #[arg(long)]
        example: Option<String>,
    },
    /// Validate suites and forecast their calls, time and cost, without making any call
    Check(SuiteOptions),
    /// Run suites and store the results
    Run {
        #[command(flatten)]
        suites: SuiteOptions,
        #[command(flatten)]
        caps: CapOptions,
        /// Fail only if clearly worse than this run or JSON report, or else the pinned baseline
        #[arg(long, value_name = "RUN|FILE", num_args = 0..=1, default_missing_value = rehearsal_app::PINNED)]
        baseline: Option<String>,
    },
    /// Finish a run that was paused or interrupted
    Resume {
        /// A run's id, or `latest`
        run: String,
        /// Also play broken conversations again, and ask a judge again where it gave no verdict
        #[arg(long)]
        retry_errors: bool,
        #[command(flatten)]
        caps: CapOptions,
    },
    /// Store one run made of all the shards of a run
    Merge {
        /// A shard's JSON report, or its id if it is stored here
        #[arg(required = true, value_name = "FILE|RUN")]
        shards: Vec<String>,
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
    /// Draft personas, cases and criteria from a chatbot's system prompt
    Draft(crate::draft::Options),
    /// Write a brand suite's personas and challenges into it
    Generate(GenerateOptions),
    #[command(flatten)]
    Hunt(crate::hunt::Command),
    #[command(flatten)]
    Import(crate::import::Command),
    /// Learn from real conversations how users type, and what they ask for
    Learn(Box<crate::learn::Options>),
    /// Show how much like people a run's simulated users were
    Realism(crate::realism::Options),
    /// Grade a stored run or a file of conversations, without calling the chatbot
    Judge(JudgeOptions),
    #[command(flatten)]
    Cases(crate::cases::Command),
    #[command(flatten)]
    Labels(crate::labels::Command),
    #[command(flatten)]
    Comparison(crate::comparison::Command),
    #[command(flatten)]
    Teaching(crate::teaching::Command),
    #[command(flatten)]
    Changes(crate::changes::Command),
    /// Score a run's stored grades with other settings, without calling any model
    Rescore {
        /// A run's id, or `latest`
        run: String,
        #[command(flatten)]
        settings: RescoreOptions,
    },
    /// Talk to a suite's chatbot yourself
    Chat {
        /// A suite's file
        suite: PathBuf,
        /// Start with this case's variables and history
        #[arg(long, value_name = "NAME")]
        case: Option<String>,
        /// The chatbot's model, as PROVIDER:NAME
        #[arg(long, value_name = "MODEL")]
        target: Option<ModelSpec>,
    },
    /// Send one message to a suite's own chatbot, and show all that comes back
    Try {
        /// A suite whose chatbot is an HTTP API, a WebSocket or a program
        suite: PathBuf,
        /// What to send
        #[arg(default_value = "Hello")]
        message: String,
    },
    /// Make a curl command, read from standard input, a suite's chatbot
    Curl {
        /// The suite to write it into. It is created if it is not there
        suite: PathBuf,
    },
    /// Write a run as a web page, a workbook, or a file for another program
    Export(crate::export::ExportOptions),
    /// Print the JSON Schema of suites, for editors
    Schema,
    /// Group a run's failures by what went wrong
    Themes(crate::themes::Options),
    /// Replay a stored conversation from one turn, with another message, persona or prompt
    Branch(crate::branch::Options),
    /// Find conversations by what was said, and by the judges' reasons
    Search(crate::search::Options),
    /// Delete a run, a conversation or everything, leaving none of the text
    Delete(crate::housekeeping::DeleteOptions),
    /// Save the runs, settings, taught judges and the app's suites in one file
    Backup(crate::housekeeping::BackupOptions),
    /// Put a backup in the place of the stored runs, which are backed up first
    Restore(crate::housekeeping::RestoreOptions),
    /// Say whether the database or the settings are damaged, and recover them
    Recover(crate::recover::Options),
    /// Manage the models that run on this computer
    #[command(subcommand)]
    Models(ModelsCommand),
    /// Show how much the cache holds, or empty it
    Cache {
        #[command(subcommand)]
        command: Option<CacheCommand>,
    },
    /// List or change what models cost
    Prices {
        #[command(subcommand)]
        command: Option<PricesCommand>,
    },
    /// Show or set whether every command, and the app, may connect to this computer only
    Offline {
        /// Without it, the present setting is shown
        #[arg(ignore_case = true)]
        switch: Option<Switch>,
    },
    /// Check the device, models, data folder and connections, and name the cure for any problem
    Doctor(crate::doctor::Options),
    /// Print a script that has a shell complete commands and options
    Completions(crate::completions::Options),
}
