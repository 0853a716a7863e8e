import { render, screen } from "@testing-library/react";
import userEvent from "@testing-library/user-event";
import { expect, test, vi } from "vitest";
import type { RoleForecast } from "../backend/types";
import { Frame } from "../Frame";
import { go } from "../navigation";
import { type Answers, answerWith, refuse } from "../testing/backend";
import { localModel } from "../testing/records";

async function forecast(answer: Answers["forecast"]) {
  await answerWith({ forecast: answer });
  go.run({ paths: ["/suite.yaml"] });
  render(<Frame />);
}

test("the forecast says where data and keys go, and what is downloaded", async () => {
  const roles: RoleForecast[] = [
    { role: "target", model: "openai:big", calls: 4, host: "models.example", on_this_computer: false, key_source: "BOT_KEY" },
    { role: "judge", model: "local:small", calls: 4, host: null, on_this_computer: true, key_source: null },
  ];
  const suites = [{ name: "Shop", path: "/suite.yaml", cases: 2, trials: 2, conversations: 4, judge_tests: 0, roles }];
  await forecast(() => ({ suites, conversations: 4, calls: 8, downloads: [localModel()], commands: [], warnings: [] }));
  await screen.findByRole("button", { name: "Start" });
  const [target, judge] = screen.getAllByRole("listitem").map((item) => item.textContent);
  expect(target).toContain("Sends data to models.exampleGets the key from BOT_KEY");
  expect(judge).toContain("Runs on this computer724 MB download");
});

test("a suite with mistakes lists them and cannot start", async () => {
  await forecast(() => refuse("invalid_suite", "", [{ severity: "error", line: 14, column: 1, path: [], message: 'no persona "angy"' }]));
  expect((await screen.findByLabelText("Problems")).textContent).toBe('Line 14no persona "angy"');
  expect(screen.queryByRole("button", { name: "Start" })).toBeNull();
});

test("ticked suites make one run, whose programs start only once they are allowed", async () => {
  const start = vi.fn(() => "run1");
  await answerWith({
    recent_suites: () => [{ name: "Shop", path: "/shop.yaml" }, { name: "Tutor", path: "/tutor.yaml" }],
    forecast: () => ({ suites: [], conversations: 1, calls: 1, downloads: [], warnings: [], commands: [{ command: ["python3", "my server.py"], purpose: "tools", folder: "/" }] }),
    start_run: start,
  });
  go.run(undefined);
  render(<Frame />);
  await userEvent.click(await screen.findByLabelText("Include Shop"));
  await userEvent.click(screen.getByLabelText("Include Tutor"));
  await userEvent.click(screen.getByRole("button", { name: "Run 2 suites" }));
  await screen.findByText('python3 "my server.py"');
  await userEvent.click(screen.getByRole("button", { name: "Start" }));
  expect(start).not.toHaveBeenCalled();
  await userEvent.click(screen.getByLabelText("Allow this program"));
  await userEvent.click(screen.getByRole("button", { name: "Start" }));
  expect(start).toHaveBeenCalledWith({ paths: ["/shop.yaml", "/tutor.yaml"] });
});
