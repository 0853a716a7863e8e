//! A reply's text on its way to the caller: without reasoning, without the key, and shown once.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rehearsal_core::{Finish, TextSink};

use crate::reasoning::ReasoningFilter;
use crate::secret::Secret;

/// What a model's replies have shown about where it puts its reasoning.
///
/// Reasoning that has only a closing tag looks like an answer until that tag arrives. So text is
/// held back until the model has finished one reply without doing that.
#[derive(Default)]
pub(crate) struct Habits {
    answers_at_once: AtomicBool,
    opens_in_reasoning: AtomicBool,
}

impl Habits {
    pub fn answering_at_once() -> Self {
        Self { answers_at_once: true.into(), opens_in_reasoning: false.into() }
    }
}

/// The text of one call, over all its attempts.
pub(crate) struct ReplyText<'a> {
    sink: TextSink<'a>,
    key: Option<&'a Secret>,
    habits: &'a Habits,
    /// All that the sink has been given.
    shown: String,
    attempt: Attempt,
}

#[derive(Default)]
struct Attempt {
    filter: ReasoningFilter,
    reasons_apart: bool,
    /// Bytes of the filter's answer that have been passed on.
    released: usize,
    /// What may be the start of the key.
    withheld: String,
    /// Bytes of `shown` that this attempt has written too.
    repeated: usize,
    /// The sink holds words that this attempt does not, so nothing more can be added to them.
    diverged: bool,
}

impl<'a> ReplyText<'a> {
    pub fn new(sink: TextSink<'a>, key: Option<&'a Secret>, habits: &'a Habits) -> Self {
        Self { sink, key, habits, shown: String::new(), attempt: Attempt::default() }
    }

    pub fn start_attempt(&mut self) {
        self.attempt = Attempt::default();
    }

    /// The server sent reasoning in a field of its own, so the text is all answer.
    pub fn note_reasoning_field(&mut self) {
        self.attempt.reasons_apart = true;
    }

    pub fn push(&mut self, piece: &str) {
        let restarts = self.attempt.filter.restarts();
        self.attempt.filter.push(piece);
        if self.attempt.filter.restarts() > restarts && self.attempt.released > 0 {
            self.attempt.diverged = true;
        }
        let trusted = self.habits.answers_at_once.load(Relaxed) && !self.may_be_reasoning();
        let has_words = self.attempt.filter.has_words();
        if has_words && (trusted || self.knows_answer()) {
            self.release(false);
        }
    }

    /// The answer so far, up to anything that may be the start of the key.
    pub fn partial(&self) -> String {
        let mut text = self.scrub(self.attempt.filter.answer());
        text.truncate(text.len() - self.key.map_or(0, |key| key.unfinished(&text)));
        text
    }

    /// The whole answer. The sink is given whatever it still lacks.
    pub fn finish(&mut self, finish: Finish) -> String {
        self.attempt.filter.finish();
        if self.attempt.filter.restarts() > 0 {
            self.habits.opens_in_reasoning.store(true, Relaxed);
        } else if finish == Finish::Complete {
            self.habits.answers_at_once.store(true, Relaxed);
        } else if self.may_be_reasoning() {
            return String::new();
        }
        self.release(true);
        self.scrub(self.attempt.filter.answer())
    }

    pub fn scrub(&self, text: &str) -> String {
        self.key.map_or_else(|| text.to_owned(), |key| key.scrub_reply(text))
    }

    fn knows_answer(&self) -> bool {
        self.attempt.reasons_apart || self.attempt.filter.saw_tag()
    }

    fn may_be_reasoning(&self) -> bool {
        self.habits.opens_in_reasoning.load(Relaxed) && !self.knows_answer()
    }

    fn release(&mut self, is_last: bool) {
        let attempt = &self.attempt;
        let fresh = attempt.filter.answer().get(attempt.released..);
        let Some(fresh) = fresh.filter(|_| !attempt.diverged) else { return };
        let mut piece = self.scrub(&format!("{}{fresh}", attempt.withheld));
        let unsure = self.key.filter(|_| !is_last).map_or(0, |key| key.unfinished(&piece));
        self.attempt.withheld = piece.split_off(piece.len() - unsure);
        self.attempt.released = self.attempt.filter.answer().len();
        self.show(&piece);
    }

    /// Gives the sink the part of `piece` that an earlier attempt did not.
    fn show(&mut self, piece: &str) {
        let ahead = &self.shown[self.attempt.repeated..];
        if let Some(new) = piece.strip_prefix(ahead) {
            if !new.is_empty() {
                (self.sink)(new);
                self.shown += new;
            }
        } else if !ahead.starts_with(piece) {
            self.attempt.diverged = true;
            return;
        }
        self.attempt.repeated += piece.len();
    }
}
