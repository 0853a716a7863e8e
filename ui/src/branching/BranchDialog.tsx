import { useState } from "react";
import { call, pickSuiteFile } from "../backend/bridge";
import type { BranchRequest, ConversationId } from "../backend/types";
import { useAction } from "../backend/useAction";
import { changesModels, useQuery } from "../backend/useQuery";
import { go } from "../navigation";
import { Button } from "../parts/Button";
import { FormDialog } from "../parts/Dialog";
import { Field, GrowingText } from "../parts/Field";
import { Notice } from "../parts/Notice";
import { Unloaded } from "../parts/Placeholder";
import { useSettled } from "../parts/useSettled";
import { Consent, isAgreed } from "../run/Consent";
import { Programs, Roles } from "../run/Disclosure";

interface BranchDialogProps {
  id: ConversationId;
  turn: number;
  /** What the user said at that turn. */
  said: string;
  onClose: () => void;
}

/** Replays a stored conversation from one turn, with something changed. */
export function BranchDialog({ id, turn, said, onClose }: BranchDialogProps) {
  const [[message, setMessage], [persona, setPersona], [suite, setSuite]] = [useState(said), useState(""), useState("")];
  const [system, setSystem] = useState<string>();
  const [oneTurn, setOneTurn] = useState(false);
  const [agreed, setAgreed] = useState<string[]>([]);
  const choices = useQuery([id, suite], () => call("branch_choices", { id, suite: suite || null }));
  const { needs_suite = false, personas = [], takes_system = false, system: usualSystem = null } = choices.data ?? {};
  const canForecast = choices.current && choices.data !== undefined && (suite !== "" || !needs_suite);

  const request: BranchRequest = { conversation: id, turn, message: message === said ? null : message, persona: persona || null, system: system ?? null, suite: suite || null, one_turn: oneTurn };
  const wanted = JSON.stringify(request);
  const asked = useSettled(wanted);
  const forecast = useQuery([asked, canForecast], () => (canForecast ? call("forecast_branch", { request: JSON.parse(asked) as BranchRequest }) : Promise.resolve(null)), changesModels);
  const ready = asked === wanted && forecast.current && forecast.data && isAgreed(forecast.data.consent, agreed);
  const failure = choices.failure ?? (asked === wanted ? forecast.failure : undefined);
  const chooseSuite = (path: string) => {
    setSuite(path);
    setSystem(undefined);
    setPersona("");
  };
  return (
    <FormDialog title={`Branch from turn ${turn}`} verb="Play the branch" incomplete={!ready} onSubmit={async () => go.review(await call("start_branch", { request, agreed }))} onClose={onClose}>
      <Field label="Message" hint={persona && message === said ? "Left as it is, the persona writes this turn anew." : undefined}>
        {(control) => <GrowingText {...control} value={message} onChange={(event) => setMessage(event.target.value)} />}
      </Field>
      <div className="columns">
        <Field label="The user from here on">
          {(control) => (
            <select {...control} value={persona} onChange={(event) => setPersona(event.target.value)}>
              <option value="">As before</option>
              {personas.map((name) => <option key={name}>{name}</option>)}
            </select>
          )}
        </Field>
        <ChatbotField value={suite} isNeeded={needs_suite} onChange={chooseSuite} />
      </div>
      {takes_system && (
        <Field label="System prompt">
          {(control) => <GrowingText {...control} placeholder="None" value={system ?? usualSystem ?? ""} onChange={(event) => setSystem(event.target.value)} />}
        </Field>
      )}
      <label className="row one-turn"><input type="checkbox" checked={oneTurn} onChange={() => setOneTurn(!oneTurn)} />End with the reply to this turn</label>
      {failure && <Notice tone="warning">{failure.message}</Notice>}
      {forecast.data && (
        <>
          <Roles roles={forecast.data.suites.flatMap(({ roles }) => roles)} downloads={forecast.data.downloads} />
          {forecast.data.warnings.map((warning) => <Notice key={warning} tone="warning">{warning}</Notice>)}
          <Programs programs={forecast.data.commands} />
          <Consent consent={forecast.data.consent} agreed={agreed} onAgree={setAgreed} />
        </>
      )}
    </FormDialog>
  );
}

function ChatbotField({ value, isNeeded, onChange }: { value: string; isNeeded: boolean; onChange: (path: string) => void }) {
  const suites = useQuery([], () => call("recent_suites"));
  const recent = suites.data ?? [];
  const browse = useAction(async () => onChange((await pickSuiteFile()) ?? value));
  return (
    <Field label="Chatbot" hint={browse.failure?.message ?? (isNeeded && value === "" && "This conversation was imported, so a suite must name its chatbot.")}>
      {(control) => (
        <div className="row">
          <select {...control} className="input grow" value={value} onChange={(event) => onChange(event.target.value)}>
            <option value="">{isNeeded ? "Choose a suite" : "As before"}</option>
            {recent.map(({ path, name }) => <option key={path} value={path}>That of {name}</option>)}
            {value !== "" && !recent.some(({ path }) => path === value) && <option>{value}</option>}
          </select>
          <Button onClick={() => browse.start()}>Browse</Button>
          <Unloaded query={suites} what="your suites" />
        </div>
      )}
    </Field>
  );
}
