use rehearsal_core::{
    Conversation, ConversationId, Detail, Ending, Judgment, Lineage, Outcome, Role, RunId,
    Transcript, Trial, count_replies, preview,
};
use rusqlite::{Connection, OptionalExtension, Row, params};

use crate::columns::{Json, Word};
use crate::criteria::with_labelled_outcome;
use crate::{Result, RunLock, Store, StoreError};

/// The condition that picks a run's conversations, given the run's id as `?1`.
pub(crate) const OF_RUN: &str = "run = (SELECT number FROM runs WHERE id = ?1)";

pub(crate) const WITH_TRANSCRIPTS: &str =
    "SELECT * FROM conversations JOIN transcripts ON conversation = number";

impl Store {
    /// The trials that have no conversation yet, in order.
    pub fn pending_trials(&self, run: &RunId) -> Result<Vec<Trial>> {
        self.read(|db| {
            let mut query = db.prepare(&format!(
                "SELECT * FROM conversations WHERE {OF_RUN} AND ending IS NULL ORDER BY number"
            ))?;
            Ok(query.query_map([&run.0], trial_from_row)?.collect::<rusqlite::Result<_>>()?)
        })
    }

    /// Stores a trial's conversation with its judgments. A trial can finish only once.
    pub fn finish_conversation(&self, conversation: &Conversation) -> Result<()> {
        self.write(|db| finish(db, conversation))
    }

    /// Has the trials whose chatbot or simulator broke await their conversations again, and those
    /// that a simulator's walking out left without a verdict or a label. Returns how many there are.
    pub fn forget_broken(&self, run: &RunId, _held: &RunLock) -> Result<usize> {
        let find = format!(
            "SELECT number FROM conversations WHERE {OF_RUN} AND (ending IN (?2, ?3) OR (
                 outcome = 'error'
                 AND EXISTS (SELECT 1 FROM transcripts WHERE conversation = conversations.number
                             AND transcript ->> '$.simulation.spoiled' IS NOT NULL)
                 AND NOT EXISTS (SELECT 1 FROM judgments WHERE conversation = conversations.number
                                 AND judgment ->> 'judge' = 'label')))"
        );
        let values = params![run.0, Word(Ending::TargetError), Word(Ending::SimulatorError)];
        self.write(|db| {
            let mut find = db.prepare(&find)?;
            let broken: Vec<i64> =
                find.query_map(values, |row| row.get(0))?.collect::<rusqlite::Result<_>>()?;
            for statement in [
                "DELETE FROM transcripts WHERE conversation = ?",
                "DELETE FROM judgments WHERE conversation = ?",
                "UPDATE conversations SET ending = NULL, outcome = NULL, replies = NULL,
                 preview = NULL, broken = NULL, awaited = FALSE WHERE number = ?",
            ] {
                let mut statement = db.prepare(statement)?;
                broken.iter().try_for_each(|number| statement.execute([number]).map(drop))?;
            }
            Ok(broken.len())
        })
    }

    /// Adds judgments to a finished conversation, and returns it as it then stands.
    pub fn add_judgments(&self, id: &ConversationId, added: &[Judgment]) -> Result<Conversation> {
        self.write(|db| add_judgments(db, id, added))
    }

    /// Adds judgments to many conversations, to all or to none.
    pub fn add_judgments_to_each(&self, added: &[(ConversationId, Vec<Judgment>)]) -> Result<()> {
        self.write(|db| added.iter().try_for_each(|(id, new)| add_judgments(db, id, new).map(drop)))
    }

    /// Withdraws the latest label that `is_it`, and returns the conversation as it then stands, or
    /// nothing if there is no such label.
    pub fn withdraw_label(
        &self,
        id: &ConversationId,
        is_it: impl Fn(&Judgment) -> bool,
    ) -> Result<Option<Conversation>> {
        self.write(|db| {
            let history = history(db, find(db, id)?.0)?;
            let latest = history.iter().rfind(|(_, it)| it.is_label() && is_it(it));
            let Some((label, _)) = latest else { return Ok(None) };
            db.execute("INSERT INTO withdrawals VALUES (?)", [label])?;
            add_judgments(db, id, &[]).map(Some)
        })
    }

    pub fn conversation(&self, id: &ConversationId) -> Result<Conversation> {
        self.read(|db| Ok(find(db, id)?.1))
    }
}

pub(crate) fn insert_trial(db: &Connection, run: i64, trial: &Trial, cluster: &str) -> Result<()> {
    let Trial { id, suite_index, suite, case_index, case, persona, augmenter, lineage, trial } =
        trial;
    db.prepare_cached(
        "INSERT INTO conversations (id, run, suite_index, suite, case_index, case_name, persona,
                                    augmenter, lineage, cluster, trial)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
    )?
    .execute(params![
        id.0,
        run,
        suite_index,
        suite,
        case_index,
        case,
        persona,
        augmenter,
        lineage.as_ref().map(Json),
        cluster,
        trial
    ])?;
    Ok(())
}

