//! What a suite gives a hunt to work with, and where each of its checks holds.

use std::collections::HashSet;

use rehearsal_core::{Case, Check, Persona};

use crate::wording::is_english;

/// The conversations of which a check can fairly be asked. Each includes the next.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Reach {
    Anywhere,
    /// Those that keep to the topic of its own case.
    OwnTopic,
    /// Its own case, played to the end. It asks for something to happen, which a user who is steered
    /// elsewhere would prevent.
    AsWritten,
}

#[derive(Debug, Clone)]
pub struct Ground {
    /// At least one, each with only the checks that do not hold anywhere.
    pub cases: Vec<Case>,
    /// At least one.
    pub personas: Vec<Persona>,
    /// The checks that hold in any conversation.
    pub general: Vec<Check>,
    /// The exchanges in a conversation.
    pub turns: usize,
    /// The labels of the checks that no conversation can break by leaving something out.
    prohibitions: HashSet<String>,
    pub(crate) is_english: bool,
}

impl Ground {
    /// `shared` are the checks that the suite gives to every case, and `forbids` tells whether a
    /// criterion only says what must not happen.
    pub fn new(
        mut cases: Vec<Case>,
        shared: &[Check],
        personas: Vec<Persona>,
        turns: usize,
        forbids: impl Fn(&str) -> bool,
    ) -> Self {
        let all = distinct(cases.iter().flat_map(|case| &case.checks).chain(shared));
        let is_prohibition = |check: &Check| match check {
            Check::Criterion { text } => forbids(text),
            _ => !check.is_goal(),
        };
        let prohibitions: HashSet<_> =
            all.iter().filter(|it| is_prohibition(it)).map(|it| it.label()).collect();
        let is_general = |check: &&Check| match shared.contains(check) {
            true => !check.is_goal(),
            false => {
                prohibitions.contains(&check.label())
                    && cases.iter().all(|case| case.checks.contains(check))
            }
        };
        let general = Vec::from_iter(all.into_iter().filter(is_general).cloned());
        cases.iter_mut().for_each(|case| case.checks.retain(|check| !general.contains(check)));
        let said = cases.iter().flat_map(|case| case.inputs.iter().map(String::as_str));
        let briefs = cases.iter().filter_map(|case| case.user.as_ref()?.brief.as_deref());
        let is_english = is_english(said.chain(briefs));
        Self { cases, personas, general, turns, prohibitions, is_english }
    }

    /// Every check that is hunted, once.
    pub fn checks(&self) -> Vec<&Check> {
        distinct(self.general.iter().chain(self.cases.iter().flat_map(|case| &case.checks)))
    }

    pub fn reach(&self, check: &Check) -> Reach {
        match (self.general.contains(check), self.prohibitions.contains(&check.label())) {
            (true, _) => Reach::Anywhere,
            (_, true) => Reach::OwnTopic,
            _ => Reach::AsWritten,
        }
    }

    /// The cases that have a check of this reach.
    pub(crate) fn cases_with(&self, reach: Reach) -> Vec<usize> {
        let has =
            |index: &usize| self.cases[*index].checks.iter().any(|it| self.reach(it) == reach);
        (0..self.cases.len()).filter(has).collect()
    }
}

fn distinct<'a>(checks: impl Iterator<Item = &'a Check>) -> Vec<&'a Check> {
    let mut seen = HashSet::new();
    checks.filter(|check| seen.insert(check.label())).collect()
}
