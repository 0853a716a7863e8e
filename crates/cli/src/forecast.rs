//! What a job would do, shown before its first call.

use std::time::Duration;

use indicatif::{DecimalBytes, HumanCount, HumanDuration};
use rehearsal_app::{CommandPurpose, Forecast, ModelRole, RoleForecast};
use serde_json::json;

use crate::output::{counted, dollars, inert, table, word};

const ROLE_COLUMNS: [&str; 6] = ["ROLE", "MODEL", "MOST CALLS", "TOKENS", "COST", "WHERE"];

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
    text + &totals(forecast) + &describe_reach(forecast)
}

/// As [`describe`], for a job that plays no conversations.
pub fn describe_calls(forecast: &Forecast) -> String {
    let rows: Vec<_> =
        forecast.suites.iter().flat_map(|suite| &suite.roles).map(role_row).collect();
    table(ROLE_COLUMNS, &rows) + &totals(forecast) + &describe_reach(forecast)
}

/// What a job sends away, starts and downloads, however much of it is left to do.
pub fn describe_reach(forecast: &Forecast) -> String {
    disclosures(forecast) + &needs(forecast)
}

fn totals(forecast: &Forecast) -> String {
    if forecast.calls == 0 {
        return String::new();
    }
    let mut text = format!(
        "Up to {}, with about {} tokens in and {} out",
        counted(forecast.calls, "call"),
        HumanCount(forecast.input_tokens),
        HumanCount(forecast.output_tokens),
    );
    let time = forecast.seconds.and_then(|it| Duration::try_from_secs_f64(it.max(1.0)).ok());
    text.extend(time.map(|time| format!(", in about {}", HumanDuration(time))));
    text += &format!(". Cost of the models: {}.\n", dollars(forecast.cost));
    if !forecast.unpriced.is_empty() {
        let models = inert(&forecast.unpriced.join(", "));
        text += &format!("No price is known for {models}; `rehearsal prices set` gives one.\n");
    }
    text
}

/// What leaves this computer, and for where.
fn disclosures(forecast: &Forecast) -> String {
    let mut lines = Vec::new();
    for role in forecast.suites.iter().flat_map(|suite| &suite.roles) {
        let Some(host) = role.host.as_ref().filter(|_| !role.on_this_computer) else { continue };
        let line = format!("As the {}, {host} receives {}.\n", word(&role.role), role.receives);
        if !lines.contains(&line) {
            lines.push(line);
        }
    }
    inert(&lines.concat())
}

/// What must be started or downloaded, and what to bear in mind.
fn needs(forecast: &Forecast) -> String {
    let mut text = String::new();
    for started in &forecast.commands {
        let purpose = match started.purpose {
            CommandPurpose::Tools => "for the chatbot's tools",
            CommandPurpose::Check => "as a check",
            CommandPurpose::Target => "as the chatbot",
            CommandPurpose::Model => "as a model",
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
    if let Some(engine) = &forecast.engine {
        let needed = engine.memory_needed_bytes.map(DecimalBytes);
        let needed = needed.map_or("an unknown part".to_owned(), |it| format!("about {it}"));
        let (processor, memory) = (&engine.processor.name, DecimalBytes(engine.memory_bytes));
        text +=
            &format!("Local models run on the {processor}, in {needed} of {memory} of memory.\n");
    }
    forecast.warnings.iter().fold(text, |text, warning| text + &inert(warning) + "\n")
}

fn role_row(role: &RoleForecast) -> [String; 6] {
    let mut place = match &role.host {
        None => "on this computer".to_owned(),
        Some(host) if role.on_this_computer => format!("on this computer ({host})"),
        Some(host) => format!("sent to {host}"),
    };
    if let Some(source) = &role.key_source {
        place += &format!(", with the key from {source}");
    }
    let is_open_ended = role.calls == 0 && matches!(role.role, ModelRole::Target | ModelRole::Tool);
    let [calls, tokens, cost] = match is_open_ended {
        true => ["as used", "-", "-"].map(str::to_owned),
        false => [
            role.calls.to_string(),
            HumanCount(role.input_tokens + role.output_tokens).to_string(),
            dollars(role.cost),
        ],
    };
    [word(&role.role), inert(&role.model), calls, tokens, cost, inert(&place)]
}
