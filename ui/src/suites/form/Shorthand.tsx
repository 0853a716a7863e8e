import type { ReactNode } from "react";
import type { Edit, JsonValue } from "../../backend/types";
import { at, type Change, isMap, type Node, type Path, startsWith, unquoted, withValue } from "../document";
import { FormContext, useForm } from "./context";

interface ShorthandProps {
  path: Path;
  /** The key that a bare value stands for. With none, a bare word is itself the key, as in `- flow`. */
  main?: string;
  children: ReactNode;
}

/**
 * Shows the fields inside it the long form of a map that may be written short. The file keeps the
 * short form until something is set that it cannot hold.
 */
export function Shorthand({ path, main, children }: ShorthandProps) {
  const form = useForm();
  const long = longForm(at(form.document, path), main);
  const document = long ? withValue(form.document, path, long) : form.document;
  const diagnostics = form.diagnostics.map((problem) => {
    const isOfMain = long && main && Object.hasOwn(long, main) && startsWith(problem.path, path);
    return isOfMain ? { ...problem, path: [...path, main, ...problem.path.slice(path.length)] } : problem;
  });
  const change = (change: Change, field?: string) => form.change(throughShorthand(path, main, change), field);
  return <FormContext value={{ ...form, document, diagnostics, change }}>{children}</FormContext>;
}

export function throughShorthand(path: Path, main: string | undefined, change: Change): Change {
  return (document) => {
    const long = longForm(at(document, path), main);
    if (!long) return change(document);
    const edits = change(withValue(document, path, long));
    if (edits.length === 0) return [];
    if (!main || !Object.hasOwn(long, main) || !edits.every((edit) => startsWith(edit.path, [...path, main]))) {
      return [{ op: "set", path, value: unquoted(long) }, ...edits];
    }
    return edits.map((edit): Edit => {
      const short = [...path, ...edit.path.slice(path.length + 1)];
      return edit.op === "remove" && short.length === path.length ? { op: "set", path, value: {} } : { ...edit, path: short };
    });
  };
}

function longForm(node: Node, main: string | undefined): Record<string, JsonValue> | undefined {
  if (isMap(node) || node === undefined || node === null) return;
  if (main) return { [main]: node };
  return typeof node === "string" ? { [node.toLowerCase()]: null } : undefined;
}
