// Scrolls the page, or the pane that scrolls instead of the page.
import { append, closest, elementAt, pageRoot, within } from "../dom.js";
import { refMark } from "../read/lines.js";
import { intersect, viewportBox } from "../read/visibility.js";
import { describe, refFor } from "../refs/refs.js";
import { nextFrame } from "../watch/settle.js";
import { WheelPane, clipsContents, paneSize } from "./wheel.js";

/** @typedef {import("./wheel.js").Way} Way */

/** Less than a window, so that the reader keeps their place. */
const STEP = 0.85;
const MARGINS = 40;
/** Where panes are looked for, as shares of the window, and on how many the wheel is tried. */
const SPOTS = [0.5, 0.35, 0.65, 0.2, 0.8, 0.12, 0.95, 0.05];
const MOST_TRIED = 4;

/** @param {Element} el @param {boolean} sideways @param {boolean} named by the caller, who may know of a custom scrollbar */
export function canScroll(el, sideways, named) {
  if (spareOf(el, sideways) < 2) return false;
  const overflowOf = (/** @type {Element} */ box) => getComputedStyle(box)[sideways ? "overflowX" : "overflowY"];
  if (el === document.scrollingElement)
    return ![document.documentElement, document.body].some((box) => box && /hidden|clip/.test(overflowOf(box)));
  if (el === document.body && overflowOf(document.documentElement) === "visible") return false;
  return /auto|scroll/.test(overflowOf(el)) || (named && overflowOf(el) === "hidden");
}

const scrollingPage = () => document.scrollingElement ?? document.documentElement;

/** @param {Element} pane @param {boolean} sideways */
const spareOf = (pane, sideways) =>
  sideways ? pane.scrollWidth - pane.clientWidth : pane.scrollHeight - pane.clientHeight;

/** Where a person would put the pointer to scroll, best first. @param {boolean} sideways @returns {Element[]} */
function startsInWindow(sideways) {
  const page = scrollingPage();
  const modal = document.querySelector("dialog:modal,[aria-modal=true]");
  // A margin around an app lets the page scroll a little, too.
  if (canScroll(page, sideways, false) && spareOf(page, sideways) > MARGINS && !modal?.checkVisibility()) return [page];
  /** The points that lie on each pane. @type {Map<Element, Element[]>} */
  const hits = new Map();
  for (const [x, y] of SPOTS.flatMap((x) => SPOTS.map((y) => [x, y]))) {
    const hit = elementAt(x * innerWidth, y * innerHeight);
    if (!hit || hit === document.documentElement) continue;
    const native = closest(hit, (el) => el !== page && canScroll(el, sideways, false));
    append(hits, native ?? closest(hit, clipsContents) ?? pageRoot(), native ?? hit);
  }
  const rank = (/** @type {[Element, Element[]]} */ [pane, points]) => (pane === pageRoot() ? 0 : points.length);
  const ranked = [...hits].sort((a, b) => rank(b) - rank(a));
  const starts = ranked.map(([, points]) => points.find((el) => el !== pageRoot()) ?? points[0]);
  return starts.filter((el, i) => i < MOST_TRIED || canScroll(el, sideways, false));
}

/** The pane to scroll. One that takes the wheel shows that only by moving, so it has begun to.
 * @param {Element | null} target @param {Way} way @param {number} distance @returns {Promise<Element | WheelPane>} */
async function paneFor(target, way, distance) {
  const page = scrollingPage();
  const scrolls = (/** @type {Element} */ el) => canScroll(el, way.sideways, false);
  const isPage = target === pageRoot() && scrolls(page);
  /** @type {WheelPane | null} */
  let stalled = null;
  for (const start of target ? [isPage ? page : target] : startsInWindow(way.sideways)) {
    if (scrolls(start)) return stalled ?? start;
    const native = closest(start, scrolls);
    const offset = native && offsetOf(native, way.sideways);
    const wheel = await WheelPane.under(target ? middleOf(target) : start, native, way, distance);
    if (wheel?.moved) return wheel;
    // A smooth-scrolling library takes the wheel for a pane that scrolls natively.
    if (native && offsetOf(native, way.sideways) !== offset) return native;
    if (wheel && (clipsContents(wheel.pane) || !native)) stalled ??= wheel;
  }
  if (stalled || !target) return stalled ?? page;
  const around = closest(target, (el) => canScroll(el, way.sideways, el === target));
  return around ?? [...target.querySelectorAll("*")].find(scrolls) ?? page;
}

