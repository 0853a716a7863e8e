//! How far a run's pass rate can be believed: who checked its judges, and what people would say.
//!
//! All of it starts from the judges' own verdicts, never from outcomes that a label overruled.

mod calibration;
mod corrected;
mod run_rate;
mod standing;

use std::collections::HashSet;

use rehearsal_core::{Outcome, RunId, TrialResult};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub use calibration::Calibration;
pub use corrected::{Corrected, CorrectionMethod};
use corrected::{Correction, Observation, correct};
use standing::Record;
pub use standing::{Checked, Standing};

use crate::Confusion;
use crate::groups::grouped;
use crate::questions::{Criterion, Question, criterion, questions};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Trust {
    /// That of its least checked judge.
    pub checked: Checked,
    /// The judges whose verdicts make up the rate.
    pub judges: Vec<Standing>,
    pub corrected: Option<Corrected>,
    /// Who has checked each judge, and why there is no correction if labels might have given one.
    pub notes: Vec<String>,
    /// Present when a judge passes almost everything, and labels have not shown that it should.
    pub spot_check: Option<String>,
}

/// As [`Trust`], for the pass rate of one check.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct CriterionTrust {
    pub check: String,
    pub kind: String,
    pub checked: Checked,
    pub corrected: Option<Corrected>,
    /// Why there is no correction, if labels might have given one.
    pub note: Option<String>,
}

/// A run in which no judge has a say has nothing to doubt.
pub fn trust(run: &RunId, results: &[TrialResult], calibration: &Calibration) -> Option<Trust> {
    let questions: Vec<_> = results.iter().map(questions).collect();
    let criteria = criteria(run, &questions, calibration);
    let records = criteria.iter().flat_map(|criterion| &criterion.records);
    let by_judge = grouped(records.map(|record| (record.judge, record)));
    let judges: Vec<_> = by_judge.iter().map(|(judge, own)| Standing::of(judge, own)).collect();
    let checked = judges.iter().map(|judge| judge.checked).min()?;

    let judged: Vec<_> = criteria.iter().filter(|it| !it.questions[0].is_whole()).collect();
    // Errors on single criteria do not add up to errors on conversations that have several.
    let only = if let [only] = judged[..] { only.calibration } else { Confusion::default() };
    let (corrected, mut refusal) = split(run_rate::corrected_run(results, &questions, only));
    if corrected.is_none() && judged.iter().any(|it| it.calibration.total() > 0) {
        let note = "Labels of other runs correct each criterion apart, not the run's rate.";
        refusal = refusal.or((judged.len() > 1).then(|| note.to_owned()));
    }
    let mixed = by_judge.iter().filter_map(|(judge, _)| mixed_teachings(judge, &judged));
    Some(Trust {
        checked,
        corrected,
        notes: judges.iter().map(Standing::sentence).chain(mixed).chain(refusal).collect(),
        spot_check: by_judge.iter().find_map(|(judge, own)| standing::spot_check(judge, own)),
        judges,
    })
}

/// One for each check that a judge decides.
pub fn trust_by_criterion(
    run: &RunId,
    results: &[TrialResult],
    calibration: &Calibration,
) -> Vec<CriterionTrust> {
    let questions: Vec<_> = results.iter().map(questions).collect();
    let assess = |it: &Judged| {
        let standings = it.records.iter().map(|record| Standing::of(record.judge, &[record]));
        let observations: Vec<_> = it.questions.iter().filter_map(|it| observe(it)).collect();
        let settled: Vec<_> = it.questions.iter().filter_map(|it| settle(it)).collect();
        let widen = |own: Corrected| own.with_settled(observations.len(), &settled);
        let (corrected, note) = split(correct(&observations, it.calibration).map(widen));
        Some(CriterionTrust {
            check: it.criterion.0.to_owned(),
            kind: it.criterion.1.to_owned(),
            checked: standings.map(|standing| standing.checked).min()?,
            corrected,
            note,
        })
    };
    let criteria = criteria(run, &questions, calibration);
    criteria.iter().filter(|it| !it.questions[0].is_whole()).filter_map(assess).collect()
}

