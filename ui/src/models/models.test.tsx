import { render, screen, waitFor, within } from "@testing-library/react";
import userEvent from "@testing-library/user-event";
import { beforeEach, expect, test, vi } from "vitest";
import type { Machine } from "../backend/types";
import { Frame } from "../Frame";
import { go } from "../navigation";
import { type Answers, answerWith, refuse, send } from "../testing/backend";
import { localModel, taughtJudge } from "../testing/records";
import { preparations } from "./preparations";

const MACHINE: Machine = {
  processor: { name: "CPU (AVX2, 4 threads)", fallback: null }, memory_bytes: 8e9, available_memory_bytes: 5e9,
  recommended: "small", suggested: [], quantisations: ["q8_0", "q4_k"], encoders: [],
};

beforeEach(() => preparations.update({ progress: [], requests: [], speeds: [] }));

async function openModels(answers: Answers) {
  await answerWith({ local_models: () => [localModel()], machine: () => MACHINE, connections: () => [], usual_address: ({ provider }) => (provider === "azure" ? null : `https://${provider}.example`), ...answers });
  go.screen("models");
  render(<Frame />);
}

test("a download shows its progress, and cancelling it is not a failure", async () => {
  let cancel = () => {};
  await openModels({
    pull_model: () => new Promise((settle) => (cancel = () => settle(refuse("cancelled", "it was cancelled")))),
    cancel_preparation: () => (cancel(), null),
  });
  await userEvent.click(await screen.findByRole("button", { name: "Download" }));
  await send({ kind: "preparing", preparation: { model: "small", stage: "downloading", done: 181e6, total: 724e6 } });
  expect(screen.getByRole("progressbar").getAttribute("aria-valuenow")).toBe("25");
  await userEvent.click(screen.getByRole("button", { name: "Cancel" }));
  await send({ kind: "models_changed" });
  await screen.findByRole("button", { name: "Download" });
  expect(screen.queryByRole("alert")).toBeNull();
});

test("a failed download says why and can be tried again", async () => {
  await openModels({ pull_model: () => refuse("model", "the disk is full") });
  await userEvent.click(await screen.findByRole("button", { name: "Download" }));
  await screen.findByText("the disk is full");
  expect(screen.getByRole("button", { name: "Try again" })).toBeDefined();
});

test("the device, its fallback, the recommendation and untested suggestions are shown", async () => {
  const large = localModel({ name: "someone/large", default: false, untested: true, gated: true, exceeds_memory: true });
  await openModels({ machine: () => ({ ...MACHINE, processor: { ...MACHINE.processor, fallback: "No GPU can be used." }, suggested: [large] }) });
  await screen.findByText("CPU (AVX2, 4 threads) · 8.0 GB of memory, 5.0 GB free");
  screen.getByText("No GPU can be used.");
  within(await screen.findByRole("listitem", { name: "small" })).getByText("Recommended for this computer");
  await userEvent.click(screen.getByRole("button", { name: /Stronger models/ }));
  expect(screen.getByRole("listitem", { name: large.name }).textContent).toMatch(/Untested.*Needs a token.*Too large/);
});

test("an unfinished download can be resumed or removed", async () => {
  await openModels({ local_models: () => [localModel({ partial_bytes: 200e6 })] });
  await screen.findByRole("button", { name: "Resume" });
  await userEvent.click(screen.getByRole("button", { name: "Remove small" }));
  expect(screen.getByRole("dialog").textContent).toContain("Its unfinished download is deleted");
});

test("a model whose file has gone can still be removed", async () => {
  await openModels({ local_models: () => [localModel({ origin: "file", download_bytes: 0 })] });
  await userEvent.click(await screen.findByRole("button", { name: "Remove small" }));
  expect(screen.getByRole("dialog").textContent).toContain("Its prepared files are deleted");
});

test("a ready model's speed is measured", async () => {
  const speeds = { model: "small", file: "small.gguf", device: "CPU", threads: 4, prompt_tokens: 256, prefill: 300, decode: 41.24, batch_decode: 200, perplexity: null };
  await openModels({ local_models: () => [localModel({ ready: true })], bench_model: () => speeds });
  await userEvent.click(await screen.findByRole("button", { name: "Measure speed" }));
  expect((await screen.findByText(/Tokens a second/)).textContent).toContain("300.0 reading, 41.2 writing one reply, 200.0 writing eight");
});

test("a quantisation goes with a name but not with a GGUF file, and a refusal is shown", async () => {
  const [pull, add] = [vi.fn(() => refuse("model", "it needs a token")), vi.fn(() => localModel())];
  await openModels({ pull_model: pull, add_model: add });
  const fill = async () => {
    await userEvent.click(screen.getByRole("button", { name: "Add a model" }));
    await userEvent.selectOptions(screen.getByLabelText("Quantisation"), await screen.findByRole("option", { name: "Q4_K" }));
  };
  await fill();
  await userEvent.type(screen.getByLabelText("Model"), "a/b{Enter}");
  await screen.findByText("it needs a token");
  expect(pull).toHaveBeenCalledWith({ name: "a/b@q4_k" });
  await fill();
  await userEvent.selectOptions(screen.getByLabelText("From"), "file");
  await userEvent.type(screen.getByLabelText("File"), "m.gguf{Enter}");
  await waitFor(() => expect(add).toHaveBeenCalledWith({ folder: "m.gguf", name: null }));
});

