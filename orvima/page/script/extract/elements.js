// Compares elements by the template that they came from.
import { parentOf } from "../dom.js";

const STATE_CLASS = /^(odd|even|first|last|active|selected|current|unread|read|is-.*|has-.*|ng-.*)$/;
const PATH_STEPS = 4;

/** @param {Element} el @returns {string[]} */
export const classNames = (el) => el.getAttribute("class")?.match(/\S+/g) ?? [];

/** The classes that say what an element is, without its number or its state. @param {Element} el */
export const lastingClasses = (el) =>
  classNames(el).flatMap((name) => (STATE_CLASS.test(name) ? [] : name.replace(/\d+$/, "")));

/** Whether two elements come from one template. A later class often tells their states apart.
 * @param {Element} a @param {Element} b */
export const sameKind = (a, b) => a.localName === b.localName && classNames(a)[0] === classNames(b)[0];

/** The posts of a blog have classes such as `post-19`. @param {Element} a @param {Element} b */
export const sameKindButForNumber = (a, b) =>
  a.localName === b.localName && lastingClasses(a)[0] === lastingClasses(b)[0];

/** @param {Element} a @param {Element} b */
export function sharesMostClasses(a, b) {
  const [ours, theirs] = [classNames(a), classNames(b)];
  return 2 * ours.filter((name) => theirs.includes(name)).length >= Math.max(ours.length, theirs.length);
}

/** Says where an element stands, in a way that holds on the next page too. @param {Element[]} around */
export const pathOf = (around) =>
  around
    .slice(0, Math.min(PATH_STEPS, around.length - 2))
    .map((el) => `${el.localName}.${lastingClasses(el)[0] ?? ""}`)
    .join("<");

/** @param {Node} node */
export const elementOf = (node) => /** @type {Element} */ (node instanceof Element ? node : parentOf(node));

/** Returns a lookup of an element and its ancestors, innermost first, that is valid while the page is unchanged. */
export function newAncestry() {
  /** @type {Map<Element, Element[]>} */
  const known = new Map();
  /** @param {Element | null} el @returns {Element[]} */
  function ancestry(el) {
    if (el && !known.has(el)) known.set(el, [el, ...ancestry(parentOf(el))]);
    return (el && known.get(el)) ?? [];
  }
  return ancestry;
}
