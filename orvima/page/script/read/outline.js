// Which lines of the page go into a budget, and in what order.
import { closest, elementAt, pageRoot, within } from "../dom.js";
import { knownRoots } from "../watch/mutations.js";
import { lastShown, look, resolveRef, show, takesRef } from "../watch/view.js";
import { partsOf } from "./lines.js";
import { menuLines } from "./menus.js";
import { hasPossibleHosts } from "./probe.js";
import { isSeen } from "./visibility.js";
import { walk } from "./walk.js";

/** @typedef {import("./lines.js").Line} Line */

/** How much of what precedes the main content is shown before it, on a page that does not fit. */
const LEAD_BUDGET = 1200;
const MENU_LINES = 12;
/** More controls than this in one line are a chart or a calendar, which would take the whole budget. */
const MOST_IN_LINE = 100;
/** Chosen for the first part of an outline, and kept so that its cursor means the same line. */
let leadBudget = LEAD_BUDGET;

/** @param {string} selector */
export const firstSeen = (selector) => [...document.querySelectorAll(selector)].slice(0, 20).find(isSeen) ?? null;

export const declaredModal = () =>
  knownRoots()
    .flatMap((root) => [...root.querySelectorAll("dialog:modal,[aria-modal=true],[role=alertdialog]")])
    .findLast(isSeen) ?? null;

/** A declared modal, or else a layer that is fixed over the middle of the window. */
function openModal() {
  const fixed = (/** @type {Element} */ el) => el !== pageRoot() && getComputedStyle(el).position === "fixed";
  const layer = declaredModal() ?? closest(elementAt(innerWidth / 2, innerHeight / 2), fixed);
  return layer?.querySelector("main,[role=main]") ? null : layer;
}

/** @param {Line} line */
const costOf = (line) => line.text.length + 1 + 2 * line.depth + 7 * partsOf(line).filter((part) => part.role).length;

/** The main content early, and the bulk of long menus last. @param {Line[]} lines @param {number} before */
function contentFirst(lines, before) {
  const lead = lines.slice(0, before);
  const early = new Set();
  let room = leadBudget;
  for (const zone of ["", "menu"]) {
    for (const line of lead) {
      if (line.zone !== zone) continue;
      if (room < costOf(line)) break;
      room -= costOf(line);
      early.add(line);
    }
  }
  let run = 0;
  for (const line of lines.slice(before)) {
    run = line.zone === "menu" ? run + 1 : 0;
    if (run <= MENU_LINES && partsOf(line).filter(takesRef).length <= MOST_IN_LINE) early.add(line);
  }
  return [...lines.filter((line) => early.has(line)), ...lines.filter((line) => !early.has(line))];
}

/** @param {number} skip @param {number} budget */
function pageLines(skip, budget) {
  const modal = openModal();
  const view = look({
    start: firstSeen("main,[role=main]") ?? firstSeen("h1"),
    limit: skip || modal ? Infinity : budget,
  });
  if (!skip) lastShown.view = view;
  const fits = !skip && view.complete && view.lines.reduce((sum, line) => sum + costOf(line), 0) <= budget;
  const lines = fits ? view.lines : contentFirst(view.lines, view.before);
  const reordered = lines.some((line, i) => line !== view.lines[i]);
  const inModal = new Set(modal ? view.lines.filter((line) => within(line.owner, modal)) : []);
  return { lines: [...inModal, ...lines.filter((line) => !inModal.has(line))], complete: view.complete, reordered };
}

/** @param {number} ref @param {number} skip @param {number} budget */
export function elementLines(ref, skip, budget, wholeFields = false) {
  return walk(resolveRef(ref), { limit: skip ? Infinity : budget, wholeFields });
}

/** The lines from `skip` on, slightly over the budget: the driver makes the final cut after numbering the refs.
 * @param {{lines: Line[], complete: boolean}} read @param {number} skip @param {number} budget
 * @param {(line: Line, index: number) => string} textOf */
export function withinBudget({ lines, complete }, skip, budget, textOf) {
  const texts = [];
  let room = budget;
  for (let i = skip; i < lines.length && room > 0; i++) {
    const text = textOf(lines[i], i);
    texts.push(text);
    room -= text.length + 1;
  }
  return { lines: texts, total: complete ? lines.length : null, possibleHosts: hasPossibleHosts() };
}

/** @param {number | null} ref @param {number} skip @param {number} budget
 * @param {number} spare the room of lines that the driver may fold */
export function outline(ref, skip, budget, spare = 0) {
  if (!ref && !skip) leadBudget = Math.min(LEAD_BUDGET, budget / 6 + spare);
  const read = ref ? { ...elementLines(ref, skip, budget), reordered: false } : pageLines(skip, budget);
  const shown = withinBudget(read, skip, budget + spare, (line) => "  ".repeat(line.depth) + show(line));
  const isFirstPart = !ref && !skip && window === top;
  const menus = isFirstPart ? menuLines(read.lines.slice(0, shown.lines.length)) : [];
  return { ...shown, reordered: read.reordered, menus };
}

/** The lines that are in the window now or, `fromTarget`, those from the address's fragment on. They are for a page too
 * long to have been shown whole. @param {number} budget @param {boolean} always @param {boolean} fromTarget */
export function inView(budget, always, fromTarget = false) {
  const start = fromTarget ? document.querySelector(":target") : null;
  if (fromTarget && !start) return [];
  const { lines, complete, before } = look(start ? { start, limit: budget } : {});
  if (!always && complete && lines.reduce((sum, line) => sum + costOf(line), 0) <= 8000) return [];
  if (start)
    return lines
      .slice(before)
      .filter((line) => line.kind !== "frame" && (budget -= costOf(line)) >= 0)
      .map(show);
  const texts = [];
  for (const line of lines) {
    const { top, bottom, left, right } = line.owner.getBoundingClientRect();
    if (bottom <= 0 || top >= innerHeight || line.kind === "frame" || bottom - top > 2 * innerHeight) continue;
    const hit = elementAt(
      (Math.max(left, 0) + Math.min(right, innerWidth)) / 2,
      (Math.max(top, 0) + Math.min(bottom, innerHeight)) / 2,
    );
    if (!within(hit, line.owner)) continue;
    if ((budget -= costOf(line)) < 0) break;
    texts.push(show(line));
  }
  return texts;
}
