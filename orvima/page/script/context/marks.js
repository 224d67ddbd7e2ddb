// How a page marks one thing among its like: the chosen row or tile, the open channel, the project in a switcher.
import { closest, is, parentOf, tidy } from "../dom.js";

// On a command, "active" only means that it can be used.
const CURRENT =
  "[aria-current]:not([aria-current=false]),[aria-selected=true],.is-active,.selected,.current," +
  ".active:not([role=button],[role=menuitem],[aria-haspopup])";

/** A card must not change with the pointer or the focus, so classes that follow them are left out. @param {Element} el */
const steadyClassesOf = (el) => [...el.classList].filter((name) => !/hover|focus/i.test(name));

/** @param {Element} el */
function siblingsAround(el) {
  const [before, after] = [el.previousElementSibling, el.nextElementSibling];
  return [before, before?.previousElementSibling, after, after?.nextElementSibling].flatMap((each) => each ?? []);
}

/** @param {Element} el @param {Element[]} others @param {(style: CSSStyleDeclaration) => string} look */
function standsOut(el, others, look) {
  const lookOf = (/** @type {Element} */ box) =>
    [box, box.firstElementChild ?? box].map((each) => look(getComputedStyle(each))).join();
  return others.every((each) => lookOf(each) !== lookOf(el));
}

/** A page may mark the selected row with any class, but then it has a colour that the rows around it lack.
 * @param {Element} row */
export function isHighlighted(row) {
  if (is(row, ".active,.current,.is-active")) return true;
  // Of two rows, the plain one differs as much as the selected one does.
  const around = siblingsAround(row).filter((el) => !is(el, CURRENT));
  const own = steadyClassesOf(row).join();
  if (!own || !around.length || around.some((el) => steadyClassesOf(el).join() === own)) return false;
  return !row.querySelector("th[scope=col],th+th") && standsOut(row, around, (style) => style.backgroundColor);
}

/** No list holds tiles, so they are known by their classes: the others' are the same, and this one's differ a little.
 * @param {Element} el */
export function isHighlightedTile(el) {
  const own = steadyClassesOf(el);
  if (own.length < 2 || is(el, "button,a,form")) return false;
  const others = siblingsAround(el).filter(
    (each) => each.localName === el.localName && each.classList.contains(own[0]),
  );
  const theirs = others.map(steadyClassesOf);
  if (!others.length || theirs.some((each) => each.join() !== theirs[0].join() || each.join() === own.join()))
    return false;
  const isOdd = others.length > 1 || theirs[0].every((name) => own.includes(name));
  return (
    isOdd && standsOut(el, others, (style) => `${style.backgroundColor}${style.borderLeftColor}${style.boxShadow}`)
  );
}

/** The classes of `el`, if they give it a colour that its like beside it lack. Whether that means "chosen" is not known.
 * @param {Element} el @param {Element | null} control */
export function paintedClassesOf(el, control) {
  const own = steadyClassesOf(el).join(" ");
  const others = own ? siblingsAround(el).filter((each) => each.localName === el.localName && each !== control) : [];
  const differs = others.length > 0 && others.every((each) => steadyClassesOf(each).join(" ") !== own);
  return differs && standsOut(el, others, (style) => style.backgroundColor) ? own : "";
}

/** @param {string} text */
export const isCount = (text) => /^\(?\d+\+?\)?$/.test(text.trim());

/** A menu item's words. A count, as of unread mail, says nothing of an action. @param {Node} item */
export function wordsWithoutCounts(item) {
  const texts = document.createTreeWalker(item, NodeFilter.SHOW_TEXT);
  const words = [];
  while (words.length < 20 && texts.nextNode()) words.push(tidy(texts.currentNode.nodeValue));
  return tidy(words.filter((each) => !isCount(each)).join(" ")).replace(/ \(\d+\+?\)$/, "");
}

/** Whether a menu shows this item as the one that is open. @param {Node} node */
export function isOpenItem(node) {
  // A table of contents marks the section that is scrolled to.
  const target = node instanceof Element && node.getAttribute("href")?.match(/^#(.+)/)?.[1];
  if (target && document.getElementById(target)?.matches("h1,h2,h3,h4,h5,h6,section")) return false;
  const item = closest(parentOf(node), (el) => is(el, "li") && el.querySelector("a,button") === node);
  return [node, item].some((el) => el instanceof Element && is(el, CURRENT));
}
