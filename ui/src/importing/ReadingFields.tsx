import type { FileSummary, Format, Mapping, ReadOptions, Role, TableField, TableLayout, TableShape } from "../backend/types";
import { Field } from "../parts/Field";
import { Fold } from "../parts/Fold";

export const AS_DETECTED: ReadOptions = { format: null, mapping: { layout: null, sheet: null, columns: {}, speakers: {} } };

const FORMATS: Record<Format, string> = {
  table: "A table: CSV, TSV or XLSX",
  text: "Plain text",
  "openai-chat": "OpenAI messages",
  "anthropic-messages": "Anthropic messages",
  sharegpt: "ShareGPT",
  "chatgpt-export": "ChatGPT export",
  langfuse: "Langfuse",
  langsmith: "LangSmith",
  "otel-genai": "OpenTelemetry GenAI",
  "otel-openinference": "OpenInference",
  inspect: "Inspect",
  promptfoo: "promptfoo",
  deepeval: "DeepEval",
  "tau-bench": "tau-bench",
  autochain: "AutoChain",
  exchanges: "Questions and answers in JSON",
  rehearsal: "Rehearsal report",
  "rehearsal-jsonl": "Rehearsal conversations",
};
const LAYOUTS: Record<TableLayout, string> = { message: "One message", exchange: "A question and its answer", conversation: "A whole conversation" };
const ROLES: Record<Role, string> = { user: "The user", assistant: "The chatbot", system: "A system prompt", tool: "A tool" };
const FIELDS: Record<TableField, string> = {
  role: "Who speaks",
  text: "What is said",
  user: "The user’s message",
  assistant: "The chatbot’s reply",
  transcript: "The transcript",
  conversation: "The conversation’s id",
  order: "Order or time",
  system: "System prompt",
  tool_calls: "Tool calls",
  tool_call_id: "The call that a result answers",
  criterion: "Criterion",
  label: "A person’s label",
  expected_outcome: "Expected outcome",
  chatbot_role: "The chatbot’s role",
  case: "Case",
  trial: "Trial",
};
const MAIN_FIELDS: Record<TableLayout, TableField[]> = { message: ["role", "text", "conversation"], exchange: ["user", "assistant", "conversation"], conversation: ["transcript", "conversation"] };
const OTHER_FIELDS = (Object.keys(FIELDS) as TableField[]).filter((field) => !Object.values(MAIN_FIELDS).flat().includes(field));
const MOST_SPEAKERS = 30;

interface ReadingProps {
  value: ReadOptions;
  onChange: (value: ReadOptions) => void;
  /** How Rust understood them under `value`. */
  files: FileSummary[];
}

const tableOf = (files: FileSummary[]) => files.find(({ table }) => table)?.table ?? null;

/** Whether a speaker is neither known nor chosen. */
export function hasStrangers(files: FileSummary[]): boolean {
  return tableOf(files)?.speakers.some(({ role }) => role === null) ?? false;
}

/** The format, and what a table's columns and speakers stand for. What is not chosen is guessed. */
export function ReadingFields({ value, onChange, files }: ReadingProps) {
  const table = tableOf(files);
  const isNeeded = hasStrangers(files) || files.some(({ format }) => format === null);
  const map = (change: Partial<Mapping>) => onChange({ ...value, mapping: { ...value.mapping, ...change } });
  const layout = value.mapping.layout ?? table?.mapping.layout ?? null;
  const columns = Object.fromEntries(table?.columns.map((column) => [column, column]) ?? []);
  const hasColumns = table !== null && table.columns.length > 0;
  const column = (field: TableField) => (
    <Choice key={field} label={FIELDS[field]} none="No column" options={columns} value={value.mapping.columns[field] ?? table?.mapping.columns[field]} onChange={(name) => map({ columns: { ...value.mapping.columns, [field]: name ?? "" } })} />
  );
  const speakers = table?.speakers.slice(0, MOST_SPEAKERS) ?? [];
  return (
    <Fold title="Format and columns" about="Change these if the preview looks wrong" used={isNeeded}>
      <div className="mapping">
        <Choice label="Format" none="Detect it" options={FORMATS} value={value.format} onChange={(format) => onChange({ ...value, format })} />
        {table && table.sheets.length > 1 && (
          <Choice label="Sheet" none="Detect it" options={Object.fromEntries(table.sheets.map((sheet) => [sheet, sheet]))} value={value.mapping.sheet ?? table.mapping.sheet} onChange={(sheet) => map({ ...AS_DETECTED.mapping, sheet })} />
        )}
        {hasColumns && <Choice label="Each row holds" none="Choose" options={LAYOUTS} value={layout} onChange={(layout) => map({ layout, columns: {} })} />}
      </div>
      {hasColumns && layout && <div className="mapping">{MAIN_FIELDS[layout].map(column)}</div>}
      {speakers.length > 0 && (
        <div className="mapping">
          {speakers.map(({ name, role }) => (
            <Choice key={name} label={`“${name}” is`} none="Choose" options={ROLES} value={new Map(Object.entries(value.mapping.speakers)).get(name) ?? role} onChange={(role) => role && map({ speakers: { ...value.mapping.speakers, [name]: role } })} />
          ))}
        </div>
      )}
      {hasColumns && <FirstRows table={table} />}
      {hasColumns && layout && <Fold title="More columns" about="Those that are not used are kept as metadata"><div className="mapping">{OTHER_FIELDS.map(column)}</div></Fold>}
    </Fold>
  );
}

interface ChoiceProps<T extends string> {
  label: string;
  none: string;
  options: Record<T, string>;
  value: T | null | undefined;
  onChange: (value: T | null) => void;
}

function Choice<T extends string>({ label, none, options, value, onChange }: ChoiceProps<T>) {
  return (
    <Field label={label}>
      {(control) => (
        <select {...control} value={value ?? ""} onChange={({ target }) => onChange(target.value === "" ? null : (target.value as T))}>
          <option value="">{none}</option>
          {Object.entries<string>(options).map(([option, text]) => option !== "" && <option key={option} value={option}>{text}</option>)}
        </select>
      )}
    </Field>
  );
}

function FirstRows({ table: { columns, rows } }: { table: TableShape }) {
  return (
    <div className="first-rows" tabIndex={0}>
      <table className="table" aria-label="The first rows">
        <thead><tr>{columns.map((column, index) => <th key={index}><bdi>{column}</bdi></th>)}</tr></thead>
        <tbody>{rows.slice(0, 3).map((row, index) => <tr key={index}>{row.map((cell, index) => <td key={index}><bdi>{cell}</bdi></td>)}</tr>)}</tbody>
      </table>
    </div>
  );
}
