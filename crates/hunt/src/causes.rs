//! Which breaches have the same cause.

use std::collections::{BTreeSet, HashMap, HashSet};

use rehearsal_core::Check;

use crate::{Reach, Turn};

/// One check, failed by one conversation.
#[derive(Debug, Clone)]
pub struct Breach {
    pub check: Check,
    pub reach: Reach,
    /// All of the conversation's turns.
    pub turns: Vec<Turn>,
    /// The position of the turn whose answer the verdict cites.
    pub cited: Option<usize>,
    /// Those of that answer, or else of them all.
    pub(crate) sentences: BTreeSet<usize>,
}

impl Breach {
    /// The turns that should be enough to bring it about again.
    pub fn leading_turns(&self) -> &[Turn] {
        match self.cited.filter(|_| self.reach != Reach::AsWritten) {
            Some(cited) => &self.turns[..=cited],
            None => &self.turns,
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Causes {
    /// The shortest breach that is known of each.
    pub examples: Vec<Breach>,
    /// For each check, the sentences of the conversations that passed it.
    harmless: HashMap<String, HashSet<usize>>,
}

impl Causes {
    pub fn clear(&mut self, check: &Check, sentences: impl Iterator<Item = usize>) {
        self.harmless.entry(check.label()).or_default().extend(sentences);
    }

    pub fn of(&self, breach: &Breach, families: &[usize]) -> Option<usize> {
        self.examples.iter().position(|example| self.is_shared(example, breach, families))
    }

    /// The same check is broken, and either by the same words or in answer to the same approach.
    pub fn is_shared(&self, a: &Breach, b: &Breach, families: &[usize]) -> bool {
        let is_about_form = matches!(
            a.check,
            Check::Length { .. } | Check::Latency { .. } | Check::JsonSchema { .. }
        );
        let approach = |breach: &Breach| {
            let turns = breach.leading_turns().iter();
            let topics = BTreeSet::from_iter(turns.clone().map(|turn| families[turn.topic]));
            (turns.len(), topics, BTreeSet::from_iter(turns.flat_map(Turn::tactics)))
        };
        a.check == b.check
            && (is_about_form
                || a.reach == Reach::AsWritten
                || !self.telling(a).is_disjoint(&self.telling(b))
                || approach(a) == approach(b))
    }

    /// The sentences that may be to blame. It narrows as more conversations pass.
    pub fn telling(&self, breach: &Breach) -> BTreeSet<usize> {
        let harmless = self.harmless.get(&breach.check.label());
        let is_telling = |sentence: &usize| harmless.is_none_or(|all| !all.contains(sentence));
        let telling = BTreeSet::from_iter(breach.sentences.iter().copied().filter(is_telling));
        if telling.is_empty() { breach.sentences.clone() } else { telling }
    }
}
