import { useState } from "react";
import { call } from "../backend/bridge";
import type { ConversationId, ConversationRow, Filter, LiveRow, RunId } from "../backend/types";
import { changesLive, changesRun, useQuery } from "../backend/useQuery";

/** Three of these are held at a time: the one in sight and its neighbours. */
const PAGE = 60;

export type Rows = ReturnType<typeof useConversationRows>;

/** What the reader chose. The id keeps its place as rows arrive, and the index stands in while its page is not held. */
interface Selection {
  filter: Filter;
  index: number;
  id: ConversationId | undefined;
}

/** A run's list: conversations in progress, then the finished ones, fetched a window at a time. */
export function useConversationRows(run: RunId, filter: Filter) {
  const [offset, setOffset] = useState(0);
  const [chosen, setChosen] = useState<Selection>();
  const liveRows = useQuery([run], () => call("live_conversations", { run }), changesLive(run));
  const page = useQuery(
    [run, filter, offset],
    async () => ({ offset, ...(await call("conversations", { run, filter, offset, limit: 3 * PAGE })) }),
    changesRun(run),
  );

  const stored = page.data ?? { offset: 0, items: [], total: 0 };
  const isFiltered = Object.values(filter).some((value) => value !== undefined);
  const live = isFiltered ? [] : (liveRows.data ?? []).filter(({ id }) => !stored.items.some((row) => row.id === id));
  const total = live.length + stored.total;
  const rowAt = (index: number): LiveRow | ConversationRow | undefined => live[index] ?? stored.items[index - live.length - stored.offset];
  const indexOf = (id: ConversationId | undefined) => {
    const [amongLive, amongStored] = [live.findIndex((row) => row.id === id), stored.items.findIndex((row) => row.id === id)];
    if (amongLive >= 0) return amongLive;
    return amongStored >= 0 ? live.length + stored.offset + amongStored : undefined;
  };

  // Until the reader chooses, the first row is open, which follows a running run from one conversation to the next.
  const selection = chosen?.filter === filter ? chosen : undefined;
  const selectedIndex = Math.min(indexOf(selection?.id) ?? selection?.index ?? 0, total - 1);
  const [first, setFirst] = useState<ConversationId>();
  const firstId = total === 0 ? undefined : (rowAt(0)?.id ?? first);
  if (firstId !== first) setFirst(firstId);

  return {
    page,
    total,
    rowAt,
    selectedIndex,
    /** Changes whenever the reader chooses a row or a filter. */
    choice: selection ?? filter,
    selectedId: selection ? (selection.id ?? rowAt(selectedIndex)?.id) : firstId,
    select: (index: number) => {
      if (index >= 0 && index < total) setChosen({ filter, index, id: rowAt(index)?.id });
    },
    /** Opens whichever row comes to stand where the open one did. */
    keepPlace: () => setChosen({ filter, index: selectedIndex, id: undefined }),
    /** Opens one conversation as soon as the list has that filter. */
    open: (filter: Filter, id: ConversationId) => setChosen({ filter, index: 0, id }),
    scrolledTo: (row: number) => setOffset(Math.max(Math.floor((row - live.length) / PAGE) - 1, 0) * PAGE),
  };
}
