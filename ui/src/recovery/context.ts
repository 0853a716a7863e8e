import { createContext } from "react";

/** Shows the way to recover in the present screen's place. */
export const OpenRecovery = createContext<() => void>(() => undefined);
