//! Drafting personas, cases and criteria from a system prompt.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::Args;
use console::style;
use rehearsal_app::{
    App, CaseDestination, DraftedItems, Drafting, DraftingRequest, Error, Result, SavedDrafting,
};
use rehearsal_core::ModelSpec;
use serde_json::json;

use crate::output::{Exit, Output, inert, note};
use crate::report::ledger;
use crate::{forecast, progress};

#[derive(Args)]
pub struct Options {
    /// A text file that holds the chatbot's system prompt, or - for standard input
    #[arg(value_name = "FILE")]
    prompt: PathBuf,
    /// The suite to add to. It is created if it is not there. Without it, nothing is saved
    #[arg(long, visible_alias = "output", value_name = "PATH")]
    suite: Option<PathBuf>,
    /// The model that writes the draft, if not the default local one
    #[arg(long, value_name = "MODEL")]
    generator: Option<ModelSpec>,
    /// Draft this many personas, if not 3
    #[arg(long, value_name = "N")]
    personas: Option<u32>,
    /// Draft this many cases, if not 6
    #[arg(long, value_name = "N")]
    cases: Option<u32>,
    /// Draft at most this many criteria, if not 6
    #[arg(long, value_name = "N")]
    criteria: Option<u32>,
}

pub async fn draft(app: &App, output: Output, options: Options) -> Result<Exit> {
    let Options { prompt, suite, generator, personas, cases, criteria } = options;
    suite.iter().try_for_each(|path| app.check_destination(path))?;
    let prompt = read_prompt(app, &prompt)?;
    let request = DraftingRequest { prompt, generator, suite, personas, cases, criteria };
    request.check_prompt()?;
    note(&forecast::describe_calls(&app.forecast_drafting(&request).await?));
    progress::on_ctrl_c(app, App::cancel_drafting);
    let made = progress::follow(app.subscribe(), app.draft_from_prompt(&request)).await?;
    made.shortfalls.iter().for_each(|short| note(&inert(&short.sentence)));
    let saved = request.suite.map(|path| save(app, path, &request.prompt, &made.items));
    let saved = saved.transpose()?;

    let mut result = json!(made);
    result["saved"] = json!(saved.as_ref().map(|SavedDrafting { suite, notes }| {
        json!({ "path": suite.path.to_string_lossy(), "notes": notes })
    }));
    let printed = output.print(&result, || text(&made, saved.as_ref()));
    let failed = made.shortfalls.iter().any(|short| short.error.is_some());
    Ok(if failed { Exit::NotEvaluated } else { printed })
}

fn read_prompt(app: &App, path: &Path) -> Result<String> {
    if path != Path::new("-") {
        return app.read_prompt_file(path);
    }
    if io::stdin().is_terminal() {
        note("Paste the system prompt, and then end the input with Ctrl-D.");
    }
    app.read_prompt(Path::new("standard input"), io::stdin())
}

/// Drafting can take minutes, which a suite that refuses it must not cost.
fn save(app: &App, path: PathBuf, prompt: &str, items: &DraftedItems) -> Result<SavedDrafting> {
    app.save_drafted(&CaseDestination::File { path }, prompt, items).map_err(|refusal| {
        match app.save_drafted(&CaseDestination::New { name: "Draft".to_owned() }, prompt, items) {
            Ok(spare) => {
                let message = format!("{refusal}; the draft is in {}", spare.suite.path.display());
                Error { message, ..refusal }
            }
            Err(_) => refusal,
        }
    })
}

fn text(made: &Drafting, saved: Option<&SavedDrafting>) -> String {
    let DraftedItems { personas, cases, criteria } = &made.items;
    let named =
        |name: &str, text: &str| format!("{}  {}\n", style(inert(name)).bold(), inert(text));
    let lists: [(&str, String); 3] = [
        ("PERSONAS", personas.iter().map(|it| named(&it.name, &it.style)).collect()),
        ("CASES", cases.iter().map(|it| named(&it.name, &it.user)).collect()),
        ("CRITERIA", criteria.iter().map(|it| inert(it) + "\n").collect()),
    ];
    let lists = lists.into_iter().filter(|(_, lines)| !lines.is_empty());
    let mut sections =
        Vec::from_iter(lists.map(|(title, lines)| format!("{}\n{lines}", style(title).dim())));
    sections.extend(ledger::tables(&made.ledger));
    sections.push(match saved {
        None => "Nothing was saved. To draft into a suite, add: --suite PATH".to_owned(),
        Some(SavedDrafting { suite, notes }) => inert(&format!(
            "The draft is in {}. A model wrote it, so check each line against your prompt.\n{}",
            suite.path.display(),
            notes.join("\n")
        )),
    });
    sections.join("\n")
}
