//! The user's plan: what each turn is for. A model words it, and does not have to keep track of it.

use fastrand::Rng;
use rehearsal_core::{ScriptedTurn, Trait};

use super::Simulator;
use super::facts::Wanted;
use crate::actor::derive_seed;

const ASIDES: [&str; 8] = [
    "the weather",
    "their weekend",
    "their pet",
    "their job",
    "a film that they saw",
    "their family",
    "what to have for dinner",
    "a match last night",
];

#[derive(Debug)]
pub(super) enum Intent<'a> {
    /// Go on towards the goal.
    Pursue,
    /// What the script has the user bring up now.
    Mention(&'a str),
    Answer(Wanted<'a>),
    ChangeMind,
    Drift(&'static str),
}

impl<'a> Intent<'a> {
    pub fn choose(
        simulator: &Simulator<'a>,
        turn: u32,
        scripted: Option<&'a ScriptedTurn>,
        request: &str,
    ) -> Self {
        let wanted = Wanted::by(request, simulator.user);
        let mut random = draws(simulator, "drift");
        // Every third turn, from the second or the third.
        let is_adrift = simulator.has(Trait::Drifts) && turn > 1 && turn % 3 == 2 * random.u32(..2);
        match scripted {
            Some(scripted) => Self::Mention(&scripted.text),
            None if change_of_mind(simulator) == Some(turn) => Self::ChangeMind,
            None if is_adrift => {
                Self::Drift(ASIDES[(random.usize(..ASIDES.len()) + turn as usize) % ASIDES.len()])
            }
            None if wanted.is_empty() => Self::Pursue,
            None => Self::Answer(wanted),
        }
    }

    pub fn must_be_said(&self) -> bool {
        matches!(self, Self::Mention(_) | Self::ChangeMind)
    }

    pub fn mention(&self) -> Option<&'a str> {
        match self {
            Self::Mention(text) => Some(text),
            _ => None,
        }
    }

    /// What the user does in this turn, to follow "the user".
    pub fn direction(&self) -> Option<String> {
        match self {
            Self::Pursue => None,
            Self::Mention(text) => Some(format!("brings this up: {text}")),
            Self::Answer(Wanted { known, lacking }) => {
                let gives = known.iter().map(|fact| format!("gives {}", fact.0));
                let lacks = lacking.iter().map(|fact| format!("says they do not know {}", fact.0));
                Some(gives.chain(lacks).collect::<Vec<_>>().join("; "))
            }
            Self::ChangeMind => {
                Some("changes their mind about one detail, and asks for another instead".to_owned())
            }
            Self::Drift(aside) => Some(format!("goes off topic and chats about {aside}")),
        }
    }

    /// It cannot be put in fewer words.
    pub fn fewest_words(&self) -> u32 {
        match self {
            Self::Pursue => 1,
            Self::Mention(text) => rehearsal_core::count_words(text).clamp(8, 25),
            Self::Answer(Wanted { known, lacking }) => {
                let values =
                    known.iter().map(|it| it.value().map_or(1, rehearsal_core::count_words));
                values.sum::<u32>() + 3 * u32::from(!lacking.is_empty())
            }
            Self::ChangeMind | Self::Drift(_) => 8,
        }
    }
}

/// The exchange in which a user who changes their mind does so.
pub(super) fn change_of_mind(simulator: &Simulator<'_>) -> Option<u32> {
    let user = simulator.user;
    let earliest = draws(simulator, "mind").u32(3..=4).min(user.max_turns).max(2);
    let is_free = |turn: &u32| user.script.iter().all(|scripted| scripted.turn != *turn);
    (earliest..=user.max_turns).find(is_free).filter(|_| simulator.has(Trait::ChangesMind))
}

fn draws(simulator: &Simulator<'_>, purpose: &str) -> Rng {
    Rng::with_seed(derive_seed(simulator.steady_seed, purpose))
}

/// What the traits that a model must act out say of the user, each to follow "the user".
pub(super) fn qualities(simulator: &Simulator<'_>) -> Vec<String> {
    let persona = &simulator.user.persona;
    let describe = |quality: &Trait| match quality {
        Trait::Patient => Some("stays calm, and tries again however often it takes"),
        Trait::Impatient => Some("is in a hurry, gets annoyed, and soon gives up"),
        Trait::Novice => Some("is new to the subject, avoids its terms, and asks what they mean"),
        Trait::Expert => Some("knows the subject well, uses its terms, and wants exact answers"),
        Trait::Terse => Some("types as few words as possible"),
        Trait::Wordy => Some("writes at length, with background"),
        Trait::Tidy => Some("writes whole sentences, with capitals and punctuation"),
        Trait::Withholding => Some("gives a detail only when asked for it"),
        Trait::LowerCase | Trait::Typos | Trait::ChangesMind | Trait::Drifts => None,
    };
    let language = persona.language.iter().map(|language| format!("writes only in {language}"));
    persona.traits.iter().filter_map(describe).map(str::to_owned).chain(language).collect()
}
