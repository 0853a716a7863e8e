import { render, screen, waitFor, within } from "@testing-library/react";
import userEvent from "@testing-library/user-event";
import { expect, test, vi } from "vitest";
import { Frame } from "../Frame";
import { go } from "../navigation";
import { type Answers, answerWith, refuse } from "../testing/backend";

async function openSettings(answers: Answers) {
  await answerWith({ storage: () => ({ folder: "/data", runs: 0, bytes: 0, automatic_backups: [], damaged_copies: [] }), cache_size: () => ({ entries: 0, bytes: 0 }), prices: () => [], ...answers });
  go.screen("settings");
  render(<Frame />);
}

async function switchOffline() {
  const box = screen.getByLabelText<HTMLInputElement>("Offline mode");
  await waitFor(() => expect(box.disabled).toBe(false));
  await userEvent.click(box);
  return box;
}

test("offline mode shows beside every screen once it is on", async () => {
  let offline = false;
  await openSettings({ is_offline: () => offline, set_offline: ({ on }) => ((offline = on), null) });
  expect(screen.queryByRole("button", { name: "Offline" })).toBeNull();
  await switchOffline();
  await within(screen.getByLabelText("Screens")).findByRole("button", { name: "Offline" });
});

test("offline mode that could not be saved does not look on", async () => {
  await openSettings({ set_offline: () => refuse("storage", "the disk is full") });
  const box = await switchOffline();
  await screen.findByText("the disk is full");
  expect(box.checked).toBe(false);
});

test("the cache shows its size, and is cleared only after a question", async () => {
  let entries = 1200;
  await openSettings({ cache_size: () => ({ entries, bytes: 3e6 }), clear_cache: () => ((entries = 0), null) });
  await screen.findByText("1,200 saved calls, 3 MB");
  await userEvent.click(screen.getByRole("button", { name: "Clear" }));
  expect(entries).toBe(1200);
  await userEvent.click(within(screen.getByRole("dialog")).getByRole("button", { name: "Clear" }));
  await screen.findByText("The cache is empty");
});

test("any price can be edited, and only the user's own can be removed", async () => {
  const set_price = vi.fn(() => null);
  const prices = () => [{ model: "openai:big", input: 2, output: 8, built_in: true }, { model: "openai:mine", input: 1, output: 1, built_in: false }];
  await openSettings({ prices, set_price });
  await userEvent.click(await screen.findByRole("button", { name: "Remove your price for openai:mine" }));
  expect(screen.queryByRole("button", { name: "Remove your price for openai:big" })).toBeNull();
  await userEvent.click(screen.getByRole("button", { name: "Edit the price of openai:big" }));
  await userEvent.type(screen.getByLabelText("Input"), ".5{Enter}");
  await waitFor(() => expect(set_price.mock.calls).toEqual([[{ model: "openai:mine", price: null }], [{ model: "openai:big", price: [2.5, 8] }]]));
});
