import { Download, Gauge, KeyRound, Trash2, TriangleAlert } from "lucide-react";
import { useState } from "react";
import { call } from "../backend/bridge";
import type { LocalModel, ModelOrigin, Preparation, Speeds } from "../backend/types";
import { useAction } from "../backend/useAction";
import { Button, IconButton } from "../parts/Button";
import { FormDialog } from "../parts/Dialog";
import { Notice } from "../parts/Notice";
import { Spinner } from "../parts/Placeholder";
import { PreparationProgress } from "../parts/Progress";
import { useStore } from "../store";
import { bytes } from "../wording";
import { ModelSize, needsDownload, WeakJudge } from "./ModelTags";
import { benchModel, dismiss, preparations, pullModel, type Request } from "./preparations";

const AFTER_REMOVAL: Record<ModelOrigin, string> = {
  catalog: "You can download it again.",
  repository: "You can download it again.",
  folder: "The folder that it came from is left alone.",
  file: "The file that it came from is left alone.",
};

const DEFAULT_MEANS = "The default model plays the users and judges, in suites that name no other.";

interface Work {
  request: Request | undefined;
  progress: Preparation | undefined;
}

interface ModelRowProps extends Work {
  model: LocalModel;
  isOffline: boolean;
  isEncoder: boolean;
  recommended: boolean;
}

export function ModelRow({ model, isOffline, isEncoder, recommended, request, progress }: ModelRowProps) {
  const makeDefault = useAction(() => call("set_default_model", { name: model.name }));
  const [removing, setRemoving] = useState(false);
  const { name, ready, disk_bytes, memory_bytes, partial_bytes, licence, source } = model;
  const speeds = useStore(preparations).speeds.find((one) => one.model === name);
  const isBusy = (request !== undefined && !request.failure) || progress !== undefined;
  const isPartial = !ready && !isBusy && partial_bytes > 0;
  // One from this computer is listed only while the models folder holds something of it.
  const isKept = ready || model.origin === "folder" || model.origin === "file";
  const facts = [isPartial && `${bytes(partial_bytes)} downloaded so far`, disk_bytes && `${bytes(disk_bytes)} on disk${ready ? "" : " once ready"}`, memory_bytes && `about ${bytes(memory_bytes)} of memory`, licence, source !== name && source];
  const verb = request ? "Try again" : isPartial ? "Resume" : model.download_bytes === 0 ? "Prepare" : "Download";
  return (
    <li aria-label={name}>
      <div className="model grow">
        <div className="row wrap">
          <h3>{name}</h3>
          <ModelSize model={model} />
          {model.default && <span className="tag accent" title={DEFAULT_MEANS}>Default</span>}
          {recommended && <span className="tag accent">Recommended for this computer</span>}
          {model.weak_judge && <WeakJudge />}
          {model.untested && <span className="tag" title="It is not in the catalog, so check its verdicts against your own.">Untested</span>}
          {model.gated && !ready && <span className="tag"><KeyRound size={13} aria-hidden />Needs a token</span>}
          {model.exceeds_memory && <span className="tag warning"><TriangleAlert size={13} aria-hidden />Too large for this computer</span>}
        </div>
        <p className="soft">{model.description}</p>
        <p className="faint">{facts.filter(Boolean).join(" · ")}</p>
        {ready && speeds && !request && <Measured speeds={speeds} />}
        <Status request={request} progress={progress} />
        {makeDefault.failure && <Notice tone="danger">{makeDefault.failure.message}</Notice>}
      </div>
      {request && !request.failure && <Cancel request={request} />}
      {!ready && !isBusy && <Button icon={Download} disabled={isOffline && needsDownload(model)} onClick={() => pullModel(name)}>{verb}</Button>}
      {ready && !isBusy && !isEncoder && !model.default && <Button title={DEFAULT_MEANS} onClick={() => makeDefault.start()}>Make default</Button>}
      {ready && !isBusy && !isEncoder && <Button icon={Gauge} onClick={() => benchModel(name)}>Measure speed</Button>}
      {(isKept || isPartial) && !isBusy && <IconButton icon={Trash2} label={`Remove ${name}`} onClick={() => setRemoving(true)} />}
      {removing && (
        <FormDialog title={`Remove ${name}?`} verb="Remove" destructive onSubmit={() => call("remove_model", { name }).then(() => dismiss(name))} onClose={() => setRemoving(false)}>
          <p>{isKept ? "Its prepared files are" : "Its unfinished download is"} deleted. {AFTER_REMOVAL[model.origin]}</p>
        </FormDialog>
      )}
    </li>
  );
}

/** A model that was asked for and is not listed yet. */
export function RequestRow({ request, progress }: Work & { request: Request }) {
  return (
    <li>
      <div className="model grow"><h3>{request.source}</h3><Status request={request} progress={progress} /></div>
      {request.failure ? <Button onClick={() => dismiss(request.source)}>Dismiss</Button> : <Cancel request={request} />}
    </li>
  );
}

function Measured({ speeds: { prefill, decode, batch_decode, device } }: { speeds: Speeds }) {
  return (
    <p className="figures" role="status">
      Tokens a second on the {device}: {prefill.toFixed(1)} reading, {decode.toFixed(1)} writing one reply, {batch_decode.toFixed(1)} writing eight
    </p>
  );
}

function Status({ request, progress }: Work) {
  if (request?.failure) return <Notice tone="danger">{request.failure.message}</Notice>;
  if (progress) return <PreparationProgress preparation={progress} />;
  return request && <p className="row faint" role="status"><Spinner />{request.kind === "bench" ? "Measuring…" : "Starting…"}</p>;
}

function Cancel({ request }: { request: Request }) {
  return <Button onClick={() => void call("cancel_preparation", { name_or_folder: request.source })}>Cancel</Button>;
}
