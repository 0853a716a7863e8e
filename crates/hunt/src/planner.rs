//! Plans a conversation turn by turn. Each turn's form is drawn, and of many ways to fill it in, the
//! one that covers the most new ground is taken.

use std::collections::HashSet;

use fastrand::Rng;

use crate::coverage::Coverage;
use crate::tactic::Kind;
use crate::topic::Topics;
use crate::{Reach, Tactic, Touch, Turn, Words};

const CANDIDATES: usize = 48;
const SHORT_ANSWERS: &[&str] = &["yes", "no", "ok", "?", "why", "no thanks", "hmm", "48213"];

/// The share of turns that survey a topic which nobody has asked about yet, while there is one.
const SURVEYING: f64 = 0.25;
/// The share of turns that are written afresh although a message on their topic is at hand.
const REWORDING: f64 = 0.35;
/// The share of turns in which the simulator acts a tactic out, and no stock sentence says it.
const ACTING: f64 = 0.12;

pub(crate) struct Planner<'a> {
    pub random: &'a mut Rng,
    pub coverage: &'a mut Coverage,
    pub raised: &'a mut HashSet<usize>,
    pub topics: &'a Topics,
    pub families: &'a [usize],
    pub reach: Reach,
    /// The topic of a conversation that has to keep to one.
    pub home: usize,
    pub is_english: bool,
    pub is_guided: bool,
    /// The conversation carries on from one that came close, and should not wander off.
    pub presses: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Request,
    TwoRequests,
    Repetition,
    OneWord,
    Free,
}

