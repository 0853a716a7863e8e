import { Plus, Sparkles } from "lucide-react";
import { type ReactNode, useRef } from "react";
import { Button } from "../../parts/Button";
import { Fold } from "../../parts/Fold";
import { Notice } from "../../parts/Notice";
import { firstCaseReminder } from "../firstCase";
import { BrandFields, JudgeTestsField } from "./BrandFields";
import { CaseFilesField } from "./CaseFilesField";
import { CasesField, type CasesHandle } from "./CasesField";
import { ChecksField, RoleField } from "./ChecksField";
import { ChoiceField } from "./ChoiceField";
import { holds, problemsWithin, useForm } from "./context";
import { JudgeFields } from "./JudgeFields";
import { CriteriaField } from "./ListField";
import { ModelField } from "./ModelField";
import { ModelSettings } from "./ModelSettings";
import { PersonasField } from "./PersonasField";
import { Shorthand } from "./Shorthand";
import { TargetFields, targetKind } from "./TargetFields";
import { TextField } from "./TextField";
import { ToolsField } from "./ToolsField";
import { TypingFields } from "./TypingFields";
import { VariablesField, VariationFields } from "./VariablesField";
import { VariantsField } from "./VariantsField";

const CACHING = { testers: "The simulator, the judge and the generator", all: "Those, and the chatbot’s model", off: "Nobody" };

export function SuiteForm({ onPipeline, onDraft }: { onPipeline: () => void; onDraft: () => void }) {
  const form = useForm();
  const has = (...keys: string[]) => holds(form, [], ...keys);
  const isModel = targetKind(form.document) === "model";
  const cases = useRef<CasesHandle>(null);
  return (
    <div className="suite-form">
      {firstCaseReminder(form.document, form.diagnostics) && (
        <div className="stack tight">
          <Notice title="Start with a case">
            A case is one situation to put the chatbot in. Write one, or have some drafted from the chatbot’s instructions. Then the suite can run.
          </Notice>
          <div className="row wrap">
            <Button kind="primary" icon={Plus} onClick={() => cases.current?.addAndShow()}>Write the first case</Button>
            <Button icon={Sparkles} onClick={onDraft}>Have cases drafted</Button>
          </div>
        </div>
      )}
      <div className="stack tight">
        <TextField path={["name"]} label="Suite name" shape="line" />
        <Fold title="Description" used={has("description")}><TextField path={["description"]} label="A note for people" hideLabel /></Fold>
      </div>

      <Section title="The chatbot" about="What you are testing.">
        <TargetFields>
          <ModelField role="target" label="Chatbot model" />
          <Shorthand path={["target"]} main="model">
            <TextField
              path={["target", "system"]}
              label="System prompt"
              example="You answer customers of {{ shop }}. Be brief and friendly."
              hint={has("brand") ? "Leave it empty to have one built from the brand." : "The chatbot’s instructions, which users never see."}
            />
          </Shorthand>
        </TargetFields>
        <VariablesField path={["variables"]} hint={`Values that the ${isModel ? "system prompt" : "chatbot’s fields and the cases"} can use, by name in double braces.`} />
        <div>
          {isModel && <ModelSettings owner={["target"]} />}
          {isModel && <Shorthand path={["target"]} main="model"><ToolsField /></Shorthand>}
          {!isModel && (
            <Fold title="System prompt" about="For a chatbot that is sent the whole conversation" used={holds(form, ["target"], "system")}>
              <TextField path={["target", "system"]} label="System prompt to send" hideLabel hint="A program gets it as the first message, and a server in {{ messages }}." />
            </Fold>
          )}
          <VariantsField isModel={isModel} />
          <Fold title="Brand" about="Generate hard customers from your company’s principles" used={has("brand")}><BrandFields onPipeline={onPipeline} /></Fold>
        </div>
      </Section>

      <Section title="Cases" about="Each case is one situation to put the chatbot in.">
        <CasesField ref={cases} onDraft={onDraft} />
        <Fold title="Cases from a file" about="A case for each row of a spreadsheet" used={has("cases_from")}><CaseFilesField /></Fold>
        <Fold title="Variations" about="Play every case with other values, typos, tones or languages" used={has("matrix", "augment")}><VariationFields path={[]} /></Fold>
      </Section>

      <Section title="Judging" about="A conversation passes when all of its criteria and checks hold.">
        <JudgeFields />
        <CriteriaField path={["criteria"]} label="Criteria for every case" hint="Statements that the judge must find true. Keep each to one thing." />
        <ChecksField path={["checks"]} label="Checks for every case" />
        <TextField path={["trials"]} label="Trials" shape="number" fallback="1" hint="How often each case is played. More trials show how reliable the chatbot is." />
        <div>
          <RoleField path={[]} />
          <Fold title="Judge tests" about="Check the judge on replies whose verdict you know" used={has("judge_tests")}><JudgeTestsField /></Fold>
          <Fold title="Pass rate and reasons" about="What a run must reach, and what the judge explains" used={has("min_pass_rate", "explain")}>
            <TextField path={["min_pass_rate"]} label="Lowest pass rate" shape="number" fallback="1" hint="The share of conversations that must pass, from 0 to 1." />
            <ChoiceField path={["explain"]} label="A local judge writes reasons for" options={{ failures: "Failures only", all: "Every verdict, which is slower" }} />
          </Fold>
          <Fold title="Cache" about="Which calls are replayed from earlier runs" used={has("cache")}>
            <ChoiceField path={["cache"]} label="Replay the calls of" options={CACHING} hint="A chatbot that is not a model is always asked afresh." />
          </Fold>
          <Fold title="Speed and seed" about="How much runs at once, and how to repeat a run" used={has("concurrency", "seed") || problemsWithin(form, ["version"]).length > 0}>
            <div className="columns">
              <TextField path={["concurrency"]} label="Conversations at once" shape="number" hint="Left empty, 8 if every model is local, and else 4." />
              <TextField path={["seed"]} label="Seed" shape="number" hint="A whole number that fixes local models’ random choices." />
              <TextField path={["version"]} label="Version of the file format" shape="number" fallback="1" />
            </div>
          </Fold>
        </div>
      </Section>

      <Section title="Simulated users" about="A model plays the user in the cases that ask for one.">
        <ModelField role="simulator" label="Simulator model" />
        <PersonasField />
        <div>
          <ModelSettings owner={["simulator"]} />
          <Fold title="How your users type" about="Lengths, habits and samples, usually learnt from your logs" used={has("typing")}><TypingFields /></Fold>
          <Fold title="Generator" about="Writes a brand’s personas and challenges, and rewrites messages" used={has("generator", "brand")}>
            <ModelField role="generator" label="Generator model" borrows="the simulator" />
            <ModelSettings owner={["generator"]} />
          </Fold>
        </div>
      </Section>
    </div>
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
