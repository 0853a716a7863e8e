/** What a person is told before anything is sent or started. */
import { KeyRound } from "lucide-react";
import type { CommandForecast, CommandPurpose, LocalModel, ModelRole, RoleForecast } from "../backend/types";
import { ModelSize, Whereabouts } from "../models/ModelTags";
import { count } from "../wording";

const ROLES: Record<ModelRole, string> = { target: "Chatbot", simulator: "Simulated users", judge: "Judge", generator: "Generator", tool: "Tool" };

export function Roles({ roles, downloads }: { roles: RoleForecast[]; downloads: LocalModel[] }) {
  return (
    <ul className="rows">
      {roles.map(({ role, model, host, on_this_computer, key_source, calls }, index) => {
        const download = downloads.find(({ name }) => `local:${name}` === model);
        return (
          <li key={index}>
            <span className="role-name soft">{ROLES[role]}</span>
            <div className="grow row wrap">
              <strong>{model}</strong>
              <Whereabouts host={host} onThisComputer={on_this_computer} />
              {key_source && <span className="tag"><KeyRound size={13} aria-hidden />Gets the key from {key_source}</span>}
              {download && <ModelSize model={download} />}
            </div>
            {calls > 0 && <span className="faint figures">{count(calls, "call")}</span>}
          </li>
        );
      })}
    </ul>
  );
}

const PURPOSES: Record<CommandPurpose, string> = { tools: "Gives the chatbot tools", check: "Checks each conversation" };

interface ProgramsProps {
  programs: CommandForecast[];
  /** The list that was allowed. Leave to start one list is not leave to start another. */
  allowed: CommandForecast[];
  onAllow: (programs: CommandForecast[]) => void;
}

export function Programs({ programs, allowed, onAllow }: ProgramsProps) {
  if (programs.length === 0) return null;
  const isAllowed = areAllowed(programs, allowed);
  return (
    <section className="programs stack tight" aria-label="Programs">
      <h3>This would start {programs.length === 1 ? "a program" : count(programs.length, "program")} on your computer</h3>
      <p className="soft">A program can do whatever you can. Allow it only if you trust whoever wrote the suite.</p>
      <ul className="stack tight">
        {programs.map(({ command, purpose, folder }, index) => (
          <li key={index}>
            <div className="raw prose">{command.map((word) => (/^[\w./=:@+-]+$/.test(word) ? word : JSON.stringify(word))).join(" ")}</div>
            <span className="soft prose">{PURPOSES[purpose]}, in {folder}</span>
          </li>
        ))}
      </ul>
      <label className="row">
        <input type="checkbox" checked={isAllowed} onChange={() => onAllow(isAllowed ? [] : programs)} />
        <strong>Allow {programs.length === 1 ? "this program" : "these programs"}</strong>
      </label>
    </section>
  );
}

export function areAllowed(programs: CommandForecast[], allowed: CommandForecast[]): boolean {
  return programs.length === 0 || JSON.stringify(programs) === JSON.stringify(allowed);
}
