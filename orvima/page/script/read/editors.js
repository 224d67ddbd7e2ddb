// Code editors and terminals that draw their own text and take keys through a hidden input. The box that a person sees
// is the control, and stands for that input.
import { closest, focused, is, pageRoot, parentOf } from "../dom.js";
import { isTerminal } from "../context/code.js";
import { knownRoots, mutationTime, renew } from "../watch/mutations.js";

const TAKES_RAW_KEYS = "[role=textbox],[spellcheck=false],[autocapitalize=off],[autocapitalize=none],[wrap=off]";
const NOT_FOR_TYPING = "[aria-hidden=true],:disabled,[tabindex^='-']:not(:focus)";
const NOT_IN_EDITORS = "h1,h2,h3,label,form,table,[role=grid],a[href],button,select,iframe,[contenteditable=true]";
/** @type {WeakMap<Element, HTMLElement>} */
const inputsByEditor = new WeakMap();
/** @type {WeakMap<Element, Element>} */
const editorsByInput = new WeakMap();
/** @type {{time: number, focus: Element | null}} */
let lastSearch = { time: -1, focus: null };

/** @param {Element} el */
export const drawsOwnText = (el) => inputsByEditor.has(el);

/** The element that takes the keys for `el`. @param {Element} el */
export const inputOf = (el) => inputsByEditor.get(el) ?? el;

/** The editor whose hidden input `el` is, or else `el`. @param {Element} el */
export const editorOf = (el) => editorsByInput.get(el) ?? el;

/** @param {Element} el */
export const editorAround = (el) => editorsByInput.get(el) ?? closest(el, drawsOwnText);

export function focusedField() {
  const el = focused();
  return el && editorOf(el);
}

/** @param {Element} el */
const hasEditContext = (el) => Boolean(Reflect.get(el, "editContext"));

/** @param {Element} el */
export const isMonospace = (el) => /mono|courier|consol|menlo/i.test(getComputedStyle(el).fontFamily);

/** Hidden by its own style or by a wrapper made for that, and not by a folded panel. @param {Element} input */
function isTuckedAway(input) {
  const [{ width, height, right }, style] = [input.getBoundingClientRect(), getComputedStyle(input)];
  if (Math.min(width, height) <= 4 || right + scrollX < 0 || style.opacity === "0" || Number(style.zIndex) < 0)
    return true;
  const wrapper = input.parentElement;
  return wrapper?.childElementCount === 1 && wrapper.offsetWidth <= 4 && wrapper.offsetHeight <= 4;
}

/** @param {Element} box */
function hasRoomForText(box) {
  const { width, height } = box.getBoundingClientRect();
  return width >= 40 && height >= 10;
}

/** The box around a hidden input, or beside it, in which its text is drawn. @param {Element} input */
function drawingFor(input) {
  const isPlain = (/** @type {Element} */ box) =>
    box !== pageRoot() &&
    !is(box, `html,${NOT_IN_EDITORS}`) &&
    ![...box.querySelectorAll(`${NOT_IN_EDITORS},textarea,input`)].some(
      (el) => el !== input && el.checkVisibility({ visibilityProperty: true }) && !isTuckedAway(el),
    );
  const around = closest(parentOf(input), hasRoomForText);
  if (around && isPlain(around)) return around;
  return [input.previousElementSibling, input.nextElementSibling].find(
    (box) => box && hasRoomForText(box) && isPlain(box) && (box.localName === "canvas" || isMonospace(box)),
  );
}

/** @param {Element} input @param {boolean} hasFocus */
function examine(input, hasFocus) {
  if (editorsByInput.has(input) || !(input instanceof HTMLElement)) return;
  if (!(input instanceof HTMLTextAreaElement || hasEditContext(input)) || is(input, NOT_FOR_TYPING)) return;
  if (!(hasFocus || is(input, TAKES_RAW_KEYS) || isTerminal(input)) || closest(input, drawsOwnText)) return;
  if (!input.checkVisibility({ visibilityProperty: true })) return;
  const editor = isTuckedAway(input) ? drawingFor(input) : hasEditContext(input) ? input : null;
  if (!editor) return;
  inputsByEditor.set(editor, input);
  editorsByInput.set(input, editor);
  renew(editor);
}

/** Look for editors that have come since the last search. */
export function findEditors() {
  const focus = focused();
  if (lastSearch.time === mutationTime() && lastSearch.focus === focus) return;
  for (const root of knownRoots())
    for (const input of root.querySelectorAll("textarea,[role=textbox]")) examine(input, false);
  if (focus) examine(focus, true);
  lastSearch = { time: mutationTime(), focus };
}

/** Whether the editor paints its text as a picture. @param {Element} editor */
export const isPainted = (editor) =>
  drawsOwnText(editor) &&
  [editor, ...editor.querySelectorAll("canvas")].some(
    (el) => el.localName === "canvas" && el.clientWidth > 0.8 * editor.clientWidth,
  );
