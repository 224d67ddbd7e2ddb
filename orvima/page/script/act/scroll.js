// Scrolls the page, or the pane that scrolls instead of the page.
import { closest, elementAt } from "../dom.js";
import { refMark } from "../read/lines.js";
import { describe, refFor } from "../refs/refs.js";
import { nextFrame } from "../watch/settle.js";

/** Less than a window, so that the reader keeps their place. */
const STEP = 0.85;

/** @param {Element} el @param {boolean} sideways @param {boolean} named by the caller, who may know of a custom scrollbar */
export function canScroll(el, sideways, named) {
  const spare = sideways ? el.scrollWidth - el.clientWidth : el.scrollHeight - el.clientHeight;
  if (spare < 2) return false;
  const overflowOf = (/** @type {Element} */ box) => getComputedStyle(box)[sideways ? "overflowX" : "overflowY"];
  if (el === document.scrollingElement)
    return ![document.documentElement, document.body].some((box) => box && /hidden|clip/.test(overflowOf(box)));
  if (el === document.body && overflowOf(document.documentElement) === "visible") return false;
  return /auto|scroll/.test(overflowOf(el)) || (named && overflowOf(el) === "hidden");
}

/** @param {Element | null} target @param {boolean} sideways */
function paneFor(target, sideways) {
  const page = document.scrollingElement ?? document.documentElement;
  const around = (/** @type {Element | null} */ el) => closest(el, (at) => canScroll(at, sideways, at === target));
  if (target)
    return around(target) ?? [...target.querySelectorAll("*")].find((el) => canScroll(el, sideways, false)) ?? page;
  const modal = document.querySelector("dialog:modal,[aria-modal=true]");
  if (canScroll(page, sideways, false) && !modal?.checkVisibility()) return page;
  const spots = [0.5, 0.25, 0.75, 0.05].flatMap((x) =>
    [0.5, 0.25, 0.75, 0.1].map((y) => elementAt(x * innerWidth, y * innerHeight)),
  );
  const panes = spots.flatMap((el) => around(el) ?? []).filter((pane) => pane !== page);
  return panes.sort((a, b) => b.clientWidth * b.clientHeight - a.clientWidth * a.clientHeight)[0] ?? page;
}

/** @type {{pane: Element, sideways: boolean, from: number, forward: boolean} | null} */
let lastScroll = null;

/** @param {Element | null} target @param {string} direction @param {number | null} pixels */
export async function scrollPane(target, direction, pixels) {
  const sideways = direction === "left" || direction === "right";
  const pane = paneFor(target, sideways);
  const forward = /down|right|bottom/.test(direction);
  const size = sideways ? pane.clientWidth : pane.clientHeight;
  const distance = /top|bottom/.test(direction) ? pane.scrollHeight : (pixels ?? Math.round(size * STEP));
  lastScroll = { pane, sideways, forward, from: sideways ? pane.scrollLeft : pane.scrollTop };
  pane.scrollBy({ [sideways ? "left" : "top"]: forward ? distance : -distance, behavior: "instant" });
  await nextFrame();
}

export function scrollResult() {
  if (!lastScroll) return null;
  const { pane, sideways, from, forward } = lastScroll;
  const at = Math.round(sideways ? pane.scrollLeft : pane.scrollTop);
  const most = sideways ? pane.scrollWidth - pane.clientWidth : pane.scrollHeight - pane.clientHeight;
  const moved = Math.abs(at - Math.round(from));
  const pageItself = pane === document.scrollingElement;
  return {
    moved,
    position: `${Math.abs(at)} of ${most} px${pageItself ? "" : ` in scrollable ${refMark(refFor(describe(pane)))}`}`,
    atEnd: !moved || (forward ? at >= most - 1 : at === 0),
  };
}

export function windowMetrics() {
  const { scrollWidth, scrollHeight } = document.scrollingElement ?? document.documentElement;
  const [width, height] = [innerWidth, innerHeight];
  const page = { pageWidth: Math.max(scrollWidth, 1), pageHeight: Math.max(scrollHeight, height) };
  return { x: scrollX, y: scrollY, width, height, ratio: devicePixelRatio, ...page };
}
