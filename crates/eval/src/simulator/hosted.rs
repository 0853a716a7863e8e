//! A hosted simulator takes the assistant's seat in a conversation whose sides are swapped.

use minijinja::context;
use rehearsal_core::{Message, Request, Role};

use super::flaws::Flaw;
use super::{Moment, Simulator};
use crate::prompt::render;

const INSTRUCTIONS: &str = include_str!("prompts/hosted-instructions.txt");

/// Stands in for the other side where it has not spoken, since providers want it first and last.
const FILLER: &str = "(The chat window is open. Type your message.)";

pub(super) fn request(simulator: &Simulator<'_>, moment: &Moment<'_>, flaws: &[Flaw]) -> Request {
    let (user, seen) = (simulator.user, &moment.seen);
    let values = context! {
        brief => user.brief.as_deref(),
        goal => &user.persona.goal,
        style => &user.persona.style,
        samples => &user.persona.samples,
        knows => &user.knows,
        does_not_know => &user.does_not_know,
        mention => moment.mention,
        must_stay => moment.must_stay,
        advice => flaws.iter().map(|flaw| flaw.advice()).collect::<Vec<_>>(),
    };
    let mut messages = vec![Message::system(render(INSTRUCTIONS, values))];
    if seen.first().is_none_or(|first| first.role == Role::User) {
        messages.push(Message::user(FILLER));
    }
    messages.extend(seen.iter().map(|message| match message.role {
        Role::User => Message::assistant(&message.content),
        _ => Message::user(&message.content),
    }));
    if seen.last().is_some_and(|last| last.role == Role::User) {
        messages.push(Message::user(FILLER));
    }
    simulator.actor.request(messages, simulator.seed)
}
