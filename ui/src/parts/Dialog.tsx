import { type ReactNode, useEffect, useId, useRef } from "react";
import { useAction } from "../backend/useAction";
import { Button } from "./Button";
import { Notice } from "./Notice";

interface DialogProps {
  title: string;
  onClose: () => void;
  children: ReactNode;
}

/** A modal dialog, open for as long as it is rendered. */
export function Dialog({ title, onClose, children }: DialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  useEffect(() => {
    const opener = document.activeElement;
    if (!dialog.current?.open) dialog.current?.showModal();
    return () => {
      if (opener instanceof HTMLElement) opener.focus();
    };
  }, []);
  return (
    <dialog ref={dialog} className="dialog" aria-labelledby={heading} onClose={onClose}>
      <div className="stack">
        <h1 id={heading}>{title}</h1>
        {children}
      </div>
    </dialog>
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
