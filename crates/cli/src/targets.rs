//! Points a suite at the user's own chatbot, and tries it.

use std::io::{self, IsTerminal, Read};
use std::path::Path;

use console::style;
use rehearsal_app::{App, CurlVariable, Error, ErrorCode, Probe, Result};
use serde_json::json;
use tokio::task::block_in_place;

use crate::output::{Exit, Output, cell, inert, note, table};

/// More than any command that can be imported, so that the refusal of a longer one is the app's.
const MOST_INPUT_BYTES: u64 = 16 << 20;

pub async fn try_one(app: &App, output: Output, suite: &Path, message: &str) -> Result<Exit> {
    let file = app.read_suite(suite)?;
    let probe = app.try_target(&file.path, &file.text, message).await?;
    let printed = output.print(&probe, || describe(&probe));
    Ok(if probe.error.is_some() { Exit::NotEvaluated } else { printed })
}

fn describe(probe: &Probe) -> String {
    let status = probe.status.map(|status| format!(", status {status}")).unwrap_or_default();
    let mut sections = Vec::new();
    if probe.status.is_some() || !probe.raw.is_empty() {
        let heading = style(format!("Received in {} ms{status}:", probe.latency_ms)).dim();
        sections.push(format!("{heading}\n{}", inert(&probe.raw)));
    }
    if !probe.fields.is_empty() {
        let rows: Vec<_> =
            probe.fields.iter().map(|field| [inert(&field.path), cell(&field.value)]).collect();
        sections.push(table(["PATH FOR \"reply\"", "TEXT"], &rows));
    }
    let labelled = |label, text: &String| format!("{label} {}", inert(text));
    sections.extend(probe.reply.iter().map(|it| labelled(style("reply:").cyan(), it)));
    sections.extend(probe.error.iter().map(|it| labelled(style("error:").red(), it)));
    sections.iter().map(|section| section.trim_end()).collect::<Vec<_>>().join("\n\n")
}

/// The command comes on standard input, so that its credentials stay out of the shell's history.
pub async fn curl(app: &App, output: Output, suite: &Path) -> Result<Exit> {
    let (text, revision) = match app.read_suite(suite) {
        Ok(file) => (file.text, file.revision),
        Err(error) if error.code == ErrorCode::NotFound => {
            app.check_new_suite_path(suite)?;
            ("version: 1\n".to_owned(), String::new())
        }
        Err(error) => return Err(error),
    };
    let import = app.curl_edits(&block_in_place(read_command)?)?;
    let draft = app.draft_suite(suite, &text, &import.edits).await?;
    app.save_suite(suite, &draft.text, &revision)?;

    let path = suite.to_string_lossy();
    Ok(output.print(&json!({ "path": path, "variables": import.variables }), || {
        let variables: String = import.variables.iter().map(advice).collect();
        inert(&format!(
            "Wrote the chatbot into {path}.\n{variables}To find the path for its \"reply\":\n\n  \
             rehearsal try {path}"
        ))
    }))
}

fn read_command() -> Result<String> {
    if io::stdin().is_terminal() {
        note("Paste the curl command, and then end the input with Ctrl-D.");
    }
    let mut command = String::new();
    match io::stdin().take(MOST_INPUT_BYTES).read_to_string(&mut command) {
        Ok(_) => Ok(command.trim_start_matches('\u{feff}').to_owned()),
        Err(problem) => Err(Error::input(format!("cannot read the curl command: {problem}"))),
    }
}

fn advice(CurlVariable { name, saved }: &CurlVariable) -> String {
    match saved {
        true => format!("The suite names its credential as {name}, which is set.\n"),
        false => format!("Set {name} to the credential, in the environment or a .env file.\n"),
    }
}
