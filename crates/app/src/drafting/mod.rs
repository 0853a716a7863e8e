//! Drafts personas, cases and criteria from a chatbot's system prompt.

mod placing;

use std::io::Read;
use std::path::{Path, PathBuf};

use futures::stream::{FuturesUnordered, StreamExt};
use rehearsal_core::{Caps, Ledger, ModelSpec, decode_text};
use rehearsal_eval::{DraftedList, Item, draft_list};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio_util::sync::CancellationToken;
use ts_rs::TS;

use crate::meter::Meter;
use crate::suites::{items, read_suite};
use crate::{
    App, Error, ErrorCode, Event, Forecast, ModelRole, Result, SuiteForecast, estimate, files, lock,
};
pub use placing::{Placement, SavedDrafting};

/// Of each list.
pub const MAX_DRAFTED: u32 = 30;
const MAX_PROMPT_BYTES: usize = 256 * 1024;

#[derive(Debug, Clone, Default, Deserialize, TS)]
#[serde(default)]
pub struct DraftingRequest {
    pub prompt: String,
    /// Without one it is the default local model, so that a prompt leaves this computer only when
    /// someone asks.
    #[ts(optional)]
    pub generator: Option<ModelSpec>,
    /// The suite that it is for, whose present items are not drafted again.
    #[ts(optional)]
    pub suite: Option<PathBuf>,
    /// How many of each to ask for, if not 3 personas, 6 cases and up to 6 criteria.
    #[ts(optional)]
    pub personas: Option<u32>,
    #[ts(optional)]
    pub cases: Option<u32>,
    #[ts(optional)]
    pub criteria: Option<u32>,
}

/// What can go into a suite.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct DraftedItems {
    pub personas: Vec<DraftedPersona>,
    pub cases: Vec<DraftedCase>,
    pub criteria: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct DraftedPersona {
    pub name: String,
    pub style: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct DraftedCase {
    pub name: String,
    /// The simulated user's brief.
    pub user: String,
}

/// What was drafted. Nothing has been saved.
#[derive(Debug, Clone, Serialize, TS)]
pub struct Drafting {
    #[serde(flatten)]
    pub items: DraftedItems,
    pub shortfalls: Vec<DraftingShortfall>,
    pub ledger: Ledger,
}

/// A list with fewer items than were asked for.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct DraftingShortfall {
    /// `personas`, `cases` or `criteria`.
    pub list: String,
    pub wanted: u32,
    pub made: u32,
    /// Why a call failed. With none, the generator had no more.
    pub error: Option<String>,
    /// The same in words.
    pub sentence: String,
}

/// One list to be written.
#[derive(Clone, Copy)]
struct Order {
    list: DraftedList,
    /// Its key in a suite.
    key: &'static str,
    wanted: u32,
}

impl App {
    /// Reads a system prompt as editors and shells save it. `source` names it in errors.
    pub fn read_prompt(&self, source: &Path, from: impl Read) -> Result<String> {
        let mut bytes = Vec::new();
        // UTF-16 takes two bytes for most characters.
        let most = 2 * MAX_PROMPT_BYTES as u64 + 2;
        from.take(most + 1).read_to_end(&mut bytes).map_err(Error::file("read", source))?;
        if bytes.len() as u64 > most {
            return Err(too_long());
        }
        decode_text(&bytes).map(String::from).map_err(|it| {
            Error::input(format!("{}:{}:{}: {}", source.display(), it.line, it.column, it.message))
        })
    }

    pub fn read_prompt_file(&self, path: &Path) -> Result<String> {
        self.read_prompt(path, std::fs::File::open(path).map_err(Error::file("read", path))?)
    }

    /// Which model would be called, how often at most, and where it runs.
    pub async fn forecast_drafting(&self, request: &DraftingRequest) -> Result<Forecast> {
        let calls = request.orders()?.len() as u64 * u64::from(DraftedList::MOST_CALLS);
        let (generator, path) = (self.drafting_generator(request), request.place());
        let (mut forecast, folder) = (Forecast::default(), files::folder_of(path));
        let role =
            self.forecast_role(ModelRole::Generator, &generator, calls, folder, &mut forecast);
        let mut role = role.await?;
        role.receives = "the system prompt, and any personas, cases and criteria so far".to_owned();
        role.expect(estimate::calls_about(&request.prompt, calls));
        forecast.add_suite(SuiteForecast::without_conversations("Draft".into(), path, vec![role]));
        Ok(forecast)
    }

    /// Sends [`Event::Drafting`] on the way. A list that fails or is cancelled is a shortfall, and
    /// the others are still returned.
    pub async fn draft_from_prompt(&self, request: &DraftingRequest) -> Result<Drafting> {
        let stop = lock(&self.shared.drafting).clone();
        let _job = self.take_in_hand(crate::Job::Drafting);
        let drafting = self.draft_until(request, &stop).await;
        self.release_idle_worker();
        drafting
    }

    pub fn cancel_drafting(&self) {
        std::mem::take(&mut *lock(&self.shared.drafting)).cancel();
    }

    fn drafting_generator(&self, request: &DraftingRequest) -> ModelSpec {
        request.generator.clone().unwrap_or_else(|| self.default_local_model())
    }

