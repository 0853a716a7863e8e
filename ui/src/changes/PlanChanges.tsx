import type { PlanChange } from "../backend/types";
import { focusableWhenScrolling } from "../parts/scrolling";

const TAGS = { kept: "span", removed: "del", added: "ins" } as const;

export function PlanChanges({ changes }: { changes: PlanChange[] }) {
  return (
    <section className="stack tight" aria-label="What changed">
      <h2>What changed</h2>
      {changes.length === 0 && <p className="soft">No change is on record. A chatbot can still change behind its address.</p>}
      <dl className="plan-changes">
        {changes.map(({ what, pieces }, index) => (
          <div key={index}>
            <dt><bdi>{what}</bdi></dt>
            <dd ref={focusableWhenScrolling} className="prose" dir="auto">
              {pieces.map(({ kind, text }, index) => {
                const Tag = TAGS[kind];
                return <Tag key={index}>{text}</Tag>;
              })}
            </dd>
          </div>
        ))}
      </dl>
    </section>
  );
}
