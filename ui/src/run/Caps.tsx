import { useState } from "react";
import type { Caps } from "../backend/types";
import { Field } from "../parts/Field";
import { readAmount } from "../wording";

export const NO_CAPS: Caps = { max_calls: null, max_cost: null };

/** Fields for a run's caps. `caps` is missing while one of them is not a number, so that a typo never lifts a cap. */
export function useCaps(first?: Caps, verb = "Pause") {
  const [typed, setTyped] = useState({ max_cost: String(first?.max_cost ?? ""), max_calls: String(first?.max_calls ?? "") });
  const read = (text: string, whole: boolean) => {
    if (text.trim() === "") return null;
    const amount = readAmount(text);
    return amount && (!whole || Number.isSafeInteger(amount)) ? amount : undefined;
  };
  const [max_cost, max_calls] = [read(typed.max_cost, false), read(typed.max_calls, true)];
  const field = (key: keyof Caps, label: string, problem: string | false) => (
    <Field label={label} problems={problem ? [{ severity: "error", message: problem }] : []}>
      {(control) => <input {...control} inputMode="decimal" placeholder="No cap" value={typed[key]} onChange={(event) => setTyped({ ...typed, [key]: event.target.value })} />}
    </Field>
  );
  return {
    caps: max_cost === undefined || max_calls === undefined ? undefined : { max_cost, max_calls },
    fields: (
      <div className="columns">
        {field("max_cost", `${verb} at this cost, in US dollars`, max_cost === undefined && "Give an amount above 0, such as 2.50.")}
        {field("max_calls", `${verb} after this many calls`, max_calls === undefined && "Give a whole number above 0.")}
      </div>
    ),
  };
}
