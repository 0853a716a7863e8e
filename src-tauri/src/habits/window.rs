//! The one window: where it opens, how it looks, and that it never shows another page.

use std::path::Path;

use serde_json::Value;
use tauri::webview::NewWindowResponse;
use tauri::{AppHandle, Manager, Theme, Url, WebviewWindowBuilder, WindowEvent};
use tauri_plugin_window_state::{StateFlags, WindowExt};

use super::closing;
use crate::wire::Appearance;

const LABEL: &str = "main";
const GEOMETRY: StateFlags =
    StateFlags::SIZE.union(StateFlags::POSITION).union(StateFlags::MAXIMIZED);

/// In pixels. X11 ends a program that asks for a window much larger.
const FURTHEST: u64 = 16_000;

pub(super) fn open(
    tauri: &AppHandle,
    folder: Option<&Path>,
    appearance: Appearance,
) -> tauri::Result<()> {
    let geometry = folder.map(|folder| folder.join("geometry.json"));
    if let Some(path) = &geometry {
        // The plugin joins this name to a folder of its own, which an absolute path replaces.
        let plugin = tauri_plugin_window_state::Builder::new()
            .with_filename(path.to_string_lossy())
            .with_state_flags(GEOMETRY)
            .skip_initial_state(LABEL);
        tauri.plugin(plugin.build())?;
    }

    let config = tauri.config().app.windows.iter().find(|window| window.label == LABEL);
    let development = tauri.config().build.dev_url.clone().filter(|_| tauri::is_dev());
    let window =
        WebviewWindowBuilder::from_config(tauri, config.ok_or(tauri::Error::WindowNotFound)?)?
            .theme(theme(appearance))
            .on_navigation(move |url| is_own_page(url) || development.as_ref() == Some(url))
            .on_new_window(|_, _| NewWindowResponse::Deny)
            .on_download(|_, _| false)
            .build()?;

    let handle = tauri.clone();
    window.on_window_event(move |event| {
        if let WindowEvent::CloseRequested { api, .. } = event {
            api.prevent_close();
            closing::request(&handle);
        }
    });
    if geometry.is_some_and(|path| is_plausible(&path)) {
        // Failing that, it opens where it would the first time.
        let _ = window.restore_state(GEOMETRY);
    }
    window.show()
}

fn is_own_page(url: &Url) -> bool {
    let origin = if cfg!(windows) { "http://tauri.localhost" } else { "tauri://localhost" };
    matches!(url.as_str().strip_prefix(origin), Some("" | "/" | "/index.html"))
}

/// The plugin passes over a file that it cannot parse, but believes any number in one that it can.
fn is_plausible(geometry: &Path) -> bool {
    let bytes = std::fs::read(geometry).unwrap_or_default();
    let windows: Value = serde_json::from_slice(&bytes).unwrap_or_default();
    let is_within = |key: &str, least: u64| {
        let pixels = windows[LABEL][key].as_i64();
        pixels.is_some_and(|pixels| (least..=FURTHEST).contains(&pixels.unsigned_abs()))
    };
    ["width", "height"].into_iter().all(|key| is_within(key, 1))
        && ["x", "y", "prev_x", "prev_y"].into_iter().all(|key| is_within(key, 0))
}

/// Colours the title bar and the menus. The page colours itself.
pub(super) fn set_appearance(tauri: &AppHandle, appearance: Appearance) {
    if let Some(window) = tauri.get_webview_window(LABEL) {
        let _ = window.set_theme(theme(appearance));
    }
}

fn theme(appearance: Appearance) -> Option<Theme> {
    match appearance {
        Appearance::System => None,
        Appearance::Light => Some(Theme::Light),
        Appearance::Dark => Some(Theme::Dark),
    }
}

/// It waits, so it is not for the main thread. The window manager may refuse.
pub(super) fn raise(tauri: &AppHandle) {
    let Some(window) = tauri.get_webview_window(LABEL) else { return };
    let _ = window.unminimize();
    // A window takes no focus until it has come back.
    for _ in (0..20).take_while(|_| window.is_minimized().unwrap_or(false)) {
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
    let _ = window.set_focus();
}

pub(super) fn is_focused(tauri: &AppHandle) -> bool {
    tauri.get_webview_window(LABEL).is_some_and(|window| window.is_focused().unwrap_or(false))
}
