use rehearsal_core::{JudgeTestResult, RunId};
use rusqlite::{Connection, params};

use crate::columns::Json;
use crate::conversations::OF_RUN;
use crate::{Result, Store};

impl Store {
    /// A judge test can be stored only once.
    pub fn add_judge_test(&self, run: &RunId, result: &JudgeTestResult) -> Result<()> {
        self.write(|db| insert_judge_test(db, run, result))
    }

    /// The judge tests that a run has graded so far, in order.
    pub fn judge_tests(&self, run: &RunId) -> Result<Vec<JudgeTestResult>> {
        self.read(|db| {
            let mut query = db.prepare(&format!(
                "SELECT result FROM judge_tests WHERE {OF_RUN} ORDER BY suite_index, test_index"
            ))?;
            let results = query.query_map([&run.0], |row| row.get(0).map(|Json(it)| it))?;
            Ok(results.collect::<rusqlite::Result<_>>()?)
        })
    }
}

pub(crate) fn insert_judge_test(
    db: &Connection,
    run: &RunId,
    result: &JudgeTestResult,
) -> Result<()> {
    let insert = "INSERT INTO judge_tests SELECT number, ?2, ?3, ?4 FROM runs WHERE id = ?1";
    let values = params![run.0, result.suite_index, result.test_index, Json(result)];
    Ok(db.execute(insert, values).map(drop)?)
}
