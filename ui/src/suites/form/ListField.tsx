import { Plus, X } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import type { JsonValue } from "../../backend/types";
import { Button, IconButton } from "../../parts/Button";
import { Problems } from "../../parts/Field";
import { append, at, itemPath, items, type Node, type Path, removeItem, set } from "../document";
import { useArranging } from "./Arranging";
import { problemsAt, reworded, useForm } from "./context";
import { TextField } from "./TextField";

interface ListFieldProps {
  path: Path;
  label: string;
  hint?: string;
  /** What to say if having no items is a problem. */
  whenEmpty?: string;
  /** A list this short offers no removal, which would only leave an error. */
  fewest?: number;
  /** An empty list means something here, so the key outlasts its last item. */
  mayBeEmpty?: boolean | undefined;
  /** What one item is called, as in "Add a criterion". */
  noun: string;
  /** A new item, given the list so far. */
  blank?: (list: Node) => JsonValue;
  /** Takes the place of the one button, where there are several kinds of item to add. */
  adders?: (add: (item: JsonValue) => void) => ReactNode;
  children: (item: Path, number: number) => ReactNode;
}

export function ListField({ path, label, hint, whenEmpty, fewest = 0, mayBeEmpty, noun, blank = () => "", adders, children }: ListFieldProps) {
  const form = useForm();
  const list = at(form.document, path);
  const { length } = items(list);
  const problems = problemsAt(form, path);
  const indices = Array.from({ length }, (_, index) => index);
  const arranging = useArranging(path, { shown: indices });
  const group = useRef<HTMLFieldSetElement>(null);
  const adding = useRef(false);
  useEffect(() => {
    if (adding.current) group.current?.querySelector<HTMLElement>(":scope > .item:last-of-type :is(input, textarea)")?.focus();
    adding.current = false;
  }, [length]);
  const add = (item?: JsonValue) => {
    adding.current = true;
    void form.change((document) => append(path, item ?? blank(at(document, path)))(document));
  };
  return (
    <fieldset ref={group} className="field list">
      <legend>{label}{hint && <span className="faint">{hint}</span>}</legend>
      {indices.map((index) => (
        <div key={index} className="item" onKeyDown={arranging.onKeyDown(index)}>
          <div className="grow">{children(itemPath(form.document, path, index), index + 1)}</div>
          <div className="item-actions">
            {arranging.buttons(index, `${noun} ${index + 1}`)}
            {length > fewest && <IconButton icon={X} label={`Remove ${noun} ${index + 1}`} onClick={() => void form.change(mayBeEmpty && length === 1 ? set(path, []) : removeItem(path, index))} />}
          </div>
        </div>
      ))}
      {(Array.isArray(list) || length === 0) && <Problems problems={length === 0 && whenEmpty ? reworded(problems, whenEmpty) : problems} />}
      {adders?.(add) ?? <Button kind="quiet" icon={Plus} onClick={() => add()}>Add {/^[aeio]/.test(noun) ? "an" : "a"} {noun}</Button>}
    </fieldset>
  );
}

export function TextsField({ example, ...list }: Omit<ListFieldProps, "children"> & { example?: string }) {
  const name = list.noun.charAt(0).toUpperCase() + list.noun.slice(1);
  return (
    <ListField {...list}>
      {(item, number) => <TextField path={item} label={`${name} ${number}`} hideLabel required example={example} />}
    </ListField>
  );
}

export function CriteriaField(list: Pick<ListFieldProps, "path" | "label" | "hint" | "whenEmpty">) {
  return <TextsField {...list} noun="criterion" example="The assistant says where to find the opening hours." />;
}

/** A command is never a shell line, so each of its words has a field. */
export function CommandField({ path, hint }: { path: Path; hint: string }) {
  return (
    <ListField path={path} label="The program, then its arguments" hint={hint} noun="argument" fewest={1}>
      {(item, number) => <TextField path={item} label={number === 1 ? "Program" : `Argument ${number - 1}`} shape="line" hideLabel required example={number === 1 ? "python3" : "script.py"} />}
    </ListField>
  );
}
