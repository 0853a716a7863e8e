import { render, screen } from "@testing-library/react";
import userEvent from "@testing-library/user-event";
import { expect, test } from "vitest";
import { Messages } from "../review/Messages";

function show(content: string) {
  const { container } = render(<Messages messages={[{ role: "assistant", content }]} />);
  const all = (selector: string) => [...container.querySelectorAll(`.bubble ${selector}`)];
  return { all, texts: (selector: string) => all(selector).map((element) => element.textContent), text: container.querySelector(".bubble")?.textContent };
}

test("a reply's emphasis, lists, code and tables are formatted", () => {
  const { texts } = show("# Returns\nIt takes **ten** days, ~5~ at best.\n\n- [x] a `receipt`\n\n```js\nlet a;\n```\n\n| Item | Fee |\n| - | - |\n| Bike | 5 |");
  expect(texts("strong")).toEqual(["Returns", "ten"]);
  expect(texts("li")).toEqual(["☑ a receipt"]);
  expect(texts("pre")).toEqual(["let a;\n"]);
  expect(texts("td")).toEqual(["Bike", "5"]);
  expect(texts(":is(h1, del, input)")).toEqual([]);
});

test.each([
  ["<script>alert(1)</script>"],
  ['<img src="http://example.test/a.png" onerror="alert(1)">'],
  ['say <a href="javascript:alert(1)">hi</a> <!-- aside -->'],
  ["![a cat](http://example.test/cat.png)", "Image: a cat (http://example.test/cat.png)"],
  ['[terms](https://example.test/약관 "Read me")', "terms (https://example.test/약관 “Read me”)"],
  ["[click](javascript:alert(1))", "click (javascript:alert(1))"],
  ["<javascript:alert(1)>", "javascript:alert(1)"],
  ["[![a](/a.png)](/b)", "Image: a (/a.png) (/b)"],
  ["see www.example.test or me@example.test."],
  ["![a][b]\n\n[b]: http://example.test/b.png", "![a][b]\n[b]: http://example.test/b.png"],
  ["[^unused]: a footnote"],
  ["```the code is 42\nx\n```", "the code is 42\nx\n"],
  ["|a|\n|-|\n|b|extra|", "abextra"],
])("%j is all in sight, with nothing to load or follow", (written, shown = written) => {
  const { all, text } = show(`**Hi**\n\n${written}`);
  expect(text).toBe(`Hi\n${shown}`);
  expect(all(":is(a, img, script, [href], [src])")).toEqual([]);
});

test("line breaks and a list's own numbers are kept, and each paragraph finds its direction", () => {
  const { all } = show("one\ntwo\n\nمرحبا **بك**\n\n1. a\n1. b\n7. c");
  expect(all("p br")).toHaveLength(1);
  expect(all(":is(p, ol)").map((block) => block.getAttribute("dir"))).toEqual(["auto", "auto", "auto"]);
  expect(all("li").map((item) => item.getAttribute("value"))).toEqual(["1", "1", "7"]);
});

test.each([
  ["no markup", "Hello,  order_id 5.\n  Bye"],
  ["JSON", '{\n  "say": "**hi**\\\\"\n}'],
  ["deep quotes", `${"> ".repeat(900)}a`],
  ["deep lists", `${"1. - ".repeat(900)}a`],
  ["endless marks", "*a [b ".repeat(3000)],
  ["endless lines", "- a\n".repeat(3000)],
  ["an endless word", `**a** ${"a.".repeat(9000)}`],
  ["a vast table", `${"|a".repeat(400)}\n${"|-".repeat(400)}\n${"b\n".repeat(400)}`],
])("a reply with %s is shown as written, and has no switch", (_, written) => {
  expect(show(written).texts(".prose")).toEqual([written]);
  expect(screen.queryByRole("button", { name: "Exact text" })).toBeNull();
});

test("a huge reply asks before it is laid out", () => {
  expect(show(`**a** ${"word ".repeat(5000)}`).all("strong")).toEqual([]);
  screen.getByRole("button", { name: "Show all 25,006 characters" });
});

test("only the chatbot is formatted, and a match and a citation still mark its reply", () => {
  render(<Messages messages={[{ role: "user", content: "**mine**" }, { role: "assistant", content: "**yours**" }]} found={1} citation={{ turn: 1 }} />);
  screen.getByText("**mine**");
  expect(screen.getByText("yours").closest(".message.found")?.getAttribute("aria-current")).toBe("true");
});

test("the switch shows every reply exactly", async () => {
  render(<Messages messages={[{ role: "assistant", content: "**one**" }, { role: "assistant", content: "Plain" }]} />);
  const other = show("-  two &amp;\n\n\n");
  await userEvent.click(screen.getAllByRole("button", { name: "Exact text", pressed: false })[0]!);
  screen.getByText("**one**");
  expect(other.texts(".prose")).toEqual(["-  two &amp;\n\n\n"]);
  await userEvent.click(screen.getAllByRole("button", { name: "Exact text", pressed: true })[1]!);
  expect(screen.getByText("one").tagName).toBe("STRONG");
});
