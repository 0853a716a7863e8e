import type { Formula } from "./backend/types";

export const FORMULAS: Record<Formula, string> = { power_mean: "Power mean", softmax: "Softmax" };

export const TEMPERATURE_NOTE =
  "It works in opposite directions: a lower temperature is harsher in the power mean, and kinder in softmax, where it favours the best grades.";
