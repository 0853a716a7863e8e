//! Judges side by side, and how far a run's pass rate can be trusted.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use rehearsal_core::{ModelSpec, Provider, Run, RunId, RunStatus, TrialResult, Usage};
pub use rehearsal_report::{
    Advice, AdviceKind, Checked, Comparison, Concord, Corrected, CorrectionMethod,
    CriterionComparison, CriterionTrust, Disagreement, Effort, JudgeComparison, JudgePair, LeftOut,
    PairedTest, ProbabilityCurve, Reviewers, Trust,
};
use rehearsal_report::{Calibration, JudgeTerms};

use crate::prices::Rate;
use crate::{App, Result, lock};

/// A running run is read again many times a second, so only its start is asked who judges it.
const GLANCE: u32 = 200;

/// The calibration, with the store's mark of the labels that it was made from.
pub(crate) type KnownCalibration = Option<(String, Arc<Calibration>)>;

impl App {
    /// `name` is a run's id, or `latest`. Each comparison lists at most `most_disagreements`.
    pub fn compare_judges(&self, name: &str, most_disagreements: usize) -> Result<JudgeComparison> {
        let run = self.store().find_run(name)?.id;
        let mark = || {
            let (prices, ledger) = (self.settings()?.prices, self.ledger(&run)?);
            self.mark(&run, serde_json::json!([most_disagreements, prices, ledger]))
        };
        self.shared.judge_comparison.get(mark, || {
            let results = self.store().trial_results(&run)?;
            let terms = self.terms(&run, &results)?;
            Ok(rehearsal_report::compare_judges(&results, &terms, most_disagreements))
        })
    }

    /// The blind labels of all runs.
    pub(crate) fn calibration(&self) -> Result<Arc<Calibration>> {
        let mark = self.store().labels_mark()?;
        if let Some((_, known)) = lock(&self.shared.calibration).as_ref().filter(|it| it.0 == mark)
        {
            return Ok(known.clone());
        }
        let mut calibration = Calibration::default();
        self.store().each_labelled(|run, digest, result| calibration.add(run, digest, result))?;
        let calibration = Arc::new(calibration);
        if self.store().labels_mark()? == mark {
            *lock(&self.shared.calibration) = Some((mark, calibration.clone()));
        }
        Ok(calibration)
    }

    pub(crate) fn trust(&self, run: &Run) -> Result<Option<Trust>> {
        let (store, id) = (self.store(), &run.id);
        let trust = |results: Vec<TrialResult>| -> Result<_> {
            Ok(rehearsal_report::trust(id, &results, &*self.calibration()?))
        };
        if run.status == RunStatus::Running {
            let so_far = trust(store.first_results(id, GLANCE)?)?;
            let unchecked = so_far.filter(|trust| trust.checked == Checked::No);
            return Ok(unchecked.map(|trust| Trust { corrected: None, spot_check: None, ..trust }));
        }
        match store.judgments_mark(id)? {
            (0, _) => Ok(None),
            _ => trust(store.trial_results(id)?),
        }
    }

    fn terms(&self, run: &RunId, results: &[TrialResult]) -> Result<Terms> {
        let judgments = results.iter().flat_map(|result| &result.judgments);
        let judges: HashSet<_> = judgments.filter_map(|it| it.judge.as_deref()).collect();
        let ledger = self.ledger(run)?;
        let mut terms = HashMap::new();
        for judge in judges {
            let Ok(spec) = judge.parse::<ModelSpec>() else { continue };
            // A judgment does not say where Ollama ran, but it costs nothing only on this computer.
            let was_free =
                ledger.spending.iter().any(|it| it.model == judge && it.cost == Some(0.0));
            let is_local =
                spec.provider.is_local() || (spec.provider == Provider::Ollama && was_free);
            terms.insert(judge.to_owned(), (is_local, self.rate(&spec, is_local)?));
        }
        Ok(Terms(terms))
    }
}

/// By a judge's name: whether it runs on this computer, and its price.
struct Terms(HashMap<String, (bool, Option<Rate>)>);

impl JudgeTerms for Terms {
    fn is_local(&self, judge: &str) -> bool {
        self.0.get(judge).is_some_and(|(is_local, _)| *is_local)
    }

    fn cost(&self, judge: &str, usage: Option<Usage>) -> Option<f64> {
        self.0.get(judge)?.1?.cost(usage)
    }
}