/** What the pointer meets in the middle of `el`, which may be the part that listens for the wheel. @param {Element} el */
function middleOf(el) {
  const { left, top, right, bottom } = intersect(el.getBoundingClientRect(), viewportBox());
  const hit = elementAt((left + right) / 2, (top + bottom) / 2);
  return hit && within(hit, el) ? hit : el;
}

/** @param {Element} pane @param {boolean} sideways */
const offsetOf = (pane, sideways) => Math.round(sideways ? pane.scrollLeft : pane.scrollTop);

/** Whether the pane starts at its right or bottom edge, and counts down from 0. @param {Element} pane @param {boolean} sideways */
function isReversed(pane, sideways) {
  if (offsetOf(pane, sideways)) return offsetOf(pane, sideways) < 0;
  const isPage = pane === scrollingPage();
  const { direction, display, flexDirection, writingMode } = getComputedStyle(isPage ? pageRoot() : pane);
  const flow = !isPage && display.includes("flex") ? flexDirection : "";
  if (!sideways) return flow === "column-reverse";
  return writingMode.endsWith("-rl") || (direction === "rtl") !== (flow === "row-reverse");
}

/** @type {{pane: Element | WheelPane, way: Way, from: number, spare: number, atEnd?: boolean} | null} */
let lastScroll = null;

/** Returns whether the pane takes the wheel, and so needs `findScrollEnd`.
 * @param {Element | null} target @param {string} direction @param {number | null} pixels */
export async function scrollPane(target, direction, pixels) {
  const way = { sideways: /left|right/.test(direction), sign: /down|right|bottom/.test(direction) ? 1 : -1 };
  const wanted = /top|bottom/.test(direction) ? Infinity : pixels;
  const pane = await paneFor(target, way, wanted ?? Infinity);
  if (pane instanceof WheelPane) {
    lastScroll = { pane, way, from: 0, spare: 0 };
    await pane.advance(wanted ?? paneSize(pane.pane, way) * STEP);
    return true;
  }
  const [from, spare] = [offsetOf(pane, way.sideways), spareOf(pane, way.sideways)];
  lastScroll = { pane, way, from, spare };
  const size = way.sideways ? pane.clientWidth : pane.clientHeight;
  // A pane that snaps goes back to where it was after a short step.
  for (const distance of [wanted ?? Math.round(size * STEP), size]) {
    const step = way.sign * Math.min(distance, spare + size);
    pane.scrollBy({ [way.sideways ? "left" : "top"]: step, behavior: "instant" });
    if (offsetOf(pane, way.sideways) !== from) break;
  }
  await nextFrame();
  return false;
}

/** For once the page has loaded what the scroll asked for. */
export async function findScrollEnd() {
  if (lastScroll?.pane instanceof WheelPane) lastScroll.atEnd = await lastScroll.pane.isAtEnd();
}

/** @param {Element} pane */
const inPane = (pane) =>
  pane === scrollingPage() || pane === pageRoot() ? "" : `in scrollable ${refMark(refFor(describe(pane)))}`;

/** `atEnd` is null if the pane is a drawing that shows no movement. */
export function scrollResult() {
  if (!lastScroll) return null;
  const { pane, way, from, spare, atEnd } = lastScroll;
  if (pane instanceof WheelPane) {
    const unknown = !pane.moved && pane.isUnreadable();
    return { moved: Math.round(pane.moved), position: inPane(pane.pane), atEnd: unknown ? null : atEnd };
  }
  const [at, most] = [offsetOf(pane, way.sideways), spareOf(pane, way.sideways)];
  const place = isReversed(pane, way.sideways) ? most + at : at;
  return {
    moved: Math.abs(at - from),
    position: `${place} of ${most} px ${inPane(pane)}`.trim(),
    atEnd: (at === from && most === spare) || (way.sign > 0 ? place >= most - 1 : place <= 1),
  };
}

export function windowMetrics() {
  const { scrollWidth, scrollHeight } = scrollingPage();
  const [width, height] = [innerWidth, innerHeight];
  const page = { pageWidth: Math.max(scrollWidth, 1), pageHeight: Math.max(scrollHeight, height) };
  return { x: scrollX, y: scrollY, width, height, ratio: devicePixelRatio, ...page };
}
