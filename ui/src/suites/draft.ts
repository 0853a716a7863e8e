import { call } from "../backend/bridge";
import { asFailure, type Failure } from "../backend/failure";
import type { Diagnostic, Edit, SuiteFile } from "../backend/types";
import { Store } from "../store";
import type { Change, Node } from "./document";

const SAVE_AFTER_MS = 250;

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
  editFailure?: Failure;
  saveFailure?: Failure;
}

interface Waiting {
  change: Change;
  field: string | undefined;
  settle: (() => void)[];
}

/** An open suite. It sends edits to Rust one at a time, each on the last one's text, and saves as it goes. */
export class SuiteDraft extends Store<DraftState> {
  readonly path: string;
  #waiting: Waiting[] = [];
  #editing: Promise<void> = Promise.resolve();
  #saving: Promise<void> = Promise.resolve();
  #saveTimer: number | undefined;

  constructor(file: SuiteFile) {
    super({ view: "both", text: file.text, readable: true, diagnostics: [], saved: file });
    this.path = file.path;
    this.#work();
  }

  /** From the YAML view. */
  type = (text: string) => {
    this.update({ text });
    this.#saveSoon();
    this.#work();
  };

  /** From the form. It settles once the document shows the change, or the change has failed. */
  change = (change: Change, field?: string) =>
    new Promise<void>((settle) => {
      const last = this.#waiting.at(-1);
      const replaced = field !== undefined && last?.field === field ? this.#waiting.pop() : undefined;
      this.#waiting.push({ change, field, settle: [...(replaced?.settle ?? []), settle] });
      this.#work();
    });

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
      this.update({ text: file.text, saved: file, saveFailure: undefined });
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
      const overtaken = this.state.readable && (await this.#apply(next.change(this.state.document))) === "overtaken";
      if (overtaken) this.#waiting.unshift(next);
      else next.settle.forEach((settle) => settle());
    }
  }

  /** An answer is dropped if the YAML was typed in meanwhile, since it describes an older text. */
  async #apply(edits: Edit[]): Promise<"overtaken" | undefined> {
    const { text } = this.state;
    try {
      const draft = await call("draft_suite", { path: this.path, text, edits });
      if (this.state.text !== text) return "overtaken";
      const document = draft.document ?? this.state.document;
      this.update({ ...draft, document, readable: draft.document !== null, checkedText: draft.text, editFailure: undefined });
      if (draft.text !== text) this.#saveSoon();
    } catch (error) {
      const described = this.state.checkedText === text;
      this.update({ editFailure: asFailure(error), checkedText: text, readable: described && this.state.readable });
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
