import { useEffect, useRef, useState } from "react";
import { call, onShellEvent } from "../backend/bridge";
import type { MenuName } from "../backend/types";
import { useQuery } from "../backend/useQuery";
import { place } from "../navigation";
import { available, dialogs, hasOwnUndo, isDialogOpen, runShortcut, type Shortcut } from "../shortcuts";
import { useStore } from "../store";
import { isChoice, menus, RECENT } from "./menus";
import { remembered } from "./remembered";

/** Keeps the native menus true to the window, and does what is chosen in them. `openRecent` must not change. */
export function useMenus(openRecent: (path: string) => void) {
  const { active } = useStore(available);
  const isBehindDialog = useStore(dialogs).open > 0;
  const { appearance, exact_text } = useStore(remembered);
  const { screen, suite } = useStore(place);
  const recent = useQuery([screen, suite?.path], () => call("recent_suites")).data ?? [];
  // The system ticks and unticks a choice by itself, even where that changes nothing here.
  const [choices, setChoices] = useState(0);

  const sent = useRef(new Map<MenuName, string>());
  const sending = useRef<Promise<unknown>>(Promise.resolve());
  useEffect(() => {
    const checked = { exactText: exact_text, systemAppearance: appearance === "system", lightAppearance: appearance === "light", darkAppearance: appearance === "dark" };
    for (const [menu, entries] of menus({ active, checked, recent, isBehindDialog })) {
      const version = JSON.stringify([entries, menu === "view" && choices]);
      if (sent.current.get(menu) === version) continue;
      sent.current.set(menu, version);
      // Keys and the palette do all that a menu does. It is tried again at the next change.
      sending.current = sending.current.then(() => call("fill_menu", { menu, entries })).catch(() => sent.current.delete(menu));
    }
  });

  useEffect(
    () =>
      onShellEvent((event) => {
        if (event.kind !== "chosen") return;
        if (isChoice(event.id)) setChoices((choices) => choices + 1);
        if (event.id === "undoChange" || event.id === "redoChange") {
          if (stepInField(event.id === "undoChange" ? "undo" : "redo")) return;
        }
        if (isDialogOpen() && !isChoice(event.id)) return;
        if (event.id.startsWith(RECENT)) openRecent(event.id.slice(RECENT.length));
        else runShortcut(event.id as Shortcut);
      }),
    [openRecent],
  );
}

/** Undoes or redoes in the field or editor in focus, if that has a history of its own. */
function stepInField(direction: "undo" | "redo"): boolean {
  const field = document.activeElement;
  if (field instanceof HTMLElement && field.isContentEditable) {
    const inputType = direction === "undo" ? "historyUndo" : "historyRedo";
    return !field.dispatchEvent(new InputEvent("beforeinput", { inputType, bubbles: true, cancelable: true }));
  }
  if (!hasOwnUndo(field)) return false;
  // Nothing newer reaches a field's own history.
  document.execCommand(direction);
  return true;
}
