//! The runs that branch from a stored conversation.

use rehearsal_core::{ConversationId, RunId};
use rusqlite::{Connection, Row};

use crate::{Result, Store};

impl Store {
    /// The earliest first.
    pub fn branches_of(&self, origin: &ConversationId) -> Result<Vec<RunId>> {
        let links = self.read(|db| links(db))?;
        Ok(links.into_iter().filter(|it| it.origin == origin.0).map(|it| it.branch).collect())
    }

    /// The branches of a run, or of one of its conversations, and their branches in turn.
    pub(crate) fn offshoots(
        &self,
        run: &RunId,
        only: Option<&ConversationId>,
    ) -> Result<Vec<RunId>> {
        let mut found = Vec::new();
        // A branch is stored after its origin, so one pass reaches every generation.
        for Link { branch, origin, origin_run } in self.read(|db| links(db))? {
            let is_child = origin_run == *run && only.is_none_or(|id| id.0 == origin);
            if is_child || found.contains(&origin_run) {
                found.push(branch);
            }
        }
        Ok(found)
    }
}

struct Link {
    branch: RunId,
    origin: String,
    origin_run: RunId,
}

fn links(db: &Connection) -> Result<Vec<Link>> {
    let mut query = db.prepare_cached(
        "SELECT branch.id, conversations.id, parent.id FROM runs AS branch
         CROSS JOIN conversations ON conversations.id = branch.suites ->> '$[0].branch.origin'
         JOIN runs AS parent ON parent.number = conversations.run
         WHERE NOT branch.importing ORDER BY branch.number",
    )?;
    let link = |row: &Row| {
        Ok(Link { branch: RunId(row.get(0)?), origin: row.get(1)?, origin_run: RunId(row.get(2)?) })
    };
    Ok(query.query_map([], link)?.collect::<rusqlite::Result<_>>()?)
}
