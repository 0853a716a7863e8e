//! The flags, and the kinds of value, that several commands share.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, value_parser};
use rehearsal_app::{Choices, Result};
use rehearsal_core::{Caps, ModelSpec};
use serde::de::DeserializeOwned;

use crate::judges::JudgeFlags;

#[derive(Args)]
pub struct RoleFlags {
    /// The chatbot's model, as PROVIDER:NAME
    #[arg(long, value_name = "MODEL")]
    target: Option<ModelSpec>,
    /// The model that plays the users
    #[arg(long, value_name = "MODEL")]
    simulator: Option<ModelSpec>,
    #[command(flatten)]
    judge: JudgeFlags,
}

impl RoleFlags {
    pub fn choices(&self) -> Result<Choices> {
        Ok(Choices {
            target: self.target.clone(),
            simulator: self.simulator.clone(),
            judge: self.judge.at_most_one()?,
            ..Choices::default()
        })
    }
}

#[derive(Args)]
pub struct CapOptions {
    /// Stop once this much has been spent. A run can then be resumed
    #[arg(long, value_name = "DOLLARS", allow_negative_numbers = true, value_parser = dollars)]
    max_cost: Option<f64>,
    /// Stop once this many calls have been made. A run can then be resumed
    #[arg(long, value_name = "N")]
    max_calls: Option<u64>,
}

impl From<CapOptions> for Caps {
    fn from(CapOptions { max_cost, max_calls }: CapOptions) -> Self {
        Self { max_calls, max_cost }
    }
}

/// Reads a plain enum as JSON spells it, and lists the words in the help.
pub fn one_of<T>(words: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: DeserializeOwned + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(words)
        .try_map(|word| serde_json::from_value(word.to_lowercase().into()))
}

pub fn up_to(most: u32) -> impl TypedValueParser<Value = u32> {
    value_parser!(u32).range(1..=i64::from(most))
}

pub fn dollars(text: &str) -> Result<f64, &'static str> {
    let amount = text.trim().trim_start_matches('$').parse();
    amount.map_err(|_| "write US dollars with a point and no commas, such as 2.50")
}
