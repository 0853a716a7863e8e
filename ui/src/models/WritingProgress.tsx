import { useEffect, useState } from "react";
import { onEvent } from "../backend/bridge";
import { Spinner } from "../parts/Placeholder";
import { PreparationProgress } from "../parts/Progress";
import { useStore } from "../store";
import { preparations } from "./preparations";

interface Written {
  done: number;
  total: number;
}

interface WritingProgressProps {
  job: "drafting" | "learning";
  /** It is given nothing until the job first reports. */
  describe: (written: Written | undefined) => string;
}

/** Beside a dialog's buttons: the preparation of any model, and then how far the generator has got. */
export function WritingProgress({ job, describe }: WritingProgressProps) {
  const [written, setWritten] = useState<Written>();
  useEffect(() => onEvent((event) => event.kind === job && setWritten(event)), [job]);
  const [preparing] = useStore(preparations).progress;
  if (preparing) return <div className="grow"><PreparationProgress preparation={preparing} /></div>;
  return <div className="row grow faint figures" role="status"><Spinner />{describe(written)}</div>;
}
