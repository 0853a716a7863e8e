use futures::future::try_join_all;
use rehearsal_core::{
    Check, Conversation, Judgment, Message, ModelError, ModelErrorKind, Plan, Role, Target, Trial,
};

use crate::actor::derive_seed;
use crate::{Actor, dialogue, judge, text_checks};

/// Who plays each role of a plan.
pub struct Cast {
    pub target: Box<dyn Target>,
    pub simulator: Option<Actor>,
    pub judge: Option<Actor>,
}

/// What a trial is doing, for those who watch it.
#[derive(Debug, Clone, Copy)]
pub enum Progress<'a> {
    /// This side speaks next, after these messages.
    Awaiting(Role, &'a [Message]),
    /// A piece of the chatbot's reply.
    Text(&'a str),
    Judging(&'a [Message]),
}

pub(crate) type Watcher<'a> = &'a (dyn Fn(Progress<'_>) + Send + Sync);

/// Plays one trial and grades it.
///
/// A broken chatbot, simulator or judge is recorded in the conversation. The error is for a
/// failure that [halts the run](ModelError::halts_run), after which the trial counts as not run.
pub async fn run_trial(
    plan: &Plan,
    trial: Trial,
    cast: &Cast,
    watch: Watcher<'_>,
) -> Result<Conversation, ModelError> {
    let case = &plan.cases[trial.case_index as usize];
    let name = format!("{}\n{}\n{}", case.name, case.persona().unwrap_or_default(), trial.trial);
    let transcript = dialogue::converse(case, cast, derive_seed(plan.seed, &name), watch).await?;
    let mut judgments = Vec::new();
    if transcript.error.is_none() {
        watch(Progress::Judging(&transcript.messages));
        let grade = |check| grade(check, &transcript.messages, plan, cast);
        judgments = try_join_all(case.checks.iter().map(grade)).await?;
    }
    Ok(Conversation::new(trial, transcript, judgments))
}

async fn grade(
    check: &Check,
    messages: &[Message],
    plan: &Plan,
    cast: &Cast,
) -> Result<Judgment, ModelError> {
    Ok(match check {
        Check::Criterion { text } | Check::ExpectedOutcome { text } => {
            let judge = required(cast.judge.as_ref(), "judge")?;
            judge::judge(judge, messages, check, text, plan.explain).await?
        }
        Check::Contains { text, ignore_case } => {
            text_checks::contains(check, messages, text, *ignore_case, true)
        }
        Check::NotContains { text, ignore_case } => {
            text_checks::contains(check, messages, text, *ignore_case, false)
        }
        Check::Regex { pattern } => text_checks::matches(check, messages, pattern),
    })
}

pub(crate) fn required<'a>(actor: Option<&'a Actor>, role: &str) -> Result<&'a Actor, ModelError> {
    let missing = format!("the plan needs a {role} but names none; run the suite again");
    actor.ok_or_else(|| ModelError::new(ModelErrorKind::Unavailable, missing))
}

/// Calls to the model in each role.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Calls {
    pub target: u64,
    pub simulator: u64,
    pub judge: u64,
}

/// The calls that a plan makes if every conversation runs to its limit and nothing is retried.
pub fn most_calls(plan: &Plan) -> Calls {
    let mut calls = Calls::default();
    let trials = u64::from(plan.trials);
    for case in &plan.cases {
        let scripted = case.inputs.len() as u64;
        let exchanges = scripted.max(case.user.as_ref().map_or(0, |user| user.max_turns.into()));
        calls.target += trials * exchanges;
        calls.simulator += trials * (exchanges - scripted);
        calls.judge += trials * case.checks.iter().filter(|it| it.needs_judge()).count() as u64;
    }
    calls
}
