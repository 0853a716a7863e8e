import { expect, test } from "vitest";
import { bytes, dollars, duration, percent, readAmount } from "./wording";

test("rounding never turns a nearly perfect rate into a perfect one", () => {
  expect([0, 0.001, 0.5, 0.999, 1].map(percent)).toEqual(["0%", "<1%", "50%", ">99%", "100%"]);
});

test("sizes and times roll over into the next unit", () => {
  expect([999_999, 724e6, 999_999_999].map(bytes)).toEqual(["1 MB", "724 MB", "1.0 GB"]);
  expect([999, 59_999, 119_600].map(duration)).toEqual(["999 ms", "1 min 0 s", "2 min 0 s"]);
});

test("a cost is never rounded down to free, and a comma is never guessed at", () => {
  expect([0, 0.00001, 0.0042, 1234.5].map(dollars)).toEqual(["$0.00", "<$0.0001", "$0.0042", "$1,234.50"]);
  expect([" 2.50 ", ".5", "2,50", "-1", "1e3"].map(readAmount)).toEqual([2.5, 0.5, undefined, undefined, undefined]);
});
