import { Crosshair } from "lucide-react";
import { useState } from "react";
import { call } from "../backend/bridge";
import { useQuery } from "../backend/useQuery";
import { go, place } from "../navigation";
import { Button } from "../parts/Button";
import { Notice } from "../parts/Notice";
import { useStore } from "../store";
import { SuiteChoice } from "../suites/SuiteChoice";
import { SuiteLink } from "../suites/SuiteLink";
import { count, moment } from "../wording";
import { BudgetPage } from "./BudgetPage";
import { HuntPage, STATUSES } from "./HuntPage";

const PAGE = 20;

/** Choose a suite and a budget, then watch the search for conversations that break its checks. */
export function HuntScreen() {
  const { hunt } = useStore(place);
  if (hunt) return "path" in hunt ? <BudgetPage key={hunt.path} path={hunt.path} /> : <HuntPage key={hunt.id} id={hunt.id} />;
  return (
    <div className="screen">
      <header className="screen-header"><h1>Hunt</h1></header>
      <SuiteChoice icon={Crosshair} whenNone="Nothing to hunt in yet" about="A hunt tries many topics and ways of talking, to find where the chatbot breaks the suite’s checks." after={<EarlierHunts />}>
        {(suite) => <SuiteLink suite={suite} onClick={() => go.hunt({ path: suite.path })} />}
      </SuiteChoice>
    </div>
  );
}

function EarlierHunts() {
  const [limit, setLimit] = useState(PAGE);
  const { data, failure } = useQuery([limit], () => call("hunts", { offset: 0, limit }), ({ kind }) => kind === "hunt_changed" || kind === "runs_changed");
  if (failure) return <Notice tone="danger">{failure.message}</Notice>;
  return data && data.total > 0 && (
    <section className="stack" aria-label="Earlier hunts">
      <h2>Earlier hunts</h2>
      <ul className="rows">
        {data.items.map(({ id, name, status, started_at, searched, confirmed }) => (
          <li key={id}>
            <button type="button" className="hunt-row" onClick={() => go.hunt({ id })}>
              <span className="grow"><strong className="clip"><bdi>{name}</bdi></strong><span className="faint">{moment(started_at)} · {count(searched, "conversation")}</span></span>
              {status !== "finished" && <span className="tag">{STATUSES[status]}</span>}
              <span className={confirmed > 0 ? "tag danger" : "tag"}>{count(confirmed, "confirmed find")}</span>
            </button>
          </li>
        ))}
      </ul>
      {data.total > limit && <div><Button onClick={() => setLimit(limit + PAGE)}>Show more</Button></div>}
    </section>
  );
}
