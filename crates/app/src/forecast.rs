//! All that is shown before a job makes its first call: who is asked, where, and what is started.

use std::path::{Path, PathBuf};

use rehearsal_connect::Destination;
use rehearsal_core::worker::{LocalModel, Processor};
use rehearsal_core::{Check, JudgeSpec, ModelError, ModelSpec, Plan, Provider, TargetSpec, Usage};
use serde::Serialize;
use ts_rs::TS;

use crate::casting::target_name;
use crate::prices::Rate;
use crate::{App, Error, Result, estimate, taught};

/// Guesses for a model that no run has timed yet.
const REMOTE_SECONDS_PER_CALL: f64 = 2.0;
const LOCAL_SECONDS_PER_CALL_AND_GIGABYTE: f64 = 4.0;
/// A local simulator seldom needs all of its drafts, so its time is that of fewer calls.
const LOCAL_SIMULATOR_USUAL_SHARE: f64 = 0.5;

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

impl App {
    /// Checks that a model can be reached, and adds its download, its caveat and what it needs
    /// leave for to the forecast. `folder` is its suite's.
    pub(crate) async fn forecast_role(
        &self,
        role: ModelRole,
        spec: &ModelSpec,
        calls: u64,
        folder: &Path,
        forecast: &mut Forecast,
    ) -> Result<RoleForecast> {
        if let Some(problem) = spec.only_judges().filter(|_| role != ModelRole::Judge) {
            return Err(Error::input(problem));
        }
        let mut seconds = REMOTE_SECONDS_PER_CALL;
        let mut destination = None;
        match spec.provider {
            Provider::Local | Provider::Taught => {
                let model = self.forecast_local_role(role, spec, forecast).await?;
                let gigabytes = model.disk_bytes.map_or(1.0, |bytes| bytes as f64 / 1e9);
                seconds = gigabytes * LOCAL_SECONDS_PER_CALL_AND_GIGABYTE;
            }
            Provider::Command => {
                forecast.add_command(
                    &rehearsal_connect::command_of(spec),
                    CommandPurpose::Model,
                    folder,
                );
            }
            _ => {
                let environment = self.environment(Some(folder))?;
                // Connecting sends nothing, but it applies the offline policy.
                rehearsal_connect::hosted_model(spec, &environment, &self.network()?)
                    .map_err(unusable)?;
                let found = rehearsal_connect::destination(spec, &environment).map_err(unusable)?;
                let usual = rehearsal_connect::usual_base_url(spec.provider)
                    .and_then(|url| rehearsal_connect::address(url).ok());
                if spec.api_key_env.is_some() || usual.is_none_or(|usual| usual.host != found.host)
                {
                    self.ask_about_secret(&found, forecast)?;
                }
                destination = Some(found);
            }
        }
        self.drop_agreed(forecast)?;
        let mut forecast_role = self.bare_role(role, spec.to_string(), calls, seconds)?;
        forecast_role = destination.into_iter().fold(forecast_role, RoleForecast::at);
        if role == ModelRole::Simulator && spec.provider.is_local() {
            forecast_role.seconds_per_call *= LOCAL_SIMULATOR_USUAL_SHARE;
        }
        forecast_role.rate = self.rate(spec, forecast_role.on_this_computer)?;
        if forecast_role.rate.is_none() && !forecast.unpriced.contains(&forecast_role.model) {
            forecast.unpriced.push(forecast_role.model.clone());
        }
        let Usage { input_tokens, output_tokens } = estimate::usual_call(role);
        forecast_role.expect(Usage {
            input_tokens: input_tokens * calls,
            output_tokens: output_tokens * calls,
        });
        Ok(forecast_role)
    }

    /// The same for a judge: a row for each of its members, whose `calls` come in their order.
    pub(crate) async fn forecast_judge(
        &self,
        judge: &JudgeSpec,
        calls: &[u64],
        folder: &Path,
        forecast: &mut Forecast,
    ) -> Result<Vec<RoleForecast>> {
        judge.validate().map_err(Error::input)?;
        judge.caveat().into_iter().for_each(|caveat| forecast.add_caveat(caveat));
        let mut roles = Vec::new();
        for (index, member) in judge.members().into_iter().enumerate() {
            let calls = calls.get(index).copied().unwrap_or_default();
            roles
                .push(self.forecast_role(ModelRole::Judge, member, calls, folder, forecast).await?);
        }
        if let (JudgeSpec::Cascade { first, .. }, [_, second]) = (judge, &mut roles[..]) {
            second.receives += &format!(", but only where {first} is unsure or gives no verdict");
        }
        Ok(roles)
    }

