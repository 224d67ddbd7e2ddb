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
  refocus(askedFor); // Only a loss of focus closes it.
}

/** Leave a field and come back, unseen by a page that might take that for the end of the edit.
 * @param {PickerField} field */
function refocus(field) {
  const over = new AbortController();
  for (const type of ["blur", "focusout", "focus", "focusin"])
    addEventListener(type, (event) => event.stopImmediatePropagation(), { capture: true, signal: over.signal });
  field.blur();
  field.focus({ preventScroll: true });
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

/** The choice that is being made. `heard` says that the page has had its event.
 * @type {{field: PickerField, make: () => void, isMade: () => unknown, heard: boolean} | null} */
let pendingChoice = null;
/** False in a page that was running before Orvima came, whose listeners may hear an event before it is stopped. */
let listensFirst = false;

/** @param {Event} event */
function filterChoiceEvent(event) {
  if (!pendingChoice) return;
  if (!event.type.startsWith("key") && (pendingChoice.heard || pendingChoice.isMade())) pendingChoice.heard = true;
  else event.stopImmediatePropagation();
}

/** Call this before the page adds listeners of its own, so that they come later. */
export function listenForChoices() {
  listensFirst = document.readyState === "loading" && !document.scripts.length;
  for (const type of ["keydown", "keypress", "keyup", "input", "change"])
    addEventListener(type, filterChoiceEvent, true);
}

/** Only real input makes a trusted event. So this puts the field a key or two away from the choice, and returns what
 * to send. The page gets none of the keys, and no value but the chosen one.
 * @param {number | string} choice an option's place in the list that was shown, or a date or a colour
 * @returns {{keys?: string[], text?: string}} */
export function beginChoice(choice) {
  endChoice();
  const { field, options = [] } = shownPicker ?? {};
  if (!field?.isConnected || is(field, ":disabled"))
    throw new Refusal("stale_ref", "That field has gone from the page.");
  const option = typeof choice === "number" ? options[choice] : null;
  if (typeof choice === "number" && (!option?.isConnected || is(option, ":disabled")))
    throw new Refusal("stale_ref", "The list does not offer that now. Open it again.");
  const isList = field instanceof HTMLSelectElement;
  const { value } = option ?? Object.assign(document.createElement("input"), { type: field.type, value: choice });
  if (!option && (isList || (choice && !value)))
    throw new Refusal("bad_argument", "The field does not take that value.");
  const isMade = () => (isList ? option?.selected : field.value === value);
  if (isMade()) return {};

  const make = () => void (isList && option ? (option.selected = true) : (field.value = value));
  pendingChoice = { field, make, isMade, heard: false };
  refocus(field); // This ends a list's search by letters, and goes to a date's first part.
  if (focused() !== field || field.type === "color" || (!value && !isList)) return {};
  if (!option) {
    if (!listensFirst) return {}; // The page would hear of the date between the two keys.
    make();
    return { keys: ["ArrowUp", "ArrowDown"] };
  }
  if (!isList) {
    field.select();
    return { text: value };
  }
  field.selectedIndex = option.index - 1;
  const [letter] = option.label.trim();
  // On a Mac an arrow opens the list.
  return { keys: /^[a-z\d]$/i.test(letter) ? [letter] : navigator.platform.startsWith("Mac") ? [] : ["ArrowDown"] };
}

/** Where no key could make the choice, a script does. */
export function endChoice() {
  if (!pendingChoice) return;
  const { field, make, heard } = pendingChoice;
  pendingChoice = null;
  if (!heard) {
    make();
    fireChange(field);
  } else if (suggests(field) && focused() === field) refocus(field); // A text's `change` comes as it is left.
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
