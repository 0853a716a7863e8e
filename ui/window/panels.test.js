import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { find, KEYS, until } from "./desktop.js";
import { scriptedServer } from "./scripted-server.js";
import { goTo, placeSuite, scratchProfile, startRun } from "./steps.js";

test("a panel is made in the form and outvotes a member, then a cascade hands on to that member", async (t) => {
  let replies = 0;
  const voting = (pass) => () => JSON.stringify({ reason: pass ? "It is kind." : "It is curt.", pass });
  const server = await scriptedServer({ bot: () => `Hello ${++replies}.`, kind: voting(true), mild: voting(true), picky: voting(false) });
  t.after(server.close);
  const { home, launch } = scratchProfile(t);
  const at = (name) => `{ model: openai:${name}, base_url: "${server.url}" }`;
  const path = placeSuite(home, `name: Shop\ntarget: ${at("bot")}\njudge: ${at("kind")}\ncases: [{ name: greeting, input: hi, criteria: [The assistant is kind.] }]\n`);
  const connection = (name) => ({ name, model: `openai:${name}`, base_url: server.url, api_key_env: null, key_in_keychain: false, host: "127.0.0.1", loopback: true });
  writeFileSync(join(home, "settings.json"), JSON.stringify({ recent_suites: [path], connections: ["kind", "mild", "picky"].map(connection) }));
  const desktop = await launch();

  await desktop.press("Shop");
  await desktop.choose("Who judges", "A panel");
  for (const [number, name] of [[2, "mild"], [3, "picky"]]) {
    await desktop.press("Add a judge");
    await desktop.choose(`Judge ${number}`, name);
  }
  await until("the panel in the file", () => /panel:.*kind.*mild.*picky/s.test(readFileSync(path, "utf8")));
  await startRun(desktop, "Shop");
  await desktop.see("1 of 1 passed", find.region("Summary"));
  await desktop.see("The panel voted 2 for a pass and 1 for a fail.", find.region("Verdicts"));

  await goTo(desktop, "Review");
  await desktop.click(`${find.region("Runs")}//button`);
  await desktop.press("Judge again");
  await desktop.press("A cascade", find.dialog);
  await desktop.choose("First judge", "smollm2-135m");
  await desktop.choose("Hands on to", "picky");
  await desktop.type("Unsure from", KEYS.backspace.repeat(2));
  await desktop.type("Unsure up to", `${KEYS.backspace.repeat(3)}1`);
  await desktop.see("is unsure or gives no verdict", find.dialog);
  await desktop.press("Start judging");
  await desktop.see("0 of 1 passed", find.region("Summary"));
  await desktop.press("Results");
  await desktop.see("handed on 1 of 1 check.");
  assert.equal(replies, 1);
});
