import { call } from "../backend/bridge";
import { specOf } from "./providers";

/** The models that can write for a job outside any suite. */
export async function fetchGenerators() {
  const [locals, connections] = await Promise.all([call("local_models"), call("connections")]);
  return [
    ...locals.map(({ name }) => ({ label: name, spec: { provider: "local" as const, name } })),
    ...connections.map((connection) => ({ label: `${connection.name} at ${connection.host}`, spec: specOf(connection) })),
  ];
}
