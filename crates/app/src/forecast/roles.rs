//! Checks whoever plays each role, and adds what that takes to a forecast.

use std::path::Path;

use rehearsal_core::worker::LocalModel;
use rehearsal_core::{JudgeSpec, ModelError, ModelSpec, Plan, Provider, TargetSpec, Usage};

use super::{CommandPurpose, EngineForecast, Forecast, ModelRole, RoleForecast};
use crate::casting::target_name;
use crate::{App, Error, Result, estimate, taught};

/// Guesses for a model that no run has timed yet.
const REMOTE_SECONDS_PER_CALL: f64 = 2.0;
const LOCAL_SECONDS_PER_CALL_AND_GIGABYTE: f64 = 4.0;
/// A local simulator seldom needs all of its drafts, so its time is that of fewer calls.
const LOCAL_SIMULATOR_USUAL_SHARE: f64 = 0.5;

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
