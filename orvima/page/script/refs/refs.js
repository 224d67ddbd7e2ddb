// The refs handed out in this document, and which element each stands for now.
import { append, closest, is, shorten, tidy } from "../dom.js";
import { controlPart } from "../read/controls.js";
import { guessName } from "../read/names.js";
import { isControl, roleOf } from "../read/roles.js";
import { maskSecrets } from "../read/secrets.js";
import { mutationTime, renewedAt, touchedAt } from "../watch/mutations.js";
import { ROW_SELECTOR, hasBecome, identityOf, isDayNumber, newMemo, sameScreen, sameScope } from "./identity.js";

/** @typedef {import("../read/lines.js").Part} Part */
/** @typedef {import("./identity.js").Identity} Identity */
/** `node` is null once the element is gone; `reusedNode` is its old node, if that now shows something else.
 * @typedef {{ref: number, node: Element | null, identity: Identity, part?: Part, twins?: boolean, reusedNode?: WeakRef<Element>}} Entry */

/** A gone element may come back, as when a filter is lifted; the oldest are forgotten. */
const MOST_GONE = 2000;
/** @type {Map<number, Entry>} */
const entries = new Map();
/** @type {WeakMap<Node, Entry>} */
const entryByNode = new WeakMap();
let lastRef = 0;
let reconciledAt = 0;
let refMemo = { time: -1, memo: newMemo() };
/** @type {{node: Element, identity: Identity} | null} */
let acted = null;

/** Any element as a part. One that is not a control is named by its first words. @param {Element} el @returns {Part} */
export function describe(el) {
  const role = roleOf(el);
  if (isControl(el, role)) return controlPart(el, role);
  const words = el instanceof HTMLElement ? el.innerText : el.textContent;
  const text = tidy(el.getAttribute("aria-label") ?? words?.slice(0, 400)) || guessName(el);
  return { node: el, role: role || el.localName, text: shorten(maskSecrets(text, el), 80) };
}

/** A part's identity. A large box is identified by position only, a small one by its text too. @param {Part} part */
function identify({ node, role = "", text, unnamed }) {
  const el = /** @type {Element} */ (node);
  if (refMemo.time !== mutationTime()) refMemo = { time: mutationTime(), memo: newMemo() };
  if (isControl(el)) return identityOf(el, role, (unnamed && !el.textContent.trim() && el.id) || text, refMemo.memo);
  const small = is(el, ROW_SELECTOR) || (el.childElementCount < 12 && el.querySelectorAll("*").length < 30);
  const name = el.getAttribute("aria-label") ?? (small ? tidy(el.textContent).slice(0, 200) : "");
  return identityOf(el, el.localName, name, refMemo.memo);
}

/** @param {Entry} entry @param {Element} node @param {Identity} identity */
function bind(entry, node, identity) {
  if (acted?.identity === entry.identity) acted.identity = identity;
  Object.assign(entry, { node, identity, twins: false, reusedNode: undefined });
  entryByNode.set(node, entry);
}

/** @param {Node} node */
export function knownRef(node) {
  const entry = entryByNode.get(node);
  return entry?.node === node ? entry.ref : undefined;
}

/** The part's ref, new if it has none. Numbers are never reused. @param {Part} part */
export function refFor(part) {
  const known = knownRef(part.node);
  if (known) return known;
  if (!entries.size) reconciledAt = mutationTime();
  /** @type {Entry} */
  const entry = { ref: ++lastRef, node: /** @type {Element} */ (part.node), identity: identify(part), part };
  entries.set(entry.ref, entry);
  entryByNode.set(part.node, entry);
  return entry.ref;
}

/** @param {number} ref */
export const entryOf = (ref) => entries.get(ref);

/** @param {number | null} ref the element an action is about to work on, or null when that is over */
export function setActed(ref) {
  const entry = ref ? entries.get(ref) : null;
  acted = entry?.node ? { node: entry.node, identity: entry.identity } : null;
}

export const needsReconciling = () => entries.size > 0 && mutationTime() !== reconciledAt;

/** Whether a node may be new or show something new since the refs were last checked. @param {Element} el */
function isFresh(el) {
  let steps = 0;
  return (
    closest(
      el,
      (at) =>
        renewedAt(at) > reconciledAt ||
        (steps++ < 6 && at !== document.body && touchedAt(at) > reconciledAt && at.childElementCount < 40),
    ) !== null
  );
}

/** The same part object means that its block was cached. @param {Entry} entry @param {Part | undefined} part */
function isUntouched({ part: before, identity }, part) {
  if (!part || part !== before || isDayNumber(identity.name)) return false;
  return (!identity.row || touchedAt(identity.row) <= reconciledAt) && sameScope(identity, refMemo.memo);
}

