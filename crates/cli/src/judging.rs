//! Grading conversations that are already there: with judges, or from their stored grades.

use std::path::PathBuf;

use clap::Args;
use rehearsal_app::{App, JudgeComparison, JudgingRequest, Rescoring, Result};
use rehearsal_core::Formula;

use crate::flags::one_of;
use crate::forecast;
use crate::judges::JudgeFlags;
use crate::output::{Exit, Output, counted, note};
use crate::runs::{conclude, follow};

#[derive(Args)]
pub struct JudgeOptions {
    /// A file of conversations, a run's id, or `latest`
    #[arg(value_name = "FILE|RUN")]
    source: String,
    #[command(flatten)]
    judges: JudgeFlags,
    /// A statement that must hold; repeat it for several
    #[arg(long = "criterion", value_name = "TEXT")]
    criteria: Vec<String>,
    /// Grade how well each reply keeps to this role
    #[arg(long, value_name = "TEXT")]
    role: Option<String>,
    /// Add knowledge_retention, goal_achievement, flow, repetition, failure_handling or
    /// task_success; repeat it for several
    #[arg(long = "metric", value_name = "NAME")]
    metrics: Vec<String>,
    /// Use this suite's judge, and the checks that it has for every case
    #[arg(long, value_name = "FILE")]
    suite: Option<PathBuf>,
    /// Grade only the checks on which a judge failed
    #[arg(long)]
    only_errors: bool,
    /// Grade only the conversations that have a label
    #[arg(long, alias = "only-labeled")]
    only_labelled: bool,
    /// Have a local judge explain its passes too
    #[arg(long)]
    explain: bool,
    #[command(flatten)]
    reading: crate::import::ReadingFlags,
}

impl JudgeOptions {
    pub fn request(self) -> Result<JudgingRequest> {
        Ok(JudgingRequest {
            source: self.source,
            reading: self.reading.options()?,
            judges: self.judges.all()?,
            criteria: self.criteria,
            role: self.role,
            metrics: self.metrics,
            suite: self.suite,
            only_errors: self.only_errors,
            only_labelled: self.only_labelled,
            explain: self.explain,
        })
    }
}

#[derive(Args)]
#[group(required = true)]
pub struct RescoreOptions {
    /// The lowest score that passes, from 0 to 1
    #[arg(long, value_name = "X")]
    threshold: Option<f64>,
    /// From 0.1 to 1. Lower is harsher with power_mean, but kinder with softmax
    #[arg(long, value_name = "T")]
    temperature: Option<f64>,
    /// How the grades become one score
    #[arg(long, ignore_case = true, value_parser = one_of::<Formula>(&["power_mean", "softmax"]))]
    formula: Option<Formula>,
}

impl From<RescoreOptions> for Rescoring {
    fn from(RescoreOptions { threshold, temperature, formula }: RescoreOptions) -> Self {
        Self { threshold, temperature, formula }
    }
}

pub async fn judge(app: &App, output: Output, request: &JudgingRequest) -> Result<Exit> {
    let prepared = app.prepare_judging(request).await?;
    note(&format!("Judging {}", counted(prepared.forecast.conversations, "conversation")));
    note(&forecast::describe_calls(&prepared.forecast));
    let events = app.subscribe();
    let report = follow(app, output, events, app.start_judging(prepared)?).await?;
    let comparison = (!output.json).then(|| app.compare_judges(&report.run.0, 0)).transpose()?;
    let is_telling =
        |it: &JudgeComparison| it.overall.judges.len() > 1 || report.findings.agreement.is_some();
    Ok(conclude(output, &report, comparison.filter(is_telling).as_ref()))
}

pub fn rescore(app: &App, output: Output, run: &str, rescoring: Rescoring) -> Result<Exit> {
    let id = app.run(run)?.run.id;
    let rescored = app.rescore(&id.0, rescoring)?;
    let graded = counted(rescored.graded, "conversation");
    note(&format!("Scored {graded} again; the outcome changed for {}.", rescored.changed));
    Ok(conclude(output, &app.report(&id.0)?, None))
}
