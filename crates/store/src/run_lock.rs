use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rehearsal_core::RunId;

use crate::{LOCKS, Result, Store, StoreError};

/// Marks a run as live. The system frees it however its process ends.
#[derive(Debug)]
pub struct RunLock {
    _file: File,
}

impl Store {
    /// Keeps others from running, judging or deleting the run.
    pub fn lock_run(&self, id: &RunId) -> Result<RunLock> {
        let path = self.lock_path(id);
        let file = File::create(&path).map_err(StoreError::file(&path))?;
        // Asking whether a run is live holds its lock for an instant, so one refusal proves nothing.
        for _ in 0..10 {
            match file.try_lock() {
                Ok(()) => return Ok(RunLock { _file: file }),
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(10)),
                Err(TryLockError::Error(source)) => return Err(StoreError::file(&path)(source)),
            }
        }
        Err(StoreError::RunInProgress(id.clone()))
    }

    pub(crate) fn is_live(&self, id: &RunId) -> bool {
        is_held(&self.lock_path(id))
    }

    pub(crate) fn lock_path(&self, id: &RunId) -> PathBuf {
        self.locks.join(format!("run-{id}.lock"))
    }
}

/// Refuses while a run or an import is storing into the database in `folder`.
pub(crate) fn require_none_live(folder: &Path) -> Result<()> {
    let locks = folder.join(LOCKS);
    for entry in std::fs::read_dir(&locks).map_err(StoreError::file(&locks))? {
        let path = entry.map_err(StoreError::file(&locks))?.path();
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        match name.strip_prefix("run-") {
            Some(id) if is_held(&path) => return Err(StoreError::RunInProgress(RunId(id.into()))),
            None if name == "import" && is_held(&path) => return Err(StoreError::ImportInProgress),
            _ => {}
        }
    }
    Ok(())
}

fn is_held(lock: &Path) -> bool {
    File::open(lock)
        .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}
