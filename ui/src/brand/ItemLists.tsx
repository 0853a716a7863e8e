import { Pin, RotateCcw, Trash2 } from "lucide-react";
import { useState } from "react";
import { Button, IconButton } from "../parts/Button";
import { FormDialog } from "../parts/Dialog";
import { Fold } from "../parts/Fold";
import { useFirst } from "../parts/useFirst";
import { useStore } from "../store";
import { at, remove, set, text } from "../suites/document";
import { useForm } from "../suites/form/context";
import { TextField } from "../suites/form/TextField";
import { count } from "../wording";
import type { GenerationJob } from "./generation";
import { archetypesOf, challengesOf, childrenOf, type Item, personasOf, removeChallenge, removePersona } from "./items";

export function Personas({ generation }: { generation: GenerationJob }) {
  const form = useForm();
  const isBusy = useStore(generation).progress !== undefined;
  const [removing, setRemoving] = useState<Item>();
  const personas = personasOf(form.document);
  const challenges = challengesOf(form.document);
  const archetypes = archetypesOf(personas);
  const drop = (persona: Item) => (childrenOf(persona.name, challenges).length > 0 ? setRemoving(persona) : void form.change(removePersona(persona.name)));
  return (
    <div>
      {archetypes.map((archetype, index) => {
        const own = childrenOf(archetype, personas);
        return (
          <Fold key={archetype} title={archetype} about={tally(own, "persona")} used={index === 0 || personas.length <= 12}>
            <Rows items={own} field="description" onRemove={drop} />
            <Button kind="quiet" icon={RotateCcw} disabled={isBusy} onClick={() => void generation.start({ stage: "personas", archetype })}>Generate these again</Button>
          </Fold>
        );
      })}
      {removing && (
        <FormDialog title="Remove this persona?" verb="Remove" destructive onSubmit={() => form.change(removePersona(removing.name))} onClose={() => setRemoving(undefined)}>
          <p><bdi>{removing.name}</bdi> is taken out of the suite, with {tally(childrenOf(removing.name, challenges), "challenge")}.</p>
        </FormDialog>
      )}
    </div>
  );
}

export function Challenges({ generation }: { generation: GenerationJob }) {
  const form = useForm();
  const isBusy = useStore(generation).progress !== undefined;
  const challenges = challengesOf(form.document);
  const all = personasOf(form.document);
  const [personas, more] = useFirst(archetypesOf(all).flatMap((archetype) => childrenOf(archetype, all)), 40);
  if (challenges.length === 0) return null;
  return (
    <div>
      {personas.map(({ name, path }, index) => {
        const own = childrenOf(name, challenges);
        return (
          <Fold key={name} title={name} about={`${tally(own, "challenge")} · ${text(at(form.document, [...path, "description"]))}`} used={index === 0}>
            <Rows items={own} field="input" onRemove={(challenge) => void form.change(removeChallenge(challenge.name))} />
            <Button kind="quiet" icon={RotateCcw} disabled={isBusy} onClick={() => void generation.start({ stage: "challenges", persona: name })}>Generate these again</Button>
          </Fold>
        );
      })}
      {more}
    </div>
  );
}

function Rows({ items, field, onRemove }: { items: Item[]; field: string; onRemove: (item: Item) => void }) {
  const form = useForm();
  return (
    <ul className="stack tight">
      {items.map((item) => {
        const pin = [...item.path, "pinned"];
        return (
          <li key={item.name} className="item">
            <code className="item-name clip" title={item.name}>{item.name}</code>
            <div className="grow"><TextField path={[...item.path, field]} label={item.name} hideLabel required /></div>
            <IconButton icon={Pin} label={`Pin ${item.name}`} aria-pressed={item.pinned} onClick={() => void form.change(item.pinned ? remove(pin) : set(pin, true))} />
            <IconButton icon={Trash2} label={`Remove ${item.name}`} onClick={() => onRemove(item)} />
          </li>
        );
      })}
    </ul>
  );
}

function tally(items: Item[], noun: string): string {
  const pinned = items.filter((item) => item.pinned).length;
  return pinned > 0 ? `${count(items.length, noun)}, ${pinned} pinned` : count(items.length, noun);
}
