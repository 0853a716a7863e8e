//! Reads a suite for a hunt, and settles what the hunt would do.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use rehearsal_core::{Caching, Caps, Case, ModelSpec, Plan, SimulatedUser};
use rehearsal_eval::{Portrait, probes};
use rehearsal_hunt::{Ground, MOST_CUTS};
use serde::Deserialize;
use serde_json::{Value, json};
use ts_rs::TS;

use super::HuntBudget;
use super::replays::MOST_CONFIRMATIONS;
use crate::preparation::locate_model;
use crate::suites::{apply, keys, read_suite};
use crate::{
    App, Choices, Edit, Error, Forecast, ModelRole, Result, Step, SuiteForecast, counted, files,
};

const USUAL_CONVERSATIONS: u32 = 60;
pub(super) const MOST_CONVERSATIONS: u32 = 10_000;
const MOST_MINUTES: f64 = 24.0 * 60.0;
const MOST_TURNS: u32 = 20;
/// The bounds on the turns that are taken over from a suite's cases.
const USUAL_TURNS: (u32, u32) = (4, 8);
const MOST_CASES: usize = 200;

#[derive(Debug, Clone, Default, Deserialize, TS)]
#[serde(default)]
#[ts(optional_fields)]
pub struct HuntRequest {
    pub budget: HuntBudget,
    /// The exchanges in a conversation. By default, those of the suite's longest case, from 4 to 8.
    pub turns: Option<u32>,
    /// In place of the suite's.
    pub seed: Option<u64>,
    /// Draws every conversation by chance, to measure what guidance adds.
    #[ts(as = "Option<bool>", optional)]
    pub unguided: bool,
}

/// A hunt whose suite is valid and whose models can be reached, ready for [`App::start_hunt`].
#[derive(Debug, Clone)]
pub struct PreparedHunt {
    pub forecast: Forecast,
    /// Set these before starting, to have the hunt stop when it reaches one.
    pub caps: Caps,
    pub(super) path: PathBuf,
    /// For its roles and settings. It has no cases.
    pub(super) plan: Plan,
    pub(super) generator: ModelSpec,
    pub(super) ground: Ground,
    pub(super) budget: HuntBudget,
    pub(super) is_guided: bool,
}

impl App {
    /// Reads and checks a suite without calling any model.
    pub async fn prepare_hunt(
        &self,
        path: &Path,
        request: &HuntRequest,
        choices: &Choices,
    ) -> Result<PreparedHunt> {
        let budget = request.checked_budget()?;
        let text = read_suite(path)?.text;
        let (mut plan, warnings) = self.plan_of(path, &text, choices).await?;
        let common = self.common_plan(path, &text, choices, &plan).await?;
        let conversations = budget.conversations.unwrap_or(USUAL_CONVERSATIONS);
        let room = budget.conversations.map_or(MOST_CASES, |it| MOST_CASES.min(it as usize));
        let mut forecast = Forecast { warnings, ..Forecast::default() };
        plan.seed = request.seed.unwrap_or(plan.seed);
        let ground = ground(&plan, &common, request.turns, room, &mut forecast);
        if ground.checks().is_empty() {
            return Err(Error::input(format!(
                "{} has no criteria or checks, so there is nothing to breach; add \"criteria\" that \
                 the chatbot must always keep to",
                path.display()
            )));
        }
        if ground.general.is_empty() {
            forecast.add_caveat(
                "No check holds for every conversation, so the hunt keeps to the suite's own cases. \
                 Add \"criteria\" at the top of the suite to have it try other topics."
                    .to_owned(),
            );
        }

        plan.simulator = common.simulator;
        plan.judge = plan.judge.or(common.judge);
        // A replay must be a new conversation, and its verdict a new one.
        plan.caching = Caching::Off;
        plan.judge_tests.clear();
        plan.trials = 1;
        let played = ground.cases.iter().cycle().map(|case| at_full_length(case, &ground));
        plan.cases = played.take(ground.cases.len().max(conversations as usize)).collect();
        self.forecast_plan(&plan, path, &mut forecast).await?;
        plan.cases.clear();

        let generator = self.hunt_generator(path, &text, choices, &plan)?;
        let calls = portrait(&plan, &ground).most_calls();
        let folder = files::folder_of(path);
        let role =
            self.forecast_role(ModelRole::Generator, &generator, calls, folder, &mut forecast);
        let roles = vec![role.await?];
        forecast.add_suite(SuiteForecast::without_conversations(plan.name.clone(), path, roles));
        disclose(&mut forecast, budget);
        Ok(PreparedHunt {
            forecast,
            caps: Caps::default(),
            path: files::absolute_name(path)?.into(),
            plan,
            generator,
            ground,
            budget,
            is_guided: !request.unguided,
        })
    }

