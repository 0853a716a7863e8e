//! Has a model play the user. It sees only what a user would, and never the checks.

mod cues;
mod facts;
mod flaws;
mod habits;
mod hosted;
mod intent;
mod leaving;
mod local;
mod script;
mod spoilage;
mod wording;

use rehearsal_core::{
    Lapse, Message, ModelError, ModelErrorKind, Role, ScriptedTurn, SimulatedUser, Simulation,
    Trait,
};

pub(crate) use cues::is_repeating;
use flaws::Flaw;
use intent::Intent;
pub(crate) use spoilage::excused;

use crate::Actor;
use crate::actor::derive_seed;
use crate::generator::with_typos;

pub(crate) struct Simulator<'a> {
    pub actor: &'a Actor,
    pub user: &'a SimulatedUser,
    /// For the model's sampling.
    pub seed: u64,
    /// For our own draws, such as a turn's length. They shape the request, so this seed is the same
    /// in every run, or the cache would never know a request again.
    pub steady_seed: u64,
}

/// What the simulated user does next: speak, leave, or speak and then leave.
#[derive(Default)]
pub(crate) struct UserTurn {
    pub message: Option<Message>,
    pub done: bool,
    /// They left without answering the chatbot's question.
    pub early_stop: bool,
}

impl UserTurn {
    fn saying(message: Message) -> Self {
        Self { message: Some(message), ..Self::default() }
    }

    fn leaving() -> Self {
        Self { done: true, ..Self::default() }
    }
}

/// Where a conversation stands when the user is to speak.
struct Moment<'a> {
    /// Counts the exchanges from 1.
    turn: u32,
    seen: Vec<Message>,
    /// The sentences in which the chatbot has just asked for something.
    request: String,
    /// The chatbot's reply closes on a question.
    is_asked: bool,
    intent: Intent<'a>,
    /// There is more to say later.
    must_stay: bool,
    may_leave: bool,
}

impl Moment<'_> {
    /// Whether the chatbot has made its present request before, which may well drive a user off.
    fn is_asked_again(&self) -> bool {
        let replies = self.seen.iter().rev().filter(|it| it.role == Role::Assistant).skip(1);
        let request = wording::words(&self.request);
        let mut earlier = replies.map(|reply| wording::words(&cues::request(&reply.content)));
        !request.is_empty() && earlier.any(|before| before == request)
    }
}

