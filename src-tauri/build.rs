//! Builds the interface into `ui/dist`, so that plain `cargo build` gives a working window.

use std::path::Path;
use std::process::Command;

const UI: &str = "../ui";
const UI_SOURCES: &[&str] =
    &["src", "index.html", "package-lock.json", "vite.config.ts", "../icons/icon.svg"];

fn main() {
    if !tauri_build::is_dev() {
        for source in UI_SOURCES {
            println!("cargo:rerun-if-changed={UI}/{source}");
        }
        if packages_are_stale() {
            npm(&["ci", "--include=dev"]);
        }
        npm(&["run", "build"]);
    }
    tauri_build::build();
}

/// npm keeps a lock file of its own inside `node_modules`, written when it last installed.
fn packages_are_stale() -> bool {
    let modified = |file: &str| Path::new(UI).join(file).metadata()?.modified();
    match (modified("node_modules/.package-lock.json"), modified("package-lock.json")) {
        (Ok(installed), Ok(locked)) => installed < locked,
        _ => true,
    }
}

fn npm(arguments: &[&str]) {
    let program = if cfg!(windows) { "npm.cmd" } else { "npm" };
    let output = Command::new(program).args(arguments).current_dir(UI).output();
    let output = output.unwrap_or_else(|error| {
        panic!("the desktop app needs Node.js 20.19 or later, but npm did not start: {error}")
    });
    assert!(
        output.status.success(),
        "`npm {}` failed in ui/:\n{}{}",
        arguments.join(" "),
        String::from_utf8_lossy(&output.stdout),
        String::from_utf8_lossy(&output.stderr),
    );
}