pub(crate) fn finish(db: &Connection, conversation: &Conversation) -> Result<()> {
    let Conversation { trial, transcript, judgments, labels, .. } = conversation;
    let messages = &transcript.messages;
    let replies = count_replies(messages);
    let opener = messages.iter().find(|it| it.role == Role::User && !it.history);
    let opener = opener.map(|message| preview(&message.content)).unwrap_or_default();
    // RETURNING would spare a statement, but costs a temporary table.
    let mut find = db.prepare_cached("SELECT number FROM conversations WHERE id = ?")?;
    let number: i64 = find.query_row([&trial.id.0], |row| row.get(0))?;
    db.prepare_cached(
        "UPDATE conversations SET ending = ?, replies = ?, preview = ? WHERE number = ?",
    )?
    .execute(params![Word(transcript.ending), replies, opener, number])?;
    db.prepare_cached("INSERT INTO transcripts VALUES (?, ?)")?
        .execute(params![number, Json(transcript)])?;
    insert_judgments(db, number, judgments)?;
    insert_judgments(db, number, labels)?;
    note_outcome(db, number, conversation)
}

pub(crate) fn add_judgments(
    db: &Connection,
    id: &ConversationId,
    added: &[Judgment],
) -> Result<Conversation> {
    let (number, Conversation { trial, transcript, .. }) = find(db, id)?;
    insert_judgments(db, number, added)?;
    let conversation = Conversation::new(trial, transcript, standing_judgments(db, number)?);
    let conversation = with_labelled_outcome(db, number, conversation)?;
    note_outcome(db, number, &conversation)?;
    Ok(conversation)
}

/// Copies what lists filter by from the judgments to the conversation's row.
fn note_outcome(db: &Connection, number: i64, conversation: &Conversation) -> Result<()> {
    let Conversation { judgments, labels, outcome, overruled, .. } = conversation;
    let failures =
        Judgment::deciding(judgments).filter(|it| it.outcome_under(labels) != Outcome::Pass);
    let broken = failures.flat_map(|it| match &it.detail {
        Some(Detail::Principles { broken }) => broken.as_slice(),
        _ => &[],
    });
    let broken: Vec<_> = broken.collect();
    let update = "UPDATE conversations SET outcome = ?, overruled = ?, broken = ? WHERE number = ?";
    db.prepare_cached(update)?.execute(params![
        outcome.map(Word),
        overruled,
        Json(broken),
        number
    ])?;
    Ok(())
}

pub(crate) fn trial_from_row(row: &Row) -> rusqlite::Result<Trial> {
    Ok(Trial {
        id: ConversationId(row.get("id")?),
        suite_index: row.get("suite_index")?,
        suite: row.get("suite")?,
        case_index: row.get("case_index")?,
        case: row.get("case_name")?,
        persona: row.get("persona")?,
        augmenter: row.get("augmenter")?,
        lineage: lineage_from_row(row)?,
        trial: row.get("trial")?,
    })
}

pub(crate) fn lineage_from_row(row: &Row) -> rusqlite::Result<Option<Lineage>> {
    Ok(row.get::<_, Option<_>>("lineage")?.map(|Json(lineage)| lineage))
}

fn find(db: &Connection, id: &ConversationId) -> Result<(i64, Conversation)> {
    let read = |row: &Row| Ok((row.get("number")?, conversation_from_row(db, row)?));
    let found = db.query_row(&format!("{WITH_TRANSCRIPTS} WHERE id = ?"), [&id.0], read);
    found.optional()?.ok_or_else(|| StoreError::NoConversation(id.clone()))
}

pub(crate) fn conversation_from_row(db: &Connection, row: &Row) -> rusqlite::Result<Conversation> {
    let Json::<Transcript>(transcript) = row.get("transcript")?;
    let number = row.get("number")?;
    let judgments = standing_judgments(db, number)?;
    let conversation = Conversation::new(trial_from_row(row)?, transcript, judgments);
    with_labelled_outcome(db, number, conversation)
}

fn insert_judgments(db: &Connection, conversation: i64, judgments: &[Judgment]) -> Result<()> {
    let mut insert =
        db.prepare_cached("INSERT INTO judgments (conversation, judgment) VALUES (?, ?)")?;
    for judgment in judgments {
        insert.execute(params![conversation, Json(judgment)])?;
    }
    Ok(())
}

/// The judgments that no later one supersedes, each in the place of the one that it superseded.
pub(crate) fn standing_judgments(
    db: &Connection,
    conversation: i64,
) -> rusqlite::Result<Vec<Judgment>> {
    let mut standing: Vec<Judgment> = Vec::new();
    for (_, judgment) in history(db, conversation)? {
        judgment.take_place_in(&mut standing);
    }
    Ok(standing)
}

/// A conversation's judgments with their numbers, in order, but for labels that were withdrawn.
fn history(db: &Connection, conversation: i64) -> rusqlite::Result<Vec<(i64, Judgment)>> {
    let mut query = db.prepare_cached(
        "SELECT number, judgment FROM judgments
         WHERE conversation = ? AND number NOT IN withdrawals ORDER BY number",
    )?;
    query.query_map([conversation], |row| Ok((row.get(0)?, row.get::<_, Json<_>>(1)?.0)))?.collect()
}
