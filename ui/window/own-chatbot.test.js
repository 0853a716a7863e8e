import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { find, until } from "./desktop.js";
import { assertNowhere, placeSuite, scratchProfile } from "./steps.js";

const KEY = "sk-planted-0123456789";
const CASES = ["hours", "returns", "repairs"].map((name) => `  - name: ${name}\n    input: about ${name}\n    checks:\n      - contains: nine\n`);

/** A shop's own API, which carelessly repeats the key that it was sent. `broken` is a message that it refuses. */
async function shopServer(t) {
  const shop = { heard: [], broken: "about repairs" };
  const server = createServer(async (request, response) => {
    const [{ question }, key] = [await json(request), request.headers.authorization];
    shop.heard.push({ question, key });
    const answer = question === "about returns" ? "No returns." : "We open at nine.";
    const [status, body] = question === shop.broken ? [400, { error: "the workshop is closed" }] : [200, { debug: key, data: { answer } }];
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return Object.assign(shop, { host: `127.0.0.1:${server.address().port}` });
}

test("a curl command becomes a chatbot that is tried, allowed, run under a cap, and run again", async (t) => {
  const shop = await shopServer(t);
  // With the variable already set, the import leaves the keychain of whoever runs this alone.
  const { home, launch } = scratchProfile(t, { CHATBOT_AUTHORIZATION: KEY });
  const path = placeSuite(home, `name: Shop\ntarget: local:smollm2-135m\nconcurrency: 1\ncases:\n${CASES.join("")}`);
  const desktop = await launch();
  const [trying, summary] = [find.region("Trying the chatbot"), find.region("Summary")];

  await desktop.press("Shop");
  await desktop.press("An HTTP API");
  await desktop.press("Paste a curl command");
  await desktop.type("The command", `curl http://${shop.host}/chat -H 'Authorization: Bearer ${KEY}' --json '{"question": "hi"}'`);
  await desktop.press("Fill in the form");
  await desktop.see("are read from CHATBOT_AUTHORIZATION");

  await desktop.press("Try it", trying);
  await desktop.see("Send the secret in CHATBOT_AUTHORIZATION to 127.0.0.1", find.dialog);
  await desktop.press("Cancel", find.dialog);
  assert.deepEqual(shop.heard, []);
  await desktop.press("Try it", trying);
  await desktop.press("Allow", find.dialog);
  await desktop.see("Status 200", trying);
  assert.deepEqual(shop.heard, [{ question: "Hello", key: `Bearer ${KEY}` }]);
  assert.ok(!(await desktop.text("//body")).includes(KEY));
  await desktop.press("We open at nine.", trying);
  await until("the reply's path", () => readFileSync(path, "utf8").includes("$.data.answer"));

  await desktop.press("Run this suite");
  await desktop.see("3 conversations");
  await desktop.press("Caps and cases");
  await desktop.type("Pause after this many calls", "1");
  await desktop.press("Start");
  await desktop.see("Paused, with 2 conversations to go");
  assert.equal(shop.heard.length, 2);
  await desktop.press("Resume");
  await desktop.see("1 of 2 passed", summary);
  await desktop.click(find.button("1 error"));
  await desktop.see("the workshop is closed");
  shop.broken = undefined;
  await desktop.press("Retry errors");
  await desktop.see("2 of 3 passed", summary);
  await desktop.press("Ledger");
  await desktop.see(shop.host, find.region("Hosts contacted"));

  await desktop.press("Run the failures again");
  await desktop.see("1 conversation");
  await desktop.press("Start");
  await desktop.see("0 of 1 passed", summary);
  assert.equal(shop.heard.at(-1).question, "about returns");
  assertNowhere(home, KEY);
});
