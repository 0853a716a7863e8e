/** Stands in for Rust in quick tests, at the same boundary that the real window uses. */
import { emit } from "@tauri-apps/api/event";
import { mockIPC } from "@tauri-apps/api/mocks";
import { act } from "@testing-library/react";
import { type Command, connect, type Input, type Output } from "../backend/bridge";
import type { AppError, AppEvent, ErrorCode } from "../backend/types";

export type Answers = { [C in Command]?: (input: Input<C>) => Output<C> | Promise<Output<C>> };

export async function answerWith(own: Answers) {
  // Most screens ask these.
  const answers: Answers = { is_offline: () => false, against_baseline: () => null, branches_of: () => [], taught_judges: () => ({ judges: [], problems: [] }), ...own };
  mockIPC(
    (command, input) => {
      const answer = answers[command as Command] as ((input: unknown) => unknown) | undefined;
      if (!answer) throw new Error(`the test has no answer to ${command}`);
      return answer(input);
    },
    { shouldMockEvents: true },
  );
  await connect();
}

export function send(event: AppEvent) {
  return act(() => emit("app", event));
}

export function refuse(code: ErrorCode, message: string, diagnostics: AppError["diagnostics"] = []): Promise<never> {
  return Promise.reject(Object.assign(new Error(message), { code, diagnostics }));
}
