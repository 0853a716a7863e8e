//! Who a name stands for.

use std::collections::{BTreeMap, HashMap};

use rehearsal_core::{Role, preview};

use super::Speaker;

/// A column of names that are all different is no column of speakers, and is not listed whole.
const MOST_LISTED: usize = 50;

/// Names that people give the two sides, beside those that programs do.
#[rustfmt::skip]
const USERS: &[&str] = &[
    "caller", "guest", "enduser", "you", "me", "user1", "speaker1", "person1", "inbound",
    "incoming", "q", "question", "prompt", "input",
];
#[rustfmt::skip]
const ASSISTANTS: &[&str] = &[
    "copilot", "aiassistant", "virtualagent", "supportagent", "support", "operator", "user2",
    "speaker2", "person2", "outbound", "outgoing", "a", "answer", "response", "output",
];
/// These also begin lines inside messages, as in "Model: X200".
#[rustfmt::skip]
const EVERYDAY_WORDS: &[&str] = &[
    "q", "question", "prompt", "input", "you", "me", "client", "guest", "visitor", "caller",
    "inbound", "incoming", "a", "answer", "response", "output", "model", "support", "operator",
    "chatgpt", "claude", "gemini", "bard", "bing", "copilot", "outbound", "outgoing", "developer",
    "function", "observation",
];

pub(super) struct Speakers {
    given: HashMap<String, Role>,
    /// In the order in which they first spoke.
    pub heard: Vec<Speaker>,
}

impl Speakers {
    pub fn new(given: &BTreeMap<String, Role>) -> Self {
        let given = given.iter().map(|(name, role)| (letters(name), *role)).collect();
        Self { given, heard: Vec::new() }
    }

    pub fn role(&self, name: &str) -> Option<Role> {
        // A role may have a person's name beside it, as in "Agent (Maria)".
        let parts = name.split(['(', ')']).filter(|part| part.len() < name.len());
        [name].into_iter().chain(parts).find_map(|part| {
            let word = letters(part);
            let listed = |names: &[&str], role| names.contains(&word.as_str()).then_some(role);
            (self.given.get(&word).copied())
                .or_else(|| {
                    crate::messages::role(&word).or_else(|_| crate::messages::role(part)).ok()
                })
                .or_else(|| listed(USERS, Role::User))
                .or_else(|| listed(ASSISTANTS, Role::Assistant))
        })
    }

    pub fn is_everyday_word(&self, name: &str) -> bool {
        let word = letters(name);
        EVERYDAY_WORDS.contains(&word.as_str()) && !self.given.contains_key(&word)
    }

    /// The role of someone who speaks, or else how to give them one.
    pub fn hear(&mut self, name: &str) -> Result<Role, String> {
        let known = self.heard.iter().find(|speaker| speaker.name == name).map(|it| it.role);
        let role = known.unwrap_or_else(|| self.role(name));
        if known.is_none() && self.heard.len() < MOST_LISTED {
            self.heard.push(Speaker { name: name.to_owned(), role });
        }
        role.ok_or_else(|| {
            let name = preview(name);
            format!(
                "it is not clear whether \"{name}\" is the user or the chatbot; choose a role for \
                 this speaker (command line: `--speaker \"{name}=assistant\"`)"
            )
        })
    }
}

/// A name's letters and digits, small and of the usual width.
pub(super) fn letters(name: &str) -> String {
    let narrow = |c: char| match c {
        '\u{ff01}'..='\u{ff5e}' => char::from_u32(u32::from(c) - 0xfee0).unwrap_or(c),
        _ => c,
    };
    name.chars().map(narrow).filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
