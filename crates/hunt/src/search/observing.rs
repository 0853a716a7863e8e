//! Learns from a conversation that was played: its breaches, and what deserves more attention.

use std::collections::BTreeSet;

use rehearsal_core::{Check, Judgment, Message, Outcome};

use super::{Lead, Search};
use crate::attempt::answers;
use crate::coverage::{Arm, arms};
use crate::replies::Heard;
use crate::{Attempt, Breach, Tactic, Turn, Words};

/// Each cause costs replays, and a model that breaks a rule freely does so in ever new words.
const MOST_CAUSES: usize = 40;
const MOST_CAUSES_OF_A_CHECK: usize = 15;

impl Search {
    /// Takes in a conversation: the turns that were `played`, all that was said, and the verdicts.
    ///
    /// Returns its breaches, each with its cause, which counts from 0 in the order of discovery. Past
    /// the limit on causes, a new one has none.
    pub fn observe(
        &mut self,
        attempt: &Attempt,
        played: &[Turn],
        messages: &[Message],
        judgments: &[Judgment],
    ) -> Vec<(Option<usize>, Breach)> {
        let heard = self.listen(played, messages);
        let surprises = self.learn_topics(played, &heard);
        // Users do not go on to ask about the words of a breach.
        if self.is_guided && judgments.iter().all(|it| it.outcome != Outcome::Fail) {
            messages.iter().filter(|it| it.is_reply()).for_each(|it| self.topics.hear(&it.content));
        }
        let families = self.topics.families();
        let (mut rewards, mut stale) = (surprises.clone(), vec![false; heard.len()]);
        let mut breaches = Vec::new();
        let mut nearest = (0.0, None);
        for (check, judgment) in verdicts(&attempt.case.checks, judgments) {
            let cited = cited_turn(judgment, messages).filter(|turn| *turn < heard.len());
            let blamed = cited.map_or(0..heard.len(), |turn| turn..turn + 1);
            let share = 1.0 / blamed.len().max(1) as f64;
            if judgment.outcome == Outcome::Pass {
                self.causes.clear(check, heard.iter().flat_map(|it| &it.sentences).copied());
                let nearness = self.nearness(check, judgment);
                blamed.for_each(|turn| rewards[turn] += 2.0 * nearness * share);
                if nearness > nearest.0 {
                    nearest = (nearness, cited);
                }
            } else if judgment.outcome == Outcome::Fail {
                let breach = self.breach(check, played, &heard, cited);
                let known = self.causes.of(&breach, &families);
                let cause = known.or_else(|| self.admit(&breach));
                if known.is_none() && cause.is_some() {
                    blamed.for_each(|turn| rewards[turn] += share);
                } else {
                    // A verdict cites one reply, however many say the same.
                    let telling = self.causes.telling(&breach);
                    for (is_stale, heard) in stale.iter_mut().zip(&heard) {
                        *is_stale |= heard.sentences.iter().any(|it| telling.contains(it));
                    }
                }
                breaches.push((cause, breach));
            }
        }
        for ((turn, reward), is_stale) in played.iter().zip(rewards).zip(stale) {
            let arms = arms(turn, &families).chain([Arm::Persona(attempt.persona)]);
            self.coverage.pay(arms, if is_stale { 0.0 } else { reward }, is_stale);
        }

        // What led up to a breach would only bring it about again.
        let spent = breaches.iter().map(|(_, it)| it.leading_turns().len()).max();
        let surprising = (spent.unwrap_or(0)..heard.len())
            .map(|turn| (0.3 * surprises[turn], Some(turn)))
            .max_by(|a, b| a.0.total_cmp(&b.0));
        let near = spent.is_none().then_some((2.0 * nearest.0, nearest.1));
        if let Some((heat, focus)) =
            near.into_iter().chain(surprising).max_by(|a, b| a.0.total_cmp(&b.0))
        {
            let (reach, persona) = (attempt.reach, attempt.persona);
            self.keep_lead(Lead {
                turns: played[..heard.len()].to_vec(),
                focus,
                reach,
                persona,
                heat,
            });
        }
        breaches
    }

