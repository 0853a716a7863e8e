import type { Outcome } from "../backend/types";

export const OUTCOME_NAMES: Record<Outcome, string> = { pass: "Passed", fail: "Failed", error: "Error" };

/** A letter repeats what the colour says. */
export function OutcomeMark({ outcome }: { outcome: Outcome | null }) {
  const name = outcome ? OUTCOME_NAMES[outcome] : "Not checked";
  return (
    <span className={`outcome ${outcome ?? ""}`} role="img" aria-label={name} title={name}>
      {outcome ? name[0] : "–"}
    </span>
  );
}
