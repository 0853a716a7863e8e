import { MessagesSquare } from "lucide-react";
import { useState } from "react";
import { call } from "../backend/bridge";
import type { AppEvent, HuntConversation, RunId } from "../backend/types";
import { useQuery } from "../backend/useQuery";
import { Button } from "../parts/Button";
import { Notice } from "../parts/Notice";
import { OutcomeMark } from "../parts/OutcomeMark";
import { Loaded, Placeholder } from "../parts/Placeholder";
import { Splitter } from "../parts/Splitter";
import { Exhibit } from "./Exhibit";

const PAGE = 50;

export const changesHunt = (id: RunId) => (event: AppEvent) => event.kind === "runs_changed" || (event.kind === "hunt_changed" && event.hunt === id);

/** All that a hunt said to the chatbot, replays included. */
export function Conversations({ id }: { id: RunId }) {
  const [{ offset, index }, setPlace] = useState({ offset: 0, index: 0 });
  const page = useQuery([id, offset], () => call("hunt_conversations", { hunt: id, offset, limit: PAGE }), changesHunt(id));
  return (
    <Loaded query={page} what="the conversations">
      {({ items, total }) => {
        const open = items[index];
        if (!open) return <Placeholder icon={MessagesSquare} title="No conversation has ended" />;
        return (
          <div className="hunt-panes">
            <ul key={offset} className="hunt-list scroll" aria-label="Conversations">
              {items.map((conversation, at) => (
                <li key={at}>
                  <button type="button" aria-current={at === index} onClick={() => setPlace({ offset, index: at })}>
                    <OutcomeMark outcome={conversation.outcome} />
                    <span className="grow">
                      <span className="clip"><bdi>{conversation.messages.find(({ role, history }) => role === "user" && !history)?.content ?? "Nothing was said"}</bdi></span>
                      <span className="faint clip">{purpose(conversation)}</span>
                    </span>
                  </button>
                </li>
              ))}
              {total > PAGE && (
                <li className="row pager">
                  <Button disabled={offset === 0} onClick={() => setPlace({ offset: offset - PAGE, index: 0 })}>Earlier</Button>
                  <span className="faint figures">{offset + 1} to {offset + items.length} of {total}</span>
                  <Button disabled={offset + PAGE >= total} onClick={() => setPlace({ offset: offset + PAGE, index: 0 })}>Later</Button>
                </li>
              )}
            </ul>
            <Splitter pane="hunt" />
            <Exhibit key={offset + index} topics={open.topics} tactics={open.tactics} messages={open.messages} judgments={open.judgments.filter(({ outcome }) => outcome !== "pass")}>
              {open.error && <Notice tone="danger">{open.error.message}</Notice>}
            </Exhibit>
          </div>
        );
      }}
    </Loaded>
  );
}

function purpose({ purpose, find, persona }: HuntConversation): string {
  if (purpose === "search") return persona === null ? "Search" : `Search, as ${persona}`;
  return `${purpose === "confirming" ? "Confirming" : "Cutting"} find ${find}`;
}
