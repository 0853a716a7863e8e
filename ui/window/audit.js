// Runs axe-core in the real window.
import axe from "axe-core";
import { until } from "./desktop.js";

const OPTIONS = { runOnly: ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"], resultTypes: ["violations"], preload: false };
const GRAVE = ["serious", "critical"];

// Text that is still fading in would be measured at the wrong contrast.
const IS_SETTLED = `return !document.querySelector(".placeholder.loading") && document.fonts.status === "loaded"
  && document.getAnimations().every((it) => it.playState !== "running" || it.effect.getTiming().iterations === Infinity)`;

// What lies behind a modal dialog is inert, and has an audit of its own. The z-index changes nothing on screen,
// but without it axe takes some dialogs to be covered by the page, and does not measure their contrast.
const AUDIT = `const dialog = document.querySelector("dialog[open]");
  if (dialog) dialog.style.zIndex = 1000;
  return axe.run(dialog ?? document, arguments[0]).then((it) => it.violations)`;

/** The serious and critical faults of what the window shows, a line for each element. */
export async function faults(desktop) {
  if (!(await desktop.run("return 'axe' in window"))) await desktop.run(axe.source);
  await until("the window to settle", () => desktop.run(IS_SETTLED));
  const violations = await desktop.run(AUDIT, OPTIONS);
  return violations.flatMap(({ id, nodes }) =>
    nodes.filter(({ impact }) => GRAVE.includes(impact)).map(({ html, failureSummary }) => `${id}: ${html.slice(0, 160)} ${failureSummary.replace(/\s+/g, " ")}`));
}
