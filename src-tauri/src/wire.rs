//! What passes between the page and the shell without concerning the app.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Debug, Clone, Serialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum ShellEvent {
    /// An entry of a menu was chosen, by mouse or by its keys.
    Chosen { id: String },
    /// The user wants to close the window. It stays open until the page calls `quit`.
    Closing,
    /// Another launch has named a suite, which `take_named_suite` gives.
    SuiteNamed,
}

/// How the window was left.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Remembered {
    pub screen: Option<String>,
    /// The suite that was open.
    pub suite: Option<PathBuf>,
    pub appearance: Appearance,
    /// Whether replies show as the text that judges and checks read.
    pub exact_text: bool,
    /// The widths of the panes that were resized, as percentages.
    pub panes: BTreeMap<String, f64>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Appearance {
    #[default]
    System,
    Light,
    Dark,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum MenuName {
    /// The one that bears the app's name, on macOS alone.
    App,
    File,
    Edit,
    View,
    Go,
    Help,
}

#[derive(Debug, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum MenuEntry {
    /// `keys` are as in `CmdOrCtrl+Shift+z`.
    Action {
        id: String,
        label: String,
        keys: Option<String>,
        enabled: bool,
    },
    Choice {
        id: String,
        label: String,
        keys: Option<String>,
        checked: bool,
    },
    Submenu {
        label: String,
        entries: Vec<MenuEntry>,
    },
    System {
        item: SystemItem,
    },
}

/// An entry that the system words and carries out.
#[derive(Debug, Clone, Copy, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum SystemItem {
    Separator,
    Cut,
    Copy,
    Paste,
    SelectAll,
    Services,
    Hide,
    HideOthers,
    ShowAll,
    CloseWindow,
    FullScreen,
}

#[derive(Debug, Serialize, TS)]
pub struct About {
    pub version: String,
    pub licence: String,
}
