import { expect, test } from "vitest";
import { bytes, duration, percent } from "./wording";

test("rounding never turns a nearly perfect rate into a perfect one", () => {
  expect([0, 0.001, 0.5, 0.999, 1].map(percent)).toEqual(["0%", "<1%", "50%", ">99%", "100%"]);
});

test("sizes and times roll over into the next unit", () => {
  expect([999_999, 724e6, 999_999_999].map(bytes)).toEqual(["1 MB", "724 MB", "1.0 GB"]);
  expect([999, 59_999, 119_600].map(duration)).toEqual(["999 ms", "1 min 0 s", "2 min 0 s"]);
});
