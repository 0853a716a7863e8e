import { render, screen } from "@testing-library/react";
import userEvent from "@testing-library/user-event";
import { expect, test } from "vitest";
import type { Checkup as Findings } from "../backend/types";
import { answerWith } from "../testing/backend";
import { Checkup } from "./Checkup";

const SOUND: Findings = {
  version: "0.1.0", system: "linux x86_64", machine: null, models: [], runs: 3, offline: false, connections: [], problems: [],
  models_folder: { path: "/models", bytes: 0, free_bytes: null },
  data_folder: { path: "/data", bytes: 2e6, free_bytes: 5e9 },
  database: { path: "/data/rehearsal.db", state: "sound" },
  settings: { path: "/data/settings.json", state: "absent" },
};

async function check(check_up: (input: { connect: boolean }) => Findings) {
  await answerWith({ check_up });
  render(<Checkup />);
  await userEvent.click(screen.getByRole("button", { name: "Check" }));
}

test("a problem is shown in place of the all-clear", async () => {
  await check(() => ({ ...SOUND, runs: null, database: { ...SOUND.database, state: "unusable" }, problems: ["it is damaged; restore it"] }));
  expect((await screen.findByRole("alert")).textContent).toBe("it is damaged; restore it");
  screen.getByText("Cannot be used");
  screen.getByText("/data (2 MB, 5.0 GB free)");
  expect(screen.queryByText("No problems found.")).toBeNull();
});

test("servers are tried only on request", async () => {
  await check(({ connect }) => ({ ...SOUND, connections: [{ name: "Shop", model: "openai:bot", host: "shop.test", key: "present", key_source: "SHOP_KEY", answered: connect || null }] }));
  await screen.findByText("Shop: openai:bot at shop.test, key in SHOP_KEY, not tried");
  await userEvent.click(screen.getByRole("button", { name: "Try the connections" }));
  await screen.findByText("Shop: openai:bot at shop.test, key in SHOP_KEY, answers");
});
