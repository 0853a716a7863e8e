import { call, onEvent } from "../backend/bridge";
import { asFailure, type Failure } from "../backend/failure";
import type { Preparation, Speeds } from "../backend/types";
import { Store } from "../store";

/** A download, an addition or a measurement that was asked for on the Models screen. */
export interface Request {
  kind: "pull" | "add" | "bench";
  /** The model's name, or the folder or file that it is added from. */
  source: string;
  failure?: Failure;
}

/** Models being made ready. The work carries on while other screens are shown, so its state lives here. */
export const preparations = new Store<{ progress: Preparation[]; requests: Request[]; speeds: Speeds[] }>({ progress: [], requests: [], speeds: [] });

onEvent((event) => {
  // Any that is still going reappears with its next report.
  if (event.kind === "models_changed") preparations.update({ progress: [] });
  if ((event.kind === "run_changed" || event.kind === "hunt_changed") && preparations.state.requests.length === 0) preparations.update({ progress: [] });
  if (event.kind !== "preparing") return;
  const byModel = new Map([...preparations.state.progress, event.preparation].map((one) => [one.model, one]));
  preparations.update({ progress: [...byModel.values()] });
});

export function pullModel(name: string) {
  follow({ kind: "pull", source: name }, call("pull_model", { name }));
}

export function addModel(folder: string, name: string) {
  follow({ kind: "add", source: folder }, call("add_model", { folder, name: name.trim() || null }));
}

export function benchModel(name: string) {
  const keep = (speeds: Speeds) => preparations.update({ speeds: [speeds, ...preparations.state.speeds.filter(({ model }) => model !== name)] });
  follow({ kind: "bench", source: name }, call("bench_model", { name }).then(keep));
}

export function dismiss(source: string) {
  replace(source, []);
}

function follow(request: Request, work: Promise<unknown>) {
  replace(request.source, [request]);
  work.then(
    () => dismiss(request.source),
    (error: unknown) => {
      const failure = asFailure(error);
      replace(request.source, failure.code === "cancelled" ? [] : [{ ...request, failure }]);
    },
  );
}

function replace(source: string, replacement: Request[]) {
  preparations.update({ requests: [...preparations.state.requests.filter((request) => request.source !== source), ...replacement] });
}
