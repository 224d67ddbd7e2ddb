// Finds a point where the pointer really reaches an element, or says why there is none.
import { Refusal, closest, elementAt, focused, nativeProp, is, pageRoot, parentOf, queryAll, within } from "../dom.js";
import { isDisabled } from "../read/controls.js";
import { labelsOf } from "../read/names.js";
import { listening } from "../read/probe.js";
import { isControl, roleOf } from "../read/roles.js";
import { intersect, isSeen, overlaps, pictureOf, viewportBox } from "../read/visibility.js";
import { knownRef } from "../refs/refs.js";
import { knownRoots } from "../watch/mutations.js";
import { movedBy, nextFrame, runningAnimations, timeLeft } from "../watch/settle.js";
import { frameElements, frameKey, labelOf, resolveRef } from "../watch/view.js";

/** @typedef {{x: number, y: number}} Point */
/** @typedef {{enabled: boolean, typing: boolean}} Needs */

/** How long to wait for an element to be uncovered, enabled and still. */
const AIM_TIMEOUT_MS = 600;
const FRACTIONS = [0.5, 0.3, 0.7, 0.1, 0.9];

/** Whether input on `hit` goes to `el`, and not to another control inside it.
 * @param {Element | null} hit @param {Element} el @param {boolean} wrapped whether the one control that `el` wraps will do */
export function reaches(hit, el, wrapped = true) {
  const labels = labelsOf(el);
  const mine = (/** @type {Element} */ at) => at === el || labels.some((label) => label === at);
  // If possible, avoid children with their own click handler, such as a star on a card.
  const clickable = (/** @type {Element} */ at) => !wrapped && (listening.has(at) || knownRef(at) !== undefined);
  const receiver = closest(hit, (at) => mine(at) || isControl(at) || clickable(at));
  if (!receiver || mine(receiver)) return receiver !== null;
  const wraps =
    wrapped &&
    within(receiver, el) &&
    (roleOf(el) === "combobox" ||
      el instanceof HTMLLabelElement ||
      el.shadowRoot !== null ||
      el.textContent.trim() === receiver.textContent.trim());
  return wraps && queryAll("*", el).filter((each) => isControl(each)).length <= (roleOf(el) === "combobox" ? 3 : 1);
}

/** @param {HTMLAreaElement} area @returns {import("../read/visibility.js").Box[]} */
function areaBox(area) {
  const picture = pictureOf(area)?.getBoundingClientRect();
  const numbers = area.coords.split(/[\s,]+/).map(Number);
  if (!picture || numbers.length < 3) return picture ? [picture] : [];
  const [x, y, radius] = numbers;
  const corners = numbers.length === 3 ? [x - radius, y - radius, x + radius, y + radius] : numbers;
  const [xs, ys] = [picture.left, picture.top].map((origin, axis) =>
    corners.filter((_, i) => i % 2 === axis).map((n) => n + origin),
  );
  return [{ left: Math.min(...xs), right: Math.max(...xs), top: Math.min(...ys), bottom: Math.max(...ys) }];
}

/** @param {Element} el @returns {Generator<Point>} */
function* pointsOn(el) {
  const boxes =
    el instanceof HTMLAreaElement
      ? areaBox(el)
      : [el, ...nativeProp(el, "children")].slice(0, 6).flatMap((each) => [...each.getClientRects()].slice(0, 6));
  const seen = boxes.filter((box) => overlaps(box, viewportBox(), 1)).map((box) => intersect(box, viewportBox()));
  for (const down of FRACTIONS) {
    for (const across of FRACTIONS) {
      for (const { left, top, right, bottom } of seen)
        yield { x: left + (right - left) * across, y: top + (bottom - top) * down };
    }
  }
  // An SVG line or ring can be hit only on its stroke.
  for (const share of el instanceof SVGGeometryElement ? FRACTIONS : []) {
    const shape = /** @type {SVGGeometryElement} */ (el);
    const { x, y } = shape
      .getPointAtLength(shape.getTotalLength() * share)
      .matrixTransform(shape.getScreenCTM() ?? undefined);
    yield { x, y };
  }
}

