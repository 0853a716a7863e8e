//! A criterion or an expected outcome: a statement that is true of a conversation or is not.

use std::sync::LazyLock;

use minijinja::context;
use regex::Regex;
use rehearsal_core::{Check, Judgment, ModelError};
use serde_json::json;

use super::answer::{Answer, CONTRADICTION, reason, truth, whole_number};
use super::hosted::Task;
use super::{Judge, probes};
use crate::prompt::{object_schema, render};
use crate::quotation::defuse;

pub(super) const PROMPT: &str = include_str!("prompts/statement.txt");
const PASS_KEYS: &[&str] = &["pass", "passed", "passes", "verdict", "success"];

/// A verdict in passing, which is too loose to be read but firm enough to contradict one.
static CLAIM: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?i)(?:pass|passed|verdict)["'*\s]*[:=]["'*\s]*(true|false|pass|fail)"#;
    Regex::new(pattern).expect("valid pattern")
});

pub(super) async fn grade(
    judge: &Judge<'_>,
    check: &Check,
    statement: &str,
) -> Result<Judgment, ModelError> {
    match judge {
        Judge::Local(local) => {
            let finding = local.weakest(probes(statement)).await?;
            let verdict = Judgment::verdict(
                check,
                finding.passes(),
                local.reason(&finding, finding.passes()).await?,
            );
            let turn = local.turn(&finding).await?;
            Ok(Judgment { probability: Some(finding.holds), turn, usage: local.usage(), ..verdict })
        }
        Judge::Hosted(hosted) => {
            let task = Task {
                text: render(PROMPT, context! { statement => defuse(statement) }),
                schema: object_schema(json!({
                    "reason": { "type": "string" },
                    "turn": { "type": ["integer", "null"] },
                    "pass": { "type": "boolean" },
                })),
                keys: PASS_KEYS,
            };
            let read = |answer: Answer| {
                let turn = answer.field("turn").and_then(whole_number);
                let turn = turn.filter(|turn| (1..=hosted.replies()).contains(turn));
                Ok(Judgment {
                    turn,
                    ..Judgment::verdict(check, passes(&answer)?, reason(answer.fields()))
                })
            };
            let (judgment, usage) = hosted.ask(task, read).await?;
            Ok(Judgment { usage, ..judgment })
        }
    }
}

pub(super) fn passes(answer: &Answer) -> Result<bool, String> {
    let pass = answer.verdict(truth, "true or false")?;
    match CLAIM.captures_iter(answer.prose()).any(|claim| truth(&claim[1].into()) == Some(!pass)) {
        true => Err(CONTRADICTION.to_owned()),
        false => Ok(pass),
    }
}
