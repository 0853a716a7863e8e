import type { AppError, ErrorCode } from "./types";

/** `window` is a fault on this side, which no command reports. */
export type Failure = Omit<AppError, "code"> & { code: ErrorCode | "window" };

export function asFailure(error: unknown): Failure {
  if (typeof error === "object" && error !== null && "code" in error && "diagnostics" in error) return error as AppError;
  return { code: "window", message: error instanceof Error ? error.message : String(error), diagnostics: [] };
}

/** Work that throws before it has a promise must fail like any other, or its wait would never end. */
export async function attempt<T>(work: () => Promise<T>): Promise<T> {
  return await work();
}
