import { render, screen, waitFor } from "@testing-library/react";
import userEvent from "@testing-library/user-event";
import { expect, test, vi } from "vitest";
import { Frame } from "../Frame";
import { go } from "../navigation";
import { type Answers, answerWith, refuse } from "../testing/backend";
import { forecast, localModel, role } from "../testing/records";

async function plan(answers: Answers) {
  await answerWith(answers);
  go.run({ paths: ["/suite.yaml"] });
  render(<Frame />);
}

const startButton = () => screen.getByRole<HTMLButtonElement>("button", { name: "Start" });

test("the forecast says where data and keys go, what it costs, and what is downloaded", async () => {
  const roles = [role({ model: "openai:big", host: "models.example", on_this_computer: false, key_source: "BOT_KEY", cost: 1.5 }), role({ role: "judge" })];
  const suites = [{ name: "Shop", path: "/suite.yaml", cases: 2, trials: 2, conversations: 4, judge_tests: 0, roles }];
  await plan({ forecast: () => forecast({ suites, input_tokens: 4000, output_tokens: 900, seconds: 600, cost: 1.5, downloads: [localModel()] }) });
  await screen.findByText("About $1.50");
  expect(screen.getByText("About 10 min")).toBeDefined();
  expect(screen.getByText(/4,000 tokens in and 900 out/)).toBeDefined();
  const [target, judge] = screen.getAllByRole("listitem").map((item) => item.textContent);
  expect(target).toContain("Sends data to models.exampleGets the key from BOT_KEYIt receives the messages.");
  expect(judge).toContain("Runs on this computer724 MB download");
});

test("an unknown cost says so until a price is given", async () => {
  const set_price = vi.fn(() => null);
  await plan({ set_price, forecast: () => forecast(set_price.mock.calls.length > 0 ? { cost: 2 } : { cost: null, unpriced: ["openai:mine"] }) });
  await screen.findByText("Cost unknown");
  await userEvent.click(screen.getByRole("button", { name: "Give a price for openai:mine" }));
  await userEvent.type(screen.getByLabelText("Input"), "0.5");
  await userEvent.type(screen.getByLabelText("Output"), "2{Enter}");
  await screen.findByText("About $2.00");
  expect(set_price).toHaveBeenCalledWith({ model: "openai:mine", price: [0.5, 2] });
});

test("a suite with mistakes lists them and cannot start", async () => {
  await plan({ forecast: () => refuse("invalid_suite", "", [{ severity: "error", line: 14, column: 1, path: [], message: 'no persona "angy"' }]) });
  expect((await screen.findByLabelText("Problems")).textContent).toBe('Line 14no persona "angy"');
  expect(screen.queryByRole("button", { name: "Start" })).toBeNull();
});

test("a mistyped cap, case or shard starts nothing, and can be mended", async () => {
  const start_run = vi.fn(() => "run1");
  await plan({ start_run, forecast: ({ selection }) => (selection.cases.includes("refund") ? refuse("bad_input", "no such case") : forecast()) });
  await userEvent.click(await screen.findByRole("button", { name: /^Caps and cases/ }));
  await userEvent.type(screen.getByLabelText(/Pause at this cost/), "2,");
  expect(startButton().disabled).toBe(true);
  await userEvent.keyboard("{Backspace}.5");
  await userEvent.type(screen.getByLabelText("Only this shard"), "2");
  expect(startButton().disabled).toBe(true);
  await userEvent.keyboard("/4");
  await userEvent.type(screen.getByLabelText("Only these cases"), "refund");
  await screen.findByText("no such case");
  await userEvent.keyboard("*");
  await userEvent.click(screen.getByLabelText("Make every call afresh"));
  await waitFor(() => expect(startButton().disabled).toBe(false));
  await userEvent.click(startButton());
  const selection = { cases: ["refund*"], failures_of: null, shard: [2, 4] };
  expect(start_run).toHaveBeenCalledWith({ paths: ["/suite.yaml"], afresh: true, selection, caps: { max_cost: 2.5, max_calls: null }, agreed: [] });
});

test("ticked suites make one run, whose programs start only once they are allowed", async () => {
  const start = vi.fn(() => "run1");
  const consent = ["Start the program python3"];
  await answerWith({
    recent_suites: () => [{ name: "Shop", path: "/shop.yaml" }, { name: "Tutor", path: "/tutor.yaml" }],
    forecast: () => forecast({ consent, commands: [{ command: ["python3", "my server.py"], purpose: "tools", folder: "/" }] }),
    start_run: start,
  });
  go.run(undefined);
  render(<Frame />);
  await userEvent.click(await screen.findByLabelText("Include Shop"));
  await userEvent.click(screen.getByLabelText("Include Tutor"));
  await userEvent.click(screen.getByRole("button", { name: "Run 2 suites" }));
  await userEvent.click(await screen.findByRole("button", { name: /^Starts 1 program/ }));
  await screen.findByText('python3 "my server.py"');
  await userEvent.click(startButton());
  expect(start).not.toHaveBeenCalled();
  await userEvent.click(screen.getByLabelText("Allow this"));
  await userEvent.click(startButton());
  expect(start).toHaveBeenCalledWith(expect.objectContaining({ paths: ["/shop.yaml", "/tutor.yaml"], agreed: consent }));
});
