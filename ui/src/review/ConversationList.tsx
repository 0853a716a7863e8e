import { memo } from "react";
import type { ConversationRow, LiveRow, LiveStage, SuiteSetup } from "../backend/types";
import { OutcomeMark } from "../parts/OutcomeMark";
import { Spinner } from "../parts/Placeholder";
import { VirtualList } from "../parts/VirtualList";
import type { Rows } from "./useConversationRows";

export const STAGES: Record<LiveStage, string> = {
  user_writing: "The user is writing…",
  target_writing: "The chatbot is writing…",
  judging: "Being judged…",
};

export function ConversationList({ rows, suites }: { rows: Rows; suites: SuiteSetup[] }) {
  const showTrial = suites.some((suite) => suite.trials > 1);
  return (
    <VirtualList label="Conversations" total={rows.total} selected={rows.selectedIndex} revealOn={rows.choice} onSelect={rows.select} onScroll={rows.scrolledTo}>
      {(index) => {
        const row = rows.rowAt(index);
        return row ? <Row row={row} variant={suites[row.suite_index]?.variant} showTrial={showTrial} /> : <span className="faint">Loading…</span>;
      }}
    </VirtualList>
  );
}

/** A step through the list changes none of the rows in sight. */
const Row = memo(function Row({ row, variant, showTrial }: { row: LiveRow | ConversationRow; variant: string | undefined; showTrial: boolean }) {
  const isLive = "stage" in row;
  return (
    <>
      {isLive ? <span className="outcome"><Spinner /></span> : <OutcomeMark outcome={row.outcome} />}
      <div className="grow">
        <div className="row">
          <strong className="clip grow"><bdi>{row.case}</bdi></strong>
          {!isLive && row.overruled && <OverruledTag />}
          {variant !== undefined && <span className="faint clip persona"><bdi>{variant}</bdi></span>}
          {row.persona && <span className="faint clip persona"><bdi>{row.persona}</bdi></span>}
          {row.augmenter && <span className="faint clip persona"><bdi>{row.augmenter}</bdi></span>}
          {showTrial && <span className="faint figures" title={`Trial ${row.trial}`}>#{row.trial}</span>}
        </div>
        <div className="faint row"><bdi className="clip">{isLive ? STAGES[row.stage] : row.preview}</bdi></div>
      </div>
    </>
  );
});

export function OverruledTag() {
  return <span className="tag accent overruled" title="A person’s label changed the outcome that the judge gave.">Overruled</span>;
}
