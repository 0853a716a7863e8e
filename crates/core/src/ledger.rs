//! What a run asked of whom, what that cost, and what it sent where.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Usage;

/// It covers calls whose conversations were cut short too, since those are paid for.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Ledger {
    pub spending: Vec<Spending>,
    pub traffic: Vec<Traffic>,
    pub caps: Caps,
}

impl Ledger {
    pub fn add_traffic(&mut self, sent: Traffic) {
        let is_same_route = |it: &&mut Traffic| it.host == sent.host && it.proxy == sent.proxy;
        match self.traffic.iter_mut().find(is_same_route) {
            Some(known) => {
                known.requests += sent.requests;
                known.bytes_sent += sent.bytes_sent;
            }
            None => self.traffic.push(sent),
        }
    }

    /// Adds what another run spent and sent, but not its caps.
    pub fn absorb(&mut self, other: &Self) {
        other.traffic.iter().for_each(|sent| self.add_traffic(sent.clone()));
        for more in &other.spending {
            let Some(known) = self.spending.iter_mut().find(|it| it.model == more.model) else {
                self.spending.push(more.clone());
                continue;
            };
            known.calls += more.calls;
            known.cached += more.cached;
            known.usage = known.usage + more.usage;
            known.cost = known.cost.zip(more.cost).map(|(so_far, more)| so_far + more);
            known.seconds += more.seconds;
        }
    }
}

/// The calls to one model, or to a chatbot that is not a model.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Spending {
    pub model: String,
    /// Not counting retries of a request, or replays from the cache.
    pub calls: u64,
    pub cached: u64,
    pub usage: Usage,
    /// In US dollars. Nothing if the price, or the usage of some call, is unknown.
    pub cost: Option<f64>,
    /// The time that the calls took, added up.
    pub seconds: f64,
}

/// What went to one host, retries included. Bytes are those of bodies and frames.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Traffic {
    /// With its port, unless that is the usual one.
    pub host: String,
    pub loopback: bool,
    /// The proxy that it went through.
    pub proxy: Option<String>,
    pub requests: u64,
    pub bytes_sent: u64,
}

/// A run pauses when it reaches one of these.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Caps {
    pub max_calls: Option<u64>,
    /// In US dollars.
    pub max_cost: Option<f64>,
}
