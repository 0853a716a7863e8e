import { useState } from "react";
import { call } from "../backend/bridge";
import type { Connection, ConnectionDraft } from "../backend/types";
import { useAction } from "../backend/useAction";
import { useQuery } from "../backend/useQuery";
import { Button, Segments } from "../parts/Button";
import { FormDialog } from "../parts/Dialog";
import { Field } from "../parts/Field";
import { Notice } from "../parts/Notice";
import { Spinner } from "../parts/Placeholder";
import { count } from "../wording";
import { HOSTED, type Hosted, splitModel } from "./providers";

const KEY_PLACES = [["keychain", "Save a key"], ["variable", "Use a variable"]] as const;

interface ConnectionDialogProps {
  saved: Connection | undefined;
  /** The names of the connections so far. Saving under one would replace it. */
  taken: string[];
  onClose: () => void;
}

export function ConnectionDialog({ saved, taken, onClose }: ConnectionDialogProps) {
  const [typed, setTyped] = useState({
    name: saved?.name ?? "",
    model: saved ? splitModel(saved.model).name : "",
    base_url: saved?.base_url ?? "",
    api_key_env: saved?.api_key_env ?? "",
    api_key: "",
  });
  const [provider, setProvider] = useState<Hosted>(saved ? splitModel(saved.model).provider : "openai");
  const usual = useQuery([provider], () => call("usual_address", { provider }));
  const usualAddress = (usual.current && usual.data) || "";
  const isAzure = provider === "azure";
  const [keyPlace, setKeyPlace] = useState<"keychain" | "variable">(saved?.api_key_env ? "variable" : "keychain");
  const [tested, setTested] = useState<{ server: string; models: string[] }>();

  const draft: ConnectionDraft = { ...typed, provider, base_url: typed.base_url.trim() || usualAddress, ...(keyPlace === "keychain" ? { api_key_env: null } : { api_key: null }) };
  const server = JSON.stringify([provider, draft.base_url, draft.api_key, draft.api_key_env]);
  const offered = tested?.server === server ? tested.models : undefined;
  const test = useAction(async () => setTested({ server, models: await call("try_connection", { draft }) }));
  const bind = (key: keyof typeof typed) => ({
    value: typed[key],
    spellCheck: false,
    autoComplete: "off",
    onChange: (event: { target: { value: string } }) => setTyped({ ...typed, [key]: event.target.value }),
  });
  const choose = (next: Hosted) => {
    // One provider's usual address is no use to another.
    if (typed.base_url.trim() === usualAddress) setTyped({ ...typed, base_url: "" });
    setProvider(next);
  };
  const noAddress = draft.base_url === "";
  const isTaken = !saved && taken.includes(typed.name.trim() || typed.model.trim());

  return (
    <FormDialog
      title={saved ? `Edit ${saved.name}` : "Add a hosted connection"}
      verb="Save"
      incomplete={noAddress || typed.model.trim() === "" || isTaken}
      onSubmit={() => call("save_connection", { draft })}
      onClose={onClose}
    >
      <Field label="Provider">
        {(control) => (
          <select {...control} value={provider} onChange={(event) => choose(event.target.value as Hosted)}>
            {Object.entries(HOSTED).map(([value, { label }]) => <option key={value} value={value}>{label}</option>)}
          </select>
        )}
      </Field>
      <Field label="Base URL" hint={usualAddress && "Leave it empty for the usual address."}>
        {(control) => <input {...control} {...bind("base_url")} placeholder={isAzure ? "https://RESOURCE.openai.azure.com" : usualAddress} />}
      </Field>
      <div><Segments label="Where the key is kept" options={KEY_PLACES} value={keyPlace} onChange={setKeyPlace} /></div>
      {keyPlace === "keychain" ? (
        <Field label="API key" hint={saved?.key_in_keychain ? "A key is saved for this address. Type another to replace it." : "It goes to the system keychain and is never shown again. Leave it empty if the server needs none."}>
          {(control) => <input {...control} {...bind("api_key")} type="password" />}
        </Field>
      ) : (
        <Field label="Variable name" hint="The key is read from this environment variable, or from a .env file.">
          {(control) => <input {...control} {...bind("api_key_env")} placeholder={HOSTED[provider].variable} />}
        </Field>
      )}
      <div className="row" hidden={isAzure}>
        <Button disabled={noAddress || test.busy} onClick={() => test.start()}>Test and list models</Button>
        {test.busy && <Spinner />}
        <span role="status">{offered && !test.busy && !test.failure && <span className="tag success">It works, and offers {count(offered.length, "model")}</span>}</span>
      </div>
      {test.failure && <Notice tone="danger">{test.failure.message}</Notice>}
      <Field label={isAzure ? "Deployment name" : "Model"} hint={isAzure && "Azure does not list deployments, so type the name that you gave yours."}>
        {(control) => (
          <div className="row">
            <input {...control} {...bind("model")} placeholder="Its name on that server" />
            {offered && offered.length > 0 && (
              <select className="input" aria-label="Models on the server" value={offered.includes(typed.model) ? typed.model : ""} onChange={bind("model").onChange}>
                <option value="" disabled>Pick from the list</option>
                {offered.map((model) => <option key={model}>{model}</option>)}
              </select>
            )}
          </div>
        )}
      </Field>
      {!saved && (
        <Field label="Name" hint="What the model picker calls it. Leave it empty to use the model’s name." problems={isTaken ? [{ severity: "error", message: "A connection already has this name. Type another." }] : []}>
          {(control) => <input {...control} {...bind("name")} dir="auto" />}
        </Field>
      )}
    </FormDialog>
  );
}
