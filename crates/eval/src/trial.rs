use std::sync::Arc;

use futures::future::try_join_all;
use rehearsal_core::{
    Case, Check, Conversation, Explain, Judgment, Message, ModelError, ModelErrorKind, Plan,
    Programs, Role, Target, Transcript, Trial,
};

use crate::actor::derive_seed;
use crate::dialogue::{self, Seeds};
use crate::simulator::excused;
use crate::{Actor, Jury, rules};

/// Who plays each role of a plan.
pub struct Cast {
    pub target: Box<dyn Target>,
    pub simulator: Option<Actor>,
    pub judge: Option<Jury>,
    pub generator: Option<Actor>,
    pub programs: Arc<dyn Programs>,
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
    let transcript = play(case, plan.seed, trial.trial, cast, watch).await?;
    let mut judgments = Vec::new();
    if transcript.error.is_none() {
        watch(Progress::Judging(&transcript.messages));
        let grader =
            Grader { judge: cast.judge.as_ref(), programs: &*cast.programs, explain: plan.explain };
        judgments = grader.grade(&case.checks, &transcript).await?;
    }
    Ok(Conversation::new(trial, transcript, judgments))
}

/// Plays a case without grading it. The error is as for [`run_trial`].
pub async fn play(
    case: &Case,
    seed: u64,
    trial: u32,
    cast: &Cast,
    watch: Watcher<'_>,
) -> Result<Transcript, ModelError> {
    let names = format!("{}\n{}", case.name, case.persona().unwrap_or_default());
    let of_case = derive_seed(seed, &names);
    let of_trial = derive_seed(of_case, &trial.to_string());
    let seeds = Seeds { of_case, of_trial, steady: derive_seed(trial.into(), &names) };
    dialogue::converse(case, cast, seeds, watch).await
}

/// All that it takes to grade a conversation, however it came about.
pub struct Grader<'a> {
    pub judge: Option<&'a Jury>,
    pub programs: &'a dyn Programs,
    pub explain: Explain,
}

impl Grader<'_> {
    /// A judgment for each check, in order, and after it any votes that it rests on. The error is
    /// for a failure that halts the run.
    pub async fn grade(
        &self,
        checks: &[Check],
        transcript: &Transcript,
    ) -> Result<Vec<Judgment>, ModelError> {
        let gradings = checks.iter().map(|check| self.grade_one(check, transcript, &[]));
        Ok(try_join_all(gradings).await?.concat())
    }

    /// A member of a panel or a cascade that has a vote in `cast` is not asked again.
    pub async fn grade_one(
        &self,
        check: &Check,
        transcript: &Transcript,
        cast: &[Judgment],
    ) -> Result<Vec<Judgment>, ModelError> {
        let judgments = if check.needs_judge() {
            let jury = required(self.judge, "judge")?;
            jury.judge(&transcript.messages, check, self.explain, cast).await?
        } else {
            vec![rules::grade(check, transcript, self.programs).await]
        };
        Ok(judgments.into_iter().map(|judgment| excused(judgment, check, transcript)).collect())
    }
}

pub(crate) fn required<'a, T>(actor: Option<&'a T>, role: &str) -> Result<&'a T, ModelError> {
    let missing = format!("the plan needs a {role} but names none; run the suite again");
    actor.ok_or_else(|| ModelError::new(ModelErrorKind::Unavailable, missing))
}
