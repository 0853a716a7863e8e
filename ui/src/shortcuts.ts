import { useLayoutEffect, useRef } from "react";
import { Store } from "./store";

/**
 * Every action, with any keys. `Mod` is Command on a Mac and Control elsewhere, and a key that is held
 * down does not repeat one marked `once`. The help dialog lists those that have keys, the palette those
 * that are bound, and the menus those that `habits/menus.ts` places, under their `menu` name if they have one.
 */
export const SHORTCUTS = {
  showSuites: { group: "Anywhere", keys: ["Mod+1"], label: "Go to Suites", menu: "Suites" },
  showRun: { group: "Anywhere", keys: ["Mod+2"], label: "Go to Run", menu: "Run" },
  showReview: { group: "Anywhere", keys: ["Mod+3"], label: "Go to Review", menu: "Review" },
  showModels: { group: "Anywhere", keys: ["Mod+4"], label: "Go to Models", menu: "Models" },
  showChat: { group: "Anywhere", keys: ["Mod+5"], label: "Go to Chat", menu: "Chat" },
  showSettings: { group: "Anywhere", keys: ["Mod+6"], label: "Go to Settings", menu: "Settings" },
  showHunt: { group: "Anywhere", keys: ["Mod+7"], label: "Go to Hunt", menu: "Hunt" },
  showSearch: { group: "Anywhere", keys: ["Mod+f"], label: "Go to Search", menu: "Search" },
  palette: { group: "Anywhere", keys: ["Mod+k"], label: "Open the command palette", menu: "Command palette…" },
  exactText: { group: "Anywhere", keys: ["Mod+e"], label: "Switch replies between formatted and exact text", menu: "Exact text of replies" },
  help: { group: "Anywhere", keys: ["?"], label: "Show the keyboard shortcuts", menu: "Keyboard shortcuts" },
  newSuite: { group: "Anywhere", keys: ["Mod+n"], label: "New suite", menu: "New suite…" },
  openSuite: { group: "Anywhere", keys: ["Mod+o"], label: "Open a suite", menu: "Open a suite…", once: true },
  importFiles: { group: "Anywhere", keys: ["Mod+i"], label: "Import conversations", menu: "Import conversations…", once: true },
  systemAppearance: { group: "Anywhere", keys: [], label: "Use the system’s appearance", menu: "System" },
  lightAppearance: { group: "Anywhere", keys: [], label: "Use the light appearance", menu: "Light" },
  darkAppearance: { group: "Anywhere", keys: [], label: "Use the dark appearance", menu: "Dark" },
  licences: { group: "Anywhere", keys: [], label: "Third-party licences" },
  about: { group: "Anywhere", keys: [], label: "About Rehearsal" },
  quit: { group: "Anywhere", keys: ["Mod+q"], label: "Quit Rehearsal", once: true },
  saveSuite: { group: "In a suite", keys: ["Mod+s"], label: "Save now" },
  undoChange: { group: "In a suite", keys: ["Mod+z"], label: "Undo" },
  redoChange: { group: "In a suite", keys: ["Mod+Shift+z", "Mod+y"], label: "Redo" },
  moveItem: { group: "In a suite", keys: ["Alt+ArrowUp", "Alt+ArrowDown"], label: "Move the case or item in focus" },
  runSuite: { group: "In a suite", keys: ["Mod+Enter"], label: "Run the suite" },
  next: { group: "In a run", keys: ["j", "ArrowDown"], label: "Next conversation" },
  previous: { group: "In a run", keys: ["k", "ArrowUp"], label: "Previous conversation" },
  nextVerdict: { group: "In a run", keys: ["v"], label: "Next verdict, and the reply that it cites" },
  explain: { group: "In a run", keys: ["x"], label: "Explain the verdict" },
  agree: { group: "In a run", keys: ["y"], label: "Agree with the verdict", once: true },
  overrule: { group: "In a run", keys: ["o"], label: "Overrule the verdict", once: true },
  withdraw: { group: "In a run", keys: ["u"], label: "Undo your label of the verdict", once: true },
  makeCase: { group: "In a run", keys: ["m"], label: "Make a case of the conversation" },
  onlyFailed: { group: "In a run", keys: ["f"], label: "Only failed conversations" },
  onlyPassed: { group: "In a run", keys: ["p"], label: "Only passed conversations" },
  onlyErrors: { group: "In a run", keys: ["e"], label: "Only errors" },
  showAll: { group: "In a run", keys: ["a"], label: "All conversations" },
  results: { group: "In a run", keys: ["r"], label: "Switch between conversations and results" },
  changes: { group: "In a run", keys: ["d"], label: "Switch between conversations and the comparison of runs" },
  judges: { group: "In a run", keys: ["c"], label: "Switch between conversations and the comparison of judges" },
  ledger: { group: "In a run", keys: ["l"], label: "Switch between conversations and the ledger" },
  label: { group: "In a run", keys: ["b"], label: "Begin labelling" },
  history: { group: "In a run", keys: ["h"], label: "Back to all runs" },
  pass: { group: "While labelling", keys: ["p"], label: "Pass", once: true },
  fail: { group: "While labelling", keys: ["f"], label: "Fail", once: true },
  skip: { group: "While labelling", keys: ["s"], label: "Skip", once: true },
  note: { group: "While labelling", keys: ["n"], label: "Write a note for the label" },
  undo: { group: "While labelling", keys: ["u"], label: "Undo the last answer", once: true },
  queueRandom: { group: "While labelling", keys: ["1"], label: "The random sample" },
  queueUncertain: { group: "While labelling", keys: ["2"], label: "The judge’s least certain" },
  queueDisputed: { group: "While labelling", keys: ["3"], label: "Where judges disagree" },
  queueFailed: { group: "While labelling", keys: ["4"], label: "The failures" },
  stopLabelling: { group: "While labelling", keys: ["Escape"], label: "Back to the run" },
} as const;

