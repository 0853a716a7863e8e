//! What two sides of a comparison were set up differently in.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::time::Duration;

use rehearsal_core::{Plan, SuiteSetup, TargetSpec, preview};
use rehearsal_report::{
    Contender, PlanChange, PlayedSuite, TextPiece, matching_suites, shared_variables,
};
use serde::Serialize;
use serde_json::Value;
use similar::{ChangeTag, TextDiff};

/// A prompt is filled in for each case, so one edit can give as many differences as there are cases.
const MOST_PROMPTS: usize = 3;
/// Past this, two long and unlike texts get a coarser difference.
const PATIENCE: Duration = Duration::from_millis(500);

pub(super) fn changes(before: &Contender, after: &Contender) -> Vec<PlanChange> {
    let matches = matching_suites(before, after);
    let mut changes = Vec::new();
    for &(old, new) in &matches {
        let (old, new) = (&before.suites[old], &after.suites[new]);
        let suite =
            if matches.len() > 1 { format!("{}: ", new.setup.suite_name()) } else { String::new() };
        for (what, was, is) in texts(old, new).into_iter().filter(|(_, was, is)| was != is) {
            changes.push(PlanChange { what: format!("{suite}{what}"), pieces: pieces(&was, &is) });
        }
    }
    changes
}

/// Each thing's name, and its text on either side.
fn texts(old: &PlayedSuite, new: &PlayedSuite) -> Vec<(String, String, String)> {
    let of_setups = |what: &str, text: fn(&SuiteSetup) -> String| {
        (what.to_owned(), text(&old.setup), text(&new.setup))
    };
    let mut texts = vec![of_setups("Chatbot", |it| it.target.clone())];
    if let Some((old, new)) = old.plan.as_ref().zip(new.plan.as_ref()) {
        texts.push(("Chatbot's settings".to_owned(), settings(old), settings(new)));
        texts.extend(prompts(old, new));
        let (mut was, mut is) = (tools(old), tools(new));
        let names: BTreeSet<_> = was.keys().chain(is.keys()).cloned().collect();
        for name in names {
            let (was, is) = (was.remove(&name), is.remove(&name));
            texts.push((name, was.unwrap_or_default(), is.unwrap_or_default()));
        }
        texts.push(("Variables".to_owned(), variables(old), variables(new)));
    }
    texts.extend([
        of_setups("Simulator", |it| lines(&it.simulator)),
        of_setups("Judge", |it| lines(&it.judge)),
        of_setups("Generator", |it| lines(&it.generator)),
        of_setups("Trials", |it| it.trials.to_string()),
    ]);
    texts
}

fn settings(plan: &Plan) -> String {
    let mut settings = match &plan.target {
        TargetSpec::Model { model, tools } => {
            let mut settings = serde_json::to_value(model).unwrap_or_default();
            settings["max_tool_steps"] = tools.max_steps.into();
            settings
        }
        other => serde_json::to_value(other).unwrap_or_default(),
    };
    if let Some(settings) = settings.as_object_mut() {
        settings.retain(|key, _| !["provider", "name", "kind"].contains(&key.as_str()));
    }
    lines(&settings)
}

fn prompts(old: &Plan, new: &Plan) -> Vec<(String, String, String)> {
    let earlier: HashMap<_, _> = old.cases.iter().map(|case| (&case.name, &case.system)).collect();
    let mut seen = HashSet::new();
    let both = new
        .cases
        .iter()
        .filter_map(|case| Some((&case.name, *earlier.get(&case.name)?, &case.system)));
    let distinct: Vec<_> = both.filter(|(_, was, is)| seen.insert((*was, *is))).collect();
    let changed = distinct.iter().filter(|(_, was, is)| was != is).take(MOST_PROMPTS);
    let described = changed.map(|&(case, was, is)| {
        let what = match distinct.len() {
            1 => "System prompt".to_owned(),
            _ => format!("System prompt, as in \"{}\"", preview(case)),
        };
        (what, was.clone().unwrap_or_default(), is.clone().unwrap_or_default())
    });
    described.collect()
}

fn tools(plan: &Plan) -> BTreeMap<String, String> {
    let TargetSpec::Model { tools, .. } = &plan.target else { return BTreeMap::new() };
    let own = tools.own.iter().map(|it| {
        (
            format!("Tool {}", it.description.name),
            format!("{}\n{}", lines(&it.description), lines(&it.backing)),
        )
    });
    let servers = tools.servers.iter().map(|command| command.join(" ")).collect::<Vec<_>>();
    let others = [("MCP servers", servers.join("\n")), ("Tools' state", lines(&tools.state))];
    own.chain(others.map(|(what, text)| (what.to_owned(), text))).collect()
}

/// Those that every case shares. A case whose own variables changed is left out of the comparison.
fn variables(plan: &Plan) -> String {
    let value = |name: &String| plan.cases.iter().find_map(|case| case.variables.get(name));
    let shared = shared_variables(plan).into_iter().map(|name| (name, value(name)));
    lines(&shared.collect::<BTreeMap<_, _>>())
}

/// A line for each setting that is set.
fn lines(settings: &impl Serialize) -> String {
    let Ok(Value::Object(settings)) = serde_json::to_value(settings) else { return String::new() };
    let line = |(key, value): (&String, &Value)| match value {
        Value::Null => None,
        Value::String(text) => Some(format!("{key}: {text}")),
        other => Some(format!("{key}: {other}")),
    };
    settings.iter().filter_map(line).collect::<Vec<_>>().join("\n")
}

/// Word by word. A run of changed words is removed whole and then added whole, which reads better
/// than keeping the spaces between them.
fn pieces(before: &str, after: &str) -> Vec<TextPiece> {
    let difference = TextDiff::configure().timeout(PATIENCE).diff_words(before, after);
    let mut pieces = Vec::new();
    let [mut kept, mut removed, mut added] = [const { String::new() }; 3];
    let mut changes = difference.iter_all_changes().peekable();
    while let Some(change) = changes.next() {
        let text = change.value();
        let is_changing = !removed.is_empty() || !added.is_empty();
        let changes_on = changes.peek().is_some_and(|next| next.tag() != ChangeTag::Equal);
        match change.tag() {
            ChangeTag::Delete => removed += text,
            ChangeTag::Insert => added += text,
            ChangeTag::Equal if text == " " && is_changing && changes_on => {
                removed += text;
                added += text;
            }
            ChangeTag::Equal => {
                if is_changing {
                    pieces.extend(flush(&mut kept, &mut removed, &mut added));
                }
                kept += text;
            }
        }
    }
    pieces.extend(flush(&mut kept, &mut removed, &mut added));
    pieces
}

fn flush(
    kept: &mut String,
    removed: &mut String,
    added: &mut String,
) -> impl Iterator<Item = TextPiece> + use<> {
    let piece = |text: &mut String, kind: fn(String) -> TextPiece| {
        Some(std::mem::take(text)).filter(|text| !text.is_empty()).map(kind)
    };
    let pieces = [
        piece(kept, TextPiece::Kept),
        piece(removed, TextPiece::Removed),
        piece(added, TextPiece::Added),
    ];
    pieces.into_iter().flatten()
}
