//! Stored runs and conversations, as lists and reports.

use rehearsal_core::{Conversation, ConversationId, Ledger, Run, RunId, Tally, TrialResult};
use rehearsal_report::{
    Agreement, Breakdown, Calibration, Conclusion, CriterionTrust, GridRow, LeftOut, Summary, Trust,
};
use rehearsal_store::{Part, Results};
use serde::Serialize;
use ts_rs::TS;

use crate::figures::Figures;
use crate::{App, Archive, ConversationRow, Filter, JudgeTests, MergeData, Page, Result};

pub(crate) const REPORT_VERSION: u32 = 1;

/// A run and how it went.
#[derive(Debug, Clone, Serialize, TS)]
pub struct RunView {
    #[serde(flatten)]
    pub run: Run,
    pub summary: Summary,
    pub conclusion: Conclusion,
    /// How many conversations a round of judging has yet to reach. Their earlier verdicts stand.
    pub awaiting_judgment: u64,
    /// The judges that were named when it was judged again.
    pub later_judges: Vec<String>,
    /// Present when reviewers named criteria to label it by.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub criteria: Option<Vec<String>>,
    /// Who has checked its judges, and its corrected pass rate. Present when a judge has a say in it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub trust: Option<Trust>,
}

/// What a run's results say beyond its summary. What does not apply is left out.
#[derive(Debug, Clone, Serialize, TS)]
pub struct Findings {
    pub breakdown: Breakdown,
    /// Each judge against the conversations' blind labels.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub agreement: Option<Vec<Agreement>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub labels_left_out: Option<LeftOut>,
    /// For each check that a judge decides.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub trust_by_check: Option<Vec<CriterionTrust>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub judge_tests: Option<JudgeTests>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub cascades: Option<Vec<crate::Handovers>>,
}

/// The whole of a run, in the shape that scripts rely on.
#[derive(Debug, Clone, Serialize)]
pub struct Report<Conversations = Vec<Conversation>> {
    pub version: u32,
    pub run: RunId,
    #[serde(flatten)]
    pub view: RunView,
    #[serde(flatten)]
    pub findings: Findings,
    pub cases: Vec<Tally>,
    /// Present when cases have several trials.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grid: Option<Vec<GridRow>>,
    pub conversations: Conversations,
    pub ledger: Ledger,
    /// Present when users were simulated.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub realism: Option<crate::Realism>,
    /// Each variant against its original.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub variants: Vec<crate::RunComparison>,
    /// Present when the run was [held to a baseline](App::hold_to_baseline).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline: Option<crate::RunComparison>,
    /// Present when only some of the suites' cases were run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub selection: Option<Part>,
    /// Present for a shard.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub merge_data: Option<MergeData>,
    /// What an import needs beside the rest.
    pub archive: Archive,
}

impl App {
    /// A page of the runs, the latest first.
    pub fn runs(&self, offset: u64, limit: u64) -> Result<Page<RunView>> {
        let Page { items, total } = self.store().runs(offset, limit)?;
        let view = |run: Run| self.view(self.figures(&run)?, run);
        Ok(Page { items: items.into_iter().map(view).collect::<Result<_>>()?, total })
    }

    /// `name` is a run's id, or `latest`.
    pub fn run(&self, name: &str) -> Result<RunView> {
        let run = self.store().find_run(name)?;
        self.view(self.figures(&run)?, run)
    }

    pub fn findings(&self, run: &RunId) -> Result<Findings> {
        self.findings_in(run, &self.store().trial_results(run)?, &*self.calibration()?)
    }

    /// A page of a run's cases with their trials, or of the flaky ones alone.
    pub fn grid(
        &self,
        run: &RunId,
        only_flaky: bool,
        offset: u64,
        limit: u64,
    ) -> Result<Page<GridRow>> {
        let mut rows = rehearsal_report::grid(&self.store().trial_outcomes(run)?);
        rows.retain(|row| row.flaky || !only_flaky);
        let total = rows.len() as u64;
        Ok(Page {
            items: rows.into_iter().skip(offset as usize).take(limit as usize).collect(),
            total,
        })
    }

    /// The outcomes of each case and persona of a run, in the order of its suites.
    pub fn tallies(&self, run: &RunId) -> Result<Vec<Tally>> {
        Ok(self.store().tallies(run)?)
    }

