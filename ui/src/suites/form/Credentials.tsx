/** The ways that a chatbot's keys reach the keychain. None of them comes back to the window. */
import { ClipboardPaste, KeyRound } from "lucide-react";
import { useState } from "react";
import { call } from "../../backend/bridge";
import type { CurlImport as Imported } from "../../backend/types";
import { Button } from "../../parts/Button";
import { FormDialog } from "../../parts/Dialog";
import { Field, GrowingText } from "../../parts/Field";
import { Notice } from "../../parts/Notice";
import { at, type Path, text } from "../document";
import { useForm } from "./context";

export function CurlImport() {
  const form = useForm();
  const [command, setCommand] = useState<string>();
  const [imported, setImported] = useState<Imported>();
  const fill = async (command: string) => {
    const imported = await call("curl_edits", { command });
    await form.change(() => imported.edits);
    setImported(imported);
  };
  return (
    <>
      <div className="row">
        <Button icon={ClipboardPaste} onClick={() => setCommand("")}>Paste a curl command</Button>
        <span className="faint">It fills in the fields below.</span>
      </div>
      {imported && <Found imported={imported} />}
      {command !== undefined && (
        <FormDialog title="Paste a curl command" verb="Fill in the form" incomplete={command.trim() === ""} onSubmit={() => fill(command)} onClose={() => setCommand(undefined)}>
          <Field label="The command" hint="From your API’s docs, or “Copy as cURL” in a browser. Nothing is sent, and keys in it stay out of the suite.">
            {(control) => <GrowingText {...control} spellCheck={false} placeholder="curl https://example.com/chat -d …" value={command} onChange={(event) => setCommand(event.target.value)} />}
          </Field>
        </FormDialog>
      )}
    </>
  );
}

function Found({ imported: { variables } }: { imported: Imported }) {
  const names = (saved: boolean) => variables.filter((variable) => variable.saved === saved).map(({ name }) => name).join(", ");
  const [ready, missing] = [names(true), names(false)];
  return (
    <>
      {ready && <Notice tone="success">Its credentials stay out of the suite, and are read from {ready}.</Notice>}
      {missing && (
        <Notice tone="warning" title={`No value was saved for ${missing}`}>
          Save it below, or set it in the environment or in a .env file beside the suite.
        </Notice>
      )}
    </>
  );
}

/** Offers to save a value for each `env.NAME` in the templates under `path`. */
export function Secrets({ path }: { path: Path }) {
  const templates = text(at(useForm().document, path));
  const variables = [...new Set(Array.from(templates.matchAll(/\{\{\s*env\.(\w+)[^{}]*\}\}/g), ([, name = ""]) => name))];
  const [saving, setSaving] = useState<{ variable: string; value: string }>();
  const [saved, setSaved] = useState<string>();
  if (variables.length === 0) return null;
  return (
    <div className="adders row wrap">
      {variables.map((variable) => <Button key={variable} kind="quiet" icon={KeyRound} onClick={() => setSaving({ variable, value: "" })}>Save a secret for {variable}</Button>)}
      <span role="status">{saved && <span className="tag success">{saved} is in the keychain</span>}</span>
      {saving && (
        <FormDialog title={`Save a secret for ${saving.variable}`} verb="Save" incomplete={saving.value === ""} onSubmit={() => call("save_secret", saving).then(() => setSaved(saving.variable))} onClose={() => setSaving(undefined)}>
          <Field label="Secret" hint="It goes to the system keychain and is never shown again.">
            {(control) => <input {...control} type="password" autoComplete="off" value={saving.value} onChange={(event) => setSaving({ ...saving, value: event.target.value })} />}
          </Field>
        </FormDialog>
      )}
    </div>
  );
}
