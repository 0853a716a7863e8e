import { Store } from "../store";
import type { DataFile } from "./types";

/** The file that a command last found damaged, whichever screen called it. */
export const damage = new Store<{ found: DataFile | undefined }>({ found: undefined });
