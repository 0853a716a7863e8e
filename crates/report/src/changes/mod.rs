//! Whether a change to a chatbot helped: two runs, or two variants, on the same cases.

mod caveats;
mod pairing;
mod settling;

use rehearsal_core::{
    Conversation, ConversationId, Outcome, Plan, RunId, SuiteSetup, Tally, TrialResult,
};
use serde::Serialize;
use ts_rs::TS;

use pairing::{Pair, Trials};
pub use pairing::{matching_suites, shared_variables};
pub use settling::Settling;

use crate::groups::grouped;
use crate::paired::mean;
use crate::{Conclusion, Counts, Summary, counted, holm, paired, summarise};

/// A difference is called clear when chance alone gives it less often than this.
const SIGNIFICANCE: f64 = 0.05;

/// One side of a comparison.
#[derive(Debug, Clone)]
pub struct Contender {
    /// What sentences call it.
    pub name: String,
    pub suites: Vec<PlayedSuite>,
}

/// A suite, or one of its variants, as a run played it.
#[derive(Debug, Clone)]
pub struct PlayedSuite {
    pub run: RunId,
    pub setup: SuiteSetup,
    /// A report in a file may lack it.
    pub plan: Option<Plan>,
    pub results: Vec<TrialResult>,
    pub is_finished: bool,
    /// The run whose failures alone it played.
    pub failures_of: Option<RunId>,
}

/// How the side `after` does against the side `before`.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct RunComparison {
    pub before: ComparedSide,
    pub after: ComparedSide,
    /// There is none when no case can be compared.
    pub verdict: Option<Shift>,
    /// The verdict, the effect and its interval, in words.
    pub sentence: String,
    /// The mean over unrelated cases of the change in pass rate, from -1 to 1.
    pub effect: Option<f64>,
    /// There is none when every case changed by as much.
    pub interval: Option<[f64; 2]>,
    /// Adjusted by Holm's method when several variants are tested together.
    pub p: Option<f64>,
    /// The cases, each persona and augmenter apart, that both sides have a verdict on.
    pub cases: u64,
    /// How many unrelated groups those make. The test counts these.
    pub clusters: u64,
    pub regressed: u64,
    pub improved: u64,
    /// The cases whose pass rate moved, the largest fall first.
    pub flipped: Vec<FlippedCase>,
    pub skipped: Vec<SkippedCase>,
    /// Present when there is no clear difference.
    pub settling: Option<Settling>,
    pub plan_changes: Vec<PlanChange>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Shift {
    Better,
    Worse,
    NoClearDifference,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct ComparedSide {
    pub name: String,
    /// The run of its first suite.
    pub run: Option<RunId>,
    pub variant: Option<String>,
    /// Of the compared cases alone.
    pub summary: Summary,
    /// In all of its cases, compared or not.
    pub errors: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct FlippedCase {
    pub suite: String,
    pub case: String,
    pub persona: Option<String>,
    pub augmenter: Option<String>,
    pub difference: f64,
    pub before: CaseRecord,
    pub after: CaseRecord,
}

/// How one side did on a case.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct CaseRecord {
    pub passed: u64,
    pub failed: u64,
    pub errors: u64,
    /// A conversation that shows the change: a pass on the better side, a failure on the worse.
    pub example: ConversationId,
    /// That conversation, where it was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub conversation: Option<Conversation>,
}

/// A case that has no say in the verdict.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct SkippedCase {
    pub suite: String,
    pub case: String,
    pub persona: Option<String>,
    pub augmenter: Option<String>,
    pub reason: SkipReason,
    /// The reason in words.
    pub why: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum SkipReason {
    OnlyBefore,
    OnlyAfter,
    /// What the user says, or the case's own variables.
    CaseChanged,
    ChecksChanged,
    /// Errors left a side without a verdict.
    Errors,
    /// A side has not played it, or has nothing to check in it.
    NoVerdict,
}

/// One thing that the two sides were set up differently in.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct PlanChange {
    pub what: String,
    /// The text before and after, in one.
    pub pieces: Vec<TextPiece>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(tag = "kind", content = "text", rename_all = "snake_case")]
pub enum TextPiece {
    Kept(String),
    Removed(String),
    Added(String),
}

/// Leaves `plan_changes` for the caller to fill in.
pub fn compare_runs(before: &Contender, after: &Contender) -> RunComparison {
    let (pairs, skipped) = pairing::pair(before, after);
    let clusters = grouped(pairs.iter().map(|pair| (pair.cluster(), pair)));
    let clusters: Vec<_> = clusters.into_iter().map(|(_, pairs)| pairs).collect();
    let differences: Vec<_> = clusters.iter().map(|pairs| difference(pairs)).collect();
    let test = paired(&differences);
    let mut flipped: Vec<_> = pairs.iter().filter_map(flip).collect();
    flipped.sort_by(|a, b| a.difference.total_cmp(&b.difference));
    let regressed = flipped.iter().filter(|case| case.difference < 0.0).count() as u64;
    let mut comparison = RunComparison {
        before: side(before, pairs.iter().map(|pair| (pair, &pair.before))),
        after: side(after, pairs.iter().map(|pair| (pair, &pair.after))),
        verdict: None,
        sentence: String::new(),
        // Changes that cancel out can leave a crumb, whose sign means nothing.
        effect: test.map(|test| if test.mean.abs() < 1e-12 { 0.0 } else { test.mean }),
        interval: test.and_then(|test| test.interval),
        p: test.map(|test| test.p),
        cases: pairs.len() as u64,
        clusters: clusters.len() as u64,
        regressed,
        improved: flipped.len() as u64 - regressed,
        flipped,
        settling: test.map(|_| settling::settling(&clusters, &differences, mean(&differences))),
        plan_changes: Vec::new(),
        warnings: caveats::caveats(before, after, &pairs, &skipped),
        skipped,
    };
    comparison.decide();
    comparison
}

