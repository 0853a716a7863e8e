import { useState } from "react";
import { Button } from "./Button";

/** The first `step` of a list that may be huge, and a button that shows more of it. */
export function useFirst<T>(items: T[], step: number) {
  const [most, setMost] = useState(step);
  const left = items.length - most;
  const more = left > 0 && (
    <Button kind="quiet" onClick={() => setMost(most * 5)}>Show {Math.min(left, most * 4).toLocaleString("en-GB")} more of {items.length.toLocaleString("en-GB")}</Button>
  );
  return [items.slice(0, most), more] as const;
}
