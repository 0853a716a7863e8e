//! Reads and checks suites, and settles what running them would do.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use rehearsal_core::{
    Caps, JudgeSpec, ModelSpec, Plan, Provider, SuiteSetup, TargetSpec, ToolBacking,
};
use rehearsal_store::Part;
use rehearsal_suite::Variant;

use crate::casting::{rewriter, target_name};
use crate::error::located;
use crate::models::locate;
use crate::suites::{SuiteFile, read_suite};
use crate::{
    App, Choices, CommandPurpose, Error, Forecast, ModelRole, Result, RoleForecast, SuiteForecast,
    estimate, files,
};

/// Suites that are valid and whose models can be reached, ready for [`App::start_run`].
#[derive(Debug, Clone, Default)]
pub struct PreparedRun {
    pub forecast: Forecast,
    /// Set these before starting, to have the run pause when it reaches one.
    pub caps: Caps,
    pub(crate) plans: Vec<Plan>,
    pub(crate) setups: Vec<SuiteSetup>,
    /// How the plans were narrowed, if they were.
    pub(crate) part: Option<Part>,
}

impl App {
    /// Reads and checks suites without calling any model. An error lists every problem of all.
    pub async fn prepare_run(&self, paths: &[PathBuf], choices: &Choices) -> Result<PreparedRun> {
        let mut prepared = PreparedRun::default();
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
        let (plan, variants, warnings) = self.plans_of(path, &file.text, choices).await?;
        prepared.forecast.warnings.extend(warnings);
        if variants.is_empty() {
            return self.add_plan(plan, None, &file, prepared).await;
        }
        for Variant { name, mut plan } in variants {
            plan.name += &format!(" ({name})");
            self.add_plan(plan, Some(name), &file, prepared).await?;
        }
        Ok(())
    }

    async fn add_plan(
        &self,
        plan: Plan,
        variant: Option<String>,
        file: &SuiteFile,
        prepared: &mut PreparedRun,
    ) -> Result<()> {
        let path = &file.path;
        self.forecast_plan(&plan, path, &mut prepared.forecast).await?;
        prepared.setups.push(SuiteSetup {
            name: plan.name.clone(),
            path: files::absolute_name(path)?,
            revision: file.revision.clone(),
            target: target_name(&plan.target),
            simulator: plan.simulator.clone(),
            judge: plan.judge.clone(),
            generator: rewriter(&plan).cloned(),
            trials: plan.trials,
            min_pass_rate: plan.min_pass_rate,
            seed: plan.seed,
            variant,
            branch: None,
        });
        prepared.plans.push(plan);
        Ok(())
    }

    /// What a stored run's plans reach, for a front end that asks before resuming. A run that was
    /// merged from files, or begun on the command line, has not been asked about.
    pub async fn forecast_resumption(
        &self,
        id: &rehearsal_core::RunId,
        resumption: crate::Resumption,
    ) -> Result<Forecast> {
        let (run, mut forecast) = (self.store().find_run(&id.0)?, Forecast::default());
        self.ask_about_import(id, crate::importing::Use::Playing, &mut forecast)?;
        // A round of judging was agreed to as it began, and needs none of the plan's other roles.
        if !resumption.retry_errors && self.store().count_awaited(id)? > 0 {
            return Ok(forecast);
        }
        let rounds = self.store().rounds(id)?;
        for (plan, suite) in self.store().plans(id)?.iter().zip(&run.suites) {
            let path = Path::new(&suite.path);
            self.forecast_plan(plan, path, &mut forecast).await?;
            for round in rounds.iter().filter(|_| resumption.retry_errors) {
                let folder = files::folder_of(path);
                forecast.add_commands_of(&round.checks, folder);
                for judge in &round.judges {
                    self.forecast_judge(judge, &[], folder, &mut forecast).await?;
                }
            }
        }
        self.drop_agreed(&mut forecast)?;
        Ok(forecast)
    }

    /// Brings the forecast in line with plans that have been narrowed.
    pub(crate) async fn forecast_again(&self, prepared: &mut PreparedRun) -> Result<()> {
        let Forecast { suites, warnings, caveats, .. } = std::mem::take(&mut prepared.forecast);
        prepared.forecast = Forecast { warnings, caveats, ..Forecast::default() };
        for (plan, suite) in prepared.plans.iter().zip(suites) {
            self.forecast_plan(plan, &suite.path, &mut prepared.forecast).await?;
        }
        Ok(())
    }

