// One observer of the document and its shadow roots. It dates each change, for caches and identities.
import { nativeProp } from "../dom.js";

let mutationClock = 0;
/** When a node was inserted or had an attribute set: all inside it may look different. @type {WeakMap<Node, number>} */
const renewed = new WeakMap();
/** When anything inside a node last changed. @type {WeakMap<Node, number>} */
const touched = new WeakMap();
/** @type {Set<Document | ShadowRoot>} */
const observedRoots = new Set();
/** @type {((records: MutationRecord[]) => void)[]} */
const mutationListeners = [];

/** @param {Node} node @returns {Node | null} */
const above = (node) => (node instanceof ShadowRoot ? node.host : nativeProp(node, "parentNode"));

/** @param {Node} node */
function touch(node) {
  for (let at = /** @type {Node | null} */ (node); at && touched.get(at) !== mutationClock; at = above(at)) {
    touched.set(at, mutationClock);
  }
}

/** @param {MutationRecord[]} records */
function record(records) {
  if (!records.length) return;
  mutationClock++;
  for (const { type, target, addedNodes } of records) {
    touch(target);
    if (type === "attributes") renewed.set(target, mutationClock);
    else for (const node of addedNodes) renewed.set(node, mutationClock);
  }
  for (const listener of mutationListeners) listener(records);
}

const observer = new MutationObserver(record);

/** @param {Document | ShadowRoot} root */
export function observe(root) {
  if (observedRoots.has(root)) return;
  observedRoots.add(root);
  observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
}

export const stopObserving = () => observer.disconnect();

/** The document and the shadow roots met so far that are still in it. */
export function knownRoots() {
  for (const root of observedRoots) if (!root.isConnected) observedRoots.delete(root);
  return [...observedRoots];
}

/** Processes pending mutations, and returns a time that any later change exceeds. */
export function mutationTime() {
  record(observer.takeRecords());
  return mutationClock;
}

/** Count `node` as changed, for a reason that no observer sees. @param {Node} node */
export function renew(node) {
  mutationClock++;
  touch(node);
  renewed.set(node, mutationClock);
}

/** @param {Node} node */
export const renewedAt = (node) => renewed.get(node) ?? 0;

/** @param {Node} node */
export const touchedAt = (node) => touched.get(node) ?? 0;

/** @param {(records: MutationRecord[]) => void} listener */
export const onMutations = (listener) => mutationListeners.push(listener);