test("a found model is added unless it has a problem", async () => {
  const add = vi.fn(() => localModel());
  const found = { name: "good", store: "ollama", path: "blob", bytes: 2e9, problem: null } as const;
  await openModels({ add_model: add, found_models: () => [found, { ...found, name: "bare", problem: "it has no chat template" }] });
  await userEvent.click(screen.getByRole("button", { name: /Already on this computer/ }));
  await screen.findByText(/it has no chat template/);
  await userEvent.click(screen.getByRole("button", { name: "Add" }));
  expect(add).toHaveBeenCalledWith({ folder: "blob", name: "good" });
});

test("a token goes to the keychain", async () => {
  const save = vi.fn(() => null);
  await openModels({ save_secret: save });
  await userEvent.click(screen.getByRole("button", { name: "Hugging Face token" }));
  await userEvent.type(screen.getByLabelText("Token"), "hf_x{Enter}");
  await waitFor(() => expect(save).toHaveBeenCalledWith({ variable: "HF_TOKEN", value: "hf_x" }));
});

test("a key that was typed is not saved once a variable is chosen instead", async () => {
  const save = vi.fn(() => refuse("bad_input", "no"));
  await openModels({ save_connection: save });
  await userEvent.click(screen.getByRole("button", { name: "Add a connection" }));
  await userEvent.type(screen.getByLabelText("Base URL"), "u");
  await userEvent.type(screen.getByLabelText("API key"), "secret");
  await userEvent.click(screen.getByRole("button", { name: "Use a variable" }));
  await userEvent.type(screen.getByLabelText("Variable name"), "KEY");
  await userEvent.type(screen.getByLabelText("Model"), "m{Enter}");
  await waitFor(() => expect(save).toHaveBeenCalledWith({ draft: { name: "", provider: "openai", model: "m", base_url: "u", api_key_env: "KEY", api_key: null } }));
});

test("a provider's models are listed from its usual address, and Azure must be given one", async () => {
  const list = vi.fn(() => ["large", "small"]);
  const save = vi.fn(() => refuse("bad_input", "no"));
  await openModels({ try_connection: list, save_connection: save });
  await userEvent.click(screen.getByRole("button", { name: "Add a connection" }));
  await userEvent.selectOptions(screen.getByLabelText("Provider"), "anthropic");
  await screen.findByPlaceholderText("https://anthropic.example");
  await userEvent.click(screen.getByRole("button", { name: "Test and list models" }));
  await userEvent.selectOptions(await screen.findByLabelText("Models on the server"), "small");
  await userEvent.click(screen.getByRole("button", { name: "Save" }));
  await screen.findByText("no");
  const draft = { name: "", provider: "anthropic", model: "small", base_url: "https://anthropic.example", api_key_env: null, api_key: "" };
  expect(save).toHaveBeenCalledWith({ draft });

  await userEvent.selectOptions(screen.getByLabelText("Provider"), "azure");
  expect(screen.queryByLabelText("Models on the server")).toBeNull();
  expect(screen.getByRole<HTMLButtonElement>("button", { name: "Save" }).disabled).toBe(true);
});

test("a taught judge shows how well it does and who taught it, beside the files that cannot be used", async () => {
  await openModels({ taught_judges: () => ({ judges: [taughtJudge({ teacher: "openai:far", from_teacher: 15 })], problems: ["old.json is not usable"] }) });
  expect((await screen.findByLabelText("taught:polite")).textContent).toMatch(/Agrees 90% \(70% to 97%\)15 labels from openai:far, not from people“Is polite”20 labels.*55%/);
  expect(screen.getByText("old.json is not usable")).toBeDefined();
});

test("a taught judge is exported, removed after a question, and added under another name when its own is taken", async () => {
  const [save, remove] = [vi.fn(() => null), vi.fn(() => null)];
  const add = vi.fn(({ name }: { name: string | null }) => (name === null ? refuse("conflict", "taught:polite is there already") : taughtJudge({ name })));
  const pickers = { "plugin:dialog|open": () => "/polite.json", "plugin:dialog|save": () => "/out.json" };
  await openModels({ ...pickers, taught_judges: () => ({ judges: [taughtJudge()], problems: [] }), export_taught_judge: save, remove_taught_judge: remove, add_taught_judge: add });
  const press = async (name: string) => userEvent.click(await screen.findByRole("button", { name }));
  await press("Export");
  await screen.findByText("Saved to /out.json");
  expect(save).toHaveBeenCalledWith({ name: "polite", path: "/out.json" });
  await press("Remove taught:polite");
  expect(remove).not.toHaveBeenCalled();
  await press("Remove");
  expect(remove).toHaveBeenCalledWith({ name: "polite" });
  await press("Add from a file");
  await press("Add");
  await screen.findByText("taught:polite is there already");
  await userEvent.type(screen.getByLabelText("Name"), "theirs{Enter}");
  await waitFor(() => expect(add).toHaveBeenLastCalledWith({ file: "/polite.json", name: "theirs" }));
});

test("offline, nothing offers a download, and an added model is listed first and made the default", async () => {
  const ours = localModel({ name: "ours", origin: "folder", ready: true, default: false });
  const choose = vi.fn(() => ours);
  await openModels({ is_offline: () => true, local_models: () => [localModel(), ours], set_default_model: choose });
  await screen.findByText(/use small, which is not on this computer. Make a model that is ready the default/);
  expect(within(screen.getByRole("region", { name: "Local models" })).getAllByRole("listitem").map((row) => row.getAttribute("aria-label"))).toEqual(["ours", "small"]);
  expect(screen.getByRole<HTMLButtonElement>("button", { name: "Download" }).disabled).toBe(true);
  await userEvent.click(screen.getByRole("button", { name: "Make default" }));
  expect(choose).toHaveBeenCalledWith({ name: "ours" });
});
