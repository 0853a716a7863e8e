import { Pencil, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { call } from "../backend/bridge";
import type { Price } from "../backend/types";
import { useAction } from "../backend/useAction";
import { useQuery } from "../backend/useQuery";
import { Button, IconButton } from "../parts/Button";
import { FormDialog } from "../parts/Dialog";
import { Field } from "../parts/Field";
import { Notice } from "../parts/Notice";
import { Loaded } from "../parts/Placeholder";
import { readAmount } from "../wording";

const rate = (dollars: number) => dollars.toLocaleString("en-GB", { minimumFractionDigits: 2, maximumFractionDigits: 6 });

export function Prices() {
  const prices = useQuery([], () => call("prices"));
  const [editing, setEditing] = useState<Partial<Price>>();
  const remove = useAction((model: string) => call("set_price", { model, price: null }).then(prices.reload));
  return (
    <section className="stack" aria-label="Prices">
      <div className="section-head">
        <div className="grow">
          <h2>Prices</h2>
          <p className="soft">In US dollars for a million tokens. A model that is not here has an unknown cost. Check built-in prices against your provider’s.</p>
        </div>
        <Button icon={Plus} onClick={() => setEditing({})}>Add a price</Button>
      </div>
      {remove.failure && <Notice tone="danger">{remove.failure.message}</Notice>}
      <Loaded query={prices} what="the prices">
        {(prices) => prices.length > 0 && (
          <table className="table figures">
            <thead><tr><th scope="col">Model</th><th scope="col" className="number">Input</th><th scope="col" className="number">Output</th><td /></tr></thead>
            <tbody>
              {prices.map((price) => (
                <tr key={price.model}>
                  <th scope="row">{price.model} {!price.built_in && <span className="tag accent">Yours</span>}</th>
                  <td className="number">{rate(price.input)}</td>
                  <td className="number">{rate(price.output)}</td>
                  <td className="number">
                    {!price.built_in && <IconButton icon={Trash2} label={`Remove your price for ${price.model}`} onClick={() => remove.start(price.model)} />}
                    <IconButton icon={Pencil} label={`Edit the price of ${price.model}`} onClick={() => setEditing(price)} />
                  </td>
                </tr>
              ))}
            </tbody>
          </table>
        )}
      </Loaded>
      {editing && <PriceDialog price={editing} onClose={() => { setEditing(undefined); prices.reload(); }} />}
    </section>
  );
}

export function PriceDialog({ price, onClose }: { price: Partial<Price>; onClose: () => void }) {
  const [typed, setTyped] = useState({ model: price.model ?? "", input: String(price.input ?? ""), output: String(price.output ?? "") });
  const [model, input, output] = [typed.model.trim(), readAmount(typed.input), readAmount(typed.output)];
  const bind = (key: keyof typeof typed) => ({ value: typed[key], onChange: (event: { target: { value: string } }) => setTyped({ ...typed, [key]: event.target.value }) });
  const amount = (key: "input" | "output", label: string) => (
    <Field label={label} problems={typed[key] !== "" && readAmount(typed[key]) === undefined ? [{ severity: "error", message: "Give an amount such as 0.15." }] : []}>
      {(control) => <input {...control} {...bind(key)} inputMode="decimal" />}
    </Field>
  );
  const save = async () => input !== undefined && output !== undefined && call("set_price", { model, price: [input, output] });
  return (
    <FormDialog title={price.model ? `The price of ${price.model}` : "Add a price"} verb="Save" incomplete={model === "" || input === undefined || output === undefined} onSubmit={save} onClose={onClose}>
      {!price.model && <Field label="Model" hint="As a suite names it.">{(control) => <input {...control} {...bind("model")} spellCheck={false} placeholder="PROVIDER:NAME" />}</Field>}
      <p className="soft">In US dollars for a million tokens.</p>
      <div className="columns">{amount("input", "Input")}{amount("output", "Output")}</div>
    </FormDialog>
  );
}
