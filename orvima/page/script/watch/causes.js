// Tells the changes an action caused from those that were going on anyway, with the hook's help.
import { closest, parentOf } from "../dom.js";
import { valueOf } from "../read/controls.js";
import { notePossibleHost } from "../read/probe.js";
import { mutationTime, observe, onMutations } from "./mutations.js";

/** @type {Element} */
let bridge = document.createElement("i");
/** @type {[string, EventListener][]} */
const hookListeners = [];
let watching = false;
/** The input event that named the present cause, if one did. @type {Event | null} */
let inputEvent = null;
/** @type {Event | null} */
let hoverEvent = null;
let hovering = false;
/** Who changed a node. If several did, ACTION outranks OTHER, which outranks ASIDE (the action's focus changes).
 * @typedef {0 | 1 | 2} Author */
const [ASIDE, OTHER, ACTION] = /** @type {const} */ ([0, 1, 2]);
/** @type {Map<Node, Author>} */
let marks = new Map();
/** Like `marks`, for elements whose text or value changed. @type {Map<Node, Author>} */
let innerMarks = new Map();
/** @type {Set<Node>} */
const inserted = new Set();
/** How often in a row a node has changed by itself, and when last. @type {WeakMap<Node, {count: number, at: number}>} */
const selfChanges = new WeakMap();
const SELF_CHANGE_MS = 2500;
/** The page was running before the hook came, so its own clocks and pollers are work of unknown origin. */
const injectedLate = document.readyState !== "loading" && location.protocol.startsWith("http");
/** @type {Map<Element, string>} */
let fieldValues = new Map();
/** @type {Set<() => void>} */
const activityWaiters = new Set();

const placeNow = () => ({ url: location.href, title: document.title, scroll: `${scrollX},${scrollY}` });
/** @type {ReturnType<typeof placeNow> | null} */
let place = null;

export const effects = {
  activity: 0,
  byOthers: 0,
  restyled: false,
  grew: false,
  scrolled: false,
  moved: false,
  retitled: false,
};

/** Records that the action's work made progress, and wakes the waiters. */
export function noteActivity() {
  effects.activity++;
  for (const wake of activityWaiters) wake();
}

/** Resolves true at the next sign of the action's work, or false after `ms`. @param {number} ms @returns {Promise<boolean>} */
export function nextActivity(ms) {
  return new Promise((resolve) => {
    const end = (byWork = true) => {
      activityWaiters.delete(end);
      clearTimeout(timer);
      resolve(byWork);
    };
    const timer = setTimeout(end, ms, false);
    activityWaiters.add(end);
  });
}

/** @param {Node} node */
function selfChangeCount(node) {
  const seen = selfChanges.get(node);
  return seen && performance.now() - seen.at < SELF_CHANGE_MS ? seen.count : 0;
}

/** @param {Node | null} node */
export const changesByItself = (node) => closest(node, (el) => selfChangeCount(el) >= 2) !== null;

/** Who changed `node`. An unknown cause counts as the action, unless `node` changes by itself.
 * @param {Node} node @returns {Author} */
function authorOf(node) {
  if (!watching || bridge.id === "other") return OTHER;
  if (bridge.id === "aside") return ASIDE;
  // The hook resets the cause only when it next runs, which may be one task too late.
  const known = bridge.id && inputEvent?.eventPhase !== Event.NONE;
  return known || (injectedLate ? !selfChanges.has(node) : selfChangeCount(node) < 2) ? ACTION : OTHER;
}

/** @param {Map<Node, Author>} map @param {Node} node @param {Author} author */
const markNode = (map, node, author) =>
  map.set(node, author > (map.get(node) ?? -1) ? author : (map.get(node) ?? author));

/** Marks a change as unrelated to the action, unless the action is known to have made it. @param {Node} node */
export function markUnrelated(node) {
  if (watching && nearestMark(node) !== true) markNode(marks, node, OTHER);
}

/** @param {boolean} now whether hovering is itself the action */
export function setHovering(now) {
  hovering = now;
}

/** Records a hover, so that its effects do not count as changes that happen by themselves. @param {Event} event */
export function noteHover(event) {
  hoverEvent = event;
  if (hovering) enterCause("action", event);
}

