//! New scores and outcomes from grades that are stored, with no model call.

use rehearsal_core::{
    Conversation, ConversationId, Detail, Formula, Judgment, Outcome, Run, Scoring, TrialResult,
};
use rehearsal_report::{Conclusion, Summary};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{App, Error, Event, Result};

/// What is not set stays as each judgment has it.
#[derive(Debug, Clone, Copy, Default, Deserialize, TS)]
#[serde(default)]
#[ts(optional_fields)]
pub struct Rescoring {
    pub threshold: Option<f64>,
    pub temperature: Option<f64>,
    pub formula: Option<Formula>,
}

/// How a run would stand under other settings.
#[derive(Debug, Clone, Serialize, TS)]
pub struct RescorePreview {
    pub summary: Summary,
    pub conclusion: Conclusion,
    /// How many conversations have grades to score.
    pub graded: u64,
    /// How many would come out differently.
    pub changed: u64,
    /// The settings that the first of them would have, for controls to start from.
    pub scoring: Option<Scoring>,
}

impl App {
    /// Adds judgments that supersede those whose settings differ. The earlier ones stay stored.
    pub fn rescore(&self, name: &str, rescoring: Rescoring) -> Result<RescorePreview> {
        let run = self.store().find_run(name)?;
        let _not_live = self.store().lock_run(&run.id)?;
        let mut trials = self.store().trial_results(&run.id)?;
        let (preview, added) = rescoring.apply_to_run(&run, &mut trials)?;
        if preview.graded == 0 {
            return Err(Error::input(format!(
                "run {} has no grades to score again; only role_adherence and task_success give them",
                run.id
            )));
        }
        self.store().add_judgments_to_each(&added)?;
        self.emit(Event::RunsChanged);
        Ok(preview)
    }

    /// As [`App::rescore`], but nothing is stored.
    pub fn preview_rescore(&self, name: &str, rescoring: Rescoring) -> Result<RescorePreview> {
        let run = self.store().find_run(name)?;
        Ok(rescoring.apply_to_run(&run, &mut self.store().trial_results(&run.id)?)?.0)
    }

    /// A conversation as it would stand under other settings. Nothing is stored.
    pub fn preview_rescored_conversation(
        &self,
        id: &ConversationId,
        rescoring: Rescoring,
    ) -> Result<Conversation> {
        let mut conversation = self.conversation(id)?;
        if rescoring.apply(&mut conversation.judgments)?.is_empty() {
            return Ok(conversation);
        }
        let Conversation { trial, transcript, judgments, labels, .. } = conversation;
        Ok(Conversation::new(trial, transcript, [judgments, labels].concat()))
    }
}

type Added = Vec<(ConversationId, Vec<Judgment>)>;

impl Rescoring {
    fn apply_to_run(
        self,
        run: &Run,
        trials: &mut [TrialResult],
    ) -> Result<(RescorePreview, Added)> {
        self.over(Scoring::default())?;
        let (mut added, mut graded, mut changed, mut scoring) = (Vec::new(), 0, 0, None);
        for result in trials.iter_mut() {
            let Some(standing) = result.judgments.iter().find_map(scoring_of) else { continue };
            graded += 1;
            scoring = scoring.or(Some(self.over(standing)?));
            added.push((result.trial.id.clone(), self.apply(&mut result.judgments)?));
            let outcome = Outcome::of(&result.judgments, &result.labels);
            changed += u64::from(std::mem::replace(&mut result.outcome, outcome) != outcome);
        }
        let tallies = rehearsal_report::tally(&*trials);
        let summary = rehearsal_report::summarise(&tallies);
        let conclusion = rehearsal_report::conclude(run, &tallies);
        Ok((RescorePreview { summary, conclusion, graded, changed, scoring }, added))
    }

    /// Scores judgments anew where they lie, and returns those that changed.
    fn apply(self, judgments: &mut [Judgment]) -> Result<Vec<Judgment>> {
        let mut changed = Vec::new();
        for judgment in judgments.iter_mut() {
            let Some(standing) = scoring_of(judgment) else { continue };
            let scoring = self.over(standing)?;
            if scoring != standing
                && let Some(new) =
                    rehearsal_eval::rescore(judgment, scoring).map_err(Error::input)?
            {
                *judgment = new;
                changed.push(judgment.clone());
            }
        }
        changed.extend(rehearsal_eval::recount(judgments));
        Ok(changed)
    }

    fn over(self, standing: Scoring) -> Result<Scoring> {
        let scoring = Scoring {
            formula: self.formula.unwrap_or(standing.formula),
            temperature: self.temperature.unwrap_or(standing.temperature),
            threshold: self.threshold.unwrap_or(standing.threshold),
        };
        scoring.validate().map_err(Error::input)
    }
}

fn scoring_of(judgment: &Judgment) -> Option<Scoring> {
    match judgment.detail {
        Some(Detail::Grades { scoring, .. }) => Some(scoring),
        _ => None,
    }
}
