//! What every child process needs, whether it is ours or the user's.

use std::collections::VecDeque;
use std::process::Command;
use std::sync::{Mutex, PoisonError};

const LOG_TAIL_BYTES: usize = 2000;

/// The end of what a child wrote to its standard error.
#[derive(Default)]
pub(crate) struct LogTail(Mutex<VecDeque<u8>>);

impl LogTail {
    pub fn push(&self, bytes: &[u8]) {
        let mut tail = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        tail.extend(bytes);
        let excess = tail.len().saturating_sub(LOG_TAIL_BYTES);
        tail.drain(..excess);
    }

    pub fn text(&self) -> String {
        let mut tail = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        String::from_utf8_lossy(tail.make_contiguous()).trim().to_owned()
    }
}

/// A child that died of the user's Ctrl-C would be recorded as broken, so we end it ourselves.
#[cfg(unix)]
pub(crate) fn shield_from_ctrl_c(command: &mut Command) {
    std::os::unix::process::CommandExt::process_group(command, 0);
}

#[cfg(windows)]
pub(crate) fn shield_from_ctrl_c(command: &mut Command) {
    const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
    std::os::windows::process::CommandExt::creation_flags(command, CREATE_NEW_PROCESS_GROUP);
}