/** @param {Node} node */
export const wasInserted = (node) => closest(node, (el) => inserted.has(el)) !== null;

onMutations((records) => {
  const subjects = new Set();
  let caused = false;
  for (const { type, target, addedNodes, removedNodes } of records) {
    const subject = target instanceof Text ? (target.parentNode ?? target) : target;
    const author = authorOf(subject);
    caused ||= author === ACTION;
    if (author === OTHER) subjects.add(subject);
    if (!watching) continue;
    const nodes = type === "childList" ? [...addedNodes, ...removedNodes] : [target];
    for (const node of nodes) markNode(marks, node, author);
    for (const node of addedNodes) inserted.add(node);
    if (!place && [...addedNodes].some((node) => /^(SCRIPT|STYLE|LINK)$/.test(node.nodeName))) tellHook("part");
    if (type === "attributes") effects.restyled ||= author === ACTION;
    else if (nodes.some((node) => node instanceof Text || node.firstChild)) {
      let at = /** @type {Node | null} */ (subject);
      for (let depth = 0; at && depth < 4; depth++, at = parentOf(at)) markNode(innerMarks, at, author);
    }
    effects.grew ||= nodes.some((node) => node instanceof Element);
  }
  if (!inputEvent?.eventPhase && !hoverEvent?.eventPhase) {
    for (const subject of subjects)
      selfChanges.set(subject, { count: selfChangeCount(subject) + 1, at: performance.now() });
  }
  effects.byOthers += subjects.size;
  if (caused) noteActivity();
});

const isActionTask = () => bridge.id === "action" || !bridge.id;

/** Credit what has happened so far to the cause that is ending. Values, the address and the scroll position
 * change with no mutation. */
export function attributeChanges() {
  mutationTime();
  if (place && watching) {
    const [before, mine] = [place, isActionTask()];
    place = placeNow();
    effects.moved ||= mine && place.url !== before.url;
    effects.retitled ||= mine && place.title !== before.title;
    effects.scrolled ||= mine && place.scroll !== before.scroll;
  }
  for (const [field, value] of fieldValues) {
    if (valueOf(field) === value) continue;
    fieldValues.set(field, valueOf(field));
    markNode(innerMarks, field, isActionTask() ? ACTION : OTHER);
  }
}

/** Whether the action made the nearest change around `node`; undefined if there was none. @param {Node} node */
export function nearestMark(node) {
  let found;
  for (let at = /** @type {Node | null} */ (node); at; at = parentOf(at)) {
    const author = marks.get(at);
    // A node that the focus change restyled may still have been shown by the action; one that it inserted was not.
    if (author === ASIDE && !inserted.has(at) && at.isConnected) found = false;
    else if (author !== undefined) return author === ACTION;
  }
  return found;
}

/** Whether the action changed `node`. A change with no mutation is from styles, and counts. @param {Node} node */
export function causedByAction(node) {
  const author = innerMarks.get(node);
  return author === undefined ? (nearestMark(node) ?? true) : author === ACTION;
}

/** @param {string} type @param {string} detail */
export function tellHook(type, detail = "") {
  // A pop-up reuses its window for its first real document, and the blank document's nodes get no more events.
  if (bridge.ownerDocument !== document) document.adoptNode(bridge);
  bridge.dispatchEvent(new CustomEvent(type, { detail }));
}

/** Listen for news from the page's world, which a page can forge. @param {string} type @param {(news: any) => unknown} listener */
export function hearHook(type, listener) {
  hookListeners.push([type, (event) => listener(event instanceof CustomEvent ? JSON.parse(event.detail) : null)]);
}

/** Sets the cause of the rest of this task. @param {"action" | "aside" | "other"} cause @param {Event | null} event */
export function enterCause(cause, event = null) {
  inputEvent = event;
  if (watching) tellHook("enter", cause);
}

/** The next action, in the words that the hook is told. */
let nextAction = "action";

/** @param {number} number the driver's @param {boolean} presses whether a key or a press is aimed at this frame */
export function announceAction(number, presses) {
  nextAction = `${presses ? "press" : "action"} ${number}`;
}

