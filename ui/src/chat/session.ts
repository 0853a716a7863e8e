import { call, onEvent } from "../backend/bridge";
import { asFailure, type Failure } from "../backend/failure";
import type { Chat } from "../backend/types";
import { place } from "../navigation";
import { Store } from "../store";

interface ChatState {
  /** Counts the times that the chat was started again. */
  number: number;
  /** It is opened with the first message, so that nothing is started or downloaded before. */
  chat?: Chat;
  /** The case that was picked to lend its variables and earlier messages. */
  picked: string | null;
  typed: string;
  /** The message that is waiting for its reply, and the reply so far. A retry has no new message. */
  turn?: { sent?: string; writing: string };
  /** The revision of the suite that the chat began with. */
  revision?: string;
  failure?: Failure;
  savedAs?: string;
}

/** The one chat, which stays as it is while other screens are shown. */
export class ChatSession extends Store<ChatState> {
  constructor(readonly path: string) {
    super({ number: 0, picked: null, typed: "" });
  }

  /** With no message, the one that failed is sent again. */
  async send(message?: string, agreed: string[] = []) {
    const { number } = this.state;
    const update = (change: Partial<ChatState>) => this.state.number === number && this.update(change);
    update({ typed: message === undefined ? this.state.typed : "", turn: { sent: message, writing: "" }, failure: undefined, savedAs: undefined });
    const stopListening = onEvent((event) => {
      const { chat, turn } = this.state;
      if (event.kind === "chat_text" && event.chat === chat?.id && turn) update({ turn: { ...turn, writing: turn.writing + event.text } });
    });
    try {
      const chat = this.state.chat ?? (await call("open_chat", { path: this.path, case: this.state.picked, agreed }));
      const { id } = chat;
      if (this.state.number !== number) return void (await call("close_chat", { id }));
      update({ chat });
      update({ chat: await (message === undefined ? call("retry_chat", { id }) : call("send_chat", { id, message })), turn: undefined });
    } catch (error) {
      // The message goes back to its field, ready to be sent again.
      update({ typed: [message, this.state.typed].filter(Boolean).join("\n"), turn: undefined, failure: asFailure(error) });
    } finally {
      stopListening();
    }
  }

  /** Ends the chat and its programs. The next message meets the suite as it is by then. */
  restart() {
    const { chat, number } = this.state;
    this.update({ number: number + 1, chat: undefined, turn: undefined, failure: undefined, savedAs: undefined });
    if (chat) void call("close_chat", { id: chat.id });
  }

  async save({ id }: Chat, name: string) {
    const open = place.state.suite?.path === this.path ? place.state.suite : undefined;
    await open?.flush();
    const { revision } = await call("save_chat", { id, name });
    await open?.reload();
    this.update({ savedAs: name, revision });
  }
}

let current: ChatSession | undefined;

export function chatWith(path: string): ChatSession {
  if (current?.path === path) return current;
  current?.restart();
  return (current = new ChatSession(path));
}
