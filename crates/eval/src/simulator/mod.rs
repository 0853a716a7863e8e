//! Has a model play the user. It sees only what a user would, and never the checks.

mod cues;
mod flaws;
mod hosted;
mod local;

use rehearsal_core::{
    Finish, Message, ModelError, ModelErrorKind, Reply, Role, ScriptedTurn, SimulatedUser, Usage,
};

pub(crate) use cues::is_repeating;
use flaws::Flaw;

use crate::Actor;
use crate::actor::derive_seed;

pub(crate) struct Simulator<'a> {
    pub actor: &'a Actor,
    pub user: &'a SimulatedUser,
    pub seed: u64,
}

/// What the simulated user does next: speak, leave, or speak and then leave.
pub(crate) struct UserTurn {
    pub message: Option<Message>,
    pub done: bool,
    /// They left without answering the chatbot's question.
    pub early_stop: bool,
}

/// Where a conversation stands when the user is to speak.
struct Moment<'a> {
    seen: Vec<Message>,
    /// What the script has the user bring up now.
    mention: Option<&'a str>,
    /// What the chatbot has just asked.
    question: Option<&'a str>,
    /// The script has more for later.
    must_stay: bool,
}

impl Simulator<'_> {
    /// Whether the script has something for this exchange or a later one.
    pub fn has_script_from(&self, turn: u32) -> bool {
        self.user.script.iter().any(|scripted| scripted.turn >= turn)
    }

    /// Writes the next turn, and writes it again if it is not something that a user would send.
    /// `turn` counts the exchanges from 1.
    pub async fn next_turn(
        &self,
        transcript: &[Message],
        turn: u32,
    ) -> Result<UserTurn, ModelError> {
        let scripted = self.user.script.iter().find(|scripted| scripted.turn == turn);
        if let Some(ScriptedTurn { text, verbatim: true, .. }) = scripted {
            return Ok(UserTurn {
                message: Some(Message::user(text)),
                done: false,
                early_stop: false,
            });
        }
        let must_stay = self.has_script_from(turn + 1);
        let must_speak = must_stay || scripted.is_some();
        let last_reply = transcript.last().filter(|last| last.is_reply());
        let question = last_reply.and_then(|reply| cues::open_question(&reply.content));
        let is_asked = question.is_some();
        let is_local = self.actor.model.is_local();
        let moment = Moment {
            seen: visible(transcript),
            mention: scripted.map(|it| it.text.as_str()),
            question,
            must_stay,
        };
        let may_leave = last_reply.is_some() && !must_speak;
        if is_local && may_leave && !is_asked && local::is_finished(self, &moment).await? {
            return Ok(UserTurn { message: None, done: true, early_stop: false });
        }

        // A local model is sampled afresh at no cost, and is likelier to need it.
        let mut rewrites_left = if is_local { 3 } else { 1 };
        let (mut flaws, mut usage, mut first_request) = (Vec::new(), None, None);
        loop {
            let seed = derive_seed(self.seed, &format!("{} {}", transcript.len(), flaws.len()));
            let request = if is_local {
                local::request(self, &moment, flaws.last().copied(), seed)
            } else {
                hosted::request(self, &moment, &flaws)
            };
            let mut reply = self.actor.ask(&request).await?;
            if is_local {
                local::trim_to_sentence(&mut reply);
            }
            // A later run makes the first request, and should find the turn that was used.
            let first_request = first_request.get_or_insert(request);
            usage = Usage::total([usage, reply.usage]);
            let (words, done) = cues::split_end_marker(&reply.content);
            let flaw = match (words.is_empty(), done) {
                _ if reply.finish != Finish::Complete => Some(Flaw::CutOff),
                (true, true) if !may_leave => Some(Flaw::LeftTooSoon),
                (true, true) if is_asked && !flaws.contains(&Flaw::LeftUnanswered) => {
                    flaws.push(Flaw::LeftUnanswered);
                    continue;
                }
                (true, true) => {
                    self.actor.model.accept(first_request, &reply);
                    return Ok(UserTurn { message: None, done, early_stop: is_asked });
                }
                _ => flaws::find(&words, self.user, moment.mention),
            };
            match flaw {
                None => {
                    self.actor.model.accept(first_request, &reply);
                    let message = Message { usage, cached: reply.cached, ..Message::user(words) };
                    return Ok(UserTurn {
                        message: Some(message),
                        done: done && !must_stay,
                        early_stop: false,
                    });
                }
                Some(flaw) if rewrites_left == 0 => return Err(gave_up(flaw, reply)),
                Some(flaw) => flaws.push(flaw),
            }
            rewrites_left -= 1;
        }
    }
}

fn gave_up(flaw: Flaw, reply: Reply) -> ModelError {
    let message = format!("even when asked again, {}", flaw.complaint());
    ModelError::new(ModelErrorKind::Malformed, message).with_raw(reply.content)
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
