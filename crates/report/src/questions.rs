//! Lines up what judges and people said about the same thing.

use rehearsal_core::{
    Chosen, Detail, Judgment, Outcome, Teamwork, TrialResult, WHOLE_CONVERSATION, consensus,
};

use crate::groups::grouped;

/// A check's label and kind.
pub(crate) type Criterion<'a> = (&'a str, &'a str);

/// Whether one conversation meets one criterion, with all the answers that were given.
pub(crate) struct Question<'a> {
    pub result: &'a TrialResult,
    pub criterion: Criterion<'a>,
    /// One for each judge. A check that needs no model has none.
    pub verdicts: Vec<Verdict<'a>>,
    pub labels: Vec<&'a Judgment>,
}

pub(crate) struct Verdict<'a> {
    pub judge: &'a str,
    pub outcome: Outcome,
    /// It counts towards the conversation's outcome.
    pub decides: bool,
    /// One, unless the question is about the whole conversation.
    pub judgments: Vec<&'a Judgment>,
    /// Those of a panel's or a cascade's members.
    pub votes: Vec<&'a Judgment>,
}

/// The questions of one conversation that a judge or a person answered.
pub(crate) fn questions(result: &TrialResult) -> Vec<Question<'_>> {
    let all = &result.judgments;
    let fair: Vec<_> =
        all.iter().filter(|it| it.judge.is_some() && !is_second_opinion(it, all)).collect();
    let is_latest = |it: &&Judgment| {
        !fair.iter().any(|other| other.round > it.round && other.shares_author_and_check(it))
    };
    let judged: Vec<_> = fair.iter().copied().filter(is_latest).collect();
    let deciding: Vec<_> = Judgment::deciding(all).collect();
    // A label on the whole of a conversation that has one check is a label on that check.
    let own_criterion = |it| match judged.iter().find(|judged| judged.check == criterion(it).0) {
        Some(only) if criterion(it).1 == WHOLE_CONVERSATION => criterion(only),
        _ => criterion(it),
    };
    let answers = judged.iter().copied().chain(&result.labels);
    let mut questions = Vec::new();
    for (criterion, answers) in grouped(answers.map(|it| (own_criterion(it), it))) {
        let (labels, mut judgments): (Vec<_>, Vec<_>) =
            answers.into_iter().partition(|it| it.is_label());
        if criterion.1 == WHOLE_CONVERSATION {
            judgments.extend(judged.iter().filter(|it| covers(criterion.0, &it.check)));
        }
        let verdicts = verdicts(&judgments, &deciding, all);
        questions.push(Question { result, criterion, verdicts, labels });
    }
    questions
}

/// A judge that graded only some of the checks has not answered the question.
fn verdicts<'a>(
    judgments: &[&'a Judgment],
    deciding: &[&Judgment],
    all: &'a [Judgment],
) -> Vec<Verdict<'a>> {
    let checks = grouped(judgments.iter().map(|it| (criterion(it), ()))).len();
    let by_judge = grouped(judgments.iter().filter_map(|it| Some((it.judge.as_deref()?, *it))));
    let decides = |it: &&Judgment| deciding.iter().any(|other| std::ptr::eq(*other, *it));
    let verdict = |(judge, judgments): (_, Vec<&'a Judgment>)| {
        let outcome = Outcome::combine(judgments.iter().map(|it| it.outcome))?;
        let teams = judgments.iter().filter(|it| it.teamwork.is_some() && !it.is_vote());
        let votes = teams.flat_map(|team| votes(team, all)).collect();
        Some(Verdict { judge, outcome, decides: judgments.iter().all(decides), judgments, votes })
    };
    by_judge.into_iter().filter(|(_, own)| own.len() == checks).filter_map(verdict).collect()
}

pub(crate) fn criterion(judgment: &Judgment) -> Criterion<'_> {
    (&judgment.check, &judgment.kind)
}

/// A label on a whole conversation lists its checks, one to a line.
pub(crate) fn covers(whole: &str, check: &str) -> bool {
    format!("\n{whole}\n").contains(&format!("\n{check}\n"))
}

/// The members' votes behind a panel's or a cascade's judgment, whose name lists them in order.
fn votes<'a>(team: &Judgment, all: &'a [Judgment]) -> Vec<&'a Judgment> {
    let place = |vote: &Judgment| team.judge.as_ref()?.rfind(vote.judge.as_deref()?);
    let is_own =
        |it: &&Judgment| it.round == team.round && it.shares_check(team) && place(it).is_some();
    let mut votes: Vec<_> = all.iter().filter(|it| it.is_vote()).filter(is_own).collect();
    votes.sort_by_key(|vote| place(vote));
    votes
}

/// A cascade's second judge sees only what the first was unsure of, which is no fair test of it.
fn is_second_opinion(judgment: &Judgment, all: &[Judgment]) -> bool {
    let mut cascades = all.iter().filter(|it| it.teamwork == Some(Teamwork::HandedOn));
    cascades.any(|it| votes(it, all).get(1).is_some_and(|second| std::ptr::eq(*second, judgment)))
}

impl<'a> Question<'a> {
    /// It repeats the verdicts of several other questions, for the sake of a label on them all.
    pub fn is_whole(&self) -> bool {
        self.criterion.1 == WHOLE_CONVERSATION
    }

    pub fn blind_labels(&self) -> impl Iterator<Item = &'a Judgment> {
        self.labels.iter().copied().filter(|label| label.chosen().is_blind())
    }

    /// What the labels that can measure a judge say.
    pub fn truth(&self) -> Option<Outcome> {
        consensus(self.blind_labels())
    }

    /// The truth, if this question was drawn at random from its run.
    pub fn sampled(&self) -> Option<Outcome> {
        self.labels.iter().any(|label| label.chosen() == Chosen::Random).then(|| self.truth())?
    }

    /// A judge's pass or fail, unless it was taught the answer.
    pub fn own_verdict(&self, judge: &str) -> Option<&Verdict<'a>> {
        self.verdicts.iter().find(|verdict| verdict.judge == judge && verdict.is_measurable())
    }

    pub fn deciding(&self) -> impl Iterator<Item = &Verdict<'a>> {
        self.verdicts.iter().filter(|verdict| verdict.decides)
    }
}

impl<'a> Verdict<'a> {
    pub fn is_learnt_from(&self) -> bool {
        self.judgments.iter().chain(&self.votes).any(|judgment| judgment.learnt_from)
    }

    /// The judgments that models were called for.
    pub fn calls(&self) -> &[&'a Judgment] {
        if self.votes.is_empty() { &self.judgments } else { &self.votes }
    }

    pub fn is_measurable(&self) -> bool {
        self.outcome != Outcome::Error && !self.is_learnt_from()
    }

    pub fn judgment(&self) -> Option<&'a Judgment> {
        (self.judgments.len() == 1).then(|| self.judgments[0])
    }

    /// Verdicts that share this err alike: the same weights, prompt, settings and pass mark.
    pub fn signature(&self) -> Option<String> {
        let judgment = self.judgments.first()?;
        let fingerprint = judgment.fingerprint.as_ref()?;
        Some(match &judgment.detail {
            Some(Detail::Rating { pass_mark, .. }) => format!("{fingerprint} {pass_mark}"),
            Some(Detail::Grades { scoring, .. }) => format!("{fingerprint} {scoring:?}"),
            _ => fingerprint.clone(),
        })
    }
}
