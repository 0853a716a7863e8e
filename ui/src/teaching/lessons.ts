import { call, onEvent } from "../backend/bridge";
import { asFailure, type Failure } from "../backend/failure";
import type { RunId, Teaching, TeachingRequest } from "../backend/types";
import { Store } from "../store";

type Stage =
  | { kind: "teaching"; model: string; read?: { done: number; total: number } }
  | { kind: "taught"; result: Teaching }
  | { kind: "over"; failure?: Failure };

/** A run's latest teaching. Its request is kept, since people label more and teach again. */
interface Lesson {
  request: TeachingRequest;
  stage: Stage;
}

/** Teaching carries on while other screens are shown, so its state lives here. */
export const lessons = new Store<Partial<Record<RunId, Lesson>>>({});

onEvent((event) => {
  if (event.kind !== "teaching") return;
  for (const { request, stage } of Object.values(lessons.state).flatMap((lesson) => lesson ?? [])) {
    if (stage.kind === "teaching" && request.name === event.name) reach(request, { ...stage, read: event });
  }
});

export function teach(request: TeachingRequest, model: string) {
  reach(request, { kind: "teaching", model });
  call("teach", { request }).then(
    (result) => reach(request, { kind: "taught", result }),
    (error: unknown) => reach(request, { kind: "over", failure: asFailure(error) }),
  );
}

/** Forgets a result or a failure that has been read. */
export function putAway(run: RunId) {
  const lesson = lessons.state[run];
  if (lesson && lesson.stage.kind !== "teaching") reach(lesson.request, { kind: "over" });
}

function reach(request: TeachingRequest, stage: Stage) {
  lessons.update({ [request.source]: { request, stage } });
}
