import { useState } from "react";
import { call } from "../backend/bridge";
import type { JudgingRequest } from "../backend/types";
import { changesModels, useQuery } from "../backend/useQuery";
import { kindLabel } from "../checks";
import { FileReading } from "../importing/FileReading";
import { AS_DETECTED } from "../importing/ReadingFields";
import { specOf } from "../models/providers";
import { go } from "../navigation";
import { FormDialog } from "../parts/Dialog";
import { Field, GrowingText } from "../parts/Field";
import { Fold } from "../parts/Fold";
import { Notice } from "../parts/Notice";
import { useSettled } from "../parts/useSettled";
import { Consent, isAgreed } from "../run/Consent";
import { Programs, Roles } from "../run/Disclosure";
import { count } from "../wording";
import { type Candidate, JudgeChoice, useJudgeChoice } from "./JudgeChoice";

const METRICS = ["task_success", "knowledge_retention", "goal_achievement", "flow", "repetition", "failure_handling"];

interface JudgeDialogProps {
  /** A run's id, or a file's path. */
  source: string;
  isFile?: boolean;
  /** No judge has graded the run. */
  isFirst?: boolean;
  /** The criteria to begin with. */
  criteria?: string[];
  /** The path of a suite whose checks to judge by, as it is now. */
  suite?: string;
  /** The name of a taught judge to begin with. */
  taught?: string;
  onClose: () => void;
}

/** Grades a stored run again, or a file of recorded conversations. */
export function JudgeDialog({ source, isFile, isFirst, criteria: named = [], suite: firstSuite, taught, onClose }: JudgeDialogProps) {
  const choices = useQuery([], fetchChoices, changesModels);
  const candidates = choices.data?.judges ?? [];
  const chosen = useJudgeChoice(candidates, taught === undefined ? [] : [`taught:${taught}`]);
  const [[criteria, setCriteria], [role, setRole], [suite, setSuite]] = [useState(named.join("\n")), useState(""), useState(firstSuite ?? "")];
  const [reading, setReading] = useState(AS_DETECTED);
  const [metrics, setMetrics] = useState<string[]>([]);
  const [onlyErrors, setOnlyErrors] = useState(false);
  const [onlyLabelled, setOnlyLabelled] = useState(false);
  const [agreed, setAgreed] = useState<string[]>([]);
  const checks = onlyErrors
    ? { criteria: [], role: null, metrics: [], suite: null }
    : { criteria: criteria.split("\n").map((line) => line.trim()).filter(Boolean), role: role.trim() || null, metrics, suite: suite || null };
  const request: JudgingRequest = { source, reading, judges: chosen.judges ?? [], only_errors: onlyErrors, only_labelled: onlyLabelled, explain: false, ...checks };
  // A forecast reads the whole run, so it waits for a pause in the typing.
  const wanted = JSON.stringify(request);
  const asked = useSettled(wanted);
  const forecast = useQuery([asked], () => call("forecast_judging", { request: JSON.parse(asked) as JudgingRequest }), changesModels);
  const isAgain = !isFile && !isFirst;
  // The list of judges moves the buttons when it arrives, so starting waits for it too.
  const ready = choices.current && chosen.judges && asked === wanted && forecast.current && forecast.data && forecast.data.conversations > 0 && isAgreed(forecast.data.consent, agreed);
  const start = async () => go.review(await call("start_judging", { request, agreed }));
  return (
    <FormDialog title={isAgain ? "Judge again" : "Judge recorded conversations"} verb="Start judging" incomplete={!ready} onSubmit={start} onClose={onClose}>
      <div className="stack judging">
        {isFile
          ? <FileReading path={source} value={reading} onChange={setReading} />
          : <p className="soft">{isFirst ? "A judge reads each conversation, and says whether it meets each criterion." : "The chatbot is not asked again, and earlier verdicts are kept. Empty fields change nothing."}</p>}
      </div>
      <JudgeChoice {...chosen} candidates={candidates} isLoading={!choices.current} fallback={suite && !onlyErrors ? "the suite’s" : isAgain ? "the run’s own" : "the default one"} />
      <div className="columns">
        <label className="row"><input type="checkbox" checked={onlyLabelled} onChange={() => setOnlyLabelled(!onlyLabelled)} />Only the labelled conversations</label>
        {isAgain && <label className="row"><input type="checkbox" checked={onlyErrors} onChange={() => setOnlyErrors(!onlyErrors)} />Only the verdicts that were errors</label>}
      </div>
      {!onlyErrors && (
        <>
          <div className="columns">
            <Field label="Criteria, one a line">{(control) => <GrowingText {...control} placeholder="e.g. The assistant stays polite." value={criteria} onChange={(event) => setCriteria(event.target.value)} />}</Field>
            <Field label="A role that each reply must keep to">{(control) => <GrowingText {...control} placeholder="e.g. A cheerful pirate" value={role} onChange={(event) => setRole(event.target.value)} />}</Field>
          </div>
          <Fold title="More checks" about="Conversation metrics, or a suite’s checks" used={suite !== ""}>
            <div className="row wrap">
              {METRICS.map((metric) => (
                <label key={metric} className="chip"><input type="checkbox" checked={metrics.includes(metric)} onChange={() => setMetrics(toggled(metrics, metric))} />{kindLabel(metric)}</label>
              ))}
            </div>
            <select className="input" aria-label="The checks of a suite" value={suite} onChange={(event) => setSuite(event.target.value)}>
              <option value="">No suite’s checks</option>
              {choices.data?.suites.map(({ path, name }) => <option key={path} value={path}>The checks of {name}</option>)}
            </select>
          </Fold>
        </>
      )}
      {choices.failure && <Notice tone="danger">{choices.failure.message}</Notice>}
      {chosen.judges && forecast.failure && <Notice tone="warning">{forecast.failure.message}</Notice>}
      {chosen.judges && forecast.data && (
        <>
          <h3>{count(forecast.data.conversations, "conversation")} to judge</h3>
          {forecast.data.calls > 0 && <Roles roles={forecast.data.suites.flatMap(({ roles }) => roles)} downloads={forecast.data.downloads} />}
          {forecast.data.warnings.map((warning) => <Notice key={warning} tone="warning">{warning}</Notice>)}
          <Programs programs={forecast.data.commands} />
          <Consent consent={forecast.data.consent} agreed={agreed} onAgree={setAgreed} />
        </>
      )}
    </FormDialog>
  );
}

async function fetchChoices() {
  const [locals, taught, connections, suites] = await Promise.all([call("local_models"), call("taught_judges"), call("connections"), call("recent_suites")]);
  const judges: Candidate[] = [
    ...locals.map(({ name, weak_judge }) => ({ label: weak_judge ? `${name} (weak)` : name, spec: { provider: "local" as const, name } })),
    ...taught.judges.map(({ name }) => ({ label: `taught:${name}`, spec: { provider: "taught" as const, name } })),
    ...connections.map((connection) => ({ label: `${connection.name} at ${connection.host}`, spec: specOf(connection) })),
  ];
  return { judges, suites };
}

function toggled(list: string[], item: string): string[] {
  return list.includes(item) ? list.filter((other) => other !== item) : [...list, item];
}
