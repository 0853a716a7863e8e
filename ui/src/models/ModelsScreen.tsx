import { Connections } from "./Connections";
import { LocalModels } from "./LocalModels";
import { TaughtJudges } from "./TaughtJudges";

export function ModelsScreen() {
  return (
    <div className="screen">
      <header className="screen-header"><h1>Models</h1></header>
      <div className="scroll">
        <div className="page">
          <LocalModels />
          <TaughtJudges />
          <Connections />
        </div>
      </div>
    </div>
  );
}
