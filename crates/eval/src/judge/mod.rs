//! The checks that a model grades. Each kind has a file, which says how a hosted judge is asked
//! for it and how a local one is.

mod adherence;
mod answer;
mod brand;
mod comparing;
mod hosted;
mod lens;
mod local;
mod metrics;
mod outcome;
mod probe;
mod signals;
mod statement;
mod task;
mod taught;

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use rehearsal_core::{
    Check, Detail, Explain, Graded, Judgment, Message, ModelError, ModelErrorKind, Outcome, Scoring,
};

use hosted::Hosted;
pub(crate) use lens::calls_for;
use local::Local;
pub use probe::{Lens, Probe, probes};
pub use taught::{QUESTIONS_VERSION, example_id, views};

use crate::Actor;
use crate::actor::stable_hash;

/// Raise this when a question that is written in code changes. Prompt files are hashed.
const WORDING_VERSION: &str = "3";

const PROMPTS: &[&str] = &[
    WORDING_VERSION,
    adherence::PROMPT,
    adherence::SUMMARY_PROMPT,
    brand::PROMPT,
    hosted::INSTRUCTIONS,
    hosted::REMINDER,
    metrics::PROMPT,
    outcome::PROMPT,
    statement::PROMPT,
    task::PROMPT,
];

/// A judge with the conversation that it is to grade.
enum Judge<'a> {
    Hosted(Hosted<'a>),
    Local(Local<'a>),
}

/// What a verdict has taken so far.
#[derive(Default)]
struct Effort {
    asked_afresh: AtomicBool,
    latency_ms: AtomicU64,
}

impl Effort {
    fn add(&self, cached: bool, latency_ms: u64) {
        self.asked_afresh.fetch_or(!cached, Ordering::Relaxed);
        self.latency_ms.fetch_add(latency_ms, Ordering::Relaxed);
    }
}

/// A judge that breaks gives a judgment that is an error, unless its failure halts the run.
pub(crate) async fn judge(
    actor: &Actor,
    messages: &[Message],
    check: &Check,
    explained: Explain,
) -> Result<Judgment, ModelError> {
    let judgment = match decide(actor, messages, check, explained).await {
        Ok(judgment) => judgment,
        Err(error) if error.halts_run() => return Err(error.blaming("judge")),
        Err(error) => {
            let ModelError { message, raw, .. } = error.blaming("judge");
            Judgment { raw, ..Judgment::error(check, message) }
        }
    };
    let (judge, fingerprint) = (Some(actor.spec.to_string()), Some(fingerprint(actor)));
    Ok(Judgment { judge, fingerprint, ..judgment })
}

pub(crate) fn fingerprint(actor: &Actor) -> String {
    let Actor { model, spec, taught } = actor;
    let taught = taught.as_ref().map(|it| format!(" taught:{}", it.revision)).unwrap_or_default();
    let settings = serde_json::json!([spec.temperature, spec.top_p, spec.reasoning_effort]);
    format!(
        "{} prompt:{:08x} settings:{:08x}{taught}",
        model.fingerprint(),
        stable_hash(&PROMPTS.concat()) as u32,
        stable_hash(&settings.to_string()) as u32,
    )
}

async fn decide(
    actor: &Actor,
    messages: &[Message],
    check: &Check,
    explained: Explain,
) -> Result<Judgment, ModelError> {
    if !messages.iter().any(|it| it.role == rehearsal_core::Role::Assistant && !it.history) {
        return Ok(Judgment::error(
            check,
            "The chatbot says nothing here, so there is nothing to judge.",
        ));
    }
    let judge = &match actor.model.is_local() {
        true => Judge::Local(Local::new(actor, messages, explained)),
        false => Judge::Hosted(Hosted { actor, messages, effort: Effort::default() }),
    };
    let taught = actor.taught.as_ref().map(|taught| &taught.judge);
    let head = taught.map(|it| it.head_for(check)).transpose().map_err(rejected)?.flatten();
    let judgment = match (judge, check.statement().zip(head)) {
        (Judge::Local(local), Some((text, head))) => taught::grade(local, check, text, head).await,
        _ => grade(judge, check).await,
    };
    let (Judge::Local(Local { effort, .. }) | Judge::Hosted(Hosted { effort, .. })) = judge;
    let learnt_from = taught.zip(check.statement()).is_some_and(|(taught, text)| {
        head.is_some() && taught.learnt_from.contains(&example_id(messages, text))
    });
    Ok(Judgment {
        cached: !effort.asked_afresh.load(Ordering::Relaxed),
        latency_ms: Some(effort.latency_ms.load(Ordering::Relaxed)),
        learnt_from,
        ..judgment?
    })
}

async fn grade(judge: &Judge<'_>, check: &Check) -> Result<Judgment, ModelError> {
    match check {
        Check::Criterion { text } | Check::ExpectedOutcome { text } => {
            statement::grade(judge, check, text).await
        }
        Check::OutcomeRating { outcome, pass_mark } => {
            outcome::grade(judge, check, outcome, *pass_mark).await
        }
        Check::Brand { company, principles } => {
            brand::grade(judge, check, company, principles).await
        }
        Check::RoleAdherence { role, scoring } => {
            adherence::grade(judge, check, role, *scoring).await
        }
        Check::TaskSuccess { goal, criteria, scoring } => {
            task::grade(judge, check, goal.as_deref(), criteria, *scoring).await
        }
        Check::Metric { metric, threshold } => {
            metrics::grade(judge, check, *metric, *threshold).await
        }
        _ => Err(rejected("this check is not one that a model grades")),
    }
}

/// Has a local judge write the reason for a verdict that it has given.
pub async fn explain(
    actor: &Actor,
    messages: &[Message],
    check: &Check,
    verdict: Judgment,
) -> Result<Judgment, ModelError> {
    if !actor.model.is_local() {
        return Err(rejected("only a local judge explains a verdict afterwards"));
    }
    let mut again = decide(actor, messages, check, Explain::All).await?;
    if let Some(Detail::Grades { scoring, .. }) = verdict.detail {
        again = rescore(&again, scoring).map_err(rejected)?.unwrap_or(again);
    }
    if again.score != verdict.score {
        return Err(rejected("the judge no longer gives this verdict; judge the run again"));
    }
    Ok(Judgment { reason: again.reason, detail: again.detail, ..verdict })
}

/// The judgment that the same grades give under other settings, if it rests on grades.
pub fn rescore(judgment: &Judgment, scoring: Scoring) -> Result<Option<Judgment>, String> {
    match &judgment.detail {
        Some(Detail::Grades { grades, .. }) => {
            scored(judgment.clone(), grades.clone(), scoring).map(Some)
        }
        _ => Ok(None),
    }
}

/// Gives a judgment the score and outcome that its grades add up to.
fn scored(judgment: Judgment, grades: Vec<Graded>, scoring: Scoring) -> Result<Judgment, String> {
    let verdicts: Vec<_> = grades.iter().map(|graded| graded.verdict).collect();
    let (score, pass) = scoring.score(&verdicts)?;
    let detail = Some(Detail::Grades { grades, scoring });
    Ok(Judgment { outcome: Outcome::from_pass(pass), score: Some(score), detail, ..judgment })
}

fn rejected(message: impl Into<String>) -> ModelError {
    ModelError::new(ModelErrorKind::Rejected, message)
}
