// Drives the real window through WebKitWebDriver. It needs a display, such as the one xvfb-run gives.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const TARGET = process.env.CARGO_TARGET_DIR ?? resolve(import.meta.dirname, "../../target");
export const BINARY = resolve(process.env.REHEARSAL_DESKTOP ?? join(TARGET, "debug/rehearsal-desktop"));
export const COMMAND_LINE = resolve(process.env.REHEARSAL_COMMAND_LINE ?? join(TARGET, "debug/rehearsal"));

/** Waits are long because they only ever cost time when something is broken or the machine is busy. */
const PATIENCE_MS = Number(process.env.REHEARSAL_PATIENCE_MS ?? 180_000);

export const KEYS = { backspace: "\uE003", tab: "\uE004", escape: "\uE00C", enter: "\uE007", left: "\uE012", end: "\uE010", control: "\uE009", alt: "\uE00A", down: "\uE015" };

/** Repeats `attempt` until it returns something truthy without throwing. */
export async function until(what, attempt, patience = PATIENCE_MS) {
  const deadline = Date.now() + patience;
  for (let cause; ; await sleep(100)) {
    try {
      const result = await attempt();
      if (result) return result;
    } catch (error) {
      cause = error;
    }
    if (Date.now() > deadline) throw new Error(`gave up waiting for ${what}`, { cause });
  }
}

/** Finds elements as a person would: by what they say. `within` is an XPath that narrows the search. */
export const find = {
  button: (name, within = "") =>
    `${within}//button[not(@disabled)][normalize-space()=${quote(name)} or @aria-label=${quote(name)} or .//*[normalize-space()=${quote(name)}]]`,
  field: (label, within = "") =>
    `${within}//*[@aria-label=${quote(label)} or @id=//label[normalize-space()=${quote(label)}]/@for] | ${within}//label[normalize-space()=${quote(label)}]//input`,
  region: (name) => `//*[@aria-label=${quote(name)}]`,
  dialog: "//dialog",
};

export class Desktop {
  #driver;
  #url;

  /** Opens the app with `home` as its data folder. `env` adds to its environment. */
  static async launch(home, env = {}) {
    if (!existsSync(BINARY)) throw new Error(`${BINARY} is missing; build it, or set REHEARSAL_DESKTOP`);
    const port = await freePort();
    const desktop = new Desktop();
    desktop.#url = `http://127.0.0.1:${port}`;
    desktop.#driver = spawn("WebKitWebDriver", ["--host=127.0.0.1", `--port=${port}`], {
      env: { ...process.env, TAURI_WEBVIEW_AUTOMATION: "true", GSETTINGS_BACKEND: "memory", REHEARSAL_HOME: home, ...env },
      stdio: "ignore",
      // Its own process group, so that closing ends the app and its worker too.
      detached: true,
    });
    await once(desktop.#driver, "spawn");
    try {
      await until("the driver", () => desktop.#send("GET", "/status"));
      const capabilities = { alwaysMatch: { "webkitgtk:browserOptions": { binary: BINARY, args: [] } } };
      const { sessionId } = await desktop.#send("POST", "/session", { capabilities });
      desktop.#url += `/session/${sessionId}`;
      return desktop;
    } catch (error) {
      await desktop.close();
      throw error;
    }
  }

  /** The process at the root of the app's process tree. */
  get pid() {
    return this.#driver.pid;
  }

  async close() {
    if (this.#driver.exitCode !== null || this.#driver.signalCode !== null) return;
    const exited = once(this.#driver, "exit");
    process.kill(-this.#driver.pid, "SIGKILL");
    await exited;
  }

  click(xpath) {
    return this.#with(xpath, async (element) => {
      await this.run("arguments[0].scrollIntoView({ block: 'nearest' })", element);
      await this.#act(element, "click");
    });
  }

  press(name, within) {
    return this.click(find.button(name, within));
  }

  /** Gives a button the focus, and returns it. */
  focus(name, within) {
    const script = "arguments[0].focus(); return document.activeElement === arguments[0] && arguments[0]";
    return until(`the focus on ${name}`, async () => this.run(script, await this.#element(find.button(name, within))));
  }

  /** Types at the end of a field, key by key. */
  type(label, text, within) {
    return this.#with(find.field(label, within), (element) => this.#act(element, "value", { text }));
  }

  choose(label, option, within) {
    return this.click(`(${find.field(label, within)})//option[contains(., ${quote(option)})]`);
  }

  /** Presses keys together, wherever the focus is. */
  keys(...keys) {
    const actions = [...keys.map((value) => ({ type: "keyDown", value })), ...keys.toReversed().map((value) => ({ type: "keyUp", value }))];
    return this.#send("POST", "/actions", { actions: [{ type: "key", id: "keyboard", actions }] });
  }

  /** Tells the page of a drop as Tauri does, through the listeners that it keeps in the page. */
  drop(paths) {
    const script = `const [payload] = arguments, event = "tauri://drag-drop";
      const listeners = window.__internal_unstable_listeners_object_id__[event];
      for (const id of Object.getOwnPropertyNames(listeners)) window.__TAURI_INTERNALS__.runCallback(listeners[id].handlerId, { event, id, payload });`;
    return this.run(script, { paths, position: { x: 300, y: 300 } });
  }

  /** Waits until the text is on screen. */
  async see(text, within = "//body", patience = PATIENCE_MS) {
    try {
      await until(`"${text}"`, async () => (await this.text(within)).includes(text), patience);
    } catch (error) {
      throw new Error(`${error.message}; the window says:\n${await this.text("//body")}`, { cause: error });
    }
  }

  async text(xpath) {
    return this.run("return arguments[0].innerText", await this.#element(xpath));
  }

  run(script, ...args) {
    return this.#send("POST", "/execute/sync", { script, args });
  }

  async screenshot(path) {
    const painted = "document.fonts.ready.then(() => requestAnimationFrame(() => requestAnimationFrame(arguments[0])))";
    await this.#send("POST", "/execute/async", { script: painted, args: [] });
    // With compositing off, the driver waits for a paint, which a still page never does. The root's colour is hidden by the body's.
    const repainting = await this.run(`let shade = 0; return setInterval(() => (document.documentElement.style.background = "rgb(0 0 " + (shade ^= 1) + ")"), 50)`);
    writeFileSync(path, Buffer.from(await this.#send("GET", "/screenshot"), "base64"));
    await this.run(`clearInterval(arguments[0]); document.documentElement.style.background = ""`, repainting);
  }

  #with(xpath, use) {
    return until(xpath, async () => {
      await use(await this.#element(xpath));
      return true;
    });
  }

  #element(xpath) {
    return this.#send("POST", "/element", { using: "xpath", value: xpath });
  }

  #act(element, action, body = {}) {
    return this.#send("POST", `/element/${Object.values(element)[0]}/${action}`, body);
  }

  async #send(method, path, body) {
    const response = await fetch(this.#url + path, { method, body: body && JSON.stringify(body) });
    const { value } = await response.json();
    if (!response.ok) throw new Error(`${value.error}: ${value.message}`);
    return value;
  }
}

function quote(text) {
  return text.includes('"') ? `'${text}'` : `"${text}"`;
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await new Promise((done) => server.close(done));
  return port;
}
