//! Checks that a judge grades on a scale. Each can be a bare word.

use rehearsal_core::{Check, Formula, Metric, Scoring};

use crate::keys::Shape;
use crate::resolve::reader::{Fields, Named, Reader};

const USUAL_PASS_MARK: u8 = 4;

/// A role or an outcome that the check does not give is left empty.
pub fn read(reader: &mut Reader, named: &Named) -> Option<Check> {
    let (kind, shape) = Shape::Checks.child(named.key.name);
    let fields = match named.value() {
        Some(field) => reader.fields(field, shape, "{ threshold: 0.7 }")?,
        None => Fields::default(),
    };
    let errors = reader.errors();
    Some(match shape {
        Shape::OutcomeRating => {
            let outcome = reader.trimmed(&fields, "outcome");
            let is_sound = reader.errors() == errors;
            let pass_mark = reader.whole(&fields, "pass_mark", 1..=5).unwrap_or(USUAL_PASS_MARK);
            is_sound
                .then(|| Check::OutcomeRating { outcome: outcome.unwrap_or_default(), pass_mark })?
        }
        Shape::RoleAdherence => {
            let role = reader.trimmed(&fields, "role");
            let is_sound = reader.errors() == errors;
            let scoring = scoring(reader, &fields);
            is_sound.then(|| Check::RoleAdherence { role: role.unwrap_or_default(), scoring })?
        }
        Shape::TaskSuccess => Check::TaskSuccess {
            goal: reader.trimmed(&fields, "goal"),
            criteria: reader.sentences(&fields, "criteria"),
            scoring: scoring(reader, &fields),
        },
        _ => Check::Metric {
            metric: Metric::ALL.into_iter().find(|metric| metric.as_str() == kind)?,
            threshold: scoring(reader, &fields).threshold,
        },
    })
}

fn scoring(reader: &mut Reader, fields: &Fields) -> Scoring {
    let usual = Scoring::default();
    let formulas = [("power_mean", Formula::PowerMean), ("softmax", Formula::Softmax)];
    let formula = fields.filled("formula").and_then(|field| reader.choice(field, &formulas));
    Scoring {
        formula: formula.unwrap_or(usual.formula),
        temperature: reader.number(fields, "temperature", 0.1..=1.0).unwrap_or(usual.temperature),
        threshold: reader.number(fields, "threshold", 0.0..=1.0).unwrap_or(usual.threshold),
    }
}
