import { type ReactNode, type SyntheticEvent, useEffect, useId, useRef, useState } from "react";
import { useAction } from "../backend/useAction";
import { dialogs } from "../shortcuts";
import { Button } from "./Button";
import { Notice } from "./Notice";

interface DialogProps {
  title: string;
  /** What closing would lose, such as "this draft". Esc then asks first. */
  atStake?: string;
  onClose: () => void;
  children: ReactNode;
}

/** A modal dialog, open for as long as it is rendered. */
export function Dialog({ title, atStake, onClose, children }: DialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  const [asking, setAsking] = useState(false);
  const askFirst = (event: SyntheticEvent) => {
    if (atStake === undefined) return;
    event.preventDefault();
    setAsking(true);
  };
  useEffect(() => {
    const opener = document.activeElement;
    if (!dialog.current?.open) dialog.current?.showModal();
    dialogs.update({ open: dialogs.state.open + 1 });
    return () => {
      dialogs.update({ open: dialogs.state.open - 1 });
      if (opener instanceof HTMLElement) opener.focus();
    };
  }, []);
  // A control that is removed or disabled drops the focus, and a screen reader would lose its place.
  useEffect(() => {
    const watcher = new MutationObserver(() => document.activeElement?.matches("body, :disabled") && dialog.current?.focus());
    if (dialog.current) watcher.observe(dialog.current, { subtree: true, childList: true, attributeFilter: ["disabled"] });
    return () => watcher.disconnect();
  }, []);
  return (
    <>
      <dialog ref={dialog} className="dialog" tabIndex={-1} aria-labelledby={heading} onCancel={askFirst} onClose={onClose}>
        <div className="stack">
          <h1 id={heading}>{title}</h1>
          {children}
        </div>
      </dialog>
      {asking && (
        <FormDialog title={`Discard ${atStake}?`} verb="Discard" destructive onSubmit={() => Promise.resolve(onClose())} onClose={() => setAsking(false)}>
          <p>It has not been saved anywhere.</p>
        </FormDialog>
      )}
    </>
  );
}

interface FormDialogProps extends DialogProps {
  /** The submit button's label. */
  verb: string;
  destructive?: boolean;
  incomplete?: boolean;
  /** The dialog closes when this succeeds, and says why when it fails. */
  onSubmit: () => Promise<unknown>;
}

export function FormDialog({ verb, destructive, incomplete, onSubmit, children, ...dialog }: FormDialogProps) {
  const submit = useAction(() => onSubmit().then(dialog.onClose));
  return (
    <Dialog {...dialog}>
      <form className="stack" onSubmit={(event) => { event.preventDefault(); submit.start(); }}>
        {children}
        {submit.failure && <Notice tone="danger">{submit.failure.message}</Notice>}
        <div className="actions">
          <Button onClick={dialog.onClose}>Cancel</Button>
          <Button type="submit" kind={destructive ? "destructive" : "primary"} disabled={incomplete || submit.busy}>{verb}</Button>
        </div>
      </form>
    </Dialog>
  );
}
