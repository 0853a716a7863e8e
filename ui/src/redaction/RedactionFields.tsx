import { call } from "../backend/bridge";
import type { Redacted, RedactionOptions } from "../backend/types";
import { changesModels, useQuery } from "../backend/useQuery";
import { preparations } from "../models/preparations";
import { Field, GrowingText } from "../parts/Field";
import { Fold } from "../parts/Fold";
import { Notice } from "../parts/Notice";
import { Unloaded } from "../parts/Placeholder";
import { PreparationProgress } from "../parts/Progress";
import { useStore } from "../store";
import { bytes } from "../wording";

export const NO_REDACTION: RedactionOptions = { emails: false, phones: false, cards: false, accounts: false, names: false, patterns: [], names_model: null };

const NAMES_MODEL = "bert-base-ner";

const KINDS = [
  ["emails", "E-mail addresses"],
  ["phones", "Phone numbers"],
  ["cards", "Card numbers"],
  ["accounts", "Account numbers"],
  ["names", "People’s names"],
] as const;

export function RedactionFields({ value, onChange }: { value: RedactionOptions; onChange: (value: RedactionOptions) => void }) {
  const isUsed = KINDS.some(([kind]) => value[kind]) || value.patterns.length > 0;
  return (
    <Fold title="Redact personal details" about="Replace them with placeholders such as [EMAIL_1]" used={isUsed}>
      <div className="row wrap">
        {KINDS.map(([kind, label]) => (
          <label key={kind} className="chip"><input type="checkbox" checked={value[kind]} onChange={() => onChange({ ...value, [kind]: !value[kind] })} />{label}</label>
        ))}
      </div>
      {value.names && <NamesModel />}
      <Field label="Your own words or patterns, one a line" hint="Regular expressions, in any letter case. Put \ before a sign such as + or ( to mean the sign itself.">
        {(control) => (
          <GrowingText {...control} spellCheck={false} placeholder="e.g. CUST-\d+" value={value.patterns.join("\n")} onChange={({ target }) => onChange({ ...value, patterns: target.value ? target.value.split("\n") : [] })} />
        )}
      </Field>
      <p className="soft">
        Redaction does not catch street addresses, dates of birth, ID numbers, passwords, or details that are spelled out or described. It misses some
        names, above all in lower case or outside English. Read the result before you share it.
      </p>
    </Fold>
  );
}

/** What was replaced, and what may remain. */
export function RedactedNotice({ redacted }: { redacted: Redacted | null | undefined }) {
  return redacted && <Notice title={redacted.summary}>{redacted.caveat}</Notice>;
}

function NamesModel() {
  const machine = useQuery([], () => call("machine"), changesModels);
  const model = machine.data?.encoders.find(({ name }) => name === NAMES_MODEL);
  const progress = useStore(preparations).progress.find(({ model }) => model === NAMES_MODEL);
  if (progress) return <PreparationProgress preparation={progress} />;
  const download = model && !model.ready && model.download_bytes ? ` It is downloaded first, from Hugging Face (${bytes(model.download_bytes)}).` : "";
  return <p className="faint">A model on this computer finds the names. It is slow: ten thousand messages can take an hour.{download} <Unloaded query={machine} what="the size of any download" /></p>;
}
