import { render, screen, waitFor } from "@testing-library/react";
import userEvent from "@testing-library/user-event";
import { expect, test } from "vitest";
import type { FileSummary, ImportRequest, ImportSummary } from "../backend/types";
import { place } from "../navigation";
import { answerWith, refuse, send } from "../testing/backend";
import { ImportDialog } from "./ImportDialog";

const NONE = { count: 0, lines: [] };
const FILE: FileSummary = {
  path: "/logs/chats.jsonl", format: "openai-chat", sentence: "OpenAI messages: 2 conversations, 4 messages", table: null, conversations: 2,
  messages: 4, user_messages: 2, tool_calls: 0, verdicts: 0, labels: 0, repeated: 0, skipped: NONE, broken: NONE, samples: [],
};
const FOUND: ImportSummary = { run: null, added: 2, files: [FILE], notes: [], redacted: null, refusal: null };

async function pressImport() {
  await userEvent.click(await screen.findByRole("button", { name: "Import 2 conversations" }));
}

test("a broken line holds up the import until it is left out", async () => {
  const files = [{ ...FILE, broken: { count: 1, lines: [{ line: 3, reason: "this is not valid JSON" }] } }];
  const asked: ImportRequest[] = [];
  await answerWith({
    preview_import: ({ request }) => ({ ...FOUND, files, refusal: request.skip_broken ? null : "chats.jsonl, line 3: this is not valid JSON" }),
    import_files: ({ request }) => (asked.push(request), { ...FOUND, run: "abc" }),
  });
  render(<ImportDialog paths={[FILE.path]} onClose={() => undefined} />);
  await screen.findByText("chats.jsonl, line 3: this is not valid JSON");
  expect(screen.getByRole<HTMLButtonElement>("button", { name: "Import" }).disabled).toBe(true);
  await userEvent.click(screen.getByLabelText("Leave out the 1 broken line"));
  await pressImport();
  await waitFor(() => expect(place.state.reviewed).toBe("abc"));
  expect(asked.map(({ skip_broken }) => skip_broken)).toEqual([true]);
});

test("an import shows how far it is, and can be stopped", async () => {
  let stop: () => void = () => undefined;
  const stopped = new Promise<void>((resolve) => (stop = resolve));
  await answerWith({
    preview_import: () => FOUND,
    import_files: () => stopped.then(() => refuse("cancelled", "the import was stopped, so nothing was stored")),
    cancel_imports: () => (stop(), null),
  });
  render(<ImportDialog paths={[FILE.path]} onClose={() => undefined} />);
  await pressImport();
  await send({ kind: "importing", done: 1, total: 2 });
  await screen.findByText("Stored 1 of 2");
  await userEvent.click(screen.getByRole("button", { name: "Stop" }));
  await screen.findByText("the import was stopped, so nothing was stored");
  expect(place.state.reviewed).toBeUndefined();
});
