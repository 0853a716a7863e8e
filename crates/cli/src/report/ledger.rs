//! What a run asked of each model, and what it sent to each host.

use indicatif::{DecimalBytes, HumanCount};
use rehearsal_core::{Ledger, Spending, Traffic};

use crate::output::{cell, dollars, inert, table};

pub fn tables(ledger: &Ledger) -> Vec<String> {
    let mut tables = Vec::new();
    if !ledger.spending.is_empty() {
        let rows = sorted(ledger.spending.iter().map(spending_row));
        tables.push(table(["MODEL", "CALLS", "REPLAYED", "TOKENS IN", "OUT", "COST"], &rows));
    }
    if !ledger.traffic.is_empty() {
        let rows = sorted(ledger.traffic.iter().map(traffic_row));
        tables.push(table(["HOST", "REQUESTS", "SENT"], &rows));
    }
    tables
}

/// A ledger is in the order of the first calls, which differs from run to run.
fn sorted<T: Ord>(rows: impl Iterator<Item = T>) -> Vec<T> {
    let mut rows: Vec<_> = rows.collect();
    rows.sort();
    rows
}

fn spending_row(Spending { model, calls, cached, usage, cost, .. }: &Spending) -> [String; 6] {
    let [calls, cached, input, output] = [*calls, *cached, usage.input_tokens, usage.output_tokens]
        .map(|count| HumanCount(count).to_string());
    [cell(model), calls, cached, input, output, dollars(*cost)]
}

fn traffic_row(Traffic { host, loopback, proxy, requests, bytes_sent }: &Traffic) -> [String; 3] {
    let place = match proxy {
        Some(proxy) => format!("{host}, through {proxy}"),
        None if *loopback => format!("{host}, on this computer"),
        None => host.clone(),
    };
    [inert(&place), HumanCount(*requests).to_string(), DecimalBytes(*bytes_sent).to_string()]
}
