import { createContext, useContext } from "react";
import type { Archetype, Connection, DefaultModels, Diagnostic, LocalModel, Persona, TaughtJudgeView } from "../../backend/types";
import { at, type Change, type Node, type Path, startsWith } from "../document";

export interface Form {
  document: Node;
  diagnostics: Diagnostic[];
  /** How often the whole text was replaced, as by undo. */
  replacements: number;
  /** Says whether the change was made, once the document shows it. Changes in a row to one `field` count as one. */
  change: (change: Change, field?: string) => Promise<boolean>;
  /** Saves, and goes to the forecast for that case alone. */
  tryCase: (name: string) => void;
  /** Saves all that is waiting, and gives the suite's path. */
  save: () => Promise<string>;
  localModels: LocalModel[];
  taughtJudges: TaughtJudgeView[];
  connections: Connection[];
  defaultModels: DefaultModels;
  builtInPersonas: Persona[];
  builtInArchetypes: Archetype[];
}

export const FormContext = createContext<Form | null>(null);

export function useForm(): Form {
  const form = useContext(FormContext);
  if (!form) throw new Error("a suite's field was rendered outside its form");
  return form;
}

/** Whether the suite has any of these keys under `parent`. */
export function holds({ document }: Form, parent: Path, ...keys: string[]): boolean {
  return keys.some((key) => at(document, [...parent, key]) !== undefined);
}

/** The problems at a path or inside it, for a control that edits all of it. */
export function problemsWithin({ diagnostics }: Form, path: Path): Diagnostic[] {
  return diagnostics.filter((problem) => startsWith(problem.path, path));
}

/** The problems of a list or a map itself, whose parts have controls of their own. */
export function problemsAt({ diagnostics }: Form, path: Path): Diagnostic[] {
  return diagnostics.filter((problem) => problem.path.length === path.length && startsWith(problem.path, path));
}

/** Where something is simply missing, the form says so in its own words, since Rust's speak of YAML keys. */
export function reworded(problems: Diagnostic[], message: string): Diagnostic[] {
  return problems.slice(0, 1).map((problem) => ({ ...problem, message }));
}
