//! A hosted simulator takes the assistant's seat in a conversation whose sides are swapped.

use minijinja::context;
use rehearsal_core::{Finish, Message, Request, Role, Usage};

use super::flaws::{self, Flaw};
use super::intent::{Intent, qualities};
use super::{Failure, Moment, Simulator, UserTurn, cues, script};
use crate::prompt::render;

const INSTRUCTIONS: &str = include_str!("prompts/hosted-instructions.txt");

/// Stands in for the other side where it has not spoken, since providers want it first and last.
const FILLER: &str = "(The chat window is open. Type your message.)";

/// One call, and one more if its turn has a flaw, which is added to `flaws`.
pub(super) async fn write(
    simulator: &Simulator<'_>,
    moment: &Moment<'_>,
    flaws: &mut Vec<Flaw>,
) -> Result<UserTurn, Failure> {
    // A later run makes the first request, and should find the turn that was used.
    let first_request = request(simulator, moment, &[]);
    let mut usage = None;
    loop {
        let reply = simulator.actor.ask(&request(simulator, moment, flaws)).await?;
        usage = Usage::total([usage, reply.usage]);
        let (words, done) = cues::split_end_marker(&reply.content);
        let flaw = match words.is_empty() && done {
            _ if reply.finish != Finish::Complete => Some(Flaw::CutOff),
            true if !moment.may_leave => Some(Flaw::LeftTooSoon),
            true if moment.is_asked && !flaws.contains(&Flaw::LeftUnanswered) => {
                flaws.push(Flaw::LeftUnanswered);
                continue;
            }
            true => None,
            false => flaws::find(&words, simulator.user, moment),
        };
        let Some(flaw) = flaw else {
            simulator.actor.model.accept(&first_request, &reply);
            if words.is_empty() {
                return Ok(UserTurn { early_stop: moment.is_asked, ..UserTurn::leaving() });
            }
            let message = Message { usage, cached: reply.cached, ..Message::user(words) };
            return Ok(UserTurn { done: done && !moment.must_stay, ..UserTurn::saying(message) });
        };
        let was_rewritten = flaws.iter().any(|earlier| *earlier != Flaw::LeftUnanswered);
        flaws.push(flaw);
        if was_rewritten {
            return Err(Failure::Unfit(flaw, reply.content));
        }
    }
}

fn request(simulator: &Simulator<'_>, moment: &Moment<'_>, flaws: &[Flaw]) -> Request {
    let (user, seen) = (simulator.user, &moment.seen);
    // A large model finds the right fact by itself.
    let is_directed = matches!(moment.intent, Intent::ChangeMind | Intent::Drift(_));
    let values = context! {
        brief => user.brief.as_deref(),
        goal => &user.persona.goal,
        style => &user.persona.style,
        qualities => qualities(simulator),
        samples => Vec::from_iter(script::samples(&user.persona).into_iter().map(str::to_owned)),
        knows => &user.knows,
        does_not_know => &user.does_not_know,
        mention => moment.intent.mention(),
        direction => moment.intent.direction().filter(|_| is_directed),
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
