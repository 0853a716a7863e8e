import { ArrowLeft, Pencil, Play } from "lucide-react";
import { useState } from "react";
import { call } from "../backend/bridge";
import type { Failure } from "../backend/failure";
import type { CommandForecast, Forecast } from "../backend/types";
import { useAction } from "../backend/useAction";
import { changesModels, useQuery } from "../backend/useQuery";
import { go, openSuite, place } from "../navigation";
import { Button, IconButton } from "../parts/Button";
import { Notice } from "../parts/Notice";
import { Loaded } from "../parts/Placeholder";
import { bytes, count } from "../wording";
import { areAllowed, Programs, Roles } from "./Disclosure";

/** What a run would do and where its data would go, before anything is sent. */
export function ForecastPage({ paths }: { paths: string[] }) {
  const forecast = useQuery(paths, () => call("forecast", { paths }), changesModels);
  const start = useAction(async () => go.run({ id: await call("start_run", { paths }) }));
  const edit = useAction(openSuite);
  const toPipeline = useAction((path: string) => openSuite(path).then(() => place.state.suite?.update({ view: "pipeline" })));
  const [allowed, setAllowed] = useState<CommandForecast[]>([]);
  const only = paths.length === 1 ? paths[0] : undefined;
  const failure = start.failure ?? edit.failure ?? toPipeline.failure;
  const name = forecast.data?.suites.map((suite) => suite.name).join(", ");
  return (
    <div className="screen">
      <header className="screen-header">
        <IconButton icon={ArrowLeft} label="Choose another suite" onClick={() => go.run(undefined)} />
        <h1 className="grow clip"><bdi>{name ?? "Run"}</bdi></h1>
        {only && <Button icon={Pencil} kind={forecast.failure && "primary"} onClick={() => edit.start(only)}>Edit the suite</Button>}
      </header>
      {failure && <Notice tone="danger">{failure.message}</Notice>}
      {forecast.failure ? (
        <Obstacles failure={only ? forecast.failure : { ...forecast.failure, diagnostics: [] }} onRetry={forecast.reload} />
      ) : (
        <Loaded query={forecast} what="the forecast">
          {(forecast) => (
            <div className="scroll">
              <div className="page">
                <Figures forecast={forecast} />
                <section className="stack" aria-label="Models">
                  <h2>Who plays, and where the data goes</h2>
                  {forecast.suites.map((suite, index) => (
                    <div key={index} className="stack tight">
                      {paths.length > 1 && <h3><button type="button" className="link" title="Edit this suite" onClick={() => edit.start(suite.path)}><bdi>{suite.name}</bdi></button></h3>}
                      <Roles roles={suite.roles} downloads={forecast.downloads} />
                    </div>
                  ))}
                  {forecast.warnings.map((warning, index) => <Notice key={index} tone="warning">{warning}</Notice>)}
                </section>
                {forecast.suites.filter(({ cases }) => cases === 0).map(({ name, path }) => (
                  <Notice key={path} tone="warning" title={`${name} has no challenges yet`} actions={<Button onClick={() => toPipeline.start(path)}>Open the pipeline</Button>}>
                    Generate its personas and challenges first.
                  </Notice>
                ))}
                <Programs programs={forecast.commands} allowed={allowed} onAllow={setAllowed} />
                <div className="row">
                  <Button kind="primary" large icon={Play} disabled={start.busy || forecast.suites.some(({ cases }) => cases === 0) || !areAllowed(forecast.commands, allowed)} onClick={() => start.start()}>Start</Button>
                  <span className="faint">You can stop at any time and resume later.</span>
                </div>
              </div>
            </div>
          )}
        </Loaded>
      )}
    </div>
  );
}

function Figures({ forecast: { conversations, calls, downloads, suites } }: { forecast: Forecast }) {
  const sizeIsKnown = downloads.every((model) => model.download_bytes !== null);
  const judgeTests = suites.reduce((sum, suite) => sum + suite.judge_tests, 0);
  const size = downloads.reduce((sum, model) => sum + (model.download_bytes ?? 0), 0);
  return (
    <div className="forecast-figures figures">
      <div className="card">
        <strong>{count(conversations, "conversation")}</strong>
        <span className="soft">
          {suites.map(({ cases, trials }) => `${count(cases, "case")} × ${count(trials, "trial")}`).join(", ")}
          {judgeTests > 0 && `, after ${count(judgeTests, "judge test")}`}
        </span>
      </div>
      <div className="card">
        <strong>{count(calls, "call")}</strong>
        <span className="soft">to models at most, without retries</span>
      </div>
      <div className="card">
        <strong>{!sizeIsKnown ? "A download" : size === 0 ? "No download" : `${bytes(size)} download`}</strong>
        <span className="soft">{downloads.length === 0 ? "Every model is ready" : `Once only, for ${downloads.map((model) => model.name).join(", ")}`}</span>
      </div>
    </div>
  );
}

/** With several suites, only the message says which file a problem is in. */
function Obstacles({ failure: { diagnostics, message }, onRetry }: { failure: Failure; onRetry: () => void }) {
  return (
    <div className="scroll">
      <div className="page">
        <section className="stack">
          <Notice tone="danger" title="This cannot run yet" actions={<Button onClick={onRetry}>Check again</Button>}>
            {diagnostics.length > 0 ? `It has ${count(diagnostics.length, "problem")}. Nothing was sent to any model.` : message}
          </Notice>
          {diagnostics.length > 0 && (
            <ul className="rows" aria-label="Problems">
              {diagnostics.map((problem, index) => (
                <li key={index}><span className="faint figures">Line {problem.line}</span><span className="grow">{problem.message}</span></li>
              ))}
            </ul>
          )}
        </section>
      </div>
    </div>
  );
}
