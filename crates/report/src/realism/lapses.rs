//! How often the simulator fell out of its part.

use rehearsal_core::{Ending, Lapse, Transcript};
use serde::Serialize;
use ts_rs::TS;

use crate::Language;

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct LapseRate {
    pub kind: Lapse,
    pub label: &'static str,
    /// Missing where it was not recorded, or cannot be recognised.
    pub count: Option<u64>,
    pub of: u64,
    /// `turn` or `conversation`.
    pub unit: &'static str,
    pub rate: Option<f64>,
}

pub(super) fn rates(transcripts: &[&Transcript], language: Language) -> Vec<LapseRate> {
    let records = || transcripts.iter().filter_map(|it| Some((it.simulation.as_ref()?, it.ending)));
    // A turn that could not be mended was tried too.
    let tried = records().map(|(record, ending)| {
        record.written.len() + usize::from(ending == Ending::SimulatorError)
    });
    let turns: usize = tried.sum();
    let rate = |kind, label, count: Option<usize>, of: usize, unit| {
        let count = count.filter(|_| of > 0).map(|count| count.min(of) as u64);
        let rate = count.map(|count| count as f64 / of as f64);
        LapseRate { kind, label, count, of: of as u64, unit, rate }
    };
    let in_turns = |kind: Lapse, label| {
        let count = records().flat_map(|it| &it.0.lapses).filter(|it| **it == kind).count();
        // They are recognised by English phrases, so finding none elsewhere says nothing.
        let is_known = count > 0 || language != Language::Other;
        rate(kind, label, is_known.then_some(count), turns, "turn")
    };
    let early = transcripts.iter().filter(|it| it.early_stop).count();
    vec![
        in_turns(Lapse::RoleSlip, "Role slips"),
        in_turns(Lapse::Leak, "Leaked briefs"),
        in_turns(Lapse::Invention, "Invented facts"),
        rate(Lapse::EarlyStop, "Early stops", Some(early), transcripts.len(), "conversation"),
    ]
}
