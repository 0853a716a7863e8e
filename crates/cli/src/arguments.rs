use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum, value_parser};
use rehearsal_app::{
    Choices, ConnectionDraft, GenerationRequest, GenerationStage, JudgingRequest, MAX_CONCURRENCY,
    MAX_TRIALS, Rescoring, Selection,
};
use rehearsal_core::{Caps, Formula, ModelSpec, Provider};
use serde::de::DeserializeOwned;

use crate::judges::JudgeFlags;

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
        suite: PathBuf,
        #[arg(default_value = "Hello")]
        message: String,
    },
    /// Make a curl command, read from standard input, a suite's chatbot
    Curl {
        /// It is created if it is not there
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
        #[arg(ignore_case = true)]
        switch: Option<Switch>,
    },
    /// Check the device, models, data folder and connections, and name the cure for any problem
    Doctor(crate::doctor::Options),
    /// Print a script that has a shell complete commands and options
    Completions(crate::completions::Options),
}

#[derive(Subcommand)]
pub enum CacheCommand {
    /// Empty the cache
    Clear,
}

#[derive(Subcommand)]
pub enum PricesCommand {
    /// Set a model's prices, in US dollars for a million tokens
    #[command(allow_negative_numbers = true)]
    Set {
        /// As PROVIDER:NAME
        model: String,
        #[arg(value_parser = dollars)]
        input: f64,
        #[arg(value_parser = dollars)]
        output: f64,
    },
    /// Remove a price that you set
    Remove { model: String },
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Switch {
    On,
    Off,
}

#[derive(Args)]
pub struct CapOptions {
    /// Pause once the run has cost this much
    #[arg(long, value_name = "DOLLARS", allow_negative_numbers = true, value_parser = dollars)]
    max_cost: Option<f64>,
    /// Pause once the run has made this many calls
    #[arg(long, value_name = "N")]
    max_calls: Option<u64>,
}

impl From<CapOptions> for Caps {
    fn from(CapOptions { max_cost, max_calls }: CapOptions) -> Self {
        Self { max_calls, max_cost }
    }
}

/// Suites, and what to change about them for this once.
#[derive(Args)]
pub struct SuiteOptions {
    #[arg(required = true, value_name = "SUITE")]
    pub suites: Vec<PathBuf>,
    /// The chatbot's model, as PROVIDER:NAME
    #[arg(long, value_name = "MODEL")]
    target: Option<ModelSpec>,
    /// The model that plays the users
    #[arg(long, value_name = "MODEL")]
    simulator: Option<ModelSpec>,
    #[command(flatten)]
    judge: JudgeFlags,
    /// The model that rewrites messages for augmenters
    #[arg(long, value_name = "MODEL")]
    generator: Option<ModelSpec>,
    /// How often to run each case
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(MAX_TRIALS)))]
    trials: Option<u32>,
    /// How many conversations to have in progress at once
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(MAX_CONCURRENCY)))]
    concurrency: Option<u32>,
    /// Make every call afresh
    #[arg(long)]
    no_cache: bool,
    /// Only the cases of this name, where * stands for any text; repeat it for several
    #[arg(long = "case", value_name = "NAME")]
    cases: Vec<String>,
    /// Only the cases that failed in this run
    #[arg(long, value_name = "RUN")]
    failures_of: Option<String>,
    /// Only the Ith of N shares of the cases, counting from 1
    #[arg(long, value_name = "I/N", value_parser = shard)]
    shard: Option<(u32, u32)>,
}

impl SuiteOptions {
    pub fn choices(&self) -> rehearsal_app::Result<Choices> {
        Ok(Choices {
            target: self.target.clone(),
            simulator: self.simulator.clone(),
            judge: self.judge.at_most_one()?,
            generator: self.generator.clone(),
            trials: self.trials,
            concurrency: self.concurrency,
            no_cache: self.no_cache,
        })
    }

