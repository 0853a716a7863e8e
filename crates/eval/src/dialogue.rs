//! The conversation loop: fixed history, then scripted inputs, then the simulated user.

use rehearsal_core::{Case, Ending, Fault, Message, ModelError, Role, Session, Transcript};

use crate::actor::derive_seed;
use crate::simulator::{Simulator, is_repeating};
use crate::trial::{Watcher, required};
use crate::{Cast, Progress};

pub(crate) async fn converse(
    case: &Case,
    cast: &Cast,
    seed: u64,
    watch: Watcher<'_>,
) -> Result<Transcript, ModelError> {
    let mut dialogue = Dialogue { messages: case.history.clone(), early_stop: false, watch };
    let (ending, error) = match dialogue.play(case, cast, seed).await {
        Ok(ending) => (ending, None),
        Err((ending, error)) => {
            let who = if ending == Ending::TargetError { "chatbot" } else { "simulator" };
            let message = format!("The {who} failed: {}", error.message);
            if error.halts_run() {
                return Err(ModelError { message, ..error });
            }
            (ending, Some(Fault { message, raw: error.raw }))
        }
    };
    Ok(Transcript { messages: dialogue.messages, ending, early_stop: dialogue.early_stop, error })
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
    messages: Vec<Message>,
    early_stop: bool,
    watch: Watcher<'a>,
}

impl Dialogue<'_> {
    async fn play(&mut self, case: &Case, cast: &Cast, seed: u64) -> Result<Ending, Breakage> {
        let opened = cast.target.open(case, derive_seed(seed, "target")).await;
        let mut session = opened.map_err(target_broke)?;
        for input in &case.inputs {
            self.exchange(session.as_mut(), Message::user(input)).await?;
        }
        let Some(user) = &case.user else { return Ok(Ending::InputsDone) };

        let actor = required(cast.simulator.as_ref(), "simulator").map_err(simulator_broke)?;
        let simulator = Simulator { actor, user, seed: derive_seed(seed, "simulator") };
        let first_simulated = self.messages.len();
        for _ in case.inputs.len()..user.max_turns as usize {
            if is_repeating(&self.messages[first_simulated..]) {
                return Ok(Ending::Repeating);
            }
            (self.watch)(Progress::Awaiting(Role::User, &self.messages));
            let turn = simulator.next_turn(&self.messages).await.map_err(simulator_broke)?;
            self.early_stop = turn.early_stop;
            if let Some(message) = turn.message {
                self.exchange(session.as_mut(), message).await?;
            }
            if turn.done {
                return Ok(Ending::UserDone);
            }
        }
        Ok(Ending::MaxTurns)
    }

    async fn exchange(&mut self, session: &mut dyn Session, said: Message) -> Result<(), Breakage> {
        let watch = self.watch;
        self.messages.push(said);
        watch(Progress::Awaiting(Role::Assistant, &self.messages));
        let on_text = |text: &str| watch(Progress::Text(text));
        session.reply(&mut self.messages, &on_text).await.map_err(target_broke)
    }
}
