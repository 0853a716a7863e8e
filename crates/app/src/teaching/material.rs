//! Finds what there is to teach from in a run or a file, and says what is lacking.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;

use rehearsal_core::{
    Check, Conversation, Judgment, Message, Outcome, RunId, TaughtJudge, WHOLE_CONVERSATION,
    consensus, preview,
};
use rehearsal_report::counted;

use super::TeachingRequest;
use crate::judging::{Subject, is_a_file};
use crate::{App, Error, LabelItem, Result, recorded};

/// `docs/teaching.md` gives the same figures.
const FEWEST_LABELS: usize = 10;
pub(super) const FEWEST_OF_EACH: usize = 2;
const MOST_LABELS: usize = 500;

/// One conversation under one criterion.
#[derive(Debug, Clone)]
pub(super) struct Item {
    pub at: LabelItem,
    pub case: String,
    pub messages: Vec<Message>,
    /// A judge's probability of a pass, if one has graded it.
    pub probability: Option<f64>,
    /// A stored conversation can be labelled only then, or by a criterion that was named.
    pub is_graded: bool,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Answer {
    pub pass: bool,
    pub from_teacher: bool,
    /// It was chosen without regard to any verdict.
    pub is_blind: bool,
}

#[derive(Debug, Clone)]
pub(super) struct Material {
    pub run: Option<RunId>,
    pub labelled: Vec<(Item, Answer)>,
    pub unlabelled: Vec<Item>,
    pub notes: Vec<String>,
}

impl App {
    pub(super) fn material(&self, request: &TeachingRequest) -> Result<Material> {
        let Subject { run, plans, conversations, rounds } = self.subject_to_teach(request)?;
        let is_stored = rounds.is_some();
        let named = self.criteria_as_checks(&run.id)?;
        let is_named = |item: &Item| named.iter().any(|it| it.label() == item.at.check);
        let later: Vec<_> = match rounds {
            Some(all) => all.into_iter().flat_map(|it| it.checks).chain(named.clone()).collect(),
            None => request.checks(),
        };
        let wanted: HashSet<_> = request.criteria.iter().map(|it| TaughtJudge::key(it)).collect();
        let is_wanted = |text| wanted.is_empty() || wanted.contains(&TaughtJudge::key(text));

        // Copies of one conversation become one example, or each would give the others away.
        // Their ids are hashes, so the order is a shuffle that is the same on every machine.
        let mut found = BTreeMap::<String, (Item, Vec<&Judgment>, Vec<&Judgment>)>::new();
        let mut unteachable = 0;
        let played = conversations.iter().filter(|it| it.transcript.error.is_none());
        for conversation in played.filter(|it| it.transcript.messages.iter().any(Message::is_reply))
        {
            let Conversation { trial, transcript, judgments, labels, .. } = conversation;
            let own = &plans[trial.suite_index as usize].cases[trial.case_index as usize].checks;
            let is_teachable = |label| own.iter().chain(&later).any(|it| is_about(label, it));
            let is_asked_for = |label: &&Judgment| {
                wanted.is_empty()
                    || label.check.lines().any(|it| wanted.contains(&TaughtJudge::key(it)))
            };
            let others = Judgment::last_words(labels).filter(|label| !is_teachable(label));
            unteachable += others.filter(is_asked_for).count() as u64;
            let mut seen = HashSet::new();
            for check in own.iter().chain(&later).filter(|it| seen.insert((it.kind(), it.label())))
            {
                let Some(text) = check.statement().filter(|text| is_wanted(text)) else { continue };
                let id = rehearsal_eval::example_id(&transcript.messages, text);
                let (_, people, teachers) = found
                    .entry(id)
                    .or_insert_with(|| (Item::new(conversation, check), Vec::new(), Vec::new()));
                people.extend(Judgment::last_words(labels).filter(|label| is_about(label, check)));
                let is_teachers =
                    |it: &&Judgment| it.judge.is_some() && it.judge == request.teacher;
                let said = judgments.iter().filter(is_teachers).filter(|it| is_about(it, check));
                teachers.extend(said.max_by_key(|it| it.round));
            }
        }

        let run = is_stored.then_some(run.id);
        let mut material =
            Material { run, labelled: Vec::new(), unlabelled: Vec::new(), notes: Vec::new() };
        let (mut tied, mut erred) = (0, 0);
        for (item, people, teachers) in found.into_values() {
            let has_erred = |it: &&Judgment| it.outcome == Outcome::Error;
            let is_unanswered = people.is_empty() && teachers.iter().all(has_erred);
            erred += u64::from(is_unanswered && !teachers.is_empty());
            match answer(&people, &teachers) {
                Some(answer) => material.labelled.push((item, answer)),
                None if !people.is_empty() => tied += 1,
                None if item.is_graded || is_named(&item) || !is_stored => {
                    material.unlabelled.push(item);
                }
                None => {}
            }
        }
        if tied > 0 {
            let count = counted(tied, "conversation");
            material.notes.push(format!("Left out {count} whose labels are evenly split."));
        }
        if let (Some(teacher), 1..) = (&request.teacher, erred) {
            let count = counted(erred, "conversation");
            material.notes.push(format!("Left out {count} on which {teacher} gave an error."));
        }
        if unteachable > 0 {
            material.notes.push(format!(
                "Left out {} about several checks at once, or about another kind of check. A \
                 label teaches only if it is about one criterion or one expected outcome.",
                counted(unteachable, "label")
            ));
        }
        let checked = material.check_request(request, &conversations);
        checked.map_err(|error| with_notes(error, &material.notes))?;
        material.keep_within_limit();
        check_enough(material.labelled.iter().map(|(_, answer)| answer.pass))
            .map_err(|error| with_notes(error, &material.notes))?;
        Ok(material)
    }

