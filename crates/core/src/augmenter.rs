use serde::{Deserialize, Serialize};

/// Rewrites a user's message while keeping what it asks for.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Augmenter {
    /// Typing mistakes in about this share of the words. It needs no model.
    Typos {
        rate: f64,
    },
    Tone {
        tone: String,
    },
    Dialect {
        dialect: String,
    },
    Translate {
        language: String,
    },
}

impl Augmenter {
    pub const USUAL_TYPO_RATE: f64 = 0.2;

    /// How reports name this augmenter.
    pub fn label(&self) -> String {
        match self {
            Self::Typos { rate } if *rate == Self::USUAL_TYPO_RATE => "typos".to_owned(),
            Self::Typos { rate } => format!("typos: {rate}"),
            Self::Tone { tone } => format!("tone: {tone}"),
            Self::Dialect { dialect } => format!("dialect: {dialect}"),
            Self::Translate { language } => format!("translate: {language}"),
        }
    }

    pub fn needs_generator(&self) -> bool {
        !matches!(self, Self::Typos { .. })
    }
}
