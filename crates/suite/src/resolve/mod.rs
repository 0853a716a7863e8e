//! From a suite's text to a plan. Each module reads one part of the file.

mod cases;
mod checks;
mod models;
mod personas;
mod prompt;
mod reader;
mod variables;

use rehearsal_core::{Check, Explain, ModelSpec, Plan, Provider, TargetSpec};

use crate::diagnostic::{Diagnostic, Severity, Step};
use crate::keys::Shape;
use crate::limits::{MAX_CONCURRENCY, MAX_TRIALS};
use crate::yaml;
use cases::Shared;
use checks::Checks;
use models::Models;
use personas::Personas;
pub use personas::built_in_personas;
use prompt::Prompt;
use reader::{Field, Fields, Reader};

const VERSION: &str = "1";
const LOCAL_CONCURRENCY: u32 = 8;
const HOSTED_CONCURRENCY: u32 = 4;

/// Choices for one run that override the file's, as command-line flags do.
#[derive(Debug, Clone, Default)]
pub struct Choices {
    pub target: Option<ModelSpec>,
    pub simulator: Option<ModelSpec>,
    pub judge: Option<ModelSpec>,
    pub trials: Option<u32>,
    pub concurrency: Option<u32>,
}

/// What applies where the file says nothing.
#[derive(Debug, Clone)]
pub struct Defaults {
    pub name: String,
    pub simulator: ModelSpec,
    pub judge: ModelSpec,
    pub seed: u64,
}

#[derive(Debug, Clone)]
pub struct Resolved {
    /// None exactly when some diagnostic is an error.
    pub plan: Option<Plan>,
    /// In file order.
    pub diagnostics: Vec<Diagnostic>,
    /// Each model that the file names and no choice overrides, even when there are errors.
    pub models: Vec<ModelUse>,
}

/// A model, and where the file names it.
#[derive(Debug, Clone, PartialEq)]
pub struct ModelUse {
    pub spec: ModelSpec,
    pub line: u32,
    pub column: u32,
    pub path: Vec<Step>,
}

/// Reads a suite and fills in its defaults, overrides and templates.
pub fn resolve(text: &str, choices: &Choices, defaults: &Defaults) -> Resolved {
    let mut reader = Reader::default();
    let mut models = Models::default();
    let plan = match yaml::parse(text) {
        Ok(root) => {
            let suite = Field { node: &root, path: Vec::new() };
            read_suite(&mut reader, &mut models, &suite, choices, defaults)
        }
        Err(error) => {
            reader.note(Severity::Error, error.offset, &[], error.message);
            None
        }
    };
    Resolved {
        plan: plan.filter(|_| reader.errors() == 0),
        diagnostics: reader.finish(text),
        models: models.finish(text),
    }
}

fn read_suite(
    reader: &mut Reader,
    models: &mut Models,
    suite: &Field,
    choices: &Choices,
    defaults: &Defaults,
) -> Option<Plan> {
    let fields = reader.fields(suite, Shape::Suite, "\"target: ...\" and \"cases: ...\"")?;
    check_version(reader, &fields);
    let name = reader.optional_text(&fields, "name").map_or(&*defaults.name, str::trim);
    // The description is for people, and only has to be a text.
    reader.optional_text(&fields, "description");

    let (target, system) = models.target(reader, suite, &fields, choices.target.as_ref());
    let simulator = models.role(reader, fields.filled("simulator"), choices.simulator.as_ref());
    let judge = models.role(reader, fields.filled("judge"), choices.judge.as_ref());

    let trials = count(reader, &fields, "trials", choices.trials, MAX_TRIALS).unwrap_or(1);
    let concurrency = count(reader, &fields, "concurrency", choices.concurrency, MAX_CONCURRENCY);
    let min_pass_rate = reader.number(&fields, "min_pass_rate", 0.0..=1.0).unwrap_or(1.0);
    let seed = reader.whole(&fields, "seed", 0..=u64::MAX).unwrap_or(defaults.seed);
    let explain = fields.filled("explain").and_then(|field| {
        reader.choice(field, &[("failures", Explain::Failures), ("all", Explain::All)])
    });

    let environment = prompt::environment();
    let shared = Shared {
        prompt: system.and_then(|field| Prompt::compile(reader, &environment, field)),
        variables: variables::read(reader, &fields),
        personas: Personas::read(reader, &fields),
        checks: Checks::read(reader, &fields),
        trials,
    };
    let cases = cases::read(reader, suite, &fields, shared);

    let target = target?;
    let simulated = cases.iter().any(|case| case.user.is_some());
    let judged = cases.iter().any(|case| case.checks.iter().any(Check::needs_judge));
    let simulator = simulated.then(|| simulator.unwrap_or_else(|| defaults.simulator.clone()));
    let judge = judged.then(|| judge.unwrap_or_else(|| defaults.judge.clone()));
    let mut in_use = simulator.iter().chain(&judge).chain(Some(&target));
    let all_local = in_use.all(|model| model.provider == Provider::Local);
    let usual_concurrency = if all_local { LOCAL_CONCURRENCY } else { HOSTED_CONCURRENCY };
    Some(Plan {
        name: name.to_owned(),
        target: TargetSpec::Model { model: target },
        simulator,
        judge,
        trials,
        concurrency: concurrency.unwrap_or(usual_concurrency),
        min_pass_rate,
        explain: explain.unwrap_or_default(),
        seed,
        cases,
    })
}

fn check_version(reader: &mut Reader, fields: &Fields) {
    let Some(field) = fields.filled("version") else { return };
    let version = reader.text(field).map(str::trim);
    if let Some(other) = version.filter(|version| version.trim_end_matches(".0") != VERSION) {
        let cure = format!("write \"version: {VERSION}\", or update Rehearsal");
        reader.error(field, format!("this release cannot read suites of version {other}; {cure}"));
    }
}

/// A count that a choice overrides. The file's own is checked either way.
fn count(
    reader: &mut Reader,
    fields: &Fields,
    key: &str,
    choice: Option<u32>,
    most: u32,
) -> Option<u32> {
    let written = reader.whole(fields, key, 1..=most);
    if let Some(chosen) = choice.filter(|chosen| !(1..=most).contains(chosen)) {
        let message = format!("--{key} cannot be {chosen}; choose a number from 1 to {most}");
        reader.note(Severity::Error, 0, &[], message);
        return written;
    }
    choice.or(written)
}
