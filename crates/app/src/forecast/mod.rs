//! All that is shown before a job makes its first call: who is asked, where, and what is started.

mod roles;

use std::path::{Path, PathBuf};

use rehearsal_connect::Destination;
use rehearsal_core::worker::{LocalModel, Processor};
use rehearsal_core::{Check, Plan, Usage};
use serde::Serialize;
use ts_rs::TS;

use crate::prices::Rate;

/// What a run would do.
#[derive(Debug, Clone, Default, Serialize, TS)]
pub struct Forecast {
    pub suites: Vec<SuiteForecast>,
    pub conversations: u64,
    /// The calls to models if every conversation runs to its limit, without retries.
    pub calls: u64,
    /// Rough estimates for those calls, before any is replayed from the cache.
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub seconds: Option<f64>,
    /// In US dollars, for the models alone. Nothing if some are `unpriced`.
    pub cost: Option<f64>,
    pub unpriced: Vec<String>,
    /// What the suites would do that the user has not agreed to before. See [`App::consent`].
    pub consent: Vec<String>,
    /// The local models that must be made ready first.
    pub downloads: Vec<LocalModel>,
    /// Nothing if no local model is used.
    pub engine: Option<EngineForecast>,
    /// Every program that would be started. A suite is code, so show these before its first run.
    pub commands: Vec<CommandForecast>,
    pub warnings: Vec<String>,
    /// The warnings that bear on the results, and so are stored with them.
    #[serde(skip)]
    #[ts(skip)]
    pub(crate) caveats: Vec<String>,
}

/// What the local models run on, and whether they fit.
#[derive(Debug, Clone, Serialize, TS)]
pub struct EngineForecast {
    pub processor: Processor,
    /// For all of them at once. Nothing if the size of one is not known yet.
    pub memory_needed_bytes: Option<u64>,
    pub memory_bytes: u64,
    #[serde(skip)]
    #[ts(skip)]
    counted: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
pub struct CommandForecast {
    /// The program and its arguments.
    pub command: Vec<String>,
    pub purpose: CommandPurpose,
    /// Where it runs.
    pub folder: PathBuf,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum CommandPurpose {
    /// An MCP server, which gives the chatbot tools.
    Tools,
    Check,
    /// It is the chatbot.
    Target,
    /// It stands in for a model.
    Model,
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct SuiteForecast {
    pub name: String,
    pub path: PathBuf,
    /// Each case counts once for each of its personas, cells of its matrix and augmenters.
    pub cases: u64,
    pub trials: u32,
    pub conversations: u64,
    /// How many are graded before the first case.
    pub judge_tests: u64,
    pub roles: Vec<RoleForecast>,
}

/// Who plays a role, and where its data goes.
#[derive(Debug, Clone, Serialize, TS)]
pub struct RoleForecast {
    pub role: ModelRole,
    pub model: String,
    /// For a tool's model this is 0, because the chatbot decides how often it is called.
    pub calls: u64,
    /// The server that receives the conversations. Our own engine has none.
    pub host: Option<String>,
    pub on_this_computer: bool,
    /// Where the key that goes to `host` comes from, if one does.
    pub key_source: Option<String>,
    /// What it is sent, in words.
    pub receives: String,
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// In US dollars. Nothing if the price is unknown.
    pub cost: Option<f64>,
    #[serde(skip)]
    #[ts(skip)]
    rate: Option<Rate>,
    #[serde(skip)]
    #[ts(skip)]
    seconds_per_call: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ModelRole {
    Target,
    Simulator,
    Judge,
    Generator,
    /// It answers for a tool of the chatbot.
    Tool,
}

impl ModelRole {
    fn receives(self) -> &'static str {
        match self {
            Self::Target => "any system prompt, the variables and the users' messages",
            Self::Simulator => "the personas and the conversations, without tools or checks",
            Self::Judge => "the checks and the whole conversations, with tool calls and results",
            Self::Generator => "the brand, or the messages that it rewrites",
            Self::Tool => "a tool's prompt and arguments",
        }
    }
}

impl RoleForecast {
    pub(crate) fn expect(&mut self, usage: Usage) {
        (self.input_tokens, self.output_tokens) = (usage.input_tokens, usage.output_tokens);
        self.cost = self.rate.and_then(|rate| rate.cost(Some(usage)));
    }

    fn at(self, destination: Destination) -> Self {
        let Destination { host, loopback, key_source, .. } = destination;
        Self { host: Some(host), on_this_computer: loopback, key_source, ..self }
    }
}

impl SuiteForecast {
    pub(crate) fn without_conversations(
        name: String,
        path: &Path,
        roles: Vec<RoleForecast>,
    ) -> Self {
        let path = path.to_owned();
        Self { name, path, cases: 0, trials: 1, conversations: 0, judge_tests: 0, roles }
    }
}

impl Forecast {
    pub(crate) fn add_suite(&mut self, suite: SuiteForecast) {
        self.add_suite_at(suite, Plan::usual_concurrency(false));
    }

    pub(crate) fn add_suite_at(&mut self, suite: SuiteForecast, concurrency: u32) {
        let at_once = suite.conversations.clamp(1, concurrency.max(1).into()) as f64;
        for role in &suite.roles {
            self.input_tokens += role.input_tokens;
            self.output_tokens += role.output_tokens;
            *self.seconds.get_or_insert(0.0) += role.calls as f64 * role.seconds_per_call / at_once;
        }
        self.conversations += suite.conversations;
        self.calls += suite.roles.iter().map(|role| role.calls).sum::<u64>();
        self.suites.push(suite);
        let costs = self.suites.iter().flat_map(|suite| &suite.roles).filter_map(|role| role.cost);
        self.cost = self.unpriced.is_empty().then(|| costs.fold(0.0, |sum, cost| sum + cost));
    }

    pub(crate) fn ask(&mut self, leave: String) {
        if !self.consent.contains(&leave) {
            self.consent.push(leave);
        }
    }

    pub(crate) fn add_caveat(&mut self, caveat: String) {
        if !self.caveats.contains(&caveat) {
            self.warnings.push(caveat.clone());
            self.caveats.push(caveat);
        }
    }

    pub(crate) fn add_command(
        &mut self,
        command: &[String],
        purpose: CommandPurpose,
        folder: &Path,
    ) {
        let folder = std::path::absolute(folder).unwrap_or_else(|_| folder.to_owned());
        let command = CommandForecast { command: command.to_vec(), purpose, folder };
        if !self.commands.contains(&command) {
            self.ask(format!(
                "Start the program {:?} in {}",
                command.command,
                command.folder.display()
            ));
            self.commands.push(command);
        }
    }

    pub(crate) fn add_commands_of(&mut self, checks: &[Check], folder: &Path) {
        for check in checks {
            if let Check::Command { command } = check {
                self.add_command(command, CommandPurpose::Check, folder);
            }
        }
    }
}
