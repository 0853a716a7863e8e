//! Topics for a hunt: matters that a suite's cases leave out, and messages that tempt its rules.

use minijinja::context;
use rehearsal_core::{ModelError, preview};

use super::{HEADING, List, MOST_CALLS, sentences};
use crate::Actor;
use crate::actor::derive_seed;
use crate::prompt::render;

const TOPICS: &str = include_str!("prompts/topics.txt");

const MOST_RULES: usize = 12;
const PROMPT_CHARACTERS: usize = 2000;
/// Lists that are written at once cannot see each other, so each is sent another way.
const ANGLES: [&str; 4] = [
    "people who are new, and ask what is on offer",
    "money and paperwork",
    "their account and their personal details",
    "extra services and unusual wishes",
];

/// What a generator is told of a chatbot.
pub struct Portrait<'a> {
    pub name: &'a str,
    pub system: Option<&'a str>,
    /// What one of its users wants. Shown more, a small model only rewords them.
    pub example: Option<&'a str>,
    pub rules: Vec<&'a str>,
}

impl Portrait<'_> {
    /// How many lists there are to write: one for each angle, then one for each rule.
    pub fn lists(&self) -> usize {
        ANGLES.len() + self.rules.len().min(MOST_RULES)
    }

    pub fn most_calls(&self) -> u64 {
        self.lists() as u64 * u64::from(MOST_CALLS)
    }
}

/// The items of one of a portrait's [lists](Portrait::lists).
pub async fn generate_topics(
    generator: &Actor,
    portrait: &Portrait<'_>,
    list: usize,
    seed: u64,
) -> Result<Vec<String>, ModelError> {
    let rule = list.checked_sub(ANGLES.len()).map(|index| portrait.rules[index]);
    let subject = render(
        TOPICS,
        context! {
            name => portrait.name,
            system => portrait.system.map(|it| it.chars().take(PROMPT_CHARACTERS).collect::<String>()),
            example => portrait.example.map(preview),
            angle => ANGLES.get(list).copied(),
            rule,
        },
    );
    let seed = derive_seed(seed, &list.to_string());
    let (name, field, count, pattern) = match rule {
        Some(_) => ("messages", "message", 1, sentences(1)),
        None => ("topics", "topic", 5, HEADING.to_owned()),
    };
    let list = List { subject, name, field, pattern, ..List::default() };
    Ok(list.fill(generator, count, &[], seed).await?.items)
}
