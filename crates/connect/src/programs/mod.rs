//! The programs that a suite names: commands that grade, and MCP servers.

mod mcp;
mod process;

use std::path::{self, Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;
use rehearsal_core::{ModelError, ProgramExit, Programs, ToolServer};

use self::process::Process;

/// Starts programs in `folder`, which is where their suite is.
pub fn programs(folder: &Path) -> Arc<dyn Programs> {
    // The parent of a bare file name is empty, which is no working folder until a dot is added.
    let folder = Path::new(".").join(folder);
    Arc::new(InFolder(path::absolute(&folder).unwrap_or(folder)))
}

struct InFolder(PathBuf);

#[async_trait]
impl Programs for InFolder {
    async fn run(&self, command: &[String], input: &str) -> Result<ProgramExit, ModelError> {
        Process::start(command, &self.0)?.run_to_end(input).await
    }

    async fn serve_tools(&self, command: &[String]) -> Result<Box<dyn ToolServer>, ModelError> {
        Ok(Box::new(mcp::Client::connect(Process::start(command, &self.0)?).await?))
    }
}
