// Finds the ways to a list's next rows: the control that turns the page, and the pane that scrolls.
import { closest, is, pageRoot, parentOf, within } from "../dom.js";
import { canScroll } from "../act/scroll.js";
import { isDisabled } from "../read/controls.js";
import { partsOf } from "../read/lines.js";
import { describe, refFor } from "../refs/refs.js";
import { shownText } from "./cells.js";
import { classNames } from "./elements.js";

/** @typedef {import("../read/lines.js").Line} Line */
/** What is known of the control. `depth` is that of the innermost element that holds both it and the list.
 * `isExact` says that the name is one that it really had. @typedef {{name: string, depth: number | null,
 *   isExact: boolean}} Wanted */

const TURNS_PAGES = /^(link|button|clickable|menuitem|tab|option)$/;
const LEAST_BLANK = 120;

/** "Next »" is "next", and "Show 20 more" is "show # more". A name that is only a sign or a number stays so.
 * @param {string} name */
function controlWords(name) {
  const words =
    name
      .normalize("NFKC")
      .toLowerCase()
      .match(/\p{L}+|\d+([.,]\d+)*/gu)
      ?.join(" ") ?? name.trim();
  return /\p{L}/u.test(words) ? words.replace(/\d+([.,]\d+)*/g, "#") : words;
}

/** @param {Element} el */
const looksDisabled = (el) =>
  isDisabled(el) ||
  el.hasAttribute("disabled") ||
  getComputedStyle(el).pointerEvents === "none" ||
  [el, parentOf(el) ?? el].flatMap(classNames).some((name) => /^([\w-]*[-_])?disabled$/.test(name));

/** The control of that name that is nearest to the list. One in a row, such as a link "Next steps", is data.
 * @param {Line[]} lines @param {Wanted} wanted @param {Element[]} around the list and its ancestors
 * @param {Set<Element>} rows */
export function nextControl(lines, wanted, around, rows) {
  const name = controlWords(wanted.name);
  const found = lines.flatMap(partsOf).flatMap((part) => {
    const el = part.node;
    if (!(el instanceof Element) || !TURNS_PAGES.test(part.role ?? "")) return [];
    const labels = [part.text, el.getAttribute("title") ?? "", ...(is(el, "[aria-label]") ? [shownText(part)] : [])];
    const names = [...labels, ...(is(el, "[rel~=next]") ? ["next"] : [])].map(controlWords);
    const whole = names.find((each) => each === name);
    const partly = !wanted.isExact && /\p{L}/u.test(name) && names.find((each) => ` ${each} `.includes(` ${name} `));
    if (!(whole || partly) || closest(el, (at) => rows.has(at))) return [];
    const depth = around.length - around.findIndex((each) => within(el, each));
    // On the last page the list's own control is gone, and another list's must not take its place.
    if (depth < (wanted.depth ?? 0)) return [];
    const isAfter = around[0].compareDocumentPosition(el) & Node.DOCUMENT_POSITION_FOLLOWING;
    const rank = (whole ? 0 : 2.5) - depth + (isAfter ? 0 : 0.25);
    return {
      part,
      name: whole ? wanted.name : labels[names.indexOf(partly || "")],
      depth,
      rank,
      disabled: looksDisabled(el),
    };
  });
  const [best] = found.sort((a, b) => a.rank - b.rank);
  return best ? { ref: refFor(best.part), name: best.name, depth: best.depth, disabled: best.disabled } : null;
}

/** How the list lies in the pane that scrolls it. A virtual list leaves a blank for the rows that it has not drawn.
 * @param {Line[]} lines @param {Element[]} rows */
export function scrollingOf(lines, rows) {
  const page = document.scrollingElement ?? document.documentElement;
  const pane = closest(parentOf(rows[0]), (el) => canScroll(el, false, false)) ?? page;
  const top = pane === page ? 0 : pane.getBoundingClientRect().top;
  const [first, last] = [rows[0], rows[rows.length - 1]].map((row) => row.getBoundingClientRect());
  const own = new Set(rows);
  const inPane = lines.filter((line) => !line.opens && within(line.owner, pane));
  const isRow = (/** @type {Line} */ line) => closest(partsOf(line)[0]?.node ?? line.owner, (el) => own.has(el));
  const [before, after] = [inPane[inPane.findIndex(isRow) - 1], inPane[inPane.findLastIndex(isRow) + 1]];
  const start = top - pane.scrollTop;
  // A header that sticks to the pane's edge stands on the blank.
  const above = before?.owner.getBoundingClientRect();
  const blankAbove = first.top - (!above ? start : above.bottom > first.top + 1 ? start + above.height : above.bottom);
  const end = start + pane.scrollHeight;
  const blankBelow = (after ? after.owner.getBoundingClientRect().top : end) - last.bottom;
  const atEnd = pane.scrollTop + pane.clientHeight >= pane.scrollHeight - 1;
  // A virtual list draws its rows at least as far as the edges of its pane.
  const hasUndrawn = !atEnd && last.bottom >= top + pane.clientHeight - last.height;
  const least = pane === page ? LEAST_BLANK + 2 * last.height : last.height / 2;
  return {
    ref: refFor(describe(pane === page ? pageRoot() : pane)),
    places: rows.map((row) => Math.round(row.getBoundingClientRect().top - start)),
    // As far as leaves the last row in view, so that no row is passed unread.
    step: Math.round(last.top - top),
    atEnd,
    undrawnAbove: pane.scrollTop > 0 && first.top <= top + first.height && blankAbove > least,
    undrawnBelow: hasUndrawn && blankBelow > least,
  };
}
