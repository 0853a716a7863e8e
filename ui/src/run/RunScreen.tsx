import { Play } from "lucide-react";
import { useState } from "react";
import { go, place } from "../navigation";
import { Button } from "../parts/Button";
import { RunPage } from "../review/RunPage";
import { useStore } from "../store";
import { SuiteChoice } from "../suites/SuiteChoice";
import { SuiteLink } from "../suites/SuiteLink";
import { count } from "../wording";
import { ForecastPage } from "./ForecastPage";

/** Choose suites, see what running them would do, then watch them run. */
export function RunScreen() {
  const { run } = useStore(place);
  if (!run) return <Suites />;
  if ("paths" in run) return <ForecastPage key={JSON.stringify(run)} {...run} />;
  return <RunPage key={run.id} id={run.id} back={{ label: "Run another suite", go: () => go.run(undefined) }} />;
}

function Suites() {
  const [ticked, setTicked] = useState<string[]>([]);
  const toggle = (path: string) => setTicked(ticked.includes(path) ? ticked.filter((other) => other !== path) : [...ticked, path]);
  return (
    <div className="screen">
      <header className="screen-header">
        <h1 className="grow">Run</h1>
        {ticked.length > 0 && <Button kind="primary" icon={Play} onClick={() => go.run({ paths: ticked })}>Run {count(ticked.length, "suite")}</Button>}
      </header>
      <SuiteChoice icon={Play} whenNone="Nothing to run yet" about="Or tick several, to play them as one run.">
        {(suite) => (
          <>
            <label className="suite-tick"><input type="checkbox" aria-label={`Include ${suite.name}`} checked={ticked.includes(suite.path)} onChange={() => toggle(suite.path)} /></label>
            <SuiteLink suite={suite} onClick={() => (ticked.length > 0 ? toggle(suite.path) : go.run({ paths: [suite.path] }))} />
          </>
        )}
      </SuiteChoice>
    </div>
  );
}
