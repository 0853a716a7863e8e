//! One conversation: what was said, the tools that were called, and the verdicts.

use console::style;
use rehearsal_core::{
    Conversation, Detail, Ending, Graded, Judgment, Lapse, Message, Outcome, Overruling, Role,
    Trial, Usage, WHOLE_CONVERSATION, preview,
};

use crate::output::{inert, percent, word};

pub fn text(conversation: &Conversation, name_suite: bool, whole: bool) -> String {
    let Conversation { trial, outcome, transcript, judgments, labels, overrulings, overruled } =
        conversation;
    let title = title(trial, name_suite, transcript.ending);
    let mark = if *overruled { " (overruled)" } else { "" };
    let mut lines = vec![format!("{} {}{mark}", badge(*outcome), style(inert(&title)).bold())];
    if let Some(lineage) = &trial.lineage {
        let (id, archetype) = (&lineage.persona_id, &lineage.archetype);
        lines.push(aside("from:", &format!("{id} ({archetype}): {}", lineage.persona)));
    }
    let deciding: Vec<_> = Judgment::deciding(judgments).collect();
    if whole {
        let facts = transcript.metadata.iter().map(|(key, value)| match value.as_str() {
            Some(text) => aside(&inert(&format!("{key}:")), text),
            None => aside(&inert(&format!("{key}:")), &value.to_string()),
        });
        lines.extend(facts);
        lines.extend(dialogue(&transcript.messages, &deciding));
        let early = if transcript.early_stop { ", leaving a question unanswered" } else { "" };
        let state = transcript.tool_state.iter().map(|state| format!(", with tool state {state}"));
        let ended =
            format!("ended: {}{early}{}", word(&transcript.ending), state.collect::<String>());
        lines.push(format!("  {}", style(inert(&ended)).dim()));
    } else {
        lines.extend(gist(trial, &transcript.messages));
    }
    if let Some(simulation) = &transcript.simulation {
        let spoiled =
            |it: Lapse| aside("spoiled:", &format!("the simulated user {}", it.describe()));
        lines.extend(simulation.spoiled.map(spoiled));
        lines.extend(simulation.gave_up.then(|| aside("gave up:", "the user was getting nowhere")));
    }
    if let Some(fault) = &transcript.error {
        lines.push(format!("  {}{}", indented(&fault.message), received(fault.raw.as_deref())));
    }
    let name_judges = judgments.iter().any(|it| it.round > 0 || it.kind == "imported");
    let has_problem = |it: &Judgment| [it.outcome, it.outcome_under(labels)] != [Outcome::Pass; 2];
    for verdict in deciding.iter().filter(|it| whole || has_problem(it)) {
        lines.push(judgment(verdict, name_judges));
        let is_shown = |graded: &&Graded| graded.turn.is_none() || !whole;
        lines.extend(grades(verdict).iter().filter(is_shown).map(|it| grade(it, None)));
    }
    lines.extend(labels.iter().map(|it| label(it, deciding.len() > 1)));
    lines.extend(overrulings.iter().map(|Overruling { check, verdict, outcome, .. }| {
        let (verdict, outcome) = (verdict.as_str(), outcome.as_str());
        aside("overruled:", &format!("{outcome} counts in place of the judge's {verdict}: {check}"))
    }));
    lines.join("\n")
}

fn label(label: &Judgment, name_check: bool) -> String {
    let mut text = label.outcome.as_str().to_owned();
    if label.provenance.is_some() {
        let by = Some(label.reviewer()).filter(|it| !it.is_empty()).unwrap_or("a file");
        text += &format!(" by {by} ({})", word(&label.chosen()));
    }
    if name_check && label.kind != WHOLE_CONVERSATION {
        text += &format!(": {}", label.check);
    }
    aside("labelled:", &format!("{text}\n{}", label.reason))
}

