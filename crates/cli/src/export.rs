//! `rehearsal export`.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use clap::Args;
use rehearsal_app::{App, Error, ExportFormat, ExportTo, Exported, Result};
use serde_json::json;
use serde_json::value::RawValue;

use crate::flags::one_of;
use crate::output::{Exit, Output, inert, note};
use crate::progress;
use crate::redaction::{RedactionArguments, redacted_text};

const FORMATS: &[&str] =
    &["json", "jsonl", "csv", "xlsx", "html", "junit", "markdown", "autochain"];

#[derive(Args)]
pub struct ExportOptions {
    /// A run's id, or `latest`
    run: String,
    /// What to write [default: what the extension of --output stands for]
    #[arg(long, ignore_case = true, value_parser = one_of::<ExportFormat>(FORMATS))]
    format: Option<ExportFormat>,
    /// A file, or a folder, instead of standard output
    #[arg(long, short, value_name = "PATH")]
    output: Option<PathBuf>,
    /// Conclude as `run --baseline` does, and add the comparison to the summary
    #[arg(long, value_name = "RUN|FILE", num_args = 0..=1, default_missing_value = rehearsal_app::PINNED)]
    baseline: Option<String>,
    #[command(flatten)]
    redaction: RedactionArguments,
}

pub async fn export(app: &App, output: Output, options: &ExportOptions) -> Result<Exit> {
    let format = options.format()?;
    if let Some(path) = &options.output {
        let exported = options.send(app, format, ExportTo::Path(path)).await?;
        return Ok(print_written(output, &exported));
    }

    if format == ExportFormat::Xlsx && (output.json || io::stdout().is_terminal()) {
        return Err(Error::input("a workbook is not text; name a file with --output run.xlsx"));
    }
    if !output.json || format == ExportFormat::Json {
        options.send(app, format, ExportTo::Stream(&mut io::stdout())).await?;
        return Ok(Exit::Passed);
    }
    let mut bytes = Vec::new();
    options.send(app, format, ExportTo::Stream(&mut bytes)).await?;
    let text = String::from_utf8_lossy(&bytes);
    if matches!(format, ExportFormat::Jsonl | ExportFormat::Autochain) {
        // Lines of JSON are not one JSON value, but a list of them is.
        let lines: Vec<&RawValue> = text.lines().flat_map(serde_json::from_str).collect();
        return Ok(output.print(&lines, String::new));
    }
    Ok(output.print(&json!({ "format": format, "text": text }), String::new))
}

pub fn print_written(output: Output, exported: &Exported) -> Exit {
    let files: Vec<_> = exported.files.iter().map(|path| path.to_string_lossy()).collect();
    let text = || files.iter().map(|path| inert(&format!("Wrote {path}\n"))).collect();
    let mut result = json!({ "files": files });
    if !exported.notes.is_empty() {
        result["notes"] = json!(exported.notes);
    }
    if let Some(redacted) = &exported.redacted {
        result["redacted"] = json!(redacted);
    }
    output.print(&result, text)
}

impl ExportOptions {
    fn format(&self) -> Result<ExportFormat> {
        let implied = self.output.as_deref().and_then(ExportFormat::of_path);
        self.format.or(implied).ok_or_else(|| {
            let problem = match &self.output {
                Some(path) => format!("the name {} does not tell which format", path.display()),
                None => "there is no format".to_owned(),
            };
            Error::input(format!("{problem} to write; give --format {}", FORMATS.join("|")))
        })
    }

    async fn send(&self, app: &App, format: ExportFormat, to: ExportTo<'_>) -> Result<Exported> {
        let redaction = self.redaction.options();
        let baseline = self.baseline.as_deref().map(rehearsal_app::RunReference::parse);
        let export = app.export_run(&self.run, baseline.as_ref(), format, &redaction, to);
        let exported = progress::follow(app.subscribe(), export).await?;
        exported.notes.iter().for_each(|line| note(line));
        exported.redacted.iter().for_each(|redacted| note(redacted_text(redacted).trim_end()));
        Ok(exported)
    }
}
