// Scrolls a pane that the page moves by itself, in answer to the wheel: by a transform, or by drawing other rows.
// Such a pane has no scroll position, so its movement is measured from where its contents are drawn.
import { childrenOf, closest, pageRoot, parentOf } from "../dom.js";
import { isShown } from "../read/cache.js";
import { isControl } from "../read/roles.js";
import { intersect, isSeen, overlaps, viewportBox } from "../read/visibility.js";
import { renew } from "../watch/mutations.js";
import { nextFrame } from "../watch/settle.js";

/** `sign` is 1 for down or right. @typedef {{sideways: boolean, sign: number}} Way */
/** Where each text or picture lies along the way, from the pane's near edge. @typedef {Map<string, number>} Landmarks */

const NOTCH = 100;
const MOST_NOTCHES = 40;
const MOST_LANDMARKS = 200;
const MOST_ANCESTORS = 10;
/** How long a page is given to react: if it cancelled the event, and if it also has more to show. */
const [TAKEN_MS, LOCKED_MS] = [150, 700];
const LEAST_PANE = 24;

/** A call into a child frame must be answered sooner. */
const wheelDeadline = () => performance.now() + (window === top ? 6000 : 1000);

/** @param {Element} el */
export const clipsContents = (el) =>
  el !== pageRoot() &&
  Math.min(el.clientWidth, el.clientHeight) >= LEAST_PANE &&
  /hidden|clip/.test(getComputedStyle(el).overflow);

/** @param {Element} pane */
const paneBox = (pane) => (pane === pageRoot() ? viewportBox() : pane.getBoundingClientRect());

/** @param {Element} pane @param {Way} way */
export function paneSize(pane, { sideways }) {
  const box = paneBox(pane);
  return sideways ? box.right - box.left : box.bottom - box.top;
}

/** @param {HTMLCanvasElement} canvas */
function drawingOf(canvas) {
  try {
    return canvas.toDataURL();
  } catch {
    return ""; // It shows another site's picture.
  }
}

/** @param {Element} pane @param {Way} way @returns {Landmarks} */
function landmarksOf(pane, { sideways }) {
  const edge = sideways ? "left" : "top";
  const range = document.createRange();
  const origin = paneBox(pane)[edge];
  /** @type {Landmarks} */
  const marks = new Map();
  for (const stack = childrenOf(pane).reverse(); stack.length && marks.size < MOST_LANDMARKS; ) {
    const node = /** @type {Node} */ (stack.pop());
    let key = node instanceof Text ? node.data.trim() : node instanceof HTMLImageElement ? node.src : "";
    if (node instanceof HTMLCanvasElement) key = drawingOf(node);
    else if (node instanceof Element) for (const child of childrenOf(node).reverse()) stack.push(child);
    if (!key || marks.has(key)) continue;
    range.selectNode(node);
    const box = range.getBoundingClientRect();
    if (box.height) marks.set(key, Math.round(box[edge] - origin));
  }
  return marks;
}

/** How far the contents went that way: 0 if they stayed, and null if they were replaced.
 * @param {Landmarks} before @param {Landmarks} after @param {Way} way */
function travelled(before, after, { sign }) {
  const shifts = [...after].flatMap(([key, at]) => (before.has(key) ? [sign * (Number(before.get(key)) - at)] : []));
  const onward = shifts.filter((shift) => shift > 0).sort((a, b) => a - b);
  // Headers and the like stay where they are.
  if (onward.length && onward.length >= shifts.length / 3) return onward[onward.length >> 1];
  return shifts.length < after.size / 2 ? null : 0;
}

/** @param {Landmarks} a @param {Landmarks} b */
const sameLandmarks = (a, b) => a.size === b.size && [...a].every(([key, at]) => b.get(key) === at);

/** Unlike real input, this event cannot go on to scroll what is around the pane. Returns whether the page cancelled it.
 * @param {Element} at @param {Way} way @param {number} delta */
