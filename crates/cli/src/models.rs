use indicatif::DecimalBytes;
use rehearsal_app::{App, Result};
use rehearsal_core::worker::LocalModel;

use crate::arguments::{ModelsCommand, ServerOptions};
use crate::output::{Exit, Output, inert, table};
use crate::progress;

pub async fn dispatch(app: &App, output: Output, command: ModelsCommand) -> Result<Exit> {
    let ready = |model: LocalModel| {
        output.print(&model, || format!("Ready. A suite names it local:{}", inert(&model.name)))
    };
    Ok(match command {
        ModelsCommand::List(server @ ServerOptions { provider: Some(provider), .. }) => {
            let names = app.try_connection(&server.into()).await?;
            let line = |name| inert(&format!("{}:{name}\n", provider.as_str()));
            output.print(&names, || match names.is_empty() {
                true => "The server offers no models.".to_owned(),
                false => names.iter().map(line).collect(),
            })
        }
        ModelsCommand::List(_) => {
            let models = app.local_models().await?;
            let rows: Vec<_> = models.iter().map(model_row).collect();
            output
                .print(&models, || table(["MODEL", "READY", "DOWNLOAD", "MEMORY", "ABOUT"], &rows))
        }
        ModelsCommand::Pull { model } => {
            ready(progress::follow(app.subscribe(), app.pull_model(&model)).await?)
        }
        ModelsCommand::Add { folder, name } => {
            ready(progress::follow(app.subscribe(), app.add_model(&folder, name.as_deref())).await?)
        }
        ModelsCommand::Remove { model } => {
            let removed = app.remove_model(&model).await?;
            output.print(&removed, || format!("Removed {}.", inert(&removed.name)))
        }
    })
}

fn model_row(model: &LocalModel) -> [String; 5] {
    let size = |bytes: Option<u64>| match bytes {
        None | Some(0) => "-".to_owned(),
        Some(bytes) => DecimalBytes(bytes).to_string(),
    };
    [
        inert(&model.name) + if model.default { " (default)" } else { "" },
        if model.ready { "yes" } else { "no" }.to_owned(),
        size(model.download_bytes),
        size(model.memory_bytes),
        inert(&model.description),
    ]
}
