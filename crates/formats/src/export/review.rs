//! One conversation as a reviewer reads it, in the words that all formats share.

use rehearsal_core::{
    Conversation, Detail, Ending, Graded, Judgment, Message, Outcome, Role, Trial,
};
use serde_json::{Value, json};

/// A deciding judgment, with the outcome that counts.
pub(super) struct Verdict<'a> {
    pub judgment: &'a Judgment,
    /// It differs from the judgment's where reviewers overruled that.
    pub outcome: Outcome,
    labels: &'a [Judgment],
}

pub(super) fn verdicts(conversation: &Conversation) -> impl Iterator<Item = Verdict<'_>> {
    let labels = conversation.labels.as_slice();
    Judgment::deciding(&conversation.judgments).map(move |judgment| Verdict {
        judgment,
        outcome: judgment.outcome_under(labels),
        labels,
    })
}

/// The verdicts that did not pass, failures first, or the labels that alone failed it.
pub(super) fn problems(conversation: &Conversation) -> Vec<Verdict<'_>> {
    if conversation.judgments.is_empty() && conversation.outcome == Some(Outcome::Fail) {
        let failure = |judgment| Verdict { judgment, outcome: Outcome::Fail, labels: &[] };
        return conversation.failures().into_iter().map(failure).collect();
    }
    let unpassed = verdicts(conversation).filter(|it| it.outcome != Outcome::Pass);
    let mut problems: Vec<_> = unpassed.collect();
    problems.sort_by_key(|it| it.outcome != Outcome::Fail);
    problems
}

impl Verdict<'_> {
    pub fn is_overruled(&self) -> bool {
        self.outcome != self.judgment.outcome
    }

    /// The judge's reason, after the reviewers' if they overruled it.
    pub fn reason(&self) -> String {
        let Judgment { reason, outcome, .. } = self.judgment;
        if !self.is_overruled() {
            return reason.clone();
        }
        let ruling = Judgment::last_words(self.labels)
            .filter(|label| label.shares_check(self.judgment) && label.outcome == self.outcome);
        let notes = ruling.map(|label| label.reason.as_str()).filter(|note| !note.is_empty());
        let notes: String = notes.map(|note| format!(" Reviewer: {note}")).collect();
        let judge = if reason.is_empty() { String::new() } else { format!(" Judge: {reason}") };
        format!("A reviewer overruled the judge's {}.{notes}{judge}", outcome.as_str())
    }

    /// Such as `FAIL: It greets. (openai:gpt-5, reply 2)`, with the reasons on the lines below.
    pub fn text(&self) -> String {
        let word = self.outcome.as_str().to_uppercase();
        let particulars = particulars(self.judgment);
        let aside = if particulars.is_empty() { particulars } else { format!(" ({particulars})") };
        let first = [format!("{word}: {}{aside}", self.judgment.check), self.reason()];
        let lines = first.into_iter().chain(details(self.judgment));
        lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
    }
}

