import { render, screen, waitFor } from "@testing-library/react";
import userEvent from "@testing-library/user-event";
import { expect, test, vi } from "vitest";
import { Frame } from "../Frame";
import { go } from "../navigation";
import { type Answers, answerWith, refuse, send } from "../testing/backend";
import { localModel } from "../testing/records";

async function openModels(answers: Answers) {
  await answerWith({ local_models: () => [localModel()], connections: () => [], usual_address: ({ provider }) => (provider === "azure" ? null : `https://${provider}.example`), ...answers });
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
