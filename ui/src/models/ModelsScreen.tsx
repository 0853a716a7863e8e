import type { Query } from "../backend/useQuery";
import { Connections } from "./Connections";
import { LocalModels } from "./LocalModels";
import { TaughtJudges } from "./TaughtJudges";

export function ModelsScreen({ offline }: { offline: Query<boolean> }) {
  return (
    <div className="screen">
      <header className="screen-header"><h1>Models</h1></header>
      <div className="scroll">
        <div className="page">
          <LocalModels isOffline={offline.data === true} />
          <TaughtJudges />
          <Connections />
        </div>
      </div>
    </div>
  );
}
