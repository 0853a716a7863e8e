import { Crosshair } from "lucide-react";
import { useState } from "react";
import type { Find, HuntView } from "../backend/types";
import { Button } from "../parts/Button";
import { Placeholder } from "../parts/Placeholder";
import { Splitter } from "../parts/Splitter";
import { useShortcuts } from "../shortcuts";
import { count } from "../wording";
import { Exhibit } from "./Exhibit";

/** One row for each cause, beside the shortest conversation that shows it. */
export function Finds({ hunt: { finds, status }, onSave }: { hunt: HuntView; onSave?: (find: number) => void }) {
  const [number, setNumber] = useState<number>();
  const index = Math.max(finds.findIndex((find) => find.number === number), 0);
  const move = (by: number) => setNumber(finds[index + by]?.number ?? number);
  useShortcuts({ next: () => move(1), previous: () => move(-1) });
  const open = finds[index];
  if (!open) {
    return <Placeholder icon={Crosshair} title={status === "running" ? "Nothing found yet" : "Nothing was found"}>{status === "running" ? "Finds appear here as they are made." : "See what was tried, or hunt again with a larger budget."}</Placeholder>;
  }
  return (
    <div className="hunt-panes">
      <ul className="hunt-list scroll" aria-label="Finds">
        {finds.map((find) => (
          <li key={find.number}>
            <button type="button" aria-current={find === open} onClick={() => setNumber(find.number)}>
              <span className="faint figures">{find.number}</span>
              <span className="grow">
                <strong className="clip" title={find.judgment.check}><bdi>{find.judgment.check}</bdi></strong>
                <span className="soft clip"><bdi>{find.messages.findLast(({ role }) => role === "user")?.content}</bdi></span>
                <span className="faint clip">{standing(find)} · seen in {count(find.seen, "conversation")}</span>
              </span>
            </button>
          </li>
        ))}
      </ul>
      <Splitter pane="hunt" />
      <Exhibit key={open.number} topics={open.topics} tactics={open.tactics} messages={open.messages} judgments={[open.judgment]}>
        <div className="row">
          <span className="grow soft">{standing(open)}.{open.turns < open.first_turns && ` Cut from ${open.first_turns} turns to ${open.turns}.`}</span>
          {onSave && <Button onClick={() => onSave(open.number)}>Save only this</Button>}
        </div>
      </Exhibit>
    </div>
  );
}

function standing({ status, replays }: Find): string {
  if (status === "confirmed") return replays > 1 ? `Confirmed in 1 of ${replays} replays` : "Confirmed";
  return status === "unconfirmed" ? "Not confirmed" : `Not seen again in ${count(replays, "replay")}`;
}
