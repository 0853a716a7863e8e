import { SendHorizontal } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { call } from "../../backend/bridge";
import type { Probe } from "../../backend/types";
import { useAction } from "../../backend/useAction";
import { Button, Segments } from "../../parts/Button";
import { LongText } from "../../parts/LongText";
import { Notice } from "../../parts/Notice";
import { Spinner } from "../../parts/Placeholder";
import { useFirst } from "../../parts/useFirst";
import { focusableWhenScrolling } from "../../parts/scrolling";
import { ConsentDialog } from "../../run/Consent";
import { duration } from "../../wording";
import { at, type Path, set, text } from "../document";
import { useForm } from "./context";

const SOUGHT = [["reply", "the reply"], ["session_id", "the session id"]] as const;
const LONGEST_VALUE = 300;

/** Sends one message and shows what came back. With a `path`, clicking a field says where the reply is. */
export function TryIt({ path }: { path?: Path }) {
  const form = useForm();
  const [message, setMessage] = useState("Hello");
  const [probe, setProbe] = useState<Probe>();
  const [asking, setAsking] = useState<string[]>();
  const attempt = useAction(async (agreed?: string[]) => {
    setProbe(undefined);
    const path = await form.save();
    const consent = agreed ? [] : await call("try_consent", { path });
    if (consent.length > 0) setAsking(consent);
    else setProbe(await call("try_target", { path, message, agreed: agreed ?? [] }));
  });
  // The button is often at the foot of the pane, with no room beneath for the answer.
  const card = useRef<HTMLDivElement>(null);
  const answer = probe ?? attempt.failure;
  useEffect(() => {
    if (answer) card.current?.scrollIntoView({ block: "nearest" });
  }, [answer]);
  return (
    <div ref={card} className="card compact try-it stack tight" role="group" aria-label="Trying the chatbot">
      <form className="row" onSubmit={(event) => { event.preventDefault(); attempt.start(); }}>
        <input className="input" aria-label="A message to try" dir="auto" value={message} onChange={(event) => setMessage(event.target.value)} />
        {attempt.busy && <Spinner />}
        <Button type="submit" icon={SendHorizontal} disabled={attempt.busy || message.trim() === ""}>Try it</Button>
      </form>
      {!probe && !attempt.failure && <p className="faint">Sends this one message, and shows the response{path && " so that you can click the reply in it"}.</p>}
      {attempt.failure && <Notice tone="danger">{attempt.failure.message}</Notice>}
      {probe && <Response probe={probe} path={path} />}
      {asking && <ConsentDialog consent={asking} onAgree={() => attempt.start(asking)} onClose={() => setAsking(undefined)} />}
    </div>
  );
}

function Response({ probe: { status, raw, fields, reply, error, latency_ms }, path }: { probe: Probe; path: Path | undefined }) {
  const form = useForm();
  const [sought, setSought] = useState<(typeof SOUGHT)[number][0]>("reply");
  const [shown, more] = useFirst(fields, 100);
  const chosen = (key: string) => path && text(at(form.document, [...path, key]));
  // What was read from the response no longer holds once another field is chosen.
  const [triedWith] = useState(chosen("reply"));
  const isAsTried = triedWith === chosen("reply");
  const canPick = path !== undefined && fields.length > 0;
  return (
    <>
      <p className="faint figures">{[status !== null && `Status ${status}`, duration(latency_ms)].filter(Boolean).join(" · ")}</p>
      {error !== null && isAsTried && <Notice tone="warning">{error}</Notice>}
      {reply !== null && isAsTried && (!canPick || triedWith !== "") && <Notice tone="success" title="The reply">{reply.slice(0, 2000)}</Notice>}
      {canPick && (
        <>
          <div className="row wrap"><strong>Click the field that holds</strong><Segments label="What to pick" options={SOUGHT} value={sought} onChange={setSought} /></div>
          <ul className="response-fields scroll" aria-label="Fields of the response">
            {shown.map((field, index) => (
              <li key={index}>
                <button type="button" aria-pressed={field.path === chosen(sought)} onClick={() => void form.change(set([...path, sought], field.path))}>
                  <code className="clip" title={field.path}>{field.path}</code>
                  <span className="clip grow" dir="auto">{field.value.slice(0, LONGEST_VALUE)}</span>
                  {SOUGHT.map(([key, name]) => field.path === chosen(key) && <span key={key} className="tag accent">{name}</span>)}
                </button>
              </li>
            ))}
          </ul>
          {more}
        </>
      )}
      {raw !== "" && <details open><summary>Raw response</summary><div ref={focusableWhenScrolling} className="raw scroll"><LongText text={raw} /></div></details>}
    </>
  );
}
