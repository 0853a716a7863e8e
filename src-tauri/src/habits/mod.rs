//! What any desktop app is expected to do: menus, one window per data folder, a memory of how it was
//! left, notifications and a question before closing.

pub mod about;
pub mod closing;
pub mod instance;
pub mod memory;
pub mod menus;
mod notifications;
pub mod window;

use std::path::{Path, PathBuf};

use tauri::{AppHandle, Emitter, Manager};

use crate::lock;
use crate::wire::ShellEvent;

/// The name under which the page listens.
const EVENT: &str = "shell";

/// Where the window keeps its own files, all of which it can do without.
pub fn folder(home: &Path) -> PathBuf {
    home.join("window")
}

/// Opens the window. With no `folder`, it remembers nothing.
pub fn start(
    tauri: &AppHandle,
    folder: Option<PathBuf>,
    instance: instance::Instance,
) -> tauri::Result<()> {
    let memory = memory::Memory::read(folder.as_deref());
    let appearance = memory.recall().appearance;
    tauri.manage(memory);
    tauri.manage(closing::Closing::default());
    menus::create(tauri)?;
    window::open(tauri, folder.as_deref(), appearance)?;
    instance.serve(tauri);
    tauri::async_runtime::spawn(notifications::watch(tauri.clone()));
    Ok(())
}

fn tell_page(tauri: &AppHandle, event: ShellEvent) {
    // It fails only once the window has gone.
    let _ = tauri.emit(EVENT, event);
}

/// Nothing while the data folder is not open.
fn app(tauri: &AppHandle) -> Option<rehearsal_app::App> {
    tauri.try_state::<crate::shell::Shell>()?.app.if_open()
}

/// Replaces a file in one step, so that nobody reads half of it.
fn write_whole(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    let draft = path.with_extension("draft");
    std::fs::write(&draft, bytes)?;
    std::fs::rename(draft, path)
}
