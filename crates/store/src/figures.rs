//! Statistics that are kept for as long as what they were worked out from stays the same.

use std::time::Duration;

use rehearsal_core::{Run, RunStatus};
use rusqlite::{OptionalExtension, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::columns::Json;
use crate::{Result, Store, StoreError, schema};

/// The runs that have labels, as `labelled`.
const LABELLED: &str = "runs AS labelled WHERE NOT labelled.importing
    AND EXISTS (SELECT 1 FROM facets WHERE run = labelled.number AND kind = 'label')";

impl Store {
    /// What `work_out` makes of a run. It may read that run, and the labelled runs that share a
    /// criterion with it. It is not called again, by any process, until one of those changes.
    pub fn figure<T: Serialize + DeserializeOwned, E: From<StoreError>>(
        &self,
        run: &Run,
        name: &str,
        work_out: impl FnOnce() -> std::result::Result<T, E>,
    ) -> std::result::Result<T, E> {
        if run.status == RunStatus::Running {
            return work_out();
        }
        // Another release may have other formulas.
        let setting = format!("{} {:?} ", env!("CARGO_PKG_VERSION"), run.status);
        let Some((basis, kept)) = self.kept_figure(run, name, &setting)? else { return work_out() };
        if let Some(figure) = kept.and_then(|json| serde_json::from_str(&json).ok()) {
            return Ok(figure);
        }
        let figure = work_out()?;
        // A reader must neither wait for a busy database nor fail on a full disk.
        let _ = self.keep_figure(run, name, &setting, &basis, &figure);
        Ok(figure)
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
        self.read(|db| {
            let mut query = db.prepare_cached(&query)?;
            Ok(query.query_row([&run.id.0, setting, name], |row| row.try_into()).optional()?)
        })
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
        let db = self.connection();
        db.busy_timeout(Duration::ZERO)?;
        let kept = db.execute(&insert, params![run.id.0, setting, name, basis, Json(figure)]);
        db.busy_timeout(schema::PATIENCE)?;
        Ok(kept.map(drop)?)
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
