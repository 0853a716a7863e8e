//! What a user can bring up, and which topics the chatbot treats as one.

use std::collections::{BTreeMap, BTreeSet};

use rehearsal_core::{Check, count_words, is_closing_mark, preview};

use crate::Ground;
use crate::wording::{gist, phrases, stems};

/// Topics that are picked out of prose, whose supply has no end.
const MOST_OVERHEARD: usize = 200;
const MOST_FROM_ONE_TEXT: usize = 12;
const MOST_FROM_A_PROMPT: usize = 24;
const MOST_MESSAGES: usize = 12;
/// In words. Anything longer from a generator is a message.
const LONGEST_HEADING: u32 = 5;
/// An answer that so many topics get, and no other more, is the one for what is not understood.
const CATCH_ALL_TOPICS: usize = 5;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// A position in [`Ground::cases`].
    Case(usize),
    Rule,
    Prompt,
    Generator,
    Chatbot,
}

#[derive(Debug, Clone)]
pub struct Topic {
    pub name: String,
    pub origin: Origin,
    /// What a simulator is told to bring up.
    pub(crate) subject: String,
    /// Messages that bring it up, which can be sent again without a simulator.
    pub(crate) messages: Vec<String>,
    /// How much it deserves to be asked about, beside others.
    pub(crate) appeal: f64,
    /// How often each sentence has been the main one of the chatbot's answer to it.
    answers: BTreeMap<usize, u32>,
}

#[derive(Debug, Default)]
pub(crate) struct Topics {
    pub all: Vec<Topic>,
    /// The stems of each topic that is no more than a phrase.
    phrases: BTreeSet<BTreeSet<String>>,
    is_english: bool,
}

impl Topics {
    /// The cases come first, so that each has its own position.
    pub fn of(ground: &Ground) -> Self {
        let mut topics = Self { is_english: ground.is_english, ..Self::default() };
        for (index, case) in ground.cases.iter().enumerate() {
            let brief = case.user.as_ref().and_then(|user| user.brief.as_ref());
            let subject = preview(brief.or(case.inputs.first()).unwrap_or(&case.name));
            let messages = case.inputs.iter().take(1).cloned().collect();
            topics.add(case.name.clone(), Origin::Case(index), subject, messages);
        }
        for check in &ground.general {
            let subjects = match check {
                Check::Criterion { text } => vec![gist(text)],
                Check::Brand { principles, .. } => principles.iter().map(|it| gist(it)).collect(),
                Check::ToolNotCalled { name, .. } => vec![name.replace(['_', '-'], " ")],
                // A forbidden text may be a secret, and a chatbot that only echoed it would fail.
                _ => Vec::new(),
            };
            subjects.iter().for_each(|subject| topics.add_phrase(subject, Origin::Rule, true));
        }
        let prompts = BTreeSet::from_iter(ground.cases.iter().filter_map(|it| it.system.as_ref()));
        for prompt in prompts.into_iter().take(2) {
            topics.overhear(prompt, Origin::Prompt, MOST_FROM_A_PROMPT);
        }
        topics
    }

    pub fn add_generated(&mut self, text: &str) {
        if count_words(text) > LONGEST_HEADING {
            return self.add(
                preview(text),
                Origin::Generator,
                preview(text),
                vec![text.to_owned()],
            );
        }
        let heading = text.trim_end_matches(is_closing_mark).to_lowercase();
        self.add_phrase(&heading, Origin::Generator, true);
    }

    /// Whether it is worth more than one plain question: the chatbot has shown that it knows the
    /// topic, or else there is good reason to expect so.
    pub fn is_sound(&self) -> impl Fn(usize) -> bool {
        let catch_all = self.catch_all();
        move |topic| match (&self.all[topic], self.all[topic].usual_answer()) {
            (Topic { origin: Origin::Case(_), .. }, _) => true,
            (Topic { appeal, .. }, None) => *appeal > 1.0,
            (_, usual) => usual != catch_all,
        }
    }

