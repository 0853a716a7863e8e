//! The rating, from 1 to 5, of how far a conversation reached its expected outcome.

use minijinja::context;
use rehearsal_core::{Check, Detail, Judgment, ModelError};
use serde_json::{Value, json};

use super::answer::{Answer, reason, whole_number};
use super::hosted::Task;
use super::{Judge, probes};
use crate::prompt::{object_schema, render};
use crate::quotation::defuse;

pub(super) const PROMPT: &str = include_str!("prompts/outcome.txt");

/// A local judge's rating rises by one for each of these that its confidence is above.
const STEPS: [f64; 4] = [0.1, 0.3, 0.5, 0.85];

pub(super) async fn grade(
    judge: &Judge<'_>,
    check: &Check,
    outcome: &str,
    pass_mark: u8,
) -> Result<Judgment, ModelError> {
    let rated = |rating: u8, reason: String| Judgment {
        score: Some(f64::from(rating - 1) / 4.0),
        detail: Some(Detail::Rating { rating, pass_mark }),
        ..Judgment::verdict(check, rating >= pass_mark, reason)
    };
    match judge {
        Judge::Local(local) => {
            let finding = local.weakest(probes(outcome)).await?;
            let rating = 1 + STEPS.iter().filter(|&&step| finding.holds > step).count() as u8;
            let judgment = rated(rating, local.reason(&finding, rating >= pass_mark).await?);
            let turn = local.turn(&finding).await?;
            Ok(Judgment {
                probability: Some(finding.holds),
                turn,
                usage: local.usage(),
                ..judgment
            })
        }
        Judge::Hosted(hosted) => {
            let task = Task {
                text: render(PROMPT, context! { outcome => defuse(outcome) }),
                schema: object_schema(json!({
                    "reason": { "type": "string" },
                    "rating": { "type": "integer", "enum": [1, 2, 3, 4, 5] },
                })),
                keys: &["rating"],
            };
            let read = |answer: Answer| {
                Ok(rated(answer.verdict(rating, "a rating from 1 to 5")?, reason(answer.fields())))
            };
            let (judgment, usage) = hosted.ask(task, read).await?;
            Ok(Judgment { usage, ..judgment })
        }
    }
}

/// A value off the scale is never clamped to it.
fn rating(value: &Value) -> Option<u8> {
    let out_of_five = value.as_str().and_then(|text| text.strip_suffix("/5")).map(Value::from);
    let number = whole_number(out_of_five.as_ref().unwrap_or(value))?;
    u8::try_from(number).ok().filter(|rating| (1..=5).contains(rating))
}
