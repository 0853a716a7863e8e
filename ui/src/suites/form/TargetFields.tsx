import { type ReactNode, useState } from "react";
import type { JsonValue } from "../../backend/types";
import { Segments } from "../../parts/Button";
import { FormDialog } from "../../parts/Dialog";
import { Problems } from "../../parts/Field";
import { Fold } from "../../parts/Fold";
import { at, type Node, type Path, set, text } from "../document";
import { ChoiceField } from "./ChoiceField";
import { holds, problemsAt, useForm } from "./context";
import { CurlImport, Secrets } from "./Credentials";
import { CommandField } from "./ListField";
import { MapField } from "./MapField";
import { Shorthand } from "./Shorthand";
import { TextField } from "./TextField";
import { TryIt } from "./TryIt";
import { ValueField } from "./ValueField";

const KINDS = [["model", "A model"], ["http", "An HTTP API"], ["websocket", "A WebSocket"], ["command", "A program"]] as const;
export type Kind = (typeof KINDS)[number][0];
export const BLANK_REMOTES = { http: { url: "" }, websocket: { url: "" }, command: [""] };

const METHODS = { "": "POST with a body, else GET", get: "GET", post: "POST", put: "PUT", patch: "PATCH", delete: "DELETE" };
const STREAMS = { "": "Tell from the response", sse: "Server-sent events", ndjson: "Lines of JSON" };
const TEMPLATES = "{{ message }} is the user’s message, {{ messages }} the conversation so far, and {{ session_id }} the chatbot’s session.";

/** The kind of the target, or of one of its variants. */
export function targetKind(document: Node, owner: Path = ["target"]): Kind {
  return KINDS.map(([kind]) => kind).find((kind) => kind !== "model" && at(document, [...owner, kind]) !== undefined) ?? "model";
}

/** How the chatbot is reached. The children are the fields of one that is a model. */
export function TargetFields({ children }: { children: ReactNode }) {
  const form = useForm();
  const kind = targetKind(form.document);
  const [wanted, setWanted] = useState<Kind>();
  const become = (kind: Kind) => {
    const { provider, name } = form.defaultModels.simulator;
    const blanks: Record<Kind, JsonValue> = { model: `${provider}:${name}`, ...BLANK_REMOTES };
    return form.change(set(["target"], { [kind]: blanks[kind] }));
  };
  const written: Path[] = [["system"], ["tools"], [kind, "url"], [kind, "body"], [kind, "headers"], ["command", 0]];
  const holdsWork = written.some((path) => text(at(form.document, ["target", ...path])) !== "");
  return (
    <>
      <div><Segments label="The chatbot is" options={KINDS} value={kind} onChange={(next) => next !== kind && (holdsWork ? setWanted(next) : void become(next))} /></div>
      {wanted && (
        <FormDialog title="Replace the chatbot?" verb="Replace" destructive onSubmit={() => become(wanted)} onClose={() => setWanted(undefined)}>
          <p>{kind === "model" ? "Its system prompt and tools leave the suite." : "What you filled in for it leaves the suite."} Cases and judging stay as they are.</p>
        </FormDialog>
      )}
      {kind === "model" ? children : <><RemoteFields owner={["target"]} kind={kind} /><Problems problems={problemsAt(form, ["target"])} /></>}
    </>
  );
}

/** The user's own server or program. Pasting a curl command and trying a message are for the target, and not its variants. */
export function RemoteFields({ owner, kind }: { owner: Path; kind: Exclude<Kind, "model"> }) {
  const path = [...owner, kind];
  if (kind !== "command") return <Shorthand path={path} main="url">{kind === "http" ? <HttpFields path={path} /> : <SocketFields path={path} />}</Shorthand>;
  return (
    <>
      <CommandField path={path} hint="It starts in the suite’s folder for each conversation, and reads and writes a line of JSON for each turn." />
      {isOfTarget(path) && <TryIt />}
      <Timeout path={owner} />
    </>
  );
}

