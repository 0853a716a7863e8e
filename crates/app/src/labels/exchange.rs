//! Labels as files, through which several reviewers' labels merge.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use rehearsal_core::{Chosen, Conversation, Judgment, Outcome, Provenance, RunId, preview};
use rehearsal_formats::labels::{self, LabelRow};
use rehearsal_formats::{MAX_FILE_BYTES, Problem};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::matching::{Directory, fingerprint};
use super::{Labelable, keep_blindness, reviewer_name};
use crate::recorded::listed;
use crate::{App, Error, ErrorCode, Event, Result, files};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum LabelFormat {
    Jsonl,
    Csv,
}

/// What an import did with the rows of its files.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct ImportedLabels {
    pub run: RunId,
    /// New, or in the place of the same reviewer's earlier label.
    pub added: u64,
    /// Already here.
    pub unchanged: u64,
    /// Their reviewer has a later label, which stands.
    pub outdated: u64,
    /// Rows with an empty label.
    pub unlabelled: u64,
    pub reviewers: Vec<String>,
}

impl App {
    /// The labels that stand, of everyone or of one reviewer.
    pub fn labels(&self, run: &str, reviewer: Option<&str>) -> Result<Vec<LabelRow>> {
        let reviewer = reviewer.map(reviewer_name).transpose().map_err(Error::input)?;
        let run = self.store().find_run(run)?;
        let mut rows = Vec::new();
        for conversation in &self.store().results(&run.id)?.conversations {
            let is_wanted = |it: &&Judgment| reviewer.as_ref().is_none_or(|name| it.is_by(name));
            rows.extend(
                conversation.labels.iter().filter(is_wanted).map(|it| row(conversation, it)),
            );
        }
        Ok(rows)
    }

    /// Stores the labels of all these files, or none. `reviewer` is for rows that name nobody.
    /// A run that has nothing to be labelled by yet takes the files' criteria.
    pub fn import_labels(
        &self,
        run: &str,
        paths: &[PathBuf],
        reviewer: Option<&str>,
    ) -> Result<ImportedLabels> {
        let run = self.store().find_run(run)?.id;
        let mut results = self.store().results(&run)?;
        let directory = Directory::of(&run, &results);
        let (mut arrivals, mut unlabelled) = (Arrivals::default(), 0);
        arrivals.know_names(results.conversations.iter().flat_map(|it| &it.labels));
        let mut criteria = self.store().criteria(&run)?;
        let is_graded = |it: &Conversation| it.judgments.iter().any(|it| it.judge.is_some());
        let takes_criteria = criteria.is_empty() && !results.conversations.iter().any(is_graded);
        for path in paths {
            let refuse = |problems: &[Problem]| {
                Error::input(format!("no label was imported\n{}", listed(path, problems)))
            };
            let bytes = files::read_up_to(path, MAX_FILE_BYTES)?;
            let file = labels::read(&bytes).map_err(|problems| refuse(&problems))?;
            if takes_criteria {
                add_criteria_of(&file.rows, &mut criteria);
            }
            let (labelable, mut problems) = (Labelable::by(&criteria), Vec::new());
            for row in &file.rows {
                if let Err(message) = arrivals.admit(row, &directory, &labelable, reviewer) {
                    problems.push(Problem { line: Some(row.line), message });
                }
            }
            if !problems.is_empty() {
                return Err(refuse(&problems));
            }
            unlabelled += file.unlabelled;
        }

        let Arrivals { labels, mut outdated, mut unchanged, .. } = arrivals;
        let mut reviewers: Vec<_> = labels.values().map(|it| it.reviewer().to_owned()).collect();
        reviewers.retain(|name| !name.is_empty());
        reviewers.sort();
        reviewers.dedup();
        let mut added = Vec::new();
        for ((index, ..), label) in labels {
            let Conversation { trial, labels: standing, .. } = &mut results.conversations[index];
            match Fate::of(label, standing) {
                Fate::Unchanged => unchanged += 1,
                Fate::Outdated => outdated += 1,
                Fate::Stored(new) => {
                    new.iter().for_each(|label| label.clone().take_place_in(standing));
                    added.push((trial.id.clone(), new));
                }
            }
        }
        if takes_criteria {
            self.store().set_criteria(&run, &criteria)?;
        }
        self.store().add_judgments_to_each(&added)?;
        self.emit(Event::RunsChanged);
        let added = added.len() as u64;
        Ok(ImportedLabels { run, added, unchanged, outdated, unlabelled, reviewers })
    }
}

impl LabelFormat {
    /// CSV for a name that ends in `.csv`, and otherwise JSONL.
    pub fn of(path: &Path) -> Self {
        let is_csv = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("csv"));
        if is_csv { Self::Csv } else { Self::Jsonl }
    }

    pub fn text(self, rows: &[LabelRow]) -> Result<String> {
        let written = match self {
            Self::Jsonl => labels::write_jsonl(rows),
            Self::Csv => labels::write_csv(rows),
        };
        written
            .map_err(|problem| Error::new(ErrorCode::Storage, format!("cannot export: {problem}")))
    }

    pub fn save(self, rows: &[LabelRow], path: &Path) -> Result<()> {
        // Excel reads a file as UTF-8 only if it has a byte order mark.
        let mark = if self == Self::Csv { "\u{feff}" } else { "" };
        files::write(path, format!("{mark}{}", self.text(rows)?).as_bytes())
    }
}

/// Only rows that give their kind, as exported ones do, or each slip in a retyped criterion would
/// become another.
fn add_criteria_of(rows: &[LabelRow], criteria: &mut Vec<String>) {
    for row in rows.iter().filter(|row| row.chosen != Some(Chosen::Supplied)) {
        if let Some(text) = row.check.as_ref().filter(|text| !criteria.contains(text))
            && row.kind == Some(Judgment::ungraded(text).kind)
        {
            criteria.push(text.clone());
        }
    }
}