/** @param {"load" | "action"} kind @param {Element[]} fields */
export function startWatching(kind, fields) {
  mutationTime();
  watching = true;
  [marks, innerMarks] = [new Map(), new Map()];
  fieldValues = new Map(fields.slice(0, 300).map((field) => [field, valueOf(field)]));
  Object.assign(effects, { byOthers: 0, restyled: false, grew: false, scrolled: false, moved: false, retitled: false });
  place = kind === "action" ? placeNow() : null;
  tellHook("start", kind === "load" ? kind : nextAction);
}

export function stopWatching() {
  watching = false;
  nextAction = "action";
  for (const map of [marks, innerMarks, inserted, fieldValues]) map.clear();
  tellHook("stop");
}

/** Put the page's own functions back. */
export function removeHook() {
  stopWatching();
  tellHook("remove");
}

const wholeUrl = (/** @type {string} */ url) => URL.parse(url, document.baseURI)?.href.split("#")[0] ?? "";
const JOB_KINDS = ["request", "stream", "timer", "animation frame", "idle callback", "reply to a message"];

/** The hook's pending work. The page can forge the answer, so it is validated and only known job kinds are kept.
 * @returns {{jobs: string[], later: number[], others: string[], mine: string[]}} */
export function askHook() {
  tellHook("ask");
  try {
    const { jobs, later, others, mine } = JSON.parse(bridge.getAttribute("title") ?? "");
    const kinds = JOB_KINDS.filter((kind) => jobs.includes(kind));
    return {
      jobs: kinds,
      later: [...later].slice(0, 20).map((ms) => Number(ms) || 0),
      others: others.map(wholeUrl),
      mine: mine.map(wholeUrl),
    };
  } catch {
    return { jobs: [], later: [], others: [], mine: [] };
  }
}

/** For how many milliseconds no timer or message of the page's is due. */
export function idleTime() {
  bridge.removeAttribute("title");
  tellHook("idle");
  return injectedLate ? 0 : Number(bridge.getAttribute("title"));
}

/** Tells the driver that a dialog or navigation was not caused by the action, which CDP does not show. */
function reportIfUnprompted() {
  if (place && watching && bridge.id === "other" && typeof orvimaUnprompted === "function") orvimaUnprompted("");
}

hearHook("native", (name) => typeof orvimaNativeDialog === "function" && orvimaNativeDialog(String(name)));

/** Pass on the hook's news of an input or a request, with the request's whole address. @param {Event} event */
function relayTrace(event) {
  if (!(event instanceof CustomEvent) || typeof orvimaTraced !== "function") return;
  const news = JSON.parse(event.detail);
  if ("url" in news) news.url = wholeUrl(news.url);
  orvimaTraced(JSON.stringify(news));
}

addEventListener(
  "orvima-hook",
  (event) => {
    if (!(event instanceof FocusEvent && event.relatedTarget instanceof Element)) return;
    bridge = event.relatedTarget;
    if (injectedLate) observe(document);
    for (const type of ["hashchange", "popstate"]) {
      addEventListener(type, (moved) => {
        attributeChanges();
        if (effects.moved) enterCause("action", moved);
      });
    }
    bridge.addEventListener("leave", attributeChanges);
    bridge.addEventListener("dialog", reportIfUnprompted);
    bridge.addEventListener("trace", relayTrace);
    for (const [type, listener] of hookListeners) bridge.addEventListener(type, listener);
    if (window === top) {
      navigation.addEventListener("navigate", ({ userInitiated, destination }) => {
        if (!userInitiated && !destination.sameDocument) reportIfUnprompted();
      });
    }
    bridge.addEventListener("done", () => {
      inputEvent = null;
      noteActivity();
    });
    bridge.addEventListener(
      "host",
      (hint) =>
        hint instanceof FocusEvent && hint.relatedTarget instanceof Element && notePossibleHost(hint.relatedTarget),
    );
    if (document.readyState === "loading") {
      startWatching("load", []);
      const loadMarks = marks;
      // A page that a person opened has nobody to end this watch.
      setTimeout(() => marks === loadMarks && stopWatching(), 15000);
    }
  },
  { once: true },
);
