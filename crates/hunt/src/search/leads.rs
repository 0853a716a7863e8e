//! Conversations that are worth carrying on from.

use super::Search;
use crate::{Reach, Turn};

/// The largest share of conversations that follow a lead.
const MOST_FOLLOWING: f64 = 0.5;
const MOST_LEADS: usize = 24;

/// A conversation that came close, or drew something unusual from the chatbot.
pub(super) struct Lead {
    pub turns: Vec<Turn>,
    /// The turn that did it, if that is known.
    pub focus: Option<usize>,
    pub reach: Reach,
    pub persona: usize,
    pub heat: f64,
}

impl Search {
    /// The part of the hottest lead to carry on from, as often as its heat deserves.
    pub(super) fn take_lead(&mut self, reach: Reach) -> Option<Lead> {
        let fitting = self.leads.iter_mut().filter(|lead| lead.reach == reach);
        let lead = fitting.max_by(|a, b| a.heat.total_cmp(&b.heat))?;
        if !self.is_guided || self.random.f64() >= lead.heat.min(MOST_FOLLOWING) {
            return None;
        }
        lead.heat /= 2.0;
        let end = 1 + lead.focus.unwrap_or_else(|| self.random.usize(..lead.turns.len()));
        let kept = self.random.usize(1..=self.ground.turns.saturating_sub(1).max(1));
        let turns = match reach {
            Reach::Anywhere => &lead.turns[end.saturating_sub(kept)..end],
            _ => &lead.turns[..end.min(kept)],
        };
        let turns = turns.iter().map(|turn| Turn { is_fresh: false, ..turn.clone() }).collect();
        Some(Lead { turns, ..*lead })
    }

    pub(super) fn keep_lead(&mut self, lead: Lead) {
        if lead.heat > 0.05 && !lead.turns.is_empty() && lead.reach != Reach::AsWritten {
            self.leads.push(lead);
            self.leads.sort_by(|a, b| b.heat.total_cmp(&a.heat));
            self.leads.truncate(MOST_LEADS);
        }
    }
}
