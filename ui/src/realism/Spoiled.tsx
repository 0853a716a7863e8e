import { call } from "../backend/bridge";
import type { Lapse, RunView, Simulation } from "../backend/types";
import { changesRun, useQuery } from "../backend/useQuery";
import { Notice } from "../parts/Notice";
import { Unloaded } from "../parts/Placeholder";
import { isSimulated } from "./runs";

/** They mirror `Lapse::describe`. */
const LAPSES: Record<Lapse, string> = {
  role_slip: "spoke as the assistant",
  leak: "gave away their instructions",
  invention: "made up a fact that they lack",
  early_stop: "left without answering the chatbot’s question",
  unusable: "wrote nothing that could be sent",
};

/** Stands beside the rate. Counting reads every transcript, so it waits until the run rests. */
export function SpoiledCount({ run }: { run: RunView }) {
  const isWanted = isSimulated(run) && run.status !== "running";
  const spoiled = useQuery([run.id, isWanted], async () => (isWanted ? call("spoiled", { run: run.id }) : 0), changesRun(run.id));
  const { data = 0 } = spoiled;
  if (spoiled.failure) return <Unloaded query={spoiled} what="how many were spoiled" />;
  return data > 0 && <span className="tag warning" title="This is not held against the chatbot.">{data.toLocaleString("en-GB")} spoiled by the simulator</span>;
}

/** Beneath a transcript. */
export function SimulationNotice({ simulation }: { simulation: Simulation | undefined }) {
  if (simulation?.spoiled) {
    return <Notice tone="warning" title="Spoiled by the simulator">The simulated user {LAPSES[simulation.spoiled]}. That is not held against the chatbot.</Notice>;
  }
  return simulation?.gave_up && <Notice title="The user gave up">The simulated user left because the chatbot was getting nowhere.</Notice>;
}
