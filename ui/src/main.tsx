import "@fontsource-variable/inter/wght.css";
import "./theme.css";
import "./parts/parts.css";
import "./frame.css";
import "./suites/suites.css";
import "./run/run.css";
import "./review/review.css";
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

import { createRoot } from "react-dom/client";
import { connect } from "./backend/bridge";
import { Frame } from "./Frame";

const root = document.getElementById("root");
if (root) void connect().then(() => createRoot(root).render(<Frame />));
