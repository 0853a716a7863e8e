//! From a suite's text to a plan. Each module reads one part of the file.

mod augmenters;
mod brand;
mod budget;
mod cases;
mod checks;
mod data;
mod judge;
mod judge_tests;
mod matrix;
mod models;
mod personas;
mod prompt;
mod reader;
mod remote;
mod schemas;
mod target;
mod templates;
mod tools;
mod typing;
mod users;
mod variables;
mod variants;

use rehearsal_core::{
    Augmenter, Caching, Case, Check, Explain, JudgeSpec, ModelSpec, Plan, ToolBacking,
};

use crate::case_files::{CaseData, CaseFile};
use crate::diagnostic::{Diagnostic, Severity, Step};
use crate::keys::Shape;
use crate::limits::{MAX_CONCURRENCY, MAX_TRIALS};
use crate::yaml;
use brand::Origins;
pub use brand::built_in_archetypes;
use budget::Budget;
use cases::Shared;
use checks::Checks;
pub(crate) use data::agreement_with;
pub use data::name_after;
pub(crate) use judge_tests::LABELS;
use matrix::Matrix;
use models::Models;
use personas::Personas;
pub use personas::built_in_personas;
use prompt::Prompt;
pub(crate) use prompt::{Capped, environment as template_environment};
use reader::{Field, Fields, Reader};
use target::Target;
use tools::Toolbox;
pub(crate) use variables::of_yaml;
pub use variants::Variant;

const EXAMPLE: &str = "\"target: ...\" and \"cases: ...\"";
const VERSION: &str = "1";

/// Choices for one run that override the file's, as command-line flags do.
#[derive(Debug, Clone, Default)]
pub struct Choices {
    pub target: Option<ModelSpec>,
    pub simulator: Option<ModelSpec>,
    pub judge: Option<JudgeSpec>,
    pub generator: Option<ModelSpec>,
    pub trials: Option<u32>,
    pub concurrency: Option<u32>,
    /// Replays nothing, whatever the file's `cache` says.
    pub no_cache: bool,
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
    /// If the suite lists variants: that plan again, and then theirs.
    pub variants: Vec<Variant>,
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
    resolve_with_data(text, choices, defaults, &CaseData::new())
}

/// The files that a suite takes cases from, whose rows [`resolve_with_data`] needs.
pub fn case_files(text: &str) -> Vec<CaseFile> {
    let Ok(root) = yaml::parse(text) else { return Vec::new() };
    let (reader, suite) = (&mut Reader::default(), Field { node: &root, path: Vec::new() });
    let fields = reader.fields(&suite, Shape::Suite, EXAMPLE).unwrap_or_default();
    data::files(reader, &fields).into_iter().map(|(_, file)| file).collect()
}

/// As [`resolve`], for a suite that may take cases from files.
pub fn resolve_with_data(
    text: &str,
    choices: &Choices,
    defaults: &Defaults,
    data: &CaseData,
) -> Resolved {
    let mut reader = Reader::default();
    let mut models = Models::default();
    let mut variants = None;
    let plan = match yaml::parse(text) {
        Ok(root) => {
            let suite = Field { node: &root, path: Vec::new() };
            let plan = read_suite(&mut reader, &mut models, &suite, choices, defaults, data);
            variants = variants::read(&mut reader, &mut models, &suite, plan.as_ref(), choices);
            plan
        }
        Err(error) => {
            reader.note(Severity::Error, error.offset, &[], error.message);
            None
        }
    };
    Resolved {
        plan: plan.filter(|_| reader.errors() == 0),
        variants: variants.filter(|_| reader.errors() == 0).unwrap_or_default(),
        diagnostics: reader.finish(text),
        models: models.finish(text),
    }
}

/// What a person who chats with the target starts from: the suite's own variables, the first cell
/// of its matrix, and the system prompt. It has the suite's name, and no messages or checks.
///
/// None if those parts have a mistake, or the prompt needs a variable that only cases give.
pub fn conversation_free_case(text: &str, choices: &Choices, defaults: &Defaults) -> Option<Case> {
    let root = yaml::parse(text).ok()?;
    let suite = Field { node: &root, path: Vec::new() };
    let reader = &mut Reader::default();
    let fields = reader.fields(&suite, Shape::Suite, EXAMPLE)?;
    let name = reader.trimmed(&fields, "name").unwrap_or_else(|| defaults.name.clone());
    let environment = prompt::environment();
    let (models, choice) = (&mut Models::default(), choices.target.as_ref());
    let target = Target::read(reader, models, &environment, &suite, &fields, choice);
    let brand = brand::read(reader, &fields);
    let mut variables = variables::read(reader, &fields);
    Matrix::read(reader, &fields).fill(0, &mut variables);
    let prompt = Prompt::read(reader, &environment, &fields, &target, brand.as_ref());
    let system = prompt.and_then(|mut prompt| prompt.render(reader, &suite, &name, &variables));
    (reader.errors() == 0).then(|| Case { name, variables, system, ..Case::default() })
}

