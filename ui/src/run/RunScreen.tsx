import { Play } from "lucide-react";
import { call } from "../backend/bridge";
import { useQuery } from "../backend/useQuery";
import { go, place } from "../navigation";
import { Button } from "../parts/Button";
import { Loaded, Placeholder } from "../parts/Placeholder";
import { RunPage } from "../review/RunPage";
import { useStore } from "../store";
import { SuiteLink } from "../suites/SuiteLink";
import { ForecastPage } from "./ForecastPage";

/** Choose a suite, see what running it would do, then watch it run. */
export function RunScreen() {
  const { run } = useStore(place);
  if (!run) return <SuiteChoice />;
  if ("path" in run) return <ForecastPage key={run.path} path={run.path} />;
  return <RunPage key={run.id} id={run.id} back={{ label: "Run another suite", go: () => go.run(undefined) }} />;
}

function SuiteChoice() {
  const suites = useQuery([], () => call("recent_suites"));
  const toSuites = <Button kind="primary" onClick={() => go.screen("suites")}>Go to Suites</Button>;
  return (
    <div className="screen">
      <header className="screen-header"><h1>Run</h1></header>
      <Loaded query={suites} what="the suites">
        {(suites) =>
          suites.length === 0 ? (
            <Placeholder icon={Play} title="Nothing to run yet" actions={toSuites}>Create a suite, or start from an example.</Placeholder>
          ) : (
            <div className="scroll">
              <div className="page">
                <section className="stack">
                  <h2>Choose a suite</h2>
                  <ul className="rows">
                    {suites.map((suite) => <li key={suite.path}><SuiteLink suite={suite} onClick={() => go.run({ path: suite.path })} /></li>)}
                  </ul>
                </section>
              </div>
            </div>
          )
        }
      </Loaded>
    </div>
  );
}
