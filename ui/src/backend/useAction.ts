import { useState } from "react";
import { asFailure, attempt, type Failure } from "./failure";

export interface Action<Arguments extends unknown[]> {
  start: (...values: Arguments) => void;
  busy: boolean;
  failure: Failure | undefined;
}

/** Tracks something that the user asked for, so that its wait and its failure can be shown. */
export function useAction<Arguments extends unknown[]>(work: (...values: Arguments) => Promise<unknown>): Action<Arguments> {
  const [state, setState] = useState<{ busy: boolean; failure?: Failure }>({ busy: false });
  const start = (...values: Arguments) => {
    setState({ busy: true });
    attempt(() => work(...values)).then(
      () => setState({ busy: false }),
      (error: unknown) => setState({ busy: false, failure: asFailure(error) }),
    );
  };
  return { start, busy: state.busy, failure: state.failure };
}
