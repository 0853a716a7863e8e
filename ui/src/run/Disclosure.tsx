/** What a person is told before anything is sent or started. */
import { KeyRound } from "lucide-react";
import type { CommandForecast, EngineForecast, LocalModel, ModelRole, RoleForecast } from "../backend/types";
import { ModelSize, Whereabouts } from "../models/ModelTags";
import { Fold } from "../parts/Fold";
import { bytes, count, dollars } from "../wording";

const ROLES: Record<ModelRole, string> = { target: "Chatbot", simulator: "Simulated users", judge: "Judge", generator: "Generator", tool: "Tool" };

export function Roles({ roles, downloads }: { roles: RoleForecast[]; downloads: LocalModel[] }) {
  return (
    <ul className="rows">
      {roles.map(({ role, model, host, on_this_computer, key_source, calls, cost, receives }, index) => {
        const download = downloads.find(({ name }) => `local:${name}` === model);
        return (
          <li key={index}>
            <span className="role-name soft">{ROLES[role]}</span>
            <div className="grow row wrap">
              <strong>{model}</strong>
              <Whereabouts host={host} onThisComputer={on_this_computer} />
              {key_source && <span className="tag"><KeyRound size={13} aria-hidden />Gets the key from {key_source}</span>}
              {download && <ModelSize model={download} />}
              {host !== null && <p className="faint receives">It receives {receives}.</p>}
            </div>
            {calls > 0 && <span className="faint figures role-calls">{count(calls, "call")}{cost !== 0 && <><br />{cost === null ? "Cost unknown" : dollars(cost)}</>}</span>}
          </li>
        );
      })}
    </ul>
  );
}

export function Engine({ engine: { processor, memory_needed_bytes, memory_bytes } }: { engine: EngineForecast }) {
  const needed = memory_needed_bytes === null ? "an unknown part" : `about ${bytes(memory_needed_bytes)}`;
  return <p className="soft">Local models run on the {processor.name}, in {needed} of {bytes(memory_bytes)} of memory.</p>;
}

/** The programs that a job starts. `Consent` asks about those that are new. */
export function Programs({ programs }: { programs: CommandForecast[] }) {
  if (programs.length === 0) return null;
  return (
    <Fold title={`Starts ${count(programs.length, "program")} on this computer`}>
      {programs.map(({ command, folder }, index) => (
        <div key={index}>
          <div className="raw prose">{command.map((word) => (/^[\w./=:@+-]+$/.test(word) ? word : JSON.stringify(word))).join(" ")}</div>
          <span className="faint prose">In {folder}</span>
        </div>
      ))}
    </Fold>
  );
}
