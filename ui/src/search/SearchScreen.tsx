import { ArrowRight, Search as SearchIcon, SearchX } from "lucide-react";
import { useRef, useState } from "react";
import { call } from "../backend/bridge";
import type { Search } from "../backend/types";
import { changesRuns, useQuery } from "../backend/useQuery";
import { go, place } from "../navigation";
import { Button } from "../parts/Button";
import { Loaded, Placeholder } from "../parts/Placeholder";
import { Splitter } from "../parts/Splitter";
import { useSettled } from "../parts/useSettled";
import { VirtualList } from "../parts/VirtualList";
import { ConversationPanes } from "../review/ConversationPanes";
import { useShortcuts } from "../shortcuts";
import { useStore } from "../store";
import { count } from "../wording";
import { Filters } from "./Filters";
import { Hit } from "./Hit";

/** Three of these are held at a time: the one in sight and its neighbours. */
const PAGE = 40;

export function SearchScreen() {
  const { search } = useStore(place);
  const change = (part: Search) => place.update({ search: { ...search, ...part } });
  const settled = useSettled(JSON.stringify(search));
  const asked = JSON.parse(settled) as Search;
  const isAsked = Object.values(asked).some((value) => String(value).trim() !== "");
  const field = useRef<HTMLInputElement>(null);
  useShortcuts({ showSearch: () => { field.current?.focus(); field.current?.select(); } });
  return (
    <div className="screen">
      <header className="screen-header">
        <h1>Search</h1>
        <input
          ref={field}
          className="input grow"
          type="search"
          dir="auto"
          autoFocus
          aria-label="Words to find"
          placeholder="Words from any transcript or judge’s reason"
          value={search.words ?? ""}
          onChange={(event) => change({ words: event.target.value || undefined })}
          onKeyDown={(event) => event.key === "Enter" && !event.nativeEvent.isComposing && event.currentTarget.blur()}
        />
      </header>
      <Filters search={search} onChange={change} onClear={() => place.update({ search: { words: search.words } })} />
      {isAsked ? <Hits key={settled} search={asked} /> : (
        <Placeholder icon={SearchIcon} title="Search every conversation">
          Type words, or choose a filter. Put a phrase in “quotes”, and end the beginning of a word with *, as in refund*.
        </Placeholder>
      )}
    </div>
  );
}

function Hits({ search }: { search: Search }) {
  const [offset, setOffset] = useState(0);
  const page = useQuery([offset], async () => ({ offset, ...(await call("search", { search, offset, limit: 3 * PAGE })) }), changesRuns);
  const { items = [], total = 0, offset: first = 0 } = page.data ?? {};
  const hitAt = (index: number) => items[index - first];

  // The open hit stays open as a live run adds others before it, and while the list is scrolled far from it.
  const [chosen, setChosen] = useState<{ index: number; hit: ReturnType<typeof hitAt> }>({ index: 0, hit: undefined });
  const held = items.findIndex(({ id }) => id === chosen.hit?.id);
  const selected = Math.min(held >= 0 ? first + held : chosen.index, total - 1);
  const open = hitAt(selected) ?? chosen.hit;
  if (open && open.id !== chosen.hit?.id) setChosen({ index: selected, hit: open });
  const select = (index: number) => index >= 0 && index < total && setChosen({ index, hit: hitAt(index) });
  useShortcuts({ next: () => select(selected + 1), previous: () => select(selected - 1) });

  return (
    <Loaded query={page} what="the search’s results">
      {() => total === 0 ? (
        <Placeholder icon={SearchX} title="No conversation matches">Every word must be there, whole. Try fewer words or filters, or end the beginning of a word with *.</Placeholder>
      ) : (
        <div className="review-panes">
          <div className="pane">
            <div className="pane-header">
              <strong className="grow figures" role="status">{count(total, "conversation")}</strong>
              {open && <Button kind="quiet" icon={ArrowRight} onClick={() => go.review(open.run)}>Open its run</Button>}
            </div>
            <VirtualList
              label="Matches"
              total={total}
              selected={selected}
              revealOn={chosen.index}
              onSelect={select}
              onScroll={(row) => setOffset(Math.max(Math.floor(row / PAGE) - 1, 0) * PAGE)}
            >
              {(index) => <Hit hit={hitAt(index)} />}
            </VirtualList>
          </div>
          <Splitter pane="matches" />
          {open && <ConversationPanes key={open.id} run={open.run} id={open.id} found={open.snippet?.message ?? undefined} />}
          <Splitter pane="verdicts" />
        </div>
      )}
    </Loaded>
  );
}
