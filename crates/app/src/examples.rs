use std::path::{Path, PathBuf};

use serde::Serialize;
use ts_rs::TS;

use crate::suites::{apply, keys};
use crate::{App, Edit, Error, ErrorCode, Result, SuiteFile, files};

/// A suite that ships with the app, to start from.
#[derive(Debug, Clone, Serialize, TS)]
pub struct Example {
    pub id: String,
    pub name: String,
    pub description: String,
}

const STARTER: &str = "starter";

/// The starter comes first.
const EXAMPLES: &[(&str, &str)] = &[
    (STARTER, include_str!("../../../examples/starter.yaml")),
    ("brand", include_str!("../../../examples/brand.yaml")),
    ("tutor", include_str!("../../../examples/tutor.yaml")),
    ("flights", include_str!("../../../examples/flights.yaml")),
    ("pirate", include_str!("../../../examples/pirate.yaml")),
    ("coach", include_str!("../../../examples/coach.yaml")),
];

impl App {
    /// The examples, with the one for a first launch first.
    pub fn examples(&self) -> Vec<Example> {
        let describe = |&(id, text): &(&str, &str)| {
            let document = rehearsal_suite::document(text).unwrap_or_default();
            let field = |key: &str| document[key].as_str().unwrap_or_default().trim().to_owned();
            Example { id: id.to_owned(), name: field("name"), description: field("description") }
        };
        EXAMPLES.iter().map(describe).collect()
    }

    /// Copies an example into the data folder and opens it. An unchanged copy is used again.
    pub fn create_suite_from_example(&self, id: &str) -> Result<SuiteFile> {
        self.create_suite_file(id, &self.example_text(id)?, true)
    }

    /// Writes an example to `rehearsal.yaml` in `folder`: the starter, unless another is named.
    pub fn init(&self, folder: &Path, example: Option<&str>) -> Result<PathBuf> {
        let text = self.example_text(example.unwrap_or(STARTER))?;
        let path = folder.join("rehearsal.yaml");
        if files::create(&path, text.as_bytes())? {
            return Ok(path);
        }
        let message = format!("{} is already there; name another folder", path.display());
        Err(Error::new(ErrorCode::Conflict, message))
    }

    /// Its chatbot is the user's default local model, which may be the only one within reach.
    pub(crate) fn example_text(&self, id: &str) -> Result<String> {
        let value = self.default_local_model().to_string().into();
        apply(as_shipped(id)?, &[Edit::Set { path: keys(&["target", "model"]), value }])
    }
}

fn as_shipped(id: &str) -> Result<&'static str> {
    EXAMPLES.iter().find(|(known, _)| *known == id).map(|(_, text)| *text).ok_or_else(|| {
        let known: Vec<_> = EXAMPLES.iter().map(|(known, _)| *known).collect();
        let message = format!("no example \"{id}\"; use one of {}", known.join(", "));
        Error::new(ErrorCode::NotFound, message)
    })
}
