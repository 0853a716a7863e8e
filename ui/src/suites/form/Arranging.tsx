import { ArrowDown, ArrowUp, Copy } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useId, useState } from "react";
import { IconButton } from "../../parts/Button";
import { type Change, duplicateItem, moveItem, type Path } from "../document";
import { useForm } from "./context";

type Action = "up" | "down" | "duplicate";

const KEYS: Record<string, Action> = { ArrowUp: "up", ArrowDown: "down" };

interface Options {
  /** The indices of the items on screen. An item moves past its neighbour among these. */
  shown: number[];
  /** What an item is called while it has no name, if its copy should have one all the same. */
  unnamed?: (index: number) => string;
  onMoved?: (from: number, to: number) => void;
  onDuplicated?: (copy: number) => void;
}

/** Moves and duplicates the items of a list. The focus follows the item, so that a key can be pressed again. */
export function useArranging(list: Path, { shown, unnamed, onMoved, onDuplicated }: Options) {
  const form = useForm();
  const prefix = useId();
  const idOf = (index: number, action: Action) => `${prefix}-${index}-${action}`;
  const [busy, setBusy] = useState(false);
  const [focus, setFocus] = useState<{ id: string }>();
  useEffect(() => {
    if (focus) document.getElementById(focus.id)?.focus();
  }, [focus]);

  const ends = { up: shown[0], down: shown.at(-1) };
  const act = async (index: number, action: Action) => {
    const to = action === "duplicate" ? index + 1 : shown[shown.indexOf(index) + (action === "up" ? -1 : 1)];
    // Until a change lands, an index may be that of another item.
    if (busy || to === undefined) return;
    const change: Change = action === "duplicate" ? duplicateItem(list, index, unnamed?.(index)) : moveItem(list, index, to);
    setBusy(true);
    const isMade = await form.change(change);
    setBusy(false);
    if (!isMade) return;
    if (action === "duplicate") onDuplicated?.(to);
    else onMoved?.(index, to);
    setFocus({ id: idOf(to, action) });
  };

  return {
    /** For the element that holds an item. In a list within a list, the inner item takes the keys. */
    onKeyDown: (index: number) => (event: KeyboardEvent) => {
      const action = KEYS[event.key];
      // Alt+↓ opens a drop-down list.
      if (!action || !event.altKey || event.defaultPrevented || (event.target as Element).closest("select, dialog")) return;
      event.preventDefault();
      void act(index, action);
    },
    buttons: (index: number, name: string): ReactNode => {
      // A button that was truly disabled would drop the focus as its item reached an end.
      const button = (action: Action) => ({ id: idOf(index, action), "aria-disabled": action !== "duplicate" && ends[action] === index, onClick: () => void act(index, action) });
      return (
        <>
          {shown.length > 1 && <IconButton icon={ArrowUp} label={`Move ${name} up`} aria-keyshortcuts="Alt+ArrowUp" {...button("up")} />}
          {shown.length > 1 && <IconButton icon={ArrowDown} label={`Move ${name} down`} aria-keyshortcuts="Alt+ArrowDown" {...button("down")} />}
          <IconButton icon={Copy} label={`Duplicate ${name}`} {...button("duplicate")} />
        </>
      );
    },
  };
}
