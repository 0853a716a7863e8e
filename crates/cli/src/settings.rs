//! What holds for every run: the cache, the prices and offline mode.

use clap::{Subcommand, ValueEnum};
use indicatif::DecimalBytes;
use rehearsal_app::{App, CacheSize, Price, Result};
use serde_json::json;

use crate::flags::dollars;
use crate::output::{Exit, Output, counted, inert, table};

#[derive(Subcommand)]
pub enum CacheCommand {
    /// Empty the cache
    Clear,
}

#[derive(Subcommand)]
pub enum PricesCommand {
    /// Set a model's prices, in US dollars for a million tokens
    #[command(allow_negative_numbers = true)]
    Set {
        /// The model, as PROVIDER:NAME
        model: String,
        /// The price of a million tokens that it reads
        #[arg(value_parser = dollars)]
        input: f64,
        /// The price of a million tokens that it writes
        #[arg(value_parser = dollars)]
        output: f64,
    },
    /// Remove a price that you set
    Remove {
        /// The model, as PROVIDER:NAME
        model: String,
    },
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Switch {
    On,
    Off,
}

pub fn cache(app: &App, output: Output, command: Option<CacheCommand>) -> Result<Exit> {
    let (size, opening) = match command {
        None => (app.cache_size()?, "The cache holds"),
        Some(CacheCommand::Clear) => (app.clear_cache()?, "Removed"),
    };
    let CacheSize { entries, bytes } = size;
    let text = || format!("{opening} {} ({}).", counted(entries, "answer"), DecimalBytes(bytes));
    Ok(output.print(&size, text))
}

pub fn prices(app: &App, output: Output, command: Option<PricesCommand>) -> Result<Exit> {
    match command {
        None => {}
        Some(PricesCommand::Set { model, input, output }) => {
            app.set_price(&model, Some((input, output)))?;
        }
        Some(PricesCommand::Remove { model }) => app.set_price(&model, None)?,
    }
    let prices = app.prices()?;
    Ok(output.print(&prices, || {
        let rows: Vec<_> = prices.iter().map(price_row).collect();
        table(["MODEL", "INPUT", "OUTPUT", "FROM"], &rows) + "In US dollars for a million tokens."
    }))
}

fn price_row(Price { model, input, output, built_in }: &Price) -> [String; 4] {
    let source = if *built_in { "built in" } else { "you" };
    [inert(model), input.to_string(), output.to_string(), source.to_owned()]
}

pub fn offline(app: &App, output: Output, switch: Option<Switch>) -> Result<Exit> {
    if let Some(switch) = switch {
        app.set_offline(switch == Switch::On)?;
    }
    let offline = app.is_offline()?;
    Ok(output.print(&json!({ "offline": offline }), || match offline {
        true => "Offline mode is on: only this computer may be contacted.".to_owned(),
        false => "Offline mode is off.".to_owned(),
    }))
}
