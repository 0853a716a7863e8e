import { Plus } from "lucide-react";
import { call } from "../backend/bridge";
import type { ModelStore } from "../backend/types";
import { useQuery } from "../backend/useQuery";
import { Button } from "../parts/Button";
import { Loaded } from "../parts/Placeholder";
import { useStore } from "../store";
import { bytes } from "../wording";
import { addModel, preparations } from "./preparations";

const STORES: Record<ModelStore, string> = { hugging_face: "Hugging Face cache", ollama: "Ollama" };

export function FoundModels({ added }: { added: string[] }) {
  const found = useQuery([], () => call("found_models"));
  const { requests } = useStore(preparations);
  return (
    <Loaded query={found} what="the models of other programs">
      {(found) => found.length === 0 ? <p className="soft">No other models were found.</p> : (
        <ul className="rows">
          {found.map(({ name, store, path, bytes: size, problem }) => (
            <li key={name + path} aria-label={name}>
              <div className="model grow">
                <h3>{name}</h3>
                <p className="faint">{STORES[store]} · {bytes(size)}</p>
                {problem && <p className="soft">It cannot be used: {problem}</p>}
              </div>
              {added.includes(name) ? <span className="tag success">Added</span> : !problem && (
                <Button icon={Plus} disabled={requests.some(({ source, failure }) => source === path && !failure)} onClick={() => addModel(path, name)}>Add</Button>
              )}
            </li>
          ))}
        </ul>
      )}
    </Loaded>
  );
}
