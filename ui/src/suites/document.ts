/** Reads the suite file as Rust hands it over: JSON in which every scalar is the text that was typed. */
import type { Edit, JsonValue, Step } from "../backend/types";

export type Path = Step[];
export type Node = JsonValue | undefined;

/** Works out edits from the document as it is when their turn comes, not as it was on screen. */
export type Change = (document: Node) => Edit[];

export function at(node: Node, path: Path): Node {
  return path.reduce<Node>((parent, step) => {
    if (typeof step === "number") return Array.isArray(parent) ? parent[step] : undefined;
    return isMap(parent) && Object.hasOwn(parent, step) ? parent[step] : undefined;
  }, node);
}

export function isMap(node: Node): node is Record<string, JsonValue> {
  return typeof node === "object" && node !== null && !Array.isArray(node);
}

export function text(node: Node): string {
  if (node === undefined || node === null) return "";
  return typeof node === "string" ? node : JSON.stringify(node);
}

/** A list's items. A list of one may be written without its dash. */
export function items(node: Node): JsonValue[] {
  if (Array.isArray(node)) return node;
  return node === undefined || node === null ? [] : [node];
}

export function itemPath(document: Node, list: Path, index: number): Path {
  return Array.isArray(at(document, list)) ? [...list, index] : list;
}

export function startsWith(path: Path, prefix: Path): boolean {
  return prefix.every((step, index) => path[index] === step);
}

export function set(path: Path, value: JsonValue): Change {
  return () => [{ op: "set", path, value }];
}

export function remove(...paths: Path[]): Change {
  return (document) => paths.filter((path) => at(document, path) !== undefined).map((path) => ({ op: "remove", path }));
}

export function append(list: Path, value: JsonValue): Change {
  return (document) => {
    const node = at(document, list);
    if (Array.isArray(node) && node.length > 0) return [{ op: "insert", path: [...list, node.length], value }];
    return [{ op: "set", path: list, value: [...items(node), value] }];
  };
}

/** The list goes with its last item. */
export function removeItem(list: Path, index: number): Change {
  return (document) => {
    const { length } = items(at(document, list));
    if (index >= length) return [];
    return [{ op: "remove", path: length > 1 ? [...list, index] : list }];
  };
}

export function moveItem(list: Path, from: number, to: number): Change {
  return () => [{ op: "move", path: list, from, to }];
}

/** The copy of an item that has a name, or that goes by `unnamed`, is given one of its own. */
export function duplicateItem(list: Path, index: number, unnamed = ""): Change {
  return (document) => {
    const names = items(at(document, list)).map((item) => text(at(item, ["name"])));
    const name = names[index] || unnamed;
    const copy: Edit = { op: "duplicate", path: list, index };
    // Providers refuse a tool whose name has a space.
    return name ? [copy, { op: "set", path: [...list, index + 1, "name"], value: copyName(name, names, list.at(-1) === "tools" ? "_" : " ") }] : [copy];
  };
}

function copyName(name: string, others: string[], space: string): string {
  const taken = new Set(others.map((other) => other.trim().toLowerCase()));
  const first = `${name.trim().replace(/[ _]copy([ _]\d+)?$/, "")}${space}copy`;
  let fresh = first;
  for (let number = 2; taken.has(fresh.toLowerCase()); number += 1) fresh = `${first}${space}${number}`;
  return fresh;
}

/** The map goes with its last key. */
export function removeKey(map: Path, key: string): Change {
  return (document) => {
    const node = at(document, map);
    if (!isMap(node) || !Object.hasOwn(node, key)) return [];
    return [{ op: "remove", path: Object.keys(node).length > 1 ? [...map, key] : map }];
  };
}

/** A copy of `node` with `value` at `path`. */
export function withValue(node: Node, [step, ...rest]: Path, value: JsonValue): JsonValue {
  if (step === undefined) return value;
  if (typeof step === "number") return items(node).map((item, index) => (index === step ? withValue(item, rest, value) : item));
  return { ...(isMap(node) ? node : {}), [step]: withValue(at(node, [step]), rest, value) };
}

/** A value as it would be read if nothing in it were quoted: `true` is a boolean, and `3` a number. */
export function unquoted(node: JsonValue): JsonValue {
  if (Array.isArray(node)) return node.map(unquoted);
  if (isMap(node)) return Object.fromEntries(Object.entries(node).map(([key, value]) => [key, unquoted(value)]));
  if (node === "true" || node === "false") return node === "true";
  return typeof node === "string" && Number.isFinite(Number(node)) && String(Number(node)) === node ? Number(node) : node;
}

/** "case 3", or the next number that no item of the list is named with. */
export function freshName(list: Node, noun: string): string {
  const taken = new Set(items(list).map((item) => text(at(item, ["name"]))));
  let number = items(list).length + 1;
  while (taken.has(`${noun} ${number}`)) number += 1;
  return `${noun} ${number}`;
}

/** Adds a word to a list, or takes it out if it is there in any letter case. */
export function toggle(path: Path, word: string): Change {
  return (document) => {
    const index = items(at(document, path)).findIndex((item) => text(item).toLowerCase() === word.toLowerCase());
    return (index < 0 ? append(path, word) : removeItem(path, index))(document);
  };
}
