//! People's labels: giving and withdrawing them, what to label next, and files of them.

mod criteria;
mod exchange;
mod matching;
mod question;
mod queues;

use rehearsal_core::{
    Chosen, Conversation, ConversationId, Judgment, Provenance, on_one_line, preview,
};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use self::criteria::Labelable;
use crate::{App, Error, ErrorCode, Event, Result};

pub use exchange::{ImportedLabels, LabelFormat};
pub use question::Question;
pub use queues::{Queue, QueuePage, least_certain};
pub use rehearsal_formats::labels::LabelRow;
pub use rehearsal_formats::pass_or_fail;

const MAX_NAME_CHARACTERS: usize = 80;

/// What a label is about: one check of one conversation.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
pub struct LabelItem {
    pub conversation: ConversationId,
    pub check: String,
    pub kind: String,
}

/// What a reviewer says of an item.
#[derive(Debug, Clone, Deserialize, TS)]
pub struct NewLabel {
    pub item: LabelItem,
    pub reviewer: String,
    /// Where the reviewer met the item.
    pub queue: Queue,
    pub pass: bool,
    pub note: String,
}

impl App {
    /// The name that was last used for labelling.
    pub fn reviewer(&self) -> Result<Option<String>> {
        Ok(self.settings()?.reviewer)
    }

    /// Remembers a name, and returns it as labels will carry it.
    pub fn set_reviewer(&self, name: &str) -> Result<String> {
        let name = reviewer_name(name).map_err(Error::input)?;
        self.change_settings(|settings| settings.reviewer = Some(name.clone()))?;
        Ok(name)
    }

    /// Stores a label, which counts in place of any that its reviewer gave the item before, though
    /// a blind one goes on measuring the judge. Nothing is returned, so that a blind reviewer
    /// learns nothing of the verdict.
    pub fn add_label(&self, new: &NewLabel) -> Result<()> {
        let NewLabel { item, reviewer, queue, pass, note } = new;
        let conversation = self.store().conversation(&item.conversation)?;
        item.place_among(&self.labelable_in(&conversation)?.in_conversation(&conversation))?;
        let provenance = Provenance {
            reviewer: reviewer_name(reviewer).map_err(Error::input)?,
            chosen: queue.chosen(),
            labelled_at: Some(jiff::Timestamp::now().to_string()),
        };
        let mut label = Judgment::label(&item.check, &item.kind, *pass, note, provenance);
        keep_blindness(&mut label, &conversation.labels);
        self.store().add_judgments(&item.conversation, &[label])?;
        self.emit(Event::RunsChanged);
        Ok(())
    }

    /// Takes back a reviewer's latest label of an item. Their label before it stands again.
    pub fn withdraw_label(&self, item: &LabelItem, reviewer: &str) -> Result<()> {
        let reviewer = reviewer_name(reviewer).map_err(Error::input)?;
        let is_it = |label: &Judgment| item.is_subject_of(label) && label.is_by(&reviewer);
        if self.store().withdraw_label(&item.conversation, is_it)?.is_none() {
            let message = format!("{reviewer} has no label on \"{}\" here", preview(&item.check));
            return Err(Error::new(ErrorCode::NotFound, message));
        }
        self.emit(Event::RunsChanged);
        Ok(())
    }

    fn labelable_in(&self, conversation: &Conversation) -> Result<Labelable> {
        let run = self.store().run_of(&conversation.trial.id)?;
        Ok(Labelable::by(&self.store().criteria(&run.id)?))
    }
}

impl LabelItem {
    fn of(conversation: &ConversationId, verdict: &Judgment) -> Self {
        let (check, kind) = (verdict.check.clone(), verdict.kind.clone());
        Self { conversation: conversation.clone(), check, kind }
    }

    fn is_subject_of(&self, judgment: &Judgment) -> bool {
        (&self.check, &self.kind) == (&judgment.check, &judgment.kind)
    }

    /// Its position among the checks of its conversation that can be labelled.
    fn place_among(&self, checks: &[Vec<&Judgment>]) -> Result<usize> {
        checks.iter().position(|it| self.is_subject_of(it[0])).ok_or_else(|| {
            Error::input(format!(
                "no judge graded \"{}\" in conversation {}; to label it, name it as a criterion",
                preview(&self.check),
                self.conversation
            ))
        })
    }
}

/// The deciding verdicts of each check that a model graded.
fn graded_checks(judgments: &[Judgment]) -> impl Iterator<Item = Vec<&Judgment>> {
    let checks = Judgment::deciding_by_check(judgments).into_iter();
    checks.filter(|verdicts| verdicts[0].judge.is_some())
}

/// Saying the same again with the verdict in view, perhaps to add a note, renews the label of the
/// random sample and does not make a second one.
fn keep_blindness(label: &mut Judgment, standing: &[Judgment]) {
    let was_blind = standing.iter().any(|earlier| {
        label.shares_author_and_check(earlier)
            && earlier.outcome == label.outcome
            && earlier.chosen() == Chosen::Random
    });
    if let Some(provenance) = label.provenance.as_mut().filter(|_| was_blind) {
        provenance.chosen = Chosen::Random;
    }
}

fn reviewer_name(typed: &str) -> Result<String, String> {
    let name = on_one_line(typed);
    match name.chars().count() {
        0 => Err("the reviewer's name is empty; labels need one to be told apart".to_owned()),
        1..=MAX_NAME_CHARACTERS => Ok(name),
        _ => {
            Err(format!("the reviewer's name is over {MAX_NAME_CHARACTERS} characters; shorten it"))
        }
    }
}
