import type { JsonValue } from "../../backend/types";
import { Field, type FieldProps, GrowingText } from "../../parts/Field";
import { at, type Node, type Path, remove, set, text, unquoted } from "../document";
import { problemsWithin, useForm } from "./context";
import { useTyping } from "./TextField";

interface ValueFieldProps extends Omit<FieldProps, "problems"> {
  path: Path;
  example?: string;
  /** An emptied field loses its key. */
  optional?: boolean;
}

/** A value of any type: words, a number, true or false, or JSON for a list or a map. */
export function ValueField({ path, example, optional, ...field }: ValueFieldProps) {
  const form = useForm();
  const node = at(form.document, path);
  const typing = useTyping(shown(node), (typed) => form.change(optional && typed === "" ? remove(path) : set(path, readValue(typed)), JSON.stringify(path)));
  const isBrokenJson = /^\s*(\{(?!\s*[{%])|\[)/.test(typing.value) && typeof readValue(typing.value) === "string";
  const broken = isBrokenJson ? [{ severity: "warning" as const, message: "This is not complete JSON, so it counts as plain text." }] : [];
  return (
    <Field {...field} problems={[...broken, ...problemsWithin(form, path)]}>
      {(control) => <GrowingText {...control} {...typing} spellCheck={false} placeholder={example && `e.g. ${example}`} />}
    </Field>
  );
}

function shown(node: Node): string {
  if (typeof node !== "object" || node === null) return text(node);
  const line = JSON.stringify(unquoted(node));
  return line.length <= 60 ? line : JSON.stringify(unquoted(node), null, 2);
}

export function readValue(typed: string): JsonValue {
  if (!/^\s*[[{]/.test(typed)) return unquoted(typed);
  try {
    return JSON.parse(typed) as JsonValue;
  } catch {
    return typed;
  }
}
