//! Judges side by side.

use clap::Subcommand;
use rehearsal_app::{App, Result};

use crate::output::{Exit, Output};
use crate::report;

#[derive(Subcommand)]
pub enum Command {
    /// Compare a run's judges with people's labels and with each other
    Judges {
        /// A run's id, or `latest`
        run: String,
        /// How many disagreements to list [default: 10, and all with --json]
        #[arg(long, value_name = "N")]
        disagreements: Option<usize>,
    },
}

pub async fn dispatch(app: &App, output: Output, command: Command) -> Result<Exit> {
    let Command::Judges { run, disagreements } = command;
    let usual = if output.json { usize::MAX } else { 10 };
    let comparison = app.compare_judges(&run, disagreements.unwrap_or(usual))?;
    Ok(output.print(&comparison, || report::judges::in_full(&comparison)))
}
