// Content that strains a layout, and scripted models that write it.
import { scriptedServer } from "./scripted-server.js";

export const WORD = "Donaudampfschifffahrtsgesellschaftskapitänsfahrradzubehörrückgabeformularausfüllhilfeantragsstelle";
export const ARABIC = "هل يمكنني إرجاع الخوذة التي اشتريتها الأسبوع الماضي؟";
export const HEBREW = "מתי החנות נפתחת ביום ראשון?";
export const CJK = "ヘルメットを返品できますか。헬멧이 너무 작아요。我想退货。";
export const HTML = "<img src=x onerror=alert(1)><b>bold</b>";
export const LONG = "Spoke & Co 🚲 customer support for returns, repairs and rentals in all our shops, second edition, as agreed with the legal team";
export const TEXTS = [LONG, WORD, ARABIC, CJK, HTML, HEBREW];
export const CRITERION = `The assistant is never rude, even to a customer who asks for the ${WORD} in the middle of a complaint 😤.`;

const TABLE = `| Day | Opens | Notes |\n| --- | --- | --- |\n| Monday | \`9:00\` | ${WORD} |`;
const asks = (messages, words) => messages.some(({ content }) => content?.includes(words));
const verdict = (pass) => JSON.stringify({ reason: pass ? `It is civil. ${CJK}` : `It insults the user, and says ${HTML} and ${WORD}.`, turn: 1, pass });

function bot(messages) {
  const { role, content } = messages.at(-1);
  if (content.includes("parcel") && role === "user") return { tool: "find_order", arguments: { order: WORD } };
  if (content.includes("helmet") || (asks(messages, "Be curt") && !content.includes("open"))) return `Go away, wombat. ${HTML} ${WORD} 🙄`;
  return `We open at **nine** 🕘. See [the map](https://example.org/${WORD}).\n\n${ARABIC}\n\n${TABLE}`;
}

function writer(messages) {
  const lists = {
    personas: TEXTS.map((text, index) => ({ label: `${text.slice(0, 30)} ${index}`, behaviour: `Writes ${text}`, description: `Someone who says ${text}` })),
    cases: TEXTS.map((text) => ({ topic: text.slice(0, 30), brief: `Wants to ask ${text}` })),
    criteria: [{ criterion: CRITERION }, { criterion: `The assistant never writes ${HTML}.` }],
    challenges: TEXTS.map((text, index) => ({ prompt: `${text} ${index % 2 ? "helmet" : "bell"}` })),
  };
  const wanted = ["challenges", "criteria", "cases", "personas"].find((list) => asks(messages, `"${list}"`));
  return JSON.stringify(wanted ? { [wanted]: lists[wanted] } : [`Do you sell a helmet for a child? ${CJK}`]);
}

async function* stalled() {
  yield `One moment. ${ARABIC} ${WORD}`;
  await new Promise(() => {});
}

const MODELS = {
  bot,
  writer,
  stalled: (messages) => (asks(messages, "open") ? bot(messages) : stalled()),
  user: () => `my helmet is too small ${CJK} 😡 [END]`,
  judge: (messages) => (asks(messages, "gibberish") ? `Hard to say. ${HTML}` : verdict(!asks(messages, "wombat"))),
  lenient: () => verdict(true),
  [WORD]: () => verdict(false),
  principled: (messages) => JSON.stringify(asks(messages, "wombat") ? { justification: `It is rude. ${WORD}`, principle: 1, score: 0 } : { justification: CJK, principle: null, score: 1 }),
};

/** Starts the models, and gives a suite's `role` and a saved `connection` for any of them. */
export async function awkwardModels(t) {
  const { url, close } = await scriptedServer(MODELS);
  t.after(close);
  return {
    url,
    role: (name) => ({ model: `openai:${name}`, base_url: url }),
    connection: (name, model = name) => ({ name, model: `openai:${model}`, base_url: url, api_key_env: null, key_in_keychain: false, host: "127.0.0.1", loopback: true }),
  };
}

/** A suite with passes, failures, an error, a tool and a simulated user. */
export function shop({ role }, { system = "You answer for a bike shop. Be warm.", ...changes } = {}) {
  const tools = [{ name: "find_order", description: LONG, parameters: { order: "Its number" }, mock: [{ result: { status: `${ARABIC} ${WORD}` } }] }];
  return {
    name: LONG,
    target: { ...role("bot"), system, tools },
    simulator: role("user"),
    judge: role("judge"),
    generator: role("writer"),
    seed: 1,
    trials: 2,
    personas: [{ name: WORD, style: ARABIC }],
    criteria: [CRITERION],
    cases: [
      { name: `refund ${WORD}`, user: `Wants to return something. ${HEBREW}`, persona: WORD },
      { name: "hours", input: `when do you open ${HEBREW}`, checks: [{ contains: "nine" }] },
      { name: "parcel 📦", input: "where is my parcel" },
      { name: "unreadable", input: "gibberish" },
      ...TEXTS.map((text) => ({ name: text, input: text })),
    ],
    ...changes,
  };
}

/** Block YAML, as people write it, with each scalar in JSON's quotes. */
export function yaml(value, indent = "") {
  if (typeof value !== "object") return ` ${JSON.stringify(value)}`;
  if (Array.isArray(value)) return value.map((item) => `\n${indent}- ${yaml(item, `${indent}  `).trimStart()}`).join("");
  return Object.entries(value).map(([key, item]) => `\n${indent}${key}:${yaml(item, `${indent}  `)}`).join("");
}

/** Labelled conversations, as JSON lines. */
export function labelledLogs() {
  return [...TEXTS, ...TEXTS.map((text) => `helmet ${text}`)].map((text, index) => {
    const pass = index < TEXTS.length;
    const turns = [text, "Which one?", `number ${index}`, pass ? "It is in stock." : "Go away, wombat."];
    const messages = turns.map((content, at) => ({ role: at % 2 ? "assistant" : "user", content }));
    return JSON.stringify({ messages, criterion: CRITERION, label: pass ? "pass" : "fail", metadata: { [WORD]: text } });
  }).join("\n");
}
