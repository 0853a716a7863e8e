//! The conversation loop: fixed history, then scripted inputs, then the simulated user.

use rehearsal_core::{
    Case, Ending, Fault, Message, ModelError, Role, Session, Simulation, Transcript,
};

use crate::actor::derive_seed;
use crate::generator::augment;
use crate::simulator::{Simulator, is_repeating};
use crate::trial::{Watcher, required};
use crate::{Cast, Progress};

#[derive(Clone, Copy)]
pub(crate) struct Seeds {
    /// For what every trial should share, such as its typing mistakes.
    pub of_case: u64,
    pub of_trial: u64,
    /// The same in every run, whatever its seed.
    pub steady: u64,
}

pub(crate) async fn converse(
    case: &Case,
    cast: &Cast,
    seeds: Seeds,
    watch: Watcher<'_>,
) -> Result<Transcript, ModelError> {
    let messages = case.history.clone();
    let (early_stop, simulation) = (false, Simulation::default());
    let mut dialogue = Dialogue { case, cast, seeds, watch, messages, early_stop, simulation };
    let (played, tool_state) =
        match cast.target.open(case, derive_seed(seeds.of_trial, "target")).await {
            Ok(mut session) => (dialogue.play(session.as_mut()).await, session.tool_state()),
            Err(error) => (Err(target_broke(error)), None),
        };
    let (ending, error) = match played {
        Ok(ending) => (ending, None),
        Err((ending, error)) => {
            let who = if ending == Ending::TargetError { "chatbot" } else { "simulator" };
            let error = error.blaming(who);
            if error.halts_run() {
                return Err(error);
            }
            (ending, Some(Fault { message: error.message, raw: error.raw }))
        }
    };
    let Dialogue { messages, early_stop, simulation, .. } = dialogue;
    let simulation = case.user.is_some().then_some(simulation);
    Ok(Transcript {
        messages,
        ending,
        early_stop,
        simulation,
        error,
        tool_state,
        metadata: Default::default(),
    })
}

/// Which side broke, as the ending that it causes, and how.
type Breakage = (Ending, ModelError);

fn target_broke(error: ModelError) -> Breakage {
    (Ending::TargetError, error)
}

fn simulator_broke(error: ModelError) -> Breakage {
    (Ending::SimulatorError, error)
}

struct Dialogue<'a> {
    case: &'a Case,
    cast: &'a Cast,
    seeds: Seeds,
    watch: Watcher<'a>,
    messages: Vec<Message>,
    early_stop: bool,
    simulation: Simulation,
}

impl Dialogue<'_> {
    async fn play(&mut self, session: &mut dyn Session) -> Result<Ending, Breakage> {
        let Self { case, cast, .. } = *self;
        for input in &case.inputs {
            self.exchange(session, Message::user(input)).await?;
        }
        let Some(user) = &case.user else { return Ok(Ending::InputsDone) };

        let actor = required(cast.simulator.as_ref(), "simulator").map_err(simulator_broke)?;
        let seed = derive_seed(self.seeds.of_trial, "simulator");
        let steady_seed = derive_seed(self.seeds.steady, user.brief.as_deref().unwrap_or_default());
        let simulator = Simulator { actor, user, seed, steady_seed };
        let first_simulated = self.messages.len();
        for number in (case.kept_turns() + case.inputs.len()) as u32 + 1..=user.max_turns {
            if !simulator.has_script_from(number) && is_repeating(&self.messages[first_simulated..])
            {
                return Ok(Ending::Repeating);
            }
            (self.watch)(Progress::Awaiting(Role::User, &self.messages));
            let turn = simulator.next_turn(&self.messages, number, &mut self.simulation);
            let turn = turn.await.map_err(simulator_broke)?;
            self.early_stop = turn.early_stop;
            if let Some(message) = turn.message {
                self.exchange(session, message).await?;
            }
            if turn.done {
                return Ok(Ending::UserDone);
            }
        }
        Ok(Ending::MaxTurns)
    }

    async fn exchange(
        &mut self,
        session: &mut dyn Session,
        mut said: Message,
    ) -> Result<(), Breakage> {
        if let Some(augmenter) = &self.case.augmenter {
            let seed = derive_seed(self.seeds.of_case, &said.content);
            let rewritten = augment(said, augmenter, self.cast.generator.as_ref(), seed).await;
            said = rewritten.map_err(simulator_broke)?;
        }
        let watch = self.watch;
        self.messages.push(said);
        watch(Progress::Awaiting(Role::Assistant, &self.messages));
        let on_text = |text: &str| watch(Progress::Text(text));
        session.reply(&mut self.messages, &on_text).await.map_err(target_broke)
    }
}
