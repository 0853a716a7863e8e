import { type KeyboardEvent, type PointerEvent, useLayoutEffect, useRef } from "react";
import { remembered } from "../habits/remembered";
import { useStore } from "../store";

/** Each pane that can be resized: the side of its parent that it stands at, and its widths as percentages of that. */
const PANES = {
  conversations: { label: "the list of conversations", side: "left", usual: 22, least: 15, most: 40 },
  matches: { label: "the list of matches", side: "left", usual: 33, least: 20, most: 40 },
  verdicts: { label: "the verdicts", side: "right", usual: 28, least: 20, most: 40 },
  hunt: { label: "the hunt’s list", side: "left", usual: 34, least: 20, most: 60 },
  form: { label: "the form", side: "left", usual: 55, least: 35, most: 75 },
} as const;

const STEP = 2;

/**
 * The edge of a pane, which the mouse drags and the arrow keys move. It gives its parent the pane's
 * width as `--left-pane` or `--right-pane`, and the parent's styles do the rest.
 */
export function Splitter({ pane }: { pane: keyof typeof PANES }) {
  const { label, side, usual, least, most } = PANES[pane];
  const { panes } = useStore(remembered);
  const within = (width: number) => Math.min(Math.max(width, least), most);
  const width = within(panes[pane] ?? usual);
  const resize = (to: number) => remembered.update({ panes: { ...panes, [pane]: within(Math.round(to * 10) / 10) } });

  const edge = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => edge.current?.parentElement?.style.setProperty(`--${side}-pane`, `${width}%`), [side, width]);

  const onPointerMove = ({ currentTarget, pointerId, clientX }: PointerEvent<HTMLElement>) => {
    const parent = currentTarget.hasPointerCapture(pointerId) && currentTarget.parentElement?.getBoundingClientRect();
    if (parent) resize((100 * (side === "left" ? clientX - parent.left : parent.right - clientX)) / parent.width);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const rightwards = side === "left" ? STEP : -STEP;
    const to = { ArrowLeft: width - rightwards, ArrowRight: width + rightwards, Home: least, End: most, Enter: usual }[event.key];
    if (to === undefined || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    resize(to);
  };
  return (
    <div
      ref={edge}
      className={`splitter ${side}`}
      role="separator"
      tabIndex={0}
      aria-label={`Resize ${label}`}
      aria-orientation="vertical"
      aria-valuemin={least}
      aria-valuemax={most}
      aria-valuenow={Math.round(width)}
      aria-valuetext={`${Math.round(width)}% of the width`}
      onPointerDown={(event) => event.button === 0 && event.currentTarget.setPointerCapture(event.pointerId)}
      onPointerMove={onPointerMove}
      // Or a drag would select the text that it passes over.
      onMouseDown={(event) => event.preventDefault()}
      onDoubleClick={() => resize(usual)}
      onKeyDown={onKeyDown}
    />
  );
}
