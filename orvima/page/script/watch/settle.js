// Waits for what an action set off, and for nothing else.
import { within } from "../dom.js";
import { CONTROL_SELECTOR } from "../read/roles.js";
import { askHook, idleTime, markUnrelated, nearestMark, noteActivity, nextActivity, effects } from "./causes.js";
import { knownRoots, mutationTime, observe } from "./mutations.js";
import { awaitsScript } from "./scripts.js";

/** Only these can change what is seen or where; a colour fading in is not worth waiting for. */
const MOVES =
  /opacity|visibility|display|transform|translate|scale|height|width|top|left|right|bottom|margin|clip|grid|inset/i;
const LONGEST_ANIMATION = 1500;
/** A state that lasts this long is one that a person would have seen. */
const SAMPLE_MS = 80;

/** @type {Set<Animation>} */
let earlierAnimations = new Set();
/** @type {Set<EventTarget | null>} */
const scrolling = new Set();

/** Resolves after the tasks that are queued now. @returns {Promise<unknown>} */
function nextTask() {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = resolve;
    port2.postMessage(0);
  }).finally(() => port1.close());
}

/** Resolves once a frame has been drawn and its observers have run, or after 100 ms: a hidden frame is never drawn. */
export async function nextFrame() {
  await new Promise((resolve) => {
    requestAnimationFrame(resolve);
    setTimeout(resolve, 100);
  });
  await nextTask();
  await nextTask();
}

export const runningAnimations = () =>
  knownRoots()
    .flatMap((root) => root.getAnimations())
    .filter((animation) => animation.playState === "running");

/** @param {Animation} animation */
export function movedBy({ effect }) {
  if (!(effect instanceof KeyframeEffect) || effect.pseudoElement) return null;
  const keys = effect.getKeyframes().flatMap(Object.keys);
  return keys.some((key) => MOVES.test(key)) ? effect.target : null;
}

/** @param {Animation} animation */
export const timeLeft = (animation) =>
  Number(animation.effect?.getComputedTiming().endTime) - Number(animation.currentTime);

/** Ignores the animations that are already running: they neither delay the reply nor count as an effect. */
export function ignoreRunningAnimations() {
  scrolling.clear();
  earlierAnimations = new Set(runningAnimations());
  for (const animation of earlierAnimations) {
    const target = movedBy(animation);
    if (target) markUnrelated(target);
  }
}

/** @param {Element | null} own the element acted on, whose pressed look and ripple are no effect */
function animating(own) {
  const mine = runningAnimations().filter((animation) => {
    const el =
      earlierAnimations.has(animation) || !(timeLeft(animation) <= LONGEST_ANIMATION) ? null : movedBy(animation);
    if (!el || nearestMark(el) === false || (own && within(el, own) && nearestMark(el) !== true)) return false;
    return Boolean(el.textContent?.trim() || el.shadowRoot || el.querySelector(`${CONTROL_SELECTOR},slot,img,iframe`));
  });
  for (const animation of mine) for (const end of ["finish", "cancel"]) animation.addEventListener(end, noteActivity);
  return mine.length > 0;
}

/** Returns what is still pending at the cap.
 * @param {number} cap @param {Element | null} own @param {(() => void) | null} sample called on lasting states in between */
export async function settleWithin(cap, own, sample) {
  const deadline = performance.now() + cap;
  let sampledAt = -1;
  for (;;) {
    const activity = effects.activity;
    await nextTask();
    const pending = askHook().jobs;
    if (animating(own)) pending.push("animation");
    if (awaitsScript()) pending.push("script");
    if (scrolling.size) pending.push("scrolling");
    if (document.readyState !== "complete" && !sample) pending.push("page load");
    const left = deadline - performance.now();
    if (left <= 0 || (!pending.length && activity === effects.activity)) return pending;
    if (!pending.length) continue;
    if (await nextActivity(Math.min(left, SAMPLE_MS))) continue;
    scrolling.clear();
    if (sampledAt !== mutationTime()) sample?.();
    sampledAt = mutationTime();
  }
}

/** @param {Event} event */
export function noteScrolling({ type, target }) {
  if (type === "scroll") scrolling.add(target);
  else scrolling.delete(target);
  noteActivity();
}

export const hasPendingWork = () => askHook().jobs.length > 0 || animating(null);

/** Whether nothing in the page is set to draw within `ms`. A spinner may stand for work that cannot be seen.
 * @param {number} ms */
export const staysIdle = (ms) => document.readyState === "complete" && idleTime() > ms && !runningAnimations().length;

/** Resolves at the first frame after any mutation, or after `ms`. @param {number} ms */
export async function nextChange(ms) {
  observe(document);
  const [since, deadline] = [mutationTime(), performance.now() + ms];
  while (mutationTime() === since && performance.now() < deadline) await nextFrame();
}
