// Remembers the lines of blocks that have not changed, so that a step walks only what it touched.
// Styles can change with no mutation, so a block is trusted only while its parts are shown and sized as before,
// its controls read as before, and the pointer and the focus have not moved in it.
import { closest, focused } from "../dom.js";
import { touchedAt } from "../watch/mutations.js";
import { stateOf } from "./controls.js";
import { labelsOf } from "./names.js";
import { hovered } from "./pointer.js";

/** @typedef {import("./lines.js").Line} Line */
/** @typedef {import("./lines.js").Part} Part */
/** How an element looked. `box` is kept for those that can slide or fold without resizing their parent.
 * @typedef {{el: Element, shown: boolean, box: string}} Glimpse */
/** Which of the hovered and the focused element lie in a block. @typedef {(Element | null)[]} Attention */
/** @typedef {{glimpses: Glimpse[], lines: Line[], live: Part[]}} Contents */

/** Smaller blocks are walked as quickly as they are checked. */
export const LEAST_ELEMENTS = 4;
const SHOWN = { opacityProperty: true, visibilityProperty: true };
/** @type {WeakMap<Element, {time: number, setting: string, size: string, attention: Attention} & Contents>} */
const remembered = new WeakMap();

/** For one walk. @returns {(block: Element) => Attention} */
export function attentionNow() {
  const leaves = [hovered(), focused()];
  const paths = leaves.map((leaf) => {
    const path = new Set();
    closest(leaf, (el) => void path.add(el));
    return path;
  });
  return (block) => leaves.map((leaf, i) => (paths[i].has(block) ? leaf : null));
}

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

/** @param {Element} el @param {import("./walk.js").Context} outer @param {number} time @param {Attention} attention
 * @param {Contents} contents */
export function remember(el, outer, time, attention, contents) {
  const size = sizeWithin(el, outer.sight.clip);
  if (size) remembered.set(el, { time, size, setting: settingOf(outer), attention, ...contents });
}

/** @param {Part} part */
function readsAsBefore({ node, role = "", text, state }) {
  const el = /** @type {Element} */ (node);
  return stateOf(el, role, text) === state && !labelsOf(el).length;
}

/** @param {Element} el @param {import("./walk.js").Context} outer @param {number} renewed when it or an ancestor last was
 * @param {(block: Element) => Attention} attentionIn */
export function recall(el, outer, renewed, attentionIn) {
  const kept = remembered.get(el);
  if (!kept) return null;
  const current =
    kept.time >= Math.max(renewed, touchedAt(el)) &&
    kept.setting === settingOf(outer) &&
    attentionIn(el).every((leaf, i) => leaf === kept.attention[i]) &&
    kept.size === sizeWithin(el, outer.sight.clip) &&
    kept.live.every(readsAsBefore) &&
    kept.glimpses.every(({ el, shown, box }) => isShown(el) === shown && (!box || box === boxKey(el)));
  if (!current) remembered.delete(el);
  return current ? kept : null;
}
