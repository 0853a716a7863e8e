//! Whether a change helped: `compare`, `baseline` and `history`.

mod history;
pub mod text;

use clap::{Subcommand, value_parser};
use rehearsal_app::{App, PINNED, PinnedSuite, Result, RunReference};

use crate::output::{Exit, Output, cell, table};

#[derive(Subcommand)]
pub enum Command {
    /// Tell whether a run, or a variant, is better or worse than another on the same cases
    Compare {
        /// A run's id, `latest` or a JSON report; add :NAME for a variant. Alone, it is compared
        /// with its pinned baseline
        #[arg(value_name = "BEFORE")]
        first: String,
        /// The run, report or variant to measure against BEFORE
        #[arg(value_name = "AFTER")]
        second: Option<String>,
        /// Show a conversation from each side for this many of the cases that flipped
        /// [default: 3, and none with --json]
        #[arg(long, value_name = "N")]
        transcripts: Option<usize>,
    },
    /// List, pin or unpin the runs that `run --baseline` measures against
    Baseline {
        #[command(subcommand)]
        command: Option<BaselineCommand>,
    },
    /// Show a suite's pass rate, run after run
    History {
        /// A suite's file, or a run of it
        #[arg(value_name = "SUITE|RUN")]
        source: String,
        /// Go back at most this many runs
        #[arg(long, default_value_t = 30, value_parser = value_parser!(u32).range(1..))]
        limit: u32,
    },
}

#[derive(Subcommand)]
pub enum BaselineCommand {
    /// Make a run the baseline of its suites
    Pin {
        /// A run's id, or `latest`; add :NAME for a variant
        run: String,
    },
    /// Have a run be a baseline no longer
    Unpin {
        /// A run's id, or `latest`
        run: String,
    },
}

pub fn dispatch(app: &App, output: Output, command: Command) -> Result<Exit> {
    match command {
        Command::Compare { first, second, transcripts } => {
            let (before, after) = second.as_deref().map_or((PINNED, &*first), |it| (&*first, it));
            let [before, after] = [before, after].map(RunReference::parse);
            let transcripts = transcripts.unwrap_or(if output.json { 0 } else { 3 });
            let comparison = app.compare_runs(&before, &after, transcripts)?;
            Ok(match output.print(&comparison, || text::in_full(&comparison)) {
                Exit::Passed if comparison.verdict.is_none() => Exit::NotEvaluated,
                exit => exit,
            })
        }
        Command::Baseline { command } => {
            let (heading, pins) = match command {
                None => ("BASELINE", app.baselines()?),
                Some(BaselineCommand::Pin { run }) => {
                    ("PINNED", app.pin_baseline(&RunReference::parse(&run))?)
                }
                Some(BaselineCommand::Unpin { run }) => ("UNPINNED", app.unpin_baseline(&run)?),
            };
            Ok(output.print(&pins, || pin_table(heading, &pins)))
        }
        Command::History { source, limit } => {
            let histories = app.history(&source, limit as usize)?;
            let text = || histories.iter().map(history::text).collect::<Vec<_>>().join("\n");
            Ok(output.print(&histories, text))
        }
    }
}

fn pin_table(heading: &str, pins: &[PinnedSuite]) -> String {
    if pins.is_empty() {
        return "No baseline is pinned. `rehearsal baseline pin RUN` pins one.".to_owned();
    }
    let row =
        |pin: &PinnedSuite| [pin.run.to_string(), cell(&pin.started_at), cell(&pin.suite.name)];
    table([heading, "STARTED", "SUITE"], &pins.iter().map(row).collect::<Vec<_>>())
}
