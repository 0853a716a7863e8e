import { FileUp } from "lucide-react";
import { useEffect, useState } from "react";
import { onFileDrag } from "../backend/bridge";
import { useStore } from "../store";
import { offered } from "./files";
import { ImportDialog } from "./ImportDialog";

/** Takes files that are dropped anywhere on the window, and shows the import dialog. */
export function Importing() {
  const { paths } = useStore(offered);
  const [isOver, setIsOver] = useState(false);
  useEffect(
    () =>
      onFileDrag((stage, paths) => {
        // A drop must not take the place of work in another dialog.
        const isFree = paths.length > 0 && document.querySelector("dialog[open]") === null;
        setIsOver(stage === "enter" && isFree);
        if (stage === "drop" && isFree) offered.update({ paths });
      }),
    [],
  );
  return (
    <>
      {isOver && <div className="drop-target" role="status"><FileUp size={32} aria-hidden /><strong>Drop to import conversations</strong></div>}
      {paths.length > 0 && <ImportDialog paths={paths} onClose={() => offered.update({ paths: [] })} />}
    </>
  );
}
