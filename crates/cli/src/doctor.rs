use clap::Args;
use console::style;
use indicatif::DecimalBytes;
use rehearsal_app::{
    App, Checkup, Config, ConnectionCheck, FileCheck, FileState, FolderCheck, KeyState,
};

use crate::output::{Exit, Output, counted, inert};

#[derive(Args)]
pub struct Options {
    /// Also ask each connection's server for its models, which shows that the key works
    #[arg(long)]
    connect: bool,
}

pub async fn doctor(config: &Config, output: Output, options: &Options) -> Exit {
    let checkup = App::check_up(config, options.connect).await;
    match output.print(&checkup, || text(&checkup)) {
        Exit::Passed if !checkup.problems.is_empty() => Exit::Failed,
        exit => exit,
    }
}

fn text(checkup: &Checkup) -> String {
    let mut rows = vec![("Version", format!("{} on {}", checkup.version, checkup.system))];
    match &checkup.machine {
        None => rows.push(("Device", "unknown".to_owned())),
        Some(machine) => {
            let (all, free) = (machine.memory_bytes, machine.available_memory_bytes);
            let names: Vec<_> = checkup.models.iter().map(|model| model.name.as_str()).collect();
            let models = if names.is_empty() { "none yet".to_owned() } else { names.join(", ") };
            rows.push(("Device", machine.processor.name.clone()));
            rows.extend(machine.processor.fallback.clone().map(|reason| ("", reason)));
            rows.push(("Memory", format!("{} ({} free)", DecimalBytes(all), DecimalBytes(free))));
            rows.push(("Models", models));
        }
    }
    let runs = checkup.runs.map(|runs| format!(", with {}", counted(runs, "run")));
    rows.extend([
        ("Models folder", folder(&checkup.models_folder)),
        ("Data folder", folder(&checkup.data_folder)),
        ("Database", file(&checkup.database).to_owned() + &runs.unwrap_or_default()),
        ("Settings", file(&checkup.settings).to_owned()),
        ("Offline mode", if checkup.offline { "on" } else { "off" }.to_owned()),
    ]);
    if checkup.connections.is_empty() && checkup.settings.state != FileState::Unusable {
        rows.push(("Connections", "none".to_owned()));
    }
    rows.extend(checkup.connections.iter().map(|check| ("Connection", connection(check))));

    let row = |(name, value): &(&str, String)| {
        format!("{}{}\n", style(format!("{name:15}")).dim(), inert(value))
    };
    let problem = |problem: &String| format!("\n{} {}", style("problem:").red(), inert(problem));
    let verdict = match checkup.problems.is_empty() {
        true => "\nNo problems found.".to_owned(),
        false => checkup.problems.iter().map(problem).collect(),
    };
    rows.iter().map(row).collect::<String>() + &verdict
}

fn folder(folder: &FolderCheck) -> String {
    let free = folder.free_bytes.map(|free| format!(", {} free", DecimalBytes(free)));
    let (path, size) = (folder.path.display(), DecimalBytes(folder.bytes));
    format!("{path} ({size}{})", free.unwrap_or_default())
}

fn file(file: &FileCheck) -> &'static str {
    match file.state {
        FileState::Sound => "sound",
        FileState::Absent => "not made yet",
        FileState::Unusable => "cannot be used",
    }
}

fn connection(check: &ConnectionCheck) -> String {
    let key = match (&check.key_source, check.key) {
        (Some(source), _) => format!("key in {source}"),
        (None, KeyState::Missing) => "key missing".to_owned(),
        (None, _) => "no key".to_owned(),
    };
    let answer = match check.answered {
        None => "not tried",
        Some(true) => "answers",
        Some(false) => "fails",
    };
    format!("{}: {} at {}, {key}, {answer}", check.name, check.model, check.host)
}
