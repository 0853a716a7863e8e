import { Fragment } from "react";
import { call } from "../backend/bridge";
import type { ComparedSide, RunView } from "../backend/types";
import { changesRun, useQuery } from "../backend/useQuery";
import { Button } from "../parts/Button";
import { Notice } from "../parts/Notice";
import { Unloaded } from "../parts/Placeholder";
import { Headings } from "../results/Figures";
import { percent, points } from "../wording";
import { EffectBar, pointRange, ShiftTag } from "./Shift";

function useVariants({ id, suites }: RunView) {
  const hasVariants = suites.some(({ variant }) => variant !== undefined);
  return useQuery([id], async () => (hasVariants ? call("compare_variants", { run: id }) : []), changesRun(id));
}

/** Under a run's summary, whose rate is that of all its variants together. */
export function VariantsLine({ run, onOpen }: { run: RunView; onOpen: () => void }) {
  const variants = useVariants(run);
  const { data = [] } = variants;
  if (variants.failure) return <div className="shift-line"><Unloaded query={variants} what="the variants, which the rate above mixes" /></div>;
  return data.length > 0 && (
    <div className="shift-line row wrap" role="group" aria-label="Variants in brief">
      <span className="soft">The rate above is of all variants together. Against the original:</span>
      {data.map(({ after, verdict }) => <span key={after.name} className="row"><bdi>{after.name}</bdi><ShiftTag verdict={verdict} /></span>)}
      <Button kind="quiet" onClick={onOpen}>See what changed</Button>
    </div>
  );
}

export function Variants({ run, onOpen }: { run: RunView; onOpen: (variant: string | null) => void }) {
  const { data = [], failure } = useVariants(run);
  if (failure) return <Notice tone="danger" title="Could not compare the variants">{failure.message}</Notice>;
  return data.length > 0 && (
    <section className="stack tight" aria-label="Variants">
      <h2>Variants</h2>
      <table className="table variants figures">
        <Headings first="Variant" figures={["Passed", "Errors", "Rate", "Points", "95% interval", "", "Verdict"]} />
        <tbody>
          {data.map((comparison, index) => {
            const { before, after, effect, interval, verdict, skipped } = comparison;
            // Errors leave each variant with its own cases to compare, and the original with its own rate.
            const isNewOriginal = JSON.stringify(data[index - 1]?.before) !== JSON.stringify(before);
            return (
              <Fragment key={after.name}>
                {isNewOriginal && (
                  <tr>
                    <th scope="row"><bdi className="clip">{before.name}</bdi></th>
                    <Figures side={before} />
                    <td colSpan={4} className="number faint">{skipped.length > 0 && "On the compared cases"}</td>
                  </tr>
                )}
                <tr>
                  <th scope="row"><button type="button" className="link clip" onClick={() => onOpen(after.variant)}><bdi>{after.name}</bdi></button></th>
                  <Figures side={after} />
                  <td className="number">{effect === null ? "–" : points(effect)}</td>
                  <td className="number soft">{interval ? pointRange(interval) : "Unavailable"}</td>
                  <td><EffectBar comparison={comparison} /></td>
                  <td className="number"><ShiftTag verdict={verdict} /></td>
                </tr>
              </Fragment>
            );
          })}
        </tbody>
      </table>
      {data.length > 1 && <p className="faint">One of several variants can stand out by chance, so this table asks for more evidence than a comparison of just two.</p>}
    </section>
  );
}

function Figures({ side: { summary: { passed, failed, pass_rate }, errors } }: { side: ComparedSide }) {
  return (
    <>
      <td className="number">{passed} of {passed + failed}</td>
      <td className={errors > 0 ? "number errors" : "number faint"}>{errors}</td>
      <td className="number"><strong>{pass_rate === null ? "–" : percent(pass_rate)}</strong></td>
    </>
  );
}