export type Shortcut = keyof typeof SHORTCUTS;

export const IS_MAC = navigator.userAgent.includes("Mac");
const KEY_NAMES: Record<string, string> = { Mod: IS_MAC ? "⌘" : "Ctrl", ArrowDown: "↓", ArrowUp: "↑", Escape: "Esc" };

export function keyCaps(keys: string): string[] {
  return keys.split("+").map((key) => KEY_NAMES[key] ?? (key.length === 1 ? key.toUpperCase() : key));
}

type Handlers = Partial<Record<Shortcut, () => void>>;

/** The handlers of every component on screen. */
const bound = new Set<{ current: Handlers }>();

/** The shortcuts that are bound now, in the table's order. */
export const available = new Store<{ active: Shortcut[] }>({ active: [] });

function noteBindings() {
  const active = (Object.keys(SHORTCUTS) as Shortcut[]).filter((name) => [...bound].some(({ current }) => current[name]));
  if (active.join() !== available.state.active.join()) available.update({ active });
}

/** Does what pressing the shortcut's keys would. */
export function runShortcut(name: Shortcut) {
  [...bound].find(({ current }) => current[name])?.current[name]?.();
}

/** Binds shortcuts for as long as the component is on screen. */
export function useShortcuts(handlers: Handlers) {
  const latest = useRef(handlers);
  // A passive effect may run after the paint, and a key pressed in between would get the last screen's handler.
  useLayoutEffect(() => {
    latest.current = handlers;
    noteBindings();
  });
  useLayoutEffect(() => {
    const onKey = (event: KeyboardEvent) => {
      const keys = pressed(event);
      const name = (Object.keys(latest.current) as Shortcut[]).find((name) => SHORTCUTS[name].keys.some((key) => key === keys));
      if (!name) return;
      event.preventDefault();
      if (!(event.repeat && "once" in SHORTCUTS[name])) latest.current[name]?.();
    };
    window.addEventListener("keydown", onKey);
    bound.add(latest);
    noteBindings();
    return () => {
      window.removeEventListener("keydown", onKey);
      bound.delete(latest);
      noteBindings();
    };
  }, []);
}

/** The keys in the table's spelling, unless they belong to a dialog, a text field or a scrolling pane. */
function pressed(event: KeyboardEvent): string | undefined {
  if (event.defaultPrevented || event.isComposing || event.altKey || isDialogOpen()) return;
  // A layout such as Arabic or Hebrew has no Latin letters, so there a key goes by its place.
  const typed = /^\P{ASCII}+$/u.test(event.key) ? event.code.replace(/^Key/, "") : event.key;
  const key = typed.length === 1 ? typed.toLowerCase() : typed;
  const within = (selector: string) => event.target instanceof Element && event.target.closest(selector);
  if (/^[zy]$/.test(key) && hasOwnUndo(event.target)) return;
  // Some keyboards need Shift for a digit, so it counts only with a letter.
  if (IS_MAC ? event.metaKey : event.ctrlKey) return event.shiftKey && /^[a-z]$/.test(key) ? `Mod+Shift+${key}` : `Mod+${key}`;
  if (event.metaKey || event.ctrlKey) return;
  if (within("input, textarea, select, [contenteditable]")) return;
  if (key.startsWith("Arrow") && within("[data-arrows-scroll]")) return;
  return key;
}

/** How many dialogs are shown, for the menus to follow. */
export const dialogs = new Store({ open: 0 });

export function isDialogOpen(): boolean {
  return document.querySelector("dialog[open]") !== null;
}

/** A text field keeps its own undo, unless what it holds is part of a document. */
export function hasOwnUndo(target: EventTarget | null): boolean {
  return target instanceof Element && target.matches(":is(textarea, input:not([type=checkbox], [type=radio])):not([data-shared-undo])");
}
