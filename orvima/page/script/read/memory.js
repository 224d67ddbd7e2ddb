// Remembers the lines of blocks that have not changed, so that a step walks only what it touched.
// Styles can change with no mutation, so a block is trusted only while its parts are shown and sized as before.
import { touchedAt } from "../watch/mutations.js";

/** @typedef {import("./lines.js").Line} Line */
/** How an element looked. `box` is kept for those that can slide or fold without resizing their parent.
 * @typedef {{el: Element, shown: boolean, box: string}} Glimpse */

/** Smaller blocks are walked as quickly as they are checked. */
const LEAST_ELEMENTS = 4;
const SHOWN = { opacityProperty: true, visibilityProperty: true };
/** @type {WeakMap<Element, {time: number, setting: string, size: string, glimpses: Glimpse[], lines: Line[]}>} */
const remembered = new WeakMap();

/** @param {Element} el */
export const isShown = (el) => el.checkVisibility(SHOWN);

/** @param {Element} el */
function boxKey(el) {
  const { left, top, width, height } = el.getBoundingClientRect();
  const parent = el.parentElement?.getBoundingClientRect();
  return [left - (parent?.left ?? 0), top - (parent?.top ?? 0), width, height, el.scrollLeft, el.scrollTop].join();
}

/** @param {Element} el @param {boolean} shown @param {boolean} loose @returns {Glimpse} */
export const glimpse = (el, shown, loose) => ({ el, shown, box: loose ? boxKey(el) : "" });

/** Empty unless all of it lies within the clip. @param {Element} el @param {import("./sight.js").Box} clip */
function sizeWithin(el, clip) {
  const { left, top, right, bottom, width, height } = el.getBoundingClientRect();
  return left >= clip.left && top >= clip.top && right <= clip.right && bottom <= clip.bottom
    ? `${width},${height}`
    : "";
}

/** @param {import("./walk.js").Context} context */
const settingOf = ({ depth, zone, mute, kind, sight }) => `${depth}${zone}${mute}${kind}${sight.visible}`;

/** @param {Element} el @param {import("./walk.js").Context} outer @param {number} time
 * @param {Glimpse[]} glimpses @param {number} firstGlimpse @param {Line[]} lines @param {number} firstLine */
export function remember(el, outer, time, glimpses, firstGlimpse, lines, firstLine) {
  const size = glimpses.length - firstGlimpse >= LEAST_ELEMENTS && sizeWithin(el, outer.sight.clip);
  if (!size) return;
  remembered.set(el, {
    time,
    size,
    setting: settingOf(outer),
    glimpses: glimpses.slice(firstGlimpse),
    lines: lines.slice(firstLine),
  });
}

/** @param {Element} el @param {import("./walk.js").Context} outer @param {number} renewed when it or an ancestor last was */
export function recall(el, outer, renewed) {
  const kept = remembered.get(el);
  if (!kept) return null;
  const current =
    kept.time >= Math.max(renewed, touchedAt(el)) &&
    kept.setting === settingOf(outer) &&
    kept.size === sizeWithin(el, outer.sight.clip) &&
    kept.glimpses.every(({ el, shown, box }) => isShown(el) === shown && (!box || box === boxKey(el)));
  if (!current) remembered.delete(el);
  return current ? kept : null;
}
