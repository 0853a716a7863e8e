//! Which correction a pass rate gets, and when it may be shown.

use rehearsal_core::{Outcome, TrialResult};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::correction::{FEWEST_OF_EACH, FEWEST_SAMPLED};
use crate::groups::grouped;
use crate::{
    CONFIDENCE, Confusion, Counts, Estimate, clustered, counted, prediction_powered, rogan_gladen,
    wilson,
};

/// Below this share of the conversations, the effective size makes a sample's interval optimistic.
const NEARLY_INDEPENDENT: f64 = 0.75;

/// A judge is seldom wrong on what it was taught from, so beyond this share of such verdicts its
/// errors on other runs would correct too much.
const MOST_LEARNT_FROM: f64 = 0.1;

/// The pass rate that people would give, by the labels and the judges' own verdicts.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Corrected {
    pub method: CorrectionMethod,
    pub pass_rate: f64,
    /// Two-sided, at 95%.
    pub interval: [f64; 2],
    /// How many labels it rests on.
    pub labels: u64,
    /// The interval takes conversations as independent, and these are far from it.
    pub optimistic: bool,
    /// Where it comes from, and what to bear in mind about it.
    pub note: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum CorrectionMethod {
    /// PPI++, from a random sample of this run.
    PredictionPowered,
    /// From the judge's errors on the labels of other runs.
    RoganGladen,
    /// Wilson's interval of a random sample that is too small for PPI++, or is the whole run.
    LabelsAlone,
}

/// A conversation that judges passed or failed.
pub(super) struct Observation<'a> {
    pub result: &'a TrialResult,
    pub verdict: Outcome,
    /// What people said, if it is in the random sample.
    pub sampled: Option<Outcome>,
    /// A judge was taught the answer, so its verdict here says nothing of its other verdicts.
    pub is_learnt_from: bool,
}

/// A correction, or why the labels that there are give none.
pub(super) type Correction = Result<Corrected, Option<String>>;

/// A random sample of the run comes before the `calibration` of other runs.
pub(super) fn correct(observations: &[Observation], calibration: Confusion) -> Correction {
    let sample: Confusion =
        observations.iter().filter_map(|it| Some((it.sampled?, it.verdict))).collect();
    if sample.total() == 0 && calibration.total() == 0 {
        return Err(None);
    }
    let size = effective_size(observations);
    let learnt_from = || observations.iter().filter(|it| it.is_learnt_from);
    if sample.total() == 0 {
        if learnt_from().count() as f64 > MOST_LEARNT_FROM * observations.len() as f64 {
            return Err(Some(format!(
                "The rate is not corrected: the judge was taught from {} here, so label a random \
                 sample of this run.",
                counted(learnt_from().count() as u64, "conversation")
            )));
        }
        return by_calibration(passes(observations).rate().ok_or(None)?, size, calibration);
    }
    let rest = passes(observations.iter().filter(|it| it.sampled.is_none()));
    // The sample is drawn from the whole run, so it stands for the taught conversations too.
    let is_learnt_from = learnt_from().any(|it| it.sampled.is_some());
    let mut corrected = by_sample(sample, rest, is_learnt_from).ok_or(None)?;
    if size < NEARLY_INDEPENDENT * observations.len() as f64 {
        corrected.optimistic = true;
        corrected.note +=
            " The interval is optimistic, because conversations of one case are alike.";
    }
    Ok(corrected)
}

fn by_sample(sample: Confusion, rest: Counts, is_learnt_from: bool) -> Option<Corrected> {
    let (labels, labelled) = (sample.total(), sample.labelled());
    let powered = prediction_powered(sample, rest).filter(|it| it.has_enough_labels);
    if let Some(powered) = powered.filter(|_| !is_learnt_from) {
        let note =
            format!("From a random sample of {labels} labels and the judge's other verdicts.");
        let method = CorrectionMethod::PredictionPowered;
        return Some(Corrected::new(method, powered.estimate.clipped(), labels, note));
    }
    let note = match rest.trials {
        0 => "From the labels alone, which cover every verdict.".to_owned(),
        _ if is_learnt_from => format!(
            "From a random sample of {} alone, because the judge was taught from it.",
            counted(labels, "label")
        ),
        _ => format!(
            "From a random sample of {} alone. With {FEWEST_SAMPLED}, of which {FEWEST_OF_EACH} \
             pass and {FEWEST_OF_EACH} fail, the judge's verdicts can narrow it.",
            counted(labels, "label")
        ),
    };
    Some(Corrected::new(CorrectionMethod::LabelsAlone, plain(labelled)?, labels, note))
}

fn by_calibration(rate: f64, size: f64, calibration: Confusion) -> Correction {
    let refuse = |why: &str| Some(format!("The rate is not corrected: {why}."));
    if calibration.rarer_label() < FEWEST_OF_EACH {
        return Err(refuse(&format!(
            "that takes {FEWEST_OF_EACH} labelled passes and {FEWEST_OF_EACH} failures on other \
             runs, which have {} and {}, or a random sample of this one",
            calibration.sensitivity().trials,
            calibration.specificity().trials,
        )));
    }
    let estimate = rogan_gladen(rate, size, calibration)
        .ok_or_else(|| refuse("on the labels of other runs the judge is no better than chance"))?;
    if estimate.interval[0] == estimate.interval[1] {
        return Err(refuse(
            "the judge's errors on other runs do not fit this run, so label a random sample of it",
        ));
    }
    let labels = calibration.total();
    let note = format!(
        "From the judge's errors on {labels} labels of other runs. It holds if these \
         conversations are like those."
    );
    Ok(Corrected::new(CorrectionMethod::RoganGladen, estimate, labels, note))
}

impl Corrected {
    fn new(method: CorrectionMethod, estimate: Estimate, labels: u64, note: String) -> Self {
        let Estimate { rate, interval } = estimate;
        Self { method, pass_rate: rate, interval, labels, optimistic: false, note }
    }

    /// Widens a rate of `judged` conversations to those that were `settled` without a judge: by
    /// rules, or by a person where the judge gave no verdict.
    pub(super) fn with_settled(self, judged: usize, settled: &[Outcome]) -> Self {
        let settled: Counts = settled.iter().copied().map(Counts::from).sum();
        let Some(others) = plain(settled) else { return self };
        let share = judged as f64 / (judged as f64 + settled.trials as f64);
        let own = Estimate { rate: self.pass_rate, interval: self.interval };
        let Estimate { rate, interval } = own.joined(share, others);
        Self { pass_rate: rate, interval, ..self }
    }
}

fn plain(counts: Counts) -> Option<Estimate> {
    Some(Estimate { rate: counts.rate()?, interval: wilson(counts, CONFIDENCE)? })
}

fn passes<'a>(observations: impl IntoIterator<Item = &'a Observation<'a>>) -> Counts {
    observations.into_iter().map(|it| Counts::from(it.verdict)).sum()
}

fn effective_size(observations: &[Observation]) -> f64 {
    let keyed =
        observations.iter().map(|it| ((it.result.trial.suite_index, &it.result.cluster), it));
    let clusters: Vec<_> = grouped(keyed).into_iter().map(|(_, own)| passes(own)).collect();
    clustered(&clusters).map_or(observations.len() as f64, |it| it.effective_size)
}
