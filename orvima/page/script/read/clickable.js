// Which elements react to the pointer, though they are no controls.
import { is, parentOf } from "../dom.js";
import { listening } from "./probe.js";

/** @typedef {import("./walk.js").Context} Context */

/** "sure" if it is made to look operable, "listens" if it only has a listener, which may be for its children.
 * @param {Element} el @param {Context} context @param {Context} outer */
export function clickability(el, context, outer) {
  const pointer =
    context.cursor !== outer.cursor &&
    (/^(pointer|grab|move|.*-resize)$/.test(context.cursor) ||
      (context.cursor === "not-allowed" && is(el, "[aria-label],[tabindex]")));
  const isSure = pointer || el.getAttribute("draggable") === "true" || el.hasAttribute("onclick");
  if (!(isSure || listening.has(el)) || el === document.body || el === document.documentElement) return "";
  return isSure ? "sure" : "listens";
}

/** Whether a row is made to be chosen, by a listener on a box around its list, as in a file browser.
 * @param {Element} row @param {CSSStyleDeclaration} style */
export function isDelegatedRow(row, style) {
  let box = parentOf(row);
  for (let depth = 0; box && depth < 4 && !listening.has(box); depth++) box = parentOf(box);
  if (!box || !listening.has(box) || box === document.body || row.ariaHidden === "true") return false;
  return style.userSelect === "none" || is(row, "[tabindex],:has([tabindex])");
}
