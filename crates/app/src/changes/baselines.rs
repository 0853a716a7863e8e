//! The runs that later ones are measured against, and the gate that fails only on a regression.

use std::path::Path;

use rehearsal_core::{Run, RunId, RunStatus, SuiteSetup};
use rehearsal_report::{Contender, RunComparison};
use serde::Serialize;
use ts_rs::TS;

use super::{PINNED, RunReference, Side};
use crate::{App, Error, ErrorCode, Event, PreparedRun, Report, Result};

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct PinnedSuite {
    pub run: RunId,
    pub started_at: String,
    pub suite_index: u32,
    pub suite: SuiteSetup,
}

/// Read before a run starts, so that a bad one costs no call, and `latest` is not the run itself.
pub struct Baseline(Side);

impl App {
    /// Makes a run the baseline of each of its suites, in place of any other.
    pub fn pin_baseline(&self, reference: &RunReference) -> Result<Vec<PinnedSuite>> {
        if reference.is_file() {
            let cure = "import it first, or compare with the file (command line: `run --baseline`)";
            return Err(Error::input(format!("only a stored run can be pinned; {cure}")));
        }
        let run = self.store().find_run(&reference.source)?;
        crate::branching::require_no_branch(&run)?;
        if run.status != RunStatus::Finished {
            let message = format!("run {} is not finished; pin it when it is", run.id);
            return Err(Error::new(ErrorCode::Conflict, message));
        }
        let new: Vec<_> =
            reference.positions(&run)?.into_iter().map(|at| pinned(&run, at)).collect();
        let tallies = self.store().tallies(&run.id)?;
        let mut own =
            tallies.iter().filter(|it| new.iter().any(|pin| pin.suite_index == it.suite_index));
        if own.all(|tally| tally.passed + tally.failed == 0) {
            let cure = "pin one in which conversations passed or failed";
            return Err(Error::input(format!(
                "run {} has no verdict to compare with; {cure}",
                run.id
            )));
        }
        let mut old = self.baselines()?;
        old.retain(|old| {
            new.iter().any(|new| is_same_suite(&old.suite, new.suite.suite_name(), &new.suite.path))
        });
        self.replace_pins(&old, &new)?;
        Ok(new)
    }

    /// `name` is a run's id, or `latest`.
    pub fn unpin_baseline(&self, name: &str) -> Result<Vec<PinnedSuite>> {
        let id = self.store().find_run(name)?.id;
        let mut old = self.baselines()?;
        old.retain(|pin| pin.run == id);
        if old.is_empty() {
            let message = format!(
                "run {id} is no baseline; choose one that is (command line: `rehearsal baseline`)"
            );
            return Err(Error::new(ErrorCode::NotFound, message));
        }
        self.replace_pins(&old, &[])?;
        Ok(old)
    }

    pub fn baselines(&self) -> Result<Vec<PinnedSuite>> {
        let describe =
            |(id, at): (RunId, u32)| Ok(pinned(&self.store().find_run(&id.0)?, at as usize));
        self.store().pins()?.into_iter().map(describe).collect()
    }

    /// How a finished run does against its suites' pinned baselines, if any has one.
    pub fn against_baseline(&self, id: &RunId) -> Result<Option<RunComparison>> {
        let run = self.store().find_run(&id.0)?;
        let is_whole = run.status == RunStatus::Finished
            && run.suites.iter().all(|suite| suite.branch.is_none());
        if !is_whole || self.pins_of(&run.suites)?.is_empty() {
            return Ok(None);
        }
        self.compare_runs(&RunReference::parse(PINNED), &RunReference::of(id), 0).map(Some)
    }

    pub fn prepare_baseline(
        &self,
        reference: &RunReference,
        run: &PreparedRun,
    ) -> Result<Baseline> {
        if !reference.is_file()
            && let Ok(stored) = self.store().find_run(&reference.source)
        {
            crate::branching::require_no_branch(&stored)?;
        }
        self.side(reference, &run.setups).map(Baseline)
    }

    /// Adds the comparison to the report, whose conclusion then rests on it and not on the suites'
    /// lowest pass rates.
    pub fn hold_to_baseline(&self, report: &mut Report, baseline: &Baseline) -> Result<()> {
        let this = self.side(&RunReference::of(&report.run), &[])?;
        report.hold_to(self.compare_sides(&baseline.0, &this, 0)?);
        Ok(())
    }

    /// Each suite's baseline may be of another run. A suite that has none is compared with nothing.
    pub(super) fn pinned_for(&self, setups: &[SuiteSetup]) -> Result<Contender> {
        let pins = self.pins_of(setups)?;
        let mut suites = Vec::new();
        for pin in &pins {
            let run = self.store().find_run(&pin.run.0)?;
            suites.extend(self.played_suites(&run)?.into_iter().nth(pin.suite_index as usize));
        }
        let name = match &pins[..] {
            [] => {
                let suite = setups.first().map_or("the suite", SuiteSetup::suite_name);
                let cure = "name a run or a JSON report, or pin a run \
                     (command line: `rehearsal baseline pin RUN`)";
                let message = format!("{suite} has no pinned baseline; {cure}");
                return Err(Error::new(ErrorCode::NotFound, message));
            }
            [first, others @ ..] if others.iter().all(|it| it.run == first.run) => {
                format!("the baseline (run {})", first.run)
            }
            _ => "the baseline".to_owned(),
        };
        Ok(Contender { name, suites })
    }

    fn pins_of(&self, setups: &[SuiteSetup]) -> Result<Vec<PinnedSuite>> {
        let mut pins = self.baselines()?;
        pins.retain(|pin| {
            setups.iter().any(|it| is_same_suite(&pin.suite, it.suite_name(), &it.path))
        });
        Ok(pins)
    }

    fn replace_pins(&self, old: &[PinnedSuite], new: &[PinnedSuite]) -> Result<()> {
        let [old, new] = [old, new].map(|pins| {
            pins.iter().map(|pin| (pin.run.clone(), pin.suite_index)).collect::<Vec<_>>()
        });
        self.store().replace_pins(&old, &new)?;
        self.emit(Event::RunsChanged);
        Ok(())
    }
}

impl<C> Report<C> {
    pub(crate) fn hold_to(&mut self, baseline: RunComparison) {
        self.view.conclusion = baseline.conclusion(self.view.run.status == RunStatus::Finished);
        self.baseline = Some(baseline);
    }
}

fn pinned(run: &Run, at: usize) -> PinnedSuite {
    PinnedSuite {
        run: run.id.clone(),
        started_at: run.started_at.clone(),
        suite_index: at as u32,
        suite: run.suites[at].clone(),
    }
}

/// A suite is known by its path. One whose file has moved, or is on another computer, is known by
/// its name, which two suites that both exist may share.
pub(super) fn is_same_suite(suite: &SuiteSetup, name: &str, path: &str) -> bool {
    let both_exist = || Path::new(&suite.path).exists() && Path::new(path).exists();
    let are_one_file =
        || Path::new(&suite.path).canonicalize().ok() == Path::new(path).canonicalize().ok();
    suite.path == path || (suite.suite_name() == name && (!both_exist() || are_one_file()))
}
