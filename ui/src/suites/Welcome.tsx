import { Play, Sparkles } from "lucide-react";
import icon from "../../../icons/icon.svg";
import { call } from "../backend/bridge";
import type { Example } from "../backend/types";
import { useAction } from "../backend/useAction";
import { changesModels, useQuery } from "../backend/useQuery";
import { ModelSize, needsDownload, Whereabouts } from "../models/ModelTags";
import { go } from "../navigation";
import { Button } from "../parts/Button";
import { Notice } from "../parts/Notice";
import { NO_CAPS } from "../run/Caps";
import { bytes } from "../wording";

/** The way from the first launch to a first result. */
export function Welcome({ example, onDraft }: { example: Example; onDraft: () => void }) {
  const models = useQuery([example.id], () => call("example_models", { id: example.id }), changesModels);
  const start = useAction(async () => {
    const { path } = await call("create_suite_from_example", { id: example.id });
    const paths = [path];
    // Only a run that stays on this computer may skip the forecast, which says where data goes.
    if (!models.data) return go.run({ paths });
    const request = { paths, afresh: false, selection: { cases: [], failures_of: null, shard: null } };
    const { consent } = await call("forecast", request);
    if (consent.length > 0) return go.run({ paths });
    go.run({ id: await call("start_run", { ...request, caps: NO_CAPS, agreed: [] }) });
  });
  return (
    <section className="card welcome" aria-label="Welcome">
      <img src={icon} width={72} height={72} alt="" />
      <div className="stack grow">
        <h2>Test a chatbot before your customers do</h2>
        <p className="soft">
          Simulated users talk to it, a judge grades each conversation, and you read the results. See it happen with the
          example “{example.name}”.
        </p>
        {models.data?.map((model) => (
          <div key={model.name} className="row wrap">
            <strong>{model.name}</strong>
            <ModelSize model={model} />
            {model.memory_bytes !== null && <span className="tag">Needs about {bytes(model.memory_bytes)} of memory</span>}
            <Whereabouts host={null} onThisComputer />
          </div>
        ))}
        <div className="row wrap">
          <Button kind="primary" large icon={Play} disabled={models.data === undefined || start.busy} onClick={() => start.start()}>
            {models.data?.some(needsDownload) ? "Download and run the example" : "Run the example"}
          </Button>
          <Button large icon={Sparkles} onClick={onDraft}>Start from my system prompt</Button>
        </div>
        {start.failure && <Notice tone="danger">{start.failure.message}</Notice>}
        {models.failure && <Notice title="The example cannot run as it is" actions={<Button onClick={() => go.screen("models")}>See the models</Button>}>{models.failure.message}</Notice>}
      </div>
    </section>
  );
}
