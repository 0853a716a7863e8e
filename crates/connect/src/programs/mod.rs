//! The programs that a suite names: chatbots, models, commands that grade, and MCP servers.

mod mcp;
mod process;
mod secrets;

use std::collections::BTreeMap;
use std::path::{self, Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;
use rehearsal_core::{ModelError, ProgramExit, Programs, ToolServer};

pub(crate) use self::process::Process;
pub(crate) use self::secrets::Secrets;
use crate::Environment;

/// A program is given every variable, and most are ordinary words that its replies may hold. Those
/// with one of these in their names are taken for secrets.
const KEY_WORDS: [&str; 6] = ["KEY", "TOKEN", "SECRET", "PASSWORD", "PASS", "CREDENTIALS"];

/// Starts programs in `folder`, which is where their suite is, and removes keys from their output.
pub fn programs(folder: &Path, env: &Environment) -> Arc<dyn Programs> {
    Arc::new(Launcher::new(folder, env))
}

pub(crate) struct Launcher {
    folder: PathBuf,
    variables: BTreeMap<String, String>,
    secrets: Arc<Secrets>,
}

impl Launcher {
    pub fn new(folder: &Path, env: &Environment) -> Self {
        // The parent of a bare file name is empty, which is no working folder until a dot is added.
        let folder = Path::new(".").join(folder);
        let folder = path::absolute(&folder).unwrap_or(folder);
        let variables = variables(&folder, env);
        Self { secrets: Arc::new(Secrets::new(keys(&variables))), folder, variables }
    }

    pub fn start(&self, command: &[String]) -> Result<Process, ModelError> {
        Process::start(command, self)
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        keys(&self.variables)
    }

    pub fn secrets(&self) -> &Secrets {
        &self.secrets
    }
}

#[async_trait]
impl Programs for Launcher {
    async fn run(&self, command: &[String], input: &str) -> Result<ProgramExit, ModelError> {
        self.start(command)?.run_to_end(input).await
    }

    async fn serve_tools(&self, command: &[String]) -> Result<Box<dyn ToolServer>, ModelError> {
        Ok(Box::new(mcp::Client::connect(self.start(command)?).await?))
    }
}

/// The environment's value for each name that the process or a `.env` file has.
fn variables(folder: &Path, env: &Environment) -> BTreeMap<String, String> {
    let files = [folder.join(".env"), ".env".into()].map(std::fs::read);
    // Names are ASCII, which leaving out the zeros makes readable in UTF-16 too.
    let text = String::from_utf8_lossy(&files.map(Result::unwrap_or_default).join(&b'\n'))
        .replace('\0', "");
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').map(str::to_owned);
    let names = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok()).chain(words);
    names.filter_map(|name| env.get(&name).map(|value| (name, value.to_owned()))).collect()
}

fn keys(variables: &BTreeMap<String, String>) -> impl Iterator<Item = &str> {
    let is_key = |name: &str| {
        let name = name.to_ascii_uppercase();
        name.split('_').any(|word| KEY_WORDS.iter().any(|key| word.ends_with(key)))
    };
    variables.iter().filter(move |(name, _)| is_key(name)).map(|(_, value)| value.as_str())
}
