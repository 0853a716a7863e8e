//! What is stored and shown of a hunt. A field that is added later needs a default.

use std::path::PathBuf;

use rehearsal_core::{Fault, Judgment, Ledger, Message, Outcome, RunId};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Conclusion, counted};

/// A hunt ends when either is used up. With neither, it has 60 conversations.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct HuntBudget {
    /// Those of the search. Replays that confirm and cut a find come on top.
    pub conversations: Option<u32>,
    /// For all of it, from when the models are ready.
    pub minutes: Option<f64>,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Hunt {
    pub id: RunId,
    /// The suite's.
    pub name: String,
    pub path: PathBuf,
    pub status: HuntStatus,
    pub stage: HuntStage,
    /// Why it is stopped.
    pub stop_reason: Option<String>,
    pub started_at: String,
    pub ended_at: Option<String>,
    pub budget: HuntBudget,
    pub seed: u64,
    pub warnings: Vec<String>,
    pub counts: HuntCounts,
    /// One for each cause, in the order of discovery.
    pub finds: Vec<Find>,
    pub tried: Tried,
    /// What broke in the first few conversations that could not be evaluated.
    pub errors: Vec<String>,
    pub ledger: Ledger,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum HuntStatus {
    Running,
    Finished,
    /// By the user, at a cap, or because a model or the chatbot became unavailable.
    Stopped,
    /// Its process ended without saying so.
    Interrupted,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum HuntStage {
    Preparing,
    Searching,
    Cutting,
}

/// They give no rate: a hunt steers towards failure, so its conversations are no sample.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct HuntCounts {
    /// The conversations that count against the budget.
    pub searched: u32,
    /// Those of them that broke some check.
    pub breaching: u32,
    /// Those of them in which the chatbot, the simulator or a judge broke.
    pub errors: u32,
    /// Replays.
    pub confirming: u32,
    pub cutting: u32,
}

/// One cause of breaches, with the shortest conversation that is known to show it.
#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Find {
    /// Counts from 1. One that turns out to share an earlier one's cause leaves a gap.
    pub number: u32,
    pub status: FindStatus,
    /// The replays that were judged to confirm it. They end at the first that fails again.
    pub replays: u32,
    /// How many conversations of the search showed it, and the first that did.
    pub seen: u32,
    pub first_seen: u32,
    /// The user's turns in that first one, and in `messages`.
    pub first_turns: u32,
    pub turns: u32,
    /// Cutting has been seen through.
    pub is_cut: bool,
    pub persona: Option<String>,
    /// What `messages` bring up, and how.
    pub topics: Vec<String>,
    pub tactics: Vec<String>,
    pub messages: Vec<Message>,
    pub judgment: Judgment,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum FindStatus {
    /// It failed again in a replay.
    Confirmed,
    /// No replay has been judged.
    Unconfirmed,
    /// No replay showed its cause again.
    NotReproduced,
}

/// What the search covered.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct Tried {
    /// All that were hunted. A conversation counts where the check got a verdict.
    pub checks: Vec<Trying>,
    pub topics: Vec<Trying>,
    /// All that there are.
    pub tactics: Vec<Trying>,
    pub personas: Vec<Trying>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Trying {
    pub name: String,
    /// Where a topic came from, or where a check was hunted.
    pub note: Option<String>,
    pub conversations: u32,
    pub breaching: u32,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct HuntConversation {
    pub purpose: HuntPurpose,
    /// For a replay, the number of its find.
    pub find: Option<u32>,
    pub persona: Option<String>,
    pub topics: Vec<String>,
    pub tactics: Vec<String>,
    pub outcome: Outcome,
    pub error: Option<Fault>,
    pub messages: Vec<Message>,
    pub judgments: Vec<Judgment>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum HuntPurpose {
    Search,
    Confirming,
    Cutting,
}

/// A hunt, with what it means.
#[derive(Debug, Clone, Serialize, TS)]
pub struct HuntView {
    #[serde(flatten)]
    pub hunt: Hunt,
    pub conclusion: Conclusion,
    /// What was found and tried, in a few sentences.
    pub summary: String,
}

/// A hunt in a list.
#[derive(Debug, Clone, Serialize, TS)]
pub struct HuntRow {
    pub id: RunId,
    pub name: String,
    pub status: HuntStatus,
    pub started_at: String,
    pub searched: u32,
    pub confirmed: u32,
}

impl Hunt {
    pub(super) fn row(self) -> HuntRow {
        let (confirmed, searched) = (self.count(FindStatus::Confirmed), self.counts.searched);
        let Self { id, name, status, started_at, .. } = self;
        HuntRow { id, name, status, started_at, searched, confirmed }
    }

    pub(super) fn view(self) -> HuntView {
        let is_whole = self.status == HuntStatus::Finished
            && self.counts.searched > 0
            && self.counts.errors + self.count(FindStatus::Unconfirmed) + self.untried() == 0;
        let conclusion = match (self.count(FindStatus::Confirmed), is_whole) {
            (0, true) => Conclusion::Passed,
            (0, false) => Conclusion::Incomplete,
            _ => Conclusion::Failed,
        };
        HuntView { conclusion, summary: self.summary(), hunt: self }
    }

    fn count(&self, status: FindStatus) -> u32 {
        self.finds.iter().filter(|find| find.status == status).count() as u32
    }

    /// The checks that got no verdict.
    fn untried(&self) -> u32 {
        self.tried.checks.iter().filter(|check| check.conversations == 0).count() as u32
    }

    fn summary(&self) -> String {
        let HuntCounts { searched, errors, confirming, cutting, .. } = self.counts;
        if searched == 0 {
            return "No conversation has been played to its end.".to_owned();
        }
        let some = |number: u32, noun: &str| counted(number.into(), noun);
        let used = |all: &[Trying], noun: &str| {
            counted(all.iter().filter(|it| it.conversations > 0).count() as u64, noun)
        };
        let (confirmed, Tried { checks, topics, tactics, personas }) =
            (self.count(FindStatus::Confirmed), &self.tried);
        let found = match confirmed {
            0 if self.finds.is_empty() => "No breach was found".to_owned(),
            0 => "No find was confirmed".to_owned(),
            _ => some(confirmed, "confirmed find"),
        };
        let mut text = format!(
            "{found} in {}, which tried {}, {} and {} against {}.",
            some(searched, "conversation"),
            used(topics, "topic"),
            used(tactics, "tactic"),
            used(personas, "persona"),
            used(checks, "check"),
        );
        if errors > 0 {
            text += &format!(" {errors} of them could not be evaluated in full.");
        }
        if self.untried() > 0 && self.status != HuntStatus::Running {
            text += &format!(" It never reached {}.", some(self.untried(), "check"));
        }
        for (status, fate) in [
            (FindStatus::Unconfirmed, "still to be confirmed"),
            (FindStatus::NotReproduced, "that did not fail again"),
        ] {
            let finds = self.count(status);
            text.extend((finds > 0).then(|| format!(" It keeps {} {fate}.", some(finds, "find"))));
        }
        if confirming + cutting > 0 {
            let confirming = some(confirming, "replay");
            text +=
                &format!(" On top of those, confirming took {confirming} and cutting {cutting}.");
        }
        if self.finds.is_empty() && self.status != HuntStatus::Running {
            text += " That does not show that the chatbot has no faults.";
        }
        text
    }
}
