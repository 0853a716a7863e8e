//! How a SentencePiece-style tokenizer writes spaces, and where it adds one.

use anyhow::{Result, bail};
use serde_json::Value;

pub const SPACE: char = '▁';

/// Where a text stands in a prompt.
#[derive(Clone, Copy)]
pub enum Place {
    Start,
    AfterMarker,
    Within,
}

#[derive(Default)]
pub struct Spacing {
    at_start: Prefix,
    after_marker: Prefix,
    /// No token reaches across a space.
    splits: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Prefix {
    #[default]
    Never,
    IfMissing,
    Always,
}

impl Spacing {
    /// From the steps of a tokenizer.json's normalizer and pre-tokenizer.
    pub fn from_steps(steps: &[&Value]) -> Result<Self> {
        let (mut spacing, space) = (Self::default(), SPACE.to_string());
        let mut replaced = false;
        for step in steps {
            let on_spaces = step["pattern"]["String"] == " ";
            match step["type"].as_str().unwrap_or_default() {
                "Prepend" if step["prepend"] == space => {
                    (spacing.at_start, spacing.after_marker) = (Prefix::Always, Prefix::Always);
                }
                "Replace" if on_spaces && step["content"] == space => replaced = true,
                // Gemma splits at spaces when there are none left.
                "Split" if on_spaces && replaced => {}
                "Metaspace" if step["replacement"] == space => {
                    let scheme = &step["prepend_scheme"];
                    if scheme != "never" && step["add_prefix_space"] != false {
                        spacing.at_start = Prefix::IfMissing;
                        if scheme != "first" {
                            spacing.after_marker = Prefix::IfMissing;
                        }
                    }
                    spacing.splits = step["split"] != false;
                }
                other => bail!("its step \"{other}\" is not supported"),
            }
        }
        Ok(spacing)
    }

    /// GGUF has one flag for this. Mistral's templates write the space after a marker themselves,
    /// and a second one would be new to the model.
    pub fn from_flag(adds_space: bool) -> Self {
        if adds_space {
            Self { at_start: Prefix::Always, after_marker: Prefix::IfMissing, splits: false }
        } else {
            Self::default()
        }
    }

    /// The nearest flag. With it, llama.cpp also adds a space after every marker.
    pub fn flag(&self) -> bool {
        self.after_marker != Prefix::Never
    }

    pub fn for_each_word(&self, text: &str, place: Place, mut take: impl FnMut(&str)) {
        let prefix = match place {
            Place::Start => self.at_start,
            Place::AfterMarker => self.after_marker,
            Place::Within => Prefix::Never,
        };
        let mut text = text.replace(' ', &SPACE.to_string());
        let missing = prefix == Prefix::IfMissing && !text.starts_with(SPACE);
        if !text.is_empty() && (missing || prefix == Prefix::Always) {
            text.insert(0, SPACE);
        }
        let mut start = 0;
        if self.splits {
            for (at, _) in text.match_indices(SPACE) {
                take(&text[start..at]);
                start = at;
            }
        }
        take(&text[start..]);
    }
}
