import { Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { call } from "../backend/bridge";
import type { Connection } from "../backend/types";
import { useQuery } from "../backend/useQuery";
import { Button, IconButton } from "../parts/Button";
import { FormDialog } from "../parts/Dialog";
import { Loaded } from "../parts/Placeholder";
import { ConnectionDialog } from "./ConnectionDialog";
import { Whereabouts } from "./ModelTags";

export function Connections() {
  const connections = useQuery([], () => call("connections"));
  const [editing, setEditing] = useState<{ saved?: Connection }>();
  const [removing, setRemoving] = useState<Connection>();
  const close = () => {
    setEditing(undefined);
    setRemoving(undefined);
    connections.reload();
  };
  return (
    <section className="stack" aria-label="Hosted connections">
      <div className="section-head">
        <div className="grow">
          <h2>Hosted connections</h2>
          <p className="soft">OpenAI, Anthropic, Google, Azure, Ollama or a compatible server. It receives data only when a suite picks it.</p>
        </div>
        <Button icon={Plus} onClick={() => setEditing({})}>Add a connection</Button>
      </div>
      <Loaded query={connections} what="the connections">
        {(connections) => (
          <ul className="rows">
            {connections.length === 0 && <li className="faint">None yet. Rehearsal works without any.</li>}
            {connections.map((connection) => (
              <li key={connection.name} aria-label={connection.name}>
                <div className="model grow">
                  <div className="row wrap">
                    <h3><bdi>{connection.name}</bdi></h3>
                    <Whereabouts host={connection.host} onThisComputer={connection.loopback} />
                  </div>
                  <p className="faint">{[connection.model, connection.base_url, keySource(connection)].join(" · ")}</p>
                </div>
                <Button onClick={() => setEditing({ saved: connection })}>Edit</Button>
                <IconButton icon={Trash2} label={`Remove ${connection.name}`} onClick={() => setRemoving(connection)} />
              </li>
            ))}
          </ul>
        )}
      </Loaded>
      {editing && <ConnectionDialog saved={editing.saved} taken={connections.data?.map(({ name }) => name) ?? []} onClose={close} />}
      {removing && (
        <FormDialog title={`Remove ${removing.name}?`} verb="Remove" destructive onSubmit={() => call("remove_connection", { name: removing.name })} onClose={close}>
          <p>Suites that use it keep its address.{removing.key_in_keychain && " Its key leaves the keychain, unless another connection shares it."}</p>
        </FormDialog>
      )}
    </section>
  );
}

function keySource({ api_key_env, key_in_keychain }: Connection): string {
  if (api_key_env) return `key from ${api_key_env}`;
  return key_in_keychain ? "key in the system keychain" : "no saved key";
}
