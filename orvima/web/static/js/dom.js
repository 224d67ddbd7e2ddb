// Building the page. Text only ever goes in as text nodes, so nothing that a site says can become markup.

/** @typedef {Node | string | null | undefined | false} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>} Attributes */

/** @template {Element} E @param {E} el @param {Attributes} attributes @param {Child[]} children */
function fill(el, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") el.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) el.setAttribute(name, value === true ? "" : String(value));
  }
  put(el, ...children);
  return el;
}

/** @template {keyof HTMLElementTagNameMap} T @param {T} tag @param {Attributes} attributes @param {Child[]} children */
export const h = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

/** @param {string} tag @param {Attributes} attributes @param {Child[]} children */
export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** Replace what an element holds. @param {Element} el @param {Child[]} children */
export function put(el, ...children) {
  el.replaceChildren(...children.flatMap((child) => (child ? [child] : [])));
}

/** Leaves alone text that has not changed, and so its selection. @param {Node} el @param {string} text */
export function say(el, text) {
  if (el.textContent !== text) el.textContent = text;
}

/** @param {Element} el @param {boolean} current */
export function markCurrent(el, current) {
  el.ariaCurrent = current ? "page" : null;
}

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** A row for each item, kept for as long as its key is, so that focus and pictures survive an update.
 * @template T @template {{el: Element, update(item: T): void}} R */
export class Rows {
  /** @type {Map<string, R>} */
  byKey = new Map();

  /** @param {Element} parent @param {(item: T) => string} keyOf @param {(item: T) => R} make */
  constructor(parent, keyOf, make) {
    this.parent = parent;
    this.keyOf = keyOf;
    this.make = make;
  }

  /** @param {T[]} items */
  show(items) {
    const keys = new Set(items.map(this.keyOf));
    for (const [key, row] of this.byKey) {
      if (keys.has(key)) continue;
      row.el.remove();
      this.byKey.delete(key);
    }
    items.forEach((item, index) => {
      const row = this.byKey.get(this.keyOf(item)) ?? this.make(item);
      this.byKey.set(this.keyOf(item), row);
      const there = this.parent.children[index] ?? null;
      if (there !== row.el) this.parent.insertBefore(row.el, there);
      row.update(item);
    });
  }
}