/// One criterion of a run, and what is known of the judges that decide it.
struct Judged<'a> {
    criterion: Criterion<'a>,
    questions: Vec<&'a Question<'a>>,
    records: Vec<Record<'a>>,
    /// Of those judges together, on other runs. It is empty unless they are the same throughout.
    calibration: Confusion,
}

fn criteria<'a>(
    run: &RunId,
    questions: &'a [Vec<Question<'a>>],
    calibration: &Calibration,
) -> Vec<Judged<'a>> {
    let all = || questions.iter().flatten().filter(|it| it.deciding().next().is_some());
    // A label on a whole conversation checks the judge on each of its criteria.
    let wholes = all().filter(|question| question.is_whole() && question.truth().is_some());
    let parts = wholes.flat_map(Question::deciding).filter(|verdict| verdict.is_measurable());
    let covered: HashSet<_> =
        parts.flat_map(|it| it.judgments.iter().map(|part| (it.judge, criterion(part)))).collect();

    let judged = |(criterion, questions): (Criterion<'a>, Vec<&'a Question<'a>>)| {
        let verdicts = questions.iter().flat_map(|question| {
            question.deciding().map(|verdict| (verdict.judge, (*question, verdict)))
        });
        let record = |(judge, own): (&'a str, Vec<_>)| {
            let elsewhere = |signature| calibration.outside(run, criterion, &[signature]);
            Record::of(judge, &own, covered.contains(&(judge, criterion)), elsewhere)
        };
        let records = grouped(verdicts).into_iter().map(record).collect();
        let together = signatures(&questions).map(|all| calibration.outside(run, criterion, &all));
        Judged { criterion, records, calibration: together.unwrap_or_default(), questions }
    };
    grouped(all().map(|question| (question.criterion, question))).into_iter().map(judged).collect()
}

/// Those of the judges that decide these questions, if they are the same for all.
fn signatures(questions: &[&Question]) -> Option<Vec<String>> {
    let answered = questions.iter().filter(|it| it.deciding().all(|it| it.is_measurable()));
    let mut each = answered.map(|question| {
        let mut own = question.deciding().map(|it| it.signature()).collect::<Option<Vec<_>>>()?;
        own.sort();
        Some(own)
    });
    let first = each.next()??;
    each.all(|other| other.as_ref() == Some(&first)).then_some(first)
}

/// Teaching again keeps a judge's name, so a run that is resumed, merged or partly judged again
/// can hold the verdicts of two judges that look like one.
fn mixed_teachings(judge: &str, criteria: &[&Judged]) -> Option<String> {
    let is_mixed = |criterion: &&Judged| {
        let verdicts = criterion.questions.iter().flat_map(|question| question.deciding());
        let own = verdicts.filter(|it| it.judge == judge && it.outcome != Outcome::Error);
        HashSet::<_>::from_iter(own.filter_map(|it| it.signature())).len() > 1
    };
    (judge.contains("taught:") && criteria.iter().any(is_mixed)).then(|| {
        format!(
            "These verdicts come from different versions of {judge}; judge the run again, so that \
             one version gives them all."
        )
    })
}

fn observe<'a>(question: &Question<'a>) -> Option<Observation<'a>> {
    let verdict = Outcome::combine(question.deciding().map(|verdict| verdict.outcome))?;
    let sampled = question.sampled();
    let is_learnt_from = question.deciding().any(|verdict| verdict.is_learnt_from());
    (verdict != Outcome::Error).then_some(Observation {
        result: question.result,
        verdict,
        sampled,
        is_learnt_from,
    })
}

/// The outcome of what is no observation, if it has one: people decided it where the judges gave
/// no verdict.
fn settle(question: &Question) -> Option<Outcome> {
    let judgments = question.deciding().flat_map(|verdict| &verdict.judgments);
    let outcomes = judgments.map(|judgment| judgment.outcome_under(&question.result.labels));
    Outcome::combine(outcomes).filter(|_| observe(question).is_none())
}

/// Whether a judge's answer to it counts towards the conversation's outcome, in its own right.
fn decided(question: &Question) -> bool {
    !question.is_whole() && question.deciding().next().is_some()
}

fn split(correction: Correction) -> (Option<Corrected>, Option<String>) {
    correction.map_or_else(|note| (None, note), |corrected| (Some(corrected), None))
}
