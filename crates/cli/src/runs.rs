use rehearsal_app::{App, Event, Result, RunHandle, RunView};
use serde_json::json;
use tokio::sync::broadcast::Receiver;

use crate::arguments::Selection;
use crate::output::{Exit, Output, counted, inert, note, table};
use crate::{progress, report, suites};

pub async fn run(app: &App, output: Output, selection: &Selection) -> Result<Exit> {
    let prepared = app.prepare_run(&selection.suites, &selection.choices()).await?;
    note(&suites::describe(&prepared.forecast));
    let events = app.subscribe();
    see_through(app, output, events, app.start_run(prepared)?).await
}

pub async fn resume(app: &App, output: Output, run: &str) -> Result<Exit> {
    let events = app.subscribe();
    see_through(app, output, events, app.resume_run(run)?).await
}

/// Follows a run to its end, pausing it on Ctrl-C, and prints its report.
pub async fn see_through(
    app: &App,
    output: Output,
    events: Receiver<Event>,
    handle: RunHandle,
) -> Result<Exit> {
    handle.notes.iter().for_each(|line| note(&inert(line)));
    let (id, stopper) = (handle.id.clone(), app.clone());
    tokio::spawn({
        let id = id.clone();
        async move { tokio::signal::ctrl_c().await.map(|()| stopper.stop_run(&id)) }
    });
    progress::follow(events, handle.ended()).await?;

    let report = app.report(&id.0)?;
    if let Some(reason) = report.view.run.pause_reason.as_ref().filter(|_| output.json) {
        note(&format!("The run is paused: {}", inert(reason)));
    }
    Ok(match output.print(&report, || report::text(&report, false)) {
        Exit::Passed => report.view.conclusion.into(),
        unwritten => unwritten,
    })
}

pub async fn show(
    app: &App,
    output: Output,
    run: &str,
    transcripts: bool,
    explain: bool,
) -> Result<Exit> {
    if explain {
        progress::follow(app.subscribe(), app.explain_run(run)).await?;
    }
    let report = app.report(run)?;
    Ok(output.print(&report, || report::text(&report, transcripts)))
}

pub fn list(app: &App, output: Output, offset: u64, limit: u64) -> Result<Exit> {
    let page = app.runs(offset, limit)?;
    let left_out = page.total.saturating_sub(offset).saturating_sub(limit);
    if left_out > 0 {
        note(&format!("{} not listed; raise --limit", counted(left_out, "older run")));
    }
    Ok(output.print(&page.items, || {
        if page.total == 0 {
            return "No runs yet. `rehearsal init` writes a suite to start from.".to_owned();
        }
        let rows: Vec<_> = page.items.iter().map(run_row).collect();
        table(["RUN", "STARTED", "STATUS", "PASS RATE", "ERRORS", "SUITE"], &rows)
    }))
}

fn run_row(RunView { run, summary, .. }: &RunView) -> [String; 6] {
    [
        run.id.to_string(),
        run.started_at.clone(),
        report::word(&run.status),
        report::rate(summary),
        summary.errors.to_string(),
        inert(&run.name),
    ]
}

pub fn delete(app: &App, output: Output, run: &str) -> Result<Exit> {
    let run = app.delete_run(run)?;
    let text = || format!("Deleted run {} of {}.", run.id, inert(&run.name));
    Ok(output.print(&json!({ "deleted": run.id }), text))
}
