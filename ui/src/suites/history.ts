const MOST_STEPS = 100;

export type Direction = "undo" | "redo";

/** A file's earlier and later texts. Whole texts are kept, so that each comes back exactly. */
export class History {
  #texts: Record<Direction, string[]> = { undo: [], redo: [] };
  /** The field whose typing the latest step gathers. */
  #field: string | undefined;

  get possible(): Record<Direction, boolean> {
    return { undo: this.#texts.undo.length > 0, redo: this.#texts.redo.length > 0 };
  }

  record(before: string, after: string, field: string | undefined) {
    if (before === after) return;
    const { undo } = this.#texts;
    if (field === undefined || field !== this.#field) undo.push(before);
    // Typing that ends where it began leaves nothing to undo.
    const isIdle = undo.at(-1) === after;
    if (isIdle) undo.pop();
    this.#texts = { undo: undo.slice(-MOST_STEPS), redo: [] };
    this.#field = isIdle ? undefined : field;
  }

  /** The text one step from the present one, if there is any. */
  step(direction: Direction, present: string): string | undefined {
    const text = this.#texts[direction].pop();
    if (text !== undefined) this.#texts[direction === "undo" ? "redo" : "undo"].push(present);
    this.#field = undefined;
    return text;
  }
}
