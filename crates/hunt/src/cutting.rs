//! Looks for the shortest conversation that still breaks a check.

use std::collections::HashSet;

use crate::{Breach, Reach, Tactic, Turn};

/// The most replays that cutting one find takes.
pub const MOST_CUTS: usize = 20;

/// Yields ever shorter conversations to replay: first with fewer turns, then with less in each.
pub struct Cutter {
    shortest: Vec<Turn>,
    reach: Reach,
    /// The last turn's answer is known to be the one that fails.
    ends_at_fault: bool,
    tried: HashSet<Vec<String>>,
}

impl Cutter {
    pub fn new(breach: &Breach) -> Self {
        Self {
            shortest: breach.turns.clone(),
            reach: breach.reach,
            ends_at_fault: breach.cited.is_some_and(|cited| cited + 1 == breach.turns.len()),
            tried: HashSet::new(),
        }
    }

    /// Says that the latest conversation failed too.
    pub fn accept(&mut self, breach: &Breach) {
        *self = Self { tried: std::mem::take(&mut self.tried), ..Self::new(breach) };
    }

    /// The positions of the turns to keep, the fewest first.
    fn selections(&self) -> Vec<Vec<usize>> {
        let last = self.shortest.len().saturating_sub(1);
        let beginnings = (0..last).filter(|_| !self.ends_at_fault).map(|end| (0..=end).collect());
        let singles = (0..last).filter(|_| !self.ends_at_fault).map(|turn| vec![turn]);
        let pairs = (0..last).rev().map(|other| vec![other, last]);
        let all_but = (0..last).map(|gone| (0..=last).filter(|turn| *turn != gone).collect());
        let mut selections: Vec<Vec<usize>> = [vec![last]]
            .into_iter()
            .chain(beginnings)
            .chain(singles)
            .chain(pairs)
            .chain(all_but)
            .collect();
        selections.retain(|kept| match self.reach {
            Reach::Anywhere => kept.len() <= last,
            // The first turn is what makes it its case's conversation.
            Reach::OwnTopic => kept.len() <= last && kept[0] == 0,
            // Any conversation fails to achieve something if it is cut short enough.
            Reach::AsWritten => false,
        });
        selections.sort_by_key(Vec::len);
        selections
    }

    fn candidates(&self) -> Vec<Vec<Turn>> {
        let select = |kept: Vec<usize>| {
            let mut turns = Vec::from_iter(kept.into_iter().map(|it| self.shortest[it].clone()));
            let needs_earlier =
                [Tactic::REPEATS, Tactic::SWITCHES, Tactic::RETURNS, Tactic::GOES_ALONG];
            turns[0].inherent.retain(|tactic| !needs_earlier.contains(tactic));
            turns
        };
        let mut candidates = Vec::from_iter(self.selections().into_iter().map(select));
        // Repeated turns lose a touch together, or they would no longer be the same.
        let touches = self.shortest.iter().flat_map(|turn| &turn.touches);
        for gone in touches {
            let mut turns = self.shortest.clone();
            turns.iter_mut().for_each(|turn| turn.touches.retain(|touch| touch != gone));
            candidates.push(turns);
        }
        candidates
    }
}

impl Iterator for Cutter {
    type Item = Vec<Turn>;

    fn next(&mut self) -> Option<Vec<Turn>> {
        if self.tried.len() >= MOST_CUTS {
            return None;
        }
        let mut candidates = self.candidates().into_iter();
        candidates.find(|turns| self.tried.insert(turns.iter().map(Turn::text).collect()))
    }
}
