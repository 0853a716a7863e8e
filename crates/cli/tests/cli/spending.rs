//! Forecasts, prices, the ledger and caps.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use rehearsal_testkit::Answer;
use serde_json::Value;

use crate::sandbox::{ROLES, Sandbox, obliging, text};

fn with_cases(sandbox: Sandbox, count: usize) -> Sandbox {
    let cases: String =
        (0..count).map(|n| format!("\n  - {{ name: c{n}, input: number {n} }}")).collect();
    sandbox.write("suite.yaml", format!("{ROLES}criteria: [Good.]\ncases:{cases}"));
    sandbox
}

fn set_prices(sandbox: &Sandbox) {
    for model in ["openai:bot", "openai:judge"] {
        assert_eq!(sandbox.rehearsal(&["prices", "set", model, "1000", "2000"]).code, 0);
    }
}

#[test]
fn an_unknown_price_is_unknown_and_not_zero() {
    let sandbox = with_cases(Sandbox::new(obliging), 3);
    let forecast = || sandbox.rehearsal(&["check", "suite.yaml", "--json"]).json();
    assert_eq!((&forecast()["calls"], &forecast()["cost"]), (&6.into(), &Value::Null));
    let refused = sandbox.rehearsal(&["run", "suite.yaml", "--max-cost", "1"]);
    assert!(
        refused.code == 2 && refused.stderr.contains("prices set openai:bot"),
        "{}",
        refused.stderr
    );
    assert!(sandbox.server.calls().is_empty());

    set_prices(&sandbox);
    let priced = forecast();
    let tokens = |key: &str| priced[key].as_f64().unwrap();
    assert!(
        (tokens("cost") - (tokens("input_tokens") + 2.0 * tokens("output_tokens")) / 1e3).abs()
            < 1e-9
    );
}

#[test]
fn the_ledger_counts_what_the_server_saw() {
    let sandbox = with_cases(Sandbox::new(obliging), 3);
    set_prices(&sandbox);
    let ledger = sandbox.rehearsal(&["run", "suite.yaml", "--json"]).json()["ledger"].take();
    // The server counts a word as a token: two in each question, and four in each reply.
    let bot = &ledger["spending"][0];
    assert_eq!((text(&bot["model"]), &bot["calls"]), ("openai:bot", &3.into()));
    assert!((bot["cost"].as_f64().unwrap() - (6.0 + 2.0 * 12.0) / 1e3).abs() < 1e-9, "{bot}");

    let sent: usize = sandbox.server.calls().iter().map(|call| call.body.to_string().len()).sum();
    let [host] = &ledger["traffic"].as_array().unwrap()[..] else { panic!("{ledger}") };
    assert!(sandbox.server.base_url().contains(text(&host["host"])));
    assert_eq!((&host["requests"], &host["bytes_sent"]), (&6.into(), &sent.into()));
}

#[test]
fn a_cap_on_calls_is_never_passed_and_the_run_resumes() {
    let sandbox = with_cases(Sandbox::new(obliging), 20);
    let paused = sandbox.rehearsal(&["run", "suite.yaml", "--json", "--max-calls", "15"]);
    assert_eq!((paused.code, text(&paused.json()["status"])), (3, "paused"));
    assert_eq!(text(&paused.json()["pause_reason"]), "it reached its cap of 15 calls");
    assert_eq!(
        (sandbox.server.calls().len(), paused.counts()[0] as usize),
        (15, sandbox.calls("judge").len())
    );

    sandbox.rehearsal(&["resume", "latest", "--max-calls", "25"]);
    assert_eq!(sandbox.server.calls().len(), 25);
    let resumed = sandbox.rehearsal(&["resume", "latest", "--json"]);
    assert!(resumed.counts() == [20, 0, 0] && resumed.stderr.contains("lifted"));
}

#[test]
fn a_cap_on_cost_pauses_the_run() {
    let sandbox = with_cases(Sandbox::new(obliging), 20);
    set_prices(&sandbox);
    let paused = sandbox.rehearsal(&[
        "run",
        "suite.yaml",
        "--json",
        "--max-cost",
        "0.5",
        "--concurrency",
        "1",
    ]);
    assert!(text(&paused.json()["pause_reason"]).contains("cost cap"));
    let spending = paused.json()["ledger"]["spending"].take();
    let cost: f64 =
        spending.as_array().unwrap().iter().map(|it| it["cost"].as_f64().unwrap()).sum();
    assert!((0.5..0.8).contains(&cost), "{cost}");
}

#[test]
fn concurrency_falls_to_what_a_rate_limited_server_takes() {
    let (active, refused) = (AtomicUsize::new(0), Arc::new(AtomicUsize::new(0)));
    let refusals = refused.clone();
    let sandbox = Sandbox::new(move |call| {
        let is_crowded = active.fetch_add(1, Ordering::SeqCst) >= 2;
        if !is_crowded {
            std::thread::sleep(Duration::from_millis(30));
        }
        active.fetch_sub(1, Ordering::SeqCst);
        refused.fetch_add(usize::from(is_crowded), Ordering::SeqCst);
        match is_crowded {
            true => Answer::status(429, "slow down").header("retry-after-ms", "250"),
            false => obliging(call),
        }
    });
    let sandbox = with_cases(sandbox, 30);
    let ran = sandbox.rehearsal(&["run", "suite.yaml", "--json", "--concurrency", "16"]);
    assert_eq!(ran.counts(), [30, 0, 0]);
    assert!(refusals.load(Ordering::SeqCst) < 60, "fewer refusals than answers");
}