    pub fn selection(&self) -> Selection {
        Selection {
            cases: self.cases.clone(),
            failures_of: self.failures_of.clone(),
            shard: self.shard,
        }
    }
}

fn shard(text: &str) -> Result<(u32, u32), &'static str> {
    let number = |part: &str| part.trim().parse().ok();
    let numbers = text.split_once('/').and_then(|(index, count)| number(index).zip(number(count)));
    numbers.ok_or("write it as 2/4, for the second of four shards")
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
    /// A file of conversations, a run's id, or `latest`
    #[arg(value_name = "FILE|RUN")]
    source: String,
    #[command(flatten)]
    judges: JudgeFlags,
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
    /// Grade only the conversations that have a label
    #[arg(long, alias = "only-labeled")]
    only_labelled: bool,
    /// Have a local judge explain its passes too
    #[arg(long)]
    explain: bool,
    #[command(flatten)]
    reading: crate::import::ReadingFlags,
}

impl JudgeOptions {
    pub fn request(self) -> rehearsal_app::Result<JudgingRequest> {
        Ok(JudgingRequest {
            source: self.source,
            reading: self.reading.options()?,
            judges: self.judges.all()?,
            criteria: self.criteria,
            role: self.role,
            metrics: self.metrics,
            suite: self.suite,
            only_errors: self.only_errors,
            only_labelled: self.only_labelled,
            explain: self.explain,
        })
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
pub fn one_of<T>(words: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: DeserializeOwned + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(words)
        .try_map(|word| serde_json::from_value(word.to_lowercase().into()))
}

#[derive(Subcommand)]
pub enum ModelsCommand {
    /// List the catalog and the models that you added, or those that a server offers
    List(ServerOptions),
    /// List the models in the Hugging Face cache and in Ollama's store
    Found,
    /// Show this computer's device and memory, and the models that suit it
    Machine,
    /// Download a model and prepare it
    Pull {
        /// A catalog name or a Hugging Face repository; NAME@q4_k chooses a quantisation
        model: String,
    },
    /// Add a model that is on this computer
    Add {
        /// A folder of safetensors files, a GGUF file, or a name from `models found`
        #[arg(value_name = "SOURCE")]
        folder: PathBuf,
        /// What to call it, if not by its own name
        #[arg(long)]
        name: Option<String>,
    },
    /// Delete a model's prepared files, and any unfinished download
    Remove { model: String },
    /// Measure how fast a model reads and writes on this computer
    Bench {
        model: String,
        /// How many threads to use, if not the usual number
        #[arg(long, value_name = "N")]
        threads: Option<u32>,
        /// The length of the prompt whose reading is timed, if not 256
        #[arg(long, value_name = "N")]
        prompt_tokens: Option<u32>,
        /// Also score how well the model predicts this text
        #[arg(long, value_name = "TEXT_FILE")]
        perplexity: Option<PathBuf>,
    },
}

#[derive(Args)]
pub struct ServerOptions {
    /// Ask this provider for its models
    #[arg(long, ignore_case = true, value_parser = one_of::<Provider>(&["openai", "azure", "anthropic", "google", "ollama"]))]
    pub provider: Option<Provider>,
    /// The server's address, if not the provider's usual one
    #[arg(long, value_name = "URL", requires = "provider")]
    base_url: Option<String>,
    /// The variable that holds the key, if not the provider's usual one
    #[arg(long, value_name = "NAME", requires = "provider")]
    api_key_env: Option<String>,
}

impl From<ServerOptions> for ConnectionDraft {
    fn from(ServerOptions { provider, base_url, api_key_env }: ServerOptions) -> Self {
        Self { provider, base_url: base_url.unwrap_or_default(), api_key_env, ..Self::default() }
    }
}

fn dollars(text: &str) -> Result<f64, &'static str> {
    let amount = text.trim().trim_start_matches('$').parse();
    amount.map_err(|_| "write US dollars with a point and no commas, such as 2.50")
}