fn read_suite(
    reader: &mut Reader,
    models: &mut Models,
    suite: &Field,
    choices: &Choices,
    defaults: &Defaults,
    data: &CaseData,
) -> Option<Plan> {
    let fields = reader.fields(suite, Shape::Suite, EXAMPLE)?;
    check_version(reader, &fields);
    let name = reader.optional_text(&fields, "name").map_or(&*defaults.name, str::trim);
    // The description is for people, and only has to be a text.
    reader.optional_text(&fields, "description");

    let environment = prompt::environment();
    let target =
        Target::read(reader, models, &environment, suite, &fields, choices.target.as_ref());
    let simulator = models.role(reader, fields.filled("simulator"), choices.simulator.as_ref());
    let judge = judge::read(reader, models, fields.filled("judge"), choices.judge.as_ref());
    let generator = models.role(reader, fields.filled("generator"), choices.generator.as_ref());

    let trials = count(reader, &fields, "trials", choices.trials, MAX_TRIALS).unwrap_or(1);
    let concurrency = count(reader, &fields, "concurrency", choices.concurrency, MAX_CONCURRENCY);
    let min_pass_rate = reader.number(&fields, "min_pass_rate", 0.0..=1.0).unwrap_or(1.0);
    let seed = reader.whole(&fields, "seed", 0..=u64::MAX).unwrap_or(defaults.seed);
    let explain = fields.filled("explain").and_then(|field| {
        reader.choice(field, &[("failures", Explain::Failures), ("all", Explain::All)])
    });
    let caching = read_caching(reader, &fields);

    let sources = data::read(reader, &fields, data);
    let toolbox = Toolbox::read(reader, models, &environment, &target);
    let brand = brand::read(reader, &fields);
    let mut shared = Shared {
        prompt: Prompt::read(reader, &environment, &fields, &target, brand.as_ref()),
        takes_history: target.takes_history(),
        variables: variables::read(reader, &fields),
        matrix: Matrix::read(reader, &fields),
        augmenters: augmenters::read(reader, &fields).unwrap_or_default(),
        personas: Personas::read(reader, &fields),
        origins: Origins::of(brand.as_ref()),
        checks: Checks::read(reader, &fields, brand.as_ref(), &toolbox),
        budget: Budget::new(trials),
    };
    let judge_tests = judge_tests::read(reader, &fields, &shared.checks, &mut shared.budget);
    let cases = cases::read(reader, suite, &fields, &sources, &mut shared);
    toolbox.check_templates(reader, &cases);
    target.check_variables(reader, &cases);

    let simulated = cases.iter().any(|case| case.user.is_some());
    let rewritten = cases.iter().flat_map(|case| &case.augmenter).any(Augmenter::needs_generator);
    let judged = brand.is_some()
        || !judge_tests.is_empty()
        || cases.iter().any(|case| case.checks.iter().any(Check::needs_judge));
    let simulator = simulator.unwrap_or_else(|| defaults.simulator.clone());
    let generator =
        (rewritten || brand.is_some()).then(|| generator.unwrap_or_else(|| simulator.clone()));
    let simulator = simulated.then_some(simulator);
    let judge = judged.then(|| judge.unwrap_or_else(|| defaults.judge.clone().into()));
    let of_tools = toolbox.tools.own.iter().filter_map(|tool| match &tool.backing {
        ToolBacking::Model { model, .. } => model.as_ref(),
        ToolBacking::Mock { .. } => None,
    });
    let rewriter = generator.iter().filter(|_| rewritten);
    let judges = judge.iter().flat_map(JudgeSpec::members);
    let mut in_use =
        simulator.iter().chain(judges).chain(rewriter).chain(of_tools).chain(&target.model);
    let all_local = !target.is_remote() && in_use.all(|model| model.provider.is_local());
    Some(Plan {
        name: name.to_owned(),
        target: target.spec(toolbox.tools.clone())?,
        simulator,
        judge,
        generator,
        trials,
        concurrency: concurrency.unwrap_or(Plan::usual_concurrency(all_local)),
        min_pass_rate,
        explain: explain.unwrap_or_default(),
        seed,
        caching: if choices.no_cache { Caching::Off } else { caching.unwrap_or_default() },
        cases,
        brand,
        judge_tests,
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

fn read_caching(reader: &mut Reader, fields: &Fields) -> Option<Caching> {
    use Caching::{All, Off, Testers};
    let words = [("off", Off), ("testers", Testers), ("all", All)];
    let flags = [("true", All), ("false", Off), ("yes", All), ("no", Off)];
    reader.choice(fields.filled("cache")?, &[&words[..], &flags].concat())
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
