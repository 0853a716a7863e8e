import { Connections } from "./Connections";
import { LocalModels } from "./LocalModels";

export function ModelsScreen() {
  return (
    <div className="screen">
      <header className="screen-header"><h1>Models</h1></header>
      <div className="scroll">
        <div className="page">
          <LocalModels />
          <Connections />
        </div>
      </div>
    </div>
  );
}
