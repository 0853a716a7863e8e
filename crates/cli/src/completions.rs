use clap::{Args, CommandFactory};
use clap_complete::Shell;
use serde_json::json;

use crate::arguments::Arguments;
use crate::output::{Exit, Output};

#[derive(Args)]
pub struct Options {
    /// The shell that will read the script
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub fn completions(output: Output, &Options { shell }: &Options) -> Exit {
    // The generator panics if it cannot write, as when its reader leaves early.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "rehearsal", &mut script);
    let script = String::from_utf8_lossy(&script);
    output.print(&json!({ "shell": shell.to_string(), "script": script }), || script.to_string())
}
