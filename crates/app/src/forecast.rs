//! All that is shown before a job makes its first call: who is asked, where, and what is started.

use std::path::{Path, PathBuf};

use rehearsal_connect::Environment;
use rehearsal_core::worker::LocalModel;
use rehearsal_core::{Check, ModelSpec, Provider};
use serde::Serialize;
use ts_rs::TS;

use crate::{App, Error, ErrorCode, Result};

/// What a run would do.
#[derive(Debug, Clone, Default, Serialize, TS)]
pub struct Forecast {
    pub suites: Vec<SuiteForecast>,
    pub conversations: u64,
    /// The calls to models if every conversation runs to its limit, without retries.
    pub calls: u64,
    /// The local models that must be made ready first.
    pub downloads: Vec<LocalModel>,
    /// Every program that would be started. A suite is code, so show these before its first run.
    pub commands: Vec<CommandForecast>,
    pub warnings: Vec<String>,
    /// The warnings that bear on the results, and so are stored with them.
    #[serde(skip)]
    #[ts(skip)]
    pub(crate) caveats: Vec<String>,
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
        self.conversations += suite.conversations;
        self.calls += suite.roles.iter().map(|role| role.calls).sum::<u64>();
        self.suites.push(suite);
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
    /// Checks that a model can be reached, and adds its download and its caveat to the forecast.
    pub(crate) async fn forecast_role(
        &self,
        role: ModelRole,
        spec: &ModelSpec,
        calls: u64,
        environment: &Environment,
        forecast: &mut Forecast,
    ) -> Result<RoleForecast> {
        let model = spec.to_string();
        let local = RoleForecast {
            role,
            model,
            calls,
            host: None,
            on_this_computer: true,
            key_source: None,
        };
        if spec.provider != Provider::Local {
            let unusable =
                |error: rehearsal_core::ModelError| Error::new(ErrorCode::BadInput, error.message);
            // Connecting sends nothing, but it applies the offline policy.
            rehearsal_connect::hosted_model(spec, environment, &self.network())
                .map_err(unusable)?;
            let destination =
                rehearsal_connect::destination(spec, environment).map_err(unusable)?;
            return Ok(RoleForecast {
                host: Some(destination.host),
                on_this_computer: destination.loopback,
                key_source: destination.key_source,
                ..local
            });
        }

        let described = self.obtainable_model(&spec.name).await?;
        if role == ModelRole::Judge {
            let caveat = self.caveat(spec, &described);
            if !forecast.caveats.contains(&caveat) {
                forecast.warnings.push(caveat.clone());
                forecast.caveats.push(caveat);
            }
        }
        if !described.ready && !forecast.downloads.contains(&described) {
            forecast.downloads.push(described);
        }
        Ok(local)
    }

    /// What a reader of a local judge's verdicts should know.
    fn caveat(&self, judge: &ModelSpec, model: &LocalModel) -> String {
        if model.weak_judge {
            format!(
                "{judge} is too small to judge: its verdicts are little better than chance. \
                 Use {} or a hosted judge for numbers that you can rely on.",
                self.default_model()
            )
        } else {
            format!(
                "A small judge such as {judge} is good at whether something happened, but lenient \
                 on whether a reply is correct or free of faults. Read some of its passes."
            )
        }
    }
}
