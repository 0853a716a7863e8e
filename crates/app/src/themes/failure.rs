//! What went wrong in one conversation, as the few texts that say it.

use rehearsal_core::{
    Conversation, Detail, Grade, Graded, Judgment, Outcome, Trial, preview, shortened_line,
};

use super::ThemeExample;

/// How much each text counts. A reply counts least, because it is mostly about its topic.
const REASON: f32 = 1.0;
const CHECK: f32 = 0.7;
const REPLY: f32 = 0.15;
/// The failed checks of one conversation that are read.
const MOST_CHECKS: usize = 3;
const MOST_CHARACTERS: usize = 400;

pub(super) struct Failure {
    trial: Trial,
    /// One for each failed check.
    pub faults: Vec<Fault>,
}

#[derive(Default)]
pub(super) struct Fault {
    pub check: String,
    pub kind: String,
    pub reason: String,
    pub reply: String,
}

impl Failure {
    pub fn of(conversation: Conversation) -> Self {
        let messages = conversation.transcript.messages.iter();
        let replies: Vec<_> = messages.filter(|it| it.is_reply()).collect();
        let verdicts = conversation.failures();
        let mut faults: Vec<Fault> = Vec::new();
        // A label that decided nothing names no fault.
        let decides = |it: &&&Judgment| !it.is_label() || conversation.judgments.is_empty();
        for verdict in verdicts.iter().filter(decides) {
            if faults.iter().any(|it| it.check == verdict.check && it.kind == verdict.kind) {
                continue;
            }
            // An overruled pass argues the other way, so the reviewer's note speaks for it.
            let agreeing = verdicts.iter().filter(|it| it.shares_check(verdict));
            let agreeing: Vec<_> = agreeing.filter(|it| it.outcome == Outcome::Fail).collect();
            let reason = agreeing.iter().map(|it| reason(it)).find(|it| !it.trim().is_empty());
            let cited = agreeing.iter().find_map(|it| replies.get(cited(it)?.checked_sub(1)?));
            faults.push(Fault {
                check: verdict.check.clone(),
                kind: verdict.kind.clone(),
                reason: shortened_line(&reason.unwrap_or_default(), MOST_CHARACTERS),
                reply: shortened_line(
                    cited.or(replies.last()).map_or("", |it| &it.content),
                    MOST_CHARACTERS,
                ),
            });
        }
        Self { trial: conversation.trial, faults }
    }

    /// Each with its weight.
    pub fn texts(&self) -> impl Iterator<Item = (f32, &str)> {
        let faults = self.faults.iter().take(MOST_CHECKS);
        let texts = faults.flat_map(|Fault { check, reason, reply, .. }| {
            // With no reason, only the reply tells two failures of one check apart.
            let of_reply = if reason.is_empty() { CHECK } else { REPLY };
            [(CHECK, predicate(check)), (REASON, predicate(reason)), (of_reply, reply.as_str())]
        });
        texts.filter(|(_, text)| !text.is_empty())
    }

    pub fn example(&self) -> ThemeExample {
        let unknown = Fault::default();
        let fault = self.faults.first().unwrap_or(&unknown);
        ThemeExample {
            conversation: self.trial.id.clone(),
            case: self.trial.case.clone(),
            persona: self.trial.persona.clone(),
            check: preview(&fault.check),
            reason: fault.reason.clone(),
            reply: preview(&fault.reply),
        }
    }
}

/// A verdict's own reason, or else what its details say.
fn reason(verdict: &Judgment) -> String {
    let is_given = !verdict.reason.is_empty() && !verdict.reason.ends_with(" gave no reason.");
    match &verdict.detail {
        _ if is_given => verdict.reason.clone(),
        Some(Detail::Principles { broken }) if !broken.is_empty() => {
            format!("Broke: {}", broken.join(" "))
        }
        _ => worst_grade(verdict).map(|it| it.reason.clone()).unwrap_or_default(),
    }
}

/// Drops an opening that only names the chatbot, or failures would be grouped by how they begin.
fn predicate(text: &str) -> &str {
    const SUBJECTS: [&str; 8] =
        ["assistant", "chatbot", "bot", "agent", "model", "reply", "response", "it"];
    let mut words = text.splitn(2, ' ');
    let has_article = words.next().is_some_and(|first| first.eq_ignore_ascii_case("the"));
    let start = words.next().filter(|_| has_article).unwrap_or(text);
    let is_subject = |word: &str| SUBJECTS.iter().any(|it| word.eq_ignore_ascii_case(it));
    start.split_once(' ').filter(|(first, _)| is_subject(first)).map_or(text, |(_, rest)| rest)
}

fn cited(verdict: &Judgment) -> Option<usize> {
    verdict.turn.or_else(|| worst_grade(verdict)?.turn).map(|turn| turn as usize)
}

fn worst_grade(verdict: &Judgment) -> Option<&Graded> {
    let Some(Detail::Grades { grades, .. }) = &verdict.detail else { return None };
    grades.iter().filter(|it| it.verdict != Grade::Fully).max_by_key(|it| it.verdict as usize)
}
