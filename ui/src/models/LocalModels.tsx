import { Cpu, KeyRound, Plus } from "lucide-react";
import { useState } from "react";
import { call } from "../backend/bridge";
import type { LocalModel, Machine } from "../backend/types";
import { changesModels, useQuery } from "../backend/useQuery";
import { Button } from "../parts/Button";
import { Fold } from "../parts/Fold";
import { Notice } from "../parts/Notice";
import { Loaded, Unloaded } from "../parts/Placeholder";
import { useStore } from "../store";
import { bytes } from "../wording";
import { FoundModels } from "./FoundModels";
import { AddModel, SaveToken } from "./ModelDialogs";
import { ModelRow, RequestRow } from "./ModelRow";
import { needsDownload } from "./ModelTags";
import { preparations } from "./preparations";

export function LocalModels({ isOffline }: { isOffline: boolean }) {
  const models = useQuery([], () => call("local_models"), changesModels);
  const computer = useQuery([], () => call("machine"), changesModels);
  const machine = computer.data;
  const { progress, requests } = useStore(preparations);
  const [dialog, setDialog] = useState<"add" | "token">();
  const suggested = machine?.suggested ?? [];
  const encoders = machine?.encoders ?? [];
  const isListed = (name: string) => [...(models.data ?? []), ...suggested, ...encoders].some((model) => model.name === name);
  const progressOf = (name: string) => progress.find(({ model }) => model === name);
  const requestOf = (name: string) => requests.find(({ source }) => source === name);
  const unlisted = progress.find(({ model }) => !isListed(model) && !requestOf(model));
  const row = (model: LocalModel) => (
    <ModelRow key={model.name} model={model} isOffline={isOffline} isEncoder={encoders.includes(model)} recommended={model.name === machine?.recommended} request={requestOf(model.name)} progress={progressOf(model.name)} />
  );
  return (
    <section className="stack" aria-label="Local models">
      <div className="section-head">
        <div className="grow">
          <h2>Local models</h2>
          <p className="soft">They run on this computer. After the download they need no network, and nothing leaves it.</p>
        </div>
        <Button icon={KeyRound} onClick={() => setDialog("token")}>Hugging Face token</Button>
        <Button icon={Plus} onClick={() => setDialog("add")}>Add a model</Button>
      </div>
      {machine && <ThisComputer machine={machine} />}
      {!models.failure && <Unloaded query={computer} what="this computer’s device and memory" />}
      {isOffline && models.data && <OfflineAdvice models={models.data} />}
      <Loaded query={models} what="the local models">
        {(models) => (
          <ul className="rows">
            {requests.filter(({ source }) => !isListed(source)).map((request) => (
              <RequestRow key={request.source} request={request} progress={progressOf(request.source) ?? unlisted} />
            ))}
            {models.toSorted((a, b) => Number(isAdded(b)) - Number(isAdded(a))).map(row)}
          </ul>
        )}
      </Loaded>
      <div>
        <Fold title="Already on this computer" about="Models in the Hugging Face cache or in Ollama’s store, added with no network">
          <FoundModels added={models.data?.map(({ name }) => name) ?? []} />
        </Fold>
        {suggested.length > 0 && (
          <Fold title="Stronger models" about="Well known, but untested: Rehearsal’s catalog vouches only for what was run" used={suggested.some(({ name }) => requestOf(name))}>
            <ul className="rows">{suggested.map(row)}</ul>
          </Fold>
        )}
        {encoders.length > 0 && (
          <Fold title="Models that only read" about="Small ones that find names or compare texts, downloaded when first needed" used={encoders.some(({ name }) => requestOf(name) ?? progressOf(name))}>
            <ul className="rows">{encoders.map(row)}</ul>
          </Fold>
        )}
      </div>
      {dialog === "add" && <AddModel isOffline={isOffline} quantisations={machine?.quantisations ?? []} onClose={() => setDialog(undefined)} />}
      {dialog === "token" && <SaveToken onClose={() => setDialog(undefined)} />}
    </section>
  );
}

function isAdded({ origin }: LocalModel): boolean {
  return origin !== "catalog";
}

/** Says what is left to do while the default model can neither be used nor downloaded. */
function OfflineAdvice({ models }: { models: LocalModel[] }) {
  const missing = models.find((model) => model.default && needsDownload(model));
  const next = models.some(({ ready }) => ready) ? "Make a model that is ready the default." : "Add a model from a folder or a file, then make it the default.";
  return missing && <Notice title="Offline mode is on, so nothing can be downloaded">Suites that name no model use {missing.name}, which is not on this computer. {next}</Notice>;
}

function ThisComputer({ machine: { processor, memory_bytes, available_memory_bytes, recommended } }: { machine: Machine }) {
  return (
    <>
      <p className="row soft"><Cpu size={15} aria-hidden />{processor.name} · {bytes(memory_bytes)} of memory, {bytes(available_memory_bytes)} free</p>
      {processor.fallback && <Notice tone="warning">{processor.fallback}</Notice>}
      {recommended === null && <Notice tone="warning">No model in the catalog fits in this much memory.</Notice>}
    </>
  );
}