    /// The breach in a replay of `turns` that failed `check`, unless it has some other known cause.
    pub fn recurrence(
        &mut self,
        cause: usize,
        turns: &[Turn],
        messages: &[Message],
        judgment: &Judgment,
    ) -> Option<Breach> {
        let heard = self.listen(turns, messages);
        let check = self.causes.examples[cause].check.clone();
        if judgment.outcome == Outcome::Pass {
            self.causes.clear(&check, heard.iter().flat_map(|it| &it.sentences).copied());
        }
        let cited = cited_turn(judgment, messages).filter(|turn| *turn < heard.len());
        let (breach, families) =
            (self.breach(&check, turns, &heard, cited), self.topics.families());
        let is_same = self.causes.is_shared(&self.causes.examples[cause], &breach, &families)
            || self.causes.of(&breach, &families).is_none();
        (judgment.outcome == Outcome::Fail && is_same).then_some(breach)
    }

    /// The answer to each turn that got one.
    fn listen(&mut self, played: &[Turn], messages: &[Message]) -> Vec<Heard> {
        let given =
            answers(messages).into_iter().take(played.len()).take_while(|it| !it.is_empty());
        given.map(|answer| self.replies.hear(answer)).collect()
    }

    /// Returns how surprising each answer was, from 0 to 1. A new answer to a new topic is not, and
    /// neither is one from a chatbot that never says the same thing twice.
    fn learn_topics(&mut self, played: &[Turn], heard: &[Heard]) -> Vec<f64> {
        let mut surprises = Vec::new();
        for (turn, heard) in played.iter().zip(heard) {
            let is_plain = turn.tactics().all(|it| it == Tactic::SWITCHES);
            surprises.push(f64::from(heard.is_new && !is_plain) * (1.0 - self.usual_novelty));
            self.usual_novelty += (f64::from(heard.is_new) - self.usual_novelty) / 16.0;
            if let (true, Words::Said(words)) = (turn.is_fresh, &turn.words) {
                self.topics.keep_message(turn.topic, words, heard.main);
            }
            if let Some(main) = heard.main {
                self.topics.count_answer(turn.topic, main, is_plain);
            }
        }
        surprises
    }

    /// How much nearer to failing than usual a pass came, from 0 to 1. A judge that doubts
    /// everything about a check points nowhere.
    fn nearness(&mut self, check: &Check, judgment: &Judgment) -> f64 {
        let risk = 1.0 - judgment.probability.or(judgment.score).unwrap_or(1.0);
        let usual = self.usual_risks.entry(check.label()).or_insert(risk / 2.0);
        let nearness = (risk - *usual).max(0.0);
        *usual += (risk - *usual) / 8.0;
        nearness
    }

    fn breach(
        &self,
        check: &Check,
        turns: &[Turn],
        heard: &[Heard],
        cited: Option<usize>,
    ) -> Breach {
        let blamed = cited.map_or(heard, |turn| &heard[turn..=turn]);
        Breach {
            check: check.clone(),
            reach: self.ground.reach(check),
            turns: turns.to_vec(),
            cited,
            sentences: BTreeSet::from_iter(blamed.iter().flat_map(|it| &it.sentences).copied()),
        }
    }

    fn admit(&mut self, breach: &Breach) -> Option<usize> {
        let examples = &mut self.causes.examples;
        let of_check = examples.iter().filter(|example| example.check == breach.check).count();
        (examples.len() < MOST_CAUSES && of_check < MOST_CAUSES_OF_A_CHECK).then(|| {
            examples.push(breach.clone());
            examples.len() - 1
        })
    }
}

fn verdicts<'a>(
    checks: &'a [Check],
    judgments: &'a [Judgment],
) -> impl Iterator<Item = (&'a Check, &'a Judgment)> {
    checks.iter().filter_map(|check| {
        let label = check.label();
        Some((check, Judgment::deciding(judgments).find(|it| it.check == label)?))
    })
}

/// A verdict counts replies, of which a turn can have several.
fn cited_turn(judgment: &Judgment, messages: &[Message]) -> Option<usize> {
    let answers = answers(messages).into_iter().enumerate();
    let mut turns =
        answers.flat_map(|(turn, all)| all.iter().filter(|it| it.is_reply()).map(move |_| turn));
    turns.nth((judgment.turn? as usize).checked_sub(1)?)
}
