import { call } from "../backend/bridge";
import { asFailure, type Failure } from "../backend/failure";
import type { Diagnostic, Edit, SuiteFile } from "../backend/types";
import { Store } from "../store";
import type { Change, Node } from "./document";
import { type Direction, History } from "./history";

const SAVE_AFTER_MS = 250;
/** To undo, the YAML view is one more field. */
const YAML_FIELD = "yaml";

export type SuiteView = "form" | "both" | "yaml" | "pipeline";

interface DraftState {
  view: SuiteView;
  /** The truth. Everything else is derived from it by Rust. */
  text: string;
  /** The text that `document`, `readable` and `diagnostics` describe. */
  checkedText?: string;
  /** The last document that could be read, so that the form stays in place through a typo in the YAML. */
  document?: Node;
  readable: boolean;
  diagnostics: Diagnostic[];
  /** The file as it was last read or written. */
  saved: SuiteFile;
  possible: Record<Direction, boolean>;
  /** How often the text was replaced whole, by undo, redo or a change on disk. */
  replacements: number;
  editFailure?: Failure;
  saveFailure?: Failure;
}

interface Waiting {
  change: Change | Direction;
  field?: string | undefined;
  settle: ((isMade: boolean) => void)[];
}

/** An open suite. It sends edits to Rust one at a time, each on the last one's text, and saves as it goes. */
export class SuiteDraft extends Store<DraftState> {
  readonly path: string;
  #history = new History();
  #waiting: Waiting[] = [];
  #editing: Promise<void> = Promise.resolve();
  #saving: Promise<void> = Promise.resolve();
  #saveTimer: number | undefined;

  constructor(file: SuiteFile) {
    super({ view: "both", text: file.text, readable: true, diagnostics: [], saved: file, possible: { undo: false, redo: false }, replacements: 0 });
    this.path = file.path;
    this.#work();
  }

  /** From the YAML view. */
  type = (text: string) => {
    this.#history.record(this.state.text, text, YAML_FIELD);
    this.update({ text, possible: this.#history.possible });
    this.#saveSoon();
    this.#work();
  };

  /** From the form. It settles as true once the document shows the change, or as false if the change has failed. */
  change = (change: Change, field?: string) =>
    new Promise<boolean>((settle) => {
      const last = this.#waiting.at(-1);
      const replaced = field !== undefined && last?.field === field ? this.#waiting.pop() : undefined;
      this.#waiting.push({ change, field, settle: [...(replaced?.settle ?? []), settle] });
      this.#work();
    });

  /** Undoes or redoes, after the changes that are waiting. The result is saved like any other change. */
  step(direction: Direction) {
    this.#waiting.push({ change: direction, settle: [] });
    this.#work();
  }

  /** Applies and saves all that is waiting, and says whether the file now holds it. */
  async flush(): Promise<boolean> {
    await this.#editing;
    await this.#save();
    return this.state.text === this.state.saved.text;
  }

  /** Takes up a change made on disk. Work that is not saved is kept, unless `discard` says otherwise. */
  reload(discard = false): Promise<void> {
    return this.#inTurnWithSaves(async () => {
      const file = await call("open_suite", { path: this.path });
      await this.#editing;
      if (!discard && this.state.text !== this.state.saved.text) return;
      if (file.text !== this.state.text) {
        // Every earlier text lacks the change on disk, so going back to one would erase it.
        this.#history = new History();
        this.#replace(file.text);
      }
      this.update({ saved: file, saveFailure: undefined });
      this.#work();
    });
  }

  #work() {
    this.#editing = this.#editing.then(() => this.#drain());
  }

  async #drain() {
    for (;;) {
      if (this.state.checkedText !== this.state.text) {
        await this.#apply([]);
        continue;
      }
      const next = this.#waiting.shift();
      if (!next) return;
      if (typeof next.change === "string") {
        this.#restore(next.change);
        continue;
      }
      const outcome = this.state.readable ? await this.#apply(next.change(this.state.document), next.field) : "failed";
      if (outcome === "overtaken") this.#waiting.unshift(next);
      else next.settle.forEach((settle) => settle(outcome === "made"));
    }
  }

  #restore(direction: Direction) {
    const text = this.#history.step(direction, this.state.text);
    if (text === undefined) return;
    this.#replace(text);
    this.#saveSoon();
  }

  #replace(text: string) {
    this.update({ text, possible: this.#history.possible, replacements: this.state.replacements + 1 });
  }

  /** An answer is dropped if the YAML was typed in meanwhile, since it describes an older text. */
  async #apply(edits: Edit[], field?: string): Promise<"made" | "failed" | "overtaken"> {
    const { text } = this.state;
    try {
      const draft = await call("draft_suite", { path: this.path, text, edits });
      if (this.state.text !== text) return "overtaken";
      const document = draft.document ?? this.state.document;
      this.#history.record(text, draft.text, field);
      this.update({ ...draft, document, possible: this.#history.possible, readable: draft.document !== null, checkedText: draft.text, editFailure: undefined });
      if (draft.text !== text) this.#saveSoon();
      return "made";
    } catch (error) {
      const described = this.state.checkedText === text;
      this.update({ editFailure: asFailure(error), checkedText: text, readable: described && this.state.readable });
      return "failed";
    }
  }

  #saveSoon() {
    window.clearTimeout(this.#saveTimer);
    this.#saveTimer = window.setTimeout(() => void this.#save(), SAVE_AFTER_MS);
  }

  #save(): Promise<void> {
    return this.#inTurnWithSaves(async () => {
      const { text, saved } = this.state;
      if (text === saved.text) return;
      this.update({ saved: await call("save_suite", { path: this.path, text, revision: saved.revision }), saveFailure: undefined });
    });
  }

  #inTurnWithSaves(work: () => Promise<void>): Promise<void> {
    this.#saving = this.#saving.then(work).catch((error: unknown) => this.update({ saveFailure: asFailure(error) }));
    return this.#saving;
  }
}
