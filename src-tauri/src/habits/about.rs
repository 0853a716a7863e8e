//! What the Help menu shows.

use std::io::ErrorKind;

use rehearsal_app::{Error, ErrorCode, Result};
use tauri::{AppHandle, Manager};

use crate::wire::About;

const NOTICES: &str = "THIRD-PARTY-NOTICES.txt";

pub fn about() -> About {
    About { version: env!("CARGO_PKG_VERSION").into(), licence: env!("CARGO_PKG_LICENSE").into() }
}

/// Nothing in a build that was not packaged.
pub fn third_party_notices(tauri: &AppHandle) -> Result<Option<String>> {
    let Ok(path) = tauri.path().resource_dir().map(|folder| folder.join(NOTICES)) else {
        return Ok(None);
    };
    match std::fs::read(&path) {
        Ok(bytes) => Ok(Some(String::from_utf8_lossy(&bytes).into_owned())),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => {
            Err(Error::new(ErrorCode::Storage, format!("cannot read {}: {error}", path.display())))
        }
    }
}
