import type { Connection, ModelSpec, Provider } from "../backend/types";

/** The providers that a connection can point at, each with an example of its key's variable. */
export const HOSTED = {
  openai: { label: "OpenAI, or a compatible server", variable: "OPENAI_API_KEY" },
  anthropic: { label: "Anthropic", variable: "ANTHROPIC_API_KEY" },
  google: { label: "Google Gemini", variable: "GEMINI_API_KEY" },
  azure: { label: "Azure OpenAI", variable: "AZURE_OPENAI_API_KEY" },
  ollama: { label: "Ollama", variable: "OLLAMA_API_KEY" },
} satisfies Partial<Record<Provider, unknown>>;

export type Hosted = keyof typeof HOSTED;

/** Takes apart a connection's `PROVIDER:NAME`, which Rust wrote. */
export function splitModel(model: string): { provider: Hosted; name: string } {
  const colon = model.indexOf(":");
  return { provider: model.slice(0, colon) as Hosted, name: model.slice(colon + 1) };
}

export function specOf({ model, base_url, api_key_env }: Connection): ModelSpec {
  return { ...splitModel(model), base_url, api_key_env: api_key_env ?? undefined };
}