    fn subject_to_teach(&self, request: &TeachingRequest) -> Result<Subject> {
        if !is_a_file(&request.source) {
            let (store, run) = (self.store(), self.store().find_run(&request.source)?);
            let (plans, rounds) = (store.plans(&run.id)?, Some(store.rounds(&run.id)?));
            let conversations = store.results(&run.id)?.conversations;
            return Ok(Subject { run, plans, conversations, rounds });
        }
        if let Some(teacher) = &request.teacher {
            return Err(Error::input(format!(
                "a file holds no verdicts of {teacher}; judge it with {teacher} first, and teach \
                 from that run"
            )));
        }
        let round = recorded::bare_round(0, request.checks());
        recorded::read(Path::new(&request.source), &request.reading, &round)
    }
}

impl Item {
    fn new(conversation: &Conversation, check: &Check) -> Self {
        let Conversation { trial, transcript, judgments, .. } = conversation;
        let (text, kind) = (check.label(), check.kind().to_owned());
        let mut verdicts = Judgment::deciding(judgments).filter(|it| is_about(it, check));
        Self {
            at: LabelItem { conversation: trial.id.clone(), check: text, kind },
            case: trial.case.clone(),
            messages: transcript.messages.clone(),
            is_graded: judgments.iter().any(|it| is_about(it, check)),
            probability: verdicts.find_map(|verdict| verdict.probability),
        }
    }

    pub fn criterion(&self) -> String {
        TaughtJudge::key(&self.at.check)
    }
}

impl Material {
    fn check_request(&self, request: &TeachingRequest, all: &[Conversation]) -> Result<()> {
        if let Some(teacher) = &request.teacher {
            let verdicts = all.iter().flat_map(|conversation| &conversation.judgments);
            let judges = BTreeSet::from_iter(verdicts.flat_map(|it| &it.judge));
            if !judges.contains(teacher) {
                let judges = Vec::from_iter(judges.into_iter().cloned()).join(", ");
                return Err(Error::input(format!(
                    "{teacher} has not judged this run; judge it with that first, or name one \
                     that has: {judges}"
                )));
            }
        }
        let has_labels = |text: &&String| {
            self.labelled.iter().any(|(item, _)| item.criterion() == TaughtJudge::key(text))
        };
        if let Some(text) = request.criteria.iter().find(|text| !has_labels(text)) {
            return Err(Error::input(format!(
                "no label is about \"{}\"; use the very words that were labelled, or label it",
                preview(text)
            )));
        }
        Ok(())
    }

    /// The order is random, so what stays is a random sample in which people's labels come first.
    fn keep_within_limit(&mut self) {
        let count = self.labelled.len();
        if count > MOST_LABELS {
            self.labelled.sort_by_key(|(_, answer)| answer.from_teacher);
            self.labelled.truncate(MOST_LABELS);
            self.notes.push(format!("Used a random {MOST_LABELS} of the {count} labels."));
        }
    }
}

pub(super) fn check_enough(passes: impl Iterator<Item = bool>) -> Result<()> {
    let (passes, fails): (Vec<_>, Vec<_>) = passes.partition(|pass| *pass);
    let (passes, fails) = (passes.len(), fails.len());
    let lacking = match () {
        () if passes + fails == 0 => {
            "label some criteria or expected outcomes, or teach from a stronger judge's verdicts"
                .to_owned()
        }
        () if fails < FEWEST_OF_EACH => "label more conversations that fail".to_owned(),
        () if passes < FEWEST_OF_EACH => "label more conversations that pass".to_owned(),
        () if passes + fails < FEWEST_LABELS => {
            format!("label at least {} more", FEWEST_LABELS - passes - fails)
        }
        () => return Ok(()),
    };
    Err(Error::input(format!(
        "teaching needs at least {FEWEST_LABELS} labels on different conversations, with \
         {FEWEST_OF_EACH} or more of both pass and fail, but has {passes} pass and {fails} fail; \
         {lacking}"
    )))
}

/// What was left out may be why there is too little.
pub(super) fn with_notes(error: Error, notes: &[String]) -> Error {
    Error::input([std::slice::from_ref(&error.message), notes].concat().join("\n"))
}

/// People outrank the teacher, even when they cannot agree.
fn answer(people: &[&Judgment], teachers: &[&Judgment]) -> Option<Answer> {
    let from_teacher = people.is_empty();
    let outcome = consensus(if from_teacher { teachers } else { people }.iter().copied())?;
    let is_blind = from_teacher || people.iter().any(|label| label.chosen().is_blind());
    Some(Answer { pass: outcome == Outcome::Pass, from_teacher, is_blind })
}

/// A label on the whole of a conversation that has one check is a label on that check.
fn is_about(judgment: &Judgment, check: &Check) -> bool {
    Some(judgment.check.as_str()) == check.statement()
        && [check.kind(), WHOLE_CONVERSATION].contains(&judgment.kind.as_str())
}
