// Listeners and closed shadow roots, which scripts cannot see and the driver finds through CDP.
import { closedRoots, is, shadowOf } from "../dom.js";
import { observe, renew } from "../watch/mutations.js";

const MOST_POSSIBLE_HOSTS = 400;
/** @type {WeakSet<Element>} */
export const listening = new WeakSet();
/** Fields that listen for keys and for losing the focus, and not for input. @type {WeakSet<Node>} */
export const keyed = new WeakSet();
/** @type {WeakSet<Element>} */
const examined = new WeakSet();
/** @type {Element[]} */
let possibleHosts = [];

/** Queues `el` for the driver to check for a closed shadow root. @param {Element} el */
export function notePossibleHost(el) {
  if (examined.has(el) || possibleHosts.length >= MOST_POSSIBLE_HOSTS || shadowOf(el) || !is(el, ":defined")) return;
  examined.add(el);
  possibleHosts.push(el);
}

export const hasPossibleHosts = () => possibleHosts.length > 0;

export function takePossibleHosts() {
  const taken = possibleHosts;
  possibleHosts = [];
  return taken;
}

/** @param {Node[]} nodes */
export function adoptKeyed(...nodes) {
  for (const node of nodes) keyed.add(node);
}

/** Registers the closed roots and the click-listening nodes that the driver found. @param {Node[]} nodes */
export function adopt(...nodes) {
  for (const node of nodes) {
    if (node.getRootNode({ composed: true }) !== document) continue;
    if (node instanceof Element) {
      listening.add(node);
      renew(node);
    }
    for (let root = node.getRootNode(); root instanceof ShadowRoot; root = root.host.getRootNode()) {
      // Skip the browser's own shadow roots, such as those of inputs and players.
      if (shadowOf(root.host) || is(root.host, "input,textarea,select,video,audio,details,svg *")) break;
      closedRoots.set(root.host, root);
      observe(root);
      renew(root.host);
    }
  }
}
