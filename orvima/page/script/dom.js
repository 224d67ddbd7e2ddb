// Traverses the rendered DOM: through slots and shadow roots, including closed roots that the driver has found.

/** An expected failure. The driver turns it into an error reply. */
export class Refusal extends Error {
  /** @param {string} code @param {string} message @param {boolean} transient whether a retry may succeed */
  constructor(code, message, transient = false) {
    super(message);
    this.code = code;
    this.transient = transient;
  }
}

/** @type {WeakMap<Element, ShadowRoot>} */
export const closedRoots = new WeakMap();

/** @param {string} name */
const getterOf = (name) =>
  /** @type {(this: Node) => Node | null} */ (Object.getOwnPropertyDescriptor(Node.prototype, name)?.get);
/** Like `nativeProp`, and quicker, for what every walk reads of every node. */
const [firstChildOf, nextSiblingOf, parentNodeOf] = ["firstChild", "nextSibling", "parentNode"].map(getterOf);

/** Reads a native property. A form's fields shadow its properties: `form.parentNode` may be an input of that name.
 * @template {Node} N @template {keyof N} K @param {N} node @param {K} name @returns {N[K]} */
export const nativeProp = (node, name) =>
  node instanceof HTMLFormElement ? Reflect.get(Element.prototype, name, node) : node[name];

/** @param {Element} el @param {string} selector */
export const is = (el, selector) => Element.prototype.matches.call(el, selector);

/** @param {Element} el */
export const shadowOf = (el) => el.shadowRoot ?? closedRoots.get(el) ?? null;

/** @param {Element} el @returns {Node[]} */
export function childrenOf(el) {
  if (el instanceof HTMLSlotElement) {
    const assigned = el.assignedNodes();
    if (assigned.length) return assigned;
  }
  const children = [];
  for (let node = firstChildOf.call(shadowOf(el) ?? el); node; node = nextSiblingOf.call(node)) children.push(node);
  return children;
}

/** @param {Node} node @returns {Element | null} */
export function parentOf(node) {
  const parent = parentNodeOf.call(node);
  if (parent instanceof ShadowRoot) return parent.host;
  if (!(parent instanceof Element)) return null;
  const root = shadowOf(parent);
  if (!root) return parent;
  const child = /** @type {Element} */ (node);
  const slots = () => [...root.querySelectorAll("slot")];
  return child.assignedSlot ?? slots().find((slot) => slot.assignedNodes().includes(node)) ?? parent;
}

/** The nearest of `node` and its ancestors that passes `test`.
 * @param {Node | null} node @param {(el: Element) => unknown} test */
export function closest(node, test) {
  for (let at = node; at; at = parentOf(at)) if (at instanceof Element && test(at)) return at;
  return null;
}

/** @param {Node | null} node @param {Element} ancestor */
export const within = (node, ancestor) => closest(node, (el) => el === ancestor) !== null;

/** Every match, in shadow roots too.
 * @param {string} selector @param {Document | ShadowRoot | Element} root @returns {Element[]} */
export function queryAll(selector, root = document) {
  const found = [...root.querySelectorAll(selector)];
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT);
  for (let node = /** @type {Node | null} */ (root); node; node = walker.nextNode()) {
    const shadow = node instanceof Element && shadowOf(node);
    if (shadow) for (const el of queryAll(selector, shadow)) found.push(el);
  }
  return found;
}

/** Descend from the document through shadow roots. @param {(root: DocumentOrShadowRoot) => Element | null} pick */
function deepest(pick) {
  let el = pick(document);
  for (let root; el && (root = shadowOf(el)); ) {
    const inner = pick(root);
    if (!inner || inner === el || inner.getRootNode() !== root) break;
    el = inner;
  }
  return el;
}

export const focused = () => deepest((root) => root.activeElement);

/** @param {number} x @param {number} y */
export const elementAt = (x, y) => deepest((root) => root.elementFromPoint(x, y));

export const pageRoot = () => document.body ?? document.documentElement;

// Control codes carry our markers; the rest are invisible, reorder text, or are icon glyphs.
const UNPRINTABLE =
  // eslint-disable-next-line no-control-regex
  /[\0-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u202a-\u202e\u2060-\u2069\ue000-\uf8ff\ufeff\u{e0000}-\u{e007f}]/gu;

/** @param {string} text */
export const printable = (text) => text.replace(UNPRINTABLE, "");

/** @param {string | null | undefined} text */
export const tidy = (text) => (text ? printable(text).replace(/\s+/g, " ").trim() : "");

/** @param {string} text @param {number} most */
export const shorten = (text, most) => (text.length > most ? `${text.slice(0, most - 1).toWellFormed()}…` : text);

/** @template K, V @param {Map<K, V[]>} map @param {K} key @param {V} value */
export function append(map, key, value) {
  const list = map.get(key);
  if (list) list.push(value);
  else map.set(key, [value]);
}
