//! Teaching a judge, and the files of taught judges.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use rehearsal_app::{App, Result, TaughtJudges, Teaching, TeachingRequest};
use rehearsal_core::ModelSpec;
use serde_json::json;

use crate::output::{Exit, Output, cell, counted, inert, interval, note, percent, table};
use crate::{forecast, progress};

#[derive(Subcommand)]
pub enum Command {
    /// Fit a local judge to labels, for use as taught:NAME
    Teach(Box<Options>),
    /// List, share and remove taught judges
    Taught {
        #[command(subcommand)]
        command: Option<FileCommand>,
    },
}

#[derive(Args)]
pub struct Options {
    /// A file of labelled conversations, a run's id, or `latest`
    #[arg(value_name = "FILE|RUN")]
    source: String,
    /// What follows `taught:`. A judge that has this name is replaced
    #[arg(long)]
    name: String,
    /// The local model to teach. By default your default judge, if it is local, or smollm3-3b
    #[arg(long, value_name = "MODEL")]
    judge: Option<ModelSpec>,
    /// Teach only this criterion, which is also that of a file's lines that give none
    #[arg(long = "criterion", value_name = "TEXT")]
    criteria: Vec<String>,
    /// Take this judge's verdicts in the run as labels, wherever people gave none
    #[arg(long = "from", value_name = "JUDGE")]
    teacher: Option<String>,
    #[command(flatten)]
    reading: crate::import::ReadingFlags,
}

#[derive(Subcommand)]
pub enum FileCommand {
    /// List the judges on this computer, with their accuracy
    List,
    /// Keep a judge that someone shared
    Add {
        /// A file that `taught export` wrote
        file: PathBuf,
        /// What to call it, if not by its file's name
        #[arg(long)]
        name: Option<String>,
    },
    /// Write a judge to a file, to share it
    Export {
        /// A name from `taught list`
        name: String,
        /// The file to write
        #[arg(long, short, value_name = "PATH")]
        output: PathBuf,
    },
    /// Delete a judge. Its verdicts and its labels stay
    Remove {
        /// A name from `taught list`
        name: String,
    },
}

pub async fn dispatch(app: &App, output: Output, command: Command) -> Result<Exit> {
    let command = match command {
        Command::Teach(options) => return teach(app, output, *options).await,
        Command::Taught { command } => command.unwrap_or(FileCommand::List),
    };
    Ok(match command {
        FileCommand::List => {
            let all = app.taught_judges()?;
            all.problems.iter().for_each(|problem| note(&inert(problem)));
            output.print(&all, || list(&all))
        }
        FileCommand::Add { file, name } => {
            let added = app.add_taught_judge(&file, name.as_deref())?;
            output.print(&added, || inert(&format!("Added. {}", added.summary)))
        }
        FileCommand::Export { name, output: path } => {
            app.export_taught_judge(&name, &path)?;
            let path = path.to_string_lossy();
            output.print(&json!({ "path": path }), || format!("Wrote {}", inert(&path)))
        }
        FileCommand::Remove { name } => {
            app.remove_taught_judge(&name)?;
            output.print(&json!({ "removed": name }), || format!("Removed {}.", inert(&name)))
        }
    })
}

async fn teach(app: &App, output: Output, options: Options) -> Result<Exit> {
    let Options { source, name, judge, criteria, teacher, reading } = options;
    let reading = reading.options()?;
    let request = TeachingRequest { source, reading, name, judge, criteria, teacher };
    let prepared = app.prepare_teaching(&request).await?;
    let labels = counted(prepared.passes + prepared.fails, "label");
    note(&inert(&format!("Teaching {} from {labels}", prepared.judge)));
    if prepared.replaces {
        note("The judge that has this name will be replaced. Ctrl-C keeps it.");
    }
    note(forecast::describe_reach(&prepared.forecast).trim_end());
    progress::on_ctrl_c(app, move |app| app.cancel_teaching(&request.name));
    let teaching = progress::follow(app.subscribe(), app.teach(prepared)).await?;
    Ok(output.print(&teaching, || describe(&teaching)))
}

fn describe(Teaching { judge, notes, suggestions }: &Teaching) -> String {
    let mut text = inert(&judge.summary) + "\n";
    text.extend(notes.iter().map(|line| inert(line) + "\n"));
    if judge.assessment.depth < 100 {
        text += &format!("A verdict runs {}% of the model's layers.\n", judge.assessment.depth);
    }
    if !suggestions.is_empty() {
        let rows = suggestions.iter().map(|it| {
            let id = it.item.as_ref().map_or("-".to_owned(), |item| item.conversation.to_string());
            [cell(&it.case), cell(&it.criterion), percent(it.probability), id]
        });
        let header = ["CASE", "CRITERION", "LIKELY TO PASS", "CONVERSATION"];
        text += &format!("\nLabel these next:\n{}", table(header, &Vec::from_iter(rows)));
    }
    let saved =
        format!("\nSaved as {}. Use it with --judge taught:{}", judge.path.display(), judge.name);
    text + &inert(&saved)
}

fn list(all: &TaughtJudges) -> String {
    if all.judges.is_empty() {
        return "There are no taught judges. `rehearsal teach` makes one from labels.".to_owned();
    }
    let rows = all.judges.iter().map(|judge| {
        let measured = &judge.assessment;
        let teacher =
            measured.teacher.as_ref().map(|it| format!(" ({} from {it})", measured.from_teacher));
        [
            inert(&format!("taught:{}", judge.name)),
            cell(&judge.model) + if measured.helps { "" } else { " (plain)" },
            inert(&format!("{}{}", measured.passes + measured.fails, teacher.unwrap_or_default())),
            percent(measured.accuracy),
            interval(Some(measured.interval)),
            cell(&judge.criteria.join(" ")),
        ]
    });
    table(["JUDGE", "MODEL", "LABELS", "ACCURACY", "INTERVAL", "CRITERIA"], &Vec::from_iter(rows))
}
