use std::fs::{File, TryLockError};
use std::path::PathBuf;
use std::time::Duration;

use rehearsal_core::RunId;

use crate::{Result, Store, StoreError};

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
        File::open(self.lock_path(id))
            .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    pub(crate) fn lock_path(&self, id: &RunId) -> PathBuf {
        self.locks.join(format!("run-{id}.lock"))
    }
}
