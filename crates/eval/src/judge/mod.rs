//! Has a model decide whether a statement holds of a conversation.

mod hosted;
mod local;
mod probe;
mod verdict;

use rehearsal_core::{Check, Explain, Judgment, Message, ModelError, ModelErrorKind, Outcome};

pub use probe::{Probe, probes};

use crate::Actor;
use crate::actor::stable_hash;

/// A judge that breaks gives a judgment that is an error, unless its failure halts the run.
pub(crate) async fn judge(
    judge: &Actor,
    messages: &[Message],
    check: &Check,
    statement: &str,
    explained: Explain,
) -> Result<Judgment, ModelError> {
    let (decided, prompts) = if judge.model.is_local() {
        (local::decide(judge, messages, check, statement).await, local::PROMPTS)
    } else {
        (hosted::decide(judge, messages, check, statement).await, hosted::PROMPTS)
    };
    let judgment = signed(judge, prompts, check, decided)?;
    let wants_reason = match judgment.outcome {
        Outcome::Pass => explained == Explain::All,
        Outcome::Fail => true,
        Outcome::Error => false,
    };
    if !(wants_reason && judge.model.is_local()) {
        return Ok(judgment);
    }
    match explain(judge, messages, check, judgment.clone()).await {
        // The verdict was read before, and stands without its reason.
        Err(error) if !error.halts_run() => Ok(judgment),
        explained => explained,
    }
}

/// Has a local judge write the reason for a verdict that it has given.
pub async fn explain(
    judge: &Actor,
    messages: &[Message],
    check: &Check,
    verdict: Judgment,
) -> Result<Judgment, ModelError> {
    match check {
        Check::Criterion { text } | Check::ExpectedOutcome { text } if judge.model.is_local() => {
            local::explain(judge, messages, text, verdict).await
        }
        _ => {
            let message = "only a local judge explains a verdict afterwards";
            Err(ModelError::new(ModelErrorKind::Rejected, message))
        }
    }
}

/// Names the judge on its judgment, or on the error that takes the judgment's place.
fn signed(
    judge: &Actor,
    prompts: &[&str],
    check: &Check,
    decided: Result<Judgment, ModelError>,
) -> Result<Judgment, ModelError> {
    let judgment = match decided {
        Ok(judgment) => judgment,
        Err(error) => {
            let message = format!("The judge failed: {}", error.message);
            if error.halts_run() {
                return Err(ModelError { message, ..error });
            }
            Judgment { raw: error.raw, ..Judgment::error(check, message) }
        }
    };
    let Actor { model, spec } = judge;
    let settings = serde_json::json!([spec.temperature, spec.top_p, spec.reasoning_effort]);
    let fingerprint = format!(
        "{} prompt:{:08x} settings:{:08x}",
        model.fingerprint(),
        stable_hash(&prompts.concat()) as u32,
        stable_hash(&settings.to_string()) as u32,
    );
    Ok(Judgment { judge: Some(spec.to_string()), fingerprint: Some(fingerprint), ..judgment })
}
