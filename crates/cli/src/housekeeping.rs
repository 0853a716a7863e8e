//! Backing up, restoring and deleting.

use std::path::{Path, PathBuf};

use clap::{ArgGroup, Args};
use rehearsal_app::{App, Backup, Config, Error, Result, Storage};
use rehearsal_core::ConversationId;
use serde_json::{Value, json};

use crate::output::{Exit, Output, counted, inert, note};

#[derive(Args)]
pub struct BackupOptions {
    /// A ZIP file to write, or a folder for one that is named after the time
    #[arg(default_value = ".")]
    path: PathBuf,
}

#[derive(Args)]
pub struct RestoreOptions {
    /// A backup
    file: PathBuf,
    /// Only check the backup, and say what it holds
    #[arg(long)]
    check: bool,
}

#[derive(Args)]
#[command(group(ArgGroup::new("what").required(true).args(["run", "conversation", "everything", "damaged"])))]
pub struct DeleteOptions {
    /// A run's id, or `latest`
    run: Option<String>,
    /// One conversation, by the id that `search` and `show --json` give
    #[arg(long, value_name = "ID")]
    conversation: Option<String>,
    /// Every run, hunt, label and cached answer. Suites, settings, taught judges and models stay
    #[arg(long)]
    everything: bool,
    /// The damaged databases that `recover` and `restore` have set aside, and nothing else
    #[arg(long)]
    damaged: bool,
    /// Confirms --everything or --damaged
    #[arg(long)]
    yes: bool,
}

pub fn back_up(app: &App, output: Output, options: &BackupOptions) -> Result<Exit> {
    let backup = app.back_up(&options.path)?;
    let text = || format!("Backed up {} to {}.", contents(&backup), shown(&backup.path));
    Ok(output.print(&backup, text))
}

/// It opens no `App`, since it is the cure for a database that does not open.
pub fn restore(config: &Config, output: Output, options: &RestoreOptions) -> Result<Exit> {
    if options.check {
        let backup = App::check_backup(config, &options.file)?;
        let text = || format!("{} is sound, and holds {}.", shown(&backup.path), contents(&backup));
        return Ok(output.print(&backup, text));
    }
    let restored = App::restore_into(config, &options.file)?;
    restored.warnings.iter().for_each(|warning| note(&format!("warning: {}", inert(warning))));
    Ok(output.print(&restored, || {
        format!(
            "Restored {}.\nWhat was there before is in {}. The next deletion removes that file, so \
             move it elsewhere to keep it.",
            contents(&restored.backup),
            shown(&restored.replaced)
        )
    }))
}

pub fn delete(app: &App, output: Output, options: &DeleteOptions) -> Result<Exit> {
    let before = app.storage()?;
    if options.damaged {
        return delete_damaged(app, output, &before, options.yes);
    }
    let (deleted, text) = if let Some(run) = &options.run {
        let run = app.delete_run(run)?;
        (json!({ "deleted": run.id }), format!("Deleted run {} of {}.", run.id, run.name))
    } else if let Some(id) = &options.conversation {
        let id = ConversationId(id.trim().to_owned());
        let run = app.delete_conversation(&id)?.id;
        (json!({ "deleted": id, "run": run }), format!("Deleted conversation {id} of run {run}."))
    } else if options.yes {
        let runs = app.delete_everything()?;
        let text = format!("Deleted {} and the cache.", counted(runs, "run"));
        (json!({ "deleted": "everything", "runs": runs }), text)
    } else {
        let runs = counted(before.runs, "run");
        return Err(Error::input(format!(
            "this would delete {runs} and the cache for good; add --yes to go ahead"
        )));
    };
    Ok(report_deletion(output, &before, deleted, text))
}

/// Adds what went with a deletion, and where its text may still be.
pub fn report_deletion(output: Output, before: &Storage, mut deleted: Value, text: String) -> Exit {
    for copy in before.damaged_copies.iter().map(|path| shown(path)) {
        let cure = "`rehearsal delete --damaged` removes it";
        note(&format!("warning: {copy} may hold the same text; {cure}"));
    }
    deleted["damaged_copies"] = json!(names(&before.damaged_copies));
    let copies = names(&before.automatic_backups);
    deleted["removed_backups"] = json!(copies);
    let removed = copies.iter().map(|path| format!("\nRemoved the automatic backup {path}."));
    output.print(&deleted, || inert(&(text + &removed.collect::<String>())))
}

fn delete_damaged(app: &App, output: Output, before: &Storage, is_sure: bool) -> Result<Exit> {
    if !is_sure && !before.damaged_copies.is_empty() {
        return Err(Error::input(format!(
            "this would delete {} for good, with any runs that were not recovered; add --yes to \
             go ahead",
            names(&before.damaged_copies).join(", ")
        )));
    }
    let removed = if is_sure { names(&app.delete_damaged_copies()?) } else { Vec::new() };
    let text = || match removed.is_empty() {
        true => "No damaged database has been set aside.".to_owned(),
        false => inert(&format!("Deleted {}.", removed.join(", "))),
    };
    Ok(output.print(&json!({ "deleted": "damaged", "files": removed }), text))
}

fn names(paths: &[PathBuf]) -> Vec<String> {
    paths.iter().map(|path| path.to_string_lossy().into_owned()).collect()
}

fn contents(Backup { runs, suite_files, taught_judges, .. }: &Backup) -> String {
    let (suites, judges) =
        (counted(*suite_files, "suite file"), counted(*taught_judges, "taught judge"));
    format!("{}, {suites} and {judges}", counted(*runs, "run"))
}

fn shown(path: &Path) -> String {
    inert(&path.to_string_lossy())
}
