import { type ReactNode, type TextareaHTMLAttributes, useId, useLayoutEffect, useRef } from "react";
import type { Diagnostic } from "../backend/types";

type Problem = Pick<Diagnostic, "severity" | "message">;

/** What ties a control to its label, hint and problems. */
export interface Control {
  id: string;
  className: string;
  "aria-describedby": string | undefined;
  "aria-invalid": boolean;
}

export interface FieldProps {
  label: string;
  /** Keeps the label for screen readers alone, where the surroundings already say it. */
  hideLabel?: boolean;
  hint?: ReactNode;
  problems?: Problem[];
}

export function Field({ label, hideLabel, hint, problems = [], children }: FieldProps & { children: (control: Control) => ReactNode }) {
  const id = useId();
  const notes = problems.length > 0 || hint ? `${id}-notes` : undefined;
  return (
    <div className="field">
      <label htmlFor={id} className={hideLabel ? "spoken" : undefined}>{label}</label>
      {children({ id, className: "input", "aria-describedby": notes, "aria-invalid": problems.some(({ severity }) => severity === "error") })}
      {notes && (
        <div id={notes}>
          <Problems problems={problems} />
          {hint && <div className="faint">{hint}</div>}
        </div>
      )}
    </div>
  );
}

export function Problems({ problems }: { problems: Problem[] }) {
  return problems.map(({ severity, message }, index) => <p key={index} className={`problem ${severity}`}>{message}</p>);
}

/** A text area as tall as its text. */
export function GrowingText(props: TextareaHTMLAttributes<HTMLTextAreaElement>) {
  const area = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    if (area.current) fit(area.current);
  }, [props.value]);
  useLayoutEffect(() => {
    const element = area.current;
    if (!element) return;
    let width = element.clientWidth;
    const observer = new ResizeObserver(() => {
      if (element.clientWidth !== width) requestAnimationFrame(() => fit(element));
      width = element.clientWidth;
    });
    observer.observe(element);
    return () => observer.disconnect();
  }, []);
  return <textarea ref={area} rows={1} dir="auto" {...props} />;
}

function fit(area: HTMLTextAreaElement) {
  // Holding the parent's height stops the page from scrolling while the area is measured.
  const parent = area.parentElement;
  parent?.style.setProperty("min-height", `${parent.offsetHeight}px`);
  area.style.height = "auto";
  area.style.height = `${area.scrollHeight + 2}px`;
  parent?.style.removeProperty("min-height");
}
