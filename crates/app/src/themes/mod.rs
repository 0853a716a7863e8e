//! A run's failures, grouped by what went wrong.

mod failure;
mod grouping;

use std::collections::{BTreeSet, HashMap};

use rehearsal_core::worker::{EMBEDDING_MODEL, LocalModel};
use rehearsal_core::{ConversationId, Outcome, RunId};
use serde::Serialize;
use ts_rs::TS;

use crate::{App, Result};
use failure::Failure;

/// Of more failures than this, a random sample is read.
const MOST_READ: usize = 1000;

/// The themes' counts, the leftovers and `not_read` add up to `failed`.
#[derive(Debug, Clone, Serialize, TS)]
pub struct Themes {
    pub run: RunId,
    /// The conversations that fail, once people's labels have had their say.
    pub failed: u64,
    /// These are no failures, and are in no theme.
    pub errors: u64,
    /// The largest first.
    pub themes: Vec<Theme>,
    /// The failures that fit no theme.
    pub leftovers: Vec<ThemeExample>,
    /// The failures of a large run that lay outside the sample.
    pub not_read: u64,
    /// All that in words.
    pub sentence: String,
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct Theme {
    pub title: String,
    pub count: u64,
    /// The checks that its conversations failed, the commonest first.
    pub checks: Vec<ThemeCheck>,
    /// All of its conversations, the most typical first.
    pub examples: Vec<ThemeExample>,
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct ThemeCheck {
    pub check: String,
    pub kind: String,
    pub count: u64,
}

/// A failed conversation, by its first failed check. Long texts are cut short.
#[derive(Debug, Clone, Serialize, TS)]
pub struct ThemeExample {
    pub conversation: ConversationId,
    pub case: String,
    pub persona: Option<String>,
    pub check: String,
    /// Empty if the verdict is unexplained.
    pub reason: String,
    /// The reply that the verdict rests on, or else the last.
    pub reply: String,
}

impl App {
    /// The model that [`App::themes`] would download first, if any.
    pub async fn themes_download(&self, name: &str) -> Result<Option<LocalModel>> {
        if self.run(name)?.summary.failed < 2 {
            return Ok(None);
        }
        Ok(Some(self.worker()?.describe_encoder(EMBEDDING_MODEL).await?).filter(|it| !it.ready))
    }

    /// `name` is a run's id, or `latest`. Nothing leaves the computer, and nothing is stored.
    pub async fn themes(&self, name: &str) -> Result<Themes> {
        let run = self.store().find_run(name)?.id;
        let (failures, failed, errors) = self.failures_of(&run)?;
        let (themes, leftovers) = match failures.len() {
            0 | 1 => (Vec::new(), failures.iter().map(Failure::example).collect()),
            _ => grouping::group(&failures, &self.embed_failures(&failures).await?),
        };
        let not_read = failed - failures.len() as u64;
        let themes =
            Themes { run, failed, errors, themes, leftovers, not_read, sentence: String::new() };
        Ok(Themes { sentence: sentence(&themes), ..themes })
    }

    /// The failures to read, in the run's order, and how many failures and errors there are in all.
    fn failures_of(&self, run: &RunId) -> Result<(Vec<Failure>, u64, u64)> {
        self.store().read_run(run, |reading| {
            let stubs = reading.stubs()?;
            let with = |outcome| stubs.iter().filter(move |it| it.outcome == Some(outcome));
            let mut chosen: Vec<_> = with(Outcome::Fail).copied().enumerate().collect();
            let failed = chosen.len() as u64;
            fastrand::Rng::with_seed(0).shuffle(&mut chosen);
            chosen.truncate(MOST_READ);
            chosen.sort_by_key(|(place, _)| *place);
            let mut failures = Vec::new();
            for (_, stub) in chosen {
                failures.push(Failure::of(reading.conversation(stub)?));
            }
            Ok((failures, failed, with(Outcome::Error).count() as u64))
        })?
    }

    /// A vector for each. A text that many share, as a check is, is read once.
    async fn embed_failures(&self, failures: &[Failure]) -> Result<Vec<Vec<f32>>> {
        let texts: BTreeSet<_> = failures.iter().flat_map(Failure::texts).map(|it| it.1).collect();
        let vectors = self.embed(None, texts.iter().map(|&text| text.to_owned()).collect()).await?;
        let known: HashMap<_, _> = texts.into_iter().zip(vectors).collect();
        let vector = |failure: &Failure| {
            let parts =
                failure.texts().filter_map(|(weight, text)| Some((weight, known.get(text)?)));
            rehearsal_report::blend(parts.map(|(weight, vector)| (weight, vector.as_slice())))
        };
        Ok(failures.iter().map(vector).collect())
    }
}

fn sentence(Themes { failed, errors, themes, leftovers, not_read, .. }: &Themes) -> String {
    use crate::counted;
    let (read, left) = (failed - not_read, leftovers.len() as u64);
    let mut text = match (*failed, *not_read) {
        (0, _) => "No conversation failed, so there is nothing to group.".to_owned(),
        (_, 0) => format!("{} failed", counted(*failed, "conversation")),
        _ => format!("{failed} conversations failed. Of a random sample of {read}"),
    };
    if *failed > 0 {
        let found = counted(themes.len() as u64, "theme");
        text += &match (themes.is_empty(), left) {
            (true, _) => ", with no theme in common.".to_owned(),
            (false, 0) => format!(": all are in {found}."),
            (false, _) => format!(": {} are in {found}, and {left} in none.", read - left),
        };
    }
    let examples = themes.iter().flat_map(|theme| &theme.examples);
    if let unexplained @ 1.. = examples.filter(|it| it.reason.is_empty()).count() as u64 {
        let count = counted(unexplained, "failure");
        text += &format!(" With no reason to go by, {count} went by check and reply alone.");
    }
    if *errors > 0 {
        text +=
            &format!(" Errors are not failures, so this leaves out {}.", counted(*errors, "error"));
    }
    text
}
