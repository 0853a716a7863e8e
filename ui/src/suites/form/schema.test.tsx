/** Holds the form to the suite's JSON Schema, which Rust generates from its table of keys. */
import { fireEvent } from "@testing-library/react";
import { expect, test } from "vitest";
import schemaText from "../../../../docs/suite.schema.json?raw";
import type { JsonValue } from "../../backend/types";
import { showForm } from "../../testing/form";
import { type Path, startsWith } from "../document";

interface Schema {
  $ref?: string;
  anyOf?: Schema[];
  type?: string | string[];
  enum?: JsonValue[];
  items?: Schema;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  description?: string;
  definitions?: Record<string, Schema>;
}

/** A key that holds no further keys, and something that it could hold. */
interface Leaf {
  path: Path;
  value: JsonValue;
}

const SUITE = JSON.parse(schemaText) as Schema;

/** The first of the ways to write a value is its longest, except where a word can stand in for a model. */
function longForm(schema: Schema): Schema {
  const forms = schema.$ref ? [SUITE.definitions?.[schema.$ref.replace("#/definitions/", "")] ?? {}] : schema.anyOf;
  if (!forms) return schema;
  const longForms = forms.map(longForm);
  return (longForms[0]?.enum && longForms.find(({ properties }) => properties)) ?? longForms[0] ?? {};
}

function leavesOf(schema: Schema, path: Path = []): Leaf[] {
  const { items, properties, additionalProperties, type, enum: words } = longForm(schema);
  if (items) return leavesOf(items, [...path, 0]);
  if (properties) {
    // An alias follows its key, with the same description. The form is only ever given the key.
    const keys = Object.entries(properties).filter(([, key], index, all) => key.description !== all[index - 1]?.[1].description);
    // Beside a model's settings, `model` could hold them all once more, and so on without end.
    return keys.flatMap(([name, key]) => (name === "model" && "temperature" in properties ? [{ path: [...path, name], value: "local:small" }] : leavesOf(key, [...path, name])));
  }
  if (typeof additionalProperties === "object" && longForm(additionalProperties).properties) return leavesOf(additionalProperties, [...path, "any"]);
  return [{ path, value: words?.[0] ?? (type === "object" ? { any: "1" } : "1") }];
}

/** Unfolds the form of a suite that holds only this key, uses every control, and says what each edited. */
function editedWith({ path, value }: Leaf): Path[] {
  const document = path.reduceRight<JsonValue>((inner, step) => (typeof step === "number" ? [inner] : { [step]: inner }), value);
  const edited: Path[] = [];
  // A change of several edits, such as to another kind of judge, is no field for any one of them.
  const { container, unmount } = showForm(document, [], (edits) => edits.length === 1 && edited.push(...edits.map((edit) => edit.path)));
  for (let fold; (fold = container.querySelector('[aria-expanded="false"]')); ) fireEvent.click(fold);
  for (const control of container.querySelectorAll<HTMLInputElement>("input:not([readonly]), textarea:not([readonly])")) {
    if (control.type === "checkbox") fireEvent.click(control);
    else fireEvent.change(control, { target: { value: "2" } });
  }
  for (const select of container.querySelectorAll("select")) {
    const other = [...select.options].findLast((option) => !option.disabled && option.value !== select.value);
    fireEvent.change(select, { target: { value: other?.value } });
  }
  unmount();
  return edited;
}

function withoutField(leaves: Leaf[]): string[] {
  const edited: Path[] = [];
  const isEdited = ({ path }: Leaf) => edited.some((edit) => startsWith(edit, path.at(-1) === 0 ? path.slice(0, -1) : path));
  // One form shows many keys, which saves showing it again for each.
  for (const leaf of leaves) if (!isEdited(leaf)) edited.push(...editedWith(leaf));
  return leaves.filter((leaf) => !isEdited(leaf)).map(({ path }) => path.join("."));
}

test("every key of a suite has a field, wherever it can be written", { timeout: 300_000 }, () => {
  const leaves = leavesOf(SUITE);
  const deepest = ["judge.then.top_p", "variants.0.tools.0.parameters.any.optional", "cases.0.checks.0.contains.0.ignore_case"];
  expect(leaves.map(({ path }) => path.join("."))).toEqual(expect.arrayContaining(deepest));
  expect(withoutField(leaves)).toEqual([]);
});

test("a key that the form does not know is found", () => {
  const grown: Schema = { properties: { cases: { description: "Known.", items: { properties: { name: { description: "Known." }, colour: { description: "New." } } } } } };
  expect(withoutField(leavesOf(grown))).toEqual(["cases.0.colour"]);
});
