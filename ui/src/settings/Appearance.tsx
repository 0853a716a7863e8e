import { APPEARANCES, remembered } from "../habits/remembered";
import { Segments } from "../parts/Button";
import { useStore } from "../store";

export function Appearance() {
  const { appearance } = useStore(remembered);
  return (
    <section className="stack tight" aria-label="Appearance">
      <h2>Appearance</h2>
      <div><Segments label="Colours" options={APPEARANCES} value={appearance} onChange={(appearance) => remembered.update({ appearance })} /></div>
    </section>
  );
}