/** @param {Element | null} hit @param {Element} covered */
function coverLabel(hit, covered) {
  if (!hit) return "nothing that takes input";
  const layer = closest(
    hit,
    (el) => is(el, "dialog,[role=dialog]") || /fixed|absolute|sticky/.test(getComputedStyle(el).position),
  );
  const modal = knownRoots()
    .flatMap((root) => [...root.querySelectorAll("dialog:modal,[aria-modal=true]")])
    .findLast(isSeen);
  return labelOf(
    (modal && !within(covered, modal) ? modal : null) ?? closest(hit, (el) => isControl(el)) ?? layer ?? hit,
  );
}

/** @param {Element} el @param {Element[]} surfaces @param {(hit: Element | null) => boolean} accept */
function hitTest(el, surfaces, accept) {
  /** @type {Element | null | undefined} */
  let cover;
  for (const surface of surfaces) {
    for (const point of pointsOn(surface)) {
      const hit = elementAt(point.x, point.y);
      if (accept(hit)) return { point, cover };
      if (cover === undefined || (cover && within(el, cover))) cover = hit;
    }
  }
  return { point: null, cover };
}

/** A calendar or a list of suggestions stays open while its field has the focus. @param {Element | null} cover */
function coverAdvice(cover) {
  const field = focused();
  const popup = closest(cover, (at) => getComputedStyle(at).position === "absolute");
  const isOfField = popup && field && is(field, "input,iframe") && !within(field, popup) && popup.clientWidth < 500;
  return `Nothing was sent; deal with that first.${isOfField ? " If the last field opened it, press Tab." : ""}`;
}

/** @param {Element} el @param {Needs} needs @param {boolean} lastTry */
function tryAim(el, { enabled, typing }, lastTry) {
  const surfaces = [el, ...labelsOf(el)].filter(isSeen);
  const moving = (/** @type {Animation} */ animation) => {
    const target = movedBy(animation);
    return target && within(el, target) && timeLeft(animation) < Infinity;
  };
  if (!lastTry && !typing && runningAnimations().some(moving)) throw new Refusal("timeout", "It is moving.", true);
  if (!surfaces.length)
    throw new Refusal("hidden", `${labelOf(el)} is not visible. Open or hover over what holds it first.`, true);
  if (enabled && isDisabled(el))
    throw new Refusal("disabled", `${labelOf(el)} is disabled. Do what the page requires first.`, true);
  // A floating label or an icon lies over its own field, and stops no typing.
  const wrapper = typing ? parentOf(el) : null;
  const accept = (/** @type {Element | null} */ hit) =>
    (enabled ? reaches(hit, el) : within(hit, el) || reaches(hit, el)) ||
    Boolean(
      wrapper && hit && wrapper !== pageRoot() && within(hit, wrapper) && hit.clientHeight <= 2 * el.clientHeight,
    );
  const search = () => {
    const direct = hitTest(el, surfaces, (hit) => reaches(hit, el, false));
    return direct.point ? direct : hitTest(el, surfaces, accept);
  };
  let { point, cover } = search();
  if (point) return { ...point, scrolled: false };
  for (const block of /** @type {const} */ (["center", "start", "end"])) {
    (pictureOf(el) ?? surfaces[0]).scrollIntoView({
      block,
      inline: block === "center" ? "nearest" : "center",
      behavior: "instant",
    });
    ({ point, cover } = search());
    if (point) return { ...point, scrolled: true };
  }
  if (cover === undefined)
    throw new Refusal("hidden", `${labelOf(el)} lies outside the window and cannot be scrolled into it.`, true);
  const ignores = cover && within(el, cover) && !document.querySelector("dialog:modal");
  const cause = ignores ? "does not take the pointer" : `is covered by ${coverLabel(cover, el)}`;
  throw new Refusal("covered", `${labelOf(el)} ${cause}. ${coverAdvice(cover)}`, true);
}

/** @param {number} ref @param {Needs} needs */
export async function aim(ref, needs) {
  const deadline = performance.now() + AIM_TIMEOUT_MS;
  let scrolled = false;
  for (;;) {
    const lastTry = performance.now() > deadline;
    try {
      const point = tryAim(resolveRef(ref), needs, lastTry);
      if (!point.scrolled || lastTry) return { ...point, scrolled };
      scrolled = true; // The page answers a scroll in its next frame: measure again after that.
    } catch (error) {
      if (lastTry || !(error instanceof Refusal && error.transient)) throw error;
    }
    await nextFrame();
  }
}