function turnWheel(at, { sideways, sign }, delta) {
  const { left, top, right, bottom } = intersect(paneBox(at), viewportBox());
  const point = { clientX: (left + right) / 2, clientY: (top + bottom) / 2 };
  const axis = sideways ? "X" : "Y";
  // Older libraries read `wheelDelta`, which is 120 for a notch.
  const amounts = { [`delta${axis}`]: sign * delta, [`wheelDelta${axis}`]: -sign * Math.ceil(1.2 * delta) };
  const init = { bubbles: true, cancelable: true, composed: true, view: window, ...point, ...amounts };
  return !at.dispatchEvent(new WheelEvent("wheel", init));
}

export class WheelPane {
  /** @param {Element} pane @param {Element[]} path from where the wheel is turned, outwards @param {Way} way */
  constructor(pane, path, way) {
    this.pane = pane;
    this.path = path;
    this.way = way;
    this.moved = 0;
    /** How far one notch takes it. */
    this.notch = NOTCH;
    /** Whether the last turn moved nothing. */
    this.stalled = false;
    this.taken = false;
  }

  /** The pane that moves when the wheel is turned over `start`, by up to `most` pixels. It has then moved by `moved`.
   * @param {Element} start @param {Element | null} outer where the search ends @param {Way} way @param {number} most
   * @returns {Promise<WheelPane | null>} */
  static async under(start, outer, way, most) {
    /** @type {Element[]} */
    const path = [];
    closest(start, (el) => el === outer || el === document.documentElement || void path.push(el));
    // The wheel changes the value of some controls.
    path.splice(0, path.findLastIndex((el) => isControl(el) && !clipsContents(el) && isFieldSized(el)) + 1);
    const panes = path.filter((el, i) => clipsContents(el) || (i < MOST_ANCESTORS && paneSize(el, way) >= LEAST_PANE));
    if (!panes.length) return null;
    const earlier = panes.map((pane) => landmarksOf(pane, way));
    for (let frames = 0; frames < 2; frames++) await nextFrame();
    const befores = panes.map((pane) => landmarksOf(pane, way));
    const delta = Math.min(most, NOTCH);
    const taken = turnWheel(path[0], way, delta);
    // A ticker or a clock moves with no wheel, so its movement counts only if the page has cancelled the event.
    const counts = panes.map((_, i) => taken || travelled(earlier[i], befores[i], way) === 0);
    const patience = performance.now() + (taken ? TAKEN_MS : 0);
    for (let frames = 0; frames < 2 || performance.now() < patience; frames++) {
      await nextFrame();
      const moves = panes.map((el, i) =>
        el.isConnected && counts[i] ? travelled(befores[i], landmarksOf(el, way), way) : 0,
      );
      // A row that is reused shows other words, but only the pane shifts them. It also cuts them off.
      const fits = [...panes.keys()].filter((i) => moves[i] !== 0);
      const shifted = fits.filter((i) => moves[i]);
      const best = (shifted.length ? shifted : fits).find((i) => clipsContents(panes[i])) ?? shifted[0] ?? fits[0];
      if (best === undefined) continue;
      const found = new WheelPane(panes[best], path, way);
      found.taken = taken;
      found.moved = travelled(befores[best], await found.atRest(), way) || delta;
      if (delta === NOTCH) found.notch = found.moved;
      return found;
    }
    // A pane that goes row by row ignores less than a notch.
    if (most < NOTCH) return WheelPane.under(start, outer, way, NOTCH);
    const pane = panes.find(clipsContents) ?? panes[0];
    return taken ? Object.assign(new WheelPane(pane, path, way), { taken, stalled: true }) : null;
  }

  /** Where the contents are, once they have stopped gliding. */
  async atRest() {
    const deadline = performance.now() + (window === top ? 1500 : 400);
    let marks = landmarksOf(this.pane, this.way);
    for (let still = 0; still < 2 && performance.now() < deadline; ) {
      await nextFrame();
      const now = landmarksOf(this.pane, this.way);
      still = sameLandmarks(marks, now) ? still + 1 : 0;
      marks = now;
    }
    renew(this.pane);
    return marks;
  }