function isOfTarget(path: Path): boolean {
  return path[0] === "target";
}

function HttpFields({ path }: { path: Path }) {
  const form = useForm();
  const open = [...path, "open"];
  return (
    <>
      {isOfTarget(path) && <CurlImport />}
      <TextField path={[...path, "url"]} label="Address" shape="line" required example="https://example.com/chat" whenEmpty="Give the address that messages go to." />
      <Headers path={path} />
      <ValueField path={[...path, "body"]} label="Request body" optional example='{"text": "{{ message }}"}' hint={TEMPLATES} />
      <Reply path={path} />
      <div>
        <Fold title="Method and streaming" about="How it is asked, and how it answers" used={holds(form, path, "method", "stream", "done", "tool_calls", "timeout")}>
          <div className="columns">
            <ChoiceField path={[...path, "method"]} label="Method" options={METHODS} />
            <ChoiceField path={[...path, "stream"]} label="Streaming" options={STREAMS} />
          </div>
          <FurtherFields path={path} />
        </Fold>
        <Fold title="Opening request" about="Sent once before the first message, such as to get a session" used={holds(form, path, "open")}>
          <TextField path={[...open, "url"]} label="Address of the opening request" shape="line" example="https://example.com/sessions" />
          <ChoiceField path={[...open, "method"]} label="Its method" options={METHODS} />
          <MapField path={[...open, "headers"]} label="Its headers" hint="With none, it has those above." noun="opening header" example="Authorization" />
          <ValueField path={[...open, "body"]} label="Its body" optional />
          <Problems problems={problemsAt(form, open)} />
        </Fold>
      </div>
    </>
  );
}

function SocketFields({ path }: { path: Path }) {
  const form = useForm();
  return (
    <>
      <TextField path={[...path, "url"]} label="Address" shape="line" required example="wss://example.com/chat" whenEmpty="Give the address to connect to." />
      <Headers path={path} />
      <ValueField path={[...path, "body"]} label="What each message is sent as" optional example='{"text": "{{ message }}"}' hint={`Left empty, it is sent as it is. ${TEMPLATES}`} />
      <Reply path={path} />
      <Fold title="Opening and streaming" about="A first frame, and replies that come in pieces" used={holds(form, path, "open", "done", "tool_calls", "timeout")}>
        <ValueField path={[...path, "open"]} label="Sent once, on connecting" optional example='{"type": "hello"}' />
        <FurtherFields path={path} />
      </Fold>
    </>
  );
}

function Headers({ path }: { path: Path }) {
  return (
    <>
      <MapField path={[...path, "headers"]} label="Headers" hint="Write a key as {{ env.BOT_KEY }}, so that it stays out of the file." noun="header" example="Authorization">
        {(value, name) => <TextField path={value} label={`Value of ${name}`} hideLabel required shape="line" />}
      </MapField>
      <Secrets path={path} />
    </>
  );
}

function Reply({ path }: { path: Path }) {
  const form = useForm();
  return (
    <>
      {isOfTarget(path) && <TryIt path={path} />}
      <div className="columns">
        <TextField path={[...path, "reply"]} label="Where the reply is" shape="line" example="$.answer" hint="A JSONPath. Left empty, the whole response is the reply." />
        <TextField path={[...path, "session_id"]} label="Where the session id is" shape="line" example="$.session" hint="If the chatbot gives one." />
      </div>
      <Problems problems={problemsAt(form, path)} />
    </>
  );
}

function FurtherFields({ path }: { path: Path }) {
  return (
    <>
      <div className="columns">
        <TextField path={[...path, "done"]} label="What marks the last piece" shape="line" example="$.done" />
        <TextField path={[...path, "tool_calls"]} label="Where tool calls are" shape="line" example="$.actions" />
      </div>
      <Timeout path={path} />
    </>
  );
}

function Timeout({ path }: { path: Path }) {
  return <TextField path={[...path, "timeout"]} label="Longest wait" shape="number" hint="In seconds, for each reply." />;
}
