//! A run as files for other programs and for people.

mod feed;
mod format;
mod judges;
mod writing;

use std::collections::HashSet;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf, is_separator};

pub use format::ExportFormat;
use rehearsal_core::{Run, RunStatus};
use rehearsal_formats::export::Notes;
use serde::Serialize;
use ts_rs::TS;
use writing::Job;

use crate::{
    App, Error, ErrorCode, Redacted, RedactionOptions, Redactor, Result, RunComparison,
    RunReference, files,
};

#[derive(Debug, Clone)]
pub struct ExportedFile {
    /// What it is called in a folder.
    pub name: String,
    pub text: String,
}

pub enum ExportTo<'a> {
    /// A file, or a folder: one that exists, one whose name ends in a separator, or the one that
    /// several files need.
    Path(&'a Path),
    /// Several files follow one another.
    Stream(&'a mut (dyn Write + Send)),
}

#[derive(Debug, Clone, Default, Serialize, TS)]
pub struct Exported {
    pub files: Vec<PathBuf>,
    /// What to know about them, such as that the run is unfinished or that Excel's limits cut a cell.
    pub notes: Vec<String>,
    pub redacted: Option<Redacted>,
}

/// Writes one file's contents.
type Fill<'a> = &'a mut dyn FnMut(&mut (dyn Write + Send)) -> io::Result<Notes>;

/// Takes each file of an export, by the name that it has in a folder.
type Deliver<'a> = &'a mut dyn FnMut(String, Fill) -> Result<Notes>;

impl App {
    /// Blocks its thread while it writes, and so needs a runtime with several.
    /// With a baseline, the summaries hold the comparison and conclude as `run --baseline` does.
    pub async fn export_run(
        &self,
        run: &str,
        baseline: Option<&RunReference>,
        format: ExportFormat,
        redaction: &RedactionOptions,
        to: ExportTo<'_>,
    ) -> Result<Exported> {
        let run = self.store().find_run(run)?;
        let compare = |baseline| self.compare_runs(baseline, &RunReference::of(&run.id), 0);
        let baseline = baseline.map(compare).transpose()?;
        let mut redactor = self.redactor(redaction).await?;
        let used = (!redaction.is_none()).then_some(&mut redactor);
        let exported = tokio::task::block_in_place(|| self.send(run, baseline, format, used, to))?;
        Ok(Exported { redacted: redactor.counts(), ..exported })
    }

    /// A format of text, whole in memory.
    pub fn export(&self, run: &str, format: ExportFormat) -> Result<Vec<ExportedFile>> {
        if format == ExportFormat::Xlsx {
            return Err(Error::input("a workbook is not text; export it to a file"));
        }
        let mut files = Vec::new();
        self.deliver(self.store().find_run(run)?, None, format, None, &mut |name, fill| {
            let mut bytes = Vec::new();
            let notes = fill(&mut bytes).map_err(unwritten)?;
            files.push(ExportedFile { name, text: String::from_utf8_lossy(&bytes).into_owned() });
            Ok(notes)
        })?;
        Ok(files)
    }

    /// Writes to the file `output`, or into it if it is a folder or there are several files.
    pub fn export_to(
        &self,
        run: &str,
        format: ExportFormat,
        output: &Path,
    ) -> Result<Vec<PathBuf>> {
        Ok(self
            .send(self.store().find_run(run)?, None, format, None, ExportTo::Path(output))?
            .files)
    }

    fn send(
        &self,
        run: Run,
        baseline: Option<RunComparison>,
        format: ExportFormat,
        redactor: Option<&mut Redactor>,
        to: ExportTo,
    ) -> Result<Exported> {
        let (mut files, mut notes) = (Vec::new(), Vec::from_iter(partial(&run)));
        notes.extend(match to {
            ExportTo::Stream(stream) => {
                self.deliver(run, baseline, format, redactor, &mut |_, fill| {
                    match buffered(stream, fill) {
                        // A reader such as `head` may leave early.
                        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(Vec::new()),
                        written => written.map_err(unwritten),
                    }
                })?
            }
            ExportTo::Path(output) => {
                let is_several = format == ExportFormat::Autochain && run.suites.len() > 1;
                let is_folder = make_way(output, is_several)?;
                self.deliver(run, baseline, format, redactor, &mut |name, fill| {
                    let path = if is_folder { output.join(name) } else { output.to_owned() };
                    let notes = files::write_with(&path, |file| buffered(file, fill))?;
                    files.push(path);
                    Ok(notes)
                })?
            }
        });
        Ok(Exported { files, notes, redacted: None })
    }

    fn deliver(
        &self,
        run: Run,
        baseline: Option<RunComparison>,
        format: ExportFormat,
        redactor: Option<&mut Redactor>,
        deliver: Deliver,
    ) -> Result<Notes> {
        self.store().read_run(&run.id.clone(), |reading| {
            Job::new(self, run, baseline, reading, redactor)?.write(format, deliver)
        })?
    }
}

fn partial(run: &Run) -> Option<String> {
    let state = match run.status {
        RunStatus::Finished => return None,
        RunStatus::Running => "running",
        RunStatus::Paused => "paused",
        RunStatus::Interrupted => "interrupted",
    };
    Some(format!("Run {} is {state}, so the export is partial.", run.id))
}

/// Creates the folder that the files go in, and says whether `output` is that folder.
fn make_way(output: &Path, is_several: bool) -> Result<bool> {
    let is_folder =
        is_several || output.is_dir() || output.to_string_lossy().ends_with(is_separator);
    if is_folder && output.is_file() {
        let message = "the run has a file for each of its suites; name a folder for them";
        return Err(Error::input(format!("{} is a file, but {message}", output.display())));
    }
    let folder = if is_folder { output } else { files::folder_of(output) };
    std::fs::create_dir_all(folder).map_err(Error::file("create", folder))?;
    Ok(is_folder)
}

fn buffered(out: &mut (dyn Write + Send), fill: Fill) -> io::Result<Notes> {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    let notes = fill(&mut out)?;
    out.flush().map(|()| notes)
}

fn unwritten(problem: impl std::fmt::Display) -> Error {
    Error::new(ErrorCode::Storage, format!("cannot export: {problem}"))
}

/// A suite's name without what a file system would refuse or follow, and unlike those taken.
fn file_stem(name: &str, taken: &mut HashSet<String>) -> String {
    let safe = name.replace(|c: char| c.is_control() || r#"/\:*?"<>|"#.contains(c), "-");
    let short: String = safe.trim_matches(['.', ' ']).chars().take(60).collect();
    let stem = if short.is_empty() { "suite".to_owned() } else { short };
    let numbered = (2..).map(|number| format!("{stem}-{number}"));
    let mut names = std::iter::once(stem.clone()).chain(numbered);
    names.find(|name| taken.insert(name.to_lowercase())).unwrap_or_default()
}
