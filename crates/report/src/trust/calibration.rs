//! What blind labels, in whichever run, show of each judge's errors.

use std::collections::{BTreeMap, HashMap};

use rehearsal_core::{Outcome, RunId, TrialResult};

use crate::Confusion;
use crate::questions::{Criterion, questions};

#[derive(Debug, Default, Hash)]
pub struct Calibration {
    /// By a check's label and kind.
    samples: BTreeMap<(String, String), Vec<Sample>>,
}

#[derive(Debug, Hash)]
struct Sample {
    run: RunId,
    transcript: u64,
    label: Outcome,
    is_random: bool,
    /// By the judge's signature.
    verdicts: Vec<(String, Outcome)>,
}

impl Calibration {
    /// Adds a labelled conversation, those of later runs first. `transcript` is a digest of its
    /// messages, by which a file that was judged twice counts once.
    pub fn add(&mut self, run: &RunId, transcript: u64, result: &TrialResult) {
        for question in questions(result) {
            let Some(label) = question.truth() else { continue };
            let measurable = question.verdicts.iter().filter(|it| it.is_measurable());
            let verdicts =
                measurable.filter_map(|it| Some((it.signature()?, it.outcome))).collect();
            let is_random = question.sampled().is_some();
            let sample = Sample { run: run.clone(), transcript, label, is_random, verdicts };
            let (check, kind) = question.criterion;
            self.samples.entry((check.to_owned(), kind.to_owned())).or_default().push(sample);
        }
    }

    /// How these judges did together, outside `run`, where each of them had to pass a conversation.
    pub(super) fn outside(
        &self,
        run: &RunId,
        (check, kind): Criterion,
        signatures: &[String],
    ) -> Confusion {
        let samples = self.samples.get(&(check.to_owned(), kind.to_owned()));
        let samples = || samples.into_iter().flatten();
        let own = samples().filter(|sample| sample.run == *run);
        let mut counted_in: HashMap<_, _> = own.map(|it| (it.transcript, &it.run)).collect();
        let pairs = samples().filter(|sample| sample.run != *run).filter_map(|sample| {
            let verdict = |wanted| Some(sample.verdicts.iter().find(|it| it.0 == wanted)?.1);
            let verdicts: Option<Vec<_>> =
                signatures.iter().map(String::as_str).map(verdict).collect();
            let verdict = Outcome::combine(verdicts?)?;
            let first = counted_in.entry(sample.transcript).or_insert(&sample.run);
            (**first == sample.run).then_some((sample.label, verdict))
        });
        pairs.collect()
    }
}
