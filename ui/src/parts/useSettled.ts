import { useEffect, useState } from "react";

const TYPING_PAUSE_MS = 250;

/** The text as it was at the last pause in the typing, for work too slow to do at each key. */
export function useSettled(text: string): string {
  const [settled, setSettled] = useState(text);
  useEffect(() => {
    const timer = window.setTimeout(() => setSettled(text), TYPING_PAUSE_MS);
    return () => window.clearTimeout(timer);
  }, [text]);
  return settled;
}
