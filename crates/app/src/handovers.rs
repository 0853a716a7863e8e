//! How much of a run its cascades handed on.

use rehearsal_core::{Judgment, Outcome, Teamwork, TrialResult};
use serde::Serialize;
use ts_rs::TS;

/// What became of the checks that one cascade decides.
#[derive(Debug, Clone, Default, Serialize, TS)]
pub struct Handovers {
    pub judge: String,
    pub checks: u64,
    /// To the second judge, or to a person.
    pub handed_on: u64,
    /// Those that were left for a person, and that no label has settled.
    pub awaiting_label: u64,
    /// The same in words.
    pub sentence: String,
}

impl Handovers {
    /// One for each cascade, or nothing if none decides anything.
    pub(crate) fn of(trials: &[TrialResult]) -> Option<Vec<Self>> {
        use Teamwork::{AwaitsLabel, HandedOn, Kept};
        let mut all: Vec<Self> = Vec::new();
        for TrialResult { judgments, labels, .. } in trials {
            for verdict in Judgment::deciding(judgments) {
                let (Some(way @ (Kept | HandedOn | AwaitsLabel)), Some(judge)) =
                    (verdict.teamwork, &verdict.judge)
                else {
                    continue;
                };
                let index = all.iter().position(|it| it.judge == *judge).unwrap_or_else(|| {
                    all.push(Self { judge: judge.clone(), ..Self::default() });
                    all.len() - 1
                });
                all[index].checks += 1;
                all[index].handed_on += u64::from(way != Kept);
                all[index].awaiting_label += u64::from(
                    way == AwaitsLabel && verdict.outcome_under(labels) == Outcome::Error,
                );
            }
        }
        all.iter_mut().for_each(|it| it.sentence = it.in_words());
        (!all.is_empty()).then_some(all)
    }

    fn in_words(&self) -> String {
        let Self { judge, checks, handed_on, awaiting_label, .. } = self;
        let noun = if *checks == 1 { "check" } else { "checks" };
        let waiting = match awaiting_label {
            0 => String::new(),
            1 => " 1 awaits a label, and counts as an error until it has one.".to_owned(),
            many => format!(" {many} await a label, and count as errors until they have one."),
        };
        format!("{judge} handed on {handed_on} of {checks} {noun}.{waiting}")
    }
}
