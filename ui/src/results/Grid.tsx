import { useState } from "react";
import { call } from "../backend/bridge";
import type { GridCell, GridRow, RunView } from "../backend/types";
import { changesRun, useQuery } from "../backend/useQuery";
import { Button } from "../parts/Button";
import { OUTCOME_NAMES, OutcomeMark } from "../parts/OutcomeMark";
import { Loaded } from "../parts/Placeholder";
import { count } from "../wording";
import type { List } from "./Results";

/** Cases by trials. */
export function Grid({ run, onList }: { run: RunView; onList: List }) {
  const [onlyFlaky, setOnlyFlaky] = useState(false);
  const [limit, setLimit] = useState(15);
  const fetchRows = async () => {
    const page = (only_flaky: boolean, limit: number) => call("grid", { run: run.id, only_flaky, offset: 0, limit });
    const [rows, flaky] = await Promise.all([page(onlyFlaky, limit), page(true, 0)]);
    return { ...rows, flaky: flaky.total };
  };
  const grid = useQuery([run.id, onlyFlaky, limit], fetchRows, changesRun(run.id));
  return (
    <Loaded query={grid} what="the grid">
      {({ items, total, flaky }) => (
        <section className="stack tight" aria-label="Cases by trials">
          <div className="row">
            <h2>Cases by trials</h2>
            <span className="soft grow">{flaky === 0 ? "No case is flaky." : `${count(flaky, "case is", "cases are")} flaky: passed in some trials and failed in others.`}</span>
            {(flaky > 0 || onlyFlaky) && <label className="row faint"><input type="checkbox" checked={onlyFlaky} onChange={() => setOnlyFlaky(!onlyFlaky)} />Only flaky</label>}
          </div>
          <table className="table trial-grid">
            <tbody>{items.map((row) => <Row key={row.cells[0]?.conversation} row={row} showSuite={run.suites.length > 1} onList={onList} />)}</tbody>
          </table>
          {total > items.length && <Button kind="quiet" onClick={() => setLimit(limit * 5)}>Show more of {count(total, "case")}</Button>}
        </section>
      )}
    </Loaded>
  );
}

function Row({ row, showSuite, onList }: { row: GridRow; showSuite: boolean; onList: List }) {
  const note = [showSuite && row.suite, row.persona, row.augmenter].filter(Boolean).join(" · ");
  const filter = { suite_index: row.suite_index, case: row.case, persona: row.persona ?? undefined, augmenter: row.augmenter ?? undefined };
  return (
    <tr>
      <th scope="row"><span className="clip" title={`${row.case} ${note}`}><bdi>{row.case}</bdi> <bdi className="faint">{note}</bdi></span></th>
      <td>{row.flaky && <span className="tag warning">Flaky</span>}</td>
      <td>
        <div className="cells">
          {row.cells.map((cell) => (
            <button key={cell.conversation} type="button" aria-label={`Trial ${cell.trial} of ${row.case}: ${standing(cell)}`} disabled={!cell.finished} onClick={() => onList(filter, cell.conversation)}>
              {cell.finished ? <OutcomeMark outcome={cell.outcome} /> : <span className="outcome" />}
            </button>
          ))}
        </div>
      </td>
    </tr>
  );
}

function standing({ finished, outcome }: GridCell): string {
  if (!finished) return "Not finished";
  return outcome ? OUTCOME_NAMES[outcome] : "Not checked";
}
