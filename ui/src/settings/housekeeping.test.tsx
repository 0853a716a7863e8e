import { render, screen, waitFor, within } from "@testing-library/react";
import userEvent from "@testing-library/user-event";
import { expect, test, vi } from "vitest";
import { type Answers, answerWith, refuse } from "../testing/backend";
import { Housekeeping } from "./Housekeeping";

const BACKUP = { path: "/old.zip", runs: 2, suite_files: 1, taught_judges: 0 };

async function press(name: string, answers: Answers) {
  const dialogs = { "plugin:dialog|open": () => BACKUP.path, "plugin:dialog|save": () => BACKUP.path };
  const storage = () => ({ folder: "/data", runs: 3, bytes: 2e6, automatic_backups: ["/data/rehearsal.v5.backup"], damaged_copies: [] });
  await answerWith({ ...dialogs, storage, ...answers });
  render(<Housekeeping onRestored={() => undefined} />);
  await userEvent.click(await screen.findByRole("button", { name }));
}

test("a backup says what it holds", async () => {
  await press("Back up", { back_up: () => BACKUP });
  await screen.findByText("Backed up 2 runs, 1 suite file and 0 taught judges to /old.zip.");
});

test("a backup is checked, and restored only after a question", async () => {
  const restore = vi.fn(() => ({ ...BACKUP, replaced: "/data/before.zip", warnings: [] }));
  await press("Restore", { check_backup: () => BACKUP, restore });
  const dialog = await screen.findByRole("dialog");
  expect(restore).not.toHaveBeenCalled();
  await userEvent.click(within(dialog).getByRole("button", { name: "Restore" }));
  await screen.findByText(/What was there before is in \/data\/before.zip/);
});

test("a damaged backup is never offered", async () => {
  await press("Restore", { check_backup: () => refuse("bad_input", "it is damaged") });
  await screen.findByText("it is damaged");
  expect(screen.queryByRole("dialog")).toBeNull();
});

test("deleting everything names the automatic backups, and needs a tick", async () => {
  await press("Delete everything", { delete_everything: () => 3 });
  const dialog = within(screen.getByRole("dialog"));
  await dialog.findByText(/rehearsal.v5.backup/);
  const confirm = dialog.getByRole<HTMLButtonElement>("button", { name: "Delete everything" });
  expect(confirm.disabled).toBe(true);
  await userEvent.click(dialog.getByRole("checkbox"));
  await userEvent.click(confirm);
  await screen.findByText("Deleted 3 runs and the cache.");
});

test("damaged files that were set aside are named, and deleted after a question", async () => {
  const damaged = ["/data/rehearsal.damaged-1.db"];
  const storage = () => ({ folder: "/data", runs: 0, bytes: 2e6, automatic_backups: [], damaged_copies: [...damaged] });
  await press("Delete damaged files", { storage, delete_damaged_copies: () => damaged.splice(0) });
  const dialog = within(screen.getByRole("dialog"));
  dialog.getByText("/data/rehearsal.damaged-1.db");
  expect(damaged).toHaveLength(1);
  await userEvent.click(dialog.getByRole("button", { name: "Delete" }));
  await waitFor(() => expect(screen.queryByText("1 damaged file set aside")).toBeNull());
});