/** Decide, for each ref, which of the page's elements it means now.
 * @param {Part[]} things every part of the page that could have a ref */
export function reconcile(things) {
  refMemo = { time: mutationTime(), memo: newMemo() };
  const shown = new Map(things.map((part) => [part.node, part]));
  /** @type {Entry[]} */
  const unsure = [];
  /** @type {Map<Element, Identity>} */
  const candidates = new Map();
  const kept = new Set();
  for (const entry of entries.values()) {
    const { node, identity } = entry;
    if (!node?.isConnected) unsure.push(entry);
    else if (isUntouched(entry, shown.get(node))) kept.add(node);
    // A hidden element is judged when it shows again.
    else if (!shown.has(node) && isControl(node) && !node.checkVisibility()) kept.add(node);
    else {
      entry.part = shown.get(node);
      const now = identify(entry.part ?? describe(node));
      // A row is recognised only once a similar row has appeared.
      const gainedRow =
        !identity.row &&
        now.row &&
        ["role", "name", "fixed", "scope"].every((key) => Reflect.get(now, key) === Reflect.get(identity, key));
      if ((now.key === identity.key || gainedRow) && sameScreen(identity, now)) {
        kept.add(node);
        bind(entry, node, { ...now, path: identity.path });
      } else {
        unsure.push(entry);
        candidates.set(node, now);
      }
    }
  }
  if (unsure.length) {
    const labels = new Set(unsure.map(({ identity }) => identity.name));
    for (const [node, part] of shown) {
      const el = /** @type {Element} */ (node);
      if (kept.has(el) || candidates.has(el)) continue;
      if ((acted || labels.has(part.text) || !isControl(el)) && isFresh(el)) candidates.set(el, identify(part));
    }
    rebind(unsure, candidates);
  }
  reconciledAt = mutationTime();
}

/** @param {Entry[]} unsure @param {Map<Element, Identity>} candidates */
function rebind(unsure, candidates) {
  const everyone = [...[...entries.values()].map((entry) => entry.identity), ...candidates.values()];
  /** @type {Map<string, Element[]>} */
  const offers = new Map();
  for (const [node, { key }] of candidates) append(offers, key, node);
  /** @type {Map<string, Entry[]>} */
  const claims = new Map();
  for (const entry of entries.values()) append(claims, entry.identity.key, entry);
  const formerly = new Map(unsure.map((entry) => [entry, entry.node]));
  for (const entry of unsure) entry.node = null;

  // First, rebind the refs whose identity matches exactly, wherever the element is now.
  for (const entry of unsure) {
    const { key, role, fixed } = entry.identity;
    const found = (offers.get(key) ?? []).filter((node) => candidates.has(node));
    const rivals = (claims.get(key) ?? []).filter((other) => other !== entry && (other.node || formerly.get(other)));
    const interchangeable = role === "link" && /^[^#\n]/.test(fixed) && !fixed.startsWith("javascript:");
    entry.twins ||= !interchangeable && (found.length > 1 || rivals.length > 0);
    const now = found.length && !entry.twins ? candidates.get(found[0]) : null;
    if (!now || !sameScreen(entry.identity, now)) continue;
    bind(entry, found[0], now);
    candidates.delete(found[0]);
  }
  // Then those that changed slightly: in their own node, or redrawn by an action in their row.
  const action = acted && { ...acted };
  for (const entry of unsure) {
    const [old, node] = [entry.identity, formerly.get(entry)];
    if (entry.node || !node) continue;
    const redrawn =
      !node.isConnected && !entry.twins && (action?.identity === old || (old.row && action?.identity.row === old.row));
    const alike = (/** @type {Element} */ el) => {
      const now = candidates.get(el);
      return (
        now &&
        (el === node || old.row || (node.id && el.id === node.id)) &&
        !claims.has(now.key) &&
        hasBecome(old, now, el, action, everyone)
      );
    };
    const found = (redrawn ? [...candidates.keys()] : [node]).filter(alike);
    const best = found.length > 1 ? found.filter((el) => candidates.get(el)?.name === old.name) : found;
    const now = best.length === 1 && candidates.get(best[0]);
    if (now) {
      bind(entry, best[0], now);
      candidates.delete(best[0]);
    } else {
      entry.reusedNode = node.isConnected ? new WeakRef(node) : undefined;
      entry.part = undefined;
      entry.identity = { ...old, row: null, section: null, words: [] };
    }
  }
  const gone = unsure.filter((entry) => !entry.node);
  for (const entry of gone.slice(0, -MOST_GONE)) entries.delete(entry.ref);
}
