//! The native menus. The page fills them from its table of actions, and hears what is chosen.

use std::collections::HashMap;

use rehearsal_app::{Error, Result};
use tauri::menu::{
    CheckMenuItem, HELP_SUBMENU_ID, Menu, MenuItem, PredefinedMenuItem, Submenu, SubmenuBuilder,
    WINDOW_SUBMENU_ID,
};
use tauri::{AppHandle, Manager, Wry};

use super::{closing, tell_page};
use crate::wire::{MenuEntry, MenuName, ShellEvent, SystemItem};

/// The one action that must work even when the page does not.
const QUIT: &str = "quit";

const IS_MAC: bool = cfg!(target_os = "macos");

/// A name, an id and a title, whose `&` marks the letter that opens it with Alt.
const BAR: [(MenuName, &str, &str); 6] = [
    (MenuName::App, "app", "Rehearsal"),
    (MenuName::File, "file", "&File"),
    (MenuName::Edit, "edit", "&Edit"),
    (MenuName::View, "view", "&View"),
    (MenuName::Go, "go", "&Go"),
    (MenuName::Help, HELP_SUBMENU_ID, "&Help"),
];

struct Menus(HashMap<MenuName, Submenu<Wry>>);

/// The bar is there from the start, with empty menus, so that the page never shifts beneath it.
pub(super) fn create(tauri: &AppHandle) -> tauri::Result<()> {
    let (bar, mut menus) = (Menu::new(tauri)?, HashMap::new());
    for (name, id, title) in BAR.into_iter().filter(|(name, ..)| IS_MAC || *name != MenuName::App) {
        if IS_MAC && name == MenuName::Help {
            let windows = SubmenuBuilder::with_id(tauri, WINDOW_SUBMENU_ID, "Window");
            bar.append(&windows.minimize().maximize().separator().bring_all_to_front().build()?)?;
        }
        let menu = Submenu::with_id(tauri, id, title, true)?;
        bar.append(&menu)?;
        menus.insert(name, menu);
    }
    tauri.manage(Menus(menus));
    tauri.set_menu(bar)?;
    tauri.on_menu_event(|tauri, event| match event.id.0.as_str() {
        QUIT => closing::request(tauri),
        id => tell_page(tauri, ShellEvent::Chosen { id: id.to_owned() }),
    });
    Ok(())
}

pub fn fill(tauri: &AppHandle, name: MenuName, entries: &[MenuEntry]) -> Result<()> {
    let menus = tauri.state::<Menus>();
    let Some(menu) = menus.0.get(&name) else { return Ok(()) };
    replace(menu, entries).map_err(|error| Error::input(format!("cannot fill a menu: {error}")))
}

fn replace(menu: &Submenu<Wry>, entries: &[MenuEntry]) -> tauri::Result<()> {
    for item in menu.items()? {
        menu.remove(&item)?;
    }
    entries.iter().try_for_each(|entry| append(menu, entry))
}

fn append(menu: &Submenu<Wry>, entry: &MenuEntry) -> tauri::Result<()> {
    let tauri = menu.app_handle();
    // A suite's name may hold the mark of a mnemonic.
    let text = |label: &str| label.replace('&', "&&");
    match entry {
        MenuEntry::Action { id, label, keys, enabled } => {
            menu.append(&MenuItem::with_id(tauri, id, text(label), *enabled, keys.as_ref())?)
        }
        MenuEntry::Choice { id, label, keys, checked } => {
            let keys = keys.as_ref();
            menu.append(&CheckMenuItem::with_id(tauri, id, text(label), true, *checked, keys)?)
        }
        MenuEntry::Submenu { label, entries } => {
            let submenu = Submenu::new(tauri, text(label), !entries.is_empty())?;
            replace(&submenu, entries)?;
            menu.append(&submenu)
        }
        MenuEntry::System { item } => menu.append(&system_item(tauri, *item)?),
    }
}

fn system_item(tauri: &AppHandle, item: SystemItem) -> tauri::Result<PredefinedMenuItem<Wry>> {
    match item {
        SystemItem::Separator => PredefinedMenuItem::separator(tauri),
        SystemItem::Cut => PredefinedMenuItem::cut(tauri, None),
        SystemItem::Copy => PredefinedMenuItem::copy(tauri, None),
        SystemItem::Paste => PredefinedMenuItem::paste(tauri, None),
        SystemItem::SelectAll => PredefinedMenuItem::select_all(tauri, None),
        SystemItem::Services => PredefinedMenuItem::services(tauri, None),
        SystemItem::Hide => PredefinedMenuItem::hide(tauri, None),
        SystemItem::HideOthers => PredefinedMenuItem::hide_others(tauri, None),
        SystemItem::ShowAll => PredefinedMenuItem::show_all(tauri, None),
        SystemItem::CloseWindow => PredefinedMenuItem::close_window(tauri, None),
        SystemItem::FullScreen => PredefinedMenuItem::fullscreen(tauri, None),
    }
}
