//! The criteria that reviewers name, so that a run can be labelled with no judge.

use std::collections::HashSet;

use rehearsal_core::{
    Check, Chosen, Conversation, ConversationId, Judgment, Outcome, RunId, TrialResult,
};
use rehearsal_report::{Conclusion, Summary, counted};

use super::graded_checks;
use crate::{App, Error, Event, Result, RunView};

impl App {
    /// What reviewers label a run by, beside any checks that a model graded.
    pub fn criteria(&self, run: &str) -> Result<Vec<String>> {
        Ok(self.store().criteria(&self.store().find_run(run)?.id)?)
    }

    /// These take the place of those named before. Labels on a criterion that is left out are
    /// kept, and count again once it is named again.
    pub fn name_criteria(&self, run: &str, criteria: &[String]) -> Result<()> {
        let criteria = Vec::from_iter(criteria.iter().map(|text| text.trim().to_owned()));
        if criteria.iter().any(String::is_empty) {
            return Err(Error::input("a criterion is empty; write it, or leave it out"));
        }
        self.store().set_criteria(&self.store().find_run(run)?.id, &criteria)?;
        self.emit(Event::RunsChanged);
        Ok(())
    }

    pub(crate) fn criteria_as_checks(&self, run: &RunId) -> Result<Vec<Check>> {
        Ok(self.store().criteria(run)?.into_iter().map(|text| Check::Criterion { text }).collect())
    }

    pub(super) fn labelable(&self, run: &RunId) -> Result<Labelable> {
        let criteria = self.store().criteria(run)?;
        let unplayed =
            if criteria.is_empty() { Vec::new() } else { self.store().pending_trials(run)? };
        let unplayed = unplayed.into_iter().map(|trial| trial.id).collect();
        Ok(Labelable { unplayed, ..Labelable::by(&criteria) })
    }

    /// Says what the rate covers. A run does not pass while some of it is unchecked.
    pub(crate) fn with_coverage(&self, mut view: RunView) -> Result<RunView> {
        let criteria = self.store().criteria(&view.run.id)?;
        if criteria.is_empty() {
            return Ok(view);
        }
        if view.summary.unchecked > 0 && view.conclusion == Conclusion::Passed {
            view.conclusion = Conclusion::Incomplete;
        }
        let labelled = self.store().labelled_results(&view.run.id)?;
        let mut notes = coverage(&view.summary, &labelled, &criteria);
        notes.extend(view.summary.interval_note.take());
        view.summary.interval_note = (!notes.is_empty()).then(|| notes.join(" "));
        Ok(RunView { criteria: Some(criteria), ..view })
    }
}

/// What can be labelled in a run: the checks that a model graded, then its named criteria.
pub(super) struct Labelable {
    /// Each stands for a named criterion, and has no judge.
    named: Vec<Judgment>,
    unplayed: HashSet<ConversationId>,
}

impl Labelable {
    pub fn by(criteria: &[String]) -> Self {
        let named = criteria.iter().map(|text| Judgment::ungraded(text)).collect();
        Self { named, unplayed: HashSet::new() }
    }

    /// For each check its deciding verdicts, or else one judgment that only names it.
    pub fn in_conversation<'a>(&'a self, it: &'a Conversation) -> Vec<Vec<&'a Judgment>> {
        self.checks(&it.judgments, it.transcript.error.is_none())
    }

    /// As [`Self::in_conversation`].
    pub fn in_trial<'a>(&'a self, it: &'a TrialResult) -> Vec<Vec<&'a Judgment>> {
        let broke_off = it.judgments.is_empty() && it.outcome == Some(Outcome::Error);
        self.checks(&it.judgments, !broke_off && !self.unplayed.contains(&it.trial.id))
    }

    fn checks<'a>(&'a self, judgments: &'a [Judgment], is_whole: bool) -> Vec<Vec<&'a Judgment>> {
        let is_open = |named: &&Judgment| is_whole && !named.is_graded_in(judgments);
        let open = self.named.iter().filter(is_open).map(|named| vec![named]);
        graded_checks(judgments).chain(open).collect()
    }
}

fn coverage(summary: &Summary, labelled: &[TrialResult], criteria: &[String]) -> Vec<String> {
    let is_named = |label: &&Judgment| criteria.contains(&label.check);
    let (alone, graded): (Vec<_>, Vec<_>) = labelled.iter().partition(|it| it.judgments.is_empty());
    let decided = Vec::from_iter(alone.into_iter().filter(|it| it.outcome.is_some()));
    let was_picked = |it: &&&TrialResult| {
        let was_drawn = |text: &String| {
            it.labels.iter().any(|label| label.check == *text && label.chosen() == Chosen::Random)
        };
        !criteria.iter().all(was_drawn)
    };
    let picked = decided.iter().filter(was_picked).count();
    let is_left_out = |it: &&TrialResult| {
        it.labels.iter().filter(is_named).any(|label| !label.is_graded_in(&it.judgments))
    };

    let (rated, unchecked) = (summary.passed + summary.failed, summary.unchecked);
    let mut notes = Vec::new();
    if !decided.is_empty() {
        let every = if criteria.len() > 1 { " on every criterion" } else { "" };
        let count = counted(decided.len() as u64, "conversation");
        notes.push(match decided.len() as u64 == rated {
            true => format!("The rate is that of the {count} that people labelled{every}."),
            false => format!("The rate mixes verdicts with the labels of {count}."),
        });
    }
    if picked > 0 {
        notes.push(format!("It may be biased, with {picked} not drawn at random."));
    }
    if rated > 0 && unchecked > 0 {
        notes.push(format!("It leaves out {}.", counted(unchecked, "unchecked conversation")));
    }
    if graded.iter().any(is_left_out) {
        let note = "Labels on a criterion that no judge has graded do not change a conversation's \
                    verdicts. That criterion has a rate of its own, among the checks.";
        notes.push(note.to_owned());
    }
    notes
}
