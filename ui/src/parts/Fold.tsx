import { ChevronDown, ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";

interface FoldProps {
  title: string;
  about?: string;
  /** It opens by itself once it holds something, and then stays open until the reader closes it. */
  used?: boolean;
  children: ReactNode;
}

/** Keeps what most people never need to one quiet line. */
export function Fold({ title, about, used = false, children }: FoldProps) {
  const [open, setOpen] = useState<boolean>();
  if (used && open === undefined) setOpen(true);
  const Chevron = open ? ChevronDown : ChevronRight;
  return (
    <div className="fold" role="group" aria-label={title}>
      <button type="button" className="row" aria-expanded={open ?? false} onClick={() => setOpen(!open)}>
        <Chevron size={15} aria-hidden />
        <strong>{title}</strong>
        {about && <span className="faint clip grow" title={about}>{about}</span>}
      </button>
      {open && <div className="stack">{children}</div>}
    </div>
  );
}
