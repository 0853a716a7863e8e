import type { Run } from "../backend/types";

export const isSimulated = ({ suites }: Pick<Run, "suites">) => suites.some(({ simulator }) => simulator !== null);
export const isRecorded = ({ suites }: Pick<Run, "suites">) => suites.some(({ target }) => target === "recorded");
