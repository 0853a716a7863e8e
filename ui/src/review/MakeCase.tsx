import { ListPlus } from "lucide-react";
import { useState } from "react";
import { call, pickSuiteFile } from "../backend/bridge";
import type { AddedCases, CaseDraft, ConversationId, RecentSuite } from "../backend/types";
import { useAction } from "../backend/useAction";
import { useQuery } from "../backend/useQuery";
import { openSuite, place } from "../navigation";
import { Button, IconButton } from "../parts/Button";
import { Dialog } from "../parts/Dialog";
import { Field, GrowingText } from "../parts/Field";
import { Notice } from "../parts/Notice";
import { Spinner } from "../parts/Placeholder";
import { useShortcuts } from "../shortcuts";

const NEW_SUITE = "";

/** What `bdi` does, for an option or a placeholder, which cannot hold an element. */
const isolated = (text: string) => `\u2068${text}\u2069`;

/** Turns a stored conversation into a regression case. */
export function MakeCase({ id }: { id: ConversationId }) {
  const [open, setOpen] = useState(false);
  useShortcuts({ makeCase: () => setOpen(true) });
  return (
    <>
      <IconButton icon={ListPlus} label="Make a case" onClick={() => setOpen(true)} />
      {open && <CaseDialog id={id} onClose={() => setOpen(false)} />}
    </>
  );
}

function CaseDialog({ id, onClose }: { id: ConversationId; onClose: () => void }) {
  const { data, failure } = useQuery([id], () => Promise.all([call("draft_case", { id }), call("recent_suites")]));
  const [added, setAdded] = useState<AddedCases>();
  const close = <Button onClick={onClose}>Close</Button>;
  return (
    <Dialog title="Make a case" onClose={onClose}>
      {added ? (
        <>
          <Notice tone="success">Added “<bdi>{added.names[0]}</bdi>” to {added.suite.path}</Notice>
          {added.notes.map((note) => <Notice key={note}>{note}</Notice>)}
          <div className="actions">{close}<Button kind="primary" autoFocus onClick={() => void openSuite(added.suite.path).finally(onClose)}>Open the suite</Button></div>
        </>
      ) : data ? (
        <CaseForm id={id} draft={data[0]} recent={data[1]} onAdded={setAdded} onClose={onClose} />
      ) : (
        <>
          {failure ? <Notice tone="danger">{failure.message}</Notice> : <Spinner />}
          <div className="actions">{close}</div>
        </>
      )}
    </Dialog>
  );
}

interface CaseFormProps {
  id: ConversationId;
  draft: CaseDraft;
  recent: RecentSuite[];
  onAdded: (added: AddedCases) => void;
  onClose: () => void;
}

function CaseForm({ id, draft, recent, onAdded, onClose }: CaseFormProps) {
  const [turn, setTurn] = useState(draft.turn);
  const [name, setName] = useState("");
  const [criteria, setCriteria] = useState(draft.criteria.map((criterion) => criterion.replace(/\s*\n\s*/g, " ")).join("\n"));
  const [path, setPath] = useState(draft.suite ?? recent[0]?.path ?? NEW_SUITE);
  const [suiteName, setSuiteName] = useState("Regressions");
  const unlisted = [...new Set([draft.suite, path])].filter((file): file is string => !!file && !recent.some((suite) => suite.path === file));
  const chosen = draft.turns[turn - 1];

  const browse = useAction(async () => setPath((await pickSuiteFile()) ?? path));
  const add = useAction(async () => {
    // The editor may hold this very suite, with work that is not saved yet.
    const open = place.state.suite?.path === path ? place.state.suite : undefined;
    await open?.flush();
    const to = path === NEW_SUITE ? { kind: "new" as const, name: suiteName } : { kind: "file" as const, path };
    onAdded(await call("add_cases", { to, requests: [{ conversation: id, turn, name: name.trim() || null, criteria: criteria.split("\n") }] }));
    await open?.reload();
  });
  const failure = add.failure ?? browse.failure;
  return (
    <form className="stack" onSubmit={(event) => { event.preventDefault(); add.start(); }}>
      <Field label="The message to send again" hint={chosen?.reply ? <>All before it becomes the case’s history. The reply was: <bdi>{chosen.reply}</bdi></> : "All before it becomes the case’s history."}>
        {(control) => (
          <select {...control} value={turn} onChange={(event) => setTurn(Number(event.target.value))}>
            {draft.turns.map(({ name }, index) => <option key={index} value={index + 1}>{index + 1}. {isolated(name)}</option>)}
          </select>
        )}
      </Field>
      <Field label="What must hold of the new reply" hint={`One statement on each line.${draft.checks.length > 0 ? ` These checks are kept too: ${draft.checks.join("; ")}` : ""}`}>
        {(control) => <GrowingText {...control} placeholder="e.g. The assistant explains how to return the helmet." value={criteria} onChange={(event) => setCriteria(event.target.value)} />}
      </Field>
      <Field label="Case name">
        {(control) => <input {...control} dir="auto" autoFocus placeholder={chosen && isolated(chosen.name)} value={name} onChange={(event) => setName(event.target.value)} />}
      </Field>
      <Field label="Suite">
        {(control) => (
          <div className="row">
            <select {...control} className="input grow" value={path} onChange={(event) => setPath(event.target.value)}>
              {recent.map((suite) => <option key={suite.path} value={suite.path}>{suite.name}</option>)}
              {unlisted.map((file) => <option key={file} value={file}>{file}</option>)}
              <option value={NEW_SUITE}>A new suite</option>
            </select>
            <Button onClick={() => browse.start()}>Browse</Button>
          </div>
        )}
      </Field>
      {path === NEW_SUITE && (
        <Field label="Name of the new suite">
          {(control) => <input {...control} dir="auto" value={suiteName} onChange={(event) => setSuiteName(event.target.value)} />}
        </Field>
      )}
      {failure && <Notice tone="danger">{failure.message}</Notice>}
      <div className="actions">
        <Button onClick={onClose}>Cancel</Button>
        <Button type="submit" kind="primary" disabled={add.busy}>Add the case</Button>
      </div>
    </form>
  );
}
