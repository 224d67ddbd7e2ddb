// Follows work through timers and animation frames, and decides which of them an action is waited for.
import { apply, bridge, delayed, listen, now } from "./bridge.js";
import { capture, enter, finish, inputs, setInputs, watch } from "./causes.js";
import { wrap } from "./wrapping.js";

/** @typedef {import("./causes.js").Origin} Origin */

/** Whether to wait for a timer: a first one if it is short, and a chain only until it counts as a clock.
 * @param {NonNullable<Origin>} origin @param {number} delay @param {boolean} repeats */
function worthWaiting({ watch, depth, since }, delay, repeats) {
  if (watch?.load && delay > 50) return !repeats && !depth && delay <= 500;
  // A timer of a few milliseconds splits one job into tasks, and one that ticks during a request may be polling it.
  if (watch?.load) return depth < (repeats ? 2 : delay <= 10 ? 30 : 5) || [...watch.jobs.values()].includes("request");
  if (repeats && delay > 250) return false;
  return depth ? now() + delay - since <= 1200 || (depth < 4 && delay <= 50) : delay <= 1000;
}

/** Timers that may be putting off an input's request, as a debounce or an "Undo" does. Whoever cancels one
 * may send that request in its place. @type {Map<string, number[]>} */
const delaying = new Map();

/** Whether each timer's callback made a request when it last ran. @type {WeakMap<object, boolean>} */
const requested = new WeakMap();
/** The timer's callback that is running. @type {{callback: object, wasIdle: boolean} | null} */
let ticking = null;

/** Notes a request. True if it comes from a timer that sent none on its last tick. */
export function isUnusualTick() {
  if (ticking) requested.set(ticking.callback, true);
  return Boolean(ticking?.wasIdle);
}

/** When each waiting timer or frame callback is due. @type {Map<string | symbol, number>} */
const due = new Map();

/** How long it is until one of them runs. */
export const untilNextTimer = () => [...due.values()].reduce((least, at) => Math.min(least, at), Infinity) - now();

/** Counts the scripts and styles that have been added. A chain of timers that adds them is a loader, not a clock. */
let partsLoaded = 0;

/** @param {string} start @param {string[]} stops @param {string} kind @param {boolean} repeats */
function followTimerKind(start, stops, kind, repeats) {
  wrap(window, start, (native, self, [callback, ...rest]) => {
    if (typeof callback !== "function") return apply(native, self, [callback, ...rest]);
    const delay = kind === "timer" ? Number(rest[0]) || 0 : 16;
    let origin = capture();
    // An interval starts a chain of its own.
    if (repeats && origin?.watch?.load) origin.depth = 1;
    let loaded = partsLoaded;
    const expect = () => {
      due.set(kind + id, now() + delay);
      if (!origin?.watch) return;
      if (worthWaiting(origin, delay, repeats)) origin.watch.jobs.set(kind + id, kind);
      else if (origin.cause && !repeats && !origin.depth) origin.watch.later.set(kind + id, now() + delay);
    };
    /** @this {unknown} @param {unknown[]} args */
    function run(...args) {
      finish(origin, kind + id);
      delaying.delete(kind + id);
      due.delete(kind + id);
      origin &&= { ...origin, depth: origin.watch?.load && loaded !== partsLoaded ? 1 : origin.depth + 1 };
      loaded = partsLoaded;
      enter(origin);
      if (repeats) expect();
      ticking = { callback, wasIdle: requested.get(callback) === false };
      requested.set(callback, false);
      try {
        return apply(callback, this, args);
      } finally {
        ticking = null;
      }
    }
    const id = apply(native, self, [run, ...rest]);
    expect();
    if (origin?.inputs?.length && delay >= 100 && delay <= 15_000) delaying.set(kind + id, origin.inputs);
    return id;
  });
  for (const stop of stops) {
    wrap(window, stop, (native, self, args) => {
      if (watch) finish({ watch, cause: "", depth: 0, since: 0, inputs }, kind + args[0]);
      const earlier = delaying.get(kind + args[0]);
      if (earlier && inputs) setInputs([...new Set([...earlier, ...inputs])]);
      delaying.delete(kind + args[0]);
      due.delete(kind + args[0]);
      return apply(native, self, args);
    });
  }
}

export function followTimers() {
  listen(bridge, "part", () => partsLoaded++);
  followTimerKind("setTimeout", ["clearTimeout"], "timer", false);
  followTimerKind("setInterval", ["clearInterval"], "timer", true);
  followTimerKind("requestAnimationFrame", ["cancelAnimationFrame"], "animation frame", false);
  followTimerKind("requestIdleCallback", ["cancelIdleCallback"], "idle callback", false);
  wrap(Object.getPrototypeOf(scheduler), "postTask", (native, self, args) => {
    const [delay, key] = [Number(args[1]?.delay), Symbol()];
    if (delay > 0) {
      due.set(key, now() + delay);
      delayed(() => due.delete(key), delay + 1);
    }
    return apply(native, self, args);
  });
}
