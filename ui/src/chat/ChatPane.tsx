import { BookmarkPlus, RotateCcw, SendHorizontal } from "lucide-react";
import { useLayoutEffect, useRef, useState } from "react";
import type { Chat, ChatSetup, Message } from "../backend/types";
import { preparations } from "../models/preparations";
import { Button } from "../parts/Button";
import { FormDialog } from "../parts/Dialog";
import { Field, GrowingText } from "../parts/Field";
import { Notice } from "../parts/Notice";
import { Spinner } from "../parts/Placeholder";
import { PreparationProgress } from "../parts/Progress";
import { Messages } from "../review/Messages";
import { ToolState } from "../review/Trace";
import { Consent, isAgreed } from "../run/Consent";
import { Programs, Roles } from "../run/Disclosure";
import { useStore } from "../store";
import { isMap, text } from "../suites/document";
import type { ChatSession } from "./session";

interface ChatPaneProps {
  session: ChatSession;
  setup: ChatSetup;
  revision: string;
  /** Whether `setup` is that of the case that is picked. */
  isSettled: boolean;
}

export function ChatPane({ session, setup, revision, isSettled }: ChatPaneProps) {
  const { forecast } = setup;
  const { chat, turn, typed, failure, savedAs } = useStore(session);
  const [preparing] = useStore(preparations).progress;
  const [agreed, setAgreed] = useState<string[]>([]);
  const pane = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (pane.current) pane.current.scrollTop = pane.current.scrollHeight;
  }, [chat, turn, failure, savedAs]);
  const isNew = !chat && !turn;
  const canSend = typed.trim() !== "" && !turn && (!isNew || (isSettled && isAgreed(forecast.consent, agreed)));
  const send = () => {
    if (!canSend) return;
    if (isNew) session.update({ revision });
    void session.send(typed, agreed);
  };
  const messages: Message[] = [...(chat?.messages ?? setup.history)];
  if (turn?.sent) messages.push({ role: "user", content: turn.sent });
  if (turn?.writing) messages.push({ role: "assistant", content: turn.writing });
  return (
    <>
      <div ref={pane} className="chat scroll" role="log" aria-label="Transcript" tabIndex={0}>
        <div className="transcript">
          {isNew && (
            <>
              <header><h2>You play the user</h2><p className="soft">The chatbot is set up as in the suite. Nothing is judged.</p></header>
              <Roles roles={forecast.suites.flatMap(({ roles }) => roles)} downloads={forecast.downloads} />
              <Programs programs={forecast.commands} />
              <Consent consent={forecast.consent} agreed={agreed} onAgree={setAgreed} />
              {setup.cases.length > 0 && <CaseChoice session={session} setup={setup} />}
            </>
          )}
          {chat?.case && <p className="faint">Set up as in the case “<bdi>{chat.case}</bdi>”.</p>}
          <Messages messages={messages} />
          {turn && (preparing ? <PreparationProgress preparation={preparing} /> : <p className="ending faint"><Spinner />The chatbot is writing…</p>)}
          {!turn && chat && chat.tool_state !== null && <ToolState state={chat.tool_state} title="State of the tools" />}
          {!turn && chat?.error && <Notice tone="warning" actions={<Button onClick={() => void session.send()}>Try again</Button>}>{chat.error.message}</Notice>}
          {failure && <Notice tone="danger" title="The chatbot did not answer">{failure.message}</Notice>}
          {savedAs !== undefined && <Notice tone="success">The suite now has the case “{savedAs}”.</Notice>}
        </div>
      </div>
      <div className="composer">
        <form onSubmit={(event) => { event.preventDefault(); send(); }}>
          <div className="grow">
            <GrowingText
              className="input"
              aria-label="Your message"
              placeholder="Enter sends, and Shift+Enter starts a new line"
              autoFocus
              value={typed}
              onChange={(event) => session.update({ typed: event.target.value })}
              onKeyDown={(event) => {
                if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
                event.preventDefault();
                send();
              }}
            />
          </div>
          <Button type="submit" kind="primary" icon={SendHorizontal} disabled={!canSend}>Send</Button>
        </form>
      </div>
    </>
  );
}

function CaseChoice({ session, setup }: { session: ChatSession; setup: ChatSetup }) {
  const { picked } = useStore(session);
  const variables = isMap(setup.variables) ? Object.entries(setup.variables) : [];
  return (
    <div className="stack tight">
      <Field label="Set up as in" hint="A case lends its variables and earlier messages. You write the rest.">
        {(control) => (
          <select {...control} value={picked ?? setup.case ?? ""} onChange={(event) => session.update({ picked: event.target.value || null })}>
            <option value="">The suite, with no case</option>
            {setup.cases.map((name) => <option key={name} value={name}>{name}</option>)}
          </select>
        )}
      </Field>
      {variables.length > 0 && (
        <ul className="row wrap chat-variables" aria-label="Variables">
          {variables.map(([name, value]) => <li key={name} className="tag"><span className="clip">{name}: <bdi>{text(value)}</bdi></span></li>)}
        </ul>
      )}
    </div>
  );
}

export function ChatActions({ session }: { session: ChatSession }) {
  const { chat, turn } = useStore(session);
  const [saving, setSaving] = useState(false);
  return (
    <>
      <Button icon={RotateCcw} disabled={!chat && !turn} onClick={() => session.restart()}>Start again</Button>
      <Button icon={BookmarkPlus} kind="primary" disabled={!chat || turn !== undefined} onClick={() => setSaving(true)}>Save as a case</Button>
      {saving && chat && <SaveCase session={session} chat={chat} onClose={() => setSaving(false)} />}
    </>
  );
}

function SaveCase({ session, chat, onClose }: { session: ChatSession; chat: Chat; onClose: () => void }) {
  const [name, setName] = useState("");
  return (
    <FormDialog title="Save as a case" verb="Save" incomplete={name.trim() === ""} onSubmit={() => session.save(chat, name.trim())} onClose={onClose}>
      <Field label="Case name" hint="The case sends your messages again, word for word. Give it criteria or checks in the suite.">
        {(control) => <input {...control} dir="auto" value={name} onChange={(event) => setName(event.target.value)} />}
      </Field>
    </FormDialog>
  );
}