    /// A page of a run's finished conversations, in the order of its suites.
    pub fn conversations(
        &self,
        run: &RunId,
        filter: &Filter,
        offset: u64,
        limit: u64,
    ) -> Result<Page<ConversationRow>> {
        Ok(self.store().conversation_rows(run, filter, offset, limit)?)
    }

    pub fn conversation(&self, id: &ConversationId) -> Result<Conversation> {
        Ok(self.store().conversation(id)?)
    }

    pub fn report(&self, name: &str) -> Result<Report> {
        let run = self.store().find_run(name)?;
        let Results { tallies, trials, conversations } = self.store().results(&run.id)?;
        self.report_of(run, tallies, trials, conversations)
    }

    /// An export gives conversations that are read only as they are written.
    pub(crate) fn report_of<C>(
        &self,
        run: Run,
        tallies: Vec<Tally>,
        trials: Vec<TrialResult>,
        conversations: C,
    ) -> Result<Report<C>> {
        self.lean_report(run, || Ok(tallies), trials, conversations)
    }

    /// The tallies and the plans of a large run are read only once its trials have made room.
    pub(crate) fn lean_report<C>(
        &self,
        run: Run,
        tallies: impl FnOnce() -> Result<Vec<Tally>>,
        trials: Vec<TrialResult>,
        conversations: C,
    ) -> Result<Report<C>> {
        let repeats = run.suites.iter().any(|suite| suite.trials > 1);
        let selection = self.store().part(&run.id)?;
        let merge_data = match selection {
            Some(Part { shard: Some(_), .. }) => Some(MergeData {
                plans: self.store().plans(&run.id)?,
                rounds: self.store().rounds(&run.id)?,
            }),
            _ => None,
        };
        let (trust, findings) = self.weigh(&run.id, &trials)?;
        let grid = repeats.then(|| rehearsal_report::grid(&trials));
        drop(trials);
        let tallies = tallies()?;
        let view = self.view(Figures::of(&run, &tallies, trust), run.clone())?;
        Ok(Report {
            archive: self.archive(&run.id)?,
            ledger: self.ledger(&run.id)?,
            realism: self.realism_of(&run, None)?,
            variants: self.compare_variants(&run.id.0)?,
            baseline: None,
            selection,
            merge_data,
            version: REPORT_VERSION,
            run: run.id.clone(),
            findings,
            view,
            cases: tallies,
            grid,
            conversations,
        })
    }

    pub(crate) fn assess(
        &self,
        run: Run,
        tallies: &[Tally],
        trials: &[TrialResult],
    ) -> Result<(RunView, Findings)> {
        let (trust, findings) = self.weigh(&run.id, trials)?;
        Ok((self.view(Figures::of(&run, tallies, trust), run)?, findings))
    }

    fn weigh(&self, run: &RunId, trials: &[TrialResult]) -> Result<(Option<Trust>, Findings)> {
        let calibration = self.calibration()?;
        let trust = rehearsal_report::trust(run, trials, &calibration);
        Ok((trust, self.findings_in(run, trials, &calibration)?))
    }

    fn view(&self, figures: Figures, run: Run) -> Result<RunView> {
        let Figures { summary, conclusion, trust } = figures;
        self.with_coverage(RunView {
            criteria: None,
            summary,
            conclusion,
            later_judges: self
                .store()
                .rounds(&run.id)?
                .iter()
                .flat_map(|round| &round.judges)
                .map(ToString::to_string)
                .collect(),
            awaiting_judgment: self.store().count_awaited(&run.id)?,
            trust,
            run,
        })
    }

    fn findings_in(
        &self,
        run: &RunId,
        trials: &[TrialResult],
        calibration: &Calibration,
    ) -> Result<Findings> {
        let labelled = trials.iter().any(|trial| !trial.labels.is_empty());
        // Labels that give the rate are not left out for having no judge to measure.
        let is_judged = trials.iter().flat_map(|it| &it.judgments).any(|it| it.judge.is_some());
        let labelled = labelled && (is_judged || self.store().criteria(run)?.is_empty());
        let (agreement, labels_left_out) =
            labelled.then(|| rehearsal_report::agreement_with_labels(trials)).unzip();
        let by_check = rehearsal_report::trust_by_criterion(run, trials, calibration);
        Ok(Findings {
            breakdown: rehearsal_report::break_down(trials),
            agreement,
            labels_left_out,
            trust_by_check: (!by_check.is_empty()).then_some(by_check),
            cascades: crate::Handovers::of(trials),
            judge_tests: JudgeTests::of(self.store().judge_tests(run)?),
        })
    }
}