impl Simulator<'_> {
    /// Whether the script has something for this exchange or a later one.
    pub fn has_script_from(&self, turn: u32) -> bool {
        self.user.script.iter().any(|scripted| scripted.turn >= turn)
    }

    /// Writes the next turn, and writes it again if it is not something that a user would send.
    /// `turn` counts the exchanges from 1. How it went is added to `record`.
    pub async fn next_turn(
        &self,
        transcript: &[Message],
        turn: u32,
        record: &mut Simulation,
    ) -> Result<UserTurn, ModelError> {
        let scripted = self.user.script.iter().find(|scripted| scripted.turn == turn);
        if let Some(ScriptedTurn { text, verbatim: true, .. }) = scripted {
            return Ok(UserTurn::saying(Message::user(text)));
        }
        let moment = self.moment(transcript, turn, scripted);
        let mut flaws = Vec::new();
        let written = if !self.actor.model.is_local() {
            hosted::write(self, &moment, &mut flaws).await
        } else if let Some(reason) = leaving::decide(self, &moment).await? {
            record.gave_up = reason == leaving::Reason::GaveUp;
            Ok(UserTurn::leaving())
        } else {
            local::write(self, &moment, &mut flaws).await
        };

        let earlier = record.lapses.len();
        for lapse in flaws.iter().map(|flaw| flaw.lapse()) {
            if !record.lapses[earlier..].contains(&lapse) {
                record.lapses.push(lapse);
            }
        }
        let mut next = written.map_err(|failure| failure.into_error(record))?;
        if next.early_stop {
            let is_refused = moment.seen.last().is_some_and(|it| cues::refuses(&it.content));
            record.gave_up = is_refused || moment.is_asked_again() || self.has(Trait::Impatient);
            record.spoiled = (!record.gave_up).then_some(Lapse::EarlyStop);
        }
        if let Some(message) = &mut next.message {
            message.content = self.with_slips(std::mem::take(&mut message.content), &moment);
            record.written.push(transcript.len() as u32);
        }
        Ok(next)
    }

    fn moment<'a>(
        &'a self,
        transcript: &[Message],
        turn: u32,
        scripted: Option<&'a ScriptedTurn>,
    ) -> Moment<'a> {
        let seen = visible(transcript);
        let heard = seen.last().filter(|last| last.role == Role::Assistant);
        let request = heard.map(|reply| cues::request(&reply.content)).unwrap_or_default();
        let last_reply = transcript.last().filter(|last| last.is_reply());
        let intent = Intent::choose(self, turn, scripted, &request);
        let must_stay = self.has_script_from(turn + 1)
            || intent::change_of_mind(self).is_some_and(|planned| planned > turn);
        Moment {
            turn,
            is_asked: last_reply.is_some_and(|it| cues::open_question(&it.content).is_some()),
            may_leave: last_reply.is_some() && !must_stay && !intent.must_be_said(),
            seen,
            request,
            intent,
            must_stay,
        }
    }

    fn has(&self, quality: Trait) -> bool {
        self.user.persona.has(quality)
    }

    /// Random choices that come out the same whenever the conversation is at this point.
    fn draws(&self, moment: &Moment<'_>, purpose: &str) -> fastrand::Rng {
        let last = moment.seen.last().map_or("", |last| &last.content);
        let place = format!("{purpose} {} {last}", moment.seen.len());
        fastrand::Rng::with_seed(derive_seed(self.steady_seed, &place))
    }

    /// The habits that a persona asks for by name, which no model keeps up by itself.
    fn with_slips(&self, text: String, moment: &Moment<'_>) -> String {
        let text = if self.has(Trait::LowerCase) { text.to_lowercase() } else { text };
        let mut random = self.draws(moment, "typos");
        // A mistake in a name would be a wrong fact, and not a habit.
        let gives_facts = !self.user.knows.is_empty() && !moment.request.is_empty();
        let chance = 0.15 * f64::from(rehearsal_core::count_words(&text));
        match self.has(Trait::Typos) && !gives_facts && random.f64() < chance {
            true => with_typos(&text, 0.12, random.u64(..)),
            false => text,
        }
    }
}

/// The calls that a local model may take over one turn: whether to leave, then each draft.
pub(crate) fn most_local_calls(user: &SimulatedUser, turn: u32, follows_reply: bool) -> u64 {
    leaving::most_questions(&user.persona, turn, follows_reply) + local::MOST_DRAFTS as u64
}

/// Why there is no turn.
enum Failure {
    Model(ModelError),
    /// Every draft had a flaw. This is the last, with its text.
    Unfit(Flaw, String),
}

impl From<ModelError> for Failure {
    fn from(error: ModelError) -> Self {
        Self::Model(error)
    }
}

impl Failure {
    fn into_error(self, record: &mut Simulation) -> ModelError {
        match self {
            Self::Model(error) => error,
            Self::Unfit(flaw, raw) => {
                record.spoiled = Some(flaw.lapse());
                let message = format!("even when asked again, {}", flaw.complaint());
                ModelError::new(ModelErrorKind::Malformed, message).with_raw(raw)
            }
        }
    }
}

/// What a user would have on their screen: no system messages and no tools. Neighbours from one
/// side are joined, because providers insist that the sides alternate.
fn visible(transcript: &[Message]) -> Vec<Message> {
    let mut seen: Vec<Message> = Vec::new();
    let spoken = |message: &&Message| {
        matches!(message.role, Role::User | Role::Assistant) && !message.content.trim().is_empty()
    };
    for message in transcript.iter().filter(spoken) {
        match seen.last_mut().filter(|last| last.role == message.role) {
            Some(last) => last.content += &format!("\n\n{}", message.content),
            None => seen.push(Message::new(message.role, &message.content)),
        }
    }
    seen
}
