/** Asks before a suite first starts a program or sends a secret. Rust words it, and refuses without it. */
import { FormDialog } from "../parts/Dialog";

interface ConsentProps {
  consent: string[];
  /** What was ticked. Leave to do one thing is not leave to do another. */
  agreed: string[];
  onAgree: (agreed: string[]) => void;
}

export function Consent({ consent, agreed, onAgree }: ConsentProps) {
  if (consent.length === 0) return null;
  const ticked = isAgreed(consent, agreed);
  return (
    <section className="consent stack tight" aria-label="Consent">
      <h3>This suite needs your consent</h3>
      <Requests consent={consent} />
      <label className="row">
        <input type="checkbox" checked={ticked} onChange={() => onAgree(ticked ? [] : consent)} />
        <strong>Allow this</strong>
      </label>
    </section>
  );
}

export function ConsentDialog({ consent, onAgree, onClose }: { consent: string[]; onAgree: () => void; onClose: () => void }) {
  return (
    <FormDialog title="This suite needs your consent" verb="Allow" onSubmit={() => Promise.resolve(onAgree())} onClose={onClose}>
      <Requests consent={consent} />
    </FormDialog>
  );
}

function Requests({ consent }: { consent: string[] }) {
  return (
    <>
      <ul className="stack tight">{consent.map((request) => <li key={request} className="raw prose">{request}</li>)}</ul>
      <p className="soft">A program can do whatever you can, and a server can keep what it is sent. Allow it only if you trust whoever wrote the suite. You are asked once.</p>
    </>
  );
}

export function isAgreed(consent: string[], agreed: string[]): boolean {
  return consent.every((request) => agreed.includes(request));
}
