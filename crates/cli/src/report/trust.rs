//! What stands beside a pass rate: its correction, and who has checked its judges.

use console::style;
use rehearsal_app::{Checked, Corrected, CorrectionMethod, Trust};
use rehearsal_core::RunId;

use crate::output::{inert, interval, percent};

pub fn lines(trust: &Trust, run: &RunId) -> String {
    let mut lines = Vec::new();
    if let Some(corrected) = &trust.corrected {
        let name = match corrected.method {
            CorrectionMethod::LabelsAlone => "Pass rate by people's labels",
            _ => "Corrected pass rate",
        };
        let (rate, range) = (percent(corrected.pass_rate), interval(Some(corrected.interval)));
        lines.push(format!("{name} {}, 95% interval {range}", style(rate).bold()));
        lines.push(style(&corrected.note).dim().to_string());
    }
    lines.extend(trust.notes.iter().chain(&trust.spot_check).map(|note| inert(note)));
    if trust.spot_check.is_some() {
        lines.push(format!("Spot-check it with: rehearsal review {run}"));
    } else if trust.checked == Checked::No {
        lines.push(format!("Label a sample with: rehearsal review {run}"));
    }
    lines.join("\n")
}

/// For a cell beside a rate.
pub fn remark(checked: Checked, corrected: Option<&Corrected>) -> String {
    let correction = corrected.map(|it| match it.method {
        CorrectionMethod::LabelsAlone => format!("by labels {}", estimate(it)),
        _ => format!("corrected {}", estimate(it)),
    });
    let standing = match checked {
        Checked::No => Some("unchecked"),
        Checked::Partly => Some("partly checked"),
        Checked::Yes => correction.is_none().then_some("checked"),
    };
    standing.map(str::to_owned).into_iter().chain(correction).collect::<Vec<_>>().join(", ")
}

fn estimate(corrected: &Corrected) -> String {
    let caveat = if corrected.optimistic { ", optimistic" } else { "" };
    format!("{} ({}{caveat})", percent(corrected.pass_rate), interval(Some(corrected.interval)))
}
