/** Where each action of the table in `shortcuts.ts` stands in the native menus. */
import type { MenuEntry, MenuName, RecentSuite, SystemItem } from "../backend/types";
import { IS_MAC, type Shortcut, SHORTCUTS } from "../shortcuts";

/** The id of a recent suite's entry is this and its path. */
export const RECENT = "recent:";

export interface MenuState {
  active: Shortcut[];
  checked: Partial<Record<Shortcut, boolean>>;
  recent: RecentSuite[];
  isBehindDialog?: boolean;
}

/** These change only how things look, so they work behind a dialog too. */
export function isChoice(id: string): boolean {
  return id === "exactText" || id.endsWith("Appearance");
}

/** Undo and redo also serve the field in focus, and the shell itself hears of quitting. */
const ALWAYS: Shortcut[] = ["undoChange", "redoChange", "quit"];

type Slot = Shortcut | MenuEntry;

const system = (item: SystemItem): MenuEntry => ({ kind: "system", item });
const LINE = system("separator");

export function menus({ active, checked, recent, isBehindDialog = false }: MenuState, isMac = IS_MAC): [MenuName, MenuEntry[]][] {
  const entry = (slot: Slot): MenuEntry => {
    if (typeof slot !== "string") return slot;
    const action: { label: string; menu?: string; keys: readonly string[] } = SHORTCUTS[slot];
    // A menu takes its keys before a text field sees them, so it gets none that type.
    const keys = action.keys.find((keys) => keys.startsWith("Mod+"))?.replace("Mod", "CmdOrCtrl") ?? null;
    const common = { id: slot, label: action.menu ?? action.label, keys };
    const isChecked = checked[slot];
    if (isChecked !== undefined) return { kind: "choice", ...common, checked: isChecked };
    return { kind: "action", ...common, enabled: ALWAYS.includes(slot) || (active.includes(slot) && !isBehindDialog) };
  };
  const onMac = (mac: Slot[], elsewhere: Slot[] = []) => (isMac ? mac : elsewhere);
  const openRecent: MenuEntry = { kind: "submenu", label: "Open recent", entries: isBehindDialog ? [] : recent.map((suite) => recentEntry(suite, recent)) };
  const appearance: MenuEntry = { kind: "submenu", label: "Appearance", entries: (["systemAppearance", "lightAppearance", "darkAppearance"] as const).map(entry) };
  const layout: [MenuName, Slot[]][] = [
    ["app", onMac(["about", LINE, "showSettings", LINE, system("services"), LINE, system("hide"), system("hide_others"), system("show_all"), LINE, "quit"])],
    ["file", ["newSuite", "openSuite", openRecent, LINE, "saveSuite", "runSuite", LINE, "importFiles", LINE, ...onMac([system("close_window")], ["quit"])]],
    ["edit", ["undoChange", "redoChange", LINE, system("cut"), system("copy"), system("paste"), system("select_all")]],
    ["view", ["palette", LINE, "exactText", appearance, ...onMac([LINE, system("full_screen")])]],
    ["go", ["showSuites", "showRun", "showReview", "showHunt", "showSearch", "showModels", "showChat", ...onMac([], ["showSettings"])]],
    ["help", ["help", "licences", ...onMac([], [LINE, "about"])]],
  ];
  return layout.map(([name, slots]) => [name, slots.map(entry)]);
}

const LONGEST_NAME = 60;

function recentEntry({ name, path }: RecentSuite, all: RecentSuite[]): MenuEntry {
  const letters = [...name.replace(/[\s\p{Cc}]+/gu, " ")];
  const short = letters.length > LONGEST_NAME ? `${letters.slice(0, LONGEST_NAME).join("")}…` : letters.join("");
  const hasNamesake = all.some((other) => other.name === name && other.path !== path);
  return { kind: "action", id: RECENT + path, label: hasNamesake ? `${short} (${path})` : short, keys: null, enabled: true };
}
