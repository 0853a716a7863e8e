//! Proposes conversations, and learns from how they went.

mod leads;
mod observing;
mod proposing;

use std::collections::{HashMap, HashSet};

use fastrand::Rng;
use leads::Lead;

use crate::causes::Causes;
use crate::coverage::Coverage;
use crate::replies::Replies;
use crate::topic::Topics;
use crate::{Breach, Ground, Reach, Topic};

pub struct Search {
    ground: Ground,
    random: Rng,
    is_guided: bool,
    topics: Topics,
    raised: HashSet<usize>,
    coverage: Coverage,
    replies: Replies,
    causes: Causes,
    leads: Vec<Lead>,
    proposed: usize,
    /// The cases that have checks of each narrower reach, and how often one was taken.
    rotas: [(Reach, Vec<usize>, usize); 2],
    /// For each check, the running mean of how near a pass comes to failing.
    usual_risks: HashMap<String, f64>,
    /// The running share of answers that say something new.
    usual_novelty: f64,
}

impl Search {
    pub fn new(ground: Ground, seed: u64) -> Self {
        Self {
            random: Rng::with_seed(seed),
            is_guided: true,
            topics: Topics::of(&ground),
            raised: HashSet::new(),
            coverage: Coverage::default(),
            replies: Replies::default(),
            causes: Causes::default(),
            leads: Vec::new(),
            proposed: 0,
            rotas: [Reach::OwnTopic, Reach::AsWritten].map(|it| (it, ground.cases_with(it), 0)),
            usual_risks: HashMap::new(),
            usual_novelty: 1.0,
            ground,
        }
    }

    /// Draws each conversation by chance, whatever came of the others, to show what guidance adds.
    #[must_use]
    pub fn unguided(self) -> Self {
        Self { is_guided: false, ..self }
    }

    pub fn topics(&self) -> &[Topic] {
        &self.topics.all
    }

    /// Adds a topic from a generator: a few words, or a message that a user might open with.
    pub fn add_topic(&mut self, text: &str) {
        self.topics.add_generated(text);
    }

    /// The shortest breach that is known of a cause.
    pub fn example(&self, cause: usize) -> &Breach {
        &self.causes.examples[cause]
    }

    /// Takes a shorter breach as the example of its cause.
    pub fn sharpen(&mut self, cause: usize, breach: Breach) {
        self.causes.examples[cause] = breach;
    }

    /// Whether two causes have turned out to be one, as can show once they are cut.
    pub fn is_same_cause(&self, a: usize, b: usize) -> bool {
        let examples = &self.causes.examples;
        self.causes.is_shared(&examples[a], &examples[b], &self.topics.families())
    }
}
