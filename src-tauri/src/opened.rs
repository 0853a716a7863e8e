//! The app behind the window, which opens as soon as its data folder lets it, without a restart.

use std::sync::Mutex;

use rehearsal_app::{App, Config, DataFile, Recovery, Remedy, Result};
use tauri::AppHandle;
use tauri::async_runtime::spawn;

use crate::lock;

pub struct Opened {
    app: Mutex<Option<App>>,
    tauri: AppHandle,
}

impl Opened {
    pub fn new(tauri: &AppHandle) -> Self {
        let opened = Self { app: Mutex::default(), tauri: tauri.clone() };
        // The window's first command tries again, and reports any failure.
        let _ = opened.get();
        opened
    }

    pub fn get(&self) -> Result<App> {
        let mut opened = lock(&self.app);
        if let Some(app) = &*opened {
            return Ok(app.clone());
        }
        let app = App::open(Config::from_environment()?)?;
        spawn(crate::shell::forward(app.subscribe(), self.tauri.clone()));
        let watched = app.clone();
        spawn(async move { watched.watch_database().await });
        Ok(opened.insert(app).clone())
    }

    /// For those who only watch. A try at opening may back up the whole database.
    pub fn if_open(&self) -> Option<App> {
        lock(&self.app).clone()
    }

    pub fn recover(&self, file: DataFile, remedy: &Remedy) -> Result<Vec<Recovery>> {
        match self.get() {
            Ok(app) => app.recover(Some(file), remedy),
            Err(_) => App::recover_unopened(&Config::from_environment()?, Some(file), remedy),
        }
    }
}
