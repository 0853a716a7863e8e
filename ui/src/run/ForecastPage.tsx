import { ArrowLeft, Pencil, Play } from "lucide-react";
import { useState } from "react";
import { call } from "../backend/bridge";
import type { Failure } from "../backend/failure";
import type { Forecast } from "../backend/types";
import { useAction } from "../backend/useAction";
import { changesModels, useQuery } from "../backend/useQuery";
import { go, openSuite, place, type Planned } from "../navigation";
import { Button, IconButton } from "../parts/Button";
import { Field, GrowingText } from "../parts/Field";
import { Fold } from "../parts/Fold";
import { Notice } from "../parts/Notice";
import { Loaded } from "../parts/Placeholder";
import { useSettled } from "../parts/useSettled";
import { PriceDialog } from "../settings/Prices";
import { bytes, count, dollars, roughly } from "../wording";
import { useCaps } from "./Caps";
import { Consent, isAgreed } from "./Consent";
import { Engine, Programs, Roles } from "./Disclosure";

/** What a run would do and where its data would go, before anything is sent. */
export function ForecastPage({ paths, onlyCase, failuresOf }: Planned) {
  const [afresh, setAfresh] = useState(false);
  const [typedCases, setTypedCases] = useState(onlyCase ?? "");
  const [isNarrowing, setIsNarrowing] = useState(onlyCase !== undefined);
  const settledCases = useSettled(typedCases);
  const [typedShard, setTypedShard] = useState("");
  const shard = readShard(typedShard);
  const cases = settledCases.split("\n").map((line) => line.trim()).filter(Boolean);
  const request = { paths, afresh, selection: { cases, failures_of: failuresOf ?? null, shard: shard ?? null } };
  const forecast = useQuery([request], () => call("forecast", request), changesModels);
  const { caps, fields: capFields } = useCaps();
  const [agreed, setAgreed] = useState<string[]>([]);
  const [pricing, setPricing] = useState<string>();
  const start = useAction(async () => caps && go.run({ id: await call("start_run", { ...request, caps, agreed }) }));
  const edit = useAction(openSuite);
  const toPipeline = useAction((path: string) => openSuite(path).then(() => place.state.suite?.update({ view: "pipeline" })));
  const only = paths.length === 1 ? paths[0] : undefined;
  const failure = start.failure ?? edit.failure ?? toPipeline.failure;
  const { data } = forecast;
  const isNarrowed = cases.length > 0 || failuresOf !== undefined || Boolean(shard);
  const empty = isNarrowed ? [] : (data?.suites.filter(({ cases }) => cases === 0) ?? []);
  const isMistyped = !caps || shard === undefined;
  const ready = forecast.current && typedCases === settledCases && data && !isMistyped && empty.length === 0 && isAgreed(data.consent, agreed);
  return (
    <div className="screen">
      <header className="screen-header">
        <IconButton icon={ArrowLeft} label="Choose another suite" onClick={() => go.run(undefined)} />
        <h1 className="grow clip"><bdi>{data?.suites.map((suite) => suite.name).join(", ") ?? "Run"}</bdi></h1>
        {only && <Button icon={Pencil} kind={forecast.failure && "primary"} onClick={() => edit.start(only)}>Edit the suite</Button>}
      </header>
      {failure && <Notice tone="danger">{failure.message}</Notice>}
      <div className="scroll">
        <div className="page forecast">
          {failuresOf && <Notice>Only the cases that failed in run {failuresOf} are played, as the suite has them now.</Notice>}
          {forecast.failure ? (
            <Obstacles failure={only ? forecast.failure : { ...forecast.failure, diagnostics: [] }} onRetry={forecast.reload} />
          ) : (
            <Loaded query={forecast} what="the forecast">
              {(forecast) => (
                <>
                  <Figures forecast={forecast} onPrice={setPricing} />
                  <section className="stack" aria-label="Models">
                    <h2>Who plays, and where the data goes</h2>
                    {forecast.suites.map((suite, index) => (
                      <div key={index} className="stack tight">
                        {paths.length > 1 && <h3><button type="button" className="link" title="Edit this suite" onClick={() => edit.start(suite.path)}><bdi>{suite.name}</bdi></button></h3>}
                        <Roles roles={suite.roles} downloads={forecast.downloads} />
                      </div>
                    ))}
                    {forecast.engine && <Engine engine={forecast.engine} />}
                    {forecast.warnings.map((warning, index) => <Notice key={index} tone="warning">{warning}</Notice>)}
                  </section>
                </>
              )}
            </Loaded>
          )}
          {empty.map(({ name, path }) => (
            <Notice key={path} tone="warning" title={`${name} has no challenges yet`} actions={<Button onClick={() => toPipeline.start(path)}>Open the pipeline</Button>}>
              Generate its personas and challenges first.
            </Notice>
          ))}
          {/* It stays through a failure that it caused, so that a mistyped case can be mended. */}
          <div hidden={!data && !isNarrowing}>
            <Programs programs={data?.commands ?? []} />
            <Fold title="Caps and cases" about="Limit the cost or the calls, skip the cache, or play only some cases" used={onlyCase !== undefined}>
              {capFields}
              <Field label="Only these cases" hint="One name a line, where * stands for any text. Leave it empty to play them all.">
                {(control) => <GrowingText {...control} value={typedCases} onFocus={() => setIsNarrowing(true)} onChange={(event) => setTypedCases(event.target.value)} />}
              </Field>
              <Field label="Only this shard" hint="To share the run between computers. Merge the shards in Review." problems={shard === undefined ? [{ severity: "error", message: "Give it as 2/4, for the second of four." }] : []}>
                {(control) => <input {...control} placeholder="e.g. 2/4" value={typedShard} onFocus={() => setIsNarrowing(true)} onChange={(event) => setTypedShard(event.target.value)} />}
              </Field>
              <label className="row"><input type="checkbox" checked={afresh} onChange={() => setAfresh(!afresh)} />Make every call afresh</label>
            </Fold>
          </div>
          {data && (
            <>
              <Consent consent={data.consent} agreed={agreed} onAgree={setAgreed} />
              <div className="row start-run">
                <Button kind="primary" large icon={Play} disabled={start.busy || !ready} onClick={() => start.start()}>Start</Button>
                <span className="faint">{isMistyped ? "Mend the field under Caps and cases first." : isAgreed(data.consent, agreed) ? "You can stop at any time and resume later." : "First agree to what the suite does, at the foot of this page."}</span>
              </div>
            </>
          )}
        </div>
      </div>
      {pricing !== undefined && <PriceDialog price={{ model: pricing }} onClose={() => { setPricing(undefined); forecast.reload(); }} />}
    </div>
  );
}

