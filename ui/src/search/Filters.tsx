import { X } from "lucide-react";
import { useId } from "react";
import { call } from "../backend/bridge";
import type { LabelFilter, OutcomeFilter, Search } from "../backend/types";
import { changesRuns, useQuery } from "../backend/useQuery";
import { IconButton } from "../parts/Button";
import { Unloaded } from "../parts/Placeholder";
import { moment } from "../wording";

const OUTCOMES: [OutcomeFilter, string][] = [["pass", "Passed"], ["fail", "Failed"], ["error", "Errors"], ["unchecked", "Not checked"], ["overruled", "Overruled"]];
const LABELS: [LabelFilter, string][] = [["pass", "Labelled pass"], ["fail", "Labelled fail"], ["any", "Labelled"], ["none", "Not labelled"]];

interface FiltersProps {
  search: Search;
  onChange: (part: Search) => void;
  onClear: () => void;
}

export function Filters({ search, onChange, onClear }: FiltersProps) {
  const offered = useQuery([search.run], () => call("search_choices", { run: search.run ?? null }), changesRuns);
  const choices = offered.data;
  const named = (choices?.runs ?? []).map(({ id, name, started_at }): [string, string] => [id, `${name} · ${moment(started_at)}`]);
  const isFiltered = Object.entries(search).some(([key, value]) => key !== "words" && Boolean(value));
  return (
    <div className="search-filters" role="group" aria-label="Filters">
      <Choice label="Run" all="All runs" options={named} value={search.run} onChange={(run) => onChange({ run })} />
      <Choice label="Outcome" all="Any outcome" options={OUTCOMES} value={search.outcome} onChange={(outcome) => onChange({ outcome })} />
      <Name label="Case" offered={choices?.cases} value={search.case} onChange={(name) => onChange({ case: name })} />
      <Name label="Persona" offered={choices?.personas} value={search.persona} onChange={(persona) => onChange({ persona })} />
      <Name label="Criterion" offered={choices?.criteria} value={search.criterion} onChange={(criterion) => onChange({ criterion })} />
      <Name label="Tool" offered={choices?.tools} value={search.tool} onChange={(tool) => onChange({ tool })} />
      <Choice label="Label" all="Labelled or not" options={LABELS} value={search.label} onChange={(label) => onChange({ label })} />
      <IconButton icon={X} label="Clear the filters" disabled={!isFiltered} onClick={onClear} />
      <Unloaded query={offered} what="the filters’ choices" />
    </div>
  );
}

interface FilterProps<T> {
  label: string;
  value: T | undefined;
  onChange: (value: T | undefined) => void;
}

function Choice<T extends string>({ label, all, options, value, onChange }: FilterProps<T> & { all: string; options: [T, string][] }) {
  return (
    <select className="input" aria-label={label} value={value ?? ""} onChange={({ target }) => onChange(options.find(([option]) => option === target.value)?.[0])}>
      <option value="">{all}</option>
      {options.map(([option, text]) => <option key={option} value={option}>{text}</option>)}
    </select>
  );
}

/** Any name can be typed, since there may be more than are offered. */
function Name({ label, offered = [], value, onChange }: FilterProps<string> & { offered: string[] | undefined }) {
  const list = useId();
  return (
    <>
      <input className="input" dir="auto" list={list} aria-label={label} placeholder={label} value={value ?? ""} onChange={({ target }) => onChange(target.value || undefined)} />
      <datalist id={list}>{offered.map((name) => <option key={name} value={name} />)}</datalist>
    </>
  );
}
