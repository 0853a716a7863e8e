import { FileText, FolderOpen, Plus, Sparkles, X } from "lucide-react";
import { useState } from "react";
import { call, pickSuiteFile } from "../backend/bridge";
import type { SuiteFile } from "../backend/types";
import { useAction } from "../backend/useAction";
import { changesRuns, useQuery } from "../backend/useQuery";
import { go, place } from "../navigation";
import { Button, IconButton } from "../parts/Button";
import { FormDialog } from "../parts/Dialog";
import { Field } from "../parts/Field";
import { Notice } from "../parts/Notice";
import { Loaded } from "../parts/Placeholder";
import { useStore } from "../store";
import { ConvertPromptfoo } from "./ConvertPromptfoo";
import { DraftDialog } from "./drafting/DraftDialog";
import { SuiteEditor } from "./SuiteEditor";
import { SuiteLink } from "./SuiteLink";
import { Welcome } from "./Welcome";

export function SuitesScreen() {
  const { suite } = useStore(place);
  return suite ? <SuiteEditor key={suite.path} draft={suite} /> : <SuiteList />;
}

async function fetchOverview() {
  const [recent, examples, runs] = await Promise.all([call("recent_suites"), call("examples"), call("runs", { offset: 0, limit: 0 })]);
  return { recent, examples, hasRun: runs.total > 0 };
}

function SuiteList() {
  const overview = useQuery([], fetchOverview, changesRuns);
  const [naming, setNaming] = useState(false);
  const [drafting, setDrafting] = useState(false);
  const open = useAction(async (find: () => Promise<SuiteFile | undefined>) => go.suite(await find()));
  const forget = useAction((path: string) => call("forget_suite", { path }).then(overview.reload));
  const pick = () => pickSuiteFile().then((path) => (path === null ? undefined : call("open_suite", { path })));
  const failure = open.failure ?? forget.failure;
  return (
    <div className="screen">
      <header className="screen-header">
        <h1 className="grow">Suites</h1>
        <ConvertPromptfoo />
        <Button icon={FolderOpen} onClick={() => open.start(pick)}>Open a file</Button>
        <Button icon={Plus} kind={overview.data?.hasRun ? "primary" : undefined} onClick={() => setNaming(true)}>New suite</Button>
      </header>
      {failure && <Notice tone="danger">{failure.message}</Notice>}
      <Loaded query={overview} what="the suites">
        {({ recent, examples, hasRun }) => (
          <div className="scroll">
            <div className="page">
              {!hasRun && examples[0] && <Welcome example={examples[0]} onDraft={() => setDrafting(true)} />}
              <section className="stack" aria-label="Your suites">
                <h2>Your suites</h2>
                {recent.length === 0 ? (
                  <p className="soft">None yet. A suite names a chatbot, the situations to put it in, and what counts as doing well.</p>
                ) : (
                  <ul className="rows">
                    {recent.map((suite) => (
                      <li key={suite.path}>
                        <SuiteLink suite={suite} onClick={() => open.start(() => call("open_suite", { path: suite.path }))} />
                        <IconButton icon={X} label={`Take ${suite.name} off this list`} onClick={() => forget.start(suite.path)} />
                      </li>
                    ))}
                  </ul>
                )}
              </section>
              <section className="stack" aria-label="Examples">
                <h2>Start from an example</h2>
                <ul className="examples">
                  {examples.map(({ id, name, description }) => (
                    <li key={id}>
                      <button type="button" className="card example" onClick={() => open.start(() => call("create_suite_from_example", { id }))}>
                        <strong className="row"><FileText size={16} aria-hidden />{name}</strong>
                        <span className="soft">{description}</span>
                      </button>
                    </li>
                  ))}
                </ul>
              </section>
            </div>
          </div>
        )}
      </Loaded>
      {naming && <NewSuite onClose={() => setNaming(false)} />}
      {drafting && <DraftDialog onClose={() => setDrafting(false)} />}
    </div>
  );
}

export function NewSuite({ onClose }: { onClose: () => void }) {
  const [name, setName] = useState("");
  const [drafting, setDrafting] = useState(false);
  if (drafting) return <DraftDialog name={name.trim()} onClose={onClose} />;
  return (
    <FormDialog title="New suite" verb="Create" incomplete={name.trim() === ""} onSubmit={() => call("create_suite", { name }).then(go.suite)} onClose={onClose}>
      <Field label="Name" hint="It is kept in Rehearsal’s own folder, as a file that you can share.">
        {(control) => <input {...control} dir="auto" placeholder="Bike shop support" value={name} onChange={(event) => setName(event.target.value)} />}
      </Field>
      <div><Button icon={Sparkles} onClick={() => setDrafting(true)}>Draft it from a system prompt</Button></div>
    </FormDialog>
  );
}
