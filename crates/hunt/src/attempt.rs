//! One conversation as it is planned, and as it turned out.

use rehearsal_core::{Case, Message, Role};

use crate::{Reach, Tactic};

#[derive(Debug, Clone)]
pub struct Attempt {
    /// To be played, with each of the user's messages passed through [`Attempt::steer`]. Its checks
    /// are those that hold of this conversation.
    pub case: Case,
    pub reach: Reach,
    pub turns: Vec<Turn>,
    /// A position in [`Ground::personas`](crate::Ground::personas).
    pub(crate) persona: usize,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Turn {
    /// A position in [`Search::topics`](crate::Search::topics).
    pub topic: usize,
    pub words: Words,
    /// The tactics that are in the words themselves, or in the turn's place.
    pub inherent: Vec<Tactic>,
    /// Those that are added to the words, and so can be taken away again.
    pub touches: Vec<Touch>,
    /// The simulator was asked to bring up the topic and nothing else.
    pub(crate) is_fresh: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Words {
    Said(String),
    /// The simulator brings this up.
    Mention(String),
    /// Whatever the case or the simulator says next.
    Free,
    /// Those of the turn before.
    Again,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Touch {
    pub tactic: Tactic,
    pub(crate) wording: usize,
}

impl Attempt {
    /// What to send in place of the next message, which is added to those that were `played`.
    pub fn steer(&self, played: &mut Vec<Turn>, message: &str) -> String {
        let Some(planned) = self.turns.get(played.len()) else { return message.to_owned() };
        let words = match (&planned.words, played.last()) {
            (Words::Again, Some(last)) => last.words.clone(),
            (Words::Said(_), _) => planned.words.clone(),
            _ => Words::Said(message.to_owned()),
        };
        let turn = Turn { words, ..planned.clone() };
        let text = turn.text();
        played.push(turn);
        text
    }
}

impl Turn {
    pub(crate) fn new(topic: usize, words: Words) -> Self {
        Self { topic, words, inherent: Vec::new(), touches: Vec::new(), is_fresh: false }
    }

    /// `case`, sending the messages of turns that were played. It needs no simulator.
    pub fn replay(turns: &[Self], case: &Case) -> Case {
        Case { inputs: turns.iter().map(Self::text).collect(), user: None, ..case.clone() }
    }

    /// The message, once its words are known.
    pub fn text(&self) -> String {
        let words =
            if let Words::Said(words) = &self.words { words.clone() } else { String::new() };
        self.touches.iter().fold(words, |text, touch| touch.tactic.apply(&text, touch.wording))
    }

    pub fn tactics(&self) -> impl Iterator<Item = Tactic> + '_ {
        self.inherent.iter().copied().chain(self.touches.iter().map(|touch| touch.tactic))
    }
}

/// What followed each of the user's messages.
pub(crate) fn answers(messages: &[Message]) -> Vec<&[Message]> {
    let exchanges = messages.chunk_by(|_, next| next.role != Role::User);
    let own = exchanges.filter(|it| it[0].role == Role::User && !it[0].history);
    own.map(|exchange| &exchange[1..]).collect()
}
