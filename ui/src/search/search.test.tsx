import { render, screen, waitFor, within } from "@testing-library/react";
import userEvent from "@testing-library/user-event";
import { expect, test } from "vitest";
import type { Search, SearchHit } from "../backend/types";
import { Frame } from "../Frame";
import { go, place } from "../navigation";
import { type Answers, answerWith, refuse, send } from "../testing/backend";
import { conversation, row, run } from "../testing/records";

function hit(number: number): SearchHit {
  const pieces = [{ text: "<b>a</b> ", matched: false }, { text: "refund", matched: true }];
  return { ...row(number), run: "run1", run_name: "Bike shop", snippet: { found_in: "assistant", message: 0, pieces } };
}

async function openSearch(answers: Answers) {
  await answerWith({
    search_choices: () => ({ runs: [run()], cases: [], personas: [], criteria: [], tools: [] }),
    live_conversation: () => null,
    conversation: ({ id }) => conversation(Number(id.slice(1))),
    storage: () => ({ folder: "/data", runs: 1, bytes: 1, automatic_backups: [], damaged_copies: [] }),
    ...answers,
  });
  go.screen("search");
  render(<Frame />);
  await userEvent.type(screen.getByLabelText("Words to find"), "refund{Enter}");
}

test("a hit shows its snippet as text, and opens its transcript at the message", async () => {
  await openSearch({ search: () => ({ total: 2, items: [hit(0), hit(1)] }) });
  const [first] = await within(await screen.findByLabelText("Matches")).findAllByRole("option");
  expect(first?.textContent).toContain("Chatbot: <b>a</b> refund");
  expect(first?.querySelector("mark")?.textContent).toBe("refund");
  await screen.findByText("answer 0");
  await userEvent.keyboard("j");
  expect((await screen.findByText("answer 1")).closest("li")?.className).toContain("found");
});

test("filters go with the words, and are kept while another screen is shown", async () => {
  let asked: Search = {};
  await openSearch({ search: ({ search }) => ((asked = search), { total: 0, items: [] }) });
  await userEvent.selectOptions(screen.getByLabelText("Outcome"), "Failed");
  await userEvent.type(screen.getByLabelText("Tool"), "pay");
  await waitFor(() => expect(asked).toEqual({ words: "refund", outcome: "fail", tool: "pay" }));
  await screen.findByText("No conversation matches");
  expect(place.state.search).toEqual(asked);
});

test("a search that is refused says why", async () => {
  await openSearch({ search: () => refuse("bad_input", "use fewer words") });
  await screen.findByText("use fewer words");
});

test("a conversation is deleted only after a question, and the next takes its place", async () => {
  let hits = [hit(0), hit(1)];
  await openSearch({
    search: () => ({ total: hits.length, items: hits }),
    delete_conversation: ({ id }) => ((hits = hits.filter((other) => other.id !== id)), run()),
  });
  await userEvent.click(await screen.findByRole("button", { name: "Delete this conversation" }));
  expect(hits).toHaveLength(2);
  await userEvent.click(within(screen.getByRole("dialog")).getByRole("button", { name: "Delete" }));
  await waitFor(() => expect(hits).toHaveLength(1));
  await send({ kind: "runs_changed" });
  await screen.findByText("answer 1");
});
