import { render, screen } from "@testing-library/react";
import userEvent from "@testing-library/user-event";
import { useState } from "react";
import { expect, test } from "vitest";
import type { RedactionOptions } from "../backend/types";
import { answerWith } from "../testing/backend";
import { localModel } from "../testing/records";
import { NO_REDACTION, RedactionFields } from "./RedactionFields";

test("the choices become options, with the download and the limits said beforehand", async () => {
  const encoders = [localModel({ name: "bert-base-ner", ready: false, download_bytes: 433e6 })];
  await answerWith({
    machine: () => ({ processor: { name: "CPU", fallback: null }, memory_bytes: 8e9, available_memory_bytes: 5e9, recommended: null, suggested: [], quantisations: [], encoders }),
  });
  const chosen: RedactionOptions[] = [];
  function Form() {
    const [value, setValue] = useState(NO_REDACTION);
    return <RedactionFields value={value} onChange={(next) => { chosen.push(next); setValue(next); }} />;
  }
  render(<Form />);
  await userEvent.click(screen.getByRole("button", { name: /Redact personal details/ }));
  screen.getByText(/does not catch street addresses/);
  await userEvent.click(screen.getByLabelText("Phone numbers"));
  await userEvent.click(screen.getByLabelText("People’s names"));
  await screen.findByText(/downloaded first, from Hugging Face \(433 MB\)/);
  await userEvent.type(screen.getByRole("textbox"), "Acme{Enter}C-\\d+");
  expect(chosen.at(-1)).toEqual({ ...NO_REDACTION, phones: true, names: true, patterns: ["Acme", "C-\\d+"] });
});