    /// The same for a chatbot that is not a model: a row for each host that it has.
    pub(crate) fn forecast_remote_target(
        &self,
        plan: &Plan,
        calls: u64,
        folder: &Path,
        forecast: &mut Forecast,
    ) -> Result<Vec<RoleForecast>> {
        let (spec, environment) = (&plan.target, self.environment(Some(folder))?);
        let network = self.network()?;
        rehearsal_connect::remote_target(spec, folder, &environment, &network).map_err(unusable)?;
        let role =
            self.bare_role(ModelRole::Target, target_name(spec), calls, REMOTE_SECONDS_PER_CALL)?;
        let mut roles = Vec::new();
        if let TargetSpec::Command(program) = spec {
            forecast.add_command(&program.command, CommandPurpose::Target, folder);
        } else {
            let hosts = rehearsal_connect::target_destinations(spec, &plan.cases, &environment);
            for destination in hosts.map_err(unusable)? {
                network.permit_destination(&destination).map_err(unusable)?;
                self.ask_about_secret(&destination, forecast)?;
                let calls = if roles.is_empty() { calls } else { 0 };
                roles.push(RoleForecast { calls, ..role.clone().at(destination) });
            }
        }
        self.drop_agreed(forecast)?;
        Ok(if roles.is_empty() { vec![role] } else { roles })
    }

    /// A role on this computer, timed by the latest run that called it or else by the guess.
    fn bare_role(
        &self,
        role: ModelRole,
        model: String,
        calls: u64,
        guess: f64,
    ) -> Result<RoleForecast> {
        let mut earlier = self.store().recent_ledgers()?.into_iter().flat_map(|it| it.spending);
        let timed = earlier.find(|it| it.model == model && it.calls > 0);
        Ok(RoleForecast {
            role,
            model,
            calls,
            host: None,
            on_this_computer: true,
            key_source: None,
            receives: role.receives().to_owned(),
            input_tokens: 0,
            output_tokens: 0,
            cost: None,
            rate: None,
            seconds_per_call: timed.map_or(guess, |it| it.seconds / it.calls as f64),
        })
    }

    async fn forecast_local_role(
        &self,
        role: ModelRole,
        spec: &ModelSpec,
        forecast: &mut Forecast,
    ) -> Result<LocalModel> {
        if spec.provider != Provider::Taught {
            let described = self.forecast_local_model(&spec.name, forecast).await?;
            if role == ModelRole::Judge {
                forecast.add_caveat(self.caveat(spec, &described));
            }
            return Ok(described);
        }
        let judge = self.taught_judge(&spec.name)?.judge;
        let described = self.forecast_local_model(&judge.model, forecast).await?;
        if let Some(weights) = &described.fingerprint {
            taught::require_weights(&spec.name, &judge, weights)?;
        }
        if !judge.assessment.helps || judge.assessment.teacher.is_some() {
            forecast.add_caveat(taught::summary(&spec.name, &judge));
        }
        Ok(described)
    }

    pub(crate) async fn forecast_local_model(
        &self,
        name: &str,
        forecast: &mut Forecast,
    ) -> Result<LocalModel> {
        let described = self.obtainable_model(name).await?;
        if !described.ready && !forecast.downloads.contains(&described) {
            forecast.downloads.push(described.clone());
        }
        self.forecast_engine(&described, forecast).await?;
        Ok(described)
    }

    async fn forecast_engine(&self, model: &LocalModel, forecast: &mut Forecast) -> Result<()> {
        let engine = match &mut forecast.engine {
            Some(engine) if engine.counted.contains(&model.name) => return Ok(()),
            Some(engine) => engine,
            none => {
                let machine = self.machine().await?;
                forecast.warnings.extend(machine.processor.fallback.clone());
                none.insert(EngineForecast {
                    processor: machine.processor,
                    memory_needed_bytes: Some(0),
                    memory_bytes: machine.memory_bytes,
                    counted: Vec::new(),
                })
            }
        };
        engine.counted.push(model.name.clone());
        let sizes = engine.memory_needed_bytes.zip(model.memory_bytes);
        engine.memory_needed_bytes = sizes.map(|(others, own)| others + own);
        if model.exceeds_memory {
            forecast.warnings.push(format!(
                "{} needs more memory than this computer has. Choose a smaller model or \
                 quantisation.",
                model.name
            ));
        }
        Ok(())
    }

    /// What a reader of a local judge's verdicts should know.
    fn caveat(&self, judge: &ModelSpec, model: &LocalModel) -> String {
        if model.weak_judge {
            format!(
                "{judge} is too small to judge: its verdicts are little better than chance. \
                 Teach it from labels, or use {} or a hosted judge.",
                self.default_model()
            )
        } else if model.untested {
            format!(
                "{judge} is untested as a judge, and a very small model does little better than \
                 chance. Label some conversations to measure it."
            )
        } else {
            format!(
                "A small judge such as {judge} is good at whether something happened, but weak on \
                 whether a reply is correct. Label some conversations to measure it."
            )
        }
    }
}

/// Nothing has been called yet, so whatever is wrong is in the suite or the settings.
fn unusable(error: ModelError) -> Error {
    Error::input(error.message)
}
