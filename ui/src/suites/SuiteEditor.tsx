import { ArrowLeft, MessageCircle, Play, Redo2, Undo2 } from "lucide-react";
import { lazy, type ReactNode, Suspense, useEffect, useMemo, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { call } from "../backend/bridge";
import type { Diagnostic } from "../backend/types";
import { useAction } from "../backend/useAction";
import { changesModels, useQuery } from "../backend/useQuery";
import { Pipeline } from "../brand/Pipeline";
import { go } from "../navigation";
import { Button, IconButton, Segments } from "../parts/Button";
import { Notice } from "../parts/Notice";
import { Loaded } from "../parts/Placeholder";
import { Splitter } from "../parts/Splitter";
import { useShortcuts } from "../shortcuts";
import { useStore } from "../store";
import { at, text } from "./document";
import type { SuiteDraft, SuiteView } from "./draft";
import { DraftDialog } from "./drafting/DraftDialog";
import { firstCaseReminder } from "./firstCase";
import { FormContext } from "./form/context";
import { SuiteForm } from "./form/SuiteForm";
import type { YamlHandle } from "./YamlEditor";

// The editor is half of the window's code, so it loads with the first suite and not at launch.
const YamlEditor = lazy(() => import("./YamlEditor"));

const VIEWS = [["form", "Form"], ["both", "Both"], ["yaml", "YAML"]] as const;
const VIEWS_OF_BRAND = [...VIEWS, ["pipeline", "Pipeline"]] as const;
const MOST_PROBLEMS_LISTED = 200;

export function SuiteEditor({ draft }: { draft: SuiteDraft }) {
  const state = useStore(draft);
  const hasBrand = at(state.document, ["brand"]) !== undefined;
  const view = state.view === "pipeline" && !hasBrand ? "both" : state.view;
  const setView = (view: SuiteView) => draft.update({ view });
  const [drafting, setDrafting] = useState(false);
  const yaml = useRef<YamlHandle>(null);
  const name = text(at(state.document, ["name"])) || "Untitled suite";
  const reminder = firstCaseReminder(state.document, state.diagnostics);
  // The form invites a first case in its own words, so only the YAML on its own calls it a problem.
  const problems = useMemo(() => state.diagnostics.filter((problem) => view === "yaml" || problem !== reminder), [state.diagnostics, view, reminder]);

  useEffect(() => {
    const notice = () => void draft.reload();
    notice();
    window.addEventListener("focus", notice);
    return () => window.removeEventListener("focus", notice);
  }, [draft]);

  const whenSaved = (leave: () => void) => () => void draft.flush().then((saved) => saved && leave());
  const run = whenSaved(() => {
    if (!firstCaseReminder(draft.state.document, draft.state.diagnostics)) go.run({ paths: [draft.path] });
  });
  useShortcuts({ runSuite: run, saveSuite: () => void draft.flush(), undoChange: () => draft.step("undo"), redoChange: () => draft.step("redo") });
  const tryCase = (name: string) => whenSaved(() => go.run({ paths: [draft.path], onlyCase: name }))();
  const reveal = (problem: Diagnostic) => {
    if (view === "form" || view === "pipeline") flushSync(() => setView("both"));
    yaml.current?.reveal(problem);
  };

  return (
    <div className="screen">
      <header className="screen-header">
        <IconButton icon={ArrowLeft} label="All suites" onClick={whenSaved(() => go.suite(undefined))} />
        <h1 className="clip" title={draft.path}><bdi>{name}</bdi></h1>
        <span className="faint grow save-state">{state.text === state.saved.text ? "Saved" : state.saveFailure ? "Not saved" : "Saving…"}</span>
        <div className="undoing">
          <IconButton icon={Undo2} label="Undo" aria-disabled={!state.possible.undo} onClick={() => draft.step("undo")} />
          <IconButton icon={Redo2} label="Redo" aria-disabled={!state.possible.redo} onClick={() => draft.step("redo")} />
        </div>
        <Segments label="View" options={hasBrand ? VIEWS_OF_BRAND : VIEWS} value={view} onChange={setView} />
        <Button icon={MessageCircle} onClick={whenSaved(() => go.chat(draft.path))}>Try it in a chat</Button>
        <Button kind="primary" icon={Play} disabled={reminder !== undefined} title={reminder && "Add a case first"} onClick={run}>Run this suite</Button>
      </header>
      <SaveFailure draft={draft} name={name} />
      {state.editFailure && <Notice tone="danger">{state.editFailure.message}</Notice>}
      <div className="suite-panes">
        <div className="form-pane scroll" hidden={view === "yaml"}>
          <FormPane draft={draft} tryCase={tryCase}>
            {view === "pipeline" ? <Pipeline draft={draft} onRun={run} /> : <SuiteForm onPipeline={() => setView("pipeline")} onDraft={() => setDrafting(true)} />}
          </FormPane>
        </div>
        {view === "both" && <Splitter pane="form" />}
        <div hidden={view === "form" || view === "pipeline"}>
          <Suspense>
            <YamlEditor ref={yaml} text={state.text} diagnostics={state.checkedText === state.text ? problems : undefined} onType={draft.type} />
          </Suspense>
        </div>
      </div>
      {drafting && <DraftDialog suite={draft} onClose={() => setDrafting(false)} />}
      {problems.length > 0 && (
        <ul className="problem-list scroll" aria-label="Problems">
          {problems.slice(0, MOST_PROBLEMS_LISTED).map((problem, index) => (
            <li key={index}>
              <button type="button" onClick={() => reveal(problem)}>
                <span className="faint figures">Line {problem.line}</span>
                <span className={`problem ${problem.severity}`}>{problem.message}</span>
              </button>
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}

async function fetchChoices() {
  const [localModels, taught, connections, defaultModels, builtInPersonas, builtInArchetypes] = await Promise.all([
    call("local_models"),
    call("taught_judges"),
    call("connections"),
    call("default_models"),
    call("built_in_personas"),
    call("built_in_archetypes"),
  ]);
  return { localModels, taughtJudges: taught.judges, connections, defaultModels, builtInPersonas, builtInArchetypes };
}

function FormPane({ draft, tryCase, children }: { draft: SuiteDraft; tryCase: (name: string) => void; children: ReactNode }) {
  const { document, diagnostics, readable, checkedText, replacements } = useStore(draft);
  const choices = useQuery([], fetchChoices, changesModels);
  const save = async () => {
    if (await draft.flush()) return draft.path;
    throw new Error("The suite must be saved first, and it could not be.");
  };
  return (
    <Loaded query={checkedText === undefined ? { ...choices, data: undefined } : choices} what="the form">
      {(choices) => (
        <>
          {!readable && <Notice tone="warning" title="The form is waiting for the YAML">Mend the problem in the YAML view to carry on here.</Notice>}
          <div inert={!readable}>
            <FormContext value={{ ...choices, document, diagnostics: readable ? diagnostics : [], replacements, change: draft.change, save, tryCase }}>{children}</FormContext>
          </div>
        </>
      )}
    </Loaded>
  );
}

/** Each way out keeps what is on disk. */
function SaveFailure({ draft, name }: { draft: SuiteDraft; name: string }) {
  const { saveFailure } = useStore(draft);
  const saveCopy = useAction(async () => {
    const { path, revision } = await call("create_suite", { name: `${name} copy` });
    go.suite(await call("save_suite", { path, revision, text: draft.state.text }));
  });
  if (!saveFailure) return null;
  const isConflict = saveFailure.code === "conflict";
  const actions = (
    <>
      <Button onClick={() => saveCopy.start()}>Save mine as a copy</Button>
      {isConflict
        ? <Button onClick={() => void draft.reload(true)}>Discard mine and reload</Button>
        : <Button onClick={() => go.suite(undefined)}>Close without saving</Button>}
    </>
  );
  return (
    <Notice tone="warning" title={isConflict ? "Your changes are not saved" : "The file cannot be reached"} actions={actions}>
      {(saveCopy.failure ?? saveFailure).message}
    </Notice>
  );
}
