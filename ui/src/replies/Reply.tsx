import { Code } from "lucide-react";
import { memo } from "react";
import Markdown, { type Options } from "react-markdown";
import remarkBreaks from "remark-breaks";
import remarkGfm from "remark-gfm";
import { LongText } from "../parts/LongText";
import { asText } from "./asText";
import { isFormattable, switchReplyFormat, useExactText } from "./format";

const OPTIONS: Options = {
  // A single tilde mostly means "about".
  remarkPlugins: [[remarkGfm, { singleTilde: false }], remarkBreaks, asText],
  // None of these can load or lead anywhere, whatever the plugins make.
  allowedElements: ["p", "br", "hr", "span", "em", "strong", "del", "code", "pre", "blockquote", "ul", "ol", "li", "input", "table", "thead", "tbody", "tr", "th", "td"],
  unwrapDisallowed: true,
  components: { input: ({ checked }) => (checked ? "☑" : "☐") },
};

/** A chatbot's reply. While one streams in, those before it are not parsed again. */
export const Reply = memo(function Reply({ text }: { text: string }) {
  const exact = useExactText();
  if (exact || !isFormattable(text)) return <LongText text={text} />;
  return <div className="markdown"><Markdown {...OPTIONS}>{text}</Markdown></div>;
});

/** It stands beside each reply that can be formatted, and switches them all. */
export const ExactTextSwitch = memo(function ExactTextSwitch({ text }: { text: string }) {
  const exact = useExactText();
  return isFormattable(text) && (
    <button type="button" className="tag exact-text" aria-pressed={exact} title="Show replies exactly as judges and checks read them" onClick={switchReplyFormat}>
      <Code size={12} aria-hidden />
      Exact text
    </button>
  );
});
