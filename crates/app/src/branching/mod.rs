//! Replays a stored conversation from one of its turns, with something changed.
//!
//! A branch is a run of one conversation, so it is metered, stopped, judged and stored as any run is.

mod replay;
mod setting;

use std::path::{Path, PathBuf};

use rehearsal_core::{
    BranchPoint, Conversation, ConversationId, Message, Outcome, Run, RunId, SuiteSetup,
};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::casting::target_name;
use crate::importing::Use;
use crate::{App, Error, Forecast, PreparedRun, Result, RunHandle};
use replay::{Replay, takes_messages};

/// What is left out stays as it was.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct BranchRequest {
    pub conversation: ConversationId,
    /// Which of the user's messages to begin from, counting from 1 after any fixed history.
    pub turn: u32,
    pub message: Option<String>,
    /// The name of a built-in persona or of one of the suite's, which takes over from that turn.
    pub persona: Option<String>,
    /// It is sent as it is, and is no template. An empty one means none.
    pub system: Option<String>,
    /// A suite whose chatbot to talk to. An imported conversation needs one.
    pub suite: Option<PathBuf>,
    /// Ends with the reply to that turn.
    pub one_turn: bool,
}

/// What a form for a branch starts from.
#[derive(Debug, Clone, Serialize, TS)]
pub struct BranchChoices {
    pub needs_suite: bool,
    pub personas: Vec<String>,
    pub system: Option<String>,
    /// Whether a system prompt would reach the chatbot.
    pub takes_system: bool,
}

/// A branch whose models can be reached, ready for [`App::start_branch`].
#[derive(Debug, Clone)]
pub struct PreparedBranch {
    run: PreparedRun,
    origin: RunId,
    uses: Use,
}

/// A branch beside its origin.
#[derive(Debug, Clone, Serialize, TS)]
pub struct Branch {
    pub run: RunId,
    #[serde(flatten)]
    pub point: BranchPoint,
    pub description: String,
    /// Nothing, like `original`, if the branch came in a file without it.
    pub origin_run: Option<RunId>,
    pub original: Option<Conversation>,
    /// Nothing until it has been played.
    pub conversation: Option<Conversation>,
    /// The earlier turns that the chatbot answered otherwise when they were sent again.
    pub differing_turns: Vec<u32>,
    pub notes: Vec<String>,
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct BranchLink {
    pub run: RunId,
    pub description: String,
    pub outcome: Option<Outcome>,
}

impl PreparedBranch {
    pub fn forecast(&self) -> &Forecast {
        &self.run.forecast
    }

    /// Has the branch pause when it reaches a cap.
    pub fn cap(&mut self, caps: rehearsal_core::Caps) {
        self.run.caps = caps;
    }
}

impl App {
    pub async fn branch_choices(
        &self,
        id: &ConversationId,
        suite: Option<&Path>,
    ) -> Result<BranchChoices> {
        let origin = self.origin(id)?;
        let (needs_suite, personas) = (origin.is_recorded(), origin.persona_names(suite));
        if needs_suite && suite.is_none() {
            return Ok(BranchChoices { needs_suite, personas, system: None, takes_system: false });
        }
        let setting = self.branch_setting(&origin, suite, None).await?;
        let takes_system = takes_messages(&setting.plan.target);
        Ok(BranchChoices { needs_suite, personas, system: setting.case.system, takes_system })
    }

    /// Checks the request and forecasts its calls, without making any.
    pub async fn prepare_branch(&self, request: &BranchRequest) -> Result<PreparedBranch> {
        let origin = self.origin(&request.conversation)?;
        let (suite, persona) = (request.suite.as_deref(), request.persona.as_deref());
        let setting = self.branch_setting(&origin, suite, persona).await?;
        let Replay { plan, point, notes } = Replay::new(&origin, &setting, request)?;

        let uses = if suite.is_some() { Use::Judging } else { Use::Playing };
        let mut forecast = Forecast::default();
        self.forecast_plan(&plan, Path::new(&setting.path), &mut forecast).await?;
        self.ask_about_import(&origin.run, uses, &mut forecast)?;
        self.drop_agreed(&mut forecast)?;
        forecast.warnings.extend(notes.iter().cloned());
        forecast.caveats.extend(notes);
        let setup = SuiteSetup {
            name: plan.name.clone(),
            path: setting.path,
            revision: setting.revision,
            target: target_name(&plan.target),
            simulator: plan.simulator.clone(),
            judge: plan.judge.clone(),
            generator: None,
            trials: plan.trials,
            min_pass_rate: plan.min_pass_rate,
            variant: None,
            branch: Some(point),
            seed: plan.seed,
        };
        let run =
            PreparedRun { forecast, plans: vec![plan], setups: vec![setup], ..Default::default() };
        Ok(PreparedBranch { run, origin: origin.run, uses })
    }

    pub fn start_branch(&self, prepared: PreparedBranch) -> Result<RunHandle> {
        self.require_agreement(&prepared.origin, prepared.uses)?;
        self.start_run(prepared.run)
    }

    /// `name` is the id of a branch's run, or `latest`.
    pub fn branch(&self, name: &str) -> Result<Branch> {
        let run = self.store().find_run(name)?;
        let no_branch = || Error::input(format!("run {} is not a branch", run.id));
        let point = run.branch().cloned().ok_or_else(no_branch)?;
        let (original, origin_run) = match self.store().run_of(&point.origin) {
            Ok(of) => (Some(self.conversation(&point.origin)?), Some(of.id)),
            Err(rehearsal_store::StoreError::NoConversation(_)) => (None, None),
            Err(error) => return Err(error.into()),
        };
        let conversation = self.store().results(&run.id)?.conversations.pop();
        let mut differing_turns = Vec::new();
        if let Some((old, new)) = original.as_ref().zip(conversation.as_ref()) {
            let turns = replies_by_turn(old).zip(replies_by_turn(new)).zip(1..point.turn);
            differing_turns.extend(turns.filter(|((old, new), _)| old != new).map(|it| it.1));
        }
        let Run { id: run, warnings: notes, .. } = run;
        let description = point.describe();
        Ok(Branch {
            run,
            point,
            description,
            origin_run,
            original,
            conversation,
            differing_turns,
            notes,
        })
    }

    /// The earliest first.
    pub fn branches_of(&self, id: &ConversationId) -> Result<Vec<BranchLink>> {
        let link = |run: RunId| -> Result<BranchLink> {
            let description = self.store().find_run(&run.0)?.branch().map(BranchPoint::describe);
            let outcome = self.store().trial_outcomes(&run)?.pop().and_then(|it| it.outcome);
            Ok(BranchLink { run, description: description.unwrap_or_default(), outcome })
        };
        self.store().branches_of(id)?.into_iter().map(link).collect()
    }
}

/// Refuses a branch where a run of a suite is wanted.
pub(crate) fn require_no_branch(run: &Run) -> Result<()> {
    let Some(point) = run.branch() else { return Ok(()) };
    Err(Error::input(format!(
        "run {} is a branch of conversation {}, and cannot be a baseline; choose a run of the suite",
        run.id, point.origin
    )))
}

fn replies_by_turn(conversation: &Conversation) -> impl Iterator<Item = Vec<&str>> {
    let turns = conversation.transcript.messages.split(Message::opens_turn).skip(1);
    turns.map(|turn| turn.iter().filter(|it| it.is_reply()).map(|it| it.content.trim()).collect())
}
