//! Judges side by side.

use std::path::PathBuf;

use clap::Subcommand;
use rehearsal_app::{App, Result};

use crate::output::{Exit, Output, note};
use crate::{export, report};

#[derive(Subcommand)]
pub enum Command {
    /// Compare a run's judges with people's labels and with each other
    Judges {
        /// A run's id, or `latest`
        run: String,
        /// How many disagreements to list [default: 10, and all with --json]
        #[arg(long, value_name = "N")]
        disagreements: Option<usize>,
        /// Save the table of judges instead, as a .csv, .xlsx or .md file
        #[arg(long, short, value_name = "PATH", conflicts_with = "disagreements")]
        output: Option<PathBuf>,
    },
}

pub async fn dispatch(app: &App, output: Output, command: Command) -> Result<Exit> {
    let Command::Judges { run, disagreements, output: file } = command;
    if let Some(file) = file {
        let exported = app.export_judges(&run, None, &file)?;
        exported.notes.iter().for_each(|line| note(line));
        return Ok(export::print_written(output, &exported));
    }
    let usual = if output.json { usize::MAX } else { 10 };
    let comparison = app.compare_judges(&run, disagreements.unwrap_or(usual))?;
    Ok(output.print(&comparison, || report::judges::in_full(&comparison)))
}
