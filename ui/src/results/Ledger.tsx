import { call } from "../backend/bridge";
import type { RunId, Spending, Traffic } from "../backend/types";
import { changesRun, useQuery } from "../backend/useQuery";
import { Loaded } from "../parts/Placeholder";
import { bytes, count, dollars, duration } from "../wording";

const figure = (amount: number) => amount.toLocaleString("en-GB");

/** What a run asked of whom, what that cost, and what it sent where. */
export function Ledger({ run }: { run: RunId }) {
  const ledger = useQuery([run], () => call("ledger", { run }), changesRun(run));
  return (
    <Loaded query={ledger} what="the ledger">
      {({ spending, traffic, caps: { max_calls, max_cost } }) => {
        const caps = [max_cost !== null && dollars(max_cost), max_calls !== null && count(max_calls, "call")].filter(Boolean);
        return (
          <div className="scroll" role="region" aria-label="Ledger" tabIndex={0} data-arrows-scroll>
            <div className="page wide">
              <section className="stack tight" aria-label="Calls and cost">
                <h2>Calls and cost</h2>
                {spending.length > 0 ? <Calls spending={spending} /> : <p className="soft">No call is on record.</p>}
                {caps.length > 0 && <p className="faint">The run pauses at {caps.join(" or ")}.</p>}
              </section>
              <section className="stack tight" aria-label="Hosts contacted">
                <h2>Hosts contacted</h2>
                {traffic.length > 0 ? <Hosts traffic={traffic} /> : <p className="soft">No connection is on record.</p>}
                <p className="faint">Retries are counted. What a suite’s own programs send is not.</p>
              </section>
            </div>
          </div>
        );
      }}
    </Loaded>
  );
}

function Head({ first, columns }: { first: string; columns: string[] }) {
  return <thead><tr><th scope="col">{first}</th>{columns.map((column) => <th key={column} scope="col" className="number">{column}</th>)}</tr></thead>;
}

export function Calls({ spending }: { spending: Spending[] }) {
  return (
    <table className="table figures ledger">
      <Head first="Asked" columns={["Calls", "Replayed", "Tokens in", "Tokens out", "Time", "Cost"]} />
      <tbody>
        {spending.map(({ model, calls, cached, usage, seconds, cost }) => (
          <tr key={model}>
            <th scope="row">{model}</th>
            {[calls, cached].map((amount, index) => <td key={index} className="number">{figure(amount)}</td>)}
            {[usage.input_tokens, usage.output_tokens].map((amount, index) => <td key={index} className="number">{amount > 0 ? figure(amount) : "–"}</td>)}
            <td className="number">{duration(Math.round(seconds * 1000))}</td>
            <td className="number">{cost === null ? "Unknown" : dollars(cost)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function Hosts({ traffic }: { traffic: Traffic[] }) {
  return (
    <table className="table figures ledger">
      <Head first="Host" columns={["Requests", "Sent"]} />
      <tbody>
        {traffic.map(({ host, loopback, proxy, requests, bytes_sent }) => (
          <tr key={`${host} ${proxy}`}>
            <th scope="row">{host} {loopback && <span className="tag">This computer</span>} {proxy && <span className="tag accent">Through {proxy}</span>}</th>
            <td className="number">{figure(requests)}</td>
            <td className="number">{bytes(bytes_sent)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
