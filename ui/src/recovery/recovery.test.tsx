import { fireEvent, render, screen, within } from "@testing-library/react";
import { expect, test, vi } from "vitest";
import { call } from "../backend/bridge";
import type { DataFile, FileFault, Remedy } from "../backend/types";
import { useQuery } from "../backend/useQuery";
import { Branches } from "../branching/Branches";
import { place } from "../navigation";
import { Boundary } from "../parts/Boundary";
import { Loaded } from "../parts/Placeholder";
import { useStore } from "../store";
import { type Answers, answerWith, refuse } from "../testing/backend";
import { Recoverable } from "./Recoverable";

const damaged = (file: DataFile): FileFault => ({ file, kind: "damaged", message: `${file} is damaged (garbage)` });
const BACKUP = { path: "/data/rehearsal.v5.backup", bytes: 2e6, made_at: "2026-01-02T03:04:05Z", has_settings: false };
const press = async (name: string, scope = document.body) => fireEvent.click(await within(scope).findByRole("button", { name }));

function Window() {
  const opening = useQuery([], () => call("is_offline"));
  const size = useQuery([], () => call("cache_size"));
  return <Recoverable opening={opening}><Loaded query={size} what="the cache">{() => <p>At work</p>}</Loaded></Recoverable>;
}

/** Each recovery cures its own file. Returns the remedies that were asked for. */
async function open(faults: FileFault[], own: Answers = {}) {
  const asked: [DataFile, Remedy][] = [];
  await answerWith({
    is_offline: () => (faults.length > 0 ? refuse("storage", "it does not open") : true),
    cache_size: () => ({ entries: 0, bytes: 0 }),
    diagnose: () => ({ faults, backups: [BACKUP] }),
    check_backup: ({ path }) => ({ path, runs: 4, suite_files: 0, taught_judges: 0 }),
    recover: ({ file, remedy }) => {
      asked.push([file, remedy]);
      faults = faults.filter((fault) => fault.file !== file);
      return [{ file, set_aside: `/data/${file}.damaged-1`, summary: "Done.", salvage: null }];
    },
    ...own,
  });
  render(<Window />);
  return asked;
}

test("each damaged file is recovered in its own way, and only then does the app go on", async () => {
  const asked = await open([damaged("database"), damaged("settings")]);
  const settings = await screen.findByRole("region", { name: "The settings are damaged" });
  expect(within(settings).queryByText(/Automatic backup/)).toBeNull();
  await press(`Restore ${BACKUP.path}`);
  await screen.findByText(/is sound, and holds 4 runs/);
  await press("Restore", screen.getByRole("dialog"));
  await screen.findByText(/kept as \/data\/database.damaged-1/);
  const salvage = await screen.findByRole("button", { name: "Salvage" });
  expect(screen.queryByRole("button", { name: "Continue" })).toBeNull();
  fireEvent.click(salvage);
  await press("Continue");
  await screen.findByText("At work");
  expect(asked).toEqual([["database", { kind: "restore", backup: BACKUP.path }], ["settings", { kind: "salvage" }]]);
});

test("a salvage that fails leaves the other ways, and starting afresh asks first", async () => {
  const recover = vi.fn(() => refuse("storage", "no run can be read"));
  await open([damaged("database")], { recover });
  await press("Salvage");
  await screen.findByText("no run can be read");
  await press("Start afresh");
  await screen.findByRole("dialog", { name: "Start afresh?" });
  expect(recover).toHaveBeenCalledTimes(1);
});

test("a newer database is offered no remedy", async () => {
  await open([{ file: "database", kind: "newer", message: "upgrade to open it" }]);
  await screen.findByText("upgrade to open it");
  expect(screen.getAllByRole("button").map((button) => button.textContent)).toEqual(["Check again"]);
});

test("damage that only a later query finds leads to the same screen", async () => {
  const cache_size = () => Promise.reject(Object.assign(new Error("malformed"), { code: "storage", diagnostics: [], damaged: "database" }));
  await open([damaged("database")], { is_offline: () => false, cache_size });
  await screen.findByText("Could not load the cache");
  await press("Recover");
  await screen.findByRole("button", { name: "Salvage" });
  await press("Not now");
  await screen.findByText("Could not load the cache");
});

test("a failure that nothing waited for is shown", async () => {
  await open([]);
  await screen.findByText("At work");
  fireEvent(window, Object.assign(new Event("unhandledrejection"), { reason: "the dialog would not open" }));
  expect((await screen.findByRole("alert")).textContent).toContain("the dialog would not open");
});

test("a side query that fails does not look empty", async () => {
  await answerWith({ branches_of: () => refuse("storage", "the disk is gone") });
  render(<Branches id="a" />);
  await screen.findByText(/Could not load the branches: the disk is gone/);
});

test("a fetch that throws at once does not spin for ever", async () => {
  const Thrower = () => <Loaded query={useQuery([], () => { throw new Error("no promise"); })} what="it">{() => null}</Loaded>;
  render(<Thrower />);
  await screen.findByText("no promise");
});

test("there is a way back from a run that cannot be drawn", async () => {
  const Review = () => {
    if (useStore(place).reviewed) throw new Error("unreadable run");
    return <p>All runs</p>;
  };
  place.update({ screen: "review", reviewed: "a" });
  render(<Boundary><Review /></Boundary>, { onCaughtError: () => undefined });
  await screen.findByText("unreadable run");
  await press("Go back");
  await screen.findByText("All runs");
});
