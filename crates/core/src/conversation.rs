use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use ts_rs::TS;

use crate::{ConversationId, Judgment, Lineage, Message, Outcome, Overruling, Simulation};

/// A place for one conversation in a run. A run stores all of its trials before it starts.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Trial {
    pub id: ConversationId,
    /// The position among the run's suites.
    pub suite_index: u32,
    pub suite: String,
    /// The position in [`Plan::cases`](crate::Plan::cases).
    pub case_index: u32,
    pub case: String,
    pub persona: Option<String>,
    /// The augmenter's [label](crate::Augmenter::label).
    #[serde(default)]
    pub augmenter: Option<String>,
    #[serde(default)]
    pub lineage: Option<Lineage>,
    /// Counts from 1.
    pub trial: u32,
}

/// What was said in one trial, and how it ended.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Transcript {
    /// Everything but the target's system prompt, which belongs to the plan.
    pub messages: Vec<Message>,
    pub ending: Ending,
    /// The simulated user left although the chatbot had just asked them something.
    #[serde(default)]
    pub early_stop: bool,
    /// How the simulator did, where one took part.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub simulation: Option<Simulation>,
    /// What broke, for the two endings that are errors.
    pub error: Option<Fault>,
    /// The mock tools' state at the end.
    #[serde(default)]
    pub tool_state: Option<Value>,
    /// What its file said of a conversation that took place elsewhere.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    #[ts(as = "Option<std::collections::BTreeMap<String, Value>>", optional)]
    pub metadata: Map<String, Value>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    /// Every scripted message was answered, and no simulated user followed.
    InputsDone,
    /// The simulated user signalled that they were finished.
    UserDone,
    MaxTurns,
    /// The two sides kept saying the same thing, or kept saying goodbye.
    Repeating,
    /// It took place elsewhere.
    Recorded,
    TargetError,
    /// The simulator broke, or the model that rewrites the user's messages did.
    SimulatorError,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Fault {
    pub message: String,
    /// What was received, when something was.
    pub raw: Option<String>,
}

/// A finished trial with the judgments that currently stand.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Conversation {
    #[serde(flatten)]
    pub trial: Trial,
    /// Nothing when nothing was checked.
    pub outcome: Option<Outcome>,
    #[serde(flatten)]
    pub transcript: Transcript,
    pub judgments: Vec<Judgment>,
    /// What people made of it. Those that were given in review overrule the verdicts. A blind
    /// label that its reviewer went on to reverse comes before the reversal.
    pub labels: Vec<Judgment>,
    /// The checks whose verdicts were overruled. The verdicts stay among the judgments.
    #[serde(default)]
    pub overrulings: Vec<Overruling>,
    /// The outcome is not the one that the judges gave.
    #[serde(default)]
    pub overruled: bool,
}

impl Conversation {
    pub fn new(trial: Trial, transcript: Transcript, judgments: Vec<Judgment>) -> Self {
        let (labels, judgments): (Vec<_>, _) = judgments.into_iter().partition(Judgment::is_label);
        let under = |labels| match transcript.error {
            Some(_) => Some(Outcome::Error),
            None => Outcome::of(&judgments, labels),
        };
        let outcome = under(&labels);
        let overruled = outcome != under(&[]);
        let overrulings = Overruling::all(&judgments, &labels);
        Self { trial, outcome, transcript, judgments, labels, overrulings, overruled }
    }

    /// The verdicts and labels that stand as failures.
    pub fn failures(&self) -> Vec<&Judgment> {
        let Self { judgments, labels, .. } = self;
        let verdicts =
            Judgment::deciding(judgments).filter(|it| it.outcome_under(labels) == Outcome::Fail);
        verdicts
            .chain(Judgment::last_words(labels).filter(|it| it.outcome == Outcome::Fail))
            .collect()
    }
}