/// Each variant against its original. The more there are, the clearer a difference must be.
pub fn compare_variants(pairs: &[(&Contender, &Contender)]) -> Vec<RunComparison> {
    let mut all: Vec<_> = pairs.iter().map(|(before, after)| compare_runs(before, after)).collect();
    let adjusted = holm(&all.iter().filter_map(|it| it.p).collect::<Vec<_>>());
    for (comparison, p) in all.iter_mut().filter(|it| it.p.is_some()).zip(adjusted) {
        if comparison.verdict != Some(Shift::NoClearDifference) && p >= SIGNIFICANCE {
            let warning = "Alone this difference would count as clear, but among several variants \
                           one can stand out by chance. Run this variant again to confirm it.";
            comparison.warnings.push(warning.to_owned());
        }
        comparison.p = Some(p);
        comparison.decide();
    }
    all
}

impl RunComparison {
    /// What the side `after` means for a release, when it only has to be no worse than `before`.
    pub fn conclusion(&self, is_finished: bool) -> Conclusion {
        match self.verdict {
            Some(Shift::Worse) => Conclusion::Failed,
            Some(_) if is_finished && self.after.errors == 0 => Conclusion::Passed,
            _ => Conclusion::Incomplete,
        }
    }

    /// The test alone decides the wording.
    fn decide(&mut self) {
        let Some((effect, p)) = self.effect.zip(self.p) else {
            self.sentence = format!(
                "No verdict: no unchanged case passed or failed in both {} and {}.",
                self.before.name, self.after.name
            );
            return;
        };
        let (before, after) = (&self.before.name, &self.after.name);
        let (verdict, opening) = match (p < SIGNIFICANCE, effect > 0.0) {
            (true, true) => (Shift::Better, "Better"),
            (true, false) => (Shift::Worse, "Worse"),
            _ => (Shift::NoClearDifference, "No clear difference"),
        };
        let range =
            |[low, high]: [f64; 2]| format!("95% interval {} to {}, ", points(low), points(high));
        self.sentence = format!(
            "{opening}: {} points from {before} to {after}, over {} ({}p {}).",
            points(effect),
            counted(self.cases, "case"),
            self.interval.map(range).unwrap_or_default(),
            if p < 0.001 { "< 0.001".to_owned() } else { format!("= {p:.3}") },
        );
        self.verdict = Some(verdict);
        self.settling = self.settling.take().filter(|_| verdict == Shift::NoClearDifference);
    }
}

/// A difference between two shares, in percentage points with its sign.
pub fn points(difference: f64) -> String {
    let rounded = (difference * 1000.0).round() / 10.0;
    if rounded == 0.0 { "0.0".to_owned() } else { format!("{rounded:+.1}") }
}

/// Related cases pool their trials.
fn difference(pairs: &[&Pair]) -> f64 {
    let before: Counts = pairs.iter().map(|pair| pair.before.counts()).sum();
    let after: Counts = pairs.iter().map(|pair| pair.after.counts()).sum();
    after.rate().zip(before.rate()).map_or(0.0, |(after, before)| after - before)
}

fn flip(pair: &Pair) -> Option<FlippedCase> {
    let difference = Some(difference(&[pair])).filter(|it| *it != 0.0)?;
    let (was, is) = (Outcome::from_pass(difference < 0.0), Outcome::from_pass(difference > 0.0));
    // Trials of one number share their seed, so they make the closest pair.
    let twin = |old: &TrialResult| pair.after.with(is).find(|it| it.trial.trial == old.trial.trial);
    let twins = pair.before.with(was).find_map(|old| Some((old, twin(old)?)));
    let (old, new) = twins.or_else(|| pair.before.with(was).zip(pair.after.with(is)).next())?;
    let record = |trials: &Trials, example: &TrialResult| CaseRecord {
        passed: trials.count(Outcome::Pass),
        failed: trials.count(Outcome::Fail),
        errors: trials.count(Outcome::Error),
        example: example.trial.id.clone(),
        conversation: None,
    };
    Some(FlippedCase {
        suite: pair.suite.to_owned(),
        case: new.trial.case.clone(),
        persona: new.trial.persona.clone(),
        augmenter: new.trial.augmenter.clone(),
        difference,
        before: record(&pair.before, old),
        after: record(&pair.after, new),
    })
}

fn side<'a>(
    contender: &Contender,
    compared: impl Iterator<Item = (&'a Pair<'a>, &'a Trials<'a>)>,
) -> ComparedSide {
    let tally = |(pair, trials): (&Pair, &Trials)| Tally {
        suite_index: pair.suite_index,
        cluster: pair.cluster().1.to_owned(),
        passed: trials.count(Outcome::Pass),
        failed: trials.count(Outcome::Fail),
        errors: trials.count(Outcome::Error),
        overruled: trials.0.iter().filter(|it| it.is_overruled()).count() as u64,
        ..Tally::default()
    };
    let first = contender.suites.first();
    ComparedSide {
        name: contender.name.clone(),
        run: first.map(|suite| suite.run.clone()),
        variant: first.and_then(|suite| suite.setup.variant.clone()),
        summary: summarise(&compared.map(tally).collect::<Vec<_>>()),
        errors: contender.errors(),
    }
}

impl Contender {
    fn errors(&self) -> u64 {
        let all = self.suites.iter().flat_map(|suite| &suite.results);
        all.filter(|result| result.outcome == Some(Outcome::Error)).count() as u64
    }
}
