//! The sentence that a comparison ends in: whether the cheaper judge will do.

use rehearsal_core::Outcome;
use serde::Serialize;
use ts_rs::TS;

use super::pairs::Contest;
use super::{Effort, JudgePair};
use crate::correction::FEWEST_OF_EACH;
use crate::interval::Z;
use crate::paired::mean;
use crate::questions::Question;
use crate::{Agreement, CONFIDENCE, Confusion, Counts, counted, mcnemar};

/// How much accuracy a replacement may lose at worst.
const MARGIN: f64 = 0.05;
/// How much smaller a share of the failures it may be seen to catch. Where failures are rare, a
/// judge that misses them all loses little accuracy.
const MARGIN_ON_FAILURES: f64 = 0.1;
/// Below this kappa, matching the other judge is no praise.
const LOWEST_KAPPA: f64 = 0.4;
/// Two judges that never differ need about this many labels to be shown within the margin.
const FIRST_LABELS: u64 = 60;
const MOST_LABELS: u64 = 2000;

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Advice {
    pub kind: AdviceKind,
    /// The judge that might replace the other: the local one, or else the cheaper or the later.
    pub candidate: Option<String>,
    pub reference: Option<String>,
    /// About how many more blind labels would tell, if those to come are like those so far.
    pub more_labels: Option<u64>,
    pub sentence: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum AdviceKind {
    /// The candidate can replace the reference.
    Replace,
    /// It cannot.
    Keep,
    /// Neither agrees with people well enough.
    Neither,
    /// The labels do not tell yet.
    Undecided,
    /// No two judges graded the same thing.
    NothingToCompare,
}

pub(super) fn advise<'a>(
    questions: &[&'a Question<'a>],
    judges: &[Effort],
    agreement: &[Agreement],
    pairs: &[JudgePair],
    scope: &str,
) -> Advice {
    let Some(rivals) = rivals(judges, agreement, pairs) else {
        return Advice {
            kind: AdviceKind::NothingToCompare,
            candidate: None,
            reference: None,
            more_labels: None,
            sentence: alone(judges, agreement),
        };
    };
    let contest = Contest::of(questions, &rivals.reference.judge, &rivals.candidate.judge);
    let (kind, more_labels, mut sentence) = rivals.decide(&contest, scope);
    let unlabelled = rivals.pair.concord.n.saturating_sub(contest.trials.len() as u64);
    if more_labels.is_some_and(|more| more > unlabelled) {
        let left = if unlabelled == 0 { "none".to_owned() } else { format!("only {unlabelled}") };
        sentence +=
            &format!(" This run has {left} left to label, so compare them on a larger one.");
    }
    Advice {
        kind,
        candidate: Some(rivals.candidate.judge.clone()),
        reference: Some(rivals.reference.judge.clone()),
        more_labels,
        sentence,
    }
}

fn alone(judges: &[Effort], agreement: &[Agreement]) -> String {
    let cure = "Judge the run again with a second judge to compare the two.";
    match (judges, agreement) {
        ([], _) => "No judge has graded this run, so there is nothing to compare.".to_owned(),
        ([_], [it]) if it.n > 0 => {
            let (agreed, labels) = (it.confusion.accuracy().passes, counted(it.n, "label"));
            format!("{} agrees with {agreed} of {labels}. {cure}", it.judge)
        }
        ([only], _) => format!("{} is the only judge, and no blind label measures it. {cure}", only.judge),
        _ => "No two judges gave verdicts of their own on the same thing, so they cannot be compared."
            .to_owned(),
    }
}

struct Rivals<'a> {
    candidate: &'a Effort,
    reference: &'a Effort,
    pair: &'a JudgePair,
}

