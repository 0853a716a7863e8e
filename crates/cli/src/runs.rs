use rehearsal_app::{App, Event, JudgeComparison, Report, Result, Resumption, RunHandle, RunView};
use rehearsal_core::Caps;
use tokio::sync::broadcast::Receiver;

use crate::output::{Exit, Output, counted, inert, note, table, word};
use crate::suites::SuiteOptions;
use crate::{forecast, progress, report, suites};

pub async fn run(
    app: &App,
    output: Output,
    options: &SuiteOptions,
    caps: Caps,
    baseline: Option<&str>,
) -> Result<Exit> {
    let mut prepared = suites::prepare(app, options).await?;
    prepared.caps = caps;
    let baseline = baseline.map(rehearsal_app::RunReference::parse);
    let baseline = baseline.map(|it| app.prepare_baseline(&it, &prepared)).transpose()?;
    note(&forecast::describe(&prepared.forecast));
    let events = app.subscribe();
    let mut report = follow(app, output, events, app.start_run(prepared)?).await?;
    if let Some(baseline) = &baseline {
        app.hold_to_baseline(&mut report, baseline)?;
    }
    Ok(conclude(output, &report, None))
}

pub async fn resume(app: &App, output: Output, run: &str, resumption: Resumption) -> Result<Exit> {
    let id = app.run(run)?.run.id;
    let reach = forecast::describe_reach(&app.forecast_resumption(&id, resumption).await?);
    reach.lines().for_each(note);
    let events = app.subscribe();
    see_through(app, output, events, app.resume_run_with(&id.0, resumption)?).await
}

pub fn merge(app: &App, output: Output, shards: &[String]) -> Result<Exit> {
    Ok(conclude(output, &app.merge(shards)?, None))
}

/// Follows a run to its end, pausing it on Ctrl-C, and prints its report.
pub async fn see_through(
    app: &App,
    output: Output,
    events: Receiver<Event>,
    handle: RunHandle,
) -> Result<Exit> {
    Ok(conclude(output, &follow(app, output, events, handle).await?, None))
}

pub async fn follow(
    app: &App,
    output: Output,
    events: Receiver<Event>,
    handle: RunHandle,
) -> Result<Report> {
    handle.notes.iter().for_each(|line| note(&inert(line)));
    let (id, stopped) = (handle.id.clone(), handle.id.clone());
    progress::on_ctrl_c(app, move |app| app.stop_run(&stopped));
    progress::follow(events, handle.ended()).await?;

    let report = app.report(&id.0)?;
    if let Some(reason) = report.view.run.pause_reason.as_ref().filter(|_| output.json) {
        note(&format!("The run is paused: {}", inert(reason)));
    }
    Ok(report)
}

pub fn conclude(output: Output, report: &Report, comparison: Option<&JudgeComparison>) -> Exit {
    output
        .print(report, || report::text(report, false, comparison))
        .concluding(report.view.conclusion)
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
    if output.json {
        return app.stream_report(run, |report| output.print(&report, String::new));
    }
    let report = app.report(run)?;
    Ok(output.print(&report, || report::text(&report, transcripts, None)))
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
        table(["RUN", "STARTED", "STATUS", "PASS RATE", "ERRORS", "JUDGE", "SUITE"], &rows)
    }))
}

fn run_row(RunView { run, summary, trust, .. }: &RunView) -> [String; 7] {
    let overruled = (summary.overruled > 0).then(|| format!(", {} overruled", summary.overruled));
    let remark = trust.as_ref().map(|it| report::trust::remark(it.checked, it.corrected.as_ref()));
    [
        run.id.to_string(),
        run.started_at.clone(),
        word(&run.status),
        report::rate(summary) + &overruled.unwrap_or_default(),
        summary.errors.to_string(),
        remark.unwrap_or_else(|| "-".to_owned()),
        inert(&run.name),
    ]
}
