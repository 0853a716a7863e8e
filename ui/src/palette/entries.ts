import type { RecentSuite, RunView } from "../backend/types";
import { go, openSuite } from "../navigation";
import { runShortcut, type Shortcut, SHORTCUTS } from "../shortcuts";
import { moment } from "../wording";

export interface Entry {
  id: string;
  group: string;
  label: string;
  detail?: string;
  keys?: string;
  /** `close` puts the palette away. An entry that can fail calls it only on success. */
  choose: (close: () => void) => void | Promise<void>;
}

export function shortcutEntries(active: Shortcut[]): Entry[] {
  return active.filter((name) => name !== "palette").map((name) => {
    const { group, label, keys } = SHORTCUTS[name];
    const choose = (close: () => void) => {
      // Closing gives the focus back, which must not undo a shortcut that moves it.
      close();
      runShortcut(name);
    };
    return { id: name, group: group === "Anywhere" ? group : "On this screen", label, keys: keys[0], choose };
  });
}

export function suiteEntry({ name, path }: RecentSuite): Entry {
  return { id: `suite ${path}`, group: "Recent suites", label: name, detail: path, choose: (close) => openSuite(path).then(close) };
}

/** It gives no pass rate, because its reader may be labelling blind. */
export function runEntry({ id, name, started_at }: RunView): Entry {
  const choose = (close: () => void) => {
    close();
    go.review(id);
  };
  return { id: `run ${id}`, group: "Recent runs", label: name, detail: `${moment(started_at)} · ${id}`, choose };
}

/** The entries that hold every typed word, by group. Groups with a label that matches come before those that match only by a path or the like. */
export function matching(entries: Entry[], typed: string): [group: string, entries: Entry[]][] {
  const words = fold(typed).split(/\s+/);
  const holdsWords = (text: string) => words.every((word) => fold(text).includes(word));
  const byLabel = entries.filter(({ label }) => holdsWords(label));
  const byRest = entries.filter(({ label, group, detail = "" }) => !holdsWords(label) && holdsWords(`${label} ${group} ${detail}`));
  const found = [...byLabel, ...byRest];
  return [...new Set(found.map(({ group }) => group))].map((group) => [group, found.filter((entry) => entry.group === group)]);
}

/** Letter case and accents make no difference. */
function fold(text: string): string {
  return text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
}
