// Records an element's state before an input, to check afterwards whether the input had an effect.
import { closest, focused, pageRoot } from "../dom.js";
import { checkedState } from "../read/controls.js";
import { editorAround, editorOf, focusedField } from "../read/editors.js";
import { takesText } from "../read/roles.js";
import { labelOf } from "../watch/view.js";
import { takeFocus } from "./fields.js";
import { noteTerminal } from "./terminals.js";

/** @type {{checked: string | null, place: number[]}} */
let subjectBefore = { checked: null, place: [] };
/** @type {{el: Element | null, caret: string}} */
let caretBefore = { el: null, caret: "" };

/** @param {Element} el */
export const checkedOf = (el) => checkedState(el instanceof HTMLLabelElement ? (el.control ?? el) : el);

/** The element's position within its parents, which scrolling does not change. @param {Element} el */
function placeOf(el) {
  const [box, parent] = [el, el.parentElement ?? el].map((each) => each.getBoundingClientRect());
  const outer = (el.parentElement?.parentElement ?? el).getBoundingClientRect();
  return [
    box.left - parent.left,
    box.top - parent.top,
    parent.left - outer.left,
    parent.top - outer.top,
    parent.width,
    parent.height,
  ];
}

/** @param {Element} el */
export function noteSubject(el) {
  subjectBefore = { checked: checkedOf(el), place: placeOf(el) };
}

/** `stuck` is the state of a checkbox that the click did not change. @param {Element} el */
export function afterClick(el) {
  const field = el instanceof HTMLLabelElement ? el.control : (editorAround(el) ?? el);
  const stuck = subjectBefore.checked !== null && subjectBefore.checked === checkedOf(el);
  return {
    stuck: stuck && subjectBefore.checked,
    checked: checkedOf(el),
    typing: field && takesText(field) && closest(focusedField(), (at) => at === field) !== null,
  };
}

/** @param {Element} el */
export const hasMoved = (el) => placeOf(el).some((value, i) => Math.abs(value - subjectBefore.place[i]) > 2);

function caretNow() {
  const [field, range] = [/** @type {HTMLInputElement | null} */ (focused()), getSelection()];
  return [
    field?.selectionStart,
    field?.selectionEnd,
    range?.anchorOffset,
    range?.focusOffset,
    String(range).length,
  ].join();
}

/** @param {Element} el @param {boolean} focusFirst */
export function noteCaret(el, focusFirst) {
  if (focusFirst) takeFocus(el);
  noteTerminal(focusedField());
  caretBefore = { el: focused(), caret: caretNow() };
}

export function caretSince() {
  const el = focused();
  const elsewhere = el !== caretBefore.el;
  return {
    focused: elsewhere && el && el !== pageRoot() ? labelOf(editorOf(el)) : "",
    moved: elsewhere || caretNow() !== caretBefore.caret,
  };
}
