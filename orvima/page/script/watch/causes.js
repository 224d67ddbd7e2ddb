// Tells the changes an action caused from those that were going on anyway, with the hook's help.
import { closest, parentOf } from "../dom.js";
import { valueOf } from "../read/controls.js";
import { suspect } from "../read/probe.js";
import { mutationTime, onMutations } from "./mutations.js";

/** @type {Element} */
let wire = document.createElement("i");
let watching = false;
/** The input event that named the present cause, if one did. @type {Event | null} */
let inputEvent = null;
/** True where the action changed a node, false where something else did. @type {Map<Node, boolean>} */
let marks = new Map();
/** The same, for elements whose words changed. @type {Map<Node, boolean>} */
let innerMarks = new Map();
/** How often a node has changed by itself. @type {WeakMap<Node, number>} */
const selfChanges = new WeakMap();
/** @type {Map<Element, string>} */
let fieldValues = new Map();
/** @type {Set<() => void>} */
const sleepers = new Set();

const placeNow = () => ({ url: location.href, scroll: `${scrollX},${scrollY}` });
/** @type {ReturnType<typeof placeNow> | null} */
let place = null;

export const tally = { activity: 0, byOthers: 0, restyled: false, grew: false, scrolled: false, moved: false };

/** Wake whoever waits on the action's work. */
export function stir() {
  tally.activity++;
  for (const wake of sleepers) wake();
}

/** Resolves true at the next sign of the action's work, or false after `ms`. @param {number} ms @returns {Promise<boolean>} */
export function stirred(ms) {
  return new Promise((resolve) => {
    const end = (byWork = true) => {
      sleepers.delete(end);
      clearTimeout(timer);
      resolve(byWork);
    };
    const timer = setTimeout(end, ms, false);
    sleepers.add(end);
  });
}

/** @param {Node | null} node */
export const isRestless = (node) => closest(node, (el) => (selfChanges.get(el) ?? 0) >= 2) !== null;

/** Work of unknown origin is the action's, unless it changes what keeps changing anyway. @param {Node} node */
function byAction(node) {
  // The hook's word lasts until it next gets to run, which may be a task too long.
  const known = wire.id === "other" || (wire.id && inputEvent?.eventPhase !== Event.NONE);
  return watching && (known ? wire.id === "action" : (selfChanges.get(node) ?? 0) < 2);
}

/** @param {Map<Node, boolean>} map @param {Node} node @param {boolean} caused */
const markNode = (map, node, caused) => map.set(node, caused || map.get(node) === true);

/** Put a change down to something other than the action, unless the action is known to have made it. @param {Node} node */
export function excuse(node) {
  if (watching && nearestMark(node) !== true) marks.set(node, false);
}

onMutations((records) => {
  const subjects = new Set();
  let caused = false;
  for (const { type, target, addedNodes, removedNodes } of records) {
    const subject = target instanceof Text ? (target.parentNode ?? target) : target;
    const mine = byAction(subject);
    caused ||= mine;
    if (!mine) subjects.add(subject);
    if (!watching) continue;
    const nodes = type === "childList" ? [...addedNodes, ...removedNodes] : [target];
    for (const node of nodes) markNode(marks, node, mine);
    if (type === "attributes") tally.restyled ||= mine;
    else if (nodes.some((node) => node instanceof Text || node.firstChild)) {
      let at = /** @type {Node | null} */ (subject);
      for (let depth = 0; at && depth < 4; depth++, at = parentOf(at)) markNode(innerMarks, at, mine);
    }
    tally.grew ||= nodes.some((node) => node instanceof Element);
  }
  for (const subject of subjects) selfChanges.set(subject, (selfChanges.get(subject) ?? 0) + 1);
  tally.byOthers += subjects.size;
  if (caused) stir();
});

/** Credit what has happened so far to the cause that is ending. Values, the address and the scroll position
 * change with no mutation. */
export function closeAccounts() {
  mutationTime();
  if (place && watching) {
    const [before, mine] = [place, wire.id !== "other"];
    place = placeNow();
    tally.moved ||= mine && place.url !== before.url;
    tally.scrolled ||= mine && place.scroll !== before.scroll;
  }
  for (const [field, value] of fieldValues) {
    if (valueOf(field) === value) continue;
    fieldValues.set(field, valueOf(field));
    markNode(innerMarks, field, wire.id !== "other");
  }
}

/** @param {Node} node */
export function nearestMark(node) {
  for (let at = /** @type {Node | null} */ (node); at; at = parentOf(at)) {
    const mark = marks.get(at);
    if (mark !== undefined) return mark;
  }
  return undefined;
}

/** With no mutation behind it, a change came from styles, which only the action can have set off. @param {Node} node */
export const causedByAction = (node) => innerMarks.get(node) ?? nearestMark(node) ?? true;

/** @param {string} type @param {string} detail */
function tellHook(type, detail = "") {
  // A pop-up keeps its window for its first real document, and the blank one's nodes fall silent.
  if (wire.ownerDocument !== document) document.adoptNode(wire);
  wire.dispatchEvent(new CustomEvent(type, { detail }));
}

/** Say who is behind the rest of this task. @param {"action" | "other"} cause @param {Event | null} event */
export function enterCause(cause, event = null) {
  inputEvent = event;
  if (watching) tellHook("enter", cause);
}

/** @param {"load" | "action"} kind @param {Element[]} fields */
export function startWatching(kind, fields) {
  mutationTime();
  watching = true;
  [marks, innerMarks] = [new Map(), new Map()];
  fieldValues = new Map(fields.slice(0, 300).map((field) => [field, valueOf(field)]));
  Object.assign(tally, { byOthers: 0, restyled: false, grew: false, scrolled: false, moved: false });
  place = kind === "action" ? placeNow() : null;
  tellHook("start", kind);
}

export function stopWatching() {
  watching = false;
  for (const map of [marks, innerMarks, fieldValues]) map.clear();
  tellHook("stop");
}

const JOB_KINDS = ["request", "stream", "timer", "animation frame", "idle callback", "reply to a message"];

/** The page can forge the hook's answer, so only its shape and our own words get through.
 * @returns {{jobs: string[], later: number, others: string[], mine: string[]}} */
export function askHook() {
  tellHook("ask");
  try {
    const { jobs, later, others, mine } = JSON.parse(wire.getAttribute("title") ?? "");
    const whole = (/** @type {string} */ url) => URL.parse(url, document.baseURI)?.href.split("#")[0] ?? "";
    const kinds = JOB_KINDS.filter((kind) => jobs.includes(kind));
    return { jobs: kinds, later: Number(later) || 0, others: others.map(whole), mine: mine.map(whole) };
  } catch {
    return { jobs: [], later: 0, others: [], mine: [] };
  }
}

addEventListener("orvima-hook", (event) => {
  if (!(event instanceof FocusEvent && event.relatedTarget instanceof Element)) return;
  wire = event.relatedTarget;
  wire.addEventListener("leave", closeAccounts);
  wire.addEventListener("done", () => {
    inputEvent = null;
    stir();
  });
  wire.addEventListener("host", (hint) => hint instanceof FocusEvent && hint.relatedTarget instanceof Element && suspect(hint.relatedTarget));
  if (document.readyState === "loading") {
    startWatching("load", []);
    const loadMarks = marks;
    // A page that a person opened has nobody to end this watch.
    setTimeout(() => marks === loadMarks && stopWatching(), 15000);
  }
}, { once: true });
