import { ArrowLeft, Crosshair, Pencil } from "lucide-react";
import { useState } from "react";
import { call } from "../backend/bridge";
import type { Forecast } from "../backend/types";
import { useAction } from "../backend/useAction";
import { changesModels, useQuery } from "../backend/useQuery";
import { go, openSuite } from "../navigation";
import { Button, IconButton, Segments } from "../parts/Button";
import { Field } from "../parts/Field";
import { Fold } from "../parts/Fold";
import { Notice } from "../parts/Notice";
import { Loaded } from "../parts/Placeholder";
import { useSettled } from "../parts/useSettled";
import { useCaps } from "../run/Caps";
import { Consent, isAgreed } from "../run/Consent";
import { Engine, Programs, Roles } from "../run/Disclosure";
import { Obstacles } from "../run/ForecastPage";
import { count, dollars, readAmount, roughly } from "../wording";

const UNITS = [["conversations", "Conversations"], ["minutes", "Minutes"]] as const;
type Unit = (typeof UNITS)[number][0];

/** How much a hunt may spend, and where its data would go, before anything is sent. */
export function BudgetPage({ path }: { path: string }) {
  const [unit, setUnit] = useState<Unit>("conversations");
  const [typed, setTyped] = useState({ conversations: "60", minutes: "10" });
  const settled = useSettled(typed[unit]);
  const amount = readBudget(settled, unit);
  const request = { budget: { conversations: null, minutes: null, [unit]: amount ?? null } };
  const forecast = useQuery([path, request], () => call("forecast_hunt", { path, request }), changesModels);
  const { caps, fields: capFields } = useCaps(undefined, "Stop");
  const [agreed, setAgreed] = useState<string[]>([]);
  const start = useAction(async () => caps && go.hunt({ id: await call("start_hunt", { path, request, caps, agreed }) }));
  const edit = useAction(() => openSuite(path));
  const { data } = forecast;
  const failure = start.failure ?? edit.failure;
  const isMistyped = readBudget(typed[unit], unit) === undefined;
  const ready = forecast.current && data && typed[unit] === settled && !isMistyped && caps && isAgreed(data.consent, agreed);
  return (
    <div className="screen">
      <header className="screen-header">
        <IconButton icon={ArrowLeft} label="Choose another suite" onClick={() => go.hunt(undefined)} />
        <h1 className="grow clip"><bdi>{data?.suites[0]?.name ?? "Hunt"}</bdi></h1>
        <Button icon={Pencil} onClick={() => edit.start()}>Edit the suite</Button>
      </header>
      {failure && <Notice tone="danger">{failure.message}</Notice>}
      <div className="scroll">
        <div className="page forecast">
          <section className="stack tight">
            <h2>How long to search</h2>
            <Field label="Budget" hideLabel hint={data && estimate(data, unit)} problems={isMistyped ? [{ severity: "error", message: `Give a ${unit === "minutes" ? "" : "whole "}number above 0.` }] : []}>
              {(control) => (
                <div className="row">
                  <input {...control} className="input short" inputMode="decimal" value={typed[unit]} onChange={(event) => setTyped({ ...typed, [unit]: event.target.value })} />
                  <Segments label="Unit" options={UNITS} value={unit} onChange={setUnit} />
                </div>
              )}
            </Field>
          </section>
          {forecast.failure ? <Obstacles failure={forecast.failure} onRetry={forecast.reload} /> : (
            <Loaded query={forecast} what="the forecast">
              {({ suites, downloads, engine, warnings, commands, consent }) => (
                <>
                  <section className="stack" aria-label="Models">
                    <h2>Who plays, and where the data goes</h2>
                    <Roles roles={suites.flatMap(({ roles }) => roles)} downloads={downloads} />
                    {engine && <Engine engine={engine} />}
                    {warnings.map((warning) => <Notice key={warning}>{warning}</Notice>)}
                  </section>
                  <div>
                    <Programs programs={commands} />
                    <Fold title="Caps" about="Limit the cost or the calls">{capFields}</Fold>
                  </div>
                  <Consent consent={consent} agreed={agreed} onAgree={setAgreed} />
                  <div className="row">
                    <Button kind="primary" large icon={Crosshair} disabled={start.busy || !ready} onClick={() => start.start()}>Start the hunt</Button>
                    <span className="faint">{caps ? "Stopping keeps the finds. They never count in a pass rate." : "Mend the field under Caps first."}</span>
                  </div>
                </>
              )}
            </Loaded>
          )}
        </div>
      </div>
    </div>
  );
}

function readBudget(typed: string, unit: Unit): number | undefined {
  const amount = readAmount(typed);
  return amount && amount < 1e9 && (unit === "minutes" || Number.isInteger(amount)) ? amount : undefined;
}

function estimate({ conversations, calls, seconds, cost }: Forecast, unit: Unit): string {
  const price = cost === null ? "The cost is unknown" : cost === 0 ? "No cost" : `About ${dollars(cost)}`;
  const time = seconds !== null && unit === "conversations" ? `${roughly(seconds)}. ` : "";
  return `${time}${price}, for up to ${count(calls, "call")} in ${count(conversations, "conversation")}.`;
}
