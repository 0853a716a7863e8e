import { ChevronDown, ChevronRight, Play, Plus, Sparkles, Trash2 } from "lucide-react";
import { type Ref, useEffect, useImperativeHandle, useRef, useState } from "react";
import { Button, IconButton } from "../../parts/Button";
import { FormDialog } from "../../parts/Dialog";
import { Problems } from "../../parts/Field";
import { count } from "../../wording";
import { append, at, freshName, items, type Node, removeItem, text } from "../document";
import { firstCaseReminder } from "../firstCase";
import { useArranging } from "./Arranging";
import { CaseFields } from "./CaseFields";
import { holds, problemsAt, problemsWithin, reworded, useForm } from "./context";

const CASES = ["cases"];

export interface CasesHandle {
  /** Adds a case, and takes the focus there from elsewhere in the form. */
  addAndShow: () => void;
}

/** The cases, of which one is open at a time so that a long suite stays quick and easy to scan. */
export function CasesField({ ref, onDraft }: { ref?: Ref<CasesHandle>; onDraft: () => void }) {
  const form = useForm();
  const cases = items(at(form.document, CASES));
  const [open, setOpen] = useState(cases.length === 1 ? 0 : undefined);
  const [removing, setRemoving] = useState<number>();
  // Hundreds of generated challenges would bury the cases that were written here.
  const [withChallenges, setWithChallenges] = useState(false);
  const challenges = cases.filter(isChallenge).length;
  const shown = cases.flatMap((node, index) => (!isChallenge(node) || withChallenges || open === index || problemsWithin(form, [...CASES, index]).length > 0 ? [index] : []));
  const arranging = useArranging(CASES, {
    shown,
    unnamed: (index) => nameOf(cases[index], index),
    onMoved: (from, to) => setOpen((open) => (open === undefined ? undefined : afterMove(open, from, to))),
    onDuplicated: setOpen,
  });
  const add = () =>
    form.change((document) => {
      const list = at(document, CASES);
      setOpen(items(list).length);
      return append(CASES, { name: freshName(list, "case") })(document);
    });
  const openTitle = useRef<HTMLButtonElement>(null);
  const [arrivals, setArrivals] = useState(0);
  useImperativeHandle(ref, () => ({ addAndShow: () => void add().then(() => setArrivals((before) => before + 1)) }));
  useEffect(() => {
    if (arrivals === 0) return;
    openTitle.current?.focus();
    openTitle.current?.closest("section")?.scrollIntoView({ block: "start" });
  }, [arrivals]);
  const reminder = firstCaseReminder(form.document, form.diagnostics);
  const ownProblems = problemsAt(form, CASES).filter((problem) => problem !== reminder);
  const removeCase = async (index: number) => {
    setOpen(undefined);
    await form.change(removeItem(CASES, index));
  };
  return (
    <div className="stack tight">
      {shown.map((index) => {
        const node = cases[index];
        const name = nameOf(node, index);
        const problems = problemsWithin(form, [...CASES, index]);
        const tone = problems.some(({ severity }) => severity === "error") ? "danger" : "warning";
        const Chevron = open === index ? ChevronDown : ChevronRight;
        return (
          <article key={index} className="case" aria-label={name} onKeyDown={arranging.onKeyDown(index)}>
            <div className="row">
              <button ref={open === index ? openTitle : undefined} type="button" className="case-title row grow" aria-expanded={open === index} onClick={() => setOpen(open === index ? undefined : index)}>
                <Chevron size={15} aria-hidden />
                <h3 className="clip"><bdi>{name}</bdi></h3>
                <span className="faint clip grow">{outline(node)}</span>
                {problems.length > 0 && <span className={`tag ${tone}`}>{count(problems.length, "problem")}</span>}
              </button>
              <div className="item-actions">
                <IconButton icon={Play} label={`Try the case ${name}`} onClick={() => form.tryCase(name)} />
                {arranging.buttons(index, `the case ${name}`)}
                <IconButton icon={Trash2} label={`Remove the case ${name}`} onClick={() => setRemoving(index)} />
              </div>
            </div>
            {open === index && <CaseFields path={[...CASES, index]} />}
          </article>
        );
      })}
      {challenges > 0 && (
        <Button kind="quiet" onClick={() => setWithChallenges(!withChallenges)}>{withChallenges ? "Hide" : "Show"} {count(challenges, "generated challenge")}</Button>
      )}
      <Problems problems={cases.length === 0 && holds(form, [], "brand") ? reworded(ownProblems, "Generate challenges in the pipeline, or add a case.") : ownProblems} />
      {reminder && <p className="soft">A suite needs at least one case.</p>}
      <div className="row wrap">
        <Button icon={Plus} onClick={() => void add()}>Add a case</Button>
        <Button icon={Sparkles} onClick={onDraft}>Draft from a prompt</Button>
      </div>
      {removing !== undefined && (
        <FormDialog title="Remove this case?" verb="Remove" destructive onSubmit={() => removeCase(removing)} onClose={() => setRemoving(undefined)}>
          <p>“<bdi>{nameOf(cases[removing], removing)}</bdi>” is taken out of the suite. Earlier runs keep their conversations.</p>
        </FormDialog>
      )}
    </div>
  );
}

/** Where the item at `index` is once another, or itself, has moved. */
function afterMove(index: number, from: number, to: number): number {
  if (index === from) return to;
  const without = index > from ? index - 1 : index;
  return without >= to ? without + 1 : without;
}

function isChallenge(node: Node): boolean {
  return at(node, ["from"]) !== undefined;
}

function nameOf(node: Node, index: number): string {
  return text(at(node, ["name"])) || `case ${index + 1}`;
}

function outline(node: Node): string {
  const size = (...keys: string[]) => keys.flatMap((key) => items(at(node, [key]))).length;
  const parts = [
    size("history") > 0 && "history",
    size("input", "inputs") > 0 && count(size("input", "inputs"), "message"),
    size("user", "persona") > 0 && "simulated user",
  ];
  return parts.filter(Boolean).join(", then ");
}
