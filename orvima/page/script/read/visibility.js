// Decides what a person can see. A `Visibility` is the clip and background that an element inherits.
import { nativeProp, parentOf } from "../dom.js";
import { isShown } from "./cache.js";

/** @typedef {{left: number, top: number, right: number, bottom: number}} Box */
/** @typedef {{clip: Box, clipper: Element | null, visible: boolean, backdrop: string, scrolls: boolean,
 *   loose: boolean}} Visibility */

const FAR = 1e8;
const textRange = document.createRange();

/** Everything that scrolling `el` can bring into view. @param {Element | null} el @param {Box} box @param {boolean} rtl */
function scrollArea(el, box, rtl) {
  const [x, y] = el ? [el.scrollLeft, el.scrollTop] : [scrollX, scrollY];
  // A reversed pane, such as a chat, scrolls upwards from its start.
  const top = el ? box.top - el.scrollHeight : -y;
  return rtl
    ? { left: -FAR, top, right: box.right - x, bottom: FAR }
    : { left: box.left - x, top, right: FAR, bottom: FAR };
}

export const viewportBox = () => ({ left: 0, top: 0, right: innerWidth, bottom: innerHeight });

/** @returns {Visibility} */
function pageVisibility() {
  const style = getComputedStyle(document.body ?? document.documentElement);
  const backdrop = style.colorScheme === "normal" ? "rgb(255, 255, 255)" : "";
  const clip = scrollArea(null, viewportBox(), style.direction === "rtl");
  return { clip, clipper: null, visible: true, backdrop, scrolls: false, loose: false };
}

/** @param {Box} a @param {Box} b @returns {Box} */
export function intersect(a, b) {
  return {
    left: Math.max(a.left, b.left),
    top: Math.max(a.top, b.top),
    right: Math.min(a.right, b.right),
    bottom: Math.min(a.bottom, b.bottom),
  };
}

/** @param {Box} a @param {Box} b @param {number} least */
export function overlaps(a, b, least = 2) {
  const { left, top, right, bottom } = intersect(a, b);
  return right - left >= least && bottom - top >= least;
}

/** Native inputs are often made transparent and laid over a drawing of themselves. So is a picker's search box, once
 * it shows a choice. @param {Element} el */
const mayBeTransparent = (el) =>
  el instanceof HTMLSelectElement ||
  (el instanceof HTMLInputElement && (/^(checkbox|radio|file|range)$/.test(el.type) || el.role === "combobox"));

/** The visibility inside `el`, or null if nothing in it can be seen.
 * @param {Visibility} outer @param {Element} el @param {CSSStyleDeclaration} style @param {string} display
 * @param {boolean} shown @returns {Visibility | null} */
