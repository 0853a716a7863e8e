import { emit } from "@tauri-apps/api/event";
import { act, render, screen, waitFor } from "@testing-library/react";
import userEvent from "@testing-library/user-event";
import { expect, test, vi } from "vitest";
import type { MenuEntry, ShellEvent } from "../backend/types";
import { Splitter } from "../parts/Splitter";
import { type Answers, answerWith } from "../testing/backend";
import { Habits } from "./Habits";
import { menus } from "./menus";
import { FORGOTTEN, recall, remembered } from "./remembered";

async function start(answers: Answers = {}) {
  await answerWith({ recent_suites: () => [], fill_menu: () => null, take_named_suite: () => null, jobs_at_stake: () => [], ...answers });
  render(<Habits />);
}

const tell = (event: ShellEvent) => act(() => emit("shell", event));

function actions(entries: MenuEntry[]): { id: string; label: string; keys: string | null; enabled?: boolean }[] {
  return entries.flatMap((entry) => (entry.kind === "submenu" ? actions(entry.entries) : entry.kind === "system" ? [] : [entry]));
}

test("every system's menus hold the same actions, each once, and take no key that types", () => {
  const on = (isMac: boolean) => actions(menus({ active: [], checked: {}, recent: [] }, isMac).flatMap(([, entries]) => entries));
  const [mac, others] = [on(true), on(false)];
  const ids = mac.map(({ id }) => id).sort();
  expect(others.map(({ id }) => id).sort()).toEqual(ids);
  expect([...new Set(ids)]).toEqual(ids);
  const keys = mac.flatMap(({ keys }) => keys ?? []);
  expect([...new Set(keys)]).toEqual(keys);
  expect(mac.find(({ id }) => id === "help")?.keys).toBeNull();
  expect(mac.find(({ id }) => id === "redoChange")?.keys).toBe("CmdOrCtrl+Shift+z");
});

test("recent suites take one short line each, and namesakes show their paths", () => {
  const recent = [{ name: "Shop", path: "/a.yaml" }, { name: "Shop", path: "/b.yaml" }, { name: `Two\nlines\0${"🚲".repeat(80)}`, path: "/c.yaml" }];
  const labels = actions(menus({ active: [], checked: {}, recent }).flatMap(([, entries]) => entries)).filter(({ id }) => id.startsWith("recent:")).map(({ label }) => label);
  expect(labels).toEqual(["Shop (/a.yaml)", "Shop (/b.yaml)", `Two lines ${"🚲".repeat(50)}…`]);
});

test("choosing the appearance that is already ticked ticks it again", async () => {
  const filled = vi.fn<(menu: string) => null>(() => null);
  await start({ fill_menu: ({ menu }) => filled(menu) });
  await waitFor(() => expect(filled).toHaveBeenCalledWith("help"));
  await tell({ kind: "chosen", id: "darkAppearance" });
  expect(remembered.state.appearance).toBe("dark");
  await act(() => new Promise((done) => setTimeout(done)));
  filled.mockClear();
  await tell({ kind: "chosen", id: "darkAppearance" });
  await waitFor(() => expect(filled.mock.calls).toEqual([["view"]]));
});

test("behind a dialog, the menus offer only what still works", async () => {
  const filled = new Map<string, MenuEntry[]>();
  const offered = () => actions([...filled.values()].flat()).filter(({ enabled }) => enabled !== false).map(({ id }) => id);
  await start({
    recent_suites: () => [{ name: "Shop", path: "/a.yaml" }],
    third_party_notices: () => null,
    fill_menu: ({ menu, entries }) => {
      filled.set(menu, entries);
      return null;
    },
  });
  const isAllOffered = () => expect(offered()).toEqual(expect.arrayContaining(["newSuite", "recent:/a.yaml", "about"]));
  await waitFor(isAllOffered);
  await tell({ kind: "chosen", id: "licences" });
  await waitFor(() => expect(offered()).toEqual(["quit", "undoChange", "redoChange", "exactText", "systemAppearance", "lightAppearance", "darkAppearance"]));
  await tell({ kind: "chosen", id: "darkAppearance" });
  expect(remembered.state.appearance).toBe("dark");
  await userEvent.click(screen.getByRole("button", { name: "Close" }));
  await waitFor(isAllOffered);
});

test.each([["MIT <b>text</b>", /MIT <b>text/], [null, /scripts\/notices/]])("the licences show as text, or say how to get them", async (notices, shown) => {
  await start({ third_party_notices: () => notices });
  await tell({ kind: "chosen", id: "licences" });
  await screen.findByText(shown);
});

test("closing says what becomes of each kind of job, and quits only when told to", async () => {
  const quit = vi.fn(() => null);
  await start({ quit, jobs_at_stake: () => [{ kind: "hunt", id: "h1" }, { kind: "hunt", id: "h2" }, { kind: "teaching", name: "ours" }] });
  await tell({ kind: "closing" });
  await screen.findByText(/A hunt is in progress/);
  screen.getByText(/A judge is being taught/);
  expect(quit).not.toHaveBeenCalled();
  await userEvent.click(screen.getByRole("button", { name: "Stop and quit" }));
  expect(quit).toHaveBeenCalledOnce();
});

test("a pane at the right grows leftwards, within its limits, and Enter restores it", async () => {
  const { container } = render(<Splitter pane="verdicts" />);
  await userEvent.tab();
  for (const [keys, width] of [["{ArrowLeft}", 30], ["{End}{ArrowLeft}", 40], ["{Home}{ArrowRight}", 20], ["{Enter}", 28]] as const) {
    await userEvent.keyboard(keys);
    expect(screen.getByRole("separator", { name: "Resize the verdicts" }).getAttribute("aria-valuenow")).toBe(String(width));
    expect(container.style.getPropertyValue("--right-pane")).toBe(`${width}%`);
  }
});

test("the choice of exact text is taken over from the webview's storage, once", async () => {
  const remember = vi.fn(() => null);
  await answerWith({ recall: () => FORGOTTEN, remember });
  localStorage.setItem("exact-replies", "true");
  await recall();
  await waitFor(() => expect(remember).toHaveBeenCalledWith({ state: { ...FORGOTTEN, exact_text: true } }));
  await recall();
  expect(remembered.state.exact_text).toBe(false);
});
