import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { yaml } from "@codemirror/lang-yaml";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { Annotation, type Text } from "@codemirror/state";
import { EditorView, highlightActiveLine, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { type Ref, useEffect, useImperativeHandle, useLayoutEffect, useRef } from "react";
import type { Diagnostic } from "../backend/types";
import { difference, lineEnding } from "./lines";

export interface YamlHandle {
  reveal: (problem: Diagnostic) => void;
}

interface YamlEditorProps {
  text: string;
  /** The problems of `text`, or nothing while it is being checked. */
  diagnostics: Diagnostic[] | undefined;
  onType: (text: string) => void;
  ref: Ref<YamlHandle>;
}

const fromOutside = Annotation.define<true>();

const colours = HighlightStyle.define([
  { tag: tags.propertyName, color: "var(--accent)" },
  { tag: tags.comment, color: "var(--text-faint)", fontStyle: "italic" },
  { tag: [tags.separator, tags.punctuation, tags.bracket], color: "var(--text-faint)" },
]);

export default function YamlEditor({ text, diagnostics, onType, ref }: YamlEditorProps) {
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const latest = useRef({ text, onType });
  useLayoutEffect(() => {
    latest.current = { text, onType };
  });

  useLayoutEffect(() => {
    const editor = new EditorView({
      parent: parent.current ?? undefined,
      doc: latest.current.text,
      extensions: [
        lineNumbers(),
        lintGutter(),
        history(),
        highlightActiveLine(),
        yaml(),
        syntaxHighlighting(colours),
        keymap.of([...defaultKeymap.filter(({ key }) => key !== "Mod-Enter"), ...historyKeymap]),
        EditorView.lineWrapping,
        EditorView.cspNonce.of(document.getElementById("nonce-holder")?.nonce ?? ""),
        EditorView.contentAttributes.of({ "aria-label": "The suite as YAML", tabindex: "0" }),
        EditorView.updateListener.of(({ docChanged, transactions, state }) => {
          if (!docChanged || transactions.some((transaction) => transaction.annotation(fromOutside))) return;
          latest.current.onType(state.doc.sliceString(0, undefined, lineEnding(latest.current.text)));
        }),
      ],
    });
    view.current = editor;
    return () => editor.destroy();
  }, []);

  // Replacing only what differs keeps the caret and the undo history, and brings a form's edit into sight.
  useLayoutEffect(() => {
    const editor = view.current;
    const changes = editor && difference(editor.state.doc.toString(), text.replace(/\r\n?/g, "\n"));
    if (!changes) return;
    const effects = editor.hasFocus ? [] : EditorView.scrollIntoView(changes.from + changes.insert.length, { yMargin: 60 });
    editor.dispatch({ changes, effects, annotations: fromOutside.of(true) });
  }, [text]);

  useEffect(() => {
    const editor = view.current;
    if (!editor || !diagnostics) return;
    const marks = diagnostics.map((problem) => ({ ...span(editor.state.doc, problem), severity: problem.severity, message: problem.message }));
    editor.dispatch(setDiagnostics(editor.state, marks));
  }, [diagnostics]);

  useImperativeHandle(ref, () => ({
    reveal(problem) {
      view.current?.dispatch({ selection: { anchor: span(view.current.state.doc, problem).from }, scrollIntoView: true });
      view.current?.focus();
    },
  }));

  return <div ref={parent} className="yaml" />;
}

/** From a problem's place to the end of its line. Rust counts characters, and the editor UTF-16 units. */
function span(doc: Text, { line, column }: Diagnostic) {
  const { from, to, text } = doc.line(Math.min(Math.max(line, 1), doc.lines));
  return { from: from + [...text].slice(0, Math.max(column - 1, 0)).join("").length, to };
}
