//! What models cost, and the caps on what a run may spend.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use rehearsal_core::{Caps, Ledger, ModelSpec, Provider, RunId, TargetSpec, Usage};
use serde::{Deserialize, Deserializer, Serialize, de};
use ts_rs::TS;

use crate::casting::target_name;
use crate::meter::reached;
use crate::{App, Error, Result};

/// US dollars for a million tokens.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Rate {
    #[serde(deserialize_with = "dollars")]
    input: f64,
    #[serde(deserialize_with = "dollars")]
    output: f64,
}

const NO_PRICE: &str = "a price is US dollars for a million tokens, 0 or more";

/// Price lists write -1 for "unknown", which would count a run's cost backwards.
fn dollars<'de, D: Deserializer<'de>>(from: D) -> Result<f64, D::Error> {
    Some(f64::deserialize(from)?).filter(|it| *it >= 0.0).ok_or_else(|| de::Error::custom(NO_PRICE))
}

impl Rate {
    pub const FREE: Self = Self { input: 0.0, output: 0.0 };

    /// Unknown without the usage, unless the model is free.
    pub fn cost(self, usage: Option<Usage>) -> Option<f64> {
        let Usage { input_tokens, output_tokens } =
            usage.or((self == Self::FREE).then(Usage::default))?;
        Some((input_tokens as f64 * self.input + output_tokens as f64 * self.output) / 1e6)
    }
}

/// A row of the price table, in US dollars for a million tokens.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Price {
    /// As `PROVIDER:NAME`.
    pub model: String,
    pub input: f64,
    pub output: f64,
    /// It came with the app, and the user has not set another.
    pub built_in: bool,
}

static BUILT_IN: LazyLock<BTreeMap<String, Rate>> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../../models/prices.json")).expect("our prices are valid")
});

impl App {
    pub fn prices(&self) -> Result<Vec<Price>> {
        let own = self.settings()?.prices;
        let all: BTreeMap<_, _> = BUILT_IN.iter().chain(&own).collect();
        let row = |(model, rate): (&String, &Rate)| Price {
            model: model.clone(),
            input: rate.input,
            output: rate.output,
            built_in: !own.contains_key(model),
        };
        Ok(all.into_iter().map(row).collect())
    }

    /// Sets a model's input and output price, or with none, removes the user's own.
    pub fn set_price(&self, model: &str, price: Option<(f64, f64)>) -> Result<()> {
        let model = model.parse::<ModelSpec>().map_err(Error::input)?.to_string();
        match price {
            Some((input, output))
                if [input, output].iter().all(|it| it.is_finite() && *it >= 0.0) =>
            {
                self.change_settings(|settings| {
                    settings.prices.insert(model, Rate { input, output });
                })
            }
            Some(_) => Err(Error::input(NO_PRICE)),
            None if !self.settings()?.prices.contains_key(&model) => Err(Error::input(format!(
                "you have set no price for {model}, so none can be removed"
            ))),
            None => self.change_settings(|settings| settings.prices.retain(|it, _| *it != model)),
        }
    }

    /// What a run has asked of whom, what that cost, and which hosts it contacted.
    pub fn ledger(&self, run: &RunId) -> Result<Ledger> {
        Ok(self.store().ledger(run)?)
    }

    /// Other servers on this computer may pass requests on to a paid service, so only our own
    /// engine and Ollama count as free there.
    pub(crate) fn rate(&self, spec: &ModelSpec, on_this_computer: bool) -> Result<Option<Rate>> {
        let name = spec.to_string();
        let listed = self.settings()?.prices.get(&name).or(BUILT_IN.get(&name)).copied();
        let is_free = match spec.provider {
            Provider::Local | Provider::Taught => true,
            Provider::Ollama => on_this_computer && !spec.name.ends_with("cloud"),
            _ => false,
        };
        Ok(listed.or(is_free.then_some(Rate::FREE)))
    }

    /// Settles a resumed run's caps, and says so if one is lifted. Resuming after a crash must not
    /// lose a cap, while resuming at a cap can only mean going past it.
    pub(crate) fn renew_caps(&self, run: &RunId, given: Caps) -> Result<Option<String>> {
        check_caps(given, &[])?;
        let mut ledger = self.ledger(run)?;
        let lost = self.model_of_unknown_cost(run, &ledger)?;
        if let (Some(_), Some(model)) = (given.max_cost, &lost) {
            return Err(Error::input(uncountable(model)));
        }
        let Caps { max_calls, max_cost } = ledger.caps;
        let mut is_reached = |caps| {
            ledger.caps = caps;
            reached(&ledger, true).is_some()
        };
        let kept = Caps {
            max_calls: max_calls.filter(|_| !is_reached(Caps { max_calls, max_cost: None })),
            max_cost: max_cost
                .filter(|_| lost.is_none() && !is_reached(Caps { max_calls: None, max_cost })),
        };
        let caps = Caps {
            max_calls: given.max_calls.or(kept.max_calls),
            max_cost: given.max_cost.or(kept.max_cost),
        };
        self.set_caps(run, caps)?;
        let is_lifted = (max_calls.is_some() && caps.max_calls.is_none())
            || (max_cost.is_some() && caps.max_cost.is_none());
        Ok(is_lifted.then(|| "The cap that stopped this run is lifted.".to_owned()))
    }

    /// The user's own chatbot has no cost either, but caps leave it out.
    fn model_of_unknown_cost(&self, run: &RunId, ledger: &Ledger) -> Result<Option<String>> {
        let plans = self.store().plans(run)?;
        let targets = plans.iter().map(|plan| &plan.target);
        let own: Vec<_> =
            targets.filter(|it| !matches!(it, TargetSpec::Model { .. })).map(target_name).collect();
        let lost = ledger.spending.iter().find(|it| it.cost.is_none() && !own.contains(&it.model));
        Ok(lost.map(|it| it.model.clone()))
    }

    /// Caps count from the start of the run, across all the times that it is resumed.
    pub(crate) fn set_caps(&self, run: &RunId, caps: Caps) -> Result<()> {
        let ledger = Ledger { caps, ..self.ledger(run)? };
        Ok(self.store().save_ledger(run, &ledger, &[])?)
    }
}

/// Refuses caps that mean nothing, or that could not be kept.
pub(crate) fn check_caps(caps: Caps, without_price: &[String]) -> Result<()> {
    match (caps.max_cost, without_price) {
        (Some(cost), _) if !(cost.is_finite() && cost >= 0.0) => {
            Err(Error::input("the cap on cost must be a number of US dollars, 0 or more"))
        }
        (Some(_), [model, ..]) => Err(Error::input(unpriced(model) + ", or cap the calls instead")),
        _ => Ok(()),
    }
}

pub(crate) fn unpriced(model: &str) -> String {
    format!(
        "the price of {model} is unknown, so a cap on cost cannot be kept; set one in the app's \
         Settings (command line: `rehearsal prices set {model} INPUT OUTPUT`)"
    )
}

pub(crate) fn uncountable(model: &str) -> String {
    format!(
        "{model} has answered with no price or no usage, so a cap on cost cannot be kept; resume \
         without one, or with a cap on calls"
    )
}
