//! How far judges agree with labels. A pass is the positive class, and the label is the truth.

use rehearsal_core::{JudgeTestResult, Judgment, Outcome, TrialResult, WHOLE_CONVERSATION};
use serde::Serialize;
use ts_rs::TS;

use crate::groups::grouped;
use crate::{CONFIDENCE, Counts, wilson};

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Agreement {
    pub judge: String,
    /// The labels for which the judge gave a verdict.
    pub n: u64,
    /// The labels for which it gave an error instead. They are in no other figure.
    pub errors: u64,
    pub accuracy: Option<f64>,
    pub accuracy_interval: Option<[f64; 2]>,
    /// Cohen's. It is undefined when both sides give one and the same answer throughout.
    pub kappa: Option<f64>,
    /// The share of labelled passes that the judge passes.
    pub sensitivity: Option<f64>,
    pub sensitivity_interval: Option<[f64; 2]>,
    /// The share of labelled failures that the judge catches.
    pub specificity: Option<f64>,
    pub specificity_interval: Option<[f64; 2]>,
    #[serde(flatten)]
    pub confusion: Confusion,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, TS)]
pub struct Confusion {
    pub true_passes: u64,
    pub true_fails: u64,
    /// Only the judge passed these.
    pub false_passes: u64,
    /// Only the judge failed these.
    pub false_fails: u64,
}

impl Agreement {
    /// Each pair is a label and the judge's verdict on the same thing.
    pub fn of(judge: &str, pairs: &[(Outcome, Outcome)]) -> Self {
        use Outcome::{Error, Fail, Pass};
        let count = |pair| pairs.iter().filter(|&&other| other == pair).count() as u64;
        let [tp, tn, fp, fn_] = [(Pass, Pass), (Fail, Fail), (Fail, Pass), (Pass, Fail)].map(count);
        let n = tp + tn + fp + fn_;
        let accuracy = Counts { passes: tp + tn, trials: n };
        let sensitivity = Counts { passes: tp, trials: tp + fn_ };
        let specificity = Counts { passes: tn, trials: tn + fp };
        // Both shares of agreement are kept as whole numbers over n squared, so that 1 is exact.
        let by_chance = (tp + fn_) * (tp + fp) + (tn + fp) * (tn + fn_);
        let kappa = || ((n * (tp + tn)) as f64 - by_chance as f64) / (n * n - by_chance) as f64;
        Self {
            judge: judge.to_owned(),
            n,
            errors: count((Pass, Error)) + count((Fail, Error)),
            accuracy: accuracy.rate(),
            accuracy_interval: wilson(accuracy, CONFIDENCE),
            kappa: (by_chance < n * n).then(kappa),
            sensitivity: sensitivity.rate(),
            sensitivity_interval: wilson(sensitivity, CONFIDENCE),
            specificity: specificity.rate(),
            specificity_interval: wilson(specificity, CONFIDENCE),
            confusion: Confusion {
                true_passes: tp,
                true_fails: tn,
                false_passes: fp,
                false_fails: fn_,
            },
        }
    }
}

/// One for each judge that graded something that has a label.
pub fn agreement_with_labels(results: &[TrialResult]) -> Vec<Agreement> {
    per_judge(results.iter().flat_map(|result| {
        result.labels.iter().flat_map(|label| {
            let is_about = |judgment: &&Judgment| {
                (label.kind == WHOLE_CONVERSATION
                    && format!("\n{}\n", label.check).contains(&format!("\n{}\n", judgment.check)))
                    || (&judgment.check, &judgment.kind) == (&label.check, &label.kind)
            };
            let about = result.judgments.iter().filter(is_about);
            let by_judge = grouped(about.filter_map(|it| Some((it.judge.as_deref()?, it.outcome))));
            by_judge.into_iter().filter_map(|(judge, outcomes)| {
                Some((judge, (label.outcome, Outcome::combine(outcomes)?)))
            })
        })
    }))
}

/// One for each judge that took judge tests.
pub fn agreement_on_tests(tests: &[JudgeTestResult]) -> Vec<Agreement> {
    per_judge(tests.iter().map(|test| (test.judge.as_str(), (test.expected, test.outcome))))
}

fn per_judge<'a>(pairs: impl Iterator<Item = (&'a str, (Outcome, Outcome))>) -> Vec<Agreement> {
    grouped(pairs).iter().map(|(judge, pairs)| Agreement::of(judge, pairs)).collect()
}
