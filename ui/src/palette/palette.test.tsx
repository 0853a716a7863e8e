import { render, screen, waitFor, within } from "@testing-library/react";
import userEvent from "@testing-library/user-event";
import { useRef } from "react";
import { expect, test, vi } from "vitest";
import { Frame } from "../Frame";
import { place } from "../navigation";
import { useShortcuts } from "../shortcuts";
import { type Answers, answerWith, refuse } from "../testing/backend";
import { run } from "../testing/records";

const OPEN = "{Control>}k{/Control}";

async function start(answers: Answers = {}) {
  await answerWith({
    examples: () => [],
    recent_suites: () => [{ name: "Café orders", path: "/bike/cafe.yaml" }],
    runs: () => ({ total: 1, items: [run()] }),
    ...answers,
  });
  render(<Frame />);
}

async function open(typed = "") {
  await userEvent.keyboard(OPEN);
  await screen.findByRole("option", { name: /Café orders/ });
  if (typed) await userEvent.keyboard(typed);
}

/** What a screen reader is told is active. */
const active = () => document.getElementById(screen.getByRole("combobox").getAttribute("aria-activedescendant") ?? "")?.textContent;

test("arrows move through the entries and round the ends, and Enter goes to a screen", async () => {
  await start();
  await open();
  expect(active()).toContain("Go to Suites");
  await userEvent.keyboard("{ArrowUp}");
  expect(active()).toContain("Bike shop");
  await userEvent.keyboard("{ArrowDown}{ArrowDown}");
  expect(screen.getByRole("option", { selected: true }).textContent).toContain("Go to Run");
  await userEvent.keyboard("{Enter}");
  expect(place.state.screen).toBe("run");
  expect(screen.queryByRole("dialog")).toBeNull();
});

test("a recent run opens, and its name counts before a suite's path", async () => {
  await start();
  await open("bike");
  expect(screen.getAllByRole("option")).toHaveLength(2);
  await userEvent.keyboard("{Enter}");
  expect(place.state).toMatchObject({ screen: "review", reviewed: "run1" });
});

test("a suite is found in any letter case and word order, and one that cannot open says why", async () => {
  const opened = vi.fn().mockImplementationOnce(() => refuse("not_found", "cafe.yaml is gone")).mockReturnValue({ path: "/bike/cafe.yaml", text: "", revision: "1" });
  await start({ open_suite: opened });
  await open("ORDERS cafe{Enter}");
  await within(screen.getByRole("dialog")).findByText("cafe.yaml is gone");
  await userEvent.click(screen.getByRole("option"));
  await waitFor(() => expect(screen.queryByRole("dialog")).toBeNull());
  expect(place.state.suite?.path).toBe("/bike/cafe.yaml");
});

function Note({ onLeave }: { onLeave: () => void }) {
  const field = useRef<HTMLInputElement>(null);
  useShortcuts({ note: () => field.current?.focus(), stopLabelling: onLeave });
  return <><button type="button" autoFocus>Before</button><input ref={field} aria-label="Note" /></>;
}

test("a screen's shortcuts are offered only while it shows, and keep the focus that they take", async () => {
  await start();
  const onLeave = vi.fn();
  const note = render(<Note onLeave={onLeave} />);
  await open("{Escape}");
  expect(onLeave).not.toHaveBeenCalled();
  expect(document.activeElement?.textContent).toBe("Before");
  await open("write note{Enter}");
  expect(document.activeElement).toBe(screen.getByLabelText("Note"));
  note.unmount();
  await open("write note{ArrowDown}{Enter}");
  screen.getByText("Nothing matches.");
});

test("commands still work when the runs cannot be listed, and the help lists the palette", async () => {
  await start({ runs: () => refuse("not_found", "no database") });
  await open();
  await within(screen.getByRole("dialog")).findByText("no database");
  await userEvent.keyboard("shortcuts{Enter}");
  within(screen.getByRole("dialog", { name: "Keyboard shortcuts" })).getByText("Open the command palette");
});
