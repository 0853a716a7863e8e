import "@fontsource-variable/inter/wght.css";
import "./theme.css";
import "./parts/parts.css";
import "./frame.css";
import "./suites/suites.css";
import "./run/run.css";
import "./review/review.css";
import "./replies/replies.css";
import "./palette/palette.css";
import "./hunt/hunt.css";
import "./search/search.css";
import "./importing/importing.css";
import "./labels/labels.css";
import "./teaching/teaching.css";
import "./results/results.css";
import "./realism/realism.css";
import "./learning/learning.css";
import "./comparison/comparison.css";
import "./changes/changes.css";
import "./themes/themes.css";
import "./branching/branching.css";
import "./brand/brand.css";
import "./chat/chat.css";
import "./models/models.css";
import "./settings/settings.css";
import "./habits/habits.css";
import "./recovery/recovery.css";

import { createRoot } from "react-dom/client";
import { connect } from "./backend/bridge";
import { asFailure } from "./backend/failure";
import { Frame } from "./Frame";
import { Boundary } from "./parts/Boundary";
import { Notice } from "./parts/Notice";
import { Habits } from "./habits/Habits";
import { recall } from "./habits/remembered";

const root = document.getElementById("root");
if (root) {
  const unstarted = (error: unknown) => <Notice tone="danger" title="Rehearsal could not start; open it again">{asFailure(error).message}</Notice>;
  void connect().then(recall).then(() => <><Boundary><Frame /></Boundary><Habits /></>, unstarted).then((page) => createRoot(root).render(page));
}
