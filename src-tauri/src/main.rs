//! The desktop shell: a window over [`rehearsal_app::App`].
//!
//! It decides nothing. Commands parse, call the app and return, and the app's events are passed on
//! to the window. The same binary is the inference worker when it is started as one.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

#[macro_use]
mod shell;
mod commands;

use std::path::Path;
use std::process::ExitCode;

use rehearsal_core::worker::WORKER_ARGUMENT;

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    if arguments.first().is_some_and(|first| first == WORKER_ARGUMENT) {
        let Some(models) = arguments.get(1) else {
            eprintln!("usage: rehearsal-desktop {WORKER_ARGUMENT} MODELS_FOLDER");
            return ExitCode::from(2);
        };
        return rehearsal_local::serve(Path::new(models));
    }

    let ended = tauri::Builder::default()
        .plugin(tauri_plugin_dialog::init())
        .setup(|tauri| {
            shell::start(tauri.handle());
            Ok(())
        })
        .invoke_handler(commands::handler())
        .run(tauri::generate_context!());
    match ended {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("cannot open the window: {error}");
            ExitCode::FAILURE
        }
    }
}
