//! A run that came in a file is someone else's code. Nothing that its plans name is started or
//! called until the user has agreed to it.

use rehearsal_core::{
    Check, JudgeSpec, ModelSpec, Plan, Provider, Round, RunId, TargetSpec, ToolBacking,
};

use crate::casting::target_name;
use crate::{App, Error, Forecast, Result};

/// How much of a run's plans a job uses.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Use {
    Judging,
    Playing,
}

impl App {
    /// Agrees to all that an imported run would start and call, and returns what was not agreed
    /// before. `name` is a run's id, or `latest`.
    pub fn agree_to_run(&self, name: &str) -> Result<Vec<String>> {
        let mut forecast = Forecast::default();
        self.ask_about_import(&self.store().find_run(name)?.id, Use::Playing, &mut forecast)?;
        self.consent(&forecast)?;
        Ok(forecast.consent)
    }

    /// Adds to a forecast what an imported run still needs leave for.
    pub(crate) fn ask_about_import(&self, run: &RunId, to: Use, all: &mut Forecast) -> Result<()> {
        let store = self.store();
        if !store.has_foreign_plans(run)? {
            return Ok(());
        }
        let mut actions = Vec::new();
        store.plans(run)?.iter().for_each(|plan| actions.extend(plan_actions(plan, to)));
        store.rounds(run)?.iter().for_each(|round| actions.extend(round_actions(round)));
        actions.iter().for_each(|action| all.ask(format!("Let the imported run {run} {action}")));
        self.drop_agreed(all)
    }

    pub(crate) fn require_agreement(&self, run: &RunId, to: Use) -> Result<()> {
        let mut forecast = Forecast::default();
        self.ask_about_import(run, to, &mut forecast)?;
        if forecast.consent.is_empty() {
            return Ok(());
        }
        Err(Error::input(format!(
            "run {run} came from a file, and needs your consent first:\n{}\nIf you trust it, agree \
             to that (command line: `rehearsal agree {run}`)",
            forecast.consent.join("\n")
        )))
    }
}

fn plan_actions(plan: &Plan, to: Use) -> Vec<String> {
    let tested = plan.judge_tests.iter().flat_map(|test| &test.checks);
    let checks = plan.cases.iter().flat_map(|case| &case.checks).chain(tested);
    let mut actions: Vec<_> = checks.filter_map(check_action).collect();
    let mut models: Vec<_> = plan.judge.iter().flat_map(JudgeSpec::members).collect();
    if to == Use::Playing {
        models.extend(plan.simulator.iter().chain(&plan.generator));
        match &plan.target {
            TargetSpec::Model { model, tools } => {
                models.push(model);
                models.extend(tools.own.iter().filter_map(|tool| match &tool.backing {
                    ToolBacking::Model { model, .. } => model.as_ref(),
                    ToolBacking::Mock { .. } => None,
                }));
                actions.extend(tools.servers.iter().map(|server| start(server)));
            }
            TargetSpec::Command(program) => actions.push(start(&program.command)),
            TargetSpec::Http(http) => {
                actions.extend(http.open.iter().map(|open| call(&open.url)));
                actions.push(call(&http.request.url));
            }
            TargetSpec::WebSocket(_) => actions.push(call(&target_name(&plan.target))),
            TargetSpec::Recorded => {}
        }
    }
    actions.extend(models.into_iter().filter_map(model_action));
    actions
}

fn round_actions(round: &Round) -> impl Iterator<Item = String> {
    let judges = round.judges.iter().flat_map(JudgeSpec::members).filter_map(model_action);
    judges.chain(round.checks.iter().filter_map(check_action))
}

fn check_action(check: &Check) -> Option<String> {
    match check {
        Check::Command { command } => Some(start(command)),
        _ => None,
    }
}

/// A model with no server or key of its own is reached as the user's own suites reach it.
fn model_action(spec: &ModelSpec) -> Option<String> {
    match (spec.provider, &spec.base_url, &spec.api_key_env) {
        (Provider::Command, ..) => Some(start(&rehearsal_connect::command_of(spec))),
        (_, None, None) => None,
        (_, url, key) => {
            let place = url.iter().map(|url| format!(" at {url}"));
            let key = key.iter().map(|name| format!(" with the secret in {name}"));
            Some(format!("call {spec}{}", place.chain(key).collect::<String>()))
        }
    }
}

fn start(command: &[String]) -> String {
    format!("start the program {command:?}")
}

fn call(url: &str) -> String {
    format!("call {url}, with any secrets that its requests name")
}
