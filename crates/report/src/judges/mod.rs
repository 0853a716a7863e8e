//! Judges side by side on the same conversations.

mod advice;
mod effort;
mod pairs;
mod probabilities;
mod reviewers;

use rehearsal_core::{ConversationId, Outcome, TrialResult, consensus};
use serde::Serialize;
use ts_rs::TS;

pub use advice::{Advice, AdviceKind};
pub use effort::{Effort, JudgeTerms};
pub use pairs::{Concord, JudgePair, PairedTest};
pub use probabilities::{ProbabilityBin, ProbabilityCurve};
pub use reviewers::{ReviewerPair, Reviewers};

use crate::agreement::agreement_on;
use crate::groups::grouped;
use crate::questions::{Criterion, Question, Verdict, questions};
use crate::{Agreement, LeftOut};

/// Beyond so many criteria, only those with enough conversations are compared apart.
const MANY_CRITERIA: usize = 20;
const ENOUGH_CONVERSATIONS: usize = 10;

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct JudgeComparison {
    /// Over all criteria together.
    pub overall: Comparison,
    /// The criterion, when there is only one.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub only_check: Option<String>,
    /// Empty when there is only one.
    pub criteria: Vec<CriterionComparison>,
    /// The criteria that have too few conversations to be compared apart.
    pub minor_criteria: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct CriterionComparison {
    pub check: String,
    pub kind: String,
    #[serde(flatten)]
    pub comparison: Comparison,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Comparison {
    pub judges: Vec<Effort>,
    /// With blind labels, for each judge that graded something that has one.
    pub agreement: Vec<Agreement>,
    pub left_out: LeftOut,
    pub pairs: Vec<JudgePair>,
    /// Present when two reviewers labelled the same thing, both blind.
    pub reviewers: Option<Reviewers>,
    /// For each judge that gives probabilities, against blind labels.
    pub calibration: Vec<ProbabilityCurve>,
    pub disagreement_count: u64,
    /// The first of them, in the order of the run.
    pub disagreements: Vec<Disagreement>,
    pub advice: Advice,
}

/// A criterion of one conversation on which judges differ from each other, or from the labels.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Disagreement {
    pub conversation: ConversationId,
    pub case: String,
    pub persona: Option<String>,
    pub trial: u32,
    pub check: String,
    pub kind: String,
    /// What most labels say: the blind ones, or else any.
    pub label: Option<Outcome>,
    pub verdicts: Vec<JudgeVerdict>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct JudgeVerdict {
    pub judge: String,
    pub outcome: Outcome,
}

/// Each comparison lists at most `most_disagreements`.
pub fn compare_judges(
    results: &[TrialResult],
    terms: &impl JudgeTerms,
    most_disagreements: usize,
) -> JudgeComparison {
    let all: Vec<_> = results.iter().flat_map(questions).collect();
    let mut criteria = grouped(all.iter().map(|question| (question.criterion, question)));
    criteria.retain(|(_, own)| own.iter().any(|question| !question.verdicts.is_empty()));
    let count = criteria.len();
    let only_check =
        criteria.first().filter(|_| count == 1).map(|((check, _), _)| check.to_string());
    criteria.retain(|(_, own)| {
        count > 1 && (count <= MANY_CRITERIA || own.len() >= ENOUGH_CONVERSATIONS)
    });
    let minor_criteria = if count > 1 { (count - criteria.len()) as u64 } else { 0 };

    let scope = if count > 1 { "these criteria as a whole" } else { "this criterion" };
    let whole = vec![Group::of(all.iter().collect())];
    let overall = conclude(whole, terms, scope, most_disagreements).swap_remove(0);
    let (names, groups): (Vec<Criterion>, _) =
        criteria.into_iter().map(|(criterion, own)| (criterion, Group::of(own))).unzip();
    let named = |((check, kind), comparison): (Criterion, _)| CriterionComparison {
        check: check.to_owned(),
        kind: kind.to_owned(),
        comparison,
    };
    let comparisons = conclude(groups, terms, "this criterion", most_disagreements);
    let criteria = names.into_iter().zip(comparisons).map(named).collect();
    JudgeComparison { overall, only_check, criteria, minor_criteria }
}

/// The questions of one comparison, and its tests.
struct Group<'a> {
    questions: Vec<&'a Question<'a>>,
    by_judge: Vec<(&'a str, Vec<&'a Verdict<'a>>)>,
    pairs: Vec<JudgePair>,
}

impl<'a> Group<'a> {
    fn of(questions: Vec<&'a Question<'a>>) -> Self {
        let verdicts = unrepeated(&questions).flat_map(|question| &question.verdicts);
        let by_judge = grouped(verdicts.map(|verdict| (verdict.judge, verdict)));
        let judges: Vec<_> = by_judge.iter().map(|(judge, _)| *judge).collect();
        Self { pairs: pairs::all(&questions, &judges), by_judge, questions }
    }
}

/// Leaves out the questions about whole conversations, unless there are no others.
fn unrepeated<'a>(questions: &[&'a Question<'a>]) -> impl Iterator<Item = &'a Question<'a>> {
    let all_whole = questions.iter().all(|question| question.is_whole());
    questions.iter().copied().filter(move |question| all_whole || !question.is_whole())
}

/// The tests of these groups are read together, so each is adjusted for all the others.
fn conclude(
    mut groups: Vec<Group>,
    terms: &impl JudgeTerms,
    scope: &str,
    most_disagreements: usize,
) -> Vec<Comparison> {
    pairs::settle(groups.iter_mut().flat_map(|group| &mut group.pairs));
    let compare = |Group { questions, by_judge, pairs }: Group| {
        let effort = |(judge, verdicts): &(&str, Vec<&Verdict>)| Effort::of(judge, verdicts, terms);
        let judges: Vec<_> = by_judge.iter().map(effort).collect();
        let (agreement, left_out) = agreement_on(&questions);
        let disputed = || questions.iter().filter(|question| is_disputed(question));
        Comparison {
            advice: advice::advise(&questions, &judges, &agreement, &pairs, scope),
            reviewers: Reviewers::of(&questions),
            calibration: probabilities::curves(&questions),
            disagreement_count: disputed().count() as u64,
            disagreements: disputed().take(most_disagreements).map(|it| disagreement(it)).collect(),
            judges,
            agreement,
            left_out,
            pairs,
        }
    };
    groups.into_iter().map(compare).collect()
}

fn label(question: &Question) -> Option<Outcome> {
    question.truth().or_else(|| consensus(question.labels.iter().copied()))
}

fn is_disputed(question: &Question) -> bool {
    let answers = || question.verdicts.iter().map(|it| it.outcome).chain(label(question));
    [Outcome::Pass, Outcome::Fail].iter().all(|outcome| answers().any(|it| it == *outcome))
}

fn disagreement(question: &Question) -> Disagreement {
    let (trial, (check, kind)) = (&question.result.trial, question.criterion);
    let verdict = |it: &Verdict| JudgeVerdict { judge: it.judge.to_owned(), outcome: it.outcome };
    Disagreement {
        conversation: trial.id.clone(),
        case: trial.case.clone(),
        persona: trial.persona.clone(),
        trial: trial.trial,
        check: check.to_owned(),
        kind: kind.to_owned(),
        label: label(question),
        verdicts: question.verdicts.iter().map(verdict).collect(),
    }
}
