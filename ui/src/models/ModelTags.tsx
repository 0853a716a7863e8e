import { Check, Cloud, Download, Laptop, TriangleAlert } from "lucide-react";
import type { LocalModel } from "../backend/types";
import { bytes } from "../wording";

/** Whether a model runs here, or who receives the conversations. Our own engine has no `host`. */
export function Whereabouts({ host, onThisComputer }: { host: string | null; onThisComputer: boolean }) {
  if (!onThisComputer) return <span className="tag accent"><Cloud size={13} aria-hidden />Sends data to {host}</span>;
  return <span className="tag"><Laptop size={13} aria-hidden />{host ? `A server on this computer, ${host}` : "Runs on this computer"}</span>;
}

export function needsDownload({ ready, download_bytes }: LocalModel): boolean {
  return !ready && download_bytes !== 0;
}

export function ModelSize({ model: { ready, download_bytes } }: { model: LocalModel }) {
  if (ready) return <span className="tag success"><Check size={13} aria-hidden />Ready</span>;
  if (download_bytes === 0) return <span className="tag">Needs preparing</span>;
  return <span className="tag"><Download size={13} aria-hidden />{download_bytes === null ? "Needs a download" : `${bytes(download_bytes)} download`}</span>;
}

/** A model's name in a list to choose from, with the size of any download. */
export function modelLabel({ name, ready, download_bytes }: LocalModel): string {
  return !ready && download_bytes ? `${name} · ${bytes(download_bytes)} download` : name;
}

export function WeakJudge() {
  return <span className="tag warning" title="Its verdicts are little better than chance."><TriangleAlert size={13} aria-hidden />Weak judge</span>;
}
