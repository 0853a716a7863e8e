//! Two judges on the things that both graded.

use rehearsal_core::{Detail, Outcome};
use serde::Serialize;
use ts_rs::TS;

use super::unrepeated;
use crate::groups::grouped;
use crate::paired::mean;
use crate::questions::{Question, Verdict};
use crate::{CONFIDENCE, Confusion, Weights, holm, paired, weighted_kappa, wilson};

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct JudgePair {
    pub first: String,
    pub second: String,
    #[serde(flatten)]
    pub concord: Concord,
    /// With quadratic weights, over the ratings from 1 to 5 that both gave.
    pub weighted_kappa: Option<f64>,
    /// Present when something that both graded has a blind label.
    pub test: Option<PairedTest>,
}

/// How far two sides agree, with neither taken as the truth.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Concord {
    /// The things that both passed or failed.
    pub n: u64,
    pub agreed: u64,
    pub agreement: Option<f64>,
    pub agreement_interval: Option<[f64; 2]>,
    pub kappa: Option<f64>,
    pub kappa_interval: Option<[f64; 2]>,
}

/// Which of two judges matches more of the same labels.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct PairedTest {
    pub labels: u64,
    pub only_first_right: u64,
    pub only_second_right: u64,
    /// The second's accuracy less the first's. Related conversations count as one.
    pub difference: f64,
    /// There is none when the difference is the same everywhere.
    pub difference_interval: Option<[f64; 2]>,
    pub p: f64,
    /// After Holm's adjustment for the other pairs and criteria.
    pub adjusted_p: f64,
    /// The more accurate judge, if that is below 0.05.
    pub better: Option<String>,
}

impl Concord {
    pub(super) fn of(both: Confusion) -> Self {
        Self {
            n: both.total(),
            agreed: both.accuracy().passes,
            agreement: both.accuracy().rate(),
            agreement_interval: wilson(both.accuracy(), CONFIDENCE),
            kappa: both.kappa(),
            kappa_interval: both.kappa_interval(),
        }
    }
}

/// Has tests that are read together allow for each other, and says what each of them shows.
pub(super) fn settle<'a>(pairs: impl Iterator<Item = &'a mut JudgePair>) {
    let tested = pairs.filter_map(|it| Some((it.test.as_mut()?, &it.first, &it.second)));
    let tested: Vec<_> = tested.collect();
    let adjusted = holm(&tested.iter().map(|(test, ..)| test.p).collect::<Vec<_>>());
    for ((test, first, second), p) in tested.into_iter().zip(adjusted) {
        let ahead = if test.difference > 0.0 { second } else { first };
        (test.adjusted_p, test.better) = (p, (p < 1.0 - CONFIDENCE).then(|| ahead.clone()));
    }
}

/// Every two judges that graded something in common.
pub(super) fn all<'a>(questions: &[&'a Question<'a>], judges: &[&str]) -> Vec<JudgePair> {
    let pairs = judges.iter().enumerate().flat_map(|(index, first)| {
        judges[index + 1..].iter().map(move |second| pair(questions, first, second))
    });
    pairs.filter(|pair| pair.concord.n > 0).collect()
}

fn pair<'a>(questions: &[&'a Question<'a>], first: &str, second: &str) -> JudgePair {
    let both =
        || unrepeated(questions).filter_map(|it| it.own_verdict(first).zip(it.own_verdict(second)));
    let rating = |verdict: &Verdict| match verdict.judgment()?.detail {
        Some(Detail::Rating { rating, .. }) => Some(rating),
        _ => None,
    };
    let ratings: Vec<_> = both().filter_map(|(a, b)| rating(a).zip(rating(b))).collect();
    let contest = Contest::of(questions, first, second);
    let test = paired(&contest.differences()).map(|test| PairedTest {
        labels: contest.trials.len() as u64,
        only_first_right: contest.count(|it| it.gain() < 0.0),
        only_second_right: contest.count(|it| it.gain() > 0.0),
        difference: test.mean,
        difference_interval: test.interval,
        p: test.p,
        adjusted_p: test.p,
        better: None,
    });
    JudgePair {
        first: first.to_owned(),
        second: second.to_owned(),
        concord: Concord::of(both().map(|(a, b)| (a.outcome, b.outcome)).collect()),
        weighted_kappa: weighted_kappa(&ratings, Weights::Quadratic),
        test,
    }
}

/// The labelled questions that two judges both answered.
pub(super) struct Contest<'a> {
    pub trials: Vec<Answers<'a>>,
}

pub(super) struct Answers<'a> {
    question: &'a Question<'a>,
    pub label: Outcome,
    pub first: Outcome,
    pub second: Outcome,
}

impl Answers<'_> {
    /// 1 if only the second judge is right, and -1 if only the first is.
    pub fn gain(&self) -> f64 {
        f64::from(self.second == self.label) - f64::from(self.first == self.label)
    }
}

impl<'a> Contest<'a> {
    pub fn of(questions: &[&'a Question<'a>], first: &str, second: &str) -> Self {
        let answers = |question: &&'a Question<'a>| {
            Some(Answers {
                question,
                label: question.truth()?,
                first: question.own_verdict(first)?.outcome,
                second: question.own_verdict(second)?.outcome,
            })
        };
        Self { trials: questions.iter().filter_map(answers).collect() }
    }

    pub fn count(&self, which: impl Fn(&Answers) -> bool) -> u64 {
        self.trials.iter().filter(|it| which(it)).count() as u64
    }

    /// The second judge's gain in each cluster. The conversations of a lone case count apart, as
    /// they do in its pass rate.
    pub fn differences(&self) -> Vec<f64> {
        let pooled = |is_lone: bool| {
            let keyed = self.trials.iter().map(|it| {
                let result = it.question.result;
                let cluster = if is_lone { &result.trial.id.0 } else { &result.cluster };
                ((result.trial.suite_index, cluster), it.gain())
            });
            grouped(keyed).iter().map(|(_, gains)| mean(gains)).collect::<Vec<_>>()
        };
        Some(pooled(false)).filter(|clusters| clusters.len() > 1).unwrap_or_else(|| pooled(true))
    }
}
