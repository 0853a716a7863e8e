//! Keeps how the page was left. The window's size and place are in [`super::window`].

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use rehearsal_app::{Error, ErrorCode, Result};
use tauri::{AppHandle, Manager};

use super::{lock, window, write_whole};
use crate::wire::Remembered;

pub struct Memory {
    path: Option<PathBuf>,
    remembered: Mutex<Remembered>,
}

impl Memory {
    /// A file that cannot be read counts as none, since it holds nothing that anyone wrote.
    pub(super) fn read(folder: Option<&Path>) -> Self {
        let path = folder.map(|folder| folder.join("remembered.json"));
        let bytes = path.as_ref().and_then(|path| std::fs::read(path).ok());
        let remembered = bytes.and_then(|bytes| serde_json::from_slice(&bytes).ok());
        Self { path, remembered: Mutex::new(remembered.unwrap_or_default()) }
    }

    pub(super) fn recall(&self) -> Remembered {
        lock(&self.remembered).clone()
    }
}

pub fn recall(tauri: &AppHandle) -> Remembered {
    tauri.state::<Memory>().recall()
}

pub fn remember(tauri: &AppHandle, state: Remembered) -> Result<()> {
    let memory = tauri.state::<Memory>();
    if memory.recall().appearance != state.appearance {
        window::set_appearance(tauri, state.appearance);
    }
    let mut remembered = lock(&memory.remembered);
    *remembered = state;
    let Some(path) = &memory.path else { return Ok(()) };
    let json = serde_json::to_vec_pretty(&*remembered).map_err(std::io::Error::from);
    json.and_then(|json| write_whole(path, &json)).map_err(|error| {
        Error::new(ErrorCode::Storage, format!("cannot save {}: {error}", path.display()))
    })
}
