import { go, place } from "../navigation";
import { useStore } from "../store";
import { RunHistory } from "./RunHistory";
import { RunPage } from "./RunPage";

export function ReviewScreen() {
  const { reviewed } = useStore(place);
  if (!reviewed) return <RunHistory />;
  return <RunPage key={reviewed} id={reviewed} back={{ label: "All runs", go: () => go.review(undefined) }} />;
}
