import { Plus } from "lucide-react";
import type { JsonValue } from "../../backend/types";
import { Button } from "../../parts/Button";
import { Problems } from "../../parts/Field";
import { Fold } from "../../parts/Fold";
import { at, isMap, type Path, text } from "../document";
import { ChoiceField, TickField } from "./ChoiceField";
import { holds, problemsAt, problemsWithin, useForm } from "./context";
import { CommandField, ListField } from "./ListField";
import { MapField } from "./MapField";
import { ModelField } from "./ModelField";
import { ModelSettings } from "./ModelSettings";
import { Shorthand } from "./Shorthand";
import { TextField } from "./TextField";
import { ValueField } from "./ValueField";

const NEW_TOOLS: Record<string, JsonValue> = {
  "Mock tool": { name: "", description: "", mock: [{ result: "" }] },
  "Tool played by a model": { name: "", description: "", prompt: "" },
  "MCP server": { mcp: [""] },
};
const TYPES = { string: "Text", number: "A number", integer: "A whole number", boolean: "Yes or no", array: "A list", object: "A map" };

/** The tools of the target, or of one of its variants. */
export function ToolsField({ owner = ["target"], about = "For a chatbot that looks things up or acts" }: { owner?: Path; about?: string }) {
  const form = useForm();
  return (
    <Fold title="Tools" about={about} used={holds(form, owner, "tools", "state", "max_tool_steps")}>
      <ListField
        path={[...owner, "tools"]}
        label=""
        noun="tool"
        adders={(add) => (
          <div className="adders">
            {Object.entries(NEW_TOOLS).map(([label, tool]) => <Button key={label} kind="quiet" icon={Plus} onClick={() => add(tool)}>{label}</Button>)}
          </div>
        )}
      >
        {(item, number) => <Tool path={item} number={number} />}
      </ListField>
      <Fold title="State and limit" about="What mock tools remember, and how long the chatbot may go on" used={holds(form, owner, "state", "max_tool_steps")}>
        <MapField path={[...owner, "state"]} label="Starting state" hint="Each conversation starts from these values. Rules can read and change them." noun="state value" example="booked" />
        <TextField path={[...owner, "max_tool_steps"]} label="Most tool steps" shape="number" fallback="8" hint="Before each reply. Past this, the chatbot has failed." />
      </Fold>
    </Fold>
  );
}

function Tool({ path, number }: { path: Path; number: number }) {
  const form = useForm();
  const key = (name: string) => [...path, name];
  const backing = holds(form, path, "mcp") ? "MCP server" : holds(form, path, "prompt") || (holds(form, path, "model") && !holds(form, path, "mock")) ? "Played by a model" : "Mock";
  const name = text(at(form.document, key("name")));
  return (
    <div className="card compact">
      <Fold title={name || `Tool ${number}`} about={backing} used={name === "" || problemsWithin(form, path).length > 0}>
        <Problems problems={problemsAt(form, path)} />
        {backing === "MCP server" ? (
          <CommandField path={key("mcp")} hint="It is started in the suite’s folder, afresh for each conversation." />
        ) : (
          <>
            <TextField path={key("name")} label="Tool name" shape="line" required example="find_order" />
            <TextField path={key("description")} label="What it does" required example="Looks up an order by its number." hint="The chatbot reads this to decide when to call it." />
            <Parameters path={key("parameters")} />
          </>
        )}
        {backing === "Played by a model" && (
          <>
            <TextField path={key("prompt")} label="What the model is asked" required example="Explain {{ word }} as JSON." hint="It can use the arguments by name, in double braces." />
            <ModelField role="tool" path={key("model")} label="Tool model" borrows="the chatbot" />
            <ModelSettings owner={key("model")} />
          </>
        )}
        {backing === "Mock" && (
          <ListField path={key("mock")} label="Rules" hint="The first rule that fits a call answers it." noun="rule" fewest={1} blank={() => ({ result: "" })}>
            {(rule, number) => <Rule path={rule} number={number} />}
          </ListField>
        )}
      </Fold>
    </div>
  );
}

function Parameters({ path }: { path: Path }) {
  const form = useForm();
  if (at(form.document, [...path, "type"]) === "object" && isMap(at(form.document, [...path, "properties"]))) {
    return <ValueField path={path} label="Parameters" hint="As a JSON schema." />;
  }
  return (
    <MapField path={path} label="Parameters" noun="parameter" example="order">
      {(parameter, name) => <Shorthand path={parameter} main="description"><Parameter path={parameter} name={name} /></Shorthand>}
    </MapField>
  );
}

function Parameter({ path, name }: { path: Path; name: string }) {
  const form = useForm();
  return (
    <div className="stack tight">
      <TextField path={[...path, "description"]} label={`Meaning of ${name}`} hideLabel required fallback="What it means" />
      <Fold title="Type" used={holds(form, path, "type", "enum", "optional")}>
        <ChoiceField path={[...path, "type"]} label={`Type of ${name}`} hideLabel options={TYPES} />
        <TickField path={[...path, "optional"]} label="May be left out" />
        <ListField path={[...path, "enum"]} label="Only these values" noun="allowed value">
          {(item, number) => <ValueField path={item} label={`Allowed value ${number}`} hideLabel />}
        </ListField>
      </Fold>
      <Problems problems={problemsAt(form, path)} />
    </div>
  );
}

function Rule({ path, number }: { path: Path; number: number }) {
  const form = useForm();
  return (
    <div className="part" role="group" aria-label={`Rule ${number}`}>
      <MapField path={[...path, "when"]} label="When the call has" hint="With none, it fits every call." noun="argument" example="order" />
      <ValueField path={[...path, "result"]} label="The result is" example='{"status": "shipped"}' />
      <Fold title="State" about="Depend on it, or change it" used={holds(form, path, "when_state", "set")}>
        <MapField path={[...path, "when_state"]} label="Only while the state has" noun="condition" example="booked" />
        <MapField path={[...path, "set"]} label="Afterwards the state has" noun="change" example="booked" />
      </Fold>
      <Problems problems={problemsAt(form, path)} />
    </div>
  );
}
