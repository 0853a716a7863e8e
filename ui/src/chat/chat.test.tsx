import { render, screen } from "@testing-library/react";
import userEvent from "@testing-library/user-event";
import { expect, test, vi } from "vitest";
import type { Chat } from "../backend/types";
import { Frame } from "../Frame";
import { go } from "../navigation";
import { type Answers, answerWith, refuse } from "../testing/backend";
import { forecast } from "../testing/records";

const chat = (change: Partial<Chat> = {}): Chat => ({ id: "chat1", case: null, cases: [], system: null, messages: [], tool_state: null, error: null, ...change });

/** Each test has a suite of its own, because a chat outlives its screen. */
async function open(path: string, answers: Answers, consent: string[] = []) {
  await answerWith({
    open_suite: () => ({ path, text: "", revision: "1" }),
    forecast_chat: () => forecast({ consent }),
    open_chat: () => chat(),
    close_chat: () => null,
    ...answers,
  });
  go.chat(path);
  render(<Frame />);
  await userEvent.type(await screen.findByLabelText("Your message"), "hello{Enter}");
}

test("a chat starts no program until it is allowed", async () => {
  const opened = vi.fn(() => chat());
  const reply = () => chat({ messages: [{ role: "assistant", content: "Hi there" }] });
  await open("/tools.yaml", { open_chat: opened, send_chat: reply }, ["Start the program server"]);
  expect(opened).not.toHaveBeenCalled();
  await userEvent.click(screen.getByLabelText("Allow this"));
  await userEvent.click(screen.getByRole("button", { name: "Send" }));
  await screen.findByText("Hi there");
  expect(opened).toHaveBeenCalledWith({ path: "/tools.yaml", agreed: ["Start the program server"] });
});

test("a reply that failed says why, and can be tried again", async () => {
  await open("/flaky.yaml", {
    send_chat: () => chat({ error: { message: "The chatbot failed: timeout", raw: null } }),
    retry_chat: () => chat({ messages: [{ role: "assistant", content: "Back again" }] }),
  });
  await screen.findByText("The chatbot failed: timeout");
  await userEvent.click(screen.getByRole("button", { name: "Try again" }));
  await screen.findByText("Back again");
});

test("a message that could not be sent goes back to its field", async () => {
  await open("/down.yaml", { open_chat: () => refuse("model", "no key") });
  await screen.findByText("no key");
  expect(screen.getByLabelText<HTMLTextAreaElement>("Your message").value).toBe("hello");
});
