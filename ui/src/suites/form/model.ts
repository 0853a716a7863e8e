import type { JsonValue } from "../../backend/types";
import { at, type Change, isMap, items, type Node, type Path, remove, set, text } from "../document";

/** The keys that say which model plays. Other keys beside them, such as `temperature`, are settings. */
export interface ModelAddress {
  model: string;
  base_url?: string | null;
  api_key_env?: string | null;
}

export const SERVER_KEYS = ["base_url", "api_key_env"] as const;
/** Settings that only some providers have. */
const PROVIDER_KEYS = ["api", "api_version", "context_length", "command"];
export const SETTING_KEYS = ["temperature", "top_p", "max_tokens", "reasoning_effort", "timeout", ...PROVIDER_KEYS];

export function providerOf({ model }: ModelAddress): string {
  return model.slice(0, model.indexOf(":")).trim().toLowerCase();
}

/** The bare model, or the map that holds `model`. A target may nest that map under its own `model`. */
export function modelPath(document: Node, owner: Path): Path {
  return isMap(at(document, [...owner, "model"])) ? [...owner, "model"] : owner;
}

export function readModel(document: Node, owner: Path): ModelAddress {
  const node = at(document, modelPath(document, owner));
  if (!isMap(node)) return { model: text(node) };
  if (node.model === undefined && node.command !== undefined) return { model: `command:${items(node.command).map(text).join(" ")}` };
  const inherited = sharedServer(document, owner, { model: text(node.model) });
  const key = (name: keyof ModelAddress) => text(node[name] ?? at(document, [...owner, name]) ?? (node.base_url === undefined ? inherited?.[name] : undefined));
  return { model: key("model"), base_url: key("base_url"), api_key_env: key("api_key_env") };
}

export function isVariant(owner: Path): boolean {
  return owner[0] === "variants" && owner.length <= 2;
}

/** A variant's model is asked for on the target's server, if they have one provider and it names no other. */
function sharedServer(document: Node, owner: Path, model: ModelAddress): ModelAddress | undefined {
  const target = isVariant(owner) && model.model !== "" ? readModel(document, ["target"]) : undefined;
  return target && providerOf(target) === providerOf(model) ? target : undefined;
}

/** Leaves the rest of a variant as it is. */
export function forgetModel(owner: Path): Change {
  return remove(...["model", ...SERVER_KEYS, ...PROVIDER_KEYS].map((key) => [...owner, key]));
}

export function isSameModel(a: ModelAddress, b: ModelAddress): boolean {
  return a.model === b.model && SERVER_KEYS.every((key) => (a[key] ?? "") === (b[key] ?? ""));
}

/** Swaps the model and its server, and keeps the settings and comments around them. */
export function chooseModel(owner: Path, choice: ModelAddress): Change {
  return (document) => {
    const path = modelPath(document, owner);
    // An empty setting keeps a variant from taking the target's.
    const isSet = (key: (typeof SERVER_KEYS)[number]) => Boolean(choice[key] || sharedServer(document, owner, choice)?.[key]);
    const server = SERVER_KEYS.filter(isSet).map((key) => [key, choice[key] ?? ""] as const);
    if (!isMap(at(document, path))) {
      const value: JsonValue = server.length > 0 ? { model: choice.model, ...Object.fromEntries(server) } : choice.model;
      return set(path, value)(document);
    }
    const unused = SERVER_KEYS.filter((key) => !isSet(key)).map((key) => [...path, key]);
    const shadowed = path.length > owner.length ? SERVER_KEYS.map((key) => [...owner, key]) : [];
    const foreign = providerOf(readModel(document, owner)) === providerOf(choice) ? [] : PROVIDER_KEYS.map((key) => [...path, key]);
    const changes = [set([...path, "model"], choice.model), ...server.map(([key, value]) => set([...path, key], value)), remove(...unused, ...shadowed, ...foreign)];
    return changes.flatMap((change) => change(document));
  };
}

/** Puts the user's own program in a model's place. A cascade's other keys stay. */
export function chooseProgram(owner: Path): Change {
  return (document) => {
    if (!isMap(at(document, owner))) return set(owner, { command: [""] })(document);
    const foreign = ["model", "reasoning_effort", ...SERVER_KEYS, ...PROVIDER_KEYS].filter((key) => key !== "command");
    return [set([...owner, "command"], [""]), remove(...foreign.map((key) => [...owner, key]))].flatMap((change) => change(document));
  };
}
