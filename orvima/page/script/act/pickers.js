// The browser draws a dropdown's list and a date or colour picker outside the page, so the dashboard's picture lacks
// them. While a person's input is passed on, this notes the one that they ask for, and the dashboard draws its own.
import { Refusal, closest, elementAt, focused, is, tidy } from "../dom.js";
import { fireChange } from "./fields.js";

const PICKER_EVENTS = ["mousedown", "click", "keydown", "input"];
const MOST_SUGGESTIONS = 200;
const TYPE_AHEAD_MS = 1000;

/** @typedef {HTMLSelectElement | HTMLInputElement} PickerField */
/** @type {PickerField | null} */
let askedFor = null;
/** What the dashboard is showing. @type {{field: PickerField, options: HTMLOptionElement[]} | null} */
let shownPicker = null;
let lastLetterAt = -Infinity;

/** A list box, and a list that the page has styled, are drawn in the page. @param {Element} el */
const isDropdown = (el) =>
  el instanceof HTMLSelectElement &&
  !el.multiple &&
  el.size <= 1 &&
  !is(el, ":disabled") &&
  [null, "::picker(select)"].some((part) => getComputedStyle(el, part).appearance !== "base-select");

/** @param {Event} event */
function opensDropdown(event) {
  if (!(event instanceof KeyboardEvent))
    return event.type === "mousedown" && !(/** @type {MouseEvent} */ (event).button);
  const { key, altKey, timeStamp } = event;
  const typingAhead = timeStamp - lastLetterAt < TYPE_AHEAD_MS;
  if (key.length === 1 && key !== " ") lastLetterAt = timeStamp;
  const mac = navigator.platform.startsWith("Mac");
  if (/^Arrow(Up|Down)$/.test(key)) return altKey || mac;
  return key === " " ? !typingAhead : !mac && /^(Enter|F4)$/.test(key);
}

/** Take the place of the browser's own picker, once the page's listeners have let it open.
 * @param {Event} event @param {PickerField} field */
function insteadOfDefault(event, field) {
  const over = new AbortController();
  const path = event.composedPath();
  for (const node of path) {
    const atEnd = (/** @type {Event} */ seen) => {
      if (seen !== event || event.defaultPrevented || !(event.cancelBubble || node === path.at(-1))) return;
      event.preventDefault();
      if (event.type === "mousedown") field.focus({ preventScroll: true });
      askedFor = field;
    };
    node.addEventListener(event.type, atEnd, { signal: over.signal });
  }
  setTimeout(() => over.abort());
}

/** Note and close a picker that no event announces: a date's, or one that a script has opened. */
function noteOpenPicker() {
  if (!CSS.supports("selector(:open)")) return;
  const open = [focused(), document.querySelector("select:open, input:open")].find(
    (el) => el && is(el, ":open") && (isDropdown(el) || (el instanceof HTMLInputElement && !suggests(el))),
  );
  if (!open) return;
  askedFor = /** @type {PickerField} */ (open);
  askedFor.focus({ preventScroll: true });
  // Only a loss of focus closes it, and a page might take that for the end of the edit.
  const over = new AbortController();
  for (const type of ["blur", "focusout", "focus", "focusin"])
    addEventListener(type, (event) => event.stopImmediatePropagation(), { capture: true, signal: over.signal });
  askedFor.blur();
  askedFor.focus({ preventScroll: true });
  over.abort();
}

/** @param {Element} el */
const suggests = (el) =>
  el instanceof HTMLInputElement && el.list && !el.readOnly && /^(text|search|url|tel|email|number)$/.test(el.type);

