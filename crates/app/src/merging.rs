//! Makes one run of the shards of a run, from their reports or from the store.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use rehearsal_core::{
    Conversation, JudgeTestResult, Ledger, ModelSpec, Plan, Round, Run, RunStatus, SuiteSetup,
    Undecodable, decode_text,
};
use rehearsal_store::{Part, Shard, WholeRun};
use serde::{Deserialize, Serialize};

use crate::runs::{new_run, only_retries, trials_of};
use crate::selection::{shard_warning, suffix};
use crate::{App, Error, Event, Report, Result, files};

const MAX_REPORT_BYTES: usize = 1 << 30;

/// What a shard's report carries so that the merged run can be judged again and resumed.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct MergeData {
    pub(crate) plans: Vec<Plan>,
    pub(crate) rounds: Vec<Round>,
}

/// As much of a report as merging reads.
#[derive(Deserialize)]
struct Reported {
    #[serde(flatten)]
    run: Run,
    awaiting_judgment: u64,
    conversations: Vec<Conversation>,
    judge_tests: Option<ReportedTests>,
    #[serde(default)]
    ledger: Ledger,
    selection: Option<Part>,
    merge_data: Option<MergeData>,
    criteria: Option<Vec<String>>,
}

#[derive(Deserialize)]
struct ReportedTests {
    results: Vec<JudgeTestResult>,
}

/// One shard, and what the user called it.
struct Piece {
    source: String,
    run: Run,
    /// Without its shard.
    part: Part,
    shard: Shard,
    plans: Vec<Plan>,
    rounds: Vec<Round>,
    conversations: Vec<Conversation>,
    judge_tests: Vec<JudgeTestResult>,
    ledger: Ledger,
    /// What its reviewers label it by.
    criteria: Vec<String>,
}

impl App {
    /// Stores one run made of every shard. Each source is a JSON report's path, or a run's id.
    pub fn merge(&self, sources: &[String]) -> Result<Report> {
        let pieces = sources.iter().map(|source| Piece::new(source, self.reported(source)?));
        let mut pieces = pieces.collect::<Result<Vec<_>>>()?;
        pieces.sort_by_key(|piece| piece.shard.index);
        require_one_of_each(&pieces)?;
        // The store keeps the first of any that are named twice.
        let criteria = Vec::from_iter(pieces.iter().flat_map(|piece| piece.criteria.clone()));
        let whole = join(pieces)?;
        let id = whole.run.id.clone();
        self.store().add_whole_run(whole)?;
        self.store().set_criteria(&id, &criteria)?;
        self.emit(Event::RunsChanged);
        self.report(&id.0)
    }

    fn reported(&self, source: &str) -> Result<Reported> {
        let cure = "choose the JSON report of a shard \
                    (command line: `rehearsal run SUITE --shard I/N --json`)";
        if is_path(source) {
            return read_report(source, cure);
        }
        let read = serde_json::to_value(self.report(source)?).and_then(serde_json::from_value);
        read.map_err(|problem| not_a_report(source, &problem, cure))
    }
}

/// Whether what the user typed is meant as a file rather than as a run's id.
pub(crate) fn is_path(source: &str) -> bool {
    Path::new(source).is_file() || source.contains(['.', '/', '\\'])
}

/// Reads some of a JSON report's fields. `cure` says how to come by such a report.
pub(crate) fn read_report<T: serde::de::DeserializeOwned>(source: &str, cure: &str) -> Result<T> {
    let bytes = files::read_up_to(Path::new(source), MAX_REPORT_BYTES)?;
    if bytes.len() > MAX_REPORT_BYTES {
        return Err(Error::input(format!("{source} is over 1 GiB; use a run of fewer cases")));
    }
    let text = decode_text(&bytes).map_err(|Undecodable { line, message, .. }| {
        Error::input(format!("{source}:{line}: {message}"))
    })?;
    serde_json::from_str(&text).map_err(|problem| not_a_report(source, &problem, cure))
}

fn not_a_report(source: &str, problem: &serde_json::Error, cure: &str) -> Error {
    Error::input(format!("{source} is not a run's report ({problem}); {cure}"))
}

