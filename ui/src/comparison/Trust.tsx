import { call } from "../backend/bridge";
import type { Checked, Corrected, RunId, Trust } from "../backend/types";
import { changesRun, useQuery } from "../backend/useQuery";
import { Unloaded } from "../parts/Placeholder";
import { percent, range } from "../wording";

const DOUBTS = { no: "Judge unchecked", partly: "Judge partly checked" };

/** Stands beside any rate whose judge people have not checked in full. */
function CheckedTag({ checked, why }: { checked: Checked | undefined; why?: string }) {
  if (checked === undefined || checked === "yes") return null;
  return <span className={checked === "no" ? "tag warning" : "tag"} title={why}>{DOUBTS[checked]}</span>;
}

function correctedName({ method }: Corrected): string {
  return method === "labels_alone" ? "By people’s labels" : "Corrected";
}

/** The tag and the corrected rate, for a row of a list. */
export function BriefTrust({ checked, corrected, why }: { checked: Checked; corrected: Corrected | null; why?: string }) {
  return (
    <>
      <CheckedTag checked={checked} why={why} />
      {corrected && (
        <span className="tag accent figures" title={corrected.note}>
          {correctedName(corrected)} {percent(corrected.pass_rate)} ({range(corrected.interval)}{corrected.optimistic && ", optimistic"})
        </span>
      )}
    </>
  );
}

export function RunTrust({ trust }: { trust: Trust | undefined }) {
  return trust && <BriefTrust checked={trust.checked} corrected={trust.corrected} why={trust.notes.join(" ")} />;
}

/** For a screen that shows a run's rate without holding the run. */
export function TrustOfRun({ id }: { id: RunId }) {
  const run = useQuery([id], () => call("run", { run: id }), changesRun(id));
  return run.failure ? <Unloaded query={run} what="whether its judge is checked" /> : <RunTrust trust={run.data?.trust} />;
}

/** The line below a run's rate: what people would say, who has checked the judge, and what to do. */
export function TrustLine({ trust, onLabel }: { trust: Trust | undefined; onLabel?: () => void }) {
  if (!trust) return null;
  const { checked, corrected, notes, spot_check } = trust;
  const text = [corrected?.note, spot_check, ...notes].filter(Boolean).join(" ");
  return (
    <section className="trust row figures" aria-label="Trust in the rate">
      {corrected && (
        <span className="corrected">
          {correctedName(corrected)} <strong>{percent(corrected.pass_rate)}</strong> <span className="faint">95% interval {range(corrected.interval)}</span>
        </span>
      )}
      <CheckedTag checked={checked} />
      <p className="faint grow" title={text}>{text}</p>
      {onLabel && (spot_check !== null || checked !== "yes") && <button type="button" className="link" onClick={onLabel}>{spot_check === null ? "Label a sample" : "Spot-check the judge"}</button>}
    </section>
  );
}