/// The most accurate local judge and the most accurate hosted one, or else the best two.
fn rivals<'a>(
    judges: &'a [Effort],
    agreement: &[Agreement],
    pairs: &'a [JudgePair],
) -> Option<Rivals<'a>> {
    let orient = |pair: &'a JudgePair| {
        let effort = |name: &str| judges.iter().find(|it| it.judge == name);
        let (first, second) = (effort(&pair.first)?, effort(&pair.second)?);
        let is_cheaper =
            first.cost_per_verdict.zip(second.cost_per_verdict).is_some_and(|(a, b)| a < b);
        let prefers_first = if first.local == second.local { is_cheaper } else { first.local };
        let (candidate, reference) = if prefers_first { (first, second) } else { (second, first) };
        Some(Rivals { candidate, reference, pair })
    };
    // The low end of the interval, so that three labels out of three do not win.
    let proven = |judge: &Effort| {
        let own = agreement.iter().find(|it| it.judge == judge.judge);
        own.and_then(|it| it.accuracy_interval).map_or(0.0, |[low, _]| low)
    };
    let is_mixed = |it: &Rivals| it.candidate.local != it.reference.local;
    let strength = |it: &Rivals| proven(it.candidate) + proven(it.reference);
    let all = pairs.iter().filter_map(orient);
    all.max_by(|a, b| is_mixed(a).cmp(&is_mixed(b)).then(strength(a).total_cmp(&strength(b))))
}

impl Rivals<'_> {
    /// In the contest, the reference is the first judge and the candidate the second.
    fn decide(&self, contest: &Contest, scope: &str) -> (AdviceKind, Option<u64>, String) {
        let (candidate, reference) = (&self.candidate.judge, &self.reference.judge);
        let Some(test) = &self.pair.test else {
            let (agreed, all) = (self.pair.concord.agreed, counted(self.pair.concord.n, "verdict"));
            let sentence = format!(
                "{candidate} and {reference} agree on {agreed} of {all}, but only people can say \
                 which is right: about {FIRST_LABELS} labels on a random sample would begin to tell."
            );
            return (AdviceKind::Undecided, Some(FIRST_LABELS), sentence);
        };
        let ours: Confusion = contest.trials.iter().map(|it| (it.label, it.second)).collect();
        let theirs: Confusion = contest.trials.iter().map(|it| (it.label, it.first)).collect();
        let evidence = Evidence::of(contest, ours);
        let versus = |figure: fn(Confusion) -> Counts, noun| {
            let (own, other) = (figure(ours), figure(theirs));
            format!(
                "{} of {} (the other judge {})",
                own.passes,
                counted(own.trials, noun),
                other.passes
            )
        };
        let matches = format!("it matches {}", versus(Confusion::accuracy, "label"));
        let keep = |why: String| {
            (
                AdviceKind::Keep,
                None,
                format!("{candidate} cannot replace {reference} for {scope}: {why}."),
            )
        };
        let is_poor = |it: Confusion| it.kappa().is_some_and(|kappa| kappa < LOWEST_KAPPA);
        let is_proven = evidence.shows_it_close(1.0);

        if evidence.has_both_kinds(1.0) && is_poor(ours) && is_poor(theirs) {
            let sentence = format!(
                "Neither {candidate} nor {reference} agrees with people well enough for {scope}: \
                 they match {} and {} of {}, not far above chance. Reword what is asked, teach a \
                 judge, or try a stronger one.",
                ours.accuracy().passes,
                theirs.accuracy().passes,
                counted(ours.total(), "label"),
            );
            (AdviceKind::Neither, None, sentence)
        } else if evidence.shows_it_missing_failures(1.0) {
            keep(format!("it catches {}", versus(Confusion::specificity, "labelled failure")))
        } else if test.better.as_ref() == Some(reference) && !is_proven {
            keep(format!("{matches}, which is clearly worse"))
        } else if error_share(self.candidate) > error_share(self.reference) + MARGIN {
            let Effort { errors, verdicts, .. } = self.candidate;
            keep(format!(
                "it gave no verdict {} out of {}",
                counted(*errors, "time"),
                errors + verdicts
            ))
        } else if is_proven && is_poor(ours) {
            keep(format!("{matches}, not far above chance"))
        } else if is_proven {
            let how = match test.better.as_ref() == Some(candidate) {
                true => "which is clearly better".to_owned(),
                false => format!("and is at worst {:.0} points less accurate", MARGIN * 100.0),
            };
            let sentence =
                format!("{candidate} can replace {reference} for {scope}: {matches}, {how}.");
            (AdviceKind::Replace, None, sentence)
        } else {
            let more = evidence.labels_to_tell(test.labels);
            let need = match more {
                Some(more) => format!("About {more} more labels on a random sample would tell."),
                None if ours.specificity().trials < FEWEST_OF_EACH => {
                    "Failures are too rare here to tell; compare them on a run that has more."
                        .to_owned()
                }
                None => format!("Even {MOST_LABELS} more labels might not tell."),
            };
            let rare = match ours.rarer_label() < FEWEST_OF_EACH {
                true => format!(
                    ", and {FEWEST_OF_EACH} labelled passes and as many failures are needed"
                ),
                false => String::new(),
            };
            let sentence = format!(
                "It is too early to say whether {candidate} can replace {reference} for {scope}: \
                 {matches}{rare}. {need}"
            );
            (AdviceKind::Undecided, more, sentence)
        }
    }
}

