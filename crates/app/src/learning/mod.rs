//! Learns from real conversations how users type, who they are and what they ask for.

mod saving;
mod scenarios;

use std::collections::BTreeMap;
use std::path::Path;

use rehearsal_core::{ModelSpec, Trait, Typing};
use rehearsal_report::{Habits, Language, UserTurns, habits_of_each};
use rehearsal_suite::MAX_TURN_WORDS;
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;
use ts_rs::TS;

use crate::logs::Logs;
use crate::{
    App, Error, ErrorCode, Forecast, ModelRole, ReadOptions, Redacted, RedactionOptions, Result,
    SuiteForecast, counted, lock, percent,
};
pub use saving::SavedLearning;

const SAMPLES: usize = 24;
const FEWEST_TURNS: usize = 20;
/// Below this, the figures come with a warning.
const ENOUGH_TURNS: usize = 200;
/// For personas and scenarios.
const FEWEST_CONVERSATIONS: usize = 15;
const USUAL_SCENARIOS: u32 = 12;
pub const MAX_SCENARIOS: u32 = 50;

#[derive(Debug, Clone, Default, Deserialize, TS)]
#[serde(default)]
pub struct LearningRequest {
    /// An imported run's id, `latest`, or a file.
    pub source: String,
    #[ts(as = "Option<ReadOptions>", optional)]
    pub reading: ReadOptions,
    /// Measures how users type, and calls no model unless names are redacted.
    pub style_only: bool,
    pub redaction: RedactionOptions,
    /// Words the scenarios. Without one it is the default local model, whatever the settings say,
    /// so that logs leave this computer only when someone asks.
    #[ts(optional)]
    pub generator: Option<ModelSpec>,
    #[ts(optional)]
    pub most_scenarios: Option<u32>,
    /// The personas' language, by its English name.
    #[ts(optional)]
    pub language: Option<String>,
    /// A folder with a sentence encoder, for logs that are not in English.
    #[ts(optional)]
    pub embedding_model: Option<String>,
}