impl Piece {
    fn new(source: &str, reported: Reported) -> Result<Self> {
        let Reported { run, conversations, ledger, .. } = reported;
        let mut part = reported.selection.unwrap_or_default();
        let (Some(shard), Some(MergeData { plans, mut rounds })) =
            (part.shard.take(), reported.merge_data)
        else {
            let cure = "only shards of a run can be merged (command line: `--shard I/N`)";
            return Err(Error::input(format!("{source} is not a shard; {cure}")));
        };
        if reported.awaiting_judgment > 0 {
            let cure = format!(
                "first resume it where it ran (command line: `rehearsal resume {}`)",
                run.id
            );
            return Err(Error::input(format!("{source} is still being judged; {cure}")));
        }
        let sizes = plans.iter().map(|plan| plan.cases.len());
        if plans.len() != run.suites.len() || !sizes.eq(shard.positions.iter().map(Vec::len)) {
            return Err(damaged(source));
        }
        rounds.retain(|round| !only_retries(round));
        let judge_tests = reported.judge_tests.map(|tests| tests.results).unwrap_or_default();
        Ok(Self {
            source: source.to_owned(),
            run,
            part,
            shard,
            plans,
            rounds,
            conversations,
            judge_tests,
            ledger,
            criteria: reported.criteria.unwrap_or_default(),
        })
    }

    /// The suite, the case and the trial that each of its deleted conversations has in the whole.
    fn deleted(&self) -> impl Iterator<Item = [u32; 3]> {
        self.shard.deleted.iter().filter_map(|&[suite, case, trial]| {
            let position = self.shard.positions.get(suite as usize)?.get(case as usize)?;
            Some([suite, *position, trial])
        })
    }

    /// Why two shards are not of one run.
    fn difference(&self, other: &Self) -> Option<&'static str> {
        let differ = |of: fn(&SuiteSetup) -> String| {
            !self.run.suites.iter().map(of).eq(other.run.suites.iter().map(of))
        };
        let models = |suite: &SuiteSetup| {
            let testers = [&suite.simulator, &suite.generator];
            let testers = testers.map(|it| it.as_ref().map(ModelSpec::to_string));
            let judge = suite.judge.as_ref().map(ToString::to_string);
            format!("{} {testers:?} {judge:?}", suite.target)
        };
        let asked = |piece: &Self| {
            let judges = |round: &Round| round.judges.iter().map(ToString::to_string).collect();
            let asked = |round: &Round| (round.number, judges(round), round.checks.clone());
            piece.rounds.iter().map(asked).collect::<Vec<(_, Vec<_>, _)>>()
        };
        let differences = [
            (differ(|suite| suite.name.clone()), "are of different suites"),
            (differ(|suite| suite.revision.clone()), "are of different revisions of the suite"),
            (
                self.shard.count != other.shard.count,
                "split the run into different numbers of shards",
            ),
            (self.shard.digest != other.shard.digest, "were split from different cases"),
            (differ(|suite| suite.trials.to_string()), "have different numbers of trials"),
            (differ(models), "were run with different models"),
            (asked(self) != asked(other), "were judged again in different ways"),
        ];
        differences.into_iter().find_map(|(differs, how)| differs.then_some(how))
    }
}

/// The pieces are in order.
fn require_one_of_each(pieces: &[Piece]) -> Result<()> {
    let first = pieces.first().ok_or_else(|| Error::input("there is nothing to merge"))?;
    let count = first.shard.count;
    for (this, next) in pieces.iter().zip(&pieces[1..]) {
        let both = format!("{} and {}", this.source, next.source);
        if let Some(how) = this.difference(next) {
            return Err(Error::input(format!("{both} {how}; run every shard in the same way")));
        }
        if this.shard.index == next.shard.index {
            let index = this.shard.index;
            return Err(Error::input(format!("{both} are both shard {index}/{count}; give one")));
        }
    }
    let is_missing = |index: &u32| pieces.iter().all(|piece| piece.shard.index != *index);
    match (1..=count).find(is_missing) {
        Some(index) => Err(Error::input(format!(
            "shard {index}/{count} is missing, so nothing was merged; give all {count} shards"
        ))),
        None => Ok(()),
    }
}

