import { render, screen } from "@testing-library/react";
import userEvent from "@testing-library/user-event";
import { expect, test, vi } from "vitest";
import type { ThemeExample, Themes as Found } from "../backend/types";
import { answerWith, refuse } from "../testing/backend";
import { localModel, run } from "../testing/records";
import { Themes } from "./Themes";

const example = (id: string): ThemeExample => ({ conversation: id, case: `case ${id}`, persona: null, check: "Is polite", reason: "", reply: "<b>Go away</b>" });
const FOUND: Found = {
  run: "run1", failed: 4, errors: 0, not_read: 0, sentence: "4 conversations failed.", leftovers: [example("d")],
  themes: [{ title: "Failed: Is polite", count: 3, checks: [{ check: "Is polite", kind: "criterion", count: 3 }], examples: ["a", "b", "c"].map(example) }],
};

test("the model is downloaded only when asked for, and a refusal can be tried again", async () => {
  const themes = vi.fn<() => Promise<Found>>().mockImplementationOnce(() => refuse("bad_input", "offline mode forbids downloading it")).mockResolvedValue(FOUND);
  await answerWith({ themes_download: () => localModel({ download_bytes: 91_000_000 }), themes });
  render(<Themes run={run({ id: "first" })} onOpen={vi.fn()} />);
  const download = await screen.findByRole("button", { name: "Download it (91 MB)" });
  expect(themes).not.toHaveBeenCalled();
  await userEvent.click(download);
  await screen.findByText("offline mode forbids downloading it");
  await userEvent.click(screen.getByRole("button", { name: "Try again" }));
  await screen.findByText("4 conversations failed.");
});

test("every example opens its conversation, and coming back does not group again", async () => {
  const [themes, onOpen] = [vi.fn(() => FOUND), vi.fn()];
  await answerWith({ themes_download: () => null, themes });
  const first = render(<Themes run={run()} onOpen={onOpen} />);
  await userEvent.click(await screen.findByRole("button", { name: "Show 1 more of 3" }));
  await userEvent.click(screen.getByText("case c"));
  expect(onOpen).toHaveBeenCalledWith("c");
  first.unmount();
  render(<Themes run={run()} onOpen={onOpen} />);
  expect((await screen.findByRole("region", { name: "Leftovers, which fit no theme" })).textContent).toContain("<b>Go away</b>");
  expect(themes).toHaveBeenCalledOnce();
});
