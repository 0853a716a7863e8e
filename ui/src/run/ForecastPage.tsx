import { ArrowLeft, KeyRound, Pencil, Play } from "lucide-react";
import { call } from "../backend/bridge";
import type { Failure } from "../backend/failure";
import type { Forecast, ModelRole, RoleForecast } from "../backend/types";
import { useAction } from "../backend/useAction";
import { changesModels, useQuery } from "../backend/useQuery";
import { ModelSize, Whereabouts } from "../models/ModelTags";
import { go, openSuite } from "../navigation";
import { Button, IconButton } from "../parts/Button";
import { Notice } from "../parts/Notice";
import { Loaded } from "../parts/Placeholder";
import { bytes, count } from "../wording";

const ROLES: Record<ModelRole, string> = { target: "Chatbot", simulator: "Simulated users", judge: "Judge" };

/** What a run would do and where its data would go, before anything is sent. */
export function ForecastPage({ path }: { path: string }) {
  const forecast = useQuery([path], () => call("forecast", { path }), changesModels);
  const start = useAction(async () => go.run({ id: await call("start_run", { path }) }));
  const edit = useAction(() => openSuite(path));
  const failure = start.failure ?? edit.failure;
  const name = forecast.data?.suites.map((suite) => suite.name).join(", ");
  return (
    <div className="screen">
      <header className="screen-header">
        <IconButton icon={ArrowLeft} label="Choose another suite" onClick={() => go.run(undefined)} />
        <h1 className="grow clip"><bdi>{name ?? "Run"}</bdi></h1>
        <Button icon={Pencil} kind={forecast.failure && "primary"} onClick={() => edit.start()}>Edit the suite</Button>
      </header>
      {failure && <Notice tone="danger">{failure.message}</Notice>}
      {forecast.failure ? (
        <Obstacles failure={forecast.failure} onRetry={forecast.reload} />
      ) : (
        <Loaded query={forecast} what="the forecast">
          {(forecast) => (
            <div className="scroll">
              <div className="page">
                <Figures forecast={forecast} />
                <section className="stack" aria-label="Models">
                  <h2>Who plays, and where the data goes</h2>
                  <ul className="rows">
                    {forecast.suites.flatMap((suite) => suite.roles).map((role, index) => <Role key={index} role={role} forecast={forecast} />)}
                  </ul>
                  {forecast.warnings.map((warning, index) => <Notice key={index} tone="warning">{warning}</Notice>)}
                </section>
                <div className="row">
                  <Button kind="primary" large icon={Play} disabled={start.busy} onClick={() => start.start()}>Start</Button>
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
  const size = downloads.reduce((sum, model) => sum + (model.download_bytes ?? 0), 0);
  return (
    <div className="forecast-figures figures">
      <div className="card">
        <strong>{count(conversations, "conversation")}</strong>
        <span className="soft">{suites.map(({ cases, trials }) => `${count(cases, "case")} × ${count(trials, "trial")}`).join(", ")}</span>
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

function Role({ role, forecast }: { role: RoleForecast; forecast: Forecast }) {
  const download = forecast.downloads.find((model) => `local:${model.name}` === role.model);
  return (
    <li>
      <span className="role-name soft">{ROLES[role.role]}</span>
      <div className="grow row wrap">
        <strong>{role.model}</strong>
        <Whereabouts host={role.host} onThisComputer={role.on_this_computer} />
        {role.key_source && <span className="tag"><KeyRound size={13} aria-hidden />Gets the key from {role.key_source}</span>}
        {download && <ModelSize model={download} />}
      </div>
      <span className="faint figures">{count(role.calls, "call")}</span>
    </li>
  );
}

function Obstacles({ failure: { diagnostics, message }, onRetry }: { failure: Failure; onRetry: () => void }) {
  return (
    <div className="scroll">
      <div className="page">
        <section className="stack">
          <Notice tone="danger" title="This suite cannot run yet" actions={<Button onClick={onRetry}>Check again</Button>}>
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