/// Who judged, how surely, and on which reply.
pub(super) fn particulars(judgment: &Judgment) -> String {
    let measure = match (&judgment.detail, judgment.score) {
        (Some(Detail::Rating { rating, pass_mark }), _) => {
            Some(format!("rated {rating} of 5, needs {pass_mark}"))
        }
        (Some(Detail::Grades { scoring, .. }), Some(score)) => {
            Some(format!("score {score}, needs {}", scoring.threshold))
        }
        (_, Some(score)) if score.fract() != 0.0 => Some(format!("score {score}")),
        _ => judgment
            .probability
            .map(|chance| format!("{} likely to hold", rehearsal_report::percent(chance))),
    };
    let parts = [judgment.judge.clone(), measure, judgment.turn.map(|it| format!("reply {it}"))];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

/// A line for each grade or broken principle behind a judgment.
pub(super) fn details(judgment: &Judgment) -> Vec<String> {
    let grade = |Graded { turn, criterion, verdict, reason }: &Graded| {
        let subject = criterion.clone().or(turn.map(|turn| format!("Reply {turn}")));
        let subject = subject.as_deref().unwrap_or("Overall");
        format!("{subject}: {}. {reason}", verdict.as_str()).trim_end().to_owned()
    };
    match &judgment.detail {
        Some(Detail::Grades { grades, .. }) => grades.iter().map(grade).collect(),
        Some(Detail::Principles { broken }) => {
            broken.iter().map(|principle| format!("Breaks: {principle}")).collect()
        }
        Some(Detail::Rating { .. }) | None => Vec::new(),
    }
}

/// Tells a conversation from the others of its suite.
pub(super) fn title(conversation: &Conversation, has_trials: bool) -> String {
    let Trial { case, persona, augmenter, trial, .. } = &conversation.trial;
    let parts = [
        Some(case.clone()),
        persona.as_ref().map(|name| format!("as {name}")),
        augmenter.as_ref().map(|label| format!("with {label}")),
        (has_trials || *trial > 1).then(|| format!("trial {trial}")),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

pub(super) fn outcome_word(outcome: Option<Outcome>) -> &'static str {
    outcome.map_or("unchecked", Outcome::as_str)
}

pub(super) fn ending_words(ending: Ending) -> &'static str {
    match ending {
        Ending::InputsDone => "Every message was answered",
        Ending::UserDone => "The user was done",
        Ending::MaxTurns => "It reached its limit of turns",
        Ending::Repeating => "The two sides kept repeating themselves",
        Ending::Recorded => "It took place elsewhere",
        Ending::TargetError => "The chatbot broke",
        Ending::SimulatorError => "The simulated user broke",
    }
}

/// What broke, if the conversation could not be played to its end.
pub(super) fn fault(conversation: &Conversation) -> Option<String> {
    let transcript = &conversation.transcript;
    let fault = transcript.error.as_ref()?;
    Some(format!("{}: {}", ending_words(transcript.ending), fault.message))
}

/// In a line or two, why it did not pass.
pub(super) fn gist(conversation: &Conversation) -> Option<String> {
    let first = |verdict: &Verdict| match verdict.reason() {
        reason if reason.is_empty() => verdict.judgment.check.clone(),
        reason => format!("{} — {reason}", verdict.judgment.check),
    };
    fault(conversation).or_else(|| problems(conversation).first().map(first))
}

pub(super) fn speaker(role: Role) -> &'static str {
    match role {
        Role::System => "System",
        Role::User => "User",
        Role::Assistant => "Assistant",
        Role::Tool => "Tool",
    }
}

/// A paragraph for each message. Later lines are indented, so that none passes for a speaker's.
pub(super) fn dialogue(messages: &[Message]) -> String {
    let paragraph = |message: &Message| {
        let calls = message.tool_calls.iter();
        let calls = calls.map(|call| format!("[calls {}({})]", call.name, call.arguments));
        let said = Some(message.content.clone()).filter(|said| !said.is_empty());
        let body = said.into_iter().chain(calls).collect::<Vec<_>>().join("\n");
        format!("{}: {}", speaker(message.role), body.replace('\n', "\n  "))
    };
    messages.iter().map(paragraph).collect::<Vec<_>>().join("\n\n")
}

/// The columns that say which conversation a row of a table is, and how it went.
pub(super) const COLUMNS: [&str; 13] = [
    "conversation_id",
    "suite",
    "case",
    "persona",
    "augmenter",
    "trial",
    "run_outcome",
    "failed_checks",
    "reasons",
    "error",
    "reviews",
    "ending",
    "as_read",
];

pub(super) fn row(conversation: &Conversation) -> [Value; COLUMNS.len()] {
    let Conversation { trial, transcript, outcome, labels, .. } = conversation;
    let problems = problems(conversation);
    let with = |outcome| problems.iter().filter(move |it| it.outcome == outcome);
    let failed = with(Outcome::Fail).map(|it| it.judgment.check.clone());
    let unjudged = with(Outcome::Error).map(|it| it.judgment.reason.clone());
    let reviews = Judgment::last_words(labels).map(|label| {
        let by = Some(label.reviewer()).filter(|name| !name.is_empty()).unwrap_or("a file");
        let line = format!("{} by {by}: {}\n{}", label.outcome.as_str(), label.check, label.reason);
        line.trim_end().to_owned()
    });
    [
        json!(trial.id),
        json!(trial.suite),
        json!(trial.case),
        json!(trial.persona),
        json!(trial.augmenter),
        json!(trial.trial),
        json!(outcome_word(*outcome)),
        json!(failed.collect::<Vec<_>>().join("\n")),
        json!(verdicts(conversation).map(|it| it.text()).collect::<Vec<_>>().join("\n\n")),
        json!(fault(conversation).into_iter().chain(unjudged).collect::<Vec<_>>().join("\n")),
        json!(reviews.collect::<Vec<_>>().join("\n\n")),
        json!(transcript.ending),
        json!(dialogue(&transcript.messages)),
    ]
}
