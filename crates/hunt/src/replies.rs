//! Knows the sentences that the chatbot has said before, in the same or nearly the same words.

use std::collections::{BTreeSet, HashMap};

use rehearsal_core::{Message, Role};

use crate::wording::{sentences, stems};

/// Two sentences are one when they share this much of their joint vocabulary.
const SHARED: f64 = 0.6;
/// How many of the latest sentences with each word are compared, which bounds the work.
const COMPARED: usize = 32;
const MOST_SENTENCES: usize = 40;

#[derive(Debug, Default)]
pub(crate) struct Replies {
    known: Vec<BTreeSet<String>>,
    exactly: HashMap<BTreeSet<String>, usize>,
    with_stem: HashMap<String, Vec<usize>>,
}

/// One answer, as the numbers of its sentences and tool calls.
#[derive(Debug, Clone, Default)]
pub(crate) struct Heard {
    pub sentences: Vec<usize>,
    /// The one that says most, and so is no greeting.
    pub main: Option<usize>,
    pub is_new: bool,
}

impl Replies {
    pub fn hear(&mut self, answer: &[Message]) -> Heard {
        let own = answer.iter().filter(|message| message.role == Role::Assistant);
        let said = own.flat_map(|message| {
            let calls = message.tool_calls.iter().map(|call| call.name.as_str());
            sentences(&message.content).take(MOST_SENTENCES).chain(calls)
        });
        let before = self.known.len();
        let sentences = Vec::from_iter(said.map(|sentence| self.number(sentence)));
        let main = sentences.iter().copied().max_by_key(|it| self.known[*it].len());
        Heard { sentences, main, is_new: self.known.len() > before }
    }

    fn number(&mut self, sentence: &str) -> usize {
        let mut stems = stems(sentence);
        if stems.is_empty() {
            stems.insert(sentence.to_lowercase());
        }
        if let Some(&number) = self.exactly.get(&stems) {
            return number;
        }
        let is_alike = |other: &usize| {
            let shared = self.known[*other].intersection(&stems).count();
            shared as f64 >= SHARED * (self.known[*other].len() + stems.len() - shared) as f64
        };
        let lists = stems.iter().filter_map(|stem| self.with_stem.get(stem));
        let alike = lists.flat_map(|list| list.iter().rev().take(COMPARED)).copied().find(is_alike);
        let number = alike.unwrap_or(self.known.len());
        if alike.is_none() {
            stems.iter().for_each(|it| self.with_stem.entry(it.clone()).or_default().push(number));
            self.known.push(stems.clone());
        }
        self.exactly.insert(stems, number);
        number
    }
}