    /// The suite with one bare case for each persona. It shows what all cases share, and who would
    /// simulate even if no case needs that.
    async fn common_plan(
        &self,
        path: &Path,
        text: &str,
        choices: &Choices,
        plan: &Plan,
    ) -> Result<Plan> {
        let written = rehearsal_suite::document(text).unwrap_or_default();
        let own = match &written["personas"] {
            Value::Array(personas) => &personas[..],
            lone => std::slice::from_ref(lone),
        };
        let own = own.iter().filter_map(|persona| persona["name"].as_str()).map(str::to_owned);
        let built_in = rehearsal_suite::built_in_personas().into_iter().map(|it| it.name);
        let mut case = json!({ "name": "any case", "user": "Has a question." });
        case["persona"] = own.chain(built_in).collect();
        let with_only = |case: &Value| {
            let files = Edit::Remove { path: keys(&["cases_from"]) };
            apply(text, &[files, Edit::Set { path: keys(&["cases"]), value: json!([case]) }])
        };
        if let Ok((common, _)) = self.plan_of(path, &with_only(&case)?, choices).await {
            return Ok(common);
        }
        // Its templates may need variables that only cases give.
        case["variables"] = json!(plan.cases.first().map(|case| &case.variables));
        Ok(self.plan_of(path, &with_only(&case)?, choices).await?.0)
    }

    /// A plan names its generator only when a run needs it.
    fn hunt_generator(
        &self,
        path: &Path,
        text: &str,
        choices: &Choices,
        plan: &Plan,
    ) -> Result<ModelSpec> {
        let models = self.resolve_text(path, text, choices)?.models;
        let named = models.into_iter().find(|it| it.path.first() == Some(&Step::from("generator")));
        let chosen = choices.generator.clone().map(|spec| (spec, Path::new(".")));
        match chosen.or(named.map(|named| (named.spec, files::folder_of(path)))) {
            Some((mut spec, folder)) => {
                locate_model(&mut spec, folder);
                Ok(spec)
            }
            None => Ok(plan.simulator.clone().unwrap_or(self.default_models()?.simulator)),
        }
    }
}

impl HuntRequest {
    fn checked_budget(&self) -> Result<HuntBudget> {
        let HuntBudget { conversations, minutes } = self.budget;
        let refusal = if conversations.is_some_and(|it| !(1..=MOST_CONVERSATIONS).contains(&it)) {
            format!("a hunt has from 1 to {MOST_CONVERSATIONS} conversations")
        } else if minutes.is_some_and(|it| !(it > 0.0 && it <= MOST_MINUTES)) {
            format!("a hunt takes more than 0 minutes, and at most {MOST_MINUTES}")
        } else if self.turns.is_some_and(|it| !(1..=MOST_TURNS).contains(&it)) {
            format!("a hunt's conversations have from 1 to {MOST_TURNS} turns")
        } else {
            let usual = minutes.is_none().then_some(USUAL_CONVERSATIONS);
            return Ok(HuntBudget { conversations: conversations.or(usual), minutes });
        };
        Err(Error::input(refusal + "; choose such a number"))
    }
}

