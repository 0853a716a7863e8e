//! The conversations of our own report, as a file to judge afresh or to teach from.

use rehearsal_core::{Check, Conversation, Judgment, Outcome, consensus, decode_text};
use rehearsal_formats::{Problem, Recording, has_acted};
use serde::Deserialize;

use crate::counted;

#[derive(Deserialize)]
struct Reported {
    conversations: Vec<Conversation>,
}

/// Without `shared` checks, a conversation comes once for each criterion that it was judged by.
pub(super) fn read(bytes: &[u8], shared: &[Check]) -> Result<Vec<Recording>, Problem> {
    let text = decode_text(bytes)
        .map_err(|problem| Problem { line: Some(problem.line), message: problem.message })?;
    let Reported { conversations } = serde_json::from_str(&text).map_err(|problem| Problem {
        line: None,
        message: format!("this is not a whole report ({problem}); export its run again"),
    })?;
    let transcripts = conversations.iter().map(|it| &it.transcript);
    let failed = transcripts.filter(|it| it.error.is_some() || !has_acted(&it.messages)).count();
    if failed > 0 {
        let message = format!(
            "{} of this report broke off or got no reply, which a pass rate must show; \
             import it, and name that run (command line: `rehearsal import`)",
            counted(failed as u64, "conversation")
        );
        return Err(Problem { line: None, message });
    }
    let mut recordings = Vec::new();
    for conversation in &conversations {
        let verdicts = Judgment::deciding_by_check(&conversation.judgments);
        let own = verdicts.iter().filter_map(|verdicts| statement(verdicts[0]));
        match shared {
            [] => recordings.extend(own.map(|check| recording(conversation, Some(&check)))),
            [only] => recordings.push(recording(conversation, Some(only))),
            _ => recordings.push(recording(conversation, None)),
        }
    }
    Ok(recordings)
}

/// The checks whose words are all there is to them.
pub(crate) fn statement(judgment: &Judgment) -> Option<Check> {
    let text = || judgment.check.clone();
    let checks = [Check::Criterion { text: text() }, Check::ExpectedOutcome { text: text() }];
    checks.into_iter().find(|check| check.kind() == judgment.kind)
}

/// A file's labels count as blind, so those that were given beside a verdict are left out.
fn recording(conversation: &Conversation, check: Option<&Check>) -> Recording {
    let Conversation { trial, transcript, labels, .. } = conversation;
    let text = check.and_then(Check::statement);
    let labels =
        labels.iter().filter(|it| Some(it.check.as_str()) == text && it.chosen().is_blind());
    let names = std::iter::once(&trial.case).chain(&trial.persona).chain(&trial.augmenter);
    let is_outcome = matches!(check, Some(Check::ExpectedOutcome { .. }));
    Recording {
        line: 1,
        messages: transcript.messages.clone(),
        criterion: text.filter(|_| !is_outcome).map(str::to_owned),
        expected_outcome: text.filter(|_| is_outcome).map(str::to_owned),
        label: consensus(labels).map(|outcome| outcome == Outcome::Pass),
        case: Some(Vec::from_iter(names.cloned()).join(" / ")),
        trial: Some(trial.trial),
        metadata: transcript.metadata.clone(),
        ..Recording::default()
    }
}
