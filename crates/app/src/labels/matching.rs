//! Finds the conversation and the check that a row of a file is about.

use std::collections::HashMap;

use rehearsal_core::{Chosen, Conversation, Ending, Judgment, RunId, Trial, on_one_line, preview};
use rehearsal_formats::labels::LabelRow;
use rehearsal_store::Results;
use serde_json::json;

use super::Labelable;
use crate::files;

/// The positions of a run's conversations, by all that a file may call them.
pub(super) struct Directory<'a> {
    run: &'a RunId,
    conversations: &'a [Conversation],
    by_id: HashMap<&'a str, usize>,
    by_fingerprint: HashMap<String, Vec<usize>>,
    by_case: HashMap<String, Vec<usize>>,
}

impl<'a> Directory<'a> {
    pub fn of(run: &'a RunId, Results { conversations, trials, .. }: &'a Results) -> Self {
        let clusters: HashMap<_, _> = trials.iter().map(|it| (&it.trial.id, &it.cluster)).collect();
        let (by_id, by_fingerprint, by_case) = Default::default();
        let mut directory = Self { run, conversations, by_id, by_fingerprint, by_case };
        for (index, conversation) in conversations.iter().enumerate() {
            let Trial { id, case, .. } = &conversation.trial;
            directory.by_id.insert(&id.0, index);
            directory.by_fingerprint.entry(fingerprint(conversation)).or_default().push(index);
            // Recorded lines that shared an id became cases of their own, in a cluster of that name.
            let is_recorded = conversation.transcript.ending == Ending::Recorded;
            let shared_id = clusters.get(id).copied().filter(|it| is_recorded && *it != case);
            for name in [Some(case), shared_id].into_iter().flatten() {
                directory.by_case.entry(folded(name)).or_default().push(index);
            }
        }
        directory
    }

    /// The conversation's position, and a judgment that names the check.
    pub fn find<'b>(
        &'b self,
        row: &LabelRow,
        labelable: &'b Labelable,
    ) -> Result<(usize, &'b Judgment), String> {
        let candidates = self.conversations_for(row)?;
        let own = |&index: &usize| {
            let subjects = subjects(&self.conversations[index], labelable, row);
            subjects.into_iter().map(move |it| (index, it))
        };
        let found: Vec<_> = candidates.iter().flat_map(own).collect();
        match (found.as_slice(), &row.check) {
            ([only], _) => Ok(*only),
            ([], Some(check)) => Err(format!(
                "no judge graded \"{}\" in this conversation; correct it, or first name it as a \
                 criterion to label, or judge the run by it",
                preview(check)
            )),
            ([], None) => {
                Err("no judge graded this conversation; name a criterion to label".into())
            }
            ([(first, _), .., (last, _)], _) if first != last => Err(
                "several conversations fit; give the \"conversation\" id, or the \"persona\" and \
                 the \"trial\""
                    .into(),
            ),
            (_, None) => Err("this conversation has several checks; name one as \"check\"".into()),
            (_, Some(_)) => Err("two checks have this wording; give the \"kind\" of one".into()),
        }
    }

    /// A fingerprint that fits nothing is never passed over for a name, which another run of the
    /// suite would share.
    fn conversations_for(&self, row: &LabelRow) -> Result<Vec<usize>, String> {
        let id = row.conversation.as_deref().map(str::to_lowercase);
        if let Some(index) = id.as_deref().and_then(|id| self.by_id.get(id)) {
            return Ok(vec![*index]);
        }
        let name = row.conversation.as_ref().or(row.case.as_ref());
        let known = match (&row.fingerprint, name) {
            (Some(fingerprint), _) => self.by_fingerprint.get(fingerprint),
            (None, Some(name)) => self.by_case.get(&folded(name)),
            (None, None) => return Err("there is no \"conversation\" and no \"case\"".into()),
        };
        let fits = |index: &usize| {
            let Trial { persona, trial, .. } = &self.conversations[*index].trial;
            let is_persona = |name: &String| persona.as_deref().map(folded) == Some(folded(name));
            row.fingerprint.is_some()
                || row.trial.is_none_or(|number| number == *trial)
                    && row.persona.as_ref().is_none_or(is_persona)
        };
        let found: Vec<_> = known.into_iter().flatten().copied().filter(fits).collect();
        if found.is_empty() {
            return Err(format!(
                "run {} has no conversation like \"{}\"; name the run that was labelled, or one \
                 that judged the same file",
                self.run,
                preview(row.case.as_ref().or(name).map_or("", String::as_str))
            ));
        }
        Ok(found)
    }
}

/// What a conversation is, apart from its id, which each machine draws for itself.
pub(super) fn fingerprint(Conversation { trial, transcript, .. }: &Conversation) -> String {
    let said = transcript.messages.iter().map(|it| json!([it.role, it.content, it.tool_calls]));
    let Trial { suite_index, case, persona, augmenter, trial, .. } = trial;
    let all = json!([suite_index, case, persona, augmenter, trial, said.collect::<Vec<_>>()]);
    // The letters keep a spreadsheet from taking it for a number.
    format!("fp{}", files::revision(all.to_string().as_bytes()))
}

/// The checks of a conversation that a row may mean. A supplied label can be about several checks
/// at once, and is found only by name.
fn subjects<'a>(
    conversation: &'a Conversation,
    labelable: &'a Labelable,
    row: &LabelRow,
) -> Vec<&'a Judgment> {
    let mut all = Vec::from_iter(labelable.in_conversation(conversation).iter().map(|it| it[0]));
    // A criterion that is no longer named keeps its labels, and they are still exported.
    let may_mean = |label: &&Judgment| {
        row.chosen == Some(Chosen::Supplied)
            || row.check.is_some() && label.chosen() != Chosen::Supplied
    };
    for label in conversation.labels.iter().filter(may_mean) {
        all.extend(all.iter().all(|it| !it.shares_check(label)).then_some(label));
    }
    all.retain(|it| row.kind.as_ref().is_none_or(|kind| *kind == it.kind));
    match &row.check {
        Some(check) if all.iter().any(|it| it.check == *check) => {
            all.retain(|it| it.check == *check)
        }
        Some(check) => all.retain(|it| folded(&it.check) == folded(check)),
        None => {}
    }
    all
}

/// Without the differences of case and spacing that retyping brings.
fn folded(text: &str) -> String {
    on_one_line(text).to_lowercase()
}
