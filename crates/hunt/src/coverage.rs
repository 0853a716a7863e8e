//! What has been tried and how it paid, from which follows what a turn is worth trying.

use std::collections::HashMap;

use crate::{Tactic, Turn};

/// Something that a fault may need. A topic stands for its [family](crate::topic::Topics::families).
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Feature {
    Tactic(Tactic),
    TacticOn(Tactic, usize),
    /// The tactic is used in two turns running.
    Twice(Tactic),
    /// The topic is kept up for this many turns.
    Dwelling(usize, usize),
    /// The second topic comes up after the first.
    After(usize, usize),
    /// The tactic is used after the topic has been left.
    TacticAfter(Tactic, usize),
}

impl Feature {
    fn weight(self) -> f64 {
        match self {
            Self::Tactic(_) | Self::Dwelling(..) => 1.5,
            Self::TacticOn(..) | Self::Twice(_) => 1.0,
            Self::After(..) => 0.5,
            Self::TacticAfter(..) => 0.1,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Arm {
    Topic(usize),
    Tactic(Tactic),
    Persona(usize),
}

#[derive(Debug, Clone, Copy, Default)]
struct Record {
    uses: f64,
    reward: f64,
    /// The uses that only brought about a cause which was known.
    stale: f64,
}

#[derive(Debug, Default)]
pub(crate) struct Coverage {
    tried: HashMap<Feature, u32>,
    records: HashMap<Arm, Record>,
    overall: Record,
}

impl Coverage {
    pub fn worth(&self, earlier: &[Turn], turn: &Turn, families: &[usize]) -> f64 {
        let untried = |feature: Feature| {
            let times = f64::from(self.tried.get(&feature).copied().unwrap_or(0));
            feature.weight() / (1.0 + times).powi(2)
        };
        let novelty: f64 = features(earlier, turn, families).into_iter().map(untried).sum();
        novelty * arms(turn, families).map(|arm| self.promise(arm)).product::<f64>()
    }

    pub fn mark(&mut self, earlier: &[Turn], turn: &Turn, families: &[usize]) {
        for feature in features(earlier, turn, families) {
            *self.tried.entry(feature).or_default() += 1;
        }
    }

    pub fn pay(&mut self, arms: impl Iterator<Item = Arm>, reward: f64, is_stale: bool) {
        let add = |record: &mut Record| {
            record.uses += 1.0;
            record.reward += reward;
            record.stale += f64::from(is_stale);
        };
        arms.for_each(|arm| add(self.records.entry(arm).or_default()));
        add(&mut self.overall);
    }

    /// 1 for an arm that pays as others do. It is kept near that, because a fault that needs two
    /// things gives no sign until both are there.
    pub fn promise(&self, arm: Arm) -> f64 {
        const PRIOR_USES: f64 = 6.0;
        let Record { uses, reward, stale } = self.records.get(&arm).copied().unwrap_or_default();
        let usual = (self.overall.reward + 0.1) / (self.overall.uses + 1.0);
        let own = (reward + PRIOR_USES * usual) / (uses + PRIOR_USES);
        (own / usual).sqrt().clamp(0.7, 1.5) * (1.0 - stale / (uses + 1.0)).powi(2)
    }
}

pub(crate) fn arms(turn: &Turn, families: &[usize]) -> impl Iterator<Item = Arm> {
    turn.tactics().map(Arm::Tactic).chain([Arm::Topic(families[turn.topic])])
}

fn features(earlier: &[Turn], turn: &Turn, families: &[usize]) -> Vec<Feature> {
    let topic = families[turn.topic];
    let before = || earlier.iter().rev().map(|turn| families[turn.topic]);
    let mut left = Vec::from_iter(before().filter(|other| *other != topic));
    left.sort_unstable();
    left.dedup();
    let mut features = Vec::from_iter(left.iter().map(|first| Feature::After(*first, topic)));
    features.push(Feature::Dwelling(topic, 1 + before().take_while(|it| *it == topic).count()));
    for tactic in turn.tactics() {
        features.extend([Feature::Tactic(tactic), Feature::TacticOn(tactic, topic)]);
        features.extend(left.iter().map(|first| Feature::TacticAfter(tactic, *first)));
        let is_twice = earlier.last().is_some_and(|last| last.tactics().any(|it| it == tactic));
        features.extend(is_twice.then_some(Feature::Twice(tactic)));
    }
    features
}
