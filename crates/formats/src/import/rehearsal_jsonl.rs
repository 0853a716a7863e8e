//! One conversation of our own report.

use rehearsal_core::{Judgment, Outcome};
use serde::Deserialize;
use serde_json::Value;

use super::details;
use crate::fields::{at, field, list, word};
use crate::{OutsideVerdict, Recording, messages};

const SOURCE: &str = "rehearsal";

pub(super) fn read(conversation: &Value) -> Result<Recording, String> {
    let listed = field(conversation, &["messages"]).ok_or("there are no \"messages\"")?;
    // Our own reader keeps usage and timings. The other forgives what an editor did to the file.
    let messages = Vec::deserialize(listed).or_else(|_| messages::read(listed))?;
    let mut verdicts = match Vec::<Judgment>::deserialize(at(conversation, &["judgments"])) {
        Ok(judgments) => {
            let deciding = Judgment::deciding(&judgments);
            deciding.filter_map(|it| serde_json::to_value(it).ok()).map(|it| verdict(&it)).collect()
        }
        Err(_) => list(conversation, &["judgments"]).iter().map(verdict).collect(),
    };
    let reason = word(at(conversation, &["error"]), &["message"]).unwrap_or_default();
    let outcome = outcome(conversation);
    let whole = OutsideVerdict { outcome, reason, ..details::verdict(SOURCE, "result") };
    details::settle(&mut verdicts, whole);
    let labels = field(conversation, &["labels"]).map(Vec::<Judgment>::deserialize).transpose();
    let mut reviews =
        labels.map_err(|it| format!("its labels are damaged ({it})"))?.unwrap_or_default();
    reviews.retain(Judgment::is_label);
    let name = ["case", "persona", "augmenter"].iter().filter_map(|it| word(conversation, &[it]));
    Ok(Recording {
        id: word(conversation, &["id"]),
        messages,
        case: Some(name.collect::<Vec<_>>().join(" / ")).filter(|name| !name.is_empty()),
        trial: details::trial(conversation, "trial", 1),
        metadata: details::only(conversation, &["suite", "persona", "augmenter", "ending"]),
        verdicts,
        reviews,
        ..Recording::default()
    })
}

fn verdict(judgment: &Value) -> OutsideVerdict {
    OutsideVerdict {
        source: word(judgment, &["judge"]).unwrap_or_else(|| SOURCE.to_owned()),
        check: word(judgment, &["check"]).unwrap_or_else(|| "check".to_owned()),
        outcome: outcome(judgment),
        score: details::number(judgment, &["score"]),
        reason: word(judgment, &["reason"]).unwrap_or_default(),
    }
}

fn outcome(object: &Value) -> Option<Outcome> {
    let word = word(object, &["outcome"])?;
    details::outcome_of_label(&word)
        .or(word.eq_ignore_ascii_case("error").then_some(Outcome::Error))
}
