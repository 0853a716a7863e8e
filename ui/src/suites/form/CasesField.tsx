import { ChevronDown, ChevronRight, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { Button, IconButton } from "../../parts/Button";
import { FormDialog } from "../../parts/Dialog";
import { Problems } from "../../parts/Field";
import { count } from "../../wording";
import { append, at, freshName, items, type Node, removeItem, text } from "../document";
import { CaseFields } from "./CaseFields";
import { holds, problemsAt, problemsWithin, reworded, useForm } from "./context";

const CASES = ["cases"];

/** The cases, of which one is open at a time so that a long suite stays quick and easy to scan. */
export function CasesField() {
  const form = useForm();
  const cases = items(at(form.document, CASES));
  const [open, setOpen] = useState(cases.length === 1 ? 0 : undefined);
  const [removing, setRemoving] = useState<number>();
  // Hundreds of generated challenges would bury the cases that were written here.
  const [withChallenges, setWithChallenges] = useState(false);
  const challenges = cases.filter(isChallenge).length;
  const add = () =>
    form.change((document) => {
      const list = at(document, CASES);
      setOpen(items(list).length);
      return append(CASES, { name: freshName(list, "case") })(document);
    });
  const removeCase = async (index: number) => {
    setOpen(undefined);
    await form.change(removeItem(CASES, index));
  };
  return (
    <div className="stack tight">
      {cases.map((node, index) => {
        const name = nameOf(node, index);
        const problems = problemsWithin(form, [...CASES, index]);
        if (isChallenge(node) && !withChallenges && problems.length === 0 && open !== index) return null;
        const tone = problems.some(({ severity }) => severity === "error") ? "danger" : "warning";
        const Chevron = open === index ? ChevronDown : ChevronRight;
        return (
          <article key={index} className="case" aria-label={name}>
            <div className="row">
              <button type="button" className="case-title row grow" aria-expanded={open === index} onClick={() => setOpen(open === index ? undefined : index)}>
                <Chevron size={15} aria-hidden />
                <h3 className="clip"><bdi>{name}</bdi></h3>
                <span className="faint clip grow">{outline(node)}</span>
                {problems.length > 0 && <span className={`tag ${tone}`}>{count(problems.length, "problem")}</span>}
              </button>
              <IconButton icon={Trash2} label={`Remove the case ${name}`} onClick={() => setRemoving(index)} />
            </div>
            {open === index && <CaseFields path={[...CASES, index]} />}
          </article>
        );
      })}
      {challenges > 0 && (
        <Button kind="quiet" onClick={() => setWithChallenges(!withChallenges)}>{withChallenges ? "Hide" : "Show"} {count(challenges, "generated challenge")}</Button>
      )}
      <Problems problems={cases.length === 0 ? reworded(problemsAt(form, CASES), holds(form, [], "brand") ? "Generate challenges in the pipeline, or add a case." : "A suite needs at least one case.") : problemsAt(form, CASES)} />
      <Button icon={Plus} onClick={() => void add()}>Add a case</Button>
      {removing !== undefined && (
        <FormDialog title="Remove this case?" verb="Remove" destructive onSubmit={() => removeCase(removing)} onClose={() => setRemoving(undefined)}>
          <p>“<bdi>{nameOf(cases[removing], removing)}</bdi>” is taken out of the suite. Earlier runs keep their conversations.</p>
        </FormDialog>
      )}
    </div>
  );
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
