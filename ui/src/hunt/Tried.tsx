import type { HuntView, Trying } from "../backend/types";
import { Calls, Hosts } from "../results/Ledger";

/** What the search covered, and what that took. */
export function Tried({ hunt: { tried, ledger } }: { hunt: HuntView }) {
  return (
    <div className="scroll" role="region" aria-label="What was tried" tabIndex={0} data-arrows-scroll>
      <div className="page">
        <p className="soft">A hunt steers towards failure, so these counts say nothing of how often real users would meet one.</p>
        <Table title="Checks" first="Check" note="Hunted" rows={tried.checks} />
        <Table title="Topics" first="Topic" note="From" rows={tried.topics} />
        <Table title="Tactics" first="The user" rows={tried.tactics} />
        <Table title="Personas" first="Persona" rows={tried.personas} />
        {ledger.spending.length > 0 && <section className="stack tight"><h2>Calls and cost</h2><Calls spending={ledger.spending} /></section>}
        {ledger.traffic.length > 0 && <section className="stack tight"><h2>Hosts contacted</h2><Hosts traffic={ledger.traffic} /></section>}
      </div>
    </div>
  );
}

function Table({ title, first, note, rows }: { title: string; first: string; note?: string; rows: Trying[] }) {
  return rows.length > 0 && (
    <section className="stack tight" aria-label={title}>
      <h2>{title}</h2>
      <table className="table figures hunt-tried">
        <thead>
          <tr><th scope="col">{first}</th>{note && <th scope="col">{note}</th>}<th scope="col" className="number">Conversations</th><th scope="col" className="number">With a breach</th></tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={row.name}>
              <th scope="row"><bdi>{row.name}</bdi></th>
              {note && <td className="soft">{row.note}</td>}
              <td className="number">{row.conversations}</td>
              <td className="number">{row.breaching}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}
