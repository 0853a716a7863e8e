//! Importing files, and the flags that say how a file is to be read.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use console::style;
use rehearsal_app::{
    App, Error, FileSummary, Format, ImportRequest, ImportSummary, Mapping, ReadOptions, Result,
    TableShape,
};
use serde::Serialize;
use serde_json::json;

use crate::output::{Exit, Output, cell, counted, inert, word};
use crate::redaction::{RedactionArguments, redacted_text};
use crate::{progress, report};

#[derive(Subcommand)]
pub enum Command {
    /// Store conversations from logs, spreadsheets, other tools or an exported run
    Import(Box<Options>),
    /// Let an imported run start the programs and call the servers that it names
    Agree {
        /// A run's id, or `latest`
        run: String,
    },
}

#[derive(Args)]
pub struct Options {
    /// The files to read. Several become one run, with a suite for each
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Show what would be imported, and store nothing
    #[arg(long, visible_alias = "preview")]
    dry_run: bool,
    /// Leave out the lines that cannot be read, instead of refusing the import
    #[arg(long)]
    skip_broken: bool,
    #[command(flatten)]
    reading: ReadingFlags,
    #[command(flatten)]
    redaction: RedactionArguments,
}

#[derive(Args)]
pub struct ReadingFlags {
    /// The file's format, if it is not detected, such as openai-chat, langfuse, table or text
    #[arg(long, value_name = "NAME")]
    format: Option<Format>,
    /// The column that holds a field, such as text=Body; repeat it for several
    #[arg(long = "map", value_name = "FIELD=COLUMN")]
    columns: Vec<String>,
    /// The role of a speaker, such as Maria=assistant; repeat it for several
    #[arg(long = "speaker", value_name = "NAME=ROLE")]
    speakers: Vec<String>,
    /// The sheet of a workbook
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
}

impl ReadingFlags {
    pub fn options(self) -> Result<ReadOptions> {
        let mapping = Mapping::from_pairs(&self.columns, &self.speakers, self.sheet);
        Ok(ReadOptions { format: self.format, mapping: mapping.map_err(Error::input)? })
    }
}

/// The report of the run, with what was read.
#[derive(Serialize)]
struct Imported<'a, R> {
    #[serde(flatten)]
    report: R,
    import: &'a ImportSummary,
}

pub async fn dispatch(app: &App, output: Output, command: Command) -> Result<Exit> {
    match command {
        Command::Import(options) => import(app, output, *options).await,
        Command::Agree { run } => {
            let agreed = app.agree_to_run(&run)?;
            Ok(output.print(&json!({ "agreed": agreed }), || match agreed.is_empty() {
                true => "This run needs no consent that it lacks.".to_owned(),
                false => inert(&format!("Agreed:\n{}", agreed.join("\n"))),
            }))
        }
    }
}

async fn import(app: &App, output: Output, options: Options) -> Result<Exit> {
    let Options { files, dry_run, skip_broken, reading, redaction } = options;
    let (reading, redaction) = (reading.options()?, redaction.options());
    let request = ImportRequest { paths: files, reading, skip_broken, redaction };
    let interruption = progress::on_ctrl_c(app, App::cancel_imports);
    let summary = match dry_run {
        true => progress::follow(app.subscribe(), app.preview_import(request)).await,
        false => progress::follow(app.subscribe(), app.import(request)).await,
    }?;
    interruption.abort();
    let Some(id) = summary.run.as_ref().filter(|_| !dry_run) else {
        return Ok(match output.print(&json!({ "import": summary }), || preview(&summary)) {
            Exit::Passed if summary.refusal.is_some() => Exit::BadInput,
            printed => printed,
        });
    };
    if output.json {
        let (app, id) = (app.clone(), id.clone());
        let print = move || {
            app.stream_report(&id.0, |report| {
                output.print(&Imported { report, import: &summary }, String::new)
            })
        };
        // The import ran on such a thread, for which the allocator keeps all that it freed.
        let printed = tokio::task::spawn_blocking(print).await;
        return printed.unwrap_or_else(|crash| std::panic::resume_unwind(crash.into_panic()));
    }
    let mut text = found(&summary);
    let totals = app.run(&id.0)?.summary;
    if totals.passed + totals.failed + totals.errors > 0 {
        text += &format!("\n{}\n", report::totals(&totals));
    }
    text += &match summary.added {
        0 => format!("\nNothing is new. Read it with: rehearsal show {id} --transcripts"),
        added if summary.files.iter().all(|file| file.messages == 0) => {
            format!("\nStored {} as run {id}.", counted(added, "result"))
        }
        added => format!(
            "\nStored {} as run {id}. Judge them with: rehearsal judge {id} --criterion TEXT",
            counted(added, "conversation")
        ),
    };
    Ok(output.print(&(), || text))
}

fn preview(summary: &ImportSummary) -> String {
    let verdict = match &summary.refusal {
        Some(refusal) => format!("The import would be refused:\n{}", inert(refusal)),
        None => format!("{} would be stored.", counted(summary.added, "conversation")),
    };
    format!("{}\n{verdict}", found(summary))
}

fn found(summary: &ImportSummary) -> String {
    let mut text: String = summary.files.iter().map(|it| file(it, summary)).collect();
    text.extend(summary.notes.iter().map(|note| inert(note) + "\n"));
    text.extend(summary.redacted.iter().map(redacted_text));
    text
}

fn file(file: &FileSummary, summary: &ImportSummary) -> String {
    let mut text = format!("{}\n", style(inert(&file.path.to_string_lossy())).bold());
    text.extend(file.format.map(|_| format!("  {}\n", file.sentence)));
    text.extend(file.table.iter().map(table));
    // A refusal names the broken lines itself.
    let broken = summary.refusal.is_none().then_some((&file.broken, "Left out as broken"));
    for (left_out, how) in [(&file.skipped, "Skipped")].into_iter().chain(broken) {
        if left_out.count > 0 {
            let lines = inert(&left_out.listed(&file.path)).replace('\n', "\n    ");
            text += &format!("  {how}: {}\n    {lines}\n", left_out.count);
        }
    }
    for sample in &file.samples {
        text += &format!("\n  {}\n", style(cell(sample.name.as_deref().unwrap_or("-"))).dim());
        text.extend(sample.messages.iter().map(|it| report::conversation::message(it) + "\n"));
    }
    text
}

fn table(TableShape { sheets, columns, mapping, speakers, .. }: &TableShape) -> String {
    let used = mapping.columns.iter().filter(|(_, column)| !column.is_empty());
    let used = used.map(|(field, column)| format!("{}={}", field.as_str(), cell(column)));
    let speakers = speakers
        .iter()
        .map(|it| format!("{}={}", cell(&it.name), it.role.map_or("?", |role| role.as_str())));
    let lines: [(&str, Vec<String>); 6] = [
        ("Sheets", sheets.iter().map(|sheet| cell(sheet)).collect()),
        ("Sheet read", mapping.sheet.iter().map(|sheet| cell(sheet)).collect()),
        ("Columns", columns.iter().map(|column| cell(column)).collect()),
        ("A row for each", mapping.layout.iter().map(word).collect()),
        ("Fields (--map)", used.collect()),
        ("Speakers (--speaker)", speakers.take(20).collect()),
    ];
    let filled = lines.into_iter().filter(|(_, items)| !items.is_empty());
    filled.map(|(name, items)| format!("  {name}: {}\n", items.join(", "))).collect()
}
