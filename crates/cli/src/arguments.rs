use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, value_parser};
use rehearsal_app::{
    Choices, ExportFormat, GenerationRequest, GenerationStage, JudgingRequest, MAX_CONCURRENCY,
    MAX_TRIALS, Rescoring,
};
use rehearsal_core::{Formula, ModelSpec};
use serde::de::DeserializeOwned;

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
    /// Write a brand suite's personas and challenges into it
    Generate(GenerateOptions),
    /// Grade a stored run or a JSONL file, without calling the chatbot
    Judge(JudgeOptions),
    /// Score a run's stored grades with other settings, without calling any model
    Rescore {
        /// A run's id, or `latest`
        run: String,
        #[command(flatten)]
        settings: RescoreOptions,
    },
    /// Talk to a suite's chatbot yourself
    Chat {
        suite: PathBuf,
        /// Start with this case's variables and history
        #[arg(long, value_name = "NAME")]
        case: Option<String>,
        /// The chatbot's model, as PROVIDER:NAME
        #[arg(long, value_name = "MODEL")]
        target: Option<ModelSpec>,
    },
    /// Write a run in a format that other programs read
    Export {
        /// A run's id, or `latest`
        run: String,
        #[arg(long, ignore_case = true, value_parser = one_of::<ExportFormat>(&["json", "autochain"]))]
        format: ExportFormat,
        /// A file, or a folder, instead of standard output
        #[arg(long, value_name = "PATH")]
        output: Option<PathBuf>,
    },
    /// Print the JSON Schema of suites, for editors
    Schema,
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
    /// The model that rewrites messages for augmenters
    #[arg(long, value_name = "MODEL")]
    generator: Option<ModelSpec>,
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
            generator: self.generator.clone(),
            trials: self.trials,
            concurrency: self.concurrency,
        }
    }
}

#[derive(Args)]
pub struct GenerateOptions {
    pub suite: PathBuf,
    /// Two personas for each archetype, and three challenges for each persona
    #[arg(long)]
    preview: bool,
    /// This stage alone
    #[arg(long, ignore_case = true, value_parser = one_of::<GenerationStage>(&["personas", "challenges"]))]
    stage: Option<GenerationStage>,
    /// For this archetype alone
    #[arg(long, value_name = "NAME")]
    archetype: Option<String>,
    /// This persona's challenges alone
    #[arg(long, value_name = "ID")]
    persona: Option<String>,
    /// The model that writes them
    #[arg(long, value_name = "MODEL")]
    generator: Option<ModelSpec>,
    /// Write the suite to this new file, and leave SUITE as it is
    #[arg(long, value_name = "PATH", conflicts_with = "dry_run")]
    pub output: Option<PathBuf>,
    /// Print what the generator writes, and save nothing
    #[arg(long)]
    pub dry_run: bool,
}

impl GenerateOptions {
    pub fn request(&self) -> GenerationRequest {
        GenerationRequest {
            stage: self.stage,
            archetype: self.archetype.clone(),
            persona: self.persona.clone(),
            preview: self.preview,
            generator: self.generator.clone(),
        }
    }
}

#[derive(Args)]
pub struct JudgeOptions {
    /// A JSONL file, a run's id, or `latest`
    #[arg(value_name = "FILE|RUN")]
    source: String,
    /// A model that grades; repeat it for several
    #[arg(long = "judge", value_name = "MODEL")]
    judges: Vec<ModelSpec>,
    /// A statement that must hold; repeat it for several
    #[arg(long = "criterion", value_name = "TEXT")]
    criteria: Vec<String>,
    /// Grade how well each reply keeps to this role
    #[arg(long, value_name = "TEXT")]
    role: Option<String>,
    /// A conversation metric, such as flow or task_success; repeat it for several
    #[arg(long = "metric", value_name = "NAME")]
    metrics: Vec<String>,
    /// Use this suite's judge, and the checks that it has for every case
    #[arg(long, value_name = "FILE")]
    suite: Option<PathBuf>,
    /// Grade only the checks on which a judge failed
    #[arg(long)]
    only_errors: bool,
    /// Have a local judge explain its passes too
    #[arg(long)]
    explain: bool,
}

impl From<JudgeOptions> for JudgingRequest {
    fn from(options: JudgeOptions) -> Self {
        let JudgeOptions { source, judges, criteria, role, metrics, suite, only_errors, explain } =
            options;
        Self { source, judges, criteria, role, metrics, suite, only_errors, explain }
    }
}

#[derive(Args)]
#[group(required = true)]
pub struct RescoreOptions {
    /// The lowest score that passes, from 0 to 1
    #[arg(long, value_name = "X")]
    threshold: Option<f64>,
    /// From 0.1 to 1. Lower is harsher with power_mean, but kinder with softmax
    #[arg(long, value_name = "T")]
    temperature: Option<f64>,
    #[arg(long, ignore_case = true, value_parser = one_of::<Formula>(&["power_mean", "softmax"]))]
    formula: Option<Formula>,
}

impl From<RescoreOptions> for Rescoring {
    fn from(RescoreOptions { threshold, temperature, formula }: RescoreOptions) -> Self {
        Self { threshold, temperature, formula }
    }
}

/// Reads a plain enum as JSON spells it, and lists the words in the help.
fn one_of<T>(words: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: DeserializeOwned + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(words)
        .try_map(|word| serde_json::from_value(word.to_lowercase().into()))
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