fn row(conversation: &Conversation, label: &Judgment) -> LabelRow {
    let filled = |text: &str| (!text.is_empty()).then(|| text.to_owned());
    let trial = &conversation.trial;
    LabelRow {
        line: 0,
        conversation: Some(trial.id.0.clone()),
        case: Some(trial.case.clone()),
        persona: trial.persona.clone(),
        trial: Some(trial.trial),
        check: Some(label.check.clone()),
        pass: label.outcome == Outcome::Pass,
        reviewer: filled(label.reviewer()),
        note: filled(&label.reason),
        chosen: Some(label.chosen()),
        labelled_at: label.provenance.as_ref().and_then(|it| it.labelled_at.clone()),
        kind: Some(label.kind.clone()),
        fingerprint: Some(fingerprint(conversation)),
    }
}

/// What becomes of a label that arrives.
enum Fate {
    Unchanged,
    Outdated,
    /// These are to be stored, in order.
    Stored(Vec<Judgment>),
}

impl Fate {
    fn of(mut label: Judgment, standing: &[Judgment]) -> Self {
        let own = Vec::from_iter(standing.iter().filter(|it| it.shares_author_and_check(&label)));
        let (rival, sighted) = match label.chosen().is_blind() {
            true => (
                own.iter().find(|it| it.chosen().is_blind()),
                own.iter().find(|it| !it.chosen().is_blind()),
            ),
            false => (own.last(), None),
        };
        keep_blindness(&mut label, standing);
        let undoes_reversal = sighted.is_some_and(|it| is_older(it, &label));
        match rival {
            Some(rival) if says_the_same(&label, rival) && !undoes_reversal => Self::Unchanged,
            Some(rival) if is_older(&label, rival) => Self::Outdated,
            _ => {
                // A blind label that arrives late must leave its reviewer's last word standing.
                let later = sighted.filter(|it| is_older(&label, it)).map(|it| (*it).clone());
                Self::Stored([label].into_iter().chain(later).collect())
            }
        }
    }
}

/// The labels that were read. For each item a reviewer has at most a blind one and another.
#[derive(Default)]
struct Arrivals {
    /// By the conversation's position in the run, the check's kind and label, the reviewer, and
    /// whether the verdict was in view, which puts a blind label before its reversal.
    labels: BTreeMap<(usize, String, String, String, bool), Judgment>,
    /// Each name as it was first spelt, by its lower case.
    names: BTreeMap<String, String>,
    unchanged: u64,
    outdated: u64,
}

impl Arrivals {
    fn know_names<'a>(&mut self, labels: impl Iterator<Item = &'a Judgment>) {
        for label in labels {
            self.spelling(label.reviewer());
        }
    }

    fn spelling(&mut self, name: &str) -> String {
        self.names.entry(name.to_lowercase()).or_insert_with(|| name.to_owned()).clone()
    }

    fn admit(
        &mut self,
        row: &LabelRow,
        directory: &Directory,
        labelable: &Labelable,
        unnamed: Option<&str>,
    ) -> Result<(), String> {
        let (index, subject) = directory.find(row, labelable)?;
        // Nothing shows that a label of unknown origin was given blind.
        let chosen = row.chosen.unwrap_or(Chosen::Picked);
        let reviewer = match (row.reviewer.as_deref(), unnamed) {
            (None, _) if chosen == Chosen::Supplied => String::new(),
            (Some(name), _) | (None, Some(name)) => self.spelling(&reviewer_name(name)?),
            (None, None) => {
                return Err("there is no \"reviewer\"; add one, or give a name for the file".into());
            }
        };
        let labelled_at = row.labelled_at.as_deref().map(moment).transpose()?;
        let (kind, check) = (subject.kind.clone(), subject.check.clone());
        let key = (index, kind, check, reviewer.clone(), !chosen.is_blind());
        let (note, provenance) =
            (row.note.as_deref().unwrap_or_default(), Provenance { reviewer, chosen, labelled_at });
        let label = Judgment::label(&subject.check, &subject.kind, row.pass, note, provenance);
        if let Some(rival) = self.labels.get(&key) {
            if says_the_same(&label, rival) {
                self.unchanged += 1;
            } else if label.outcome != rival.outcome
                && !is_older(&label, rival)
                && !is_older(rival, &label)
            {
                return Err(format!(
                    "{} also has the opposite label on this, and no \"labelled_at\" tells which is \
                     the later; keep one",
                    label.reviewer()
                ));
            } else {
                self.outdated += 1;
            }
            if is_older(&label, rival) {
                return Ok(());
            }
        }
        self.labels.insert(key, label);
        Ok(())
    }
}

fn moment(text: &str) -> Result<String, String> {
    text.parse().map(|moment: Timestamp| moment.to_string()).map_err(|_| {
        let cure = "write it as 2026-03-01T09:30:00Z, or leave it empty";
        format!("\"labelled_at\" cannot be \"{}\"; {cure}", preview(text))
    })
}

fn says_the_same(label: &Judgment, other: &Judgment) -> bool {
    (label.outcome, &label.reason, label.chosen()) == (other.outcome, &other.reason, other.chosen())
}

/// Only when both say when they were given.
fn is_older(label: &Judgment, other: &Judgment) -> bool {
    let given = |it: &Judgment| it.provenance.as_ref()?.labelled_at.as_ref()?.parse().ok();
    given(label).zip(given(other)).is_some_and(|(this, that): (Timestamp, _)| this < that)
}
