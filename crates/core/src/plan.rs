use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::{
    Augmenter, Brand, Check, CommandTarget, HttpTarget, JudgeSpec, Lineage, Message, ModelSpec,
    Outcome, Persona, Tools, WebSocketTarget,
};

/// A suite with every default, override and template resolved: all that a run needs.
///
/// Runs store their plan as JSON, so a field that is added later needs a default.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub name: String,
    pub target: TargetSpec,
    /// Present when some case has a simulated user.
    pub simulator: Option<ModelSpec>,
    /// Present when some check needs a model.
    pub judge: Option<JudgeSpec>,
    /// Present when the suite has a brand, or an augmenter that needs a model.
    #[serde(default)]
    pub generator: Option<ModelSpec>,
    pub trials: u32,
    /// Conversations in progress at once.
    pub concurrency: u32,
    pub min_pass_rate: f64,
    pub explain: Explain,
    /// Where local sampling starts. The same seed replays the same random choices.
    pub seed: u64,
    #[serde(default)]
    pub caching: Caching,
    pub cases: Vec<Case>,
    #[serde(default)]
    pub brand: Option<Brand>,
    /// Graded before any case, and kept out of every rate.
    #[serde(default)]
    pub judge_tests: Vec<JudgeTest>,
}

impl Plan {
    /// Conversations at once, unless the user says. Our engine gains from batches, while a
    /// provider may limit them.
    pub fn usual_concurrency(all_local: bool) -> u32 {
        if all_local { crate::worker::FULL_BATCH as u32 } else { 4 }
    }

    /// How many conversations the plan holds.
    pub fn conversations(&self) -> u64 {
        self.cases.len() as u64 * u64::from(self.trials)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum TargetSpec {
    Model {
        model: ModelSpec,
        #[serde(default)]
        tools: Tools,
    },
    Http(HttpTarget),
    WebSocket(WebSocketTarget),
    Command(CommandTarget),
    /// The conversations took place elsewhere, and are only graded here.
    Recorded,
}

/// A conversation whose right verdict the suite's author knows.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct JudgeTest {
    pub name: String,
    pub messages: Vec<Message>,
    /// Its own criteria, or else the suite's checks that need a judge. There is at least one.
    pub checks: Vec<Check>,
    /// A pass or a fail.
    pub expected: Outcome,
}

/// Whose calls may be replayed from earlier runs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Caching {
    Off,
    /// The simulator's, the judge's and the generator's. A chatbot may change behind its address.
    #[default]
    Testers,
    /// Those of a chatbot that is a model, too.
    All,
}

/// Which of a local judge's verdicts get a written reason during the run.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Explain {
    #[default]
    Failures,
    All,
    /// For a hunt, most of whose failures repeat a known one. A suite cannot ask for it.
    Nothing,
}

/// One case as one persona plays it. A suite's case resolves to one of these for each of its
/// personas, cells of its matrix, and augmenters.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Case {
    pub name: String,
    /// For a cell of a matrix, the name of the case as written. The cell's own name adds its values.
    #[serde(default)]
    pub parent: Option<String>,
    #[serde(default)]
    pub lineage: Option<Lineage>,
    /// Rewrites each of the user's messages. The plain case is run beside it, under the same name.
    #[serde(default)]
    pub augmenter: Option<Augmenter>,
    /// The suite's variables under the case's own.
    pub variables: BTreeMap<String, Value>,
    /// The target's system prompt, with the variables filled in.
    pub system: Option<String>,
    /// Messages that count as already said. Each has [`Message::history`] set, but for the turns
    /// that a branch keeps from its origin, which are judged with the rest.
    pub history: Vec<Message>,
    /// User messages that are sent word for word, one per exchange.
    pub inputs: Vec<String>,
    /// Takes over once the inputs are used up.
    pub user: Option<SimulatedUser>,
    /// The suite's checks, then the case's own.
    pub checks: Vec<Check>,
}

impl Case {
    pub fn persona(&self) -> Option<&str> {
        self.user.as_ref().map(|user| user.persona.name.as_str())
    }

    /// The exchanges that a branch keeps from its origin. They count towards the user's turns.
    pub fn kept_turns(&self) -> usize {
        self.history.iter().filter(|message| message.opens_turn()).count()
    }

    /// Names the group of cases whose outcomes are related: those of one generated persona, or
    /// else those that come from one case as written.
    pub fn cluster(&self) -> &str {
        let generated = self.lineage.as_ref().map(|lineage| &lineage.persona_id);
        generated.or(self.parent.as_ref()).unwrap_or(&self.name)
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct SimulatedUser {
    /// Who the user is and what they want. Without it, they pursue what the inputs began.
    pub brief: Option<String>,
    pub persona: Persona,
    /// The most exchanges in the conversation, counting the inputs but not the history.
    pub max_turns: u32,
    /// Facts that the user gives when asked.
    #[serde(default)]
    pub knows: Vec<String>,
    /// Facts that the user lacks, and must not invent.
    #[serde(default)]
    pub does_not_know: Vec<String>,
    /// In order of turn. The user does not leave before it is played out.
    #[serde(default)]
    pub script: Vec<ScriptedTurn>,
}

/// What a simulated user says at a set moment.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ScriptedTurn {
    /// The exchange, from 1, counting the inputs but not the history.
    pub turn: u32,
    pub text: String,
    /// The text is sent word for word. Otherwise the user brings it up in their own words.
    pub verbatim: bool,
}
