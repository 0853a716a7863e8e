import { type ReactNode, useEffect, useEffectEvent, useId, useRef, useState } from "react";

const ROW_HEIGHT = 52;
/** More than the tallest window shows, so that the list need not measure itself. */
const ROWS_IN_SIGHT = 45;
const ROWS_ABOVE = 5;
/** In pixels. Web engines cannot lay out much more than twice this, so a longer list scrolls faster than its bar. */
const TALLEST = 15_000_000;

interface VirtualListProps {
  label: string;
  total: number;
  selected: number;
  /** The selected row is scrolled into sight when this changes, and not when other rows merely shift it. */
  revealOn: unknown;
  onSelect: (index: number) => void;
  /** Told which row is at the top, so that the owner can fetch the rows around it. */
  onScroll?: (firstRow: number) => void;
  children: (index: number) => ReactNode;
}

/** A list that renders only the rows in sight. Its owner moves the selection with shortcuts. */
export function VirtualList({ label, total, selected, revealOn, onSelect, onScroll, children }: VirtualListProps) {
  const id = useId();
  const list = useRef<HTMLDivElement>(null);
  const [topRow, setTopRow] = useState(0);
  // How far the rows have outrun the scroll bar.
  const [shift, setShift] = useState(0);
  const height = Math.min(total * ROW_HEIGHT, TALLEST);
  const speed = ({ clientHeight }: Element) => 1 + (total * ROW_HEIGHT - height) / (TALLEST - clientHeight);
  const reveal = useEffectEvent(() => {
    const element = list.current;
    if (!element) return;
    const top = Math.max(selected, 0) * ROW_HEIGHT;
    element.scrollTop = Math.min(top / speed(element), Math.max(element.scrollTop, (top + ROW_HEIGHT - element.clientHeight) / speed(element)));
  });
  useEffect(() => reveal(), [revealOn]);

  const first = Math.max(topRow - ROWS_ABOVE, 0);
  const indices = Array.from({ length: Math.max(Math.min(ROWS_IN_SIGHT, total - first), 0) }, (_, offset) => first + offset);
  return (
    <div
      ref={list}
      className="scroll"
      role="listbox"
      tabIndex={0}
      aria-label={label}
      aria-activedescendant={indices.includes(selected) ? `${id}-${selected}` : undefined}
      onScroll={({ currentTarget }) => {
        const top = Math.round(currentTarget.scrollTop * speed(currentTarget));
        const row = Math.floor(top / ROW_HEIGHT);
        setTopRow(row);
        setShift(top - Math.round(currentTarget.scrollTop));
        onScroll?.(Math.max(row - ROWS_ABOVE, 0));
      }}
    >
      <div className="virtual-rows" style={{ height }}>
        {indices.map((index) => (
          <div
            key={index}
            id={`${id}-${index}`}
            className="virtual-row"
            role="option"
            aria-selected={index === selected}
            aria-posinset={index + 1}
            aria-setsize={total}
            style={{ top: index * ROW_HEIGHT - (height < TALLEST ? 0 : shift), height: ROW_HEIGHT }}
            onClick={() => onSelect(index)}
          >
            {children(index)}
          </div>
        ))}
      </div>
    </div>
  );
}