fn error_share(effort: &Effort) -> f64 {
    effort.errors as f64 / (effort.errors + effort.verdicts) as f64
}

/// What the labels say of the candidate's gain. Each question can be asked of `scale` times as
/// many labels like them.
struct Evidence {
    clusters: f64,
    mean: f64,
    mean_square: f64,
    labels: Confusion,
    /// The labelled failures that only the reference caught, and only the candidate.
    missed: f64,
    found: f64,
}

impl Evidence {
    fn of(contest: &Contest, labels: Confusion) -> Self {
        let differences = contest.differences();
        let on_failures = |gain| contest.count(|it| it.label == Outcome::Fail && it.gain() == gain);
        Self {
            clusters: differences.len() as f64,
            mean: mean(&differences),
            mean_square: mean(&differences.iter().map(|it| it * it).collect::<Vec<_>>()),
            labels,
            missed: on_failures(-1.0) as f64,
            found: on_failures(1.0) as f64,
        }
    }

    /// The interval of Bonett and Price, which adds one win for each side. Unlike the bootstrap,
    /// it does not take a few labels without a difference as proof that there is none.
    fn bounds(&self, scale: f64) -> [f64; 2] {
        let size = self.clusters * scale;
        let centre = self.mean * size / (size + 2.0);
        let variance = (self.mean_square * size + 2.0) / (size + 2.0) - centre * centre;
        [-Z, Z].map(|z| centre + z * (variance / (size + 2.0)).sqrt())
    }

    fn has_both_kinds(&self, scale: f64) -> bool {
        // A kind that has not been seen yet is expected in half of one label so far.
        (self.labels.rarer_label() as f64).max(0.5) * scale >= FEWEST_OF_EACH as f64
    }

    fn misses_failures(&self) -> bool {
        self.missed - self.found > MARGIN_ON_FAILURES * self.labels.specificity().trials as f64
    }

    fn shows_it_close(&self, scale: f64) -> bool {
        self.has_both_kinds(scale) && !self.misses_failures() && self.bounds(scale)[0] >= -MARGIN
    }

    fn shows_it_missing_failures(&self, scale: f64) -> bool {
        let [missed, found] = [self.missed, self.found].map(|count| (count * scale).round() as u64);
        self.misses_failures() && mcnemar(missed, found) < 1.0 - CONFIDENCE
    }

    /// In tens, and never so few that the first labels are taken as typical.
    fn labels_to_tell(&self, so_far: u64) -> Option<u64> {
        let fewest = FIRST_LABELS.saturating_sub(so_far).next_multiple_of(10).max(10);
        (fewest..=MOST_LABELS).step_by(10).find(|more| {
            let scale = (so_far + more) as f64 / so_far as f64;
            self.shows_it_close(scale)
                || self.shows_it_missing_failures(scale)
                || self.bounds(scale)[1] < 0.0
        })
    }
}
