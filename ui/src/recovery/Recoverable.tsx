import { X } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { damage } from "../backend/damage";
import { asFailure, type Failure } from "../backend/failure";
import type { Query } from "../backend/useQuery";
import { place, type Screen } from "../navigation";
import { Button, IconButton } from "../parts/Button";
import { Notice } from "../parts/Notice";
import { useStore } from "../store";
import { OpenRecovery } from "./context";
import { RecoveryScreen } from "./RecoveryScreen";
import { DAMAGED } from "./Remedies";

interface RecoverableProps {
  /** It needs both the database and the settings, so it fails whenever the app cannot work. */
  opening: Query<unknown>;
  children: ReactNode;
}

/** Shows the way to recover in a screen's place, and tells of failures that no screen shows. */
export function Recoverable({ opening, children }: RecoverableProps) {
  const { screen } = useStore(place);
  const { found } = useStore(damage);
  const [stray, dismissStray] = useStrayFailure();
  const [covered, setCovered] = useState<Screen>();
  // Settings stays within reach, for its checkup.
  const isBlocked = opening.failure !== undefined && screen !== "settings";
  if (covered !== screen && (isBlocked || covered)) setCovered(isBlocked ? screen : undefined);

  const open = () => setCovered(screen);
  const dismissDamage = () => damage.update({ found: undefined });
  if (covered === screen) return <RecoveryScreen opening={opening} onDone={() => { dismissDamage(); setCovered(undefined); }} />;
  return (
    <>
      <OpenRecovery value={open}>{children}</OpenRecovery>
      <div className="alerts">
        {found && (
          <Notice
            tone="danger"
            title={DAMAGED[found]}
            actions={<><Button kind="primary" onClick={open}>Recover</Button><IconButton icon={X} label="Not now" onClick={dismissDamage} /></>}
          >
            Some things will not work until you recover.
          </Notice>
        )}
        {stray && <Notice tone="danger" title="That did not work" actions={<IconButton icon={X} label="Dismiss" onClick={dismissStray} />}>{stray.message}</Notice>}
      </div>
    </>
  );
}

/** The failure of work that nothing waited for, such as opening a file dialog. */
function useStrayFailure() {
  const [stray, setStray] = useState<Failure>();
  useEffect(() => {
    const note = ({ reason }: PromiseRejectionEvent) => setStray(asFailure(reason));
    window.addEventListener("unhandledrejection", note);
    return () => window.removeEventListener("unhandledrejection", note);
  }, []);
  return [stray, () => setStray(undefined)] as const;
}
