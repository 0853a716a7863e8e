import { pickRecordingFiles } from "../backend/bridge";
import { Store } from "../store";

/** The files that the import dialog is open for. */
export const offered = new Store<{ paths: string[] }>({ paths: [] });

export async function chooseFiles() {
  offered.update({ paths: await pickRecordingFiles() });
}

export function fileName(path: string): string {
  return path.split(/[/\\]/).at(-1) ?? path;
}
