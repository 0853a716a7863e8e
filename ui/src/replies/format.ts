import { useSyncExternalStore } from "react";
import { remembered } from "../habits/remembered";
import { LONGEST_AT_ONCE } from "../parts/LongText";

/** Whether replies show as the text that judges and checks read. Other remembered changes, such as a pane's, parse no reply again. */
export function useExactText(): boolean {
  return useSyncExternalStore(remembered.subscribe, () => remembered.state.exact_text);
}

export function switchReplyFormat() {
  remembered.update({ exact_text: !remembered.state.exact_text });
}

const MARKUP = /[*`~|]|\]\(|(?:^|\s)_|^[ \t]*(?:[-+>#=]|\d+[.)]\s)/m;

/** Whether a reply is worth reading as Markdown. JSON is not, as it would lose its indentation and escapes. */
export function isFormattable(text: string): boolean {
  return text.length <= LONGEST_AT_ONCE && !isTangled(text) && MARKUP.test(text) && !isJson(text);
}

const MOST_LINES = 300;
const MOST_MARKS = 1000;
const MOST_COLUMNS = 20;
const DEEP_NESTING = /^(?:[ \t]*(?:>|[-+*][ \t]|\d+[.)][ \t])){5}|^[ \t]{80}/;
const ENDLESS_WORD = /(?:^|[^!-~])[!-~]{2000}/;

/** Parsing takes quadratic time, or recurses too deep, on the kinds of text that a model stuck in a loop writes. */
function isTangled(text: string): boolean {
  const lines = text.split(/\r\n?|\n/);
  return (
    lines.length > MOST_LINES ||
    text.split(/[*_~`|@[\]]/).length > MOST_MARKS ||
    lines.some((line) => DEEP_NESTING.test(line) || ENDLESS_WORD.test(line) || line.split("|").length > MOST_COLUMNS + 2)
  );
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