/** @param {Event} event */
function notePickerEvent(event) {
  const [first] = event.composedPath();
  // A closed shadow root hides the event's target.
  const inner = event instanceof MouseEvent ? elementAt(event.clientX, event.clientY) : focused();
  const target =
    first instanceof Element && closest(inner, (el) => el === first) && !is(first, "input") ? inner : first;
  if (!(target instanceof Element)) return;
  const field = /** @type {PickerField} */ (target);
  if (isDropdown(field)) {
    if (event.isTrusted && opensDropdown(event)) insteadOfDefault(event, field);
  } else if (is(field, "input[type=color i]:enabled")) {
    if (event.type === "click") insteadOfDefault(event, field);
  } else if (suggests(field)) {
    const { type, key } = /** @type {KeyboardEvent} */ (event);
    if (event.isTrusted && (/^(click|input)$/.test(type) || key === "ArrowDown")) askedFor = field;
  }
  // In a tab that is not in front, the browser closes a picker as soon as it has opened.
  scheduler.postTask(noteOpenPicker, { priority: "user-blocking" });
}

export function watchForPicker() {
  askedFor = null;
  for (const type of PICKER_EVENTS) addEventListener(type, notePickerEvent, true);
}

/** @param {HTMLInputElement} field */
function suggestionsFor({ list, value }) {
  const typed = value.trim().toLowerCase();
  return [...(list?.options ?? [])]
    .filter((each) => each.value && !each.disabled && `${each.value}\n${each.label}`.toLowerCase().includes(typed))
    .slice(0, MOST_SUGGESTIONS);
}

/** Stops watching, and describes the picker that was asked for meanwhile, if any. */
export function takePicker() {
  for (const type of PICKER_EVENTS) removeEventListener(type, notePickerEvent, true);
  noteOpenPicker();
  const field = askedFor;
  askedFor = null;
  if (!field?.isConnected) return null;
  const box = field.getBoundingClientRect().toJSON();
  if (field instanceof HTMLSelectElement) {
    const options = [...field.options].filter(
      (each) => !closest(each, (el) => getComputedStyle(el).display === "none"),
    );
    shownPicker = { field, options };
    const listed = options.map((each) => ({
      label: tidy(each.label),
      group: tidy(each.closest("optgroup")?.label),
      disabled: is(each, ":disabled"),
      selected: each.selected,
    }));
    return { kind: "list", box, options: listed };
  }
  if (suggests(field)) {
    if (field !== focused()) return null;
    const options = suggestionsFor(field);
    shownPicker = { field, options };
    const listed = options.map(({ value, label }) => ({ label: value, detail: label === value ? "" : tidy(label) }));
    return options.length ? { kind: "suggestions", box, options: listed } : null;
  }
  shownPicker = { field, options: [] };
  return { kind: field.type, box, value: field.value, min: field.min, max: field.max, step: field.step };
}

/** @param {number | string} choice an option's place in the list that was shown, or a date or a colour */
export function chooseInPicker(choice) {
  const { field, options = [] } = shownPicker ?? {};
  if (!field?.isConnected || is(field, ":disabled"))
    throw new Refusal("stale_ref", "That field has gone from the page.");
  const state = () => (field instanceof HTMLSelectElement ? field.selectedIndex : field.value);
  const before = state();
  if (typeof choice === "number") {
    const option = options[choice];
    if (!option?.isConnected || is(option, ":disabled"))
      throw new Refusal("stale_ref", "The list does not offer that now. Open it again.");
    if (field instanceof HTMLSelectElement) option.selected = true;
    else field.value = option.value;
  } else {
    const trial = Object.assign(document.createElement("input"), { type: field.type, value: choice });
    if (field instanceof HTMLSelectElement || (choice && !trial.value))
      throw new Refusal("bad_argument", "The field does not take that value.");
    field.value = choice;
  }
  if (state() !== before) fireChange(field);
}

/** Answer a file chooser. No files cancels it.
 * @param {HTMLInputElement} field @param {{name: string, type: string, data: string}[]} files with base64 data */
export function giveFiles(field, files) {
  if (!files.length) return void field.dispatchEvent(new Event("cancel", { bubbles: true }));
  const chosen = new DataTransfer();
  for (const { name, type, data } of files) {
    const text = atob(data);
    const bytes = new Uint8Array(text.length);
    for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
    chosen.items.add(new File([bytes], name, { type }));
  }
  field.files = chosen.files;
  fireChange(field);
}