/** Null for the whole run, and undefined for a typo, which must not start the whole run. */
function readShard(typed: string): [number, number] | null | undefined {
  if (typed.trim() === "") return null;
  const parts = /^\s*(\d{1,6})\s*\/\s*(\d{1,6})\s*$/.exec(typed);
  return parts ? [Number(parts[1]), Number(parts[2])] : undefined;
}

function Figures({ forecast, onPrice }: { forecast: Forecast; onPrice: (model: string) => void }) {
  const { conversations, calls, input_tokens, output_tokens, seconds, cost, unpriced, downloads, suites } = forecast;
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
        <span className="soft">at most, with about {count(input_tokens, "token")} in and {output_tokens.toLocaleString("en-GB")} out</span>
      </div>
      <div className="card">
        <strong>{seconds === null ? "Time unknown" : roughly(seconds)}</strong>
        <span className="soft">
          {seconds === null ? "A first run will tell" : "An estimate"}
          {downloads.length > 0 && `. First, ${!sizeIsKnown ? "a download" : size === 0 ? "preparing" : `a ${bytes(size)} download`} of ${downloads.map((model) => model.name).join(", ")}`}
        </span>
      </div>
      <div className="card">
        <strong>{cost === null ? "Cost unknown" : cost === 0 ? "No cost" : `About ${dollars(cost)}`}</strong>
        <span className="soft">
          {unpriced.length === 0 && "for models, at the prices in Settings"}
          {unpriced.map((model) => <button key={model} type="button" className="link" onClick={() => onPrice(model)}>Give a price for {model}</button>)}
        </span>
      </div>
    </div>
  );
}

/** With several suites, only the message says which file a problem is in. */
export function Obstacles({ failure: { diagnostics, message }, onRetry }: { failure: Failure; onRetry: () => void }) {
  return (
    <section className="stack">
      <Notice tone="danger" title="This cannot run yet" actions={<>{diagnostics.length === 0 && <Button onClick={() => go.screen("models")}>See the models</Button>}<Button onClick={onRetry}>Check again</Button></>}>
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
  );
}