  /** Turns the wheel, and returns how far that went. @param {number[]} deltas @param {Way} way */
  async turn(deltas, way = this.way, patience = this.taken ? TAKEN_MS : 0) {
    const before = landmarksOf(this.pane, way);
    const began = performance.now();
    // Each event may replace the row that it was sent to.
    for (const delta of deltas) turnWheel(this.path.find((el) => el.isConnected) ?? pageRoot(), way, delta);
    let distance;
    do distance = travelled(before, await this.atRest(), way);
    while (distance === 0 && performance.now() < began + patience);
    return distance;
  }

  /** Goes on until it has moved `distance` in all, or stops. @param {number} distance */
  async advance(distance) {
    const deadline = wheelDeadline();
    while (!this.stalled && distance - this.moved >= 2 && performance.now() < deadline) {
      const notches = (distance - this.moved) / this.notch;
      const count = Math.min(Math.ceil(notches), MOST_NOTCHES);
      const deltas = Array(count).fill(NOTCH * Math.min(notches / count, 1e5));
      const went = await this.turn(deltas);
      this.stalled = went === 0;
      this.moved += went ?? (distance < Infinity ? distance - this.moved : paneSize(this.pane, this.way));
      if (notches < 1) return; // The rest is rounding.
    }
  }

  /** WebGL, and a canvas that shows another site's picture, read as blank whatever they draw. */
  isUnreadable() {
    return [...this.pane.querySelectorAll("canvas")].some((canvas) => {
      const blank = Object.assign(document.createElement("canvas"), { width: canvas.width, height: canvas.height });
      return ["", drawingOf(blank)].includes(drawingOf(canvas));
    });
  }

  /** Whether the wheel takes it no further. Only trying shows that, so it is turned on by as little as moves it, and back. */
  async isAtEnd() {
    const { way } = this;
    const before = landmarksOf(this.pane, way);
    const hasMore = [...before.values()].some((at) => (way.sign > 0 ? at > paneSize(this.pane, way) : at < -NOTCH));
    if (hasMore && !this.stalled) return false;
    for (const delta of [2, NOTCH]) {
      // Slides take no input for a while after each turn.
      if (hasMore && delta === NOTCH && window === top) await new Promise((done) => setTimeout(done, LOCKED_MS));
      if ((await this.turn([delta], way, delta === NOTCH && this.taken ? TAKEN_MS : 0)) === 0) continue;
      await this.turn([delta], { ...way, sign: -way.sign });
      // The way back is longer if the end cut the way there short.
      const lost = travelled(landmarksOf(this.pane, way), before, way);
      if (lost) await this.turn([(NOTCH * lost) / this.notch]);
      return false;
    }
    return true;
  }
}

/** @param {Element} el */
const isFieldSized = (el) => el.clientHeight < 4 * LEAST_PANE;

/** Turns the wheel until `target` is in view, if a pane cuts it off. @param {Element} target */
export async function wheelIntoView(target) {
  // A control may show only while the pointer is over its row.
  const el = closest(target, isShown) ?? target;
  const cutsOff = (/** @type {Element} */ pane) => !overlaps(el.getBoundingClientRect(), paneBox(pane));
  const pane = closest(parentOf(el), (at) => (clipsContents(at) || at === pageRoot()) && cutsOff(at));
  if (!pane || isSeen(el)) return;
  for (const sideways of [false, true]) {
    const [from, to] = /** @type {["left", "right"]} */ (sideways ? ["left", "right"] : ["top", "bottom"]);
    const [box, view] = [el.getBoundingClientRect(), paneBox(pane)];
    if (!el.isConnected || (box[to] > view[from] + 1 && box[from] < view[to] - 1)) continue;
    const offset = (box[from] + box[to] - view[from] - view[to]) / 2;
    const wheel = await WheelPane.under(el, null, { sideways, sign: Math.sign(offset) }, Math.abs(offset));
    await wheel?.advance(Math.abs(offset));
  }
}
