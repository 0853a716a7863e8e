import { render, screen, waitFor } from "@testing-library/react";
import userEvent from "@testing-library/user-event";
import { expect, test, vi } from "vitest";
import { Frame } from "../Frame";
import { go } from "../navigation";
import { NO_REDACTION } from "../redaction/RedactionFields";
import { type Answers, answerWith } from "../testing/backend";
import { forecast, localModel, run, summary } from "../testing/records";

/** `picked` is what the system's file dialogs answer. */
async function show(reviewed: string | undefined, answers: Answers, picked: string | string[] = "") {
  const dialogs = { "plugin:dialog|open": () => picked, "plugin:dialog|save": () => picked };
  await answerWith({
    ...dialogs,
    run: () => run(), runs: () => ({ total: 0, items: [] }),
    live_conversations: () => [], conversations: () => ({ total: 0, items: [] }),
    local_models: () => [], connections: () => [], recent_suites: () => [],
    ...answers,
  });
  go.review(reviewed);
  render(<Frame />);
}

test("rescoring sends only the settings that were moved, and stores nothing until it is applied", async () => {
  const scoring = { formula: "power_mean", temperature: 0.5, threshold: 0.7 } as const;
  const preview = (changed: number) => ({ summary: summary(), conclusion: "failed" as const, graded: 9, changed, scoring });
  const rescore = vi.fn(() => preview(3));
  await show("run1", { preview_rescore: ({ rescoring }) => preview(rescoring.formula ? 3 : 0), rescore });
  await userEvent.click(await screen.findByRole("button", { name: "Rescore" }));
  await userEvent.click(await screen.findByRole("button", { name: "Softmax" }));
  await screen.findByText(/3 conversations change outcome/);
  expect(rescore).not.toHaveBeenCalled();
  await userEvent.click(screen.getByRole("button", { name: "Apply" }));
  expect(rescore).toHaveBeenCalledWith({ run: "run1", rescoring: { formula: "softmax" } });
});

test("a file is judged by the criteria that were typed, once their forecast has come", async () => {
  const start = vi.fn(() => "run1");
  const forecast_judging = () => forecast({ conversations: 4, calls: 8 });
  await show(undefined, { forecast_judging, start_judging: start }, "/logs.jsonl");
  await userEvent.click(screen.getByRole("button", { name: "Judge a file" }));
  await userEvent.type(await screen.findByLabelText("Criteria, one a line"), "Is polite{Enter}{Enter}Is brief");
  const button = screen.getByRole<HTMLButtonElement>("button", { name: "Start judging" });
  await waitFor(() => expect(button.disabled).toBe(false));
  await userEvent.click(button);
  expect(start.mock.calls).toMatchObject([[{ request: { source: "/logs.jsonl", criteria: ["Is polite", "Is brief"], role: null } }]]);
});

/** Opens the dialog with one local model and one connection, and gives the request that it ends with. */
async function judgeAgain(choose: () => Promise<void>) {
  const start = vi.fn<NonNullable<Answers["start_judging"]>>(() => "run1");
  const far = { name: "Far", model: "openai:far", base_url: "http://far.test/v1", api_key_env: null, key_in_keychain: false, host: "far.test", loopback: false };
  await show("run1", {
    local_models: () => [localModel({ name: "small", weak_judge: false })], connections: () => [far],
    forecast_judging: () => forecast({ conversations: 4, calls: 8 }), start_judging: start,
  });
  await userEvent.click(await screen.findByRole("button", { name: "Judge again" }));
  await screen.findByLabelText("small");
  await choose();
  const button = screen.getByRole<HTMLButtonElement>("button", { name: "Start judging" });
  await waitFor(() => expect(button.disabled).toBe(false));
  await userEvent.click(button);
  return start.mock.calls[0]?.[0].request;
}

test("the ticked judges form one panel, over the labelled conversations", async () => {
  const request = await judgeAgain(async () => {
    await userEvent.click(screen.getByRole("button", { name: "A panel" }));
    for (const label of ["small", "Far at far.test", "Only the labelled conversations"]) await userEvent.click(screen.getByLabelText(label));
  });
  expect(request).toMatchObject({ only_labelled: true, judges: [{ panel: [{ name: "small" }, { name: "far", base_url: "http://far.test/v1" }] }] });
});

test("a cascade starts with a local judge, and hands on to a person unless told otherwise", async () => {
  const request = await judgeAgain(async () => {
    await userEvent.click(screen.getByRole("button", { name: "A cascade" }));
    expect(screen.getByLabelText("First judge").textContent).not.toContain("Far");
    await userEvent.selectOptions(screen.getByLabelText("First judge"), "small");
    await userEvent.type(screen.getByLabelText("Unsure up to"), "5");
  });
  expect(request?.judges).toEqual([{ first: { provider: "local", name: "small" }, then: null, uncertain: { from: 0.1, to: 0.95 } }]);
});

test("an export goes to the file that was chosen, redacted as asked, and says what to know of it", async () => {
  const exported = vi.fn(() => ({ files: ["/out.jsonl"], notes: ["The export is partial."], redacted: null }));
  await show("run1", { export_run: exported }, "/out.jsonl");
  await userEvent.click(await screen.findByRole("button", { name: "Export" }));
  await userEvent.click(screen.getByRole("radio", { name: /AutoChain/ }));
  await userEvent.click(screen.getByText("Redact personal details"));
  await userEvent.click(screen.getByLabelText("Phone numbers"));
  await userEvent.click(screen.getByRole("button", { name: "Save as…" }));
  await screen.findByText("The export is partial.");
  expect(exported).toHaveBeenCalledWith({ run: "run1", baseline: null, format: "autochain", redaction: { ...NO_REDACTION, phones: true }, path: "/out.jsonl" });
});

test("an export can be held to the pinned baseline", async () => {
  const exported = vi.fn(() => ({ files: ["/out.html"], notes: [], redacted: null }));
  await show("run1", { export_run: exported }, "/out.html");
  await userEvent.click(await screen.findByRole("button", { name: "Export" }));
  await userEvent.click(screen.getByLabelText("Compare with a baseline"));
  expect(screen.getByLabelText<HTMLSelectElement>("Baseline").selectedOptions[0]?.textContent).toBe("The pinned baseline");
  await userEvent.click(screen.getByRole("button", { name: "Save as…" }));
  await screen.findByText("/out.html");
  expect(exported).toHaveBeenCalledWith(expect.objectContaining({ baseline: { source: "pinned", variant: null } }));
});

test("shards from the history and from files are merged, and the new run opens", async () => {
  const merge = vi.fn(() => "whole");
  const runs = () => ({ total: 1, items: [run({ name: "Shop (shard 1/3)" })] });
  await show(undefined, { runs, merge, run: ({ run: id }) => run({ id, name: `Run ${id}` }) }, ["/two.json", "/three.json", "/other.json"]);
  await screen.findByLabelText("Runs");
  await userEvent.click(screen.getByRole("button", { name: "Merge shards" }));
  await userEvent.selectOptions(screen.getByLabelText("Add a run"), "run1");
  await userEvent.click(screen.getByRole("button", { name: "Add files" }));
  await userEvent.click(await screen.findByRole("button", { name: "Leave out /other.json" }));
  await userEvent.click(screen.getByRole("button", { name: "Merge" }));
  await screen.findByText("Run whole");
  expect(merge).toHaveBeenCalledWith({ sources: ["run1", "/two.json", "/three.json"] });
});
