//! Labelling, and files of labels.

mod review;

use std::path::{Path, PathBuf};

use clap::{Subcommand, ValueEnum};
use rehearsal_app::{App, ImportedLabels, LabelFormat, Result};
use serde_json::json;

use crate::output::{Exit, Output, counted, inert, note};

#[derive(Subcommand)]
pub enum Command {
    /// Label a run's conversations by your own criteria, or to check its judge and overrule it
    Review(review::Options),
    /// Export or import labels, so that several reviewers' labels merge
    #[command(subcommand)]
    Labels(FileCommand),
}

#[derive(Subcommand)]
pub enum FileCommand {
    /// Write a run's labels
    Export {
        /// A run's id, or `latest`
        run: String,
        /// By default it follows the output's name, and is otherwise jsonl
        #[arg(long, ignore_case = true)]
        format: Option<Format>,
        /// A file, in place of standard output
        #[arg(long, short, value_name = "PATH")]
        output: Option<PathBuf>,
        /// Only this reviewer's labels
        #[arg(long, value_name = "NAME")]
        reviewer: Option<String>,
    },
    /// Add the labels of JSONL, CSV or XLSX files to a run, all of them or none
    Import {
        /// A run's id, or `latest`
        run: String,
        /// Files of labels, such as `labels export` writes
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        /// The reviewer of the rows that name none
        #[arg(long, value_name = "NAME")]
        reviewer: Option<String>,
    },
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    Jsonl,
    Csv,
}

pub async fn dispatch(app: &App, output: Output, command: Command) -> Result<Exit> {
    match command {
        Command::Review(options) => {
            tokio::task::block_in_place(|| review::review(app, output, options))
        }
        Command::Labels(FileCommand::Export { run, format, output: path, reviewer }) => {
            export(app, output, &run, format, path.as_deref(), reviewer.as_deref())
        }
        Command::Labels(FileCommand::Import { run, files, reviewer }) => {
            let imported = app.import_labels(&run, &files, reviewer.as_deref())?;
            Ok(output.print(&imported, || describe(&imported)))
        }
    }
}

fn export(
    app: &App,
    output: Output,
    run: &str,
    format: Option<Format>,
    path: Option<&Path>,
    reviewer: Option<&str>,
) -> Result<Exit> {
    let format = match format {
        Some(Format::Jsonl) => LabelFormat::Jsonl,
        Some(Format::Csv) => LabelFormat::Csv,
        None => path.map_or(LabelFormat::Jsonl, LabelFormat::of),
    };
    let rows = app.labels(run, reviewer)?;
    if rows.is_empty() {
        note("There are no labels to export; `rehearsal review RUN` gives some.");
    }
    let Some(path) = path else {
        let text = format.text(&rows)?;
        return Ok(output.print(&rows, || text));
    };
    format.save(&rows, path)?;
    let (name, count) = (path.to_string_lossy(), rows.len() as u64);
    let text = || inert(&format!("Wrote {} to {name}", counted(count, "label")));
    Ok(output.print(&json!({ "files": [&name], "labels": count }), text))
}

fn describe(imported: &ImportedLabels) -> String {
    let ImportedLabels { run, added, unchanged, outdated, unlabelled, reviewers } = imported;
    let mut lines = vec![format!("Added {} to run {run}.", counted(*added, "label"))];
    if !reviewers.is_empty() {
        lines.push(format!("Reviewers: {}", inert(&reviewers.join(", "))));
    }
    let left_out = [
        ("Already there", unchanged),
        ("Older than the reviewer's own label", outdated),
        ("Rows with no label", unlabelled),
    ];
    let left_out = left_out.iter().filter(|(_, count)| **count > 0);
    lines.extend(left_out.map(|(why, count)| format!("{why}: {count}")));
    lines.join("\n")
}
