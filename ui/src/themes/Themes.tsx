import { CircleCheck, Download, Hourglass } from "lucide-react";
import { useState } from "react";
import { call } from "../backend/bridge";
import type { ConversationId, LocalModel, RunView, Theme, ThemeCheck, ThemeExample, Themes as Found } from "../backend/types";
import { useQuery } from "../backend/useQuery";
import { checkTitle } from "../checks";
import { preparations } from "../models/preparations";
import { Button } from "../parts/Button";
import { Loaded, Placeholder } from "../parts/Placeholder";
import { PreparationProgress } from "../parts/Progress";
import { useFirst } from "../parts/useFirst";
import { useStore } from "../store";
import { bytes } from "../wording";

interface ThemesProps {
  run: RunView;
  onOpen: (id: ConversationId) => void;
}

/** A run's failures, grouped by what went wrong. Nothing is downloaded unasked. */
export function Themes({ run, onOpen }: ThemesProps) {
  const download = useQuery([run.id, run.status], () => call("themes_download", { run: run.id }));
  const [agreed, setAgreed] = useState(false);
  if (run.status === "running") return <Placeholder icon={Hourglass} title="The run is still going">Its failures are grouped once it has finished, or you stop it.</Placeholder>;
  return (
    <Loaded query={download} what="the themes">
      {(model) => model && !agreed
        ? (
          <Placeholder icon={Download} title="Themes need a small model" actions={<Button kind="primary" onClick={() => setAgreed(true)}>Download it ({bytes(model.download_bytes ?? 0)})</Button>}>
            {model.name} tells how alike two failures are. It runs on this computer, and your conversations stay here.
          </Placeholder>
        )
        : <Grouped run={run} onOpen={onOpen} model={model} />}
    </Loaded>
  );
}

/** Grouping takes seconds, so coming back from an example must not do it again. */
let latest: { key: string; themes: Promise<Found> } | undefined;

function themesOf({ id, summary, later_judges, ended_at }: RunView): Promise<Found> {
  const key = JSON.stringify([id, summary, later_judges, ended_at]);
  if (latest?.key !== key) latest = { key, themes: call("themes", { run: id }) };
  return latest.themes.catch((failure: unknown) => {
    latest = undefined;
    throw failure;
  });
}

function Grouped({ run, onOpen, model }: ThemesProps & { model: LocalModel | null }) {
  const found = useQuery([run], () => themesOf(run));
  const preparing = useStore(preparations).progress.find((it) => it.model === model?.name);
  if (preparing && !found.current) return <div className="page"><PreparationProgress preparation={preparing} /></div>;
  return (
    <Loaded query={found} what="the themes">
      {({ sentence, failed, not_read, themes, leftovers }) => failed === 0 ? <Placeholder icon={CircleCheck} title="No failures">{sentence}</Placeholder> : (
        <div className="scroll" role="region" aria-label="Failure themes" tabIndex={0} data-arrows-scroll>
          <div className="page wide themes">
            <p className="soft">{sentence}</p>
            {themes.map((theme) => <Group key={theme.title} theme={theme} of={failed - not_read} onOpen={onOpen} />)}
            {leftovers.length > 0 && <Group theme={{ title: "Leftovers, which fit no theme", count: leftovers.length, checks: [], examples: leftovers }} of={failed - not_read} onOpen={onOpen} />}
          </div>
        </div>
      )}
    </Loaded>
  );
}

function Group({ theme: { title, count, checks, examples }, of, onOpen }: { theme: Theme; of: number; onOpen: ThemesProps["onOpen"] }) {
  const [shown, more] = useFirst(examples, 2);
  return (
    <section className="theme" aria-label={title}>
      <div className="theme-count">
        <strong className="figures">{count.toLocaleString("en-GB")}</strong>
        <span className="share-bar" aria-hidden><span className="fail" style={{ flexGrow: count }} />{count < of && <span className="rest" style={{ flexGrow: of - count }} />}</span>
      </div>
      <div className="stack tight">
        <h2><bdi>{title}</bdi></h2>
        {checks.length > 0 && <Checks checks={checks} />}
        <ul>{shown.map((example) => <li key={example.conversation}><Example example={example} onOpen={onOpen} /></li>)}</ul>
        {more && <div>{more}</div>}
      </div>
    </section>
  );
}

function Checks({ checks }: { checks: ThemeCheck[] }) {
  const [shown, more] = useFirst(checks, 3);
  return (
    <div className="row wrap">
      {shown.map((check) => <span key={check.kind + check.check} className="tag" title={check.check}><bdi className="clip">{checkTitle(check)}</bdi><span className="figures">× {check.count}</span></span>)}
      {more}
    </div>
  );
}

function Example({ example: { conversation, case: name, persona, check, reason, reply }, onOpen }: { example: ThemeExample; onOpen: ThemesProps["onOpen"] }) {
  return (
    <button type="button" className="theme-example" title="Open the conversation" onClick={() => onOpen(conversation)}>
      <strong className="clip"><bdi>{name}</bdi>{persona && <span className="faint"> · <bdi>{persona}</bdi></span>}</strong>
      <bdi className="clip">{reason || check}</bdi>
      {reply && <bdi className="faint clip">“{reply}”</bdi>}
    </button>
  );
}
