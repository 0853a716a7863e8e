//! Replays a stored conversation from one of its turns.

use std::path::PathBuf;

use clap::{Args, value_parser};
use console::style;
use rehearsal_app::{App, Branch, BranchRequest, Result};
use rehearsal_core::ConversationId;

use crate::flags::CapOptions;
use crate::output::{Exit, Output, inert, note};
use crate::report::conversation;
use crate::{forecast, runs};

#[derive(Args)]
pub struct Options {
    /// A conversation's id, as `search`, `themes` and `show --json` give it
    conversation: String,
    /// Which of the user's messages to begin from, counting from 1
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    turn: u32,
    /// Send this in its place
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    message: Option<String>,
    /// Have this persona play the user from there on
    #[arg(long, value_name = "NAME")]
    persona: Option<String>,
    /// Give the chatbot this system prompt
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    system: Option<String>,
    /// Talk to this suite's chatbot. An imported conversation needs one
    #[arg(long, value_name = "PATH")]
    suite: Option<PathBuf>,
    /// End with the reply to that turn
    #[arg(long)]
    one_turn: bool,
    #[command(flatten)]
    caps: CapOptions,
}

pub async fn branch(app: &App, output: Output, options: Options) -> Result<Exit> {
    let Options { conversation, turn, message, persona, system, suite, one_turn, caps } = options;
    let conversation = ConversationId(conversation.trim().to_owned());
    let request = BranchRequest { conversation, turn, message, persona, system, suite, one_turn };
    let mut prepared = app.prepare_branch(&request).await?;
    prepared.cap(caps.into());
    note(&forecast::describe_calls(prepared.forecast()));
    let events = app.subscribe();
    let view = runs::follow(app, output, events, app.start_branch(prepared)?).await?.view;
    let branch = app.branch(&view.run.id.0)?;
    Ok(output
        .print(&branch, || text(&branch, view.run.pause_reason.as_deref()))
        .concluding(view.conclusion))
}

fn text(branch: &Branch, pause_reason: Option<&str>) -> String {
    let Branch { run, point, description, differing_turns, .. } = branch;
    let mut parts = vec![format!("Branch of conversation {} at {description}.", point.origin)];
    for (title, side) in [("Original", &branch.original), ("Branch", &branch.conversation)] {
        parts.extend(side.iter().map(|it| {
            let heading = style(format!("{title} ({})", it.trial.id)).underlined();
            format!("{heading}\n{}", conversation::text(it, false, true))
        }));
    }
    let turns: Vec<_> = differing_turns.iter().map(|turn| format!("turn {turn}")).collect();
    if !turns.is_empty() {
        parts
            .push(format!("Sent again, the chatbot answered differently at {}.", turns.join(", ")));
    } else if point.resent
        && branch.conversation.as_ref().is_some_and(|it| it.transcript.error.is_none())
    {
        parts.push("Sent again, the earlier messages got the same replies.".to_owned());
    }
    parts.push(match pause_reason {
        Some(reason) => {
            format!("Paused: {}\nCarry on with `rehearsal resume {run}`.", inert(reason))
        }
        None => format!("Stored as run {run}, apart from its origin's pass rate."),
    });
    parts.join("\n\n")
}
