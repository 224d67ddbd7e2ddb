// Caches the lines of blocks that have not changed, so that a step walks only the changed blocks.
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
 * @typedef {{el: Element, shown: boolean, box: string}} Appearance */
/** Which of the hovered and the focused element lie in a block. @typedef {(Element | null)[]} HoverFocus */
/** @typedef {{appearances: Appearance[], lines: Line[], live: Part[]}} Contents */

/** Smaller blocks are walked as quickly as they are checked. */
export const LEAST_ELEMENTS = 4;
const SHOWN = { opacityProperty: true, visibilityProperty: true };
/** @type {WeakMap<Element, {time: number, contextKey: string, size: string, hoverFocus: HoverFocus} & Contents>} */
const blockCache = new WeakMap();

/** Returns a lookup that is valid for one walk. @returns {(block: Element) => HoverFocus} */
export function hoverFocusLookup() {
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

/** @param {Element} el @param {boolean} shown @param {boolean} loose @returns {Appearance} */
export const appearanceOf = (el, shown, loose) => ({ el, shown, box: loose ? boxKey(el) : "" });

/** The size of `el`, or "" if it is clipped. @param {Element} el @param {import("./visibility.js").Box} clip */
function sizeWithin(el, clip) {
  const { left, top, right, bottom, width, height } = el.getBoundingClientRect();
  return left >= clip.left && top >= clip.top && right <= clip.right && bottom <= clip.bottom
    ? `${width},${height}`
    : "";
}

/** @param {import("./walk.js").Context} context */
const contextKeyOf = ({ depth, zone, mute, kind, visibility, type }) =>
  `${depth}${zone}${mute}${kind}${visibility.visible}${type.edit}${type.shift}`;

/** @param {Element} el @param {import("./walk.js").Context} outer @param {number} time @param {HoverFocus} hoverFocus
 * @param {Contents} contents */
export function cacheBlock(el, outer, time, hoverFocus, contents) {
  const size = sizeWithin(el, outer.visibility.clip);
  if (size) blockCache.set(el, { time, size, contextKey: contextKeyOf(outer), hoverFocus, ...contents });
}

/** @param {Part} part */
function readsAsBefore({ node, role = "", text, state }) {
  const el = /** @type {Element} */ (node);
  return stateOf(el, role, text) === state && !labelsOf(el).length;
}

/** @param {Element} el @param {import("./walk.js").Context} outer @param {number} renewed its or an ancestor's `renewedAt`
 * @param {(block: Element) => HoverFocus} hoverFocusIn */
export function cachedBlock(el, outer, renewed, hoverFocusIn) {
  const kept = blockCache.get(el);
  if (!kept) return null;
  const current =
    kept.time >= Math.max(renewed, touchedAt(el)) &&
    kept.contextKey === contextKeyOf(outer) &&
    hoverFocusIn(el).every((leaf, i) => leaf === kept.hoverFocus[i]) &&
    kept.size === sizeWithin(el, outer.visibility.clip) &&
    kept.live.every(readsAsBefore) &&
    kept.appearances.every(({ el, shown, box }) => isShown(el) === shown && (!box || box === boxKey(el)));
  if (!current) blockCache.delete(el);
  return current ? kept : null;
}