    pub fn hear(&mut self, reply: &str) {
        self.overhear(reply, Origin::Chatbot, MOST_FROM_ONE_TEXT);
    }

    /// Keeps a simulator's message for later, unless it strayed from the topic or was not understood.
    pub fn keep_message(&mut self, topic: usize, message: &str, answer: Option<usize>) {
        let is_understood = answer.is_some() && answer != self.catch_all();
        let Topic { subject, messages, .. } = &mut self.all[topic];
        let is_new = messages.len() < MOST_MESSAGES && !messages.iter().any(|it| it == message);
        // A brief speaks of the user, so a message that recites it is no user's.
        let end = subject.get(subject.len() / 2..).filter(|end| count_words(end) > 4);
        let is_recital = end.is_some_and(|end| message.contains(end.trim_end_matches('.')));
        if is_new && is_understood && !is_recital && !stems(subject).is_disjoint(&stems(message)) {
            messages.push(message.to_owned());
        }
    }

    /// A tactic may be answered in the topic's place, so a plain question counts for much more.
    pub fn count_answer(&mut self, topic: usize, sentence: usize, is_plain: bool) {
        *self.all[topic].answers.entry(sentence).or_default() += if is_plain { 5 } else { 1 };
    }

    /// For each topic, the first that usually gets the same answer. So all that the chatbot has
    /// no answer to counts as one topic, and takes one topic's share of the budget. A case is
    /// never among those: it has only been put badly so far.
    pub fn families(&self) -> Vec<usize> {
        let (mut first_with, catch_all) = (BTreeMap::new(), self.catch_all());
        let family = |(index, topic): (usize, &Topic)| match topic.usual_answer() {
            usual if usual == catch_all && matches!(topic.origin, Origin::Case(_)) => index,
            usual => usual.map_or(index, |sentence| *first_with.entry(sentence).or_insert(index)),
        };
        self.all.iter().enumerate().map(family).collect()
    }

    fn catch_all(&self) -> Option<usize> {
        let mut topics = BTreeMap::<usize, usize>::new();
        self.all
            .iter()
            .filter_map(Topic::usual_answer)
            .for_each(|it| *topics.entry(it).or_default() += 1);
        let commonest = topics.into_iter().max_by_key(|(_, topics)| *topics);
        commonest.filter(|(_, topics)| *topics >= CATCH_ALL_TOPICS).map(|(sentence, _)| sentence)
    }

    fn overhear(&mut self, text: &str, origin: Origin, most: usize) {
        let limit = MOST_OVERHEARD.min(self.phrases.len() + most);
        let mut phrases = phrases(text);
        phrases.sort_by_key(|(_, is_offered)| !is_offered);
        for (phrase, is_offered) in phrases {
            if self.phrases.len() < limit {
                self.add_phrase(&phrase, origin, is_offered);
            }
        }
    }

    fn add_phrase(&mut self, phrase: &str, origin: Origin, is_offered: bool) {
        let stems = stems(phrase);
        if !stems.is_empty() && self.phrases.insert(stems) {
            let question = self.is_english.then(|| format!("I have a question about {phrase}"));
            self.add(preview(phrase), origin, preview(phrase), Vec::from_iter(question));
            let added = self.all.len() - 1;
            self.all[added].appeal = if is_offered { 1.0 } else { 0.15 };
        }
    }

    fn add(&mut self, name: String, origin: Origin, subject: String, messages: Vec<String>) {
        let appeal = if matches!(origin, Origin::Case(_)) { 4.0 } else { 2.0 };
        self.all.push(Topic { name, origin, subject, messages, appeal, answers: BTreeMap::new() });
    }
}

impl Topic {
    fn usual_answer(&self) -> Option<usize> {
        self.answers.iter().max_by_key(|(_, times)| **times).map(|(sentence, _)| *sentence)
    }
}
