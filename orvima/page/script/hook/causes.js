// Carries the cause of the running task, and keeps the list of the work that an action is waited for.
import { bridge, listen, now, postTask, send, stringify, tell } from "./bridge.js";

/** @typedef {{load: boolean, jobs: Map<unknown, string>, others: string[], mine: string[], later: Map<unknown, number>}} Watch */
/** The numbers of the inputs behind some work: none for the page's own, and null if not known.
 * @typedef {number[] | null} Inputs */
/** @typedef {{watch: Watch | null, cause: string, depth: number, since: number, inputs: Inputs} | null} Origin */
/** @type {Watch | null} */
export let watch = null;
/** @type {Origin} */
export let running = null;
let resetting = false;
/** Requests from just before a watch, which the driver may see as later. @type {string[]} */
export const lately = [];

const sawLoading = document.readyState === "loading";
/** Behind a task that cannot be followed. Until its first input, a page does only its own work. @type {Inputs} */
export let byDefault = sawLoading && location.protocol.startsWith("http") ? [] : null;
export let inputs = byDefault;
let inputCount = 0;
export let latestInput = 0;
let awaitsPress = false;
/** While a field reports its edit on losing the focus, the edit is the cause. @type {[Event, Inputs] | null} */
let leavingField = null;
export const inputsNow = () => (leavingField?.[0].eventPhase ? leavingField[1] : inputs);
/** @param {Event} event @param {Inputs} edit */
export const leaveField = (event, edit) => (leavingField = [event, edit]);
/** @param {object} news */
export const report = (news) => send("trace", news);

/** Say which inputs are behind the rest of this task. @param {Inputs} behind */
export function setInputs(behind) {
  // The first and the last say enough about a long run of keys.
  inputs = behind && behind.length > 20 ? [...behind.slice(0, 10), ...behind.slice(-10)] : behind;
  if (inputs !== byDefault) resetAfterTask();
}

export function beginInput() {
  byDefault = null;
  report({ began: (latestInput = ++inputCount) });
  return latestInput;
}

/** The number of a key or a press. An action's own has its number already. */
export function beginPress() {
  const isOwn = awaitsPress;
  awaitsPress = false;
  return isOwn ? latestInput : beginInput();
}

/** @param {string} cause */
function setCause(cause) {
  if (bridge.id !== cause) {
    tell("leave");
    bridge.id = cause;
  }
  if (cause) resetAfterTask();
}

function resetAfterTask() {
  if (resetting) return;
  resetting = true;
  postTask(
    () => {
      resetting = false;
      running = null;
      inputs = byDefault;
      setCause("");
    },
    { priority: "user-blocking" },
  );
}

/** @returns {Origin} */
export const outsideWatch = () => ({ watch: null, cause: "other", depth: 0, since: 0, inputs: inputsNow() });

/** Who is behind the work being scheduled now. Work that was there before has no watch. @returns {Origin} */
export function capture() {
  if (!watch || bridge.id === "other") return outsideWatch();
  // Where the hook knows all of the page's own timers, other work during an action is the action's.
  const behind = inputsNow() ?? (sawLoading && latestInput ? [latestInput] : null);
  return { watch, cause: bridge.id, depth: running?.depth ?? 0, since: running?.since || now(), inputs: behind };
}

/** Like `capture`, but a request resets the timer depth: a loader may chain many short timers between requests. */
export function captureRequest() {
  const origin = capture();
  return origin?.watch?.load ? { ...origin, depth: Math.min(origin.depth, 1) } : origin;
}

/** @param {Origin} origin */
export function enter(origin) {
  setInputs(origin ? origin.inputs : byDefault);
  if (!watch) return;
  running = origin?.watch === watch ? origin : null;
  setCause(running ? running.cause : "other");
  resetAfterTask(); // Else the next task, such as a script that has loaded, would go on with this chain.
}

/** @param {Origin} origin @param {unknown} job */
export function finish(origin, job) {
  origin?.watch?.later.delete(job);
  if (origin?.watch?.jobs.delete(job)) tell("done");
}

/** The isolated world starts and stops each watch, and asks what is pending. */
export function answerWatcher() {
  listen(bridge, "start", ({ detail }) => {
    // An action that brings the driver's number for it needs none of the hook's, and so no report.
    const [kind, number] = detail.split(" ");
    awaitsPress = kind === "press";
    if (Number(number)) [byDefault, latestInput] = [null, Number(number)];
    else if (kind !== "load") beginInput();
    running = null; // The last watch's work would pass its age on to this one's first timer.
    watch = { load: kind === "load", jobs: new Map(), others: lately.splice(0), mine: [], later: new Map() };
  });
  listen(bridge, "stop", () => {
    watch = null;
    latestInput = 0;
    awaitsPress = false;
  });
  listen(bridge, "enter", ({ detail }) => {
    if (latestInput) setInputs([latestInput]);
    setCause(detail);
  });
  listen(bridge, "ask", () => {
    const [jobs, later] = [[...(watch?.jobs.values() ?? [])], [...(watch?.later.values() ?? [])]];
    bridge.title = stringify({
      jobs,
      later: later.map((due) => due - now()),
      others: watch?.others ?? [],
      mine: watch?.mine ?? [],
    });
  });
}
