import type { Diagnostic } from "../backend/types";
import { at, items, type Node } from "./document";

/** The error that says only that a suite has no case yet. With a brand, that is a warning with another cure. */
export function firstCaseReminder(document: Node, diagnostics: Diagnostic[]): Diagnostic | undefined {
  if (items(at(document, ["cases"])).length > 0) return undefined;
  return diagnostics.find(({ severity, path }) => severity === "error" && path.length === 1 && path[0] === "cases");
}
