//! Sorts users by the habits that can be measured, as the traits that a simulator can play.

use std::collections::HashMap;

use rehearsal_core::{Trait, begins_in_lower_case, count_words, is_unpunctuated};

use super::{UserTurns, all_texts};

/// How many times shorter or longer than everyone's a user's turns are, to count as a habit.
const MARKED: f64 = 1.5;
/// The share of a user's turns that makes a habit.
const MOSTLY: f64 = 0.8;
const FEWEST_USERS: usize = 3;
const SMALLEST_SHARE: f64 = 0.05;

/// The default is a user who stands out in no way.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Habits {
    length: Option<Trait>,
    finish: Option<Trait>,
}

impl Habits {
    pub fn traits(self) -> Vec<Trait> {
        self.length.into_iter().chain(self.finish).collect()
    }

    /// Such as `terse lower-case user`.
    pub fn name(self) -> String {
        let adjectives =
            Vec::from_iter(self.traits().iter().map(|it| it.as_str().replace('_', "-")));
        match adjectives.is_empty() {
            true => "typical user".to_owned(),
            false => format!("{} user", adjectives.join(" ")),
        }
    }

    fn of(user: &UserTurns, usual_words: f64) -> Self {
        // One turn shows no habit.
        if user.0.len() < 2 {
            return Self::default();
        }
        let mostly = |has: fn(&str) -> bool| {
            user.texts().filter(|text| has(text)).count() as f64 >= MOSTLY * user.0.len() as f64
        };
        let length = match mean_words(user.texts()) / usual_words {
            ratio if ratio <= 1.0 / MARKED => Some(Trait::Terse),
            ratio if ratio >= MARKED => Some(Trait::Wordy),
            _ => None,
        };
        let has_case = user.texts().any(|text| text.contains(char::is_lowercase));
        let finish = if has_case && mostly(|text| !text.contains(char::is_uppercase)) {
            Some(Trait::LowerCase)
        } else {
            mostly(|text| !is_unpunctuated(text) && !begins_in_lower_case(text))
                .then_some(Trait::Tidy)
        };
        Self { length, finish }
    }
}

/// For each user. A combination that few have is dropped, so those users count as typical.
pub fn habits_of_each(users: &[UserTurns]) -> Vec<Habits> {
    let usual_words = mean_words(all_texts(users));
    let each = Vec::from_iter(users.iter().map(|user| Habits::of(user, usual_words)));
    let mut counts = HashMap::<_, usize>::new();
    each.iter().for_each(|habits| *counts.entry(*habits).or_default() += 1);
    let fewest = FEWEST_USERS.max((SMALLEST_SHARE * users.len() as f64).ceil() as usize);
    each.into_iter().map(|it| if counts[&it] >= fewest { it } else { Habits::default() }).collect()
}

fn mean_words<'a>(texts: impl Iterator<Item = &'a str> + Clone) -> f64 {
    texts.clone().map(|text| f64::from(count_words(text))).sum::<f64>() / texts.count() as f64
}
