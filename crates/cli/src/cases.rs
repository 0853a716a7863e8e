//! Cases from elsewhere: stored conversations, and promptfoo configs.

use std::path::PathBuf;

use clap::{Args, Subcommand, value_parser};
use rehearsal_app::{
    AddedCases, App, CaseDestination, CaseRequest, Conversion, Error, Result, Severity,
};
use rehearsal_core::ConversationId;
use serde_json::json;

use crate::output::{Exit, Output, counted, inert, note};

#[derive(Subcommand)]
pub enum Command {
    /// Add stored conversations to a suite, as regression cases
    Case(CaseOptions),
    /// Turn a promptfoo config into a suite, and list what did not carry over
    Convert {
        /// The config, such as promptfooconfig.yaml
        config: PathBuf,
        /// A new file, instead of standard output
        #[arg(long, short, value_name = "PATH")]
        output: Option<PathBuf>,
    },
}

#[derive(Args)]
pub struct CaseOptions {
    /// A conversation's id, as `search` and `show --json` give it
    #[arg(required = true, value_name = "CONVERSATION")]
    conversations: Vec<String>,
    /// The suite to add to. It is created if it is not there
    #[arg(long, value_name = "PATH")]
    suite: PathBuf,
    /// Which of the user's messages to send again. By default, the one whose reply failed
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    turn: Option<u32>,
    /// The case's name. By default, the message's first words
    #[arg(long)]
    name: Option<String>,
    /// What must hold of the new reply; repeat it for several. By default, the criteria that failed
    #[arg(long = "criterion", value_name = "TEXT")]
    criteria: Vec<String>,
}

pub fn dispatch(app: &App, output: Output, command: Command) -> Result<Exit> {
    match command {
        Command::Case(options) => add(app, output, options),
        Command::Convert { config, output: path } => {
            if let Some(path) = &path {
                app.check_new_suite_path(path)?;
            }
            convert(app, output, app.convert_promptfoo(&config)?, path)
        }
    }
}

fn add(app: &App, output: Output, options: CaseOptions) -> Result<Exit> {
    let CaseOptions { conversations, suite, turn, name, criteria } = options;
    if name.is_some() && conversations.len() > 1 {
        return Err(Error::input("--name names one case; add the conversations one at a time"));
    }
    let criteria = Some(criteria).filter(|criteria| !criteria.is_empty());
    let request = |id| CaseRequest {
        conversation: ConversationId(id),
        turn,
        name: name.clone(),
        criteria: criteria.clone(),
    };
    let requests: Vec<_> = conversations.into_iter().map(request).collect();
    let added = app.add_cases(&CaseDestination::File { path: suite }, &requests)?;
    Ok(output.print(&added_json(&added), || added_text(&added)))
}

pub fn added_json(added: &AddedCases) -> serde_json::Value {
    json!({ "path": added.suite.path.to_string_lossy(), "cases": added.names, "notes": added.notes })
}

pub fn added_text(added: &AddedCases) -> String {
    let path = added.suite.path.to_string_lossy();
    let names = added.names.iter().map(|name| format!("Added \"{name}\" to {path}."));
    inert(&names.chain(added.notes.iter().cloned()).collect::<Vec<_>>().join("\n"))
}

fn convert(
    app: &App,
    output: Output,
    conversion: Conversion,
    path: Option<PathBuf>,
) -> Result<Exit> {
    let Conversion { name, text, cases, left_out, diagnostics } = conversion;
    let saved = path.map(|path| app.save_new_suite(&name, &text, Some(path))).transpose()?;
    let path = saved.map(|file| file.path.to_string_lossy().into_owned());

    let mut lines = vec![format!("Converted {}.", counted(cases as u64, "case"))];
    lines.extend((!left_out.is_empty()).then(|| "\nThis did not carry over as it was:".to_owned()));
    lines.extend(left_out.iter().map(|item| {
        let more = (item.times > 1).then(|| format!(" and {} more", item.times - 1));
        format!("  {}{}: {}", item.place, more.unwrap_or_default(), item.what)
    }));
    let errors = diagnostics.iter().filter(|it| it.severity == Severity::Error);
    lines.extend(errors.map(|it| format!("\nMend line {} of the suite: {}", it.line, it.message)));
    let summary = inert(&lines.join("\n"));

    let report = json!({
        "path": path, "suite": text, "cases": cases, "left_out": left_out, "diagnostics": diagnostics,
    });
    Ok(output.print(&report, || match &path {
        Some(path) => format!("Wrote {path}. {summary}"),
        None => {
            note(&summary);
            text.clone()
        }
    }))
}