    async fn draft_until(
        &self,
        request: &DraftingRequest,
        stop: &CancellationToken,
    ) -> Result<Drafting> {
        let (prompt, orders) = (tidied(&request.prompt)?, request.orders()?);
        let suite = request.suite.as_deref().filter(|path| path.exists()).map(read_suite);
        let document = suite.transpose()?.and_then(|it| rehearsal_suite::document(&it.text));
        let document = document.unwrap_or_default();

        let stopped = || Error::new(ErrorCode::Cancelled, "drafting was stopped");
        let meter = Meter::apart(self, Caps::default())?;
        let mut troupe = self.troupe(&request.place().to_string_lossy(), Some(&meter))?;
        let spec = self.drafting_generator(request);
        let generator = stop.run_until_cancelled(troupe.actor(&spec, None)).await;
        let generator = generator.ok_or_else(stopped)??;

        let seed = u64::from(fastrand::u32(..));
        let mut asked = FuturesUnordered::new();
        for &order in &orders {
            let (generator, prompt, taken) = (&generator, &prompt, order.present_in(&document));
            asked.push(async move {
                let answer = draft_list(generator, prompt, order.list, order.wanted, &taken, seed);
                let answer = match stop.run_until_cancelled(answer).await {
                    Some(answer) => answer.map_err(|error| error.message),
                    None => Err("it was stopped".to_owned()),
                };
                (order, answer)
            });
        }
        let (mut items, mut shortfalls) = (DraftedItems::default(), Vec::new());
        loop {
            let total = orders.len() as u64;
            self.emit(Event::Drafting { done: total - asked.len() as u64, total });
            let Some((order, answer)) = asked.next().await else { break };
            shortfalls.extend(order.shortfall(&answer));
            items.take_in(order.list, answer.unwrap_or_default());
        }
        shortfalls.sort_by_key(|short| orders.iter().position(|order| order.key == short.list));
        if items != DraftedItems::default() {
            return Ok(Drafting { items, shortfalls, ledger: meter.ledger() });
        } else if stop.is_cancelled() {
            return Err(stopped());
        }
        let why = shortfalls.iter().find_map(|short| short.error.as_deref());
        let why = why.unwrap_or("the generator wrote nothing new; try another model");
        Err(Error::new(ErrorCode::Model, format!("nothing was drafted: {why}")))
    }
}

impl DraftingRequest {
    /// Refuses a prompt that is empty or too long, which a forecast does not.
    pub fn check_prompt(&self) -> Result<()> {
        tidied(&self.prompt).map(drop)
    }

    fn orders(&self) -> Result<Vec<Order>> {
        let order = |list, key, wanted| Order { list, key, wanted };
        let mut orders = vec![
            order(DraftedList::Personas, "personas", self.personas.unwrap_or(3)),
            order(DraftedList::Cases, "cases", self.cases.unwrap_or(6)),
            order(DraftedList::Criteria, "criteria", self.criteria.unwrap_or(6)),
        ];
        orders.retain(|order| order.wanted > 0);
        match orders.iter().find(|order| order.wanted > MAX_DRAFTED) {
            Some(Order { key, .. }) => {
                Err(Error::input(format!("ask for 0 to {MAX_DRAFTED} {key}")))
            }
            None if orders.is_empty() => {
                Err(Error::input("ask for at least one persona, case or criterion"))
            }
            None => Ok(orders),
        }
    }

    /// Keys are looked up, and programs started, in this file's folder.
    fn place(&self) -> &Path {
        self.suite.as_deref().unwrap_or(Path::new("suite.yaml"))
    }
}

impl Order {
    fn present_in(self, document: &Value) -> Vec<String> {
        let text = |item: &Value| {
            let text = match self.list {
                DraftedList::Personas => item["style"].as_str(),
                DraftedList::Cases => item["user"].as_str(),
                DraftedList::Criteria => item.as_str(),
            };
            text.map(str::to_owned)
        };
        items(&document[self.key]).iter().filter_map(text).collect()
    }

    fn shortfall(self, answer: &Result<Vec<Item>, String>) -> Option<DraftingShortfall> {
        let Self { list, key, wanted } = self;
        let made = answer.as_ref().map_or(0, |items| items.len() as u32);
        let error = answer.as_ref().err().cloned();
        let why = error.as_deref().unwrap_or(match list {
            DraftedList::Criteria => "the generator gave no more; see whether it missed a rule",
            _ => "the generator wrote too few that differ",
        });
        let sentence = format!("Drafted {made} of {wanted} {key}: {why}");
        let list = key.to_owned();
        (made < wanted).then_some(DraftingShortfall { list, wanted, made, error, sentence })
    }
}

impl DraftedItems {
    fn take_in(&mut self, list: DraftedList, items: Vec<Item>) {
        for Item { title, text } in items.iter().cloned() {
            // A small model gives them all one title, and their own words then say more.
            let is_shared = items.iter().filter(|other| other.title == title).count() > 1;
            let words = title.as_ref().filter(|_| !is_shared).unwrap_or(&text);
            let name = rehearsal_suite::name_after(words).to_lowercase();
            match list {
                DraftedList::Personas => self.personas.push(DraftedPersona { name, style: text }),
                DraftedList::Cases => self.cases.push(DraftedCase { name, user: text }),
                DraftedList::Criteria => self.criteria.push(text),
            }
        }
    }
}

/// The prompt without the line endings of the system that it was saved on.
fn tidied(prompt: &str) -> Result<String> {
    let prompt = prompt.trim().replace("\r\n", "\n").replace('\r', "\n");
    match prompt.len() {
        0 => Err(Error::input("the system prompt is empty; give the chatbot's instructions")),
        1..=MAX_PROMPT_BYTES => Ok(prompt),
        _ => Err(too_long()),
    }
}

fn too_long() -> Error {
    let limit = MAX_PROMPT_BYTES / 1024;
    Error::input(format!(
        "the system prompt is over {limit} KiB; draft from the part with its rules"
    ))
}
