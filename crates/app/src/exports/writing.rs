//! Gathers what each format needs of a run, and hands it to the format's writer.

use std::collections::{BTreeSet, HashSet};
use std::iter::once;

use rehearsal_core::{Check, Outcome, Plan, Run, RunStatus};
use rehearsal_formats::autochain;
use rehearsal_formats::export::{Notes, Overview, Played, csv, html, json, junit, markdown, xlsx};
use rehearsal_store::{RunReading, Stub};

use super::feed::Feed;
use super::{Deliver, ExportFormat, file_stem, unwritten};
use crate::archive::Record;
use crate::{App, Redactor, Result, RunComparison};

pub(super) struct Job<'a> {
    app: &'a App,
    run: Run,
    baseline: Option<RunComparison>,
    reading: &'a RunReading<'a>,
    stubs: Vec<Stub>,
    feed: Feed<'a>,
}

impl<'a> Job<'a> {
    pub fn new(
        app: &'a App,
        run: Run,
        baseline: Option<RunComparison>,
        reading: &'a RunReading<'a>,
        redactor: Option<&'a mut Redactor>,
    ) -> Result<Self> {
        Ok(Self {
            app,
            run,
            baseline,
            reading,
            stubs: reading.stubs()?,
            feed: Feed::new(reading, redactor),
        })
    }

    pub fn write(mut self, format: ExportFormat, deliver: Deliver) -> Result<Notes> {
        let name = format!("{}.{}", self.run.id, format.extension());
        let quietly = |()| Notes::new();
        match format {
            ExportFormat::Json => self.json(name, deliver),
            ExportFormat::Autochain => self.autochain(deliver),
            ExportFormat::Jsonl => {
                self.feed.start(self.stubs, None::<String>)?;
                deliver(name, &mut |out| json::write_lines(&mut self.feed, out).map(quietly))
            }
            ExportFormat::Csv => {
                self.feed.start(self.stubs, None::<String>)?;
                deliver(name, &mut |out| csv::write(&mut self.feed, out))
            }
            ExportFormat::Xlsx => {
                let (overview, mut feed) = self.with_overview()?;
                deliver(name, &mut |out| xlsx::write(&overview, &mut feed, xlsx::MOST_ROWS, out))
            }
            ExportFormat::Junit => {
                self.stubs.sort_by_key(|stub| stub.suite_index);
                let (overview, mut feed) = self.with_overview()?;
                deliver(name, &mut |out| junit::write(&overview, &mut feed, out).map(quietly))
            }
            ExportFormat::Html => {
                self.stubs.sort_by_key(gravity);
                let (overview, mut feed) = self.with_overview()?;
                deliver(name, &mut |out| html::write(&overview, &mut feed, out).map(quietly))
            }
            ExportFormat::Markdown => {
                let (mut overview, mut feed) = (self.overview()?, self.feed);
                self.stubs.sort_by_key(gravity);
                self.stubs.truncate(markdown::MOST_PROBLEMS);
                feed.start(self.stubs, overview.texts())?;
                deliver(name, &mut |out| markdown::write(&overview, &mut feed, out).map(quietly))
            }
        }
    }

    fn json(self, name: String, deliver: Deliver) -> Result<Notes> {
        let Self { app, run, baseline, reading, stubs, mut feed } = self;
        let (tallies, trials) = (reading.tallies()?, reading.trials()?);
        if !feed.redacts() {
            feed.start(stubs, None::<String>)?;
            let mut report = app.report_of(run, tallies, trials, json::List::of(&mut feed))?;
            baseline.into_iter().for_each(|baseline| report.hold_to(baseline));
            return deliver(name, &mut |out| json::write(&report, out).map(|()| Notes::new()));
        }
        // As plain JSON, no field that a report has or gains can escape redaction.
        let mut report = app.report_of(run, tallies, trials, ())?;
        baseline.into_iter().for_each(|baseline| report.hold_to(baseline));
        // A difference cuts a text into pieces, in which a number or a name would not be found.
        report
            .variants
            .iter_mut()
            .chain(&mut report.baseline)
            .for_each(|it| it.plan_changes.clear());
        let head = serde_json::to_value(report);
        let mut head = Record(head.map_err(unwritten)?);
        feed.start(stubs, &mut head)?;
        let fields = head.0.as_object_mut().map(std::mem::take).unwrap_or_default();
        let report = json::Filled(fields, json::List::of(&mut feed));
        deliver(name, &mut |out| json::write(&report, out).map(|()| Notes::new()))
    }