    pub(crate) async fn forecast_plan(
        &self,
        plan: &Plan,
        path: &Path,
        forecast: &mut Forecast,
    ) -> Result<()> {
        let folder = files::folder_of(path);
        let calls = rehearsal_eval::most_calls(plan);
        let mut roles = self.forecast_target(plan, calls.target, folder, forecast).await?;
        plan.cases.iter().for_each(|case| forecast.add_commands_of(&case.checks, folder));
        if let Some(spec) = &plan.simulator {
            let role = ModelRole::Simulator;
            roles.push(self.forecast_role(role, spec, calls.simulator, folder, forecast).await?);
        }
        if let Some(judge) = &plan.judge {
            let share = |member| rehearsal_eval::most_judge_calls(plan, member);
            let calls: Vec<_> = judge.members().into_iter().map(share).collect();
            roles.extend(self.forecast_judge(judge, &calls, folder, forecast).await?);
            let tested = plan.judge_tests.iter().flat_map(|test| &test.checks);
            self.require_taught(judge, plan.cases.iter().flat_map(|it| &it.checks).chain(tested))?;
        }
        if let Some(spec) = rewriter(plan) {
            let role = ModelRole::Generator;
            roles.push(self.forecast_role(role, spec, calls.generator, folder, forecast).await?);
        }
        for role in roles.iter_mut().filter(|role| role.calls > 0) {
            estimate::tokens(plan, role.role).into_iter().for_each(|usage| role.expect(usage));
        }
        let suite = SuiteForecast {
            name: plan.name.clone(),
            path: path.to_owned(),
            cases: plan.cases.len() as u64,
            trials: plan.trials,
            conversations: plan.conversations(),
            judge_tests: plan.judge_tests.len() as u64,
            roles,
        };
        forecast.add_suite_at(suite, plan.concurrency);
        Ok(())
    }

    /// A valid suite's plan, in which local models are named from anywhere, and its warnings.
    pub(crate) async fn plan_of(
        &self,
        path: &Path,
        text: &str,
        choices: &Choices,
    ) -> Result<(Plan, Vec<String>)> {
        self.plans_of(path, text, choices).await.map(|(plan, _, warnings)| (plan, warnings))
    }

    /// The same, with the plans of its variants.
    async fn plans_of(
        &self,
        path: &Path,
        text: &str,
        choices: &Choices,
    ) -> Result<(Plan, Vec<Variant>, Vec<String>)> {
        // What the user chose counts from where they are, and the rest from the suite's folder.
        let mut choices = choices.clone();
        let Choices { target, simulator, judge, generator, .. } = &mut choices;
        let judges = judge.iter_mut().flat_map(JudgeSpec::members_mut);
        for chosen in [target, simulator, generator].into_iter().flatten().chain(judges) {
            locate_model(chosen, Path::new("."));
        }
        let resolved = self.resolve(path, text, &choices).await?;
        let Some(mut plan) = resolved.plan else {
            return Err(Error::invalid_suite(path, resolved.diagnostics));
        };
        let mut variants = resolved.variants;
        let plans = variants.iter_mut().map(|variant| &mut variant.plan).chain([&mut plan]);
        plans.flat_map(models_of).for_each(|it| locate_model(it, files::folder_of(path)));
        let warnings = resolved.diagnostics.iter().map(|warning| located(path, warning)).collect();
        Ok((plan, variants, warnings))
    }

    /// The chatbot's model, then those of its tools. Its MCP servers are added to the commands.
    pub(crate) async fn forecast_target(
        &self,
        plan: &Plan,
        calls: u64,
        folder: &Path,
        forecast: &mut Forecast,
    ) -> Result<Vec<RoleForecast>> {
        let (model, tools) = match &plan.target {
            TargetSpec::Model { model, tools } => (model, tools),
            TargetSpec::Recorded => return Ok(Vec::new()),
            _ => return self.forecast_remote_target(plan, calls, folder, forecast),
        };
        for server in &tools.servers {
            forecast.add_command(server, CommandPurpose::Tools, folder);
        }
        let mut asked = vec![(ModelRole::Target, model, calls)];
        for tool in &tools.own {
            if let ToolBacking::Model { model: Some(spec), .. } = &tool.backing
                && !asked.contains(&(ModelRole::Tool, spec, 0))
            {
                asked.push((ModelRole::Tool, spec, 0));
            }
        }
        let mut roles = Vec::new();
        for (role, spec, calls) in asked {
            roles.push(self.forecast_role(role, spec, calls, folder, forecast).await?);
        }
        Ok(roles)
    }
}

/// Every model that a plan names.
pub(crate) fn models_of(plan: &mut Plan) -> Vec<&mut ModelSpec> {
    let mut models = Vec::new();
    if let TargetSpec::Model { model, tools } = &mut plan.target {
        models.push(model);
        models.extend(tools.own.iter_mut().filter_map(|tool| match &mut tool.backing {
            ToolBacking::Model { model, .. } => model.as_mut(),
            ToolBacking::Mock { .. } => None,
        }));
    }
    models.extend(&mut plan.simulator);
    models.extend(plan.judge.iter_mut().flat_map(JudgeSpec::members_mut));
    models.extend(&mut plan.generator);
    models
}

pub(crate) fn locate_model(spec: &mut ModelSpec, folder: &Path) {
    match spec.provider {
        Provider::Local => spec.name = locate(&spec.name, folder),
        Provider::Taught if crate::taught::is_json(Path::new(&spec.name)) => {
            let beside = folder.join(&spec.name);
            spec.name = files::absolute_name(&beside).unwrap_or_else(|_| spec.name.clone());
        }
        _ => {}
    }
}