export function descend(outer, el, style, display, shown = isShown(el)) {
  if (display === "none") return null;
  if (display === "contents") return outer;
  let { clip, clipper, backdrop } = outer;
  let visible = true;
  let scrolls = false;
  if (!shown) {
    if (!el.checkVisibility() || (Number(style.opacity) === 0 && !mayBeTransparent(el))) return null;
    visible = style.visibility === "visible";
  }
  const { position, overflow } = style;
  if (/^(inset\((50|100)%\)|circle\(0(px|%))/.test(style.clipPath) || style.filter.includes("opacity(0)")) return null;
  if (position !== "static") {
    backdrop = ""; // It may be drawn over anything.
    if (position !== "relative" && position !== "sticky") {
      if (/^rect\((0|1)px,? (0|1)px,? (0|1)px/.test(style.clip)) return null;
      const anchor = el instanceof HTMLElement ? el.offsetParent : null;
      if (position === "fixed" && !anchor) [clip, clipper] = [viewportBox(), null];
      else if (clipper && !clipper.contains(anchor)) [clip, clipper] = [pageVisibility().clip, null];
    }
  }
  if (overflow !== "visible" && display !== "inline" && el !== document.body && el !== document.documentElement) {
    const box = el.getBoundingClientRect();
    scrolls =
      /auto|scroll/.test(overflow) && (el.scrollHeight > el.clientHeight + 1 || el.scrollWidth > el.clientWidth + 1);
    const [across, down = across] = overflow.split(" ");
    const cut = {
      left: across === "visible" ? -FAR : box.left,
      right: across === "visible" ? FAR : box.right,
      top: down === "visible" ? -FAR : box.top,
      bottom: down === "visible" ? FAR : box.bottom,
    };
    clip = scrolls && overlaps(box, clip) ? scrollArea(el, box, style.direction === "rtl") : intersect(clip, cut);
    clipper = el;
  }
  const colour = style.backgroundColor;
  if (colour !== "rgba(0, 0, 0, 0)") backdrop = colour.startsWith("rgb(") ? colour : "";
  const loose = clipper === el || position === "absolute" || position === "fixed";
  return { clip, clipper, visible, backdrop, scrolls, loose };
}

/** The visibility that `el` inherits from its ancestors. @param {Element} el @returns {Visibility | null} */
export function inheritedVisibility(el) {
  const parent = parentOf(el);
  return parent ? visibilityInside(parent) : pageVisibility();
}

/** @param {Element} el @returns {Visibility | null} */
function visibilityInside(el) {
  const outer = inheritedVisibility(el);
  const style = getComputedStyle(el);
  return outer && descend(outer, el, style, style.display);
}

/** @param {string} a @param {string} b */
function sameColour(a, b) {
  if (!b || !a.startsWith("rgb(")) return false;
  const [one, two] = [a, b].map((colour) => colour.slice(4, -1).split(",").map(Number));
  return one.every((channel, i) => Math.abs(channel - two[i]) < 6);
}

/** Whether a picture or a positioned layer may lie between `el` and its plain backdrop. @param {Element} el */
function overPicture(el) {
  for (let at = /** @type {Element | null} */ (el); at; at = parentOf(at)) {
    const style = getComputedStyle(at);
    if (style.backgroundImage !== "none" || style.textShadow !== "none") return true;
    if (["::before", "::after"].some((part) => at && getComputedStyle(at, part).position === "absolute")) return true;
    if (style.backgroundColor.startsWith("rgb(")) break;
  }
  return false;
}

/** @param {Text} node @param {Element} parent @param {CSSStyleDeclaration} style @param {Visibility} visibility */
export function textSeen(node, parent, style, visibility) {
  if (!visibility.visible) return false;
  textRange.selectNodeContents(node);
  const box = textRange.getBoundingClientRect();
  if (box.height < 4 || !overlaps(box, visibility.clip, box.width < 4 ? 0.5 : 2)) return false;
  if (parent instanceof SVGElement) return true;
  if (style.contentVisibility === "hidden") return false;
  const colour = style.color;
  const blank = /^rgba\(.*, 0(\.0[0-4]\d*)?\)$/.test(colour) || sameColour(colour, visibility.backdrop);
  return !blank || overPicture(parent);
}

/** @param {Element} el @param {Visibility} inside @param {Visibility} around @returns {boolean} */
export function boxSeen(el, inside, around) {
  if (!inside.visible) return false;
  const clip = inside.clipper === el ? around.clip : inside.clip;
  if (overlaps(el.getBoundingClientRect(), clip)) return true;
  // A link around floated content has no box of its own.
  return (
    inside.clipper !== el &&
    [...nativeProp(el, "children")].some((child) => overlaps(child.getBoundingClientRect(), clip))
  );
}

/** The image that an area of an image map lies on. @param {Element} el */
export function pictureOf(el) {
  const name = el instanceof HTMLAreaElement && el.closest("map")?.name;
  return name ? [...document.images].find((image) => image.useMap === `#${name}`) : undefined;
}

/** @param {Element} el @returns {boolean} */
export function isSeen(el) {
  const picture = pictureOf(el);
  if (picture) return isSeen(picture);
  const around = el.isConnected ? inheritedVisibility(el) : null;
  const style = getComputedStyle(el);
  const inside = around && descend(around, el, style, style.display);
  return Boolean(around && inside && boxSeen(el, inside, around));
}
