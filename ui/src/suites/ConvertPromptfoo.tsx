import { FileInput } from "lucide-react";
import { useState } from "react";
import { call, pickPromptfooConfig } from "../backend/bridge";
import type { Conversion } from "../backend/types";
import { useAction } from "../backend/useAction";
import { go } from "../navigation";
import { Button } from "../parts/Button";
import { Dialog, FormDialog } from "../parts/Dialog";
import { Notice } from "../parts/Notice";
import { count } from "../wording";

/** Shows what a promptfoo config would become, before any suite is made of it. */
export function ConvertPromptfoo() {
  const [open, setOpen] = useState(false);
  const [conversion, setConversion] = useState<Conversion>();
  const convert = useAction(async () => {
    setConversion(undefined);
    setOpen(true);
    const config = await pickPromptfooConfig();
    if (config !== null) setConversion(await call("convert_promptfoo", { config }));
  });
  const close = () => setOpen(false);
  return (
    <>
      <Button icon={FileInput} disabled={convert.busy} onClick={() => convert.start()}>Convert from promptfoo</Button>
      {open && conversion && <ConversionDialog conversion={conversion} onClose={close} />}
      {open && convert.failure && (
        <Dialog title="This config cannot be converted" onClose={close}>
          <Notice tone="danger">{convert.failure.message}</Notice>
          <div className="actions"><Button onClick={close}>Close</Button></div>
        </Dialog>
      )}
    </>
  );
}

function ConversionDialog({ conversion: { name, text, cases, left_out, diagnostics }, onClose }: { conversion: Conversion; onClose: () => void }) {
  const mistakes = diagnostics.filter(({ severity }) => severity === "error").length;
  return (
    <FormDialog title="Convert from promptfoo" verb="Create the suite" onSubmit={() => call("create_suite_from_text", { name, text }).then(go.suite)} onClose={onClose}>
      <p>“<bdi>{name}</bdi>” becomes a suite of {count(cases, "case")}. The config is left as it is.</p>
      {left_out.length === 0 ? (
        <Notice tone="success">Everything carried over.</Notice>
      ) : (
        <section className="stack tight" aria-label="What did not carry over">
          <h3>This did not carry over as it was</h3>
          <ul className="rows">
            {left_out.map(({ what, place, times }) => (
              <li key={what}><div><p>{what}</p><p className="faint">In {place}{times > 1 && `, and ${count(times - 1, "more time")}`}</p></div></li>
            ))}
          </ul>
        </section>
      )}
      {mistakes > 0 && <Notice tone="warning">The suite has {count(mistakes, "problem")} to mend before it runs. The editor shows where.</Notice>}
    </FormDialog>
  );
}