/// What can go into a suite.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Proposals {
    pub typing: Typing,
    pub personas: Vec<ProposedPersona>,
    pub scenarios: Vec<ProposedScenario>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct ProposedPersona {
    pub name: String,
    pub traits: Vec<Trait>,
    pub language: Option<String>,
    /// Among the conversations that were read.
    pub count: u64,
    pub share: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct ProposedScenario {
    pub name: String,
    /// Empty if the generator failed, and then `error` says why.
    pub brief: String,
    pub error: Option<String>,
    /// Among the conversations that were read.
    pub count: u64,
    pub share: f64,
    /// How some of them began, the most typical first.
    pub examples: Vec<String>,
    /// The personas that are most common in it.
    pub personas: Vec<String>,
}

/// What some logs taught. Nothing has been saved.
#[derive(Debug, Clone, Serialize, TS)]
pub struct Learnt {
    pub source: String,
    pub conversations: u64,
    /// How many conversations were learnt from, and their users' turns.
    pub read: u64,
    pub turns: u64,
    #[serde(flatten)]
    pub proposals: Proposals,
    /// The share of those read that belongs to a scenario, if any were looked for.
    pub coverage: Option<f64>,
    pub redacted: Option<Redacted>,
    /// The main findings.
    pub summary: String,
    pub notes: Vec<String>,
}

impl App {
    /// Which model would be called, how often at most, and where it runs.
    pub async fn forecast_learning(&self, request: &LearningRequest) -> Result<Forecast> {
        let mut forecast = Forecast::default();
        if !request.style_only {
            let (generator, calls) = (self.learning_generator(request), request.most()?.into());
            let here = Path::new(".");
            let role =
                self.forecast_role(ModelRole::Generator, &generator, calls, here, &mut forecast);
            let mut role = role.await?;
            role.receives = "how some of your users began their chats, after redaction".to_owned();
            let name = request.source.clone();
            forecast.add_suite(SuiteForecast::without_conversations(name, here, vec![role]));
        }
        Ok(forecast)
    }

    /// Sends [`Event::Learning`](crate::Event::Learning) on the way.
    pub async fn learn(&self, request: &LearningRequest) -> Result<Learnt> {
        let stop = lock(&self.shared.learning).clone();
        let _job = self.take_in_hand(crate::Job::Learning);
        let learnt = stop.run_until_cancelled(self.learn_until(request, &stop)).await;
        self.release_idle_worker();
        learnt.unwrap_or_else(|| Err(Error::new(ErrorCode::Cancelled, "learning was stopped")))
    }

    pub fn cancel_learning(&self) {
        std::mem::take(&mut *lock(&self.shared.learning)).cancel();
    }

    fn learning_generator(&self, request: &LearningRequest) -> ModelSpec {
        request.generator.clone().unwrap_or_else(|| self.default_local_model())
    }

    async fn learn_until(
        &self,
        request: &LearningRequest,
        stop: &CancellationToken,
    ) -> Result<Learnt> {
        let (app, asked, stop) = (self.clone(), request.clone(), stop.clone());
        let reading =
            tokio::task::spawn_blocking(move || app.logs(&asked.source, &asked.reading, &stop));
        let crashed = |_| Error::new(ErrorCode::Storage, "reading the logs crashed");
        let Logs { name, total, mut conversations, mut notes } =
            reading.await.map_err(crashed)??;

        // Habits are measured on what was typed, and only redacted text is kept or shown.
        let typed = Vec::from_iter(conversations.iter().map(|it| UserTurns::of(it)));
        let (read, turns) = (typed.len(), typed.iter().map(|user| user.0.len()).sum::<usize>());
        let typing = measure(&typed).filter(|_| turns >= FEWEST_TURNS).ok_or_else(|| {
            let count = counted(turns as u64, "message");
            Error::input(format!(
                "{name} has {count} from users, which is too few to learn from; bring at least \
                 {FEWEST_TURNS}, and better {ENOUGH_TURNS}"
            ))
        })?;
        let mut redactor = self.redactor(&request.redaction).await?;
        redactor.redact(&mut conversations).await?;
        let redacted = redactor.counts();
        drop(redactor);
        let users = Vec::from_iter(conversations.into_iter().map(|it| UserTurns::of(&it)));
        let typing = Typing { samples: rehearsal_report::samples(&users, SAMPLES), ..typing };

        if turns < ENOUGH_TURNS {
            notes.push(format!(
                "With only {turns} messages the figures are rough; {ENOUGH_TURNS} would do."
            ));
        }
        let is_foreign = Language::of(&typed) == Language::Other;
        if is_foreign && request.language().is_none() {
            notes.push(
                "The logs do not read as English. Their lengths and habits hold, but simulated \
                 users write in a language only if their persona names it."
                    .to_owned(),
            );
        }
        let mut proposals = Proposals { typing, personas: Vec::new(), scenarios: Vec::new() };
        let mut coverage = None;
        if !request.style_only && read < FEWEST_CONVERSATIONS {
            notes.push(format!(
                "No personas or scenarios are proposed: that takes {FEWEST_CONVERSATIONS} \
                 conversations, and there are {read}."
            ));
        } else if !request.style_only {
            let habits = habits_of_each(&typed);
            proposals.personas = personas(&habits, request.language());
            if is_foreign && request.embedding_model.is_none() {
                notes.push(
                    "No scenarios are proposed, as the model that groups requests reads only \
                     English. Name an embedding model for this language."
                        .to_owned(),
                );
            } else {
                proposals.scenarios = self.scenarios(request, &users, &habits, &mut notes).await?;
                let covered: u64 = proposals.scenarios.iter().map(|it| it.count).sum();
                coverage = Some(covered as f64 / read as f64);
            }
        }
        let (read, turns) = (read as u64, turns as u64);
        let mut summary = format!(
            "Learnt from {} in {}.",
            counted(turns, "message"),
            counted(read, "conversation")
        );
        if let Some(coverage) = coverage {
            let count = counted(proposals.scenarios.len() as u64, "scenario");
            summary += &format!(" {} of them fall under {count}.", percent(coverage));
        }
        Ok(Learnt {
            source: name,
            conversations: total,
            read,
            turns,
            proposals,
            coverage,
            redacted,
            summary,
            notes,
        })
    }
}

impl LearningRequest {
    fn most(&self) -> Result<u32> {
        match self.most_scenarios.unwrap_or(USUAL_SCENARIOS) {
            most @ 1..=MAX_SCENARIOS => Ok(most),
            _ => Err(Error::input(format!("ask for 1 to {MAX_SCENARIOS} scenarios"))),
        }
    }

    fn language(&self) -> Option<&str> {
        self.language.as_deref().map(str::trim).filter(|name| !name.is_empty())
    }
}

fn measure(users: &[UserTurns]) -> Option<Typing> {
    let turns = users.iter().flat_map(|user| &user.0);
    let mut typing = Typing::measure(turns.map(|(occasion, text)| (*occasion, text.as_str())))?;
    let lengths = [&mut typing.opening_words, &mut typing.answer_words, &mut typing.other_words];
    lengths.into_iter().flatten().for_each(|words| *words = (*words).min(MAX_TURN_WORDS));
    Some(typing)
}

fn personas(habits: &[Habits], language: Option<&str>) -> Vec<ProposedPersona> {
    let propose = |(kind, count): (Habits, u64)| ProposedPersona {
        name: kind.name(),
        traits: kind.traits(),
        language: language.map(str::to_owned),
        count,
        share: count as f64 / habits.len() as f64,
    };
    by_frequency(habits.iter().copied()).into_iter().map(propose).collect()
}

/// The most common first.
fn by_frequency(habits: impl Iterator<Item = Habits>) -> Vec<(Habits, u64)> {
    let mut counts = BTreeMap::<Habits, u64>::new();
    habits.for_each(|kind| *counts.entry(kind).or_default() += 1);
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    counts
}
