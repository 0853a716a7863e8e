import { call, onEvent } from "../backend/bridge";
import { asFailure, type Failure } from "../backend/failure";
import type { Generation, GenerationRequest, GenerationStage } from "../backend/types";
import { Store } from "../store";
import { at } from "../suites/document";
import type { SuiteDraft } from "../suites/draft";

type StageRequest = GenerationRequest & { stage: GenerationStage };

interface GenerationState {
  /** The stage that everything else here is about. */
  stage?: GenerationStage;
  progress?: { done: number; total: number };
  /** A request that waits for the user's consent. */
  asking?: { request: StageRequest; consent: string[] };
  proposal?: Generation;
  failure?: Failure;
}

/** An open suite's generating, which carries on while other screens are shown. */
export class GenerationJob extends Store<GenerationState> {
  /** The personas and cases that the proposal's edits were worked out from. */
  #basis = "";

  constructor(readonly draft: SuiteDraft) {
    super({});
  }

  async start(request: StageRequest, agreed?: string[]) {
    const { path } = this.draft;
    this.update({ stage: request.stage, progress: { done: 0, total: 0 }, proposal: undefined, failure: undefined });
    const stopListening = onEvent((event) => event.kind === "generating" && event.path === path && this.update({ progress: { done: event.made, total: event.wanted } }));
    try {
      await this.draft.flush();
      this.#basis = this.#items();
      const job = { path, text: this.draft.state.text, request };
      const consent = agreed ? [] : await call("generation_consent", job);
      if (consent.length > 0) this.update({ asking: { request, consent } });
      else this.update({ proposal: await call("generate", { ...job, agreed: agreed ?? [] }) });
    } catch (error) {
      const failure = asFailure(error);
      this.update({ failure: failure.code === "cancelled" ? undefined : failure });
    } finally {
      stopListening();
      this.update({ progress: undefined });
    }
  }

  cancel() {
    return call("cancel_generation", { path: this.draft.path });
  }

  async apply({ edits }: Generation) {
    this.update({ failure: undefined });
    await this.draft.change(() => {
      if (this.#items() === this.#basis) return edits;
      this.update({ failure: asFailure("The personas or cases have changed since this was generated. Undo that change, or generate again.") });
      return [];
    });
    if (!this.state.failure && !this.draft.state.editFailure) this.discard();
  }

  discard() {
    this.update({ stage: undefined, proposal: undefined, failure: undefined });
  }

  #items(): string {
    return JSON.stringify([["brand", "personas"], ["cases"]].map((path) => at(this.draft.state.document, path)));
  }
}

const generations = new Map<string, GenerationJob>();

export function generationOf(draft: SuiteDraft): GenerationJob {
  const known = generations.get(draft.path);
  const generation = known?.draft === draft ? known : new GenerationJob(draft);
  generations.set(draft.path, generation);
  return generation;
}
