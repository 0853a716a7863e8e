//! The desktop shell: a window over [`rehearsal_app::App`].
//!
//! It decides nothing. Commands parse, call the app and return, and the app's events are passed on
//! to the window. The same binary is the inference worker when it is started as one.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

#[macro_use]
mod shell;
mod commands;
mod habits;
mod opened;
mod pace;
mod wire;

use std::path::Path;
use std::process::ExitCode;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rehearsal_app::Config;
use rehearsal_core::worker::WORKER_ARGUMENT;

use crate::habits::instance::{self, Launch};

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    if arguments.first().is_some_and(|first| first == WORKER_ARGUMENT) {
        let Some(models) = arguments.get(1) else {
            eprintln!("usage: rehearsal-desktop {WORKER_ARGUMENT} MODELS_FOLDER");
            return ExitCode::from(2);
        };
        pace::give_way();
        return rehearsal_local::serve(Path::new(models));
    }

    #[cfg(target_os = "linux")]
    pace::paint_without_emulation();

    // Desktops add flags of their own.
    let suite = arguments.iter().find(|argument| !argument.as_encoded_bytes().starts_with(b"-"));
    let suite = suite.and_then(|path| std::path::absolute(path).ok());
    let folder = Config::from_environment().ok().map(|config| habits::folder(&config.home));
    let instance = match instance::launch(folder.as_deref(), suite) {
        Launch::First(instance) => instance,
        Launch::HandedOver => return ExitCode::SUCCESS,
        Launch::Unanswered => {
            eprintln!("Rehearsal is open on this data folder but does not answer; end it first");
            return ExitCode::FAILURE;
        }
    };

    let ended = tauri::Builder::default()
        .plugin(tauri_plugin_dialog::init())
        .plugin(tauri_plugin_notification::init())
        .setup(move |tauri| {
            habits::start(tauri.handle(), folder, instance)?;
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

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