/** Whether `el` can take input without `aim`. Never true in a frame, which may itself be covered.
 * @param {Element} el */
export const inReach = (el) =>
  window === top && isSeen(el) && !isDisabled(el) && hitTest(el, [el], (hit) => hit === el).point !== null;

/** @param {Element} el */
export function checkClickable(el) {
  if (el instanceof HTMLSelectElement && roleOf(el) === "combobox" && !isDisabled(el)) {
    throw new Refusal(
      "bad_argument",
      `${labelOf(el)} opens the browser's own list, which is not in the page. Use browse_select.`,
    );
  }
}

/** The visible thing to hover over so that a hidden control may show. @param {Element} el */
export function hoverTargetFor(el) {
  if ([el, ...labelsOf(el)].some(isSeen)) return null;
  const holder = closest(el, isSeen);
  return holder && holder !== pageRoot() && holder.clientHeight < 400 ? holder : null;
}

/** A point on `el`, found without scrolling. The `dragged` element may cover that point.
 * @param {Element} el @param {Element | null} dragged */
export const pointInView = (el, dragged) =>
  hitTest(el, [el], (hit) => within(hit, el) || (dragged !== null && !within(el, dragged) && within(hit, dragged)))
    .point;

/** Scrolls `el` into view and returns its box. @param {Element} el */
export async function boxOf(el) {
  if (!isSeen(el)) throw new Refusal("hidden", `${labelOf(el)} is not visible.`);
  el.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  await nextFrame();
  const { left, top, right, bottom } = el.getBoundingClientRect();
  return { left, top, right, bottom };
}

/** Where a frame's content lies in this window, and how it is scaled. @param {Element} frame */
function frameOrigin(frame) {
  const box = frame.getBoundingClientRect();
  const { offsetWidth, offsetHeight, clientLeft, clientTop } = /** @type {HTMLElement} */ (frame);
  const { paddingLeft, paddingTop } = getComputedStyle(frame);
  const [across, down] = [box.width / offsetWidth, box.height / offsetHeight];
  const [left, top] = [clientLeft + parseFloat(paddingLeft), clientTop + parseFloat(paddingTop)];
  return { left: box.left + left * across, top: box.top + top * down, across, down };
}

/** Converts a child frame's point to this frame's coordinates. With `check`, refuses if the frame is covered.
 * @param {number} key @param {number} x @param {number} y @param {boolean} check */
export async function outOfFrame(key, x, y, check) {
  const frame = frameElements[key];
  const deadline = performance.now() + AIM_TIMEOUT_MS;
  let scrolled = false;
  for (;;) {
    const { left, top, across, down } = frameOrigin(frame);
    const point = { x: left + x * across, y: top + y * down, scrolled };
    const hit = elementAt(point.x, point.y);
    if (hit === frame || !check) return point;
    if (!isSeen(frame)) throw new Refusal("hidden", "The frame that holds it is not visible.");
    if (scrolled && performance.now() < deadline) {
      await nextFrame(); // A spinner may be fading.
      continue;
    }
    if (scrolled)
      throw new Refusal(
        "covered",
        `The frame that holds it is covered by ${coverLabel(hit, frame)}. ${coverAdvice(hit)}`,
      );
    frame.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
    const moved = frameOrigin(frame);
    scrollBy({ top: moved.top + y * moved.down - innerHeight / 2, behavior: "instant" });
    scrolled = true;
    await nextFrame();
  }
}

/** What lies at a point: an element, or a frame and the point inside it. @param {number} x @param {number} y */
export function pointedAt(x, y) {
  const hit = elementAt(x, y);
  if (!hit) {
    throw new Refusal(
      "bad_argument",
      `(${x}, ${y}) is outside the window, which is ${innerWidth} by ${innerHeight} CSS pixels.`,
    );
  }
  if (roleOf(hit) !== "frame") return { el: closest(hit, (el) => isControl(el)) ?? hit };
  const { left, top, across, down } = frameOrigin(hit);
  return { frame: frameKey(hit), x: (x - left) / across, y: (y - top) / down };
}
