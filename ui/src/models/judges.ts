import type { JudgeSpec, ModelSpec } from "../backend/types";

/** The ways in which judges come to a verdict. */
export const TEAMS = {
  single: { label: "One judge", about: "One model grades every check." },
  panel: { label: "A panel", about: "The majority decides. A tie is an error, so choose an odd number." },
  cascade: { label: "A cascade", about: "A local judge goes first, and hands on only what it is unsure of." },
};

export type Team = keyof typeof TEAMS;

export function membersOf(judge: JudgeSpec): ModelSpec[] {
  if ("panel" in judge) return judge.panel;
  return "first" in judge ? [judge.first, ...(judge.then ? [judge.then] : [])] : [judge];
}

/** As its verdicts name it. It mirrors the `Display` of `JudgeSpec`. */
export function judgeName(judge: JudgeSpec): string {
  if ("panel" in judge) return `panel(${judge.panel.map(judgeName).join(", ")})`;
  if ("first" in judge) return `cascade(${judgeName(judge.first)}, ${judge.then ? judgeName(judge.then) : "person"})`;
  return `${judge.provider}:${judge.name}`;
}
