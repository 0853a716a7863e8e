//! How far judges agree with labels. A pass is the positive class, and the label is the truth.

use rehearsal_core::{JudgeTestResult, Outcome, TrialResult};
use serde::Serialize;
use ts_rs::TS;

use crate::groups::grouped;
use crate::questions::{Question, questions};
use crate::{CONFIDENCE, Confusion, counted, wilson};

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Agreement {
    pub judge: String,
    /// The labels for which the judge gave a verdict.
    pub n: u64,
    /// The labels for which it gave an error instead. They are in no other figure.
    pub errors: u64,
    /// The labels that it was taught from, which cannot measure it. They are in no other figure.
    pub learnt_from: u64,
    pub accuracy: Option<f64>,
    pub accuracy_interval: Option<[f64; 2]>,
    /// Cohen's. It is undefined when both sides give one and the same answer throughout.
    pub kappa: Option<f64>,
    pub kappa_interval: Option<[f64; 2]>,
    /// The share of labelled passes that the judge passes.
    pub sensitivity: Option<f64>,
    pub sensitivity_interval: Option<[f64; 2]>,
    /// The share of labelled failures that the judge catches.
    pub specificity: Option<f64>,
    pub specificity_interval: Option<[f64; 2]>,
    #[serde(flatten)]
    pub confusion: Confusion,
}

impl Agreement {
    /// Each pair is a label and the judge's verdict on the same thing.
    pub fn of(judge: &str, pairs: &[(Outcome, Outcome)]) -> Self {
        let confusion: Confusion = pairs.iter().copied().collect();
        Self {
            judge: judge.to_owned(),
            n: confusion.total(),
            errors: pairs.iter().filter(|(_, verdict)| *verdict == Outcome::Error).count() as u64,
            learnt_from: 0,
            accuracy: confusion.accuracy().rate(),
            accuracy_interval: wilson(confusion.accuracy(), CONFIDENCE),
            kappa: confusion.kappa(),
            kappa_interval: confusion.kappa_interval(),
            sensitivity: confusion.sensitivity().rate(),
            sensitivity_interval: wilson(confusion.sensitivity(), CONFIDENCE),
            specificity: confusion.specificity().rate(),
            specificity_interval: wilson(confusion.specificity(), CONFIDENCE),
            confusion,
        }
    }
}

/// The labels that can measure no judge, by why not.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, TS)]
pub struct LeftOut {
    /// They were chosen for their verdict, or given with it in view.
    pub not_blind: u64,
    /// Their reviewers are evenly split.
    pub tied: u64,
    /// No judge graded what they are about.
    pub unjudged: u64,
    /// The above in words, and the labels that a judge was taught from.
    pub notes: Vec<String>,
}

/// One for each judge that graded something that has a blind label, and the labels that are not used.
pub fn agreement_with_labels(results: &[TrialResult]) -> (Vec<Agreement>, LeftOut) {
    let labelled = results.iter().filter(|result| !result.labels.is_empty());
    let questions: Vec<_> = labelled.flat_map(questions).collect();
    agreement_on(&questions.iter().collect::<Vec<_>>())
}

pub(crate) fn agreement_on(questions: &[&Question]) -> (Vec<Agreement>, LeftOut) {
    let labelled = questions.iter().filter_map(|question| Some((question, question.truth()?)));
    let by_judge = grouped(labelled.flat_map(|(question, label)| {
        question.verdicts.iter().map(move |verdict| (verdict.judge, (label, verdict)))
    }));
    let mut agreement = Vec::new();
    for (judge, all) in by_judge {
        let unseen = all.iter().filter(|(_, verdict)| !verdict.is_learnt_from());
        let pairs: Vec<_> = unseen.map(|(label, verdict)| (*label, verdict.outcome)).collect();
        let learnt_from = (all.len() - pairs.len()) as u64;
        agreement.push(Agreement { learnt_from, ..Agreement::of(judge, &pairs) });
    }
    let left_out = LeftOut::among(questions, &agreement);
    (agreement, left_out)
}

impl LeftOut {
    fn among(questions: &[&Question], agreement: &[Agreement]) -> Self {
        let mut left = Self::default();
        for question in questions {
            let blind = question.blind_labels().count() as u64;
            left.not_blind += question.labels.len() as u64 - blind;
            if question.verdicts.is_empty() {
                left.unjudged += blind;
            } else if question.truth().is_none() {
                left.tied += blind;
            }
        }
        let reasons = [
            (left.not_blind, "chosen for the verdict, or given with it in view".to_owned()),
            (left.tied, "the reviewers are evenly split".to_owned()),
            (left.unjudged, "no judge graded the same thing".to_owned()),
        ];
        let taught = agreement.iter().map(|it| {
            (it.learnt_from, format!("only for {}, which was taught from the same", it.judge))
        });
        let counts = reasons.into_iter().chain(taught).filter(|(count, _)| *count > 0);
        let note = |(count, why)| format!("Left out {}: {why}.", counted(count, "label"));
        Self { notes: counts.map(note).collect(), ..left }
    }
}

/// One for each judge that took judge tests.
pub fn agreement_on_tests(tests: &[JudgeTestResult]) -> Vec<Agreement> {
    let pairs = tests.iter().map(|test| (test.judge.as_str(), (test.expected, test.outcome)));
    grouped(pairs).iter().map(|(judge, pairs)| Agreement::of(judge, pairs)).collect()
}
