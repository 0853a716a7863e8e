// Walks through the window, and notes at each place what is wrong with it in either theme.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { COLOUR_RULES, faults, spills } from "./audit.js";
import { yaml } from "./awkward.js";
import { find, KEYS, until } from "./desktop.js";
import { xdotool } from "./native-dialog.js";
import { photograph, scratchFolder, scratchProfile } from "./steps.js";

const [USUAL, SMALLEST] = [[1280, 720], [960, 560]];

export class Tour {
  #test;
  #launch;
  #folder;
  #found = [];

  constructor(t, env) {
    const { home, launch } = scratchProfile(t, { GTK_THEME: "Adwaita", ...env });
    [this.#test, this.#launch, this.#folder, this.home] = [t, launch, scratchFolder(t), home];
  }

  /** Writes a file of the user's own. */
  file(name, text) {
    const path = join(this.#folder, name);
    writeFileSync(path, text);
    return path;
  }

  /** Lists `suites`, by their files' names, as the recent ones. */
  prepare(suites, connections = []) {
    const recent_suites = Object.entries(suites).map(([name, suite]) => this.file(name, yaml(suite).trimStart()));
    writeFileSync(join(this.home, "settings.json"), JSON.stringify({ recent_suites, connections }));
    return recent_suites;
  }

  /** Opens the app, and makes each of `legs` a test whose failure lists all its faults. */
  async walk(...legs) {
    await this.desktop?.close();
    this.desktop = await this.#launch();
    await this.desktop.see("Suites", find.region("Screens"));
    for (const leg of legs) {
      await this.#test.test(leg.name, async (t) => {
        t.after(() => this.desktop.run("document.querySelectorAll('dialog').forEach((it) => it.close())"));
        this.#found = [];
        await leg(this).catch((error) => this.#found.push(`the tour stopped: ${error.message}`));
        assert.deepEqual(this.#found, []);
      });
    }
  }

  async check(place, rules) {
    this.#note(place, [...(await faults(this.desktop, rules)), ...(await spills(this.desktop))]);
    await this.#photograph(place, "light");
    await this.desktop.run("document.documentElement.dataset.theme = 'dark'");
    this.#note(`${place}, in the dark`, await faults(this.desktop, COLOUR_RULES));
    await this.#photograph(place, "dark");
    await this.desktop.run("document.documentElement.dataset.theme = 'light'");
  }

  /** A main screen must also fit the smallest window. */
  async checkScreen(place) {
    await this.check(place);
    await this.#resize(SMALLEST);
    this.#note(`${place}, in the smallest window`, await spills(this.desktop));
    await this.#photograph(place, "small");
    await this.#resize(USUAL);
  }

  /** Checks a pane a screenful at a time, since axe measures no contrast out of sight. */
  async checkScrolling(place, selector = "main .scroll") {
    const scroll = (to) => this.desktop.run(`const pane = document.querySelector(arguments[0]), from = pane.scrollTop; pane.scrollTop = ${to}; return pane.scrollTop > from + 40`, selector);
    await scroll("0");
    await this.checkScreen(place);
    for (let page = 2; await scroll("from + pane.clientHeight - 30"); page++) await this.check(`${place} ${page}`, COLOUR_RULES);
  }

  /** Opens a dialog by keyboard, checks it once it says `ready`, and sees that Esc gives the focus back. */
  async checkDialog(button, { place = button, ready = "" } = {}) {
    const opener = await this.desktop.focus(button);
    await this.desktop.keys(KEYS.enter);
    await this.checkOpenDialog(place, ready);
    if (!(await this.desktop.run("return document.activeElement === arguments[0]", opener))) this.#note(place, ["the focus did not return to its button"]);
  }

  async checkOpenDialog(place, ready = "") {
    await this.desktop.see(ready, find.dialog);
    await this.check(place);
    if (!(await this.desktop.run("return document.activeElement.closest('dialog') !== null"))) this.#note(place, ["the focus is not in the dialog"]);
    await this.desktop.keys(KEYS.escape);
    await until(`the dialog ${place} to close`, () => this.desktop.run("return !document.querySelector('dialog')"));
  }

  /** Tabs from the first control on, and sees that each is reached and shows its focus. */
  async checkTabbing(place) {
    const controls = await this.desktop.run(`window.unreached = new Set([...document.querySelectorAll("button, input, select, textarea, summary")]
        .filter((it) => it.checkVisibility() && !it.matches(":disabled, [tabindex='-1']")));
      document.querySelector("nav button").focus();
      unreached.delete(document.activeElement);
      return document.querySelectorAll("[tabindex]").length + unreached.size`);
    const reach = `if (getComputedStyle(document.activeElement).outlineStyle !== "none") unreached.delete(document.activeElement); return unreached.size`;
    for (let presses = 0; presses < controls && (await this.desktop.run(reach)) > 0; presses++) await this.desktop.keys(KEYS.tab);
    await this.desktop.run(reach);
    this.#note(place, await this.desktop.run(`document.activeElement.blur(); return [...unreached].map((it) => "Tab skips it, or shows no ring: " + it.outerHTML.slice(0, 160))`));
  }

  /** Chooses from the command palette. */
  async command(words) {
    await this.desktop.keys(KEYS.control, "k");
    await this.desktop.type("Find a command, suite or run", words);
    await this.desktop.see(words, `${find.dialog}//*[@aria-selected="true"]`);
    await this.desktop.keys(KEYS.enter);
  }

  /** Opens every folded section within `selector`, and those inside them. */
  unfold(selector) {
    return until("all to unfold", () => this.desktop.run(`const folded = document.querySelectorAll(arguments[0] + " .fold > [aria-expanded=false]");
      folded.forEach((it) => it.click());
      return folded.length === 0`, selector));
  }

  #note(place, found) {
    this.#found.push(...found.map((fault) => `${place}: ${fault}`));
  }

  #photograph(place, variant) {
    return photograph(this.desktop, `${place} ${variant}`.toLowerCase().replace(/\W+/g, "-"));
  }

  async #resize([width, height]) {
    await xdotool("search", "--onlyvisible", "--name", "^Rehearsal$", "windowsize", `${width}`, `${height}`);
    await until(`a width of ${width}`, () => this.desktop.run(`return innerWidth === ${width}`));
  }
}
