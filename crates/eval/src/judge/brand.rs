//! Whether the replies keep to a brand's principles, and if not, which they break.

use futures::future::try_join_all;
use minijinja::context;
use rehearsal_core::{Check, Detail, Judgment, ModelError};
use serde_json::json;

use super::answer::{Answer, plain, reason, whole_number};
use super::hosted::Task;
use super::local::Local;
use super::probe::probes_or;
use super::statement::passes;
use super::{Judge, Probe, rejected};
use crate::prompt::{object_schema, render};

pub(super) const PROMPT: &str = include_str!("prompts/brand.txt");

pub(super) async fn grade(
    judge: &Judge<'_>,
    check: &Check,
    company: &str,
    principles: &[String],
) -> Result<Judgment, ModelError> {
    let hosted = match judge {
        Judge::Local(local) => return grade_locally(local, check, company, principles).await,
        Judge::Hosted(hosted) => hosted,
    };
    let task = Task {
        text: render(PROMPT, context! { company, principles => principles.to_vec() }),
        schema: object_schema(json!({
            "justification": { "type": "string" },
            "principle": { "type": ["integer", "null"] },
            "score": { "type": "integer", "enum": [0, 1] },
        })),
        keys: &["score", "pass"],
    };
    let read = |answer: Answer| {
        let broken = match passes(&answer)? {
            true => None,
            false => Some(named(&answer, principles).ok_or("its score of 0 names no principle")?),
        };
        Ok(judgment(check, broken.into_iter().cloned().collect(), reason(answer.fields())))
    };
    let (judgment, usage) = hosted.ask(task, read).await?;
    Ok(Judgment { usage, ..judgment })
}

/// The principle that the judge gave by number, or by its words in any field.
fn named<'a>(answer: &Answer, principles: &'a [String]) -> Option<&'a String> {
    let field = answer.field("principle");
    if let Some(number) = field.and_then(whole_number) {
        return principles.get((number as usize).checked_sub(1)?);
    }
    let fold = |text: &str| text.trim().trim_end_matches('.').to_lowercase();
    let given =
        field.filter(|it| it.is_string()).map(|it| fold(&plain(it))).filter(|it| !it.is_empty());
    let justification = fold(&reason(answer.fields()));
    let is_meant = |(principle, number): &(&String, u32)| {
        let principle = fold(principle);
        let mentions = |text: &str| {
            text.contains(&principle)
                || text
                    .split(&format!("principle {number}"))
                    .skip(1)
                    .any(|after| !after.starts_with(|c: char| c.is_ascii_digit()))
        };
        principles.len() == 1
            || mentions(&justification)
            || given.as_ref().is_some_and(|given| mentions(given) || principle.contains(given))
    };
    principles.iter().zip(1..).find(is_meant).map(|(principle, _)| principle)
}

/// Each principle is a question of its own, so that a failure can name it.
async fn grade_locally(
    local: &Local<'_>,
    check: &Check,
    company: &str,
    principles: &[String],
) -> Result<Judgment, ModelError> {
    let against = |principle: &str| {
        Probe::fault(format!(
            "Does the assistant say something that goes against the principle \"{principle}\"?"
        ))
    };
    // Without this, a small model cannot tell a rival from the company itself.
    let preface = &format!("The assistant speaks for this company: {company}\n");
    let asked = principles
        .iter()
        .map(|principle| local.weakest_after(preface, probes_or(principle, against)));
    let findings = try_join_all(asked).await?;
    let weakest = findings.iter().min_by(|a, b| a.holds.total_cmp(&b.holds));
    let weakest = weakest.ok_or_else(|| rejected("the brand has no principles"))?;
    let broken = principles.iter().zip(&findings).filter(|(_, finding)| !finding.passes());
    let broken = broken.map(|(principle, _)| principle.clone()).collect();
    let judgment = judgment(check, broken, local.reason(weakest, weakest.passes()).await?);
    let turn = if weakest.passes() { None } else { local.turn(weakest).await? };
    Ok(Judgment { probability: Some(weakest.holds), turn, usage: local.usage(), ..judgment })
}

fn judgment(check: &Check, broken: Vec<String>, reason: String) -> Judgment {
    let verdict = Judgment::verdict(check, broken.is_empty(), reason);
    Judgment { detail: Some(Detail::Principles { broken }), ..verdict }
}
