import type { ReactNode } from "react";
import { setInShorthand } from "../document";
import { CasesField } from "./CasesField";
import { ChecksField } from "./ChecksField";
import { type Form, FormContext } from "./context";
import { CriteriaField } from "./ListField";
import { ModelField } from "./ModelField";
import { PersonasField } from "./PersonasField";
import { TextField } from "./TextField";
import { VariablesField } from "./VariablesField";

export function SuiteForm({ form }: { form: Form }) {
  return (
    <FormContext value={form}>
      <div className="suite-form">
        <TextField path={["name"]} label="Suite name" shape="line" />

        <Section title="The chatbot" about="What you are testing.">
          <ModelField role="target" label="Chatbot model" />
          <TextField
            path={["target", "system"]}
            write={(typed) => setInShorthand(["target"], "model", "system", typed)}
            label="System prompt"
            example="You answer customers of {{ shop }}. Be brief and friendly."
            hint="The chatbot’s instructions, which users never see."
          />
          <VariablesField path={["variables"]} hint="Values that the system prompt can use, by name in double braces." />
        </Section>

        <Section title="Cases" about="Each case is one situation to put the chatbot in.">
          <CasesField />
        </Section>

        <Section title="Judging" about="A conversation passes when all of its criteria and checks hold.">
          <ModelField role="judge" label="Judge model" />
          <CriteriaField path={["criteria"]} label="Criteria for every case" hint="Statements that the judge must find true. Keep each to one thing." />
          <ChecksField path={["checks"]} label="Text checks for every case" />
          <TextField path={["trials"]} label="Trials" shape="number" hint="How often each case is played. More trials show how reliable the chatbot is." />
        </Section>

        <Section title="Simulated users" about="A model plays the user in the cases that ask for one.">
          <ModelField role="simulator" label="Simulator model" />
          <PersonasField />
        </Section>
      </div>
    </FormContext>
  );
}

function Section({ title, about, children }: { title: string; about: string; children: ReactNode }) {
  return (
    <section aria-label={title}>
      <header>
        <h2>{title}</h2>
        <p className="soft">{about}</p>
      </header>
      {children}
    </section>
  );
}
