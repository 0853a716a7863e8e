import { render, screen, waitFor } from "@testing-library/react";
import userEvent from "@testing-library/user-event";
import { expect, test, vi } from "vitest";
import type { Chat, ChatSetup } from "../backend/types";
import { Frame } from "../Frame";
import { go } from "../navigation";
import { type Answers, answerWith, refuse } from "../testing/backend";
import { forecast } from "../testing/records";

const chat = (change: Partial<Chat> = {}): Chat => ({ id: "chat1", case: null, cases: [], system: null, messages: [], tool_state: null, error: null, ...change });

const setup = (change: Partial<ChatSetup> = {}): ChatSetup => ({ forecast: forecast(), case: null, cases: [], variables: {}, history: [], ...change });

/** Each test has a suite of its own, because a chat outlives its screen. */
async function visit(path: string, answers: Answers, consent: string[] = []) {
  await answerWith({
    open_suite: () => ({ path, text: "", revision: "1" }),
    forecast_chat: () => setup({ forecast: forecast({ consent }) }),
    open_chat: () => chat(),
    close_chat: () => null,
    ...answers,
  });
  go.chat(path);
  render(<Frame />);
}

async function open(...values: Parameters<typeof visit>) {
  await visit(...values);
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
  expect(opened).toHaveBeenCalledWith({ path: "/tools.yaml", case: null, agreed: ["Start the program server"] });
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

test("a case sets the chat up, until it leaves the suite", async () => {
  let cases = ["hours", "gold member"];
  const history = [{ role: "user" as const, content: "I wrote yesterday", history: true }];
  const opened = vi.fn(() => chat({ case: "gold member", messages: history }));
  await visit("/cases.yaml", {
    forecast_chat: ({ case: name }) => {
      if (name === null) return setup({ cases });
      return cases.includes(name) ? setup({ cases, case: name, variables: { tier: "gold" }, history }) : refuse("not_found", "no such case");
    },
    open_chat: opened,
    send_chat: opened,
  });
  await userEvent.selectOptions(await screen.findByLabelText("Set up as in"), "gold member");
  await screen.findByText("I wrote yesterday");
  expect(screen.getByRole("list", { name: "Variables" }).textContent).toBe("tier: gold");
  await userEvent.type(screen.getByLabelText("Your message"), "hello{Enter}");
  await screen.findByText(/^Set up as in the case/);
  expect(opened).toHaveBeenCalledWith({ path: "/cases.yaml", case: "gold member", agreed: [] });

  cases = ["hours"];
  await userEvent.click(screen.getByRole("button", { name: "Start again" }));
  await waitFor(() => expect(screen.getByLabelText<HTMLSelectElement>("Set up as in").value).toBe(""));
  expect(screen.queryByText("I wrote yesterday")).toBeNull();
});
