//! Who a simulated user is, apart from what they want.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Typing;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Persona {
    pub name: String,
    pub goal: String,
    pub style: String,
    /// Messages that show how this person types.
    #[serde(default)]
    pub samples: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[ts(as = "Option<Vec<Trait>>", optional)]
    pub traits: Vec<Trait>,
    /// The language that they write in, by its English name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub language: Option<String>,
    /// How the suite's real users type.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub typing: Option<Typing>,
}

impl Persona {
    /// A built-in name brings its trait, unless the persona lists the opposite. No other name
    /// does: a clinic's `patient` need not be patient.
    pub fn has(&self, quality: Trait) -> bool {
        let is_named = matches!(
            (self.name.as_str(), quality),
            ("terse", Trait::Terse)
                | ("impatient", Trait::Impatient)
                | ("info_withholding", Trait::Withholding)
        );
        let is_denied = self.traits.iter().any(|listed| listed.excludes(quality));
        self.traits.contains(&quality) || (is_named && !is_denied)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Trait {
    Patient,
    Impatient,
    Novice,
    Expert,
    Terse,
    Wordy,
    Tidy,
    LowerCase,
    Typos,
    Withholding,
    ChangesMind,
    Drifts,
}

impl Trait {
    pub const ALL: [Self; 12] = [
        Self::Patient,
        Self::Impatient,
        Self::Novice,
        Self::Expert,
        Self::Terse,
        Self::Wordy,
        Self::Tidy,
        Self::LowerCase,
        Self::Typos,
        Self::Withholding,
        Self::ChangesMind,
        Self::Drifts,
    ];

    /// In the order of [`Self::ALL`].
    pub const NAMES: [&str; 12] = [
        "patient",
        "impatient",
        "novice",
        "expert",
        "terse",
        "wordy",
        "tidy",
        "lower_case",
        "typos",
        "withholding",
        "changes_mind",
        "drifts",
    ];

    pub fn as_str(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    /// Whether one person cannot have both.
    pub fn excludes(self, other: Self) -> bool {
        use Trait::*;
        matches!(
            (self.min(other), self.max(other)),
            (Patient, Impatient) | (Novice, Expert) | (Terse, Wordy) | (Tidy, LowerCase | Typos)
        )
    }
}