fn join(mut pieces: Vec<Piece>) -> Result<WholeRun> {
    let plans = join_plans(&mut pieces)?;
    let deleted: HashSet<_> = pieces.iter().flat_map(Piece::deleted).collect();
    let trials = plans.iter().zip(0..).flat_map(|(plan, at)| trials_of(plan, at));
    let trials: Vec<_> =
        trials.filter(|it| !deleted.contains(&[it.suite_index, it.case_index, it.trial])).collect();
    let mut unplayed: HashMap<_, _> =
        trials.iter().map(|it| ((it.suite_index, it.case_index, it.trial), it)).collect();
    let (mut conversations, mut judge_tests) = (Vec::new(), BTreeMap::new());
    for piece in &mut pieces {
        let played = std::mem::take(&mut piece.conversations);
        if piece.run.status == RunStatus::Finished && played.len() as u64 != piece.run.planned {
            return Err(damaged(&piece.source));
        }
        for Conversation { trial, transcript, mut judgments, labels, .. } in played {
            let positions = piece.shard.positions.get(trial.suite_index as usize);
            let position = positions.and_then(|all| all.get(trial.case_index as usize));
            let own =
                position.and_then(|at| unplayed.remove(&(trial.suite_index, *at, trial.trial)));
            let own = own.ok_or_else(|| damaged(&piece.source))?;
            judgments.extend(labels);
            conversations.push(Conversation::new(own.clone(), transcript, judgments));
        }
        // Every shard takes the judge tests. The warnings of all are kept, and one set of results.
        for result in piece.judge_tests.drain(..) {
            judge_tests.entry((result.suite_index, result.test_index)).or_insert(result);
        }
    }

    let mut ledger = Ledger::default();
    pieces.iter().for_each(|piece| ledger.absorb(&piece.ledger));
    let run = joined_run(&pieces, trials.len() as u64, unplayed.len());
    let Piece { part, rounds, .. } = pieces.swap_remove(0);
    let part = Some(part).filter(|part| *part != Part::default());
    let run = Run { name: run.name + &suffix(part.as_ref()), ..run };
    let judge_tests = judge_tests.into_values().collect();
    Ok(WholeRun { run, part, plans, trials, conversations, rounds, judge_tests, ledger })
}

/// Puts every case back where it stood.
fn join_plans(pieces: &mut [Piece]) -> Result<Vec<Plan>> {
    let mut plans = Vec::new();
    for suite in 0..pieces[0].plans.len() {
        let all: usize = pieces.iter().map(|piece| piece.plans[suite].cases.len()).sum();
        let mut cases = BTreeMap::new();
        for piece in pieces.iter_mut() {
            let own = std::mem::take(&mut piece.plans[suite].cases);
            for (position, case) in piece.shard.positions[suite].iter().zip(own) {
                if *position as usize >= all || cases.insert(*position, case).is_some() {
                    return Err(damaged(&piece.source));
                }
            }
        }
        plans.push(Plan { cases: cases.into_values().collect(), ..pieces[0].plans[suite].clone() });
    }
    Ok(plans)
}

fn joined_run(pieces: &[Piece], planned: u64, unplayed: usize) -> Run {
    let mut warnings = Vec::new();
    for Piece { run, shard, .. } in pieces {
        for warning in run.warnings.iter().filter(|it| **it != shard_warning(shard)) {
            if !warnings.contains(warning) {
                warnings.push(warning.clone());
            }
        }
    }
    let mut run = new_run(pieces[0].run.suites.clone(), planned, warnings);
    let runs = || pieces.iter().map(|piece| &piece.run);
    run.ended_at = runs().filter_map(|run| run.ended_at.clone()).max();
    run.started_at = runs().map(|run| run.started_at.clone()).min().unwrap_or(run.started_at);
    let unfinished = pieces.iter().filter(|piece| piece.run.status != RunStatus::Finished);
    let unfinished: Vec<_> = unfinished.map(|piece| piece.source.as_str()).collect();
    run.pause_reason = (unplayed > 0).then(|| format!("{} did not finish", unfinished.join(", ")));
    run.status = if unplayed > 0 { RunStatus::Paused } else { RunStatus::Finished };
    run
}

fn damaged(source: &str) -> Error {
    Error::input(format!("{source} does not hold what its shard ran; export that run again"))
}
