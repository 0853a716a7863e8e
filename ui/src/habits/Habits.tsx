import { useCallback, useEffect, useState } from "react";
import { call, onShellEvent, pickSuiteFile } from "../backend/bridge";
import { asFailure } from "../backend/failure";
import { chooseFiles } from "../importing/files";
import { go, openSuite, place } from "../navigation";
import { Button } from "../parts/Button";
import { Dialog } from "../parts/Dialog";
import { Notice } from "../parts/Notice";
import { useShortcuts } from "../shortcuts";
import { NewSuite } from "../suites/SuitesScreen";
import { About, Licences } from "./About";
import { Closing } from "./Closing";
import { remembered } from "./remembered";
import { useMenus } from "./useMenus";

/** What the window does whichever screen it shows: its menus, the suites that a launch names, and closing. */
export function Habits() {
  const [dialog, setDialog] = useState<"new" | "about" | "licences">();
  const [unopened, setUnopened] = useState<string>();
  const open = useCallback((path: string | Promise<string | null>) => {
    Promise.resolve(path)
      .then((path) => (path === null ? undefined : openSuite(path)))
      .catch((error: unknown) => setUnopened(asFailure(error).message));
  }, []);

  useMenus(open);
  useEffect(() => {
    const stopListening = onShellEvent(({ kind }) => kind === "suite_named" && open(call("take_named_suite")));
    open(call("take_named_suite"));
    return stopListening;
  }, [open]);

  // As with opening another, a suite whose work cannot be saved stays, and says why.
  const newSuite = async () => (((await place.state.suite?.flush()) ?? true) ? setDialog("new") : go.screen("suites"));
  useShortcuts({
    newSuite: () => void newSuite(),
    openSuite: () => open(pickSuiteFile()),
    importFiles: () => void chooseFiles(),
    systemAppearance: () => remembered.update({ appearance: "system" }),
    lightAppearance: () => remembered.update({ appearance: "light" }),
    darkAppearance: () => remembered.update({ appearance: "dark" }),
    about: () => setDialog("about"),
    licences: () => setDialog("licences"),
  });

  const close = () => setDialog(undefined);
  return (
    <>
      {dialog === "new" && <NewSuite onClose={close} />}
      {dialog === "about" && <About onLicences={() => setDialog("licences")} onClose={close} />}
      {dialog === "licences" && <Licences onClose={close} />}
      {unopened !== undefined && (
        <Dialog title="Could not open the suite" onClose={() => setUnopened(undefined)}>
          <Notice tone="danger">{unopened}</Notice>
          <div className="actions"><Button onClick={() => setUnopened(undefined)}>Close</Button></div>
        </Dialog>
      )}
      <Closing />
    </>
  );
}
