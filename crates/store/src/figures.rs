//! Statistics that are kept for as long as what they were worked out from stays the same.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, TryLockError};
use std::time::Duration;

use rehearsal_core::{Run, RunId, RunStatus};
use rusqlite::{Connection, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::columns::Json;
use crate::{Result, Store, StoreError, lock, schema};

/// The runs that have labels, as `labelled`.
const LABELLED: &str = "runs AS labelled WHERE NOT labelled.importing
    AND EXISTS (SELECT 1 FROM facets WHERE run = labelled.number AND kind = 'label')";

/// By a run and a figure's name.
pub(crate) type Turns = Mutex<HashMap<(RunId, String), Arc<Mutex<()>>>>;

impl Store {
    /// What `work_out` makes of a run. It may read that run, and the labelled runs that share a
    /// criterion with it. It is not called again, by any process, until one of those changes or
    /// `formulas`, which names the code behind it, is another.
    pub fn figure<T: Serialize + DeserializeOwned, E: From<StoreError>>(
        &self,
        run: &Run,
        name: &str,
        formulas: &str,
        work_out: impl FnOnce() -> std::result::Result<T, E>,
    ) -> std::result::Result<T, E> {
        if run.status == RunStatus::Running {
            return work_out();
        }
        // Those who ask at once wait for the first, and then find it kept.
        let key = (run.id.clone(), name.to_owned());
        let turn = lock(&self.working_out).entry(key).or_default().clone();
        let _turn = lock(&turn);
        let setting = format!("{formulas} {:?} ", run.status);
        let Some((basis, kept)) = self.kept_figure(run, name, &setting)? else { return work_out() };
        if let Some(figure) = kept.and_then(|json| serde_json::from_str(&json).ok()) {
            return Ok(figure);
        }
        let figure = work_out()?;
        // A reader must neither wait for a busy database nor fail on a full disk.
        let _ = self.keep_figure(run, name, &setting, &basis, &figure);
        Ok(figure)
    }

    /// It changes whenever a [figure](Store::figure) of the run might. A live run has none.
    pub fn figures_mark(&self, run: &Run) -> Result<Option<String>> {
        if run.status == RunStatus::Running {
            return Ok(None);
        }
        let query = format!("{} SELECT basis FROM present", with_present_basis());
        self.read_row(&query, [&run.id.0, &format!("{} ", run.id)], |row| row.get(0))
    }

    /// It changes whenever [`Store::each_labelled`] would show anything else.
    pub fn labels_mark(&self) -> Result<String> {
        let query = format!(
            "SELECT ifnull(group_concat(revision ORDER BY labelled.number), '') FROM {LABELLED}"
        );
        self.read(|db| Ok(db.prepare_cached(&query)?.query_row([], |row| row.get(0))?))
    }

    /// The present basis, and the figure if it rests on that. Nothing if the run is gone.
    fn kept_figure(
        &self,
        run: &Run,
        name: &str,
        setting: &str,
    ) -> Result<Option<(String, Option<String>)>> {
        let query = format!(
            "{} SELECT present.basis, figure FROM present
             LEFT JOIN figures ON run = number AND name = ?3 AND figures.basis = present.basis",
            with_present_basis()
        );
        self.read_row(&query, [&run.id.0, setting, name], |row| row.try_into())
    }

    /// Keeps nothing if the basis changed while the figure was being worked out.
    fn keep_figure(
        &self,
        run: &Run,
        name: &str,
        setting: &str,
        basis: &str,
        figure: &impl Serialize,
    ) -> Result<()> {
        let insert = format!(
            "{} INSERT OR REPLACE INTO figures
             SELECT number, ?3, basis, ?5 FROM present WHERE basis = ?4",
            with_present_basis()
        );
        let db = self.idle_connection().ok_or(StoreError::InUse)?;
        db.busy_timeout(Duration::ZERO)?;
        let kept = db.execute(&insert, params![run.id.0, setting, name, basis, Json(figure)]);
        db.busy_timeout(schema::PATIENCE)?;
        Ok(kept.map(drop)?)
    }

    /// A label is stored within this time, but a deletion or an import is not waited for.
    fn idle_connection(&self) -> Option<MutexGuard<'_, Connection>> {
        (0..20).find_map(|_| match self.connection.try_lock() {
            Ok(connection) => Some(connection),
            Err(TryLockError::Poisoned(sound)) => Some(sound.into_inner()),
            Err(TryLockError::WouldBlock) => {
                std::thread::sleep(Duration::from_millis(5));
                None
            }
        })
    }
}

/// Names `present` the number and the basis of the run whose id is `?1`, in the setting `?2`.
fn with_present_basis() -> String {
    format!(
        "WITH present AS MATERIALIZED (
             SELECT runs.number, ?2 || runs.revision || ' ' || (
                 SELECT ifnull(group_concat(labelled.revision ORDER BY labelled.number), '')
                 FROM {LABELLED} AND EXISTS (
                     SELECT 1 FROM facets AS theirs CROSS JOIN facets AS ours
                     WHERE theirs.run = labelled.number AND theirs.kind = 'criterion'
                       AND (ours.run, ours.kind, ours.name) = (runs.number, 'criterion', theirs.name))
             ) AS basis
             FROM runs WHERE runs.id = ?1)"
    )
}
