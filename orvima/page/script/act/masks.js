// Fields that do not hold text as it is given: masks, fields that hear only keys, and rows of one-character boxes.
import { closest, pageRoot, queryAll } from "../dom.js";
import { valueOf } from "../read/controls.js";
import { keyed } from "../read/probe.js";
import { takesText } from "../read/roles.js";
import { isSeen } from "../read/visibility.js";

const WIDEST_BOX = 72;
const MOST_BOXES = 40;
const LONGEST_MASKED = 40;

/** One spelling for each number. A float would take long numbers that differ for the same. @param {string} number */
const spelling = (number) =>
  number
    .replace(/^(-?)0+(?=\d)/, "$1")
    .replace(/(\.\d*?)0*$/, "$1")
    .replace(/\.$/, "");

/** The number that an amount such as "$1,234.50" or "1.234,50 €" stands for. @param {string} text */
function amount(text) {
  const match =
    /^(-?)\p{Sc}?\s?(-?)(\d+|\d{1,3}(?:([,.' \u00a0\u202f])\d{3})(?:\4\d{3})*)(?:(?!\4\d)[.,](\d+)|[.,](\d{1,2}))?\s?[\p{Sc}%]?$/u.exec(
      text.trim(),
    );
  return match ? spelling(`${match[1] || match[2]}${match[3].replace(/\D/g, "")}.${match[5] ?? match[6] ?? 0}`) : null;
}

/** @param {string} text */
export const lettersAndDigits = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}\p{M}]/gu, "");

/** @param {string} typed @param {string} actual */
function isRewritten(typed, actual) {
  const plain = /^-?\d+(\.\d+)?$/.test(typed.trim()) ? spelling(typed.trim()) : amount(typed);
  if (plain !== null && amount(actual) !== null) return plain === amount(actual);
  if (lettersAndDigits(typed) !== lettersAndDigits(actual)) return false;
  // Separators may come and go between figures. Any other character that was typed must still be there.
  const needed = typed.toLowerCase().replace(plain === null && !/\p{L}{3}/u.test(typed) ? /[\s().+/-]/g : /\s/g, "");
  let from = 0;
  return [...needed].every((character) => (from = actual.toLowerCase().indexOf(character, from) + 1) > 0);
}

/** Whether a mask may have put `head` before the text: a dialling code, or a label such as "INV-". The start of a number
 * is none, nor is what is left of the old value. @param {string} head @param {string} typed @param {string} old */
function isFixedPrefix(head, typed, old) {
  if (/^\+\d{1,3}[\s(-]*$/.test(head)) return !typed.startsWith("+");
  if (/[\p{L}\d]$/u.test(old) && head.startsWith(old)) return false;
  return (
    /\p{L}/u.test(head) && !/\d[.,:]$|\s-$/.test(head) && (/[^\p{L}\d]$/u.test(head) || /\D\d$/.test(head + typed[0]))
  );
}

/** Whether a mask has only changed how `typed` is written. @param {string} typed @param {string} actual
 * @param {string} old what the field held before */
export function reformatted(typed, actual, old) {
  if (isRewritten(typed, actual)) return true;
  // An empty mask still shows its fixed parts.
  if (!typed) return /^\+\d{1,3}[^\p{L}\d]*$/u.test(actual);
  if (actual.length > 200) return false;
  const unitless = /\d$/.test(typed) ? actual.replace(/(?<=\d)\s+[\p{L}°²³/]{1,6}$/u, "") : actual;
  return [...unitless].some(
    (_, at) => (!at || isFixedPrefix(unitless.slice(0, at), typed, old)) && isRewritten(typed, unitless.slice(at)),
  );
}

/** Such a field cancels each key and writes its value itself, so text that comes with no key is lost later.
 * @param {Element} input @param {string} text */
export function hearsOnlyKeys(input, text) {
  const key = /[a-z\d]/i.exec(text)?.[0] ?? "0";
  const init = { bubbles: true, cancelable: true, composed: true, key };
  const [code, charCode] = [key.toUpperCase().charCodeAt(0), key.charCodeAt(0)];
  return (
    !input.dispatchEvent(new KeyboardEvent("keydown", { ...init, keyCode: code })) ||
    !input.dispatchEvent(new KeyboardEvent("keypress", { ...init, keyCode: charCode, charCode }))
  );
}

/** A mask that lets each key through, and draws what it heard only on losing the focus, fails no trial. So a short
 * text with figures is typed into any field that could be one. @param {HTMLInputElement} input @param {string} text */
export const mayBeLateMask = (input, text) =>
  keyed.has(input) && input.selectionStart !== null && text.length <= LONGEST_MASKED && /\d/.test(text);

/** `el` and the text inputs after it in its form. @param {Element} el */
function inputsFrom(el) {
  const inputs = queryAll("input", closest(el, (at) => at.matches("form,fieldset")) ?? pageRoot());
  const following = inputs.slice(inputs.indexOf(el)).slice(0, MOST_BOXES);
  return /** @type {HTMLInputElement[]} */ (following.filter((each) => takesText(each) && isSeen(each)));
}

/** The one-character boxes of a code, from `el` on; none if `el` is no such box. @param {Element} el */
export function boxesFrom(el) {
  if (!(el instanceof HTMLInputElement) || (el.maxLength !== 1 && el.offsetWidth > WIDEST_BOX)) return [];
  const { top, width } = el.getBoundingClientRect();
  const isAlike = (/** @type {HTMLInputElement} */ other) => {
    const box = other.getBoundingClientRect();
    return el.maxLength === 1 ? other.maxLength === 1 : Math.abs(box.top - top) + Math.abs(box.width - width) < 4;
  };
  const inputs = inputsFrom(el);
  const end = inputs.findIndex((each) => !isAlike(each));
  const boxes = end < 0 ? inputs : inputs.slice(0, end);
  return boxes.length >= (el.maxLength === 1 ? 2 : 4) ? boxes : [];
}

/** What the inputs after `el` hold. This is read for every fill, so it looks into no shadow root.
 * @param {Element} el @returns {Map<Element, string>} */
export function valuesAfter(el) {
  if (!(el instanceof HTMLInputElement)) return new Map();
  const inputs = [.../** @type {Document} */ (el.getRootNode()).querySelectorAll("input")];
  const next = inputs.indexOf(el) + 1;
  return new Map(inputs.slice(next, next + MOST_BOXES).map((each) => [each, each.value]));
}

/** Whether the page has spread the text over the inputs from `el` on. One that is as it was `before` may hold its part
 * by chance, unless `el` had no room for more. @param {Element} el @param {string} text
 * @param {Map<Element, string>} before */
export function spreadOver(el, text, before) {
  const [inputs, wanted] = [inputsFrom(el), text.replace(/[\s-]/g, "").toLowerCase()];
  let held = "";
  const last = inputs.findIndex((each) => (held += valueOf(each).toLowerCase()) === wanted);
  const isFull = last > 0 && inputs[0].maxLength === valueOf(el).length;
  return isFull || inputs.slice(1, last + 1).some((each) => before.get(each) !== each.value);
}
