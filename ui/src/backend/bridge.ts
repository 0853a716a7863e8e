/** The window's only way to Rust. */
import { invoke } from "@tauri-apps/api/core";
import { listen } from "@tauri-apps/api/event";
import { open, save } from "@tauri-apps/plugin-dialog";
import { damage } from "./damage";
import { asFailure } from "./failure";
import type { AppEvent, Commands, ShellEvent } from "./types";

export type Command = keyof Commands;
export type Input<C extends Command> = Commands[C]["input"];
export type Output<C extends Command> = Commands[C]["output"];

export function call<C extends Command>(command: C, ...input: Input<C> extends undefined ? [] : [Input<C>]): Promise<Output<C>> {
  return invoke<Output<C>>(command, input[0]).catch((error: unknown) => {
    const { damaged } = asFailure(error);
    if (damaged) damage.update({ found: damaged });
    throw error;
  });
}

const listeners = new Set<(event: AppEvent) => void>();
const shellListeners = new Set<(event: ShellEvent) => void>();

/** Called once, before anything is fetched, so that no change falls between a fetch and its events. */
export async function connect(): Promise<void> {
  await Promise.all([
    listen<AppEvent>("app", ({ payload }) => listeners.forEach((listener) => listener(payload))),
    listen<ShellEvent>("shell", ({ payload }) => shellListeners.forEach((listener) => listener(payload))),
  ]);
}

/** Tells of what happens around the page: in the menus, to the window, and in other launches. */
export function onShellEvent(listener: (event: ShellEvent) => void): () => void {
  shellListeners.add(listener);
  return () => shellListeners.delete(listener);
}

export function onEvent(listener: (event: AppEvent) => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function pickSuiteFile(): Promise<string | null> {
  return open({ title: "Open a suite", filters: [{ name: "Suites", extensions: ["yaml", "yml"] }] });
}

export function pickCaseFile(): Promise<string | null> {
  return open({ title: "Choose a file of cases", filters: [{ name: "Tables", extensions: ["csv", "tsv", "xlsx", "jsonl", "ndjson"] }] });
}

export function pickPromptFile(): Promise<string | null> {
  return open({ title: "Choose a system prompt" });
}

export function pickPromptfooConfig(): Promise<string | null> {
  return open({ title: "Choose a promptfoo config", filters: [{ name: "promptfoo configs", extensions: ["yaml", "yml", "json"] }] });
}

export function pickFolder(title: string): Promise<string | null> {
  return open({ title, directory: true });
}

export function pickModelFile(): Promise<string | null> {
  return open({ title: "Choose a model", filters: [{ name: "GGUF", extensions: ["gguf"] }] });
}

export function pickBackup(): Promise<string | null> {
  return open({ title: "Choose a backup", filters: [{ name: "Backups", extensions: ["zip", "backup", "db"] }] });
}

export function pickTaughtJudge(): Promise<string | null> {
  return open({ title: "Add a taught judge", filters: [{ name: "Taught judges", extensions: ["json"] }] });
}

const RECORDINGS = [
  { name: "Conversations", extensions: ["jsonl", "ndjson", "json", "csv", "tsv", "xlsx", "txt", "log", "md", "eval", "zip"] },
  { name: "All files", extensions: ["*"] },
];

export function pickRecordings(): Promise<string | null> {
  return open({ title: "Judge recorded conversations", filters: RECORDINGS });
}

export async function pickRecordingFiles(): Promise<string[]> {
  return (await open({ title: "Import conversations", multiple: true, filters: RECORDINGS })) ?? [];
}

/** Tells of files that are dragged over the window. */
export function onFileDrag(listener: (stage: "enter" | "drop" | "leave", paths: string[]) => void): () => void {
  const stages = ["enter", "drop", "leave"] as const;
  const listening = stages.map((stage) => listen<{ paths?: string[] } | null>(`tauri://drag-${stage}`, ({ payload }) => listener(stage, payload?.paths ?? [])));
  // It fails only once the window has gone.
  return () => listening.forEach((started) => void started.then((stop) => stop()).catch(() => undefined));
}

export function pickReport(): Promise<string | null> {
  return open({ title: "Choose a run’s report", filters: [{ name: "JSON", extensions: ["json"] }] });
}

export async function pickReports(): Promise<string[]> {
  return (await open({ title: "Choose the shards’ reports", multiple: true, filters: [{ name: "JSON", extensions: ["json"] }] })) ?? [];
}

export async function pickLabelFiles(): Promise<string[]> {
  return (await open({ title: "Import labels", multiple: true, filters: [{ name: "Labels", extensions: ["csv", "tsv", "xlsx", "txt", "jsonl", "ndjson", "json"] }] })) ?? [];
}

export function pickExportFile(name: string, extension: string, title = "Export the run"): Promise<string | null> {
  return save({ title, defaultPath: `${name}.${extension}`, filters: [{ name: extension.toUpperCase(), extensions: [extension] }] });
}
