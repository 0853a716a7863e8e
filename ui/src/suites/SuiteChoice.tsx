import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { call } from "../backend/bridge";
import type { RecentSuite } from "../backend/types";
import { useQuery } from "../backend/useQuery";
import { go } from "../navigation";
import { Button } from "../parts/Button";
import { Loaded, Placeholder } from "../parts/Placeholder";

interface SuiteChoiceProps {
  icon: LucideIcon;
  whenNone: string;
  about: string;
  /** What follows the list. */
  after?: ReactNode;
  /** One suite's row. */
  children: (suite: RecentSuite) => ReactNode;
}

export function SuiteChoice({ icon, whenNone, about, after, children }: SuiteChoiceProps) {
  const suites = useQuery([], () => call("recent_suites"));
  const toSuites = <Button kind="primary" onClick={() => go.screen("suites")}>Go to Suites</Button>;
  return (
    <Loaded query={suites} what="the suites">
      {(suites) =>
        suites.length === 0 ? (
          <>
            <Placeholder icon={icon} title={whenNone} actions={toSuites}>Create a suite, or start from an example.</Placeholder>
            {after && <div className="scroll"><div className="page">{after}</div></div>}
          </>
        ) : (
          <div className="scroll">
            <div className="page">
              <section className="stack">
                <header><h2>Choose a suite</h2><p className="soft">{about}</p></header>
                <ul className="rows">{suites.map((suite) => <li key={suite.path}>{children(suite)}</li>)}</ul>
              </section>
              {after}
            </div>
          </div>
        )
      }
    </Loaded>
  );
}
