//! What keeps the window quick on a modest computer.

/// Has this process, which runs models, give way to the window. It still gets every idle moment.
/// On Linux only the threads that start afterwards follow, so it comes first.
pub fn give_way() {
    #[cfg(unix)]
    let _ = rustix::process::nice(10);
}

/// Without a GPU, as in most virtual desktops, WebKit emulates one, which doubles the cost of a
/// frame. Its setting for this crashes a view that exists already, and only a program that starts
/// again can safely change its own environment. If it cannot start again, it carries on as it is.
#[cfg(target_os = "linux")]
pub fn paint_without_emulation() {
    use std::os::unix::process::CommandExt;
    use std::{env, fs, path::Path, process::Command};

    const SWITCH: &str = "WEBKIT_DISABLE_COMPOSITING_MODE";
    // The kernel's own drivers, NVIDIA's, and that of the Windows Subsystem for Linux.
    let mut devices = fs::read_dir("/dev/dri").into_iter().flatten().flatten();
    let has_gpu = devices.any(|device| device.file_name().to_string_lossy().starts_with("render"))
        || ["/dev/nvidiactl", "/dev/dxg"].iter().any(|path| Path::new(path).exists());
    if !has_gpu
        && env::var_os(SWITCH).is_none()
        && let Ok(program) = env::current_exe()
    {
        let _ = Command::new(program).args(env::args_os().skip(1)).env(SWITCH, "1").exec();
    }
}
