//! Hunting for failures, and the hunts that are stored.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use rehearsal_app::{
    AddedCases, App, CaseDestination, Choices, Conclusion, HuntBudget, HuntConversation,
    HuntRequest, HuntRow, HuntView, MAX_CONCURRENCY, Result,
};
use rehearsal_core::ModelSpec;
use serde::Serialize;
use serde_json::{Value, json};

use crate::flags::{CapOptions, RoleFlags, up_to};
use crate::output::{Exit, Output, counted, inert, note, table, word};
use crate::{forecast, progress, report};

#[derive(Subcommand)]
pub enum Command {
    /// Search for conversations in which a suite's chatbot breaks the suite's checks
    Hunt(Box<HuntOptions>),
    /// List the stored hunts, or show, save or delete one
    Hunts {
        #[command(subcommand)]
        command: Option<Stored>,
    },
}

#[derive(Args)]
pub struct HuntOptions {
    /// The suite whose chatbot and checks to use
    suite: PathBuf,
    /// How many conversations to search in; 60 unless --minutes is given. Replays come on top
    #[arg(long, visible_alias = "budget", value_name = "N")]
    conversations: Option<u32>,
    /// How long to take in all, from when the models are ready
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    minutes: Option<f64>,
    /// The exchanges in a conversation. By default, those of the longest case, from 4 to 8
    #[arg(long, value_name = "N")]
    turns: Option<u32>,
    /// Where the random choices start, in place of the suite's seed
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Draw every conversation by chance, to measure what guidance adds
    #[arg(long)]
    unguided: bool,
    /// Add the confirmed finds as regression cases to SUITE, or to the suite at PATH
    #[arg(long, value_name = "PATH", num_args = 0..=1)]
    save: Option<Option<PathBuf>>,
    #[command(flatten)]
    roles: RoleFlags,
    /// The model that proposes topics. By default, the simulator
    #[arg(long, value_name = "MODEL")]
    generator: Option<ModelSpec>,
    /// How many conversations to have in progress at once
    #[arg(long, value_name = "N", value_parser = up_to(MAX_CONCURRENCY))]
    concurrency: Option<u32>,
    #[command(flatten)]
    caps: CapOptions,
}

#[derive(Subcommand)]
pub enum Stored {
    /// Print a hunt's report
    Show {
        /// A hunt's id, or `latest`
        hunt: String,
        /// Print every conversation too
        #[arg(long)]
        transcripts: bool,
    },
    /// Add a hunt's confirmed finds to a suite, as regression cases
    Save {
        /// A hunt's id, or `latest`
        hunt: String,
        /// The suite to add to, if not the hunt's own. It is created if it is not there
        #[arg(long, value_name = "PATH")]
        suite: Option<PathBuf>,
        /// Only this find, confirmed or not; repeat it for several
        #[arg(long = "find", value_name = "N")]
        finds: Vec<u32>,
    },
    /// Delete a hunt, leaving none of its text
    Delete {
        /// A hunt's id, or `latest`
        hunt: String,
    },
}

#[derive(Serialize)]
struct Report<'a> {
    version: u32,
    #[serde(flatten)]
    view: &'a HuntView,
    #[serde(skip_serializing_if = "Option::is_none")]
    saved: Option<Value>,
    conversations: Vec<HuntConversation>,
}

pub async fn dispatch(app: &App, output: Output, command: Command) -> Result<Exit> {
    let stored = match command {
        Command::Hunt(options) => return hunt(app, output, *options).await,
        Command::Hunts { command } => command,
    };
    match stored {
        None => list(app, output),
        Some(Stored::Show { hunt, transcripts }) => {
            show(app, output, &app.hunt(&hunt)?, transcripts, None)
        }
        Some(Stored::Save { hunt, suite, finds }) => {
            let added = app.save_finds(&hunt, &finds, destination(suite))?;
            Ok(output.print(&crate::cases::added_json(&added), || crate::cases::added_text(&added)))
        }
        Some(Stored::Delete { hunt }) => {
            let before = app.storage()?;
            let HuntRow { id, name, .. } = app.delete_hunt(&hunt)?;
            let (deleted, text) =
                (json!({ "deleted": id }), format!("Deleted hunt {id} of {name}."));
            Ok(crate::housekeeping::report_deletion(output, &before, deleted, text))
        }
    }
}

async fn hunt(app: &App, output: Output, options: HuntOptions) -> Result<Exit> {
    let HuntOptions { conversations, minutes, turns, seed, unguided, concurrency, .. } = options;
    let request =
        HuntRequest { budget: HuntBudget { conversations, minutes }, turns, seed, unguided };
    let HuntOptions { suite, save, roles, generator, caps, .. } = options;
    let choices = Choices { generator, concurrency, ..roles.choices()? };
    let mut prepared = app.prepare_hunt(&suite, &request, &choices).await?;
    prepared.caps = caps.into();
    note(&forecast::describe_calls(&prepared.forecast));

    let events = app.subscribe();
    let handle = app.start_hunt(prepared)?;
    let (id, stopped) = (handle.id.clone(), handle.id.clone());
    progress::on_ctrl_c(app, move |app| app.stop_hunt(&stopped));
    progress::follow(events, handle.ended()).await?;

    let view = app.hunt(&id.0)?;
    let save = save.filter(|_| view.conclusion == Conclusion::Failed);
    let saved = save.map(|path| app.save_finds(&id.0, &[], destination(path))).transpose();
    let added = saved.unwrap_or_else(|refusal| {
        let cure = format!("`rehearsal hunts save {id}` tries again");
        note(&inert(&format!("The finds were not saved: {refusal}. {cure}.")));
        None
    });
    Ok(show(app, output, &view, false, added.as_ref())?.concluding(view.conclusion))
}

fn show(
    app: &App,
    output: Output,
    view: &HuntView,
    transcripts: bool,
    added: Option<&AddedCases>,
) -> Result<Exit> {
    let wanted = if output.json || transcripts { u64::MAX } else { 0 };
    let conversations = app.hunt_conversations(&view.hunt.id, 0, wanted)?.items;
    let whole =
        Report { version: 1, view, saved: added.map(crate::cases::added_json), conversations };
    Ok(output.print(&whole, || report::hunt::text(view, &whole.conversations, added)))
}

fn list(app: &App, output: Output) -> Result<Exit> {
    let hunts = app.hunts(0, u64::MAX)?.items;
    let row = |HuntRow { id, name, status, started_at, searched, confirmed }: &HuntRow| {
        let found = counted((*confirmed).into(), "find");
        [id.to_string(), started_at.clone(), word(status), searched.to_string(), found, inert(name)]
    };
    Ok(output.print(&hunts, || match hunts.is_empty() {
        true => "No hunts yet. `rehearsal hunt SUITE` starts one.".to_owned(),
        false => {
            let header = ["HUNT", "STARTED", "STATUS", "CONVERSATIONS", "CONFIRMED", "SUITE"];
            table(header, &Vec::from_iter(hunts.iter().map(row)))
        }
    }))
}

fn destination(path: Option<PathBuf>) -> Option<CaseDestination> {
    path.map(|path| CaseDestination::File { path })
}
