//! The comparison of a run's judges, as a file of tables.

use std::path::Path;

use rehearsal_formats::export::{Notes, judges};

use super::{ExportFormat, Exported, buffered, partial};
use crate::{App, Error, Result, files};

impl App {
    /// Writes CSV, a workbook or Markdown. With no `format`, the file's extension tells it.
    pub fn export_judges(
        &self,
        run: &str,
        format: Option<ExportFormat>,
        path: &Path,
    ) -> Result<Exported> {
        use ExportFormat::{Csv, Markdown, Xlsx};
        let Some(format @ (Csv | Xlsx | Markdown)) = format.or(ExportFormat::of_path(path)) else {
            let (path, cure) = (path.display(), "end the name with .csv, .xlsx or .md");
            return Err(Error::input(format!("the table cannot be saved as {path}; {cure}")));
        };
        let run = self.store().find_run(run)?;
        let all = self.compare_judges(&run.id.0, 0)?;
        if all.overall.judges.is_empty() {
            let message = format!("no judge has graded run {}; judge it first", run.id);
            return Err(Error::input(message));
        }
        let folder = files::folder_of(path);
        std::fs::create_dir_all(folder).map_err(Error::file("create", folder))?;
        let notes = files::write_with(path, |file| {
            buffered(file, &mut |out| match format {
                Xlsx => judges::xlsx(&all, out),
                Csv => judges::csv(&all, out).map(|()| Notes::new()),
                _ => judges::markdown(&all, out).map(|()| Notes::new()),
            })
        })?;
        let notes = partial(&run).into_iter().chain(notes).collect();
        Ok(Exported { files: vec![path.to_owned()], notes, redacted: None })
    }
}
