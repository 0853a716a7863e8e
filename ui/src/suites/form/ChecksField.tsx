import type { JsonValue } from "../../backend/types";
import { CHECK_GROUPS, CHECK_KINDS, type CheckKind, type Setting } from "../../checks";
import { Problems } from "../../parts/Field";
import { Fold } from "../../parts/Fold";
import { at, isMap, type Path, startsWith, text } from "../document";
import { ChoiceField, TickField } from "./ChoiceField";
import { holds, problemsWithin, useForm } from "./context";
import { CommandField, ListField, TextsField } from "./ListField";
import { MapField } from "./MapField";
import { Shorthand } from "./Shorthand";
import { TextField } from "./TextField";
import { ValueField } from "./ValueField";

export function ChecksField({ path, label }: { path: Path; label: string }) {
  return (
    <ListField path={path} label={label} hint="Words, length, speed, tools, ratings and more." noun="check" adders={(add) => <NewCheck add={add} />}>
      {(item, number) => <Shorthand path={item}><Check path={item} number={number} /></Shorthand>}
    </ListField>
  );
}

/** The role of the suite or the case at `path`. */
export function RoleField({ path }: { path: Path }) {
  const form = useForm();
  return (
    <Fold title="Role" about="The character that the chatbot must stay in" used={holds(form, path, "role")}>
      <TextField path={[...path, "role"]} label="The chatbot’s role" example="A cheerful pirate who sells boat trips" hint="The check “Every reply keeps to the role” grades against it." />
    </Fold>
  );
}

function NewCheck({ add }: { add: (check: JsonValue) => void }) {
  const pick = (key: string) => {
    const blank = CHECK_KINDS.find((kind) => kind.key === key)?.blank;
    add(blank === undefined ? key : { [key]: blank });
  };
  return (
    <select className="input adder" aria-label="Add a check" value="" onChange={(event) => pick(event.target.value)}>
      <option value="" disabled>Add a check…</option>
      {Object.entries(CHECK_GROUPS).map(([group, kinds]) => (
        <optgroup key={group} label={group}>{kinds.map(({ key, label }) => <option key={key} value={key}>{label}</option>)}</optgroup>
      ))}
    </select>
  );
}

function Check({ path, number }: { path: Path; number: number }) {
  const form = useForm();
  const kinds = CHECK_KINDS.filter(({ key }) => holds(form, path, key));
  if (kinds.length === 0) return <><pre className="raw">{text(at(form.document, path))}</pre><Problems problems={problemsWithin(form, path)} /></>;
  const strays = problemsWithin(form, path).filter((problem) => !kinds.some(({ key }) => startsWith(problem.path, [...path, key])));
  return kinds.map((kind, index) => {
    const value = [...path, kind.key];
    const settings = (value: Path) => {
      const fields = <Settings value={value} kind={kind} number={number} />;
      return kind.main ? <Shorthand path={value} main={kind.main}>{fields}</Shorthand> : fields;
    };
    const node = at(form.document, value);
    const isSeveral = kind.main !== undefined && Array.isArray(node) && node.some(isMap);
    return (
      <div key={kind.key} className="card compact stack tight" role="group" aria-label={kind.label}>
        <h4>{kind.label}</h4>
        {isSeveral ? <ListField path={value} label="" noun="condition" fewest={1}>{settings}</ListField> : settings(value)}
        {index === 0 && <Problems problems={strays} />}
      </div>
    );
  });
}

function Settings({ value, kind, number }: { value: Path; kind: CheckKind; number: number }) {
  const form = useForm();
  const pathOf = ({ key }: Setting) => (key ? [...value, key] : value);
  const field = (setting: Setting) => <SettingField key={setting.label} path={pathOf(setting)} setting={setting} number={number} />;
  const folded = kind.settings.filter((setting) => setting.folded);
  const unclaimed = problemsWithin(form, value).filter(({ path }) => !kind.settings.some((setting) => startsWith(path, pathOf(setting))));
  return (
    <>
      <div className="settings">{kind.settings.filter((setting) => !setting.folded).map(field)}</div>
      {folded.length > 0 && <Fold title="Settings" used={holds(form, value, ...folded.map(({ key = "" }) => key))}>{folded.map(field)}</Fold>}
      <Problems problems={unclaimed} />
    </>
  );
}

function SettingField({ path, setting, number }: { path: Path; setting: Setting; number: number }) {
  const form = useForm();
  const field = { path, label: setting.label, hint: setting.hint };
  switch (setting.type) {
    case "text":
      if (Array.isArray(at(form.document, path))) return <TextsField {...field} label="" noun="text" fewest={setting.required ? 1 : 0} />;
      if (!setting.required) return <TextField {...field} example={setting.example} />;
      return <TextField {...field} label={`${setting.label} of check ${number}`} hideLabel required example={setting.example} />;
    case "number":
      return <TextField {...field} shape="number" fallback={setting.fallback} required={!setting.key} />;
    case "choice":
      return <ChoiceField {...field} options={setting.options} />;
    case "tick":
      return <TickField {...field} usually />;
    case "texts":
      return <TextsField {...field} noun={setting.noun} example={setting.example} fewest={setting.fewest ?? 0} mayBeEmpty={setting.mayBeEmpty} />;
    case "map":
      return <MapField {...field} noun={setting.noun} example={setting.example} />;
    case "json":
      return <ValueField {...field} example={setting.example} />;
    case "command":
      return <CommandField path={path} hint="It reads the conversation as JSON, and exits with 0 for a pass or 1 for a fail." />;
  }
}
