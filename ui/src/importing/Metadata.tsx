import type { Conversation } from "../backend/types";
import { LongText } from "../parts/LongText";

/** What its file said of an imported conversation. */
export function Metadata({ metadata = {} }: Pick<Conversation, "metadata">) {
  const fields = Object.entries(metadata);
  return fields.length > 0 && (
    <details>
      <summary>From its file: {fields.slice(0, 4).map(([key]) => key).join(", ")}{fields.length > 4 && "…"}</summary>
      <dl className="metadata">
        {fields.map(([key, value]) => (
          <div key={key}>
            <dt className="faint"><bdi>{key}</bdi></dt>
            <dd><LongText text={typeof value === "string" ? value : JSON.stringify(value, null, 2)} /></dd>
          </div>
        ))}
      </dl>
    </details>
  );
}
