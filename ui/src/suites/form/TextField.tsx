import { type ChangeEvent, useRef, useState } from "react";
import { Field, type FieldProps, GrowingText } from "../../parts/Field";
import { at, type Change, type Path, remove, set, text } from "../document";
import { problemsWithin, reworded, useForm } from "./context";

interface TextFieldProps extends Omit<FieldProps, "problems"> {
  path: Path;
  shape?: "line" | "paragraph" | "number";
  example?: string;
  /** What to say if leaving the field empty is a problem. */
  whenEmpty?: string;
  /** An emptied field keeps its key or its place in a list. */
  required?: boolean;
  /** What holds while the field is empty. */
  fallback?: string;
}

export function TextField({ path, shape = "paragraph", example, whenEmpty = "Fill this in, or remove it.", required, fallback, ...field }: TextFieldProps) {
  const form = useForm();
  const toChange = (typed: string): Change => {
    if (typed === "" && !required) return remove(path);
    return set(path, shape === "number" && /^\d{1,15}(\.\d+)?$/.test(typed) ? Number(typed) : typed);
  };
  const node = at(form.document, path);
  const typing = useTyping(text(node), (typed) => form.change(toChange(typed), JSON.stringify(path)));
  // Typing over a list or a map would flatten it into text.
  const readOnly = typeof node === "object" && node !== null;
  const shared = { ...typing, placeholder: fallback ?? (example && `e.g. ${example}`), readOnly };
  const problems = problemsWithin(form, path);
  return (
    <Field {...field} hint={readOnly ? "This holds several values. Edit them in the YAML view." : field.hint} problems={text(node) === "" ? reworded(problems, whenEmpty) : problems}>
      {(control) => {
        if (shape === "paragraph") return <GrowingText {...control} {...shared} />;
        if (shape === "line") return <input {...control} {...shared} dir="auto" />;
        return <input {...control} {...shared} className="input short" inputMode="decimal" />;
      }}
    </Field>
  );
}

/**
 * The document lags behind the keyboard, so a field shows what was typed in it until it has lost
 * focus and the document has caught up. That is why no character is lost and the caret stays put.
 * Undo overrides what was typed.
 */
export function useTyping(stored: string, store: (typed: string) => Promise<unknown>) {
  const { replacements } = useForm();
  const [typed, setTyped] = useState<{ value: string; replacements: number }>();
  const activity = useRef({ focused: false, waiting: 0 });
  const release = () => {
    if (!activity.current.focused && activity.current.waiting === 0) setTyped(undefined);
  };
  return {
    "data-shared-undo": true,
    value: typed?.replacements === replacements ? typed.value : stored,
    onChange: ({ target: { value } }: ChangeEvent<HTMLInputElement | HTMLTextAreaElement>) => {
      setTyped({ value, replacements });
      activity.current.waiting += 1;
      void store(value).then(() => {
        activity.current.waiting -= 1;
        release();
      });
    },
    onFocus: () => {
      activity.current.focused = true;
    },
    onBlur: () => {
      activity.current.focused = false;
      release();
    },
  };
}
