//! Search of all transcripts and reasons.

use clap::Args;
use console::style;
use rehearsal_app::{App, LabelFilter, OutcomeFilter, Result, Search, SearchHit, SnippetPiece};
use rehearsal_core::{Conversation, RunId};
use serde::Serialize;
use serde_json::json;

use crate::flags::one_of;
use crate::output::{Exit, Output, cell, counted, inert, note, word};
use crate::report;

#[derive(Args)]
pub struct Options {
    /// Words that must all be there. Put a phrase in "quotes", and end a word's beginning with *
    words: Vec<String>,
    /// Only this run: an id, or `latest`
    #[arg(long)]
    run: Option<String>,
    /// Only this outcome or, with --criterion, this verdict on that criterion
    #[arg(long, ignore_case = true, value_parser = one_of::<OutcomeFilter>(&["pass", "fail", "error", "unchecked", "overruled"]))]
    outcome: Option<OutcomeFilter>,
    /// Only this case
    #[arg(long, value_name = "NAME")]
    case: Option<String>,
    /// Only this persona
    #[arg(long, value_name = "NAME")]
    persona: Option<String>,
    /// Only conversations with a criterion, or another check, whose wording holds this
    #[arg(long, value_name = "TEXT")]
    criterion: Option<String>,
    /// Only conversations in which the chatbot called this tool
    #[arg(long, value_name = "NAME")]
    tool: Option<String>,
    /// Only conversations that people labelled so
    #[arg(long, ignore_case = true, value_parser = one_of::<LabelFilter>(&["pass", "fail", "any", "none"]))]
    label: Option<LabelFilter>,
    /// Print each conversation whole
    #[arg(long)]
    transcripts: bool,
    /// List at most this many
    #[arg(long, default_value_t = 20)]
    limit: u64,
    /// Skip this many
    #[arg(long, default_value_t = 0)]
    offset: u64,
}

#[derive(Serialize)]
struct Found {
    #[serde(flatten)]
    hit: SearchHit,
    #[serde(skip_serializing_if = "Option::is_none")]
    conversation: Option<Conversation>,
}

pub fn search(app: &App, output: Output, options: Options) -> Result<Exit> {
    let Options { outcome, case, persona, criterion, tool, label, limit, offset, .. } = options;
    let (words, run) = (Some(options.words.join(" ")), options.run.map(RunId));
    let search = Search { words, run, outcome, case, persona, criterion, tool, label };
    let page = app.search(&search, offset, limit)?;
    let whole = |hit: SearchHit| {
        let conversation = options.transcripts.then(|| app.conversation(&hit.row.trial.id));
        Ok(Found { conversation: conversation.transpose()?, hit })
    };
    let found = page.items.into_iter().map(whole).collect::<Result<Vec<_>>>()?;
    let next = offset.saturating_add(limit);
    if next < page.total {
        note(&format!("{} more; list them with --offset {next}", page.total - next));
    }
    Ok(output.print(&json!({ "total": page.total, "offset": offset, "hits": found }), || {
        let hits: String = found.iter().map(|it| describe(it) + "\n\n").collect();
        format!("{hits}Found {}.", counted(page.total, "conversation"))
    }))
}

fn describe(Found { hit, conversation }: &Found) -> String {
    let SearchHit { run, run_name, row, snippet } = hit;
    let place = format!("conversation {} in run {run} of {}", row.trial.id, cell(run_name));
    let body = match conversation {
        Some(conversation) => report::conversation::text(conversation, false, true),
        None => {
            let title = report::conversation::title(&row.trial, false, row.ending);
            let gist = match snippet {
                Some(snippet) => {
                    let text: String = snippet.pieces.iter().map(marked).collect();
                    format!("{} {text}", style(word(&snippet.found_in) + ":").dim())
                }
                None => inert(&row.preview),
            };
            let badge = report::conversation::badge(row.outcome);
            format!("{badge} {}\n  {gist}", style(inert(&title)).bold())
        }
    };
    format!("{body}\n  {}", style(inert(&place)).dim())
}

fn marked(SnippetPiece { text, matched }: &SnippetPiece) -> String {
    if *matched { style(inert(text)).bold().underlined().to_string() } else { inert(text) }
}
