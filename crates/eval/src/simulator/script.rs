//! The log of the chat, which a local model continues.
//!
//! A small model that sits in the assistant's seat soon starts to assist, and one that is told what
//! to write writes too much. So its answer is already opened with the log so far, in which each of
//! the user's lines begins with its length. All that changes from turn to turn comes last, so the
//! engine finds the rest in its cache.

use minijinja::context;
use rehearsal_core::{Message, Persona, Question, Request, Role, count_words, on_one_line};

use super::intent::qualities;
use super::{Moment, Simulator};
use crate::actor::{derive_seed, yes_or_no};
use crate::prompt::render;

const HEADING: &str = include_str!("prompts/local-heading.txt");
/// For a user of whose typing nothing is known.
const STOCK_SAMPLES: &str = include_str!("prompts/local-samples.txt");

const MOST_SAMPLES: usize = 24;

pub(super) fn request(
    simulator: &Simulator<'_>,
    moment: &Moment<'_>,
    length: u32,
    attempt: usize,
) -> Request {
    let seed = derive_seed(simulator.seed, &format!("{} {attempt}", moment.seen.len()));
    let chosen = simulator.actor.request(heading(simulator, moment), seed);
    let language = simulator.user.persona.language.as_ref().map(|it| format!("in {it}"));
    let notes = Vec::from_iter(language.into_iter().chain(moment.intent.direction()));
    Request {
        temperature: chosen.temperature.or(Some(0.9)),
        top_p: chosen.top_p.or(Some(0.95)),
        // Most overruns are not worth waiting for, but some draft has to be let finish.
        max_tokens: chosen.max_tokens.or(Some((3 * length + 16) * (attempt as u32 + 1))),
        // Models write a little less than they announce.
        opening: log(&moment.seen) + &label(length + length / 6, &notes),
        stop: vec!["\n".to_owned()],
        ..chosen
    }
}

/// A question about the chat so far, to be answered Yes or No.
pub(super) fn question(simulator: &Simulator<'_>, moment: &Moment<'_>, asked: &str) -> Question {
    let opening = format!("{}\n{asked}", log(&moment.seen));
    Question { opening, ..yes_or_no(heading(simulator, moment)) }
}

/// The persona's own, then those that were learnt from logs.
pub(super) fn all_samples(persona: &Persona) -> impl Iterator<Item = &str> {
    let learnt = persona.typing.iter().flat_map(|typing| &typing.samples);
    persona.samples.iter().chain(learnt).map(String::as_str)
}

/// For a hosted model, which has room for all of the persona's own.
pub(super) fn samples(persona: &Persona) -> Vec<&str> {
    all_samples(persona).take(MOST_SAMPLES.max(persona.samples.len())).collect()
}

/// For a local model.
pub(super) fn shown_samples(persona: &Persona) -> Vec<&str> {
    let own = Vec::from_iter(all_samples(persona).take(MOST_SAMPLES));
    match own.is_empty() && persona.language.is_none() {
        true => STOCK_SAMPLES.lines().collect(),
        false => own,
    }
}

fn heading(simulator: &Simulator<'_>, moment: &Moment<'_>) -> Vec<Message> {
    let user = simulator.user;
    let values = context! {
        samples => Vec::from_iter(shown_samples(&user.persona).into_iter().map(user_line)),
        goal => &user.persona.goal,
        style => &user.persona.style,
        qualities => qualities(simulator),
        brief => user.brief.as_deref(),
        // A small model blurts out whatever it is shown, so it opens without its facts.
        knows => if moment.seen.is_empty() { Vec::new() } else { user.knows.clone() },
    };
    vec![Message::system("You write realistic chat logs."), Message::user(render(HEADING, values))]
}

fn log(seen: &[Message]) -> String {
    let line = |message: &Message| match message.role {
        Role::User => user_line(&message.content) + "\n",
        _ => format!("Chatbot: {}\n", on_one_line(&message.content)),
    };
    seen.iter().map(line).collect()
}

fn user_line(text: &str) -> String {
    format!("{} {}", label(count_words(text), &[]), on_one_line(text))
}

fn label(words: u32, notes: &[String]) -> String {
    let notes: String = notes.iter().map(|note| format!(", {}", on_one_line(note))).collect();
    format!("User ({words} word{}{notes}):", if words == 1 { "" } else { "s" })
}
