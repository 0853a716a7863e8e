import { render } from "@testing-library/react";
import type { Diagnostic, Edit, JsonValue } from "../backend/types";
import { type Form, FormContext } from "../suites/form/context";
import { SuiteForm } from "../suites/form/SuiteForm";
import { taughtJudge } from "./records";

/** Shows the form of a document that never changes, and tells of the edits of each change that it asks for. */
export function showForm(document: JsonValue, diagnostics: Diagnostic[], onChange: (edits: Edit[]) => void) {
  const model = { provider: "local", name: "small" } as const;
  const form: Form = {
    document, diagnostics, localModels: [], taughtJudges: [taughtJudge()], connections: [], builtInPersonas: [],
    defaultModels: { simulator: model, judge: model },
    builtInArchetypes: [{ name: "skeptic", description: "Doubts." }, { name: "critic", description: "Attacks." }],
    save: () => Promise.resolve("/suite.yaml"),
    replacements: 0,
    tryCase: () => undefined,
    change: (change) => {
      onChange(change(document));
      return Promise.resolve(true);
    },
  };
  return render(<FormContext value={form}><SuiteForm onPipeline={() => undefined} onDraft={() => undefined} /></FormContext>);
}
