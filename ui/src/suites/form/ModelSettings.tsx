import { Fold } from "../../parts/Fold";
import { at, type Path } from "../document";
import { ChoiceField } from "./ChoiceField";
import { holds, problemsWithin, useForm } from "./context";
import { CommandField } from "./ListField";
import { isVariant, modelPath, providerOf, readModel, SERVER_KEYS, SETTING_KEYS } from "./model";
import { Shorthand } from "./Shorthand";
import { TextField } from "./TextField";

const APIS = { "": "The usual one", chat_completions: "Chat Completions", responses: "Responses" };

/** The settings that the model at `owner` can have. One that does not apply is shown only while it is written, so that it can be cleared. */
export function ModelSettings({ owner }: { owner: Path }) {
  const form = useForm();
  // A role that plays the default model has nowhere to write settings.
  if (at(form.document, owner) === undefined) return null;
  const path = modelPath(form.document, owner);
  const key = (name: string) => [...(holds(form, owner, name) ? owner : path), name];
  const isWritten = (name: string) => at(form.document, key(name)) !== undefined;
  const own = readModel(form.document, owner);
  const provider = providerOf(own.model === "" && isVariant(owner) ? readModel(form.document, ["target"]) : own);
  const isLocal = ["", "local", "taught"].includes(provider);
  const isHosted = !isLocal && provider !== "command";
  const shows = (name: string, applies: boolean) => applies || isWritten(name);
  // Picking a connection writes its server, which is no reason to unfold.
  const used = SETTING_KEYS.some(isWritten) || SERVER_KEYS.some((name) => problemsWithin(form, key(name)).length > 0);
  return (
    <Fold title="Model settings" about={isHosted ? "Sampling, length of replies and the server" : "Sampling and length of replies"} used={used}>
      <Shorthand path={path} main="model">
        {isWritten("command") ? (
          <CommandField path={key("command")} hint="It starts in the suite’s folder, and reads and writes a line of JSON for each call." />
        ) : (
          <TextField path={[...path, "model"]} label="Provider and name" shape="line" required={!isVariant(owner)} example="openai:gpt-4o-mini" hint="For a model that is not in the list." />
        )}
        <div className="columns">
          <TextField path={key("temperature")} label="Temperature" shape="number" hint="From 0 to 2. Higher is more varied." />
          <TextField path={key("top_p")} label="Top p" shape="number" hint="From 0 to 1. Lower keeps to likelier words." />
          <TextField path={key("max_tokens")} label="Longest reply" shape="number" hint="In tokens." />
          {shows("timeout", !isLocal) && <TextField path={key("timeout")} label="Longest wait" shape="number" hint="In seconds, for each call." />}
          {shows("base_url", isHosted) && <TextField path={key("base_url")} label="Server address" shape="line" fallback="The provider’s own" />}
          {shows("api_key_env", isHosted) && <TextField path={key("api_key_env")} label="Variable that holds the key" shape="line" example="JUDGE_KEY" hint="Its name, and never the key itself." />}
          {shows("reasoning_effort", isHosted) && <TextField path={key("reasoning_effort")} label="Reasoning effort" shape="line" example="low" hint="Passed on as written." />}
          {shows("api", provider === "openai" || provider === "azure") && <ChoiceField path={key("api")} label="API" options={APIS} />}
          {shows("api_version", provider === "azure") && <TextField path={key("api_version")} label="API version" shape="line" example="2024-10-21" hint="For Azure’s older addresses." />}
          {shows("context_length", provider === "ollama") && <TextField path={key("context_length")} label="Context length" shape="number" hint="In tokens." />}
        </div>
      </Shorthand>
    </Fold>
  );
}
