//! A suite's pass rate, run after run.

use std::path::Path;

use rehearsal_core::{Run, RunId, RunStatus};
use rehearsal_report::Summary;
use serde::Serialize;
use ts_rs::TS;

use super::baselines::is_same_suite;
use super::{original_of, originals};
use crate::merging::is_path;
use crate::suites::{read_suite, stem};
use crate::{App, Result, files};

const RUNS_AT_ONCE: u64 = 500;

#[derive(Debug, Clone, Serialize, TS)]
pub struct SuiteHistory {
    pub suite: String,
    pub path: String,
    /// The earliest first.
    pub points: Vec<HistoryPoint>,
}

/// The suite, or one of its variants, in one run.
#[derive(Debug, Clone, Serialize, TS)]
pub struct HistoryPoint {
    pub run: RunId,
    pub started_at: String,
    pub variant: Option<String>,
    pub target: String,
    pub summary: Summary,
    pub pinned: bool,
    /// The suite's file is not as it was in the run before.
    pub edited: bool,
    /// Why its rate is not that of the whole suite's own target, if it is not.
    pub aside: Option<String>,
}

impl App {
    /// `source` is a suite's path, or a run, for each of its suites. Each history goes back
    /// `most_runs` runs.
    pub fn history(&self, source: &str, most_runs: usize) -> Result<Vec<SuiteHistory>> {
        let suites = if is_path(source) {
            let path = Path::new(source);
            let document = rehearsal_suite::document(&read_suite(path)?.text);
            let name = document.as_ref().and_then(|document| document["name"].as_str());
            vec![(
                name.map_or_else(|| stem(path), |it| it.trim().to_owned()),
                files::absolute_name(path)?,
            )]
        } else {
            let run = self.store().find_run(source)?;
            let setups = originals(&run).into_iter().map(|at| &run.suites[at]);
            setups.map(|it| (it.suite_name().to_owned(), it.path.clone())).collect()
        };
        suites.into_iter().map(|(name, path)| self.history_of(name, path, most_runs)).collect()
    }

    fn history_of(&self, suite: String, path: String, most_runs: usize) -> Result<SuiteHistory> {
        let is_it = |run: &Run, at: usize| {
            run.branch().is_none() && is_same_suite(&run.suites[at], &suite, &path)
        };
        let mut runs = Vec::new();
        for page in 0.. {
            let listed = self.store().runs(page * RUNS_AT_ONCE, RUNS_AT_ONCE)?.items;
            if listed.is_empty() || runs.len() >= most_runs {
                break;
            }
            runs.extend(
                listed.into_iter().filter(|run| (0..run.suites.len()).any(|at| is_it(run, at))),
            );
        }
        runs.truncate(most_runs);
        runs.reverse();
        // A run from another computer is stored later than it took place.
        runs.sort_by(|a, b| a.started_at.cmp(&b.started_at));

        let (pins, mut points, mut revision) = (self.store().pins()?, Vec::new(), None);
        for run in &runs {
            let tallies = self.store().summary_tallies(&run.id)?;
            let part = self.store().part(&run.id)?;
            for (at, setup) in run.suites.iter().enumerate().filter(|(at, _)| is_it(run, *at)) {
                let asides = [
                    (run.status != RunStatus::Finished, "not finished"),
                    (part.is_some(), "only some cases"),
                    (original_of(run, at) != at, "a variant"),
                ];
                let own = tallies.iter().filter(|tally| tally.suite_index as usize == at);
                points.push(HistoryPoint {
                    run: run.id.clone(),
                    started_at: run.started_at.clone(),
                    variant: setup.variant.clone(),
                    target: setup.target.clone(),
                    summary: rehearsal_report::summarise(own),
                    pinned: pins.contains(&(run.id.clone(), at as u32)),
                    edited: revision
                        .replace(&setup.revision)
                        .is_some_and(|it| *it != setup.revision),
                    aside: asides
                        .into_iter()
                        .find(|(holds, _)| *holds)
                        .map(|(_, why)| why.to_owned()),
                });
            }
        }
        Ok(SuiteHistory { suite, path, points })
    }
}
