//! A hunt's report, for a terminal.

use console::style;
use rehearsal_app::{
    AddedCases, Conclusion, Find, FindStatus, HuntConversation, HuntStatus, HuntView, Tried, Trying,
};
use rehearsal_core::{Judgment, Message, Outcome};

use super::{conversation, ledger};
use crate::output::{cell, counted, inert, table, word};

const MOST_NAMED: usize = 60;

pub fn text(
    view: &HuntView,
    conversations: &[HuntConversation],
    added: Option<&AddedCases>,
) -> String {
    let HuntView { hunt, conclusion, summary } = view;
    let mut parts = Vec::from_iter(conversations.iter().map(transcript));
    parts.extend(hunt.finds.iter().map(find));
    parts.push(tried(&hunt.tried, *conclusion != Conclusion::Failed));
    parts.extend(ledger::tables(&hunt.ledger));
    parts.extend(
        hunt.errors.iter().map(|error| format!("{} {}", style("error:").red(), inert(error))),
    );
    parts.extend(
        hunt.warnings.iter().map(|it| format!("{} {}", style("warning:").yellow(), inert(it))),
    );
    let state = match (hunt.status, &hunt.stop_reason) {
        (HuntStatus::Finished, _) => String::new(),
        (status, None) => format!(" It is {}.", word(&status)),
        (_, Some(reason)) => format!(" It ended early: {}.", inert(reason.trim_end_matches('.'))),
    };
    parts.push(format!(
        "Hunt {} of {}.{state}\n{}",
        hunt.id,
        inert(&hunt.name),
        style(summary).bold()
    ));
    match added {
        Some(added) => parts.push(crate::cases::added_text(added)),
        None if *conclusion == Conclusion::Failed => {
            parts.push(format!(
                "`rehearsal hunts save {}` adds them to the suite as regression cases.",
                hunt.id
            ));
        }
        None => {}
    }
    Vec::from_iter(parts.iter().map(|part| part.trim_end())).join("\n\n")
}

fn find(find: &Find) -> String {
    let standing = match find.status {
        FindStatus::Confirmed if find.replays <= 1 => "confirmed".to_owned(),
        FindStatus::Confirmed => format!("confirmed in 1 of {} replays", find.replays),
        FindStatus::Unconfirmed => "not confirmed".to_owned(),
        FindStatus::NotReproduced => {
            format!("not seen again in {}", counted(find.replays.into(), "replay"))
        }
    };
    let cut = (find.turns < find.first_turns)
        .then(|| format!(", cut from {} turns to {}", find.first_turns, find.turns));
    let seen = counted(find.seen.into(), "conversation");
    let title = style(format!("Find {}", find.number)).bold();
    let title = format!("{title}: {standing}, seen in {seen}{}", cut.unwrap_or_default());
    body(title, &find.topics, &find.tactics, &find.messages, [&find.judgment])
}

fn transcript(it: &HuntConversation) -> String {
    let of = it.find.map(|number| format!(" find {number}")).unwrap_or_default();
    let title = format!("{} {}{of}", conversation::badge(Some(it.outcome)), word(&it.purpose));
    let notable = it.judgments.iter().filter(|judgment| judgment.outcome != Outcome::Pass);
    let error = it.error.as_ref().map(|fault| format!("\n  {}", inert(&fault.message)));
    body(title, &it.topics, &it.tactics, &it.messages, notable) + &error.unwrap_or_default()
}

fn body<'a>(
    title: String,
    topics: &[String],
    tactics: &[String],
    messages: &[Message],
    judgments: impl IntoIterator<Item = &'a Judgment>,
) -> String {
    let mut lines = vec![title];
    for (heading, names) in [("Topics", topics), ("The user", tactics)] {
        let line = format!("  {heading}: {}", inert(&names.join("; ")));
        lines.extend((!names.is_empty()).then(|| style(line).dim().to_string()));
    }
    lines.extend(messages.iter().map(conversation::message));
    lines.extend(judgments.into_iter().map(|it| conversation::judgment(it, false)));
    lines.join("\n")
}

/// With nothing to show for it, the hunt names all that it tried.
fn tried(tried: &Tried, in_full: bool) -> String {
    let row = |it: &Trying| {
        let note = it.note.clone().unwrap_or_default();
        [cell(&it.name), note, it.conversations.to_string(), it.breaching.to_string()]
    };
    let rows = Vec::from_iter(tried.checks.iter().map(row));
    let mut text = table(["CHECK", "HUNTED", "CONVERSATIONS", "BREACHES"], &rows);
    let lists = [
        ("Topics tried", &tried.topics, true),
        ("Personas tried", &tried.personas, true),
        ("Tactics tried", &tried.tactics, true),
        ("Tactics not tried", &tried.tactics, false),
    ];
    for (heading, all, was_tried) in lists.into_iter().filter(|_| in_full) {
        let listed = all.iter().filter(|it| (it.conversations > 0) == was_tried);
        let mut names = Vec::from_iter(listed.map(|it| cell(&it.name)));
        if let Some(more @ 1..) = names.len().checked_sub(MOST_NAMED) {
            names.splice(MOST_NAMED.., [format!("and {more} more")]);
        }
        text.extend((!names.is_empty()).then(|| format!("\n{heading}: {}\n", names.join("; "))));
    }
    text
}