pub fn title(trial: &Trial, name_suite: bool, ending: Ending) -> String {
    let suite = if name_suite { format!("{}: ", trial.suite) } else { String::new() };
    let parts = [
        Some(format!("{suite}{}", trial.case)),
        trial.persona.as_ref().map(|name| format!("as {name}")),
        trial.augmenter.as_ref().map(|label| format!("with {label}")),
        (ending != Ending::Recorded || trial.trial > 1).then(|| format!("trial {}", trial.trial)),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

/// Enough to recognise a conversation by. A message that a model wrote is not in its title.
fn gist(trial: &Trial, messages: &[Message]) -> Vec<String> {
    let was_written = trial.lineage.is_some() || trial.augmenter.is_some();
    let asked = messages.iter().rfind(|it| it.role == Role::User).filter(|_| was_written);
    let calls = messages.iter().filter(|it| !it.history).flat_map(|it| &it.tool_calls);
    let tools = calls.map(|call| call.name.as_str()).collect::<Vec<_>>().join(", ");
    let reply = messages.iter().rfind(|message| message.is_reply());
    let lines = [
        asked.map(|message| aside("message:", &preview(&message.content))),
        (!tools.is_empty()).then(|| aside("tools:", &preview(&tools))),
        reply.map(|reply| aside("last reply:", &preview(&reply.content))),
    ];
    lines.into_iter().flatten().collect()
}

/// Every message, with each reply's grades beneath it.
fn dialogue(messages: &[Message], judgments: &[&Judgment]) -> Vec<String> {
    let (mut lines, mut turn) = (Vec::new(), 0);
    for said in messages {
        lines.push(message(said));
        if said.is_reply() {
            turn += 1;
            for judgment in judgments {
                let own = grades(judgment).iter().filter(|graded| graded.turn == Some(turn));
                lines.extend(own.map(|graded| grade(graded, Some(&judgment.kind))));
            }
        }
    }
    lines
}

pub fn message(message: &Message) -> String {
    let note = match message {
        Message { history: true, .. } => " (history)",
        Message { tool_error: true, .. } => " (error)",
        _ => "",
    };
    let speaker = style(format!("{}{note}:", message.role.as_str())).cyan();
    let cut = if message.truncated { " [cut off at the token limit]" } else { "" };
    let calls =
        message.tool_calls.iter().map(|it| format!("\ncalls {}({})", it.name, it.arguments));
    let said = indented(&format!("{}{cut}{}", message.content, calls.collect::<String>()));
    let mut text = format!("  {speaker} {said}");
    if let Some(usage) = message.usage.filter(|_| message.role != Role::User) {
        text += &format!(" {}", tokens(usage));
    }
    if message.cached {
        text += &format!(" {}", style("[replayed]").dim());
    }
    if let Some(original) = &message.original {
        text += &format!("\n  {}", aside("was:", original));
    }
    text
}

pub fn tokens(Usage { input_tokens, output_tokens }: Usage) -> String {
    style(format!("[{input_tokens} tokens in, {output_tokens} out]")).dim().to_string()
}

pub fn judgment(judgment: &Judgment, name_judge: bool) -> String {
    let mut text = format!("  {} {}", badge(Some(judgment.outcome)), indented(&judgment.check));
    let measure = match (&judgment.detail, judgment.score) {
        (Some(Detail::Rating { rating, pass_mark }), _) => {
            Some(format!("rated {rating} of 5, needs {pass_mark}"))
        }
        (Some(Detail::Grades { scoring, .. }), Some(score)) => Some(format!(
            "score {score}, needs {}; {} at temperature {}",
            scoring.threshold,
            word(&scoring.formula),
            scoring.temperature
        )),
        (_, Some(score)) if score.fract() != 0.0 => Some(format!("score {score}")),
        _ => judgment.probability.map(|it| format!("{} likely to hold", percent(it))),
    };
    let judge = judgment.judge.as_ref().filter(|_| name_judge).map(|name| format!("by {name}"));
    let replayed = judgment.cached.then(|| "replayed".to_owned());
    let notes: Vec<_> = measure.into_iter().chain(judge).chain(replayed).collect();
    if !notes.is_empty() {
        text += &format!(" {}", style(inert(&format!("({})", notes.join(", ")))).dim());
    }
    if let Some(Detail::Principles { broken }) = &judgment.detail {
        text.extend(broken.iter().map(|principle| format!("\n  {}", aside("breaks:", principle))));
    }
    if !judgment.reason.is_empty() {
        text += &format!("\n    {}", indented(&judgment.reason));
    }
    text + &received(judgment.raw.as_deref())
}

fn grades(judgment: &Judgment) -> &[Graded] {
    match &judgment.detail {
        Some(Detail::Grades { grades, .. }) => grades,
        _ => &[],
    }
}

/// Beside its reply a grade is named by its check, and beneath its check by what it grades.
fn grade(graded: &Graded, check: Option<&str>) -> String {
    let reply = graded.turn.map(|turn| format!("reply {turn}"));
    let subject = check.or(graded.criterion.as_deref()).or(reply.as_deref()).unwrap_or("overall");
    let verdict = format!("{subject}: {}.", graded.verdict.as_str());
    format!("  {}", aside(&inert(&verdict), &graded.reason)).trim_end().to_owned()
}

fn received(raw: Option<&str>) -> String {
    let line = |raw| format!("\n  {}", aside("received:", &preview(raw)));
    raw.filter(|raw| !raw.trim().is_empty()).map(line).unwrap_or_default()
}

fn aside(name: &str, text: &str) -> String {
    format!("  {} {}", style(name).dim(), indented(text))
}

pub fn badge(outcome: Option<Outcome>) -> String {
    match outcome {
        Some(Outcome::Pass) => style("PASS").green(),
        Some(Outcome::Fail) => style("FAIL").red(),
        Some(Outcome::Error) => style("ERROR").yellow(),
        None => style("UNCHECKED").dim(),
    }
    .to_string()
}

fn indented(text: &str) -> String {
    inert(text.trim()).replace('\n', "\n    ")
}