    fn autochain(mut self, deliver: Deliver) -> Result<Notes> {
        let mut taken = HashSet::new();
        for (mut plan, index) in self.app.store().plans(&self.run.id)?.into_iter().zip(0..) {
            let own = self.stubs.iter().copied().filter(|stub| stub.suite_index == index);
            self.feed.start(own.collect(), autochain_texts(&mut plan))?;
            deliver(file_stem(&plan.name, &mut taken) + ".jsonl", &mut |out| {
                for conversation in &mut self.feed {
                    out.write_all(autochain::write(&plan, once(&conversation?))?.as_bytes())?;
                }
                Ok(Notes::new())
            })?;
        }
        Ok(Notes::new())
    }

    fn with_overview(mut self) -> Result<(Overview, Feed<'a>)> {
        let mut overview = self.overview()?;
        self.feed.start(self.stubs, overview.texts())?;
        Ok((overview, self.feed))
    }

    fn overview(&self) -> Result<Overview> {
        let (tallies, trials) = (self.reading.tallies()?, self.reading.trials()?);
        let (view, findings) = self.app.assess(self.run.clone(), &tallies, &trials)?;
        drop(trials);
        let variants = self.app.compare_variants(&self.run.id.0)?;
        let comparisons = || self.baseline.iter().chain(&variants);
        let is_finished = self.run.status == RunStatus::Finished;
        let mut played = vec![Played::default(); self.run.suites.len()];
        for stub in &self.stubs {
            played[stub.suite_index as usize].count(stub.outcome);
        }
        let (corrected, mut notes) = view.trust.map_or_else(Default::default, |trust| {
            (trust.corrected, trust.notes.into_iter().chain(trust.spot_check).collect::<Vec<_>>())
        });
        notes.extend(findings.labels_left_out.into_iter().flat_map(|left_out| left_out.notes));
        notes.extend(findings.cascades.into_iter().flatten().map(|cascade| cascade.sentence));
        notes.extend(comparisons().flat_map(|it| it.warnings.clone()).collect::<BTreeSet<_>>());
        if self.feed.redacts() {
            notes.push("Personal details were replaced with placeholders; some may remain.".into());
        }
        Ok(Overview {
            run: view.run,
            summary: view.summary,
            conclusion: self
                .baseline
                .as_ref()
                .map_or(view.conclusion, |it| it.conclusion(is_finished)),
            awaiting_judgment: view.awaiting_judgment,
            breakdown: findings.breakdown,
            agreement: findings.agreement.unwrap_or_default(),
            test_agreement: findings.judge_tests.map(|tests| tests.agreement).unwrap_or_default(),
            comparisons: comparisons().map(|it| it.sentence.clone()).collect(),
            corrected,
            realism: self.app.realism_of(&self.run, None)?,
            notes,
            played,
        })
    }
}

/// A reader wants the failures first, and then the errors.
fn gravity(stub: &Stub) -> u8 {
    match stub.outcome {
        Some(Outcome::Fail) => 0,
        Some(Outcome::Error) => 1,
        Some(Outcome::Pass) | None => 2,
    }
}

/// What AutoChain's files take from a plan.
fn autochain_texts(plan: &mut Plan) -> Vec<&mut String> {
    let checks = plan.cases.iter_mut().flat_map(|case| &mut case.checks);
    let outcomes = checks.filter_map(|check| match check {
        Check::OutcomeRating { outcome: text, .. } | Check::ExpectedOutcome { text } => Some(text),
        _ => None,
    });
    once(&mut plan.name).chain(outcomes).collect()
}
