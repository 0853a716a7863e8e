use std::process::{Command, Stdio};

use rehearsal_core::worker::WORKER_ARGUMENT;

#[test]
fn the_worker_needs_no_display_and_ends_with_its_input() {
    let status = Command::new(env!("CARGO_BIN_EXE_rehearsal-desktop"))
        .args([WORKER_ARGUMENT, env!("CARGO_TARGET_TMPDIR")])
        .env_remove("DISPLAY")
        .env_remove("WAYLAND_DISPLAY")
        .stdin(Stdio::null())
        .status()
        .unwrap();
    assert!(status.success(), "{status}");
}
