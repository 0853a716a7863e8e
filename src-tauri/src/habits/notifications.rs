//! Says that a long job has ended, if the user is looking elsewhere.
//!
//! The system may keep a notification or show it on a locked screen, so it holds counts alone: no
//! name, message or error.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use rehearsal_app::{App, HuntStatus, Job, counted};
use rehearsal_core::RunStatus;
use tauri::AppHandle;
use tauri_plugin_notification::NotificationExt;
use tokio::task::block_in_place;

use super::{app, window};

const LOOK_EVERY: Duration = Duration::from_millis(500);

/// Nobody has turned to other work in less.
const LONG: Duration = Duration::from_secs(5);

pub(super) async fn watch(tauri: AppHandle) {
    let mut began = HashMap::<Job, Instant>::new();
    loop {
        tokio::time::sleep(LOOK_EVERY).await;
        let Some(app) = app(&tauri) else { continue };
        let jobs = app.jobs();
        for (job, since) in began.extract_if(|job, _| !jobs.contains(job)) {
            if since.elapsed() >= LONG {
                block_in_place(|| announce(&tauri, &app, &job));
            }
        }
        for job in jobs {
            began.entry(job).or_insert_with(Instant::now);
        }
    }
}

fn announce(tauri: &AppHandle, app: &App, job: &Job) {
    if !window::is_focused(tauri)
        && let Ok((title, body)) = ending(app, job)
    {
        // A system with no notifications is no fault.
        let _ = tauri.notification().builder().title(title).body(body).show();
    }
}

fn ending(app: &App, job: &Job) -> rehearsal_app::Result<(&'static str, String)> {
    let why = || "Open Rehearsal to see why.".to_owned();
    let how = || "Open Rehearsal to see how it went.".to_owned();
    Ok(match job {
        Job::Run { id } => match app.run(&id.0)? {
            view if view.run.status == RunStatus::Finished => {
                let (summary, errors) = (&view.summary, counted(view.summary.errors, "error"));
                let counts =
                    format!("{} passed, {} failed, {errors}", summary.passed, summary.failed);
                ("The run has finished", counts)
            }
            _ => ("The run has paused", why()),
        },
        Job::Hunt { id } => match app.hunt(&id.0)?.hunt {
            hunt if hunt.status == HuntStatus::Finished => {
                let searched = counted(hunt.counts.searched.into(), "conversation");
                ("The hunt has finished", format!("It searched {searched}."))
            }
            _ => ("The hunt has stopped", why()),
        },
        Job::Teaching { .. } => ("Teaching has ended", how()),
        Job::Drafting => ("Drafting has ended", how()),
        Job::Generating => ("Generating has ended", how()),
        Job::Learning => ("Learning from the logs has ended", how()),
        Job::Importing => ("The import has ended", how()),
    })
}
