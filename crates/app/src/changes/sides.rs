//! Finds what a comparison's side names: a stored run, a report in a file, or the pinned baselines.

use std::collections::HashMap;
use std::path::Path;

use rehearsal_core::{
    Conversation, ConversationId, Plan, Run, RunId, RunStatus, SuiteSetup, Tally, TrialResult,
};
use rehearsal_report::{Contender, PlayedSuite};
use rehearsal_store::Part;
use serde::Deserialize;
use ts_rs::TS;

use super::originals;
use crate::merging::{is_path, read_report};
use crate::{App, Error, Result};

/// The source that stands for the baselines that are pinned for the other side's suites.
pub const PINNED: &str = "pinned";

#[derive(Debug, Clone, PartialEq, Deserialize, TS)]
pub struct RunReference {
    /// A run's id, `latest`, `pinned`, or the path of a JSON report.
    pub source: String,
    /// With none, the target as it was written.
    pub variant: Option<String>,
}

impl RunReference {
    pub(crate) fn of(run: &RunId) -> Self {
        Self { source: run.0.clone(), variant: None }
    }

    /// Reads `SOURCE` or `SOURCE:VARIANT`. A path or a variant's name may hold colons of its own.
    pub fn parse(text: &str) -> Self {
        let mut splits = text.match_indices(':').map(|(at, _)| (&text[..at], &text[at + 1..]));
        // A single letter is a drive.
        let is_source = |source: &str| {
            Path::new(source).is_file()
                || source.to_lowercase().ends_with(".json")
                || (source.len() > 1 && !is_path(source) && !source.contains(':'))
        };
        match splits.find(|(source, _)| is_source(source)).filter(|_| !Path::new(text).is_file()) {
            Some((source, variant)) => {
                Self { source: source.into(), variant: Some(variant.into()) }
            }
            None => Self { source: text.to_owned(), variant: None },
        }
    }

    pub(super) fn is_file(&self) -> bool {
        is_path(&self.source)
    }

    /// The positions of the suites that it means.
    pub(super) fn positions(&self, run: &Run) -> Result<Vec<usize>> {
        let Some(wanted) = &self.variant else { return Ok(originals(run)) };
        let names = || {
            run.suites.iter().enumerate().filter_map(|(at, it)| Some((at, it.variant.as_ref()?)))
        };
        let named = names().filter(|(_, name)| name.to_lowercase() == wanted.trim().to_lowercase());
        let positions: Vec<_> = named.map(|(at, _)| at).collect();
        if !positions.is_empty() {
            return Ok(positions);
        }
        let names: Vec<_> = names().map(|(_, name)| name.as_str()).collect();
        let cure = match names.is_empty() {
            true => "it has no variants, so name the run alone".to_owned(),
            false => format!("use one of {}", names.join(", ")),
        };
        Err(Error::input(format!("{} has no variant \"{wanted}\"; {cure}", self.source)))
    }
}

pub(super) struct Side {
    pub contender: Contender,
    /// Those that are in a file, and not in the store.
    pub conversations: HashMap<ConversationId, Conversation>,
}

/// As much of a report as comparing reads.
#[derive(Deserialize)]
struct Reported {
    #[serde(flatten)]
    run: Run,
    #[serde(default)]
    cases: Vec<Tally>,
    conversations: Vec<Conversation>,
    selection: Option<Part>,
    /// Reports of the first release hold their plans only as shards.
    archive: Option<Planned>,
    merge_data: Option<Planned>,
}

#[derive(Deserialize)]
struct Planned {
    #[serde(default)]
    plans: Vec<Plan>,
}

impl App {
    /// `others` are the suites of the other side, whose pinned baselines may be meant.
    pub(super) fn side(&self, reference: &RunReference, others: &[SuiteSetup]) -> Result<Side> {
        let mut conversations = HashMap::new();
        let (mut name, run, all) = if reference.is_file() {
            let cure = "export a run as JSON (command line: `rehearsal export RUN --format json`)";
            let reported: Reported = read_report(&reference.source, cure)?;
            let all = reported.played_suites();
            conversations
                .extend(reported.conversations.into_iter().map(|it| (it.trial.id.clone(), it)));
            let file = Path::new(&reference.source).file_name().unwrap_or_default();
            (file.to_string_lossy().into_owned(), reported.run, all)
        } else if reference.source.trim().eq_ignore_ascii_case(PINNED) {
            if others.is_empty() || reference.variant.is_some() {
                let usage = "write it first and without a variant, as in `compare pinned latest`";
                return Err(Error::input(format!("\"{PINNED}\" is a run's baseline; {usage}")));
            }
            return Ok(Side { contender: self.pinned_for(others)?, conversations });
        } else {
            let run = self.store().find_run(&reference.source)?;
            let all = self.played_suites(&run)?;
            (format!("run {}", run.id), run, all)
        };
        let positions = reference.positions(&run)?;
        let own = all.into_iter().enumerate().filter(|(at, _)| positions.contains(at));
        let suites: Vec<_> = own.map(|(_, suite)| suite).collect();
        if let Some(variant) = suites.iter().find_map(|suite| suite.setup.variant.as_ref()) {
            name += &format!(" ({variant})");
        }
        Ok(Side { contender: Contender { name, suites }, conversations })
    }

    /// All of a stored run's suites, with their variants.
    pub(super) fn played_suites(&self, run: &Run) -> Result<Vec<PlayedSuite>> {
        let (store, id) = (self.store(), &run.id);
        Ok(split(run, store.plans(id)?, store.trial_results(id)?, store.part(id)?.as_ref()))
    }
}

impl Reported {
    fn played_suites(&self) -> Vec<PlayedSuite> {
        let clusters: HashMap<_, _> =
            self.cases.iter().map(|it| ((it.suite_index, &it.case), &it.cluster)).collect();
        let result = |conversation: &Conversation| {
            let Conversation { trial, outcome, judgments, labels, .. } = conversation;
            let cluster = clusters.get(&(trial.suite_index, &trial.case)).copied();
            TrialResult {
                trial: trial.clone(),
                cluster: cluster.unwrap_or(&trial.case).clone(),
                finished: true,
                outcome: *outcome,
                judgments: judgments.clone(),
                labels: labels.clone(),
            }
        };
        let planned = self.archive.as_ref().or(self.merge_data.as_ref());
        let plans = planned.map(|data| data.plans.clone()).unwrap_or_default();
        let results = self.conversations.iter().map(result).collect();
        split(&self.run, plans, results, self.selection.as_ref())
    }
}

fn split(
    run: &Run,
    plans: Vec<Plan>,
    results: Vec<TrialResult>,
    part: Option<&Part>,
) -> Vec<PlayedSuite> {
    let mut plans = plans.into_iter();
    let suite = |setup: &SuiteSetup| PlayedSuite {
        run: run.id.clone(),
        setup: setup.clone(),
        plan: plans.next(),
        results: Vec::new(),
        is_finished: run.status == RunStatus::Finished,
        failures_of: part.and_then(|part| part.failures_of.clone()),
    };
    let mut suites: Vec<_> = run.suites.iter().map(suite).collect();
    for result in results {
        if let Some(suite) = suites.get_mut(result.trial.suite_index as usize) {
            suite.results.push(result);
        }
    }
    suites
}
