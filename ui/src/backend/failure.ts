import type { AppError, ErrorCode } from "./types";

/** `window` is a fault on this side, which no command reports. */
export type Failure = Omit<AppError, "code"> & { code: ErrorCode | "window" };

export function asFailure(error: unknown): Failure {
  if (typeof error === "object" && error !== null && "code" in error && "diagnostics" in error) return error as AppError;
  return { code: "window", message: error instanceof Error ? error.message : String(error), diagnostics: [] };
}
