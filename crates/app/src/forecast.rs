//! All that is settled and shown before a run makes its first call.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use rehearsal_connect::Environment;
use rehearsal_core::worker::LocalModel;
use rehearsal_core::{ModelSpec, Plan, Provider, SuiteSetup, TargetSpec};
use serde::Serialize;
use ts_rs::TS;

use crate::error::located;
use crate::models::locate;
use crate::suites::read_suite;
use crate::{App, Choices, Error, ErrorCode, Result, files};

/// Suites that are valid and whose models can be reached, ready for [`App::start_run`].
#[derive(Debug, Clone)]
pub struct PreparedRun {
    pub forecast: Forecast,
    pub(crate) plans: Vec<Plan>,
    pub(crate) setups: Vec<SuiteSetup>,
    /// The warnings that bear on the results, and so are stored with them.
    pub(crate) caveats: Vec<String>,
}

/// What a run would do.
#[derive(Debug, Clone, Default, Serialize, TS)]
pub struct Forecast {
    pub suites: Vec<SuiteForecast>,
    pub conversations: u64,
    /// The calls to models if every conversation runs to its limit, without retries.
    pub calls: u64,
    /// The local models that must be made ready first.
    pub downloads: Vec<LocalModel>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct SuiteForecast {
    pub name: String,
    pub path: PathBuf,
    /// Each case counts once for each of its personas.
    pub cases: u64,
    pub trials: u32,
    pub conversations: u64,
    pub roles: Vec<RoleForecast>,
}

/// Who plays a role, and where its data goes.
#[derive(Debug, Clone, Serialize, TS)]
pub struct RoleForecast {
    pub role: ModelRole,
    pub model: String,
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
}

impl App {
    /// Reads and checks suites without calling any model. An error lists every problem of all.
    pub async fn prepare_run(&self, paths: &[PathBuf], choices: &Choices) -> Result<PreparedRun> {
        let mut prepared = PreparedRun {
            forecast: Forecast::default(),
            plans: Vec::new(),
            setups: Vec::new(),
            caveats: Vec::new(),
        };
        let mut failures = Vec::new();
        // A shell pattern may name a suite twice, which must not double its weight in the rate.
        let mut seen = HashSet::new();
        for path in paths {
            if !seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone())) {
                continue;
            }
            failures.extend(self.prepare_suite(path, choices, &mut prepared).await.err());
        }
        let joined = failures.into_iter().reduce(|mut all, next| {
            all.message = format!("{all}\n{next}");
            all.diagnostics.extend(next.diagnostics);
            all
        });
        match joined {
            Some(error) => Err(error),
            None if paths.is_empty() => Err(Error::input("there is no suite to run; name one")),
            None => Ok(prepared),
        }
    }

    async fn prepare_suite(
        &self,
        path: &Path,
        choices: &Choices,
        prepared: &mut PreparedRun,
    ) -> Result<()> {
        let file = read_suite(path)?;
        let resolved = self.resolve(path, &file.text, choices).await?;
        let Some(mut plan) = resolved.plan else {
            return Err(Error::invalid_suite(path, resolved.diagnostics));
        };
        let warnings = resolved.diagnostics.iter().map(|warning| located(path, warning));
        prepared.forecast.warnings.extend(warnings);

        let folder = files::folder_of(path);
        let environment = self.environment(Some(folder))?;
        let most_calls = rehearsal_eval::most_calls(&plan);
        let TargetSpec::Model { model: target } = &mut plan.target;
        let cast = [
            (ModelRole::Target, Some(target), choices.target.is_some(), most_calls.target),
            (
                ModelRole::Simulator,
                plan.simulator.as_mut(),
                choices.simulator.is_some(),
                most_calls.simulator,
            ),
            (ModelRole::Judge, plan.judge.as_mut(), choices.judge.is_some(), most_calls.judge),
        ];
        let mut roles = Vec::new();
        for (role, spec, chosen, calls) in cast {
            let Some(spec) = spec else { continue };
            if spec.provider == Provider::Local {
                spec.name = locate(&spec.name, if chosen { Path::new(".") } else { folder });
            }
            roles.push(self.forecast_role(role, spec, calls, &environment, prepared).await?);
        }

        let absolute = std::path::absolute(path).map_err(Error::file("find", path))?;
        prepared.setups.push(SuiteSetup {
            name: plan.name.clone(),
            path: absolute.to_string_lossy().into_owned(),
            revision: file.revision,
            target: roles[0].model.clone(),
            simulator: plan.simulator.clone(),
            judge: plan.judge.clone(),
            trials: plan.trials,
            min_pass_rate: plan.min_pass_rate,
            seed: plan.seed,
        });
        prepared.forecast.conversations += plan.conversations();
        prepared.forecast.calls += roles.iter().map(|role| role.calls).sum::<u64>();
        prepared.forecast.suites.push(SuiteForecast {
            name: plan.name.clone(),
            path: path.to_owned(),
            cases: plan.cases.len() as u64,
            trials: plan.trials,
            conversations: plan.conversations(),
            roles,
        });
        prepared.plans.push(plan);
        Ok(())
    }

    async fn forecast_role(
        &self,
        role: ModelRole,
        spec: &ModelSpec,
        calls: u64,
        environment: &Environment,
        prepared: &mut PreparedRun,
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
            if !prepared.caveats.contains(&caveat) {
                prepared.forecast.warnings.push(caveat.clone());
                prepared.caveats.push(caveat);
            }
        }
        if !described.ready && !prepared.forecast.downloads.contains(&described) {
            prepared.forecast.downloads.push(described);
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
