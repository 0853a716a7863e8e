import assert from "node:assert/strict";
import { test } from "node:test";
import { find } from "./desktop.js";
import { scriptedServer } from "./scripted-server.js";
import { assertNowhere, goTo, placeSuite, scratchProfile, startRun } from "./steps.js";

test("a conversation is found and deleted, and then everything is", async (t) => {
  const server = await scriptedServer({ bot: (messages) => (messages.at(-1).content === "hi" ? "Hello there, wombat." : "환불은 안 됩니다, quokka.") });
  t.after(server.close);
  const { home, launch } = scratchProfile(t);
  placeSuite(home, `name: Shop\ntarget: { model: openai:bot, base_url: "${server.url}" }\nchecks: [{ contains: Hello }]\ncases: [{ name: greeting, input: hi }, { name: refund, input: money }]\n`);
  const desktop = await launch();
  await startRun(desktop, "Shop");
  await desktop.see("1 of 2 passed", find.region("Summary"));

  await goTo(desktop, "Search");
  await desktop.type("Words to find", "Quokka");
  await desktop.see("환불은 안 됩니다", find.region("Transcript"));
  assert.equal(await desktop.text("//mark"), "quokka");
  await desktop.press("Delete this conversation");
  await desktop.press("Delete", find.dialog);
  await desktop.see("No conversation matches");
  await goTo(desktop, "Review");
  await desktop.see("100%", find.region("Runs"));
  assertNowhere(home, "quokka");

  await goTo(desktop, "Settings");
  await desktop.press("Delete everything");
  await desktop.click(find.field("I know that this cannot be undone"));
  await desktop.press("Delete everything", find.dialog);
  await desktop.see("Deleted 1 run and the cache.");
  assertNowhere(home, "wombat");
});
