//! What holds for every run: the cache, the prices and offline mode.

use indicatif::DecimalBytes;
use rehearsal_app::{App, CacheSize, Price, Result};
use serde_json::json;

use crate::arguments::{CacheCommand, PricesCommand, Switch};
use crate::output::{Exit, Output, counted, inert, table};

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
