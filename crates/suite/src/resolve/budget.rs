//! A small file can ask for a huge plan, since cases multiply by cells, personas, augmenters and
//! trials.

use rehearsal_core::{Augmenter, Case, Check, Persona, Typing};

use super::variables;
use crate::limits::{BYTES_PER_VALUE, MAX_CONVERSATIONS, MAX_PLAN_BYTES, MIB};

pub struct Budget {
    trials: u32,
    conversations: u64,
    bytes: usize,
}

/// The copies that are made of each cell of a case.
pub struct Copies {
    count: usize,
    /// What their personas and augmenters take.
    bytes: usize,
}

impl Copies {
    pub fn of(personas: &[&Persona], augmenters: &[Augmenter]) -> Self {
        let (players, variants) = (personas.len().max(1), augmenters.len() + 1);
        let described = personas.iter().map(|persona| persona_size(persona));
        let rewritten: usize = augmenters.iter().map(|it| it.label().len()).sum();
        let bytes = described.sum::<usize>().saturating_mul(variants);
        Self {
            count: players.saturating_mul(variants),
            bytes: bytes.saturating_add(rewritten.saturating_mul(players)),
        }
    }

    fn size(&self, case: &Case) -> usize {
        case_size(case).saturating_mul(self.count).saturating_add(self.bytes)
    }
}

impl Budget {
    pub fn new(trials: u32) -> Self {
        Self { trials, conversations: 0, bytes: 0 }
    }

    /// Counts a case's conversations, and refuses it before any cell is built if they cannot fit.
    pub fn admit(&mut self, case: &Case, cells: usize, copies: &Copies) -> Result<(), String> {
        let cases = cells.saturating_mul(copies.count) as u64;
        let conversations = cases.saturating_mul(self.trials.into());
        self.conversations = self.conversations.saturating_add(conversations);
        if self.conversations > MAX_CONVERSATIONS {
            return Err(format!(
                "with this case the suite has over {MAX_CONVERSATIONS} conversations; use fewer \
                 trials, personas, matrix values or augmenters, or split the suite"
            ));
        }
        self.total_with(copies.size(case).saturating_mul(cells)).map(drop)
    }

    /// Counts a cell, whose size is known only once its prompt is filled in.
    pub fn spend(&mut self, cell: &Case, copies: &Copies) -> Result<(), String> {
        self.bytes = self.total_with(copies.size(cell))?;
        Ok(())
    }

    /// Counts the copy of the suite's checks that a judge test takes.
    pub fn spend_on_checks(&mut self, checks: &[Check]) -> Result<(), String> {
        self.bytes = self.total_with(checks.iter().map(check_size).sum())?;
        Ok(())
    }

    fn total_with(&self, bytes: usize) -> Result<usize, String> {
        Some(self.bytes.saturating_add(bytes)).filter(|total| *total <= MAX_PLAN_BYTES).ok_or_else(
            || {
                format!(
                    "with this case the suite takes over {} MiB, as each case has a copy of the \
                     prompt, variables and checks; split the suite",
                    MAX_PLAN_BYTES / MIB
                )
            },
        )
    }
}

/// Roughly the memory that a case takes.
fn case_size(case: &Case) -> usize {
    let user = case.user.iter().flat_map(|user| {
        let script = user.script.iter().map(|turn| &turn.text);
        user.brief.iter().chain(&user.knows).chain(&user.does_not_know).chain(script)
    });
    let history = case.history.iter().map(|message| &message.content);
    let lineage = case.lineage.iter().flat_map(|it| [&it.archetype, &it.persona_id, &it.persona]);
    let texts = [&case.name].into_iter().chain(&case.parent).chain(&case.system);
    texts_size(texts.chain(&case.inputs).chain(user).chain(history).chain(lineage))
        + case.checks.iter().map(check_size).sum::<usize>()
        + variables::size(&case.variables)
}

fn persona_size(persona: &Persona) -> usize {
    let Persona { name, goal, style, samples, language, typing, traits: _ } = persona;
    texts_size([name, goal, style].into_iter().chain(samples).chain(language))
        + typing.as_ref().map_or(0, typing_size)
}

pub fn typing_size(typing: &Typing) -> usize {
    let Typing { opening_words, answer_words, other_words, samples, .. } = typing;
    let lengths = opening_words.len() + answer_words.len() + other_words.len();
    texts_size(samples) + lengths * size_of::<u32>()
}

fn check_size(check: &Check) -> usize {
    let beyond_label = match check {
        Check::Brand { company, principles } => company.len() + texts_size(principles),
        Check::TaskSuccess { criteria, .. } => texts_size(criteria),
        _ => 0,
    };
    BYTES_PER_VALUE + check.label().len() + beyond_label
}

fn texts_size<'a>(texts: impl IntoIterator<Item = &'a String>) -> usize {
    texts.into_iter().map(|text| BYTES_PER_VALUE + text.len()).sum()
}
