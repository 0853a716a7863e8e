import { Fragment } from "react";
import { keyCaps, SHORTCUTS } from "../shortcuts";
import { Button } from "./Button";
import { Dialog } from "./Dialog";

export function ShortcutHelp({ onClose }: { onClose: () => void }) {
  const shortcuts = Object.values(SHORTCUTS).filter(({ keys }) => keys.length > 0);
  const groups = [...new Set(shortcuts.map((shortcut) => shortcut.group))];
  return (
    <Dialog title="Keyboard shortcuts" onClose={onClose}>
      <div className="shortcuts">
        {groups.map((group) => (
          <section key={group} aria-label={group}>
            <h2 className="eyebrow">{group}</h2>
            <dl>
              {shortcuts.filter((shortcut) => shortcut.group === group).map(({ label, keys }) => (
                <div key={label} className="row shortcut">
                  <dt className="grow">{label}</dt>
                  <dd className="row">
                    {keys.map((combination, index) => (
                      <Fragment key={combination}>
                        {index > 0 && <span className="faint">or</span>}
                        {keyCaps(combination).map((cap) => <kbd key={cap}>{cap}</kbd>)}
                      </Fragment>
                    ))}
                  </dd>
                </div>
              ))}
            </dl>
          </section>
        ))}
      </div>
      <div className="actions"><Button onClick={onClose}>Close</Button></div>
    </Dialog>
  );
}
