import { render, screen } from "@testing-library/react";
import userEvent from "@testing-library/user-event";
import { expect, test, vi } from "vitest";
import type { Edit, Generation, JsonValue } from "../backend/types";
import { Frame } from "../Frame";
import { go, place } from "../navigation";
import { type Answers, answerWith, refuse, send } from "../testing/backend";
import { removePersona } from "./items";

vi.mock("../suites/YamlEditor", () => ({ default: () => null }));

const FILE = { path: "/brand.yaml", text: '{"brand":{"company":"Spoke"}}', revision: "1" };
const EDITS: Edit[] = [{ op: "extend", path: ["brand", "personas"], values: [{ id: "CRITIC_0" }] }];
const GENERATION: Generation = {
  personas: [{ id: "CRITIC_0", archetype: "critic", description: "Loves a rival.", pinned: false }],
  challenges: [], replaced_personas: 0, replaced_challenges: 0, edits: EDITS, text: "",
  shortfalls: [{ stage: "personas", of: "critic", wanted: 2, made: 1, error: null }],
};

/** Previews the personas, and returns the edits that reach Rust. */
async function preview(answers: Answers): Promise<Edit[]> {
  const applied: Edit[] = [];
  const model = { provider: "local", name: "small" } as const;
  await answerWith({
    open_suite: () => FILE,
    draft_suite: ({ text, edits }) => (applied.push(...edits), { text, document: JSON.parse(text) as null, diagnostics: [] }),
    save_suite: (file) => file,
    pipeline: () => refuse("invalid_suite", ""),
    local_models: () => [], connections: () => [], built_in_personas: () => [], built_in_archetypes: () => [],
    default_models: () => ({ simulator: model, judge: model }),
    generation_consent: () => [],
    generate: () => GENERATION,
    ...answers,
  });
  go.suite(FILE);
  render(<Frame />);
  await userEvent.click(await screen.findByRole("button", { name: "Pipeline" }));
  await userEvent.click(await screen.findByRole("button", { name: "Preview a few" }));
  return applied;
}

test("what was generated shows with its shortfall, and changes the suite only when applied", async () => {
  const applied = await preview({});
  await screen.findByText("Loves a rival.");
  expect(screen.getByText(/critic: 1 of 2/)).toBeDefined();
  expect(applied).toEqual([]);
  await userEvent.click(screen.getByRole("button", { name: "Apply" }));
  await vi.waitFor(() => expect(applied).toEqual(EDITS));
});

test("a generator that is a program starts only once it is allowed", async () => {
  const generate = vi.fn(() => GENERATION);
  await preview({ generate, generation_consent: () => ["Start the program writer"] });
  await screen.findByText("Start the program writer");
  expect(generate).not.toHaveBeenCalled();
  await userEvent.click(screen.getByRole("button", { name: "Allow" }));
  await screen.findByText("Loves a rival.");
  expect(generate).toHaveBeenCalledWith(expect.objectContaining({ agreed: ["Start the program writer"] }));
});

test("edits are not applied to lists that have changed since", async () => {
  const applied = await preview({});
  await screen.findByText("Loves a rival.");
  place.state.suite?.type('{"brand":{"company":"Spoke"},"cases":[{"input":"mine"}]}');
  await userEvent.click(screen.getByRole("button", { name: "Apply" }));
  await screen.findByText(/have changed since/);
  expect(applied).toEqual([]);
});

test("generating shows its progress, and cancelling it is no error", async () => {
  let cancel = () => {};
  const generate = vi.fn(() => new Promise<void>((resolve) => (cancel = resolve)).then(() => refuse("cancelled", "cancelled")));
  await preview({ generate, cancel_generation: () => (cancel(), null) });
  await vi.waitFor(() => expect(generate).toHaveBeenCalled());
  await send({ kind: "generating", path: FILE.path, stage: "personas", made: 2, wanted: 6 });
  await screen.findByText(/2 of 6/);
  await userEvent.click(screen.getByRole("button", { name: "Cancel" }));
  await vi.waitFor(() => expect(screen.queryByRole("progressbar")).toBeNull());
  expect(screen.queryByRole("alert")).toBeNull();
});

test("a persona's challenges go with it, and other cases stay", () => {
  const document: JsonValue = { brand: { personas: [{ id: "A_0" }, { id: "A_1" }] }, cases: [{ from: "a_0" }, { input: "mine" }, { from: "A_1" }, { from: "A_0" }] };
  expect(removePersona("A_0")(document)).toEqual([
    { op: "remove_items", path: ["cases"], indices: [0, 3] },
    { op: "remove", path: ["brand", "personas", 0] },
  ]);
});
