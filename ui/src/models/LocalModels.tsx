import { Download, FolderOpen, Trash2 } from "lucide-react";
import { useState } from "react";
import { call, pickFolder } from "../backend/bridge";
import type { LocalModel, Preparation } from "../backend/types";
import { useAction } from "../backend/useAction";
import { changesModels, useQuery } from "../backend/useQuery";
import { Button, IconButton } from "../parts/Button";
import { FormDialog } from "../parts/Dialog";
import { Field } from "../parts/Field";
import { Notice } from "../parts/Notice";
import { Loaded, Spinner } from "../parts/Placeholder";
import { PreparationProgress } from "../parts/Progress";
import { useStore } from "../store";
import { bytes } from "../wording";
import { ModelSize, WeakJudge } from "./ModelTags";
import { addModel, dismiss, preparations, pullModel, type Request } from "./preparations";

export function LocalModels() {
  const models = useQuery([], () => call("local_models"), changesModels);
  const { progress, requests } = useStore(preparations);
  const [adding, setAdding] = useState(false);
  const unlisted = progress.find(({ model }) => !models.data?.some(({ name }) => name === model));
  return (
    <section className="stack" aria-label="Local models">
      <div className="section-head">
        <div className="grow">
          <h2>Local models</h2>
          <p className="soft">They run on this computer. After the download they need no network, and nothing leaves it.</p>
        </div>
        <Button icon={FolderOpen} onClick={() => setAdding(true)}>Add from a folder</Button>
      </div>
      <Loaded query={models} what="the local models">
        {(models) => (
          <ul className="rows">
            {requests.filter(({ kind }) => kind === "add").map((request) => (
              <li key={request.source}>
                <div className="model grow"><h3>{request.source}</h3><Status request={request} progress={unlisted} /></div>
                {request.failure ? <Button onClick={() => dismiss(request.source)}>Dismiss</Button> : <Cancel request={request} />}
              </li>
            ))}
            {models.map((model) => (
              <ModelRow
                key={model.name}
                model={model}
                request={requests.find(({ source }) => source === model.name)}
                progress={progress.find((one) => one.model === model.name)}
              />
            ))}
          </ul>
        )}
      </Loaded>
      {adding && <AddFromFolder onClose={() => setAdding(false)} />}
    </section>
  );
}

interface Work {
  request: Request | undefined;
  progress: Preparation | undefined;
}

function ModelRow({ model, request, progress }: Work & { model: LocalModel }) {
  const [removing, setRemoving] = useState(false);
  const { name, ready, disk_bytes, memory_bytes, licence } = model;
  const facts = [disk_bytes && `${bytes(disk_bytes)} on disk`, memory_bytes && `about ${bytes(memory_bytes)} of memory`, licence, model.source];
  const isRequested = request !== undefined && !request.failure;
  return (
    <li aria-label={name}>
      <div className="model grow">
        <div className="row wrap">
          <h3>{name}</h3>
          <ModelSize model={model} />
          {model.default && <span className="tag accent">Default</span>}
          {model.weak_judge && <WeakJudge />}
        </div>
        <p className="soft">{model.description}</p>
        <p className="faint">{facts.filter(Boolean).join(" · ")}</p>
        <Status request={request} progress={progress} />
      </div>
      {isRequested && <Cancel request={request} />}
      {!ready && !isRequested && !progress && <Button icon={Download} onClick={() => pullModel(name)}>{request ? "Try again" : model.download_bytes === 0 ? "Prepare" : "Download"}</Button>}
      {ready && <IconButton icon={Trash2} label={`Remove ${name}`} onClick={() => setRemoving(true)} />}
      {removing && (
        <FormDialog title={`Remove ${name}?`} verb="Remove" destructive onSubmit={() => call("remove_model", { name })} onClose={() => setRemoving(false)}>
          <p>Its prepared files are deleted. {model.origin === "folder" ? "The folder that it came from is left alone." : "You can download it again."}</p>
        </FormDialog>
      )}
    </li>
  );
}

function Status({ request, progress }: Work) {
  if (request?.failure) return <Notice tone="danger">{request.failure.message}</Notice>;
  if (progress) return <PreparationProgress preparation={progress} />;
  return request && <p className="row faint" role="status"><Spinner />Starting…</p>;
}

function Cancel({ request }: { request: Request }) {
  return <Button onClick={() => void call("cancel_preparation", { name_or_folder: request.source })}>Cancel</Button>;
}

function AddFromFolder({ onClose }: { onClose: () => void }) {
  const [folder, setFolder] = useState("");
  const [name, setName] = useState("");
  const browse = useAction(async () => setFolder((await pickFolder("Choose the model’s folder")) ?? folder));
  const add = () => Promise.resolve(addModel(folder.trim(), name));
  return (
    <FormDialog title="Add a model from a folder" verb="Add" incomplete={folder.trim() === ""} onSubmit={add} onClose={onClose}>
      <Field label="Folder" hint="It holds config.json, tokenizer.json and the .safetensors weights, as on Hugging Face.">
        {(control) => (
          <div className="row">
            <input {...control} value={folder} onChange={(event) => setFolder(event.target.value)} />
            <Button onClick={() => browse.start()}>Browse</Button>
          </div>
        )}
      </Field>
      <Field label="Name" hint="Leave it empty to use the folder’s name.">
        {(control) => <input {...control} value={name} onChange={(event) => setName(event.target.value)} />}
      </Field>
      {browse.failure && <Notice tone="danger">{browse.failure.message}</Notice>}
    </FormDialog>
  );
}
