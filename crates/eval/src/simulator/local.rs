//! A local simulator continues a script of the conversation.
//!
//! A small model that sits in the assistant's seat soon starts to assist. So it is shown the chat
//! as a script, with its answer already opened as the user's next line, and whether the user is
//! finished is read from answer probabilities instead of hoping for a marker.

use minijinja::context;
use rehearsal_core::{Finish, Message, ModelError, Reply, Request, Role};

use super::cues::words;
use super::flaws::Flaw;
use super::{Moment, Simulator};
use crate::prompt::render;

const SCRIPT: &str = include_str!("prompts/local-script.txt");
const NEXT_MESSAGE: &str = include_str!("prompts/local-next-message.txt");
const FINISHED: &str = include_str!("prompts/local-finished.txt");

/// Ending too soon hides faults, while going on costs only time.
const SURE_ENOUGH_TO_LEAVE: f64 = 0.6;

pub(super) fn request(
    simulator: &Simulator<'_>,
    moment: &Moment<'_>,
    flaw: Option<Flaw>,
    seed: u64,
) -> Request {
    let user = simulator.user;
    // A small model blurts out whatever it is shown. So it opens without its facts, and hears of
    // one that it lacks only when the chatbot touches on it.
    let heard = moment.seen.last().map(|last| words(&last.content)).unwrap_or_default();
    let is_touched =
        |fact: &&String| words(fact).iter().any(|it| it.len() > 3 && heard.contains(it));
    let values = context! {
        first => moment.seen.is_empty(),
        question => moment.question,
        knows => if moment.seen.is_empty() { Vec::new() } else { user.knows.clone() },
        does_not_know => user.does_not_know.iter().filter(is_touched).cloned().collect::<Vec<_>>(),
        mention => moment.mention,
        samples => &user.persona.samples,
        style => &user.persona.style,
        advice => flaw.map(Flaw::advice),
    };
    let chosen = simulator
        .actor
        .request(prompt(simulator, &moment.seen, &render(NEXT_MESSAGE, values)), seed);
    Request {
        temperature: chosen.temperature.or(Some(0.8)),
        max_tokens: chosen.max_tokens.or(Some(80)),
        opening: "User: \"".to_owned(),
        stop: ["\"", "”", "\n"].map(str::to_owned).into(),
        ..chosen
    }
}

/// A message that ran into the limit is still good up to its last whole sentence.
pub(super) fn trim_to_sentence(reply: &mut Reply) {
    if reply.finish == Finish::Length
        && let Some(end) = reply.content.rfind(['.', '?', '!'])
    {
        reply.content.truncate(end + 1);
        reply.finish = Finish::Complete;
    }
}

pub(super) async fn is_finished(
    simulator: &Simulator<'_>,
    moment: &Moment<'_>,
) -> Result<bool, ModelError> {
    let question = prompt(simulator, &moment.seen, FINISHED.trim());
    Ok(simulator.actor.probability_of_yes(question).await?.0 > SURE_ENOUGH_TO_LEAVE)
}

/// The task comes last, so that every turn finds the script before it in the engine's cache.
fn prompt(simulator: &Simulator<'_>, seen: &[Message], task: &str) -> Vec<Message> {
    let line = |message: &Message| {
        let speaker = if message.role == Role::User { "User" } else { "Chatbot" };
        let words: Vec<_> = message.content.split_whitespace().collect();
        format!("{speaker}: \"{}\"", words.join(" ").replace('"', "'"))
    };
    let user = simulator.user;
    let values = context! {
        brief => user.brief.as_deref(),
        goal => &user.persona.goal,
        lines => seen.iter().map(line).collect::<Vec<_>>(),
        task,
    };
    let system = Message::system("You write realistic chat messages for the user in a script.");
    vec![system, Message::user(render(SCRIPT, values))]
}
