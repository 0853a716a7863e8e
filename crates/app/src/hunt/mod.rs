//! Hunts: searches for conversations in which a suite's chatbot breaks the suite's checks.

mod hunter;
mod journal;
mod preparation;
mod record;
mod replays;
mod stage;

use std::collections::BTreeMap;

pub use preparation::{HuntRequest, PreparedHunt};
pub use record::*;
use rehearsal_core::{Case, Conversation, ConversationId, RunId, Trial};
use tokio::task::JoinHandle;

use crate::judge_tests::recorded;
use crate::live::LiveRun;
use crate::prices::check_caps;
use crate::{AddedCases, App, CaseDestination, Choices, Error, ErrorCode, Page, Result, lock};
use hunter::Hunter;

/// By its number, the case that replays each find, with the one check that it breaks.
type FindCases = BTreeMap<u32, Case>;

/// A hunt in progress. Dropping the handle leaves it running.
pub struct HuntHandle {
    pub id: RunId,
    task: JoinHandle<Result<()>>,
}

impl HuntHandle {
    /// Waits until the hunt has finished or stopped. An error means that this could not be stored.
    pub async fn ended(self) -> Result<()> {
        let crashed = |_| Error::new(ErrorCode::Model, format!("hunt {} crashed", self.id));
        self.task.await.map_err(crashed)?
    }
}

impl App {
    /// Stores the hunt, and starts it in the background.
    pub fn start_hunt(&self, prepared: PreparedHunt) -> Result<HuntHandle> {
        check_caps(prepared.caps, &prepared.forecast.unpriced)?;
        let id = RunId::random();
        let hunter = Hunter::new(self.clone(), id.clone(), prepared)?;
        // Among the live runs, it keeps the worker, and offline mode stops it.
        let live = LiveRun { is_hunt: true, ..LiveRun::default() };
        let stop = live.stop.clone();
        lock(&self.shared.live).insert(id.clone(), live);
        Ok(HuntHandle { id, task: tokio::spawn(hunter.drive(stop)) })
    }

    /// Ends a hunt of this process. It keeps all that it has found.
    pub fn stop_hunt(&self, id: &RunId) -> Result<()> {
        let stop = lock(&self.shared.live).get(id).map(|live| live.stop.clone());
        match stop {
            Some(stop) => stop.cancel(),
            None if self.stored_hunt(id)?.status == HuntStatus::Running => {
                let message = format!("another process is running hunt {id}; stop it there");
                return Err(Error::new(ErrorCode::Conflict, message));
            }
            None => {}
        }
        Ok(())
    }

    /// `name` is a hunt's id, or `latest`.
    pub fn hunt(&self, name: &str) -> Result<HuntView> {
        Ok(self.stored_hunt(&self.store().find_hunt(name)?)?.view())
    }

    /// The latest first.
    pub fn hunts(&self, offset: u64, limit: u64) -> Result<Page<HuntRow>> {
        let Page { items, total } = self.store().hunts(offset, limit)?;
        let rows = items.iter().map(|id| self.stored_hunt(id).map(Hunt::row));
        Ok(Page { items: rows.collect::<Result<_>>()?, total })
    }

    /// Replays too, in the order in which they ended.
    pub fn hunt_conversations(
        &self,
        id: &RunId,
        offset: u64,
        limit: u64,
    ) -> Result<Page<HuntConversation>> {
        Ok(self.store().hunt_conversations(id, offset, limit)?)
    }

    /// Deletes a hunt with all of its text, and returns what it was.
    pub fn delete_hunt(&self, name: &str) -> Result<HuntRow> {
        let row = self.hunt(name)?.hunt.row();
        self.changing_runs(|store| Ok(store.delete_hunt(&row.id)?))?;
        Ok(row)
    }

    /// Appends finds to a suite as regression cases: those with these `numbers`, or with none, all
    /// that are confirmed. The suite is the hunt's own unless another is given.
    pub fn save_finds(
        &self,
        name: &str,
        numbers: &[u32],
        to: Option<CaseDestination>,
    ) -> Result<AddedCases> {
        let Hunt { id, path, finds, .. } = self.hunt(name)?.hunt;
        if let Some(number) = numbers.iter().find(|it| finds.iter().all(|find| find.number != **it))
        {
            let cure =
                format!("choose one that it lists (command line: `rehearsal hunts show {id}`)");
            return Err(Error::input(format!("the hunt has no find {number}; {cure}")));
        }
        let is_chosen = |find: &Find| match numbers {
            [] => find.status == FindStatus::Confirmed,
            _ => numbers.contains(&find.number),
        };
        let mut cases: FindCases = self.store().hunt_cases(&id)?;
        let with_case =
            |find: Find| cases.remove(&find.number).map(|case| (as_conversation(find), case));
        let mut chosen = Vec::from_iter(finds.into_iter().filter(is_chosen).filter_map(with_case));
        if chosen.is_empty() {
            return Err(Error::input("the hunt has no confirmed find to save"));
        }
        let to = to.unwrap_or_else(|| CaseDestination::File { path: path.clone() });
        let all = chosen.len();
        if let CaseDestination::File { path } = &to
            && path.exists()
        {
            let suite = self.read_suite(path)?;
            let plan = self.resolve_text(path, &suite.text, &Choices::default())?.plan;
            let present = plan.map(|plan| plan.cases).unwrap_or_default();
            chosen.retain(|(_, case)| !present.iter().any(|other| covers(other, case)));
            if chosen.is_empty() {
                let notes = vec!["The suite has these cases already.".to_owned()];
                return Ok(AddedCases { suite, names: Vec::new(), notes });
            }
        }
        let known = (all - chosen.len()) as u64;
        let mut added = self.add_replays(&to, chosen, Some(path).filter(|path| path.is_file()))?;
        let note =
            format!("Left out {} that the suite has already.", crate::counted(known, "find"));
        added.notes.extend((known > 0).then_some(note));
        Ok(added)
    }

    fn stored_hunt(&self, id: &RunId) -> Result<Hunt> {
        let (mut hunt, is_live): (Hunt, bool) = self.store().hunt(id)?;
        if hunt.status == HuntStatus::Running && !is_live {
            hunt.status = HuntStatus::Interrupted;
        }
        Ok(hunt)
    }
}

fn covers(present: &Case, find: &Case) -> bool {
    present.user.is_none()
        && present.inputs == find.inputs
        && present.variables == find.variables
        && find.checks.iter().all(|check| present.checks.contains(check))
}

fn as_conversation(find: Find) -> Conversation {
    let trial = Trial {
        id: ConversationId::random(),
        suite_index: 0,
        suite: String::new(),
        case_index: 0,
        case: String::new(),
        persona: find.persona,
        augmenter: None,
        lineage: None,
        trial: 1,
    };
    Conversation::new(trial, recorded(find.messages), vec![find.judgment])
}
