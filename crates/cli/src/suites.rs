use std::path::Path;

use rehearsal_app::{App, PreparedRun, Result};
use serde_json::json;

use crate::arguments::SuiteOptions;
use crate::forecast::describe;
use crate::output::{Exit, Output};

pub fn init(app: &App, output: Output, folder: &Path, example: Option<&str>) -> Result<Exit> {
    let path = app.init(folder, example)?;
    let path = path.to_string_lossy();
    Ok(output.print(&json!({ "path": path }), || {
        format!("Wrote {path}. Try it with:\n\n  rehearsal run {path}")
    }))
}

pub async fn check(app: &App, output: Output, options: &SuiteOptions) -> Result<Exit> {
    let forecast = prepare(app, options).await?.forecast;
    Ok(output.print(&forecast, || describe(&forecast)))
}

pub async fn prepare(app: &App, options: &SuiteOptions) -> Result<PreparedRun> {
    let mut prepared = app.prepare_run(&options.suites, &options.choices()?).await?;
    app.narrow(&mut prepared, &options.selection()).await?;
    Ok(prepared)
}
