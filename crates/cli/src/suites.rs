use std::path::Path;

use indicatif::DecimalBytes;
use rehearsal_app::{App, CommandPurpose, Forecast, ModelRole, Result, RoleForecast};
use serde_json::json;

use crate::arguments::Selection;
use crate::output::{Exit, Output, counted, inert, table, word};

const ROLE_COLUMNS: [&str; 4] = ["ROLE", "MODEL", "MOST CALLS", "WHERE"];

pub fn init(app: &App, output: Output, folder: &Path, example: Option<&str>) -> Result<Exit> {
    let path = app.init(folder, example)?;
    let path = path.to_string_lossy();
    Ok(output.print(&json!({ "path": path }), || {
        format!("Wrote {path}. Try it with:\n\n  rehearsal run {path}")
    }))
}

pub async fn check(app: &App, output: Output, selection: &Selection) -> Result<Exit> {
    let forecast = app.prepare_run(&selection.suites, &selection.choices()).await?.forecast;
    Ok(output.print(&forecast, || describe(&forecast)))
}

/// What a run would do, whom it would talk to, and what it would download.
pub fn describe(forecast: &Forecast) -> String {
    let mut text = String::new();
    for suite in &forecast.suites {
        text += &format!(
            "{}: {} ({}, {} each)\n",
            inert(&suite.name),
            counted(suite.conversations, "conversation"),
            counted(suite.cases, "case"),
            counted(suite.trials.into(), "trial"),
        );
        if suite.judge_tests > 0 {
            text +=
                &format!("The judge first takes {}.\n", counted(suite.judge_tests, "judge test"));
        }
        let rows: Vec<_> = suite.roles.iter().map(role_row).collect();
        text += &table(ROLE_COLUMNS, &rows);
    }
    text + &needs(forecast)
}

/// As [`describe`], for a job that plays no conversations.
pub fn describe_calls(forecast: &Forecast) -> String {
    let rows: Vec<_> =
        forecast.suites.iter().flat_map(|suite| &suite.roles).map(role_row).collect();
    table(ROLE_COLUMNS, &rows) + &needs(forecast)
}

/// What must be started or downloaded, and what to bear in mind.
fn needs(forecast: &Forecast) -> String {
    let mut text = String::new();
    for started in &forecast.commands {
        let purpose = match started.purpose {
            CommandPurpose::Tools => "for the chatbot's tools",
            CommandPurpose::Check => "as a check",
        };
        // JSON keeps the arguments apart, and shows a line break for what it is.
        let (command, folder) = (json!(started.command), started.folder.display());
        text += &inert(&format!("Starts {command} {purpose}, in {folder}\n"));
    }
    for model in &forecast.downloads {
        let name = inert(&model.name);
        text += &match model.download_bytes {
            Some(0) => format!("{name} must be prepared first, from files on this computer.\n"),
            Some(bytes) => format!("{name} must be downloaded first ({}).\n", DecimalBytes(bytes)),
            None => format!("{name} must be downloaded first.\n"),
        };
    }
    forecast.warnings.iter().fold(text, |text, warning| text + &inert(warning) + "\n")
}

fn role_row(role: &RoleForecast) -> [String; 4] {
    let mut place = match &role.host {
        None => "on this computer".to_owned(),
        Some(host) if role.on_this_computer => format!("on this computer ({host})"),
        Some(host) => format!("sent to {host}"),
    };
    if let Some(source) = &role.key_source {
        place += &format!(", with the key from {source}");
    }
    let is_open_ended = role.calls == 0 && matches!(role.role, ModelRole::Target | ModelRole::Tool);
    let calls = if is_open_ended { "as used".into() } else { role.calls.to_string() };
    [word(&role.role), inert(&role.model), calls, inert(&place)]
}
