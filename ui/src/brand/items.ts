/** A brand's personas and challenges, where the suite keeps them. */
import type { Edit } from "../backend/types";
import { at, type Change, itemPath, items, type Node, type Path, removeItem, text } from "../suites/document";

const PERSONAS = ["brand", "personas"];
const CASES = ["cases"];
const BY_NUMBER = new Intl.Collator("en", { numeric: true });

export interface Item {
  name: string;
  /** A persona's archetype, or a challenge's persona. */
  parent: string;
  index: number;
  path: Path;
  pinned: boolean;
}

export function personasOf(document: Node): Item[] {
  return read(document, PERSONAS, "id", "archetype");
}

export function challengesOf(document: Node): Item[] {
  return read(document, CASES, "name", "from").filter(({ parent }) => parent !== "");
}

/** In order of name, because what was pinned comes first in the file. Names match in any letter case. */
export function childrenOf(name: string, all: Item[]): Item[] {
  return all.filter(({ parent }) => parent.toLowerCase() === name.toLowerCase()).sort((a, b) => BY_NUMBER.compare(a.name, b.name));
}

export function archetypesOf(personas: Item[]): string[] {
  return [...new Set(personas.map(({ parent }) => parent.toLowerCase()))];
}

export function removeChallenge(name: string): Change {
  return (document) => challengesOf(document).filter((it) => it.name === name).slice(0, 1).flatMap(({ index }) => removeItem(CASES, index)(document));
}

/** Its challenges go with it, since they would have no lineage. */
export function removePersona(id: string): Change {
  return (document) => {
    const persona = personasOf(document).find(({ name }) => name === id);
    if (!persona) return [];
    const indices = childrenOf(id, challengesOf(document)).map(({ index }) => index);
    const cases: Edit = indices.length === items(at(document, CASES)).length ? { op: "remove", path: CASES } : { op: "remove_items", path: CASES, indices };
    return [...(indices.length > 0 ? [cases] : []), ...removeItem(PERSONAS, persona.index)(document)];
  };
}

function read(document: Node, list: Path, name: string, parent: string): Item[] {
  return items(at(document, list)).map((node, index) => ({
    name: text(at(node, [name])) || `case ${index + 1}`,
    parent: text(at(node, [parent])),
    index,
    path: itemPath(document, list, index),
    pinned: /^(true|yes|on)$/i.test(text(at(node, ["pinned"]))),
  }));
}
