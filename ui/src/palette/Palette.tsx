import { type KeyboardEvent, useEffect, useId, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { call } from "../backend/bridge";
import { useAction } from "../backend/useAction";
import { useQuery } from "../backend/useQuery";
import { Dialog } from "../parts/Dialog";
import { Notice } from "../parts/Notice";
import { available, keyCaps } from "../shortcuts";
import { count } from "../wording";
import { type Entry, matching, runEntry, shortcutEntries, suiteEntry } from "./entries";

const RECENT_RUNS = 10;

export function Palette({ onClose }: { onClose: () => void }) {
  const [shortcuts] = useState(available.state.active);
  const suites = useQuery([], () => call("recent_suites"));
  const runs = useQuery([], () => call("runs", { offset: 0, limit: RECENT_RUNS }));
  const [typed, setTyped] = useState("");
  const [activeId, setActiveId] = useState<string>();
  const groups = matching([...shortcutEntries(shortcuts), ...(suites.data ?? []).map(suiteEntry), ...(runs.data?.items ?? []).map(runEntry)], typed);
  const entries = groups.flatMap(([, entries]) => entries);
  const active = entries.find(({ id }) => id === activeId) ?? entries[0];

  const field = useRef<HTMLInputElement>(null);
  // Later than `autoFocus`, so that the dialog has noted where the focus must return.
  useEffect(() => field.current?.focus(), []);
  const list = useId();
  const optionId = (entry: Entry) => `${list}-${entries.indexOf(entry)}`;
  const activeOption = useRef<HTMLDivElement>(null);
  useEffect(() => {
    activeOption.current?.scrollIntoView({ block: "nearest" });
  }, [active?.id]);

  const choose = useAction(async (entry: Entry) => entry.choose(() => flushSync(onClose)));
  const move = (step: number) => setActiveId(active && entries.at((entries.indexOf(active) + step) % entries.length)?.id);
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.nativeEvent.isComposing) return;
    if (event.key === "ArrowDown") move(1);
    else if (event.key === "ArrowUp") move(-1);
    else if (event.key === "Escape") onClose();
    else if (event.key !== "Enter") return;
    else if (active && !choose.busy) choose.start(active);
    event.preventDefault();
  };

  const unlisted = suites.failure ?? runs.failure;
  const nothing = suites.current && runs.current ? "Nothing matches." : "Looking…";
  return (
    <Dialog title="Command palette" onClose={onClose}>
      <input
        ref={field}
        className="input"
        role="combobox"
        aria-label="Find a command, suite or run"
        aria-autocomplete="list"
        aria-expanded={entries.length > 0}
        aria-controls={list}
        aria-activedescendant={active && optionId(active)}
        placeholder="Find a command, suite or run"
        dir="auto"
        spellCheck={false}
        value={typed}
        onChange={(event) => { setTyped(event.target.value); setActiveId(undefined); }}
        onKeyDown={onKeyDown}
      />
      {choose.failure && <Notice tone="danger">{choose.failure.message}</Notice>}
      {unlisted && <Notice tone="warning" title="Some suites or runs could not be listed">{unlisted.message}</Notice>}
      {/* A click leaves the focus in the field, where the keys work. */}
      <div id={list} className="palette scroll" role="listbox" aria-label="Commands, suites and runs" hidden={entries.length === 0} onMouseDown={(event) => event.preventDefault()}>
        {groups.map(([group, members]) => (
          <div key={group} role="group" aria-label={group}>
            <div className="eyebrow" aria-hidden>{group}</div>
            {members.map((entry) => (
              <div key={entry.id} id={optionId(entry)} ref={entry === active ? activeOption : undefined} className="row" role="option" aria-selected={entry === active} onClick={() => choose.start(entry)}>
                <span className="clip"><bdi>{entry.label}</bdi></span>
                <span className="faint clip grow">{entry.detail}</span>
                {entry.keys && keyCaps(entry.keys).map((cap) => <kbd key={cap}>{cap}</kbd>)}
              </div>
            ))}
          </div>
        ))}
      </div>
      <p className={active ? "spoken" : "soft"} role="status">{active ? count(entries.length, "match", "matches") : nothing}</p>
    </Dialog>
  );
}
