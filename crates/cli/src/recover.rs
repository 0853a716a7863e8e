//! `recover`, which opens no `App`, since it is the cure for a data folder that does not open.

use std::path::PathBuf;

use clap::{ArgGroup, Args, ValueEnum};
use indicatif::DecimalBytes;
use rehearsal_app::{
    App, AutomaticBackup, Config, DataFile, Diagnosis, FileFaultKind, Recovery, Remedy, Result,
};
use serde_json::json;

use crate::output::{Exit, Output, inert};

const REMEDIES: &str = "
Choose a way to recover. Each keeps the damaged file, under a new name.
  rehearsal recover --salvage        keeps what can still be read
  rehearsal recover --restore FILE   takes it from a backup
  rehearsal recover --afresh         starts with an empty one
";

#[derive(Args)]
#[command(group(ArgGroup::new("remedy").args(["salvage", "restore", "afresh"])))]
pub struct Options {
    /// Keep what can still be read
    #[arg(long)]
    salvage: bool,
    /// Take what is damaged from this backup
    #[arg(long, value_name = "FILE")]
    restore: Option<PathBuf>,
    /// Start with an empty database, or the default settings
    #[arg(long)]
    afresh: bool,
    /// Recover only this, if both are damaged
    #[arg(long, value_name = "WHAT", requires = "remedy")]
    only: Option<Only>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Only {
    Database,
    Settings,
}

pub fn recover(config: &Config, output: Output, options: &Options) -> Result<Exit> {
    let remedy = match &options.restore {
        Some(backup) => Remedy::Restore { backup: backup.clone() },
        None if options.salvage => Remedy::Salvage,
        None if options.afresh => Remedy::Afresh,
        None => return Ok(diagnose(config, output)),
    };
    let only = options.only.map(|only| match only {
        Only::Database => DataFile::Database,
        Only::Settings => DataFile::Settings,
    });
    let recovered = App::recover_unopened(config, only, &remedy)?;
    let line = |Recovery { summary, set_aside, .. }: &Recovery| {
        inert(&format!("{summary}\nThe damaged file is kept as {}.\n", set_aside.display()))
    };
    Ok(output.print(&json!({ "recovered": recovered }), || recovered.iter().map(line).collect()))
}

fn diagnose(config: &Config, output: Output) -> Exit {
    let diagnosis = App::diagnose(config);
    match output.print(&diagnosis, || inert(&text(&diagnosis))) {
        Exit::Passed if !diagnosis.faults.is_empty() => Exit::Failed,
        exit => exit,
    }
}

fn text(Diagnosis { faults, backups }: &Diagnosis) -> String {
    if faults.is_empty() {
        return "Neither the database nor the settings are damaged.".to_owned();
    }
    let mut lines: Vec<_> = faults.iter().map(|fault| fault.message.clone()).collect();
    if faults.iter().any(|fault| fault.kind == FileFaultKind::Damaged) {
        lines.push(REMEDIES.to_owned());
        lines.extend(backups.iter().map(|AutomaticBackup { path, bytes, made_at, .. }| {
            format!("Automatic backup: {} ({made_at}, {})", path.display(), DecimalBytes(*bytes))
        }));
    }
    lines.join("\n")
}