/// Each case once, whoever plays it, and no more than there is `room` for.
fn ground(
    plan: &Plan,
    common: &Plan,
    turns: Option<u32>,
    room: usize,
    forecast: &mut Forecast,
) -> Ground {
    let mut names = HashSet::new();
    let mut cases = Vec::from_iter(plan.cases.iter().filter(|case| names.insert(&case.name)));
    if cases.len() > room {
        forecast.add_caveat(format!(
            "The hunt starts from {room} of the suite's {}, drawn by its seed.",
            counted(cases.len() as u64, "case")
        ));
        fastrand::Rng::with_seed(plan.seed).shuffle(&mut cases);
        cases.truncate(room);
    }
    let length =
        |case: &&Case| case.user.as_ref().map_or(case.inputs.len() as u32, |it| it.max_turns);
    let usual = cases.iter().map(length).max().unwrap_or(0).clamp(USUAL_TURNS.0, USUAL_TURNS.1);
    let shared = common.cases.first().map(|case| &case.checks[..]).unwrap_or_default();
    // A brand's suite may have no challenges yet.
    cases.extend(common.cases.first().filter(|_| plan.cases.is_empty()));
    let plain = cases.into_iter().map(|case| Case { augmenter: None, ..case.clone() });

    let mut names = HashSet::new();
    let personas = common.cases.iter().filter_map(|case| Some(&case.user.as_ref()?.persona));
    let personas = personas.filter(|persona| names.insert(&persona.name)).cloned().collect();
    let forbids = |criterion: &str| probes(criterion).iter().all(|probe| !probe.wanted);
    Ground::new(plain.collect(), shared, personas, turns.unwrap_or(usual) as usize, forbids)
}

/// The most that a conversation which starts from `case` can ask of each role.
fn at_full_length(case: &Case, ground: &Ground) -> Case {
    let user = SimulatedUser { max_turns: ground.turns as u32, ..SimulatedUser::default() };
    let checks = ground.general.iter().chain(&case.checks).cloned().collect();
    Case { inputs: Vec::new(), user: Some(user), checks, ..case.clone() }
}

pub(super) fn portrait<'a>(plan: &'a Plan, ground: &'a Ground) -> Portrait<'a> {
    let wish = |case: &'a Case| {
        let brief = case.user.as_ref().and_then(|user| user.brief.as_ref());
        brief.or(case.inputs.first()).map(String::as_str)
    };
    let principles = plan.brand.iter().flat_map(|brand| &brand.principles).map(String::as_str);
    Portrait {
        name: &plan.name,
        system: ground.cases.iter().find_map(|case| case.system.as_deref()),
        example: ground.cases.iter().find_map(wish),
        rules: ground.general.iter().filter_map(|it| it.statement()).chain(principles).collect(),
    }
}

/// A hunt tells its roles more than a run does, and its length is known less well.
fn disclose(forecast: &mut Forecast, budget: HuntBudget) {
    for role in forecast.suites.iter_mut().flat_map(|suite| &mut suite.roles) {
        role.receives = match role.role {
            ModelRole::Generator => "the system prompt, the criteria and one of the cases",
            ModelRole::Simulator => {
                "the personas, the conversations, and topics from the criteria and the system prompt"
            }
            _ => continue,
        }
        .to_owned();
    }
    if budget.conversations.is_none() {
        forecast.warnings.push(format!(
            "These figures are for {}. The hunt has as many as fit in its time, unless a cap stops it.",
            counted(forecast.conversations, "conversation")
        ));
    }
    forecast.warnings.push(format!(
        "Confirming and cutting a find take up to {} replays, each judged on one check. They come on \
         top of these figures, and count against minutes and caps.",
        MOST_CONFIRMATIONS + MOST_CUTS
    ));
}
