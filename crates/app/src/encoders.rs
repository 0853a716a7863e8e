//! The small models that only read: one finds names, and one tells how alike texts are.

use std::path::Path;

use rehearsal_connect::Worker;
use rehearsal_core::worker::EMBEDDING_MODEL;

use crate::models::locate;
use crate::{App, Result};

impl App {
    /// For each text a vector of length 1, so that the dot product of two is their similarity.
    /// `model` is an encoder of the catalog or a folder, and is downloaded first if need be.
    pub async fn embed(&self, model: Option<&str>, texts: Vec<String>) -> Result<Vec<Vec<f32>>> {
        let (worker, model) = self.ready_encoder(model.unwrap_or(EMBEDDING_MODEL)).await?;
        Ok(worker.embed(&model, texts).await?)
    }

    /// The encoder's full name, with a worker of its own, which holds up no run and gives the
    /// memory back when it is dropped.
    pub(crate) async fn ready_encoder(&self, name: &str) -> Result<(Worker, String)> {
        let name = locate(name.strip_prefix("local:").unwrap_or(name), Path::new("."));
        let worker = self.start_worker()?;
        let encoder = worker.describe_encoder(&name).await?;
        if !encoder.ready {
            self.pull_model(&encoder.name).await?;
        }
        Ok((worker, encoder.name))
    }
}
