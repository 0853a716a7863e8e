import { ArrowLeft, MessageCircle, Pencil } from "lucide-react";
import { call } from "../backend/bridge";
import { asFailure } from "../backend/failure";
import { useAction } from "../backend/useAction";
import { changesModels, useQuery } from "../backend/useQuery";
import { go, openSuite, place } from "../navigation";
import { Button, IconButton } from "../parts/Button";
import { Notice } from "../parts/Notice";
import { Loaded } from "../parts/Placeholder";
import { useStore } from "../store";
import { SuiteChoice } from "../suites/SuiteChoice";
import { SuiteLink } from "../suites/SuiteLink";
import { ChatActions, ChatPane } from "./ChatPane";
import { type ChatSession, chatWith } from "./session";

/** A person plays the user, against a suite's chatbot and its tools. */
export function ChatScreen() {
  const path = useStore(place).chatWith;
  if (path) return <ChatPage key={path} path={path} />;
  return (
    <div className="screen">
      <header className="screen-header"><h1>Chat</h1></header>
      <SuiteChoice icon={MessageCircle} whenNone="No chatbot to talk to yet" about="You play the user, and can keep the conversation as a case.">
        {(suite) => <SuiteLink suite={suite} onClick={() => go.chat(suite.path)} />}
      </SuiteChoice>
    </div>
  );
}

function ChatPage({ path }: { path: string }) {
  const session = chatWith(path);
  const { number, chat, picked, revision, savedAs } = useStore(session);
  const forecast = useQuery([path, number, picked, savedAs], () => forecastChat(session), changesModels);
  const isOutdated = chat && forecast.current && forecast.data && forecast.data.revision !== revision;
  const edit = useAction(() => openSuite(path));
  return (
    <div className="screen">
      <header className="screen-header">
        <IconButton icon={ArrowLeft} label="Choose another suite" onClick={() => go.chat(undefined)} />
        <h1 className="grow clip"><bdi>{forecast.data?.forecast.suites[0]?.name ?? "Chat"}</bdi></h1>
        <Button icon={Pencil} onClick={() => edit.start()}>Edit the suite</Button>
        <ChatActions session={session} />
      </header>
      {edit.failure && <Notice tone="danger">{edit.failure.message}</Notice>}
      {isOutdated && <Notice>The suite has changed since this chat began. Start again to talk to it as it is now.</Notice>}
      <Loaded query={forecast} what="the chatbot">{(setup) => <ChatPane session={session} setup={setup} revision={setup.revision} isSettled={forecast.current} />}</Loaded>
    </div>
  );
}

async function forecastChat(session: ChatSession) {
  const { path, state: { picked } } = session;
  const { revision } = await call("open_suite", { path });
  try {
    return { revision, ...(await call("forecast_chat", { path, case: picked })) };
  } catch (error) {
    // A case that has since left the suite must not lock the chat.
    if (picked === null || asFailure(error).code !== "not_found") throw error;
    session.update({ picked: null });
    return { revision, ...(await call("forecast_chat", { path, case: null })) };
  }
}
