// Finds what is wrong with what the real window shows: axe-core's faults, and content that does not fit.
import axe from "axe-core";
import { until } from "./desktop.js";

const WCAG = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"];
const GRAVE = ["serious", "critical"];

/** The rules whose answer depends on the theme. */
export const COLOUR_RULES = ["color-contrast", "link-in-text-block"];

// Text that is still fading in would be measured at the wrong contrast.
const IS_SETTLED = `for (const it of document.getAnimations()) if (it.effect.getTiming().iterations !== Infinity) it.finish();
  return !document.querySelector(".placeholder.loading") && document.fonts.status === "loaded"`;

// What lies behind a modal dialog is inert, and has an audit of its own. The z-index changes nothing on screen,
// but without it axe takes some dialogs to be covered by the page, and does not measure their contrast.
const AUDIT = `const dialog = [...document.querySelectorAll("dialog[open]")].at(-1);
  if (dialog) dialog.style.zIndex = 1000;
  return axe.run(dialog ?? document, arguments[0]).then((it) => it.violations)`;

const SPILLS = `return [...document.querySelectorAll("dialog[open], .screen, .screen-header, .pane, .scroll, .card, .notice")]
  .filter((it) => it.scrollWidth > it.clientWidth + 1)
  .map((it) => "overflow: " + it.cloneNode().outerHTML.slice(0, 120) + " is " + (it.scrollWidth - it.clientWidth) + " px too narrow")`;

/** The serious and critical faults of what the window shows, a line for each element. */
export async function faults(desktop, rules = WCAG) {
  if (!(await desktop.run("return 'axe' in window"))) await desktop.run(axe.source);
  await until("the window to settle", () => desktop.run(IS_SETTLED));
  const violations = await desktop.run(AUDIT, { runOnly: rules, resultTypes: ["violations"], preload: false });
  return violations.flatMap(({ id, nodes }) =>
    nodes.filter(({ impact }) => GRAVE.includes(impact)).map(({ html, failureSummary }) => `${id}: ${html.slice(0, 160)} ${failureSummary.replace(/\s+/g, " ")}`));
}

/** The panes, cards and dialogs whose content is wider than they are. */
export function spills(desktop) {
  return desktop.run(SPILLS);
}