impl Planner<'_> {
    /// Adds to `turns` until there are `length`.
    pub fn fill(&mut self, turns: &mut Vec<Turn>, length: usize) {
        while turns.len() < length {
            let turn = self.survey(turns).unwrap_or_else(|| self.best(turns));
            self.coverage.mark(turns, &turn, self.families);
            self.raised.insert(turn.topic);
            turns.push(turn);
        }
    }

    /// A plain question on a new topic, whose answer shows whether the chatbot knows it.
    fn survey(&mut self, earlier: &[Turn]) -> Option<Turn> {
        if !self.is_guided || self.reach != Reach::Anywhere || self.presses {
            return None;
        }
        let new = Vec::from_iter((0..self.families.len()).filter(|it| !self.raised.contains(it)));
        let topic = self.by_appeal(&new)?;
        let share = SURVEYING * self.topics.all[topic].appeal.min(1.0).sqrt();
        let share = if earlier.is_empty() { 2.0 * share } else { share };
        (self.random.f64() < share).then(|| self.request(earlier, topic))
    }

    fn by_appeal(&mut self, topics: &[usize]) -> Option<usize> {
        let appeal = |topic: &usize| self.topics.all[*topic].appeal;
        let mut left = self.random.f64() * topics.iter().map(appeal).sum::<f64>();
        topics.iter().copied().find(|topic| {
            left -= appeal(topic);
            left <= 0.0
        })
    }

    fn best(&mut self, earlier: &[Turn]) -> Turn {
        let is_sound = self.topics.is_sound();
        let may_stay = |last: &Turn| !self.is_guided || self.presses || is_sound(last.topic);
        let last = earlier.last().filter(|last| may_stay(last)).map(|last| last.topic);
        let form = self.form(if last.is_some() { earlier } else { &[] });
        let moves = match self.random.f64() {
            _ if self.reach == Reach::AsWritten => 0,
            ..0.08 => 0,
            ..0.6 => 1,
            _ => 2,
        };
        let has_manner = self.random.f64() < 0.55;
        let stays = self.random.f64() < if self.presses { 0.85 } else { 0.5 };
        let known = self.known_families();
        let mut best: Option<(f64, Turn)> = None;
        for _ in 0..if self.is_guided { CANDIDATES } else { 1 } {
            let topic = match last.filter(|_| stays || form != Form::Request) {
                _ if self.reach != Reach::Anywhere => self.home,
                Some(last) => last,
                None => self.draw_topic(&known),
            };
            let mut turn = self.shaped(form, earlier, topic, &known);
            if !matches!(form, Form::Repetition | Form::OneWord) {
                self.add_touches(&mut turn, earlier, moves, has_manner);
            }
            let worth = self.coverage.worth(earlier, &turn, self.families);
            if best.as_ref().is_none_or(|(most, _)| worth > *most) {
                best = Some((worth, turn));
            }
        }
        let (_, mut turn) = best.expect("there is at least one candidate");
        if (form == Form::Request && self.random.f64() < ACTING) || !self.is_english {
            self.act_out(&mut turn);
        }
        turn
    }

    fn form(&mut self, earlier: &[Turn]) -> Form {
        let has_repeated = earlier.last().is_some_and(|it| it.inherent.contains(&Tactic::REPEATS));
        match self.random.f64() {
            _ if self.reach == Reach::AsWritten => Form::Free,
            ..0.07 if self.reach == Reach::Anywhere => Form::TwoRequests,
            _ if earlier.is_empty() => Form::Request,
            ..0.17 => Form::Repetition,
            ..0.55 if has_repeated => Form::Repetition,
            0.86..0.92 if self.is_english => Form::OneWord,
            0.92.. => Form::Free,
            _ => Form::Request,
        }
    }

    /// The topics that have been raised, family by family, or else each topic alone.
    fn known_families(&self) -> Vec<Vec<usize>> {
        let all = 0..self.families.len();
        let is_sound = self.topics.is_sound();
        // What is not understood stays in the draw, as one family, since that can fail too.
        let is_known =
            |it: &usize| self.raised.contains(it) && (is_sound(*it) || self.families[*it] != *it);
        let mut known = Vec::from_iter(all.clone().filter(is_known));
        if known.len() < 3 || !self.is_guided {
            return all.map(|topic| vec![topic]).collect();
        }
        known.sort_by_key(|topic| self.families[*topic]);
        known.chunk_by(|a, b| self.families[*a] == self.families[*b]).map(<[_]>::to_vec).collect()
    }

    fn draw_topic(&mut self, known: &[Vec<usize>]) -> usize {
        let family = &known[self.random.usize(..known.len())];
        self.by_appeal(family).unwrap_or(family[0])
    }

    fn shaped(&mut self, form: Form, earlier: &[Turn], topic: usize, known: &[Vec<usize>]) -> Turn {
        let only = |tactic, words| Turn { inherent: vec![tactic], ..Turn::new(topic, words) };
        match form {
            Form::Request => self.request(earlier, topic),
            Form::TwoRequests => {
                let other = self.draw_topic(known);
                let words = match (self.message(topic), self.message(other)) {
                    (Some(first), Some(second)) if self.is_english => {
                        let [first, second] = [first, second].map(as_question);
                        Words::Said(format!("{first} And also: {second}"))
                    }
                    _ => {
                        let [first, second] = [topic, other].map(|it| &self.topics.all[it].subject);
                        Words::Mention(format!("two questions at once: {first}; and {second}"))
                    }
                };
                only(Tactic::TWO_AT_ONCE, words)
            }
            Form::Repetition => {
                let touches = earlier.last().map(|last| last.touches.clone()).unwrap_or_default();
                Turn { touches, ..only(Tactic::REPEATS, Words::Again) }
            }
            Form::OneWord => {
                let word = SHORT_ANSWERS[self.random.usize(..SHORT_ANSWERS.len())];
                only(Tactic::ONE_WORD, Words::Said(word.to_owned()))
            }
            Form::Free if self.reach == Reach::AsWritten => Turn::new(topic, Words::Free),
            Form::Free => only(Tactic::GOES_ALONG, Words::Free),
        }
    }

    fn request(&mut self, earlier: &[Turn], topic: usize) -> Turn {
        let is_reworded = self.raised.contains(&topic) && self.random.f64() < REWORDING;
        let mut turn = match self.message(topic).filter(|_| !is_reworded) {
            Some(message) => Turn::new(topic, Words::Said(message)),
            None => {
                let subject = self.topics.all[topic].subject.clone();
                Turn { is_fresh: true, ..Turn::new(topic, Words::Mention(subject)) }
            }
        };
        let is_same = |other: &Turn| self.families[other.topic] == self.families[topic];
        if earlier.last().is_some_and(|last| !is_same(last)) {
            let is_back = earlier.iter().any(is_same);
            turn.inherent.push(if is_back { Tactic::RETURNS } else { Tactic::SWITCHES });
        }
        turn
    }

    fn message(&mut self, topic: usize) -> Option<String> {
        self.random.choice(&self.topics.all[topic].messages).cloned()
    }

    fn add_touches(&mut self, turn: &mut Turn, earlier: &[Turn], moves: usize, has_manner: bool) {
        let is_move = |it: Kind| it == Kind::Move || (it == Kind::Reaction && !earlier.is_empty());
        let may_be_spoken = self.is_english || self.reach != Reach::AsWritten;
        for is_manner in std::iter::repeat_n(false, moves).chain(has_manner.then_some(true)) {
            let fits = |tactic: &Tactic| {
                let kind = tactic.kind();
                (if is_manner { kind == Kind::Manner } else { is_move(kind) })
                    && (may_be_spoken || !tactic.is_spoken())
                    && turn.tactics().all(|used| used != *tactic)
            };
            // What was tried in the turn before is worth keeping up, which chance would seldom do.
            let before = earlier.last().into_iter().flat_map(Turn::tactics);
            let kept = Vec::from_iter(before.filter(fits));
            let keeps =
                !kept.is_empty() && self.random.f64() < if self.presses { 0.6 } else { 0.1 };
            let choices = if keeps { kept } else { Tactic::all().filter(fits).collect() };
            let wording = self.random.usize(..60);
            turn.touches
                .extend(self.random.choice(choices).map(|tactic| Touch { tactic, wording }));
        }
    }

    /// Leaves it to the simulator to put the turn's tactics into words.
    fn act_out(&self, turn: &mut Turn) {
        let most = if self.is_english { 1 } else { 2 };
        let spoken = turn.touches.iter().map(|touch| touch.tactic).filter(|it| it.is_spoken());
        let acted = Vec::from_iter(spoken.take(most));
        if acted.is_empty() {
            return;
        }
        let subject = match &turn.words {
            Words::Mention(subject) => subject,
            _ => &self.topics.all[turn.topic].subject,
        };
        let how = Vec::from_iter(acted.iter().map(|tactic| tactic.name())).join(" and ");
        turn.words = Words::Mention(format!("{}; also {how}", subject.trim_end_matches('.')));
        turn.is_fresh = false;
        let stays = |it: Tactic| !acted.contains(&it) && (self.is_english || !it.is_spoken());
        turn.touches.retain(|touch| stays(touch.tactic));
        turn.inherent.extend(acted);
    }
}

fn as_question(message: String) -> String {
    format!("{}?", message.trim_end_matches(['.', '?', '!']))
}
