use std::path::{Path, PathBuf};

use clap::Args;
use rehearsal_app::{App, Choices, MAX_CONCURRENCY, MAX_TRIALS, PreparedRun, Result, Selection};
use rehearsal_core::ModelSpec;
use serde_json::json;

use crate::flags::{RoleFlags, up_to};
use crate::forecast::describe;
use crate::output::{Exit, Output};

/// Suites, and what to change about them for this once.
#[derive(Args)]
pub struct SuiteOptions {
    /// A suite's file. Several make one run
    #[arg(required = true, value_name = "SUITE")]
    suites: Vec<PathBuf>,
    #[command(flatten)]
    roles: RoleFlags,
    /// The model that rewrites messages for augmenters
    #[arg(long, value_name = "MODEL")]
    generator: Option<ModelSpec>,
    /// How often to play each case, in place of the suite's trials
    #[arg(long, value_name = "N", value_parser = up_to(MAX_TRIALS))]
    trials: Option<u32>,
    /// How many conversations to have in progress at once
    #[arg(long, value_name = "N", value_parser = up_to(MAX_CONCURRENCY))]
    concurrency: Option<u32>,
    /// Make every call afresh
    #[arg(long)]
    no_cache: bool,
    /// Only the cases of this name, where * stands for any text; repeat it for several
    #[arg(long = "case", value_name = "NAME")]
    cases: Vec<String>,
    /// Only the cases that failed in this run
    #[arg(long, value_name = "RUN")]
    failures_of: Option<String>,
    /// Only the Ith of N shares of the cases, counting from 1
    #[arg(long, value_name = "I/N", value_parser = shard)]
    shard: Option<(u32, u32)>,
}

impl SuiteOptions {
    fn choices(&self) -> Result<Choices> {
        Ok(Choices {
            generator: self.generator.clone(),
            trials: self.trials,
            concurrency: self.concurrency,
            no_cache: self.no_cache,
            ..self.roles.choices()?
        })
    }

    fn selection(&self) -> Selection {
        Selection {
            cases: self.cases.clone(),
            failures_of: self.failures_of.clone(),
            shard: self.shard,
        }
    }
}

fn shard(text: &str) -> Result<(u32, u32), &'static str> {
    let number = |part: &str| part.trim().parse().ok();
    let numbers = text.split_once('/').and_then(|(index, count)| number(index).zip(number(count)));
    numbers.ok_or("write it as 2/4, for the second of four shards")
}

pub fn init(app: &App, output: Output, folder: &Path, example: Option<&str>) -> Result<Exit> {
    let path = app.init(folder, example)?;
    let path = path.to_string_lossy();
    Ok(output.print(&json!({ "path": path }), || {
        format!("Wrote {path}. Try it with:\n\n  rehearsal run {path}")
    }))
}

pub async fn check(app: &App, output: Output, options: &SuiteOptions) -> Result<Exit> {
    let forecast = prepare(app, options).await?.forecast;
    Ok(output.print(&forecast, || describe(&forecast)))
}

pub async fn prepare(app: &App, options: &SuiteOptions) -> Result<PreparedRun> {
    let mut prepared = app.prepare_run(&options.suites, &options.choices()?).await?;
    app.narrow(&mut prepared, &options.selection()).await?;
    Ok(prepared)
}
