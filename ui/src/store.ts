import { useSyncExternalStore } from "react";

/** State that outlives the screen that shows it. */
export class Store<State extends object> {
  #listeners = new Set<() => void>();

  constructor(public state: State) {}

  update(change: Partial<State>) {
    this.state = { ...this.state, ...change };
    this.#listeners.forEach((listener) => listener());
  }

  subscribe = (listener: () => void) => {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  };
}

export function useStore<State extends object>(store: Store<State>): State {
  return useSyncExternalStore(store.subscribe, () => store.state);
}
