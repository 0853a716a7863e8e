import { Field } from "../parts/Field";

interface GeneratorFieldProps {
  label: string;
  hint?: string;
  generators: { label: string }[];
  /** The label of the one that is chosen, or "" for the default. */
  value: string;
  onChange: (label: string) => void;
}

export function GeneratorField({ generators, value, onChange, ...field }: GeneratorFieldProps) {
  return (
    <Field {...field}>
      {(control) => (
        <select {...control} value={value} onChange={(event) => onChange(event.target.value)}>
          <option value="">The default local model</option>
          {generators.map(({ label }) => <option key={label}>{label}</option>)}
        </select>
      )}
    </Field>
  );
}
