// Prepares a field for text and reads its value back. For a file input, the driver sets the files and this checks them.
import { Refusal, focused, is, pageRoot, queryAll, within } from "../dom.js";
import { isDisabled, isReadonly, valueOf, valueShown } from "../read/controls.js";
import { takesText } from "../read/roles.js";
import { isSecret } from "../read/secrets.js";
import { isSeen } from "../read/visibility.js";
import { enterCause } from "../watch/causes.js";
import { labelOf } from "../watch/view.js";

const FORMATS = new Map(
  Object.entries({
    date: "2027-01-31",
    time: "14:30",
    "datetime-local": "2027-01-31T14:30",
    month: "2027-01",
    week: "2027-W05",
    color: "#336699",
    range: "5",
    number: "12.5",
  }),
);

/** The field's value before keys were typed into it; null for a fill. @type {string | null} */
let valueBefore = null;
let hadSelection = false;

/** @param {HTMLInputElement} input */
const isPicker = (input) => FORMATS.has(input.type) && input.type !== "number";

/** The field that a label or a wrapper stands for. @param {Element} el */
export function fieldIn(el) {
  if (el instanceof HTMLLabelElement) return el.control ?? el;
  if (is(el, "input,textarea,select,button,a,body") || takesText(el)) return el;
  const inner = queryAll("input,textarea,select,[contenteditable]", el).filter(isSeen);
  return inner.length === 1 ? inner[0] : el;
}

/** @param {Element} el */
export function fireChange(el) {
  el.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  el.dispatchEvent(new Event("change", { bubbles: true }));
}

/** Refuse, before anything changes, text that the field cannot take. @param {Element} el @param {string} text @param {boolean} replace */
export function checkField(el, text, replace) {
  const input = el instanceof HTMLInputElement ? el : null;
  if (replace && !takesText(el) && !FORMATS.has(input?.type ?? "")) {
    const tool = el instanceof HTMLSelectElement ? "browse_select" : input?.files ? "browse_set_files" : "browse_click";
    throw new Refusal("bad_argument", `${labelOf(el)} takes no text. Use ${tool}.`);
  }
  if (isReadonly(el)) throw new Refusal("disabled", `${labelOf(el)} is read-only. If it opens a picker, click it.`);
  if (!input || !(replace || isPicker(input))) return;
  if (/[\r\n]/.test(text)) {
    throw new Refusal(
      "bad_argument",
      `${labelOf(el)} holds one line. Fill it without the line break, then press Enter.`,
    );
  }
  const example = FORMATS.get(input.type);
  if (!example || !text) return;
  const trial = document.createElement("input");
  trial.type = input.type === "range" ? "number" : input.type;
  trial.value = text;
  if (!trial.value || (input.type === "color" && !/^#[\da-f]{6}$/i.test(text))) {
    throw new Refusal("bad_argument", `${labelOf(el)} is a ${input.type} field. Give a value like ${example}.`);
  }
}

/** Each frame has an active element of its own, also while another frame has the keys. @param {Element} el */
const hasFocus = (el) => within(focused(), el) && (window === top || document.hasFocus());

/** @param {Element} el */
export function takeFocus(el) {
  if (hasFocus(el)) return;
  if (window !== top) focus();
  const host = /** @type {HTMLElement} */ (is(el, "[contenteditable] *") ? el.closest("[contenteditable]") : el);
  host.focus({ preventScroll: true });
}

/** Select what a fill replaces, or put the caret at the end for typing. Pickers take no keys, and are set here.
 * @param {Element} el @param {string} text @param {boolean} replace @param {boolean} isLong
 * @returns {"set" | "keys" | "end" | "lines"} */
export function prepareField(el, text, replace, isLong) {
  enterCause("action");
  valueBefore = replace ? null : valueOf(el);
  const hadFocus = hasFocus(el);
  hadSelection = hadFocus && String(getSelection()) !== "";
  takeFocus(el);
  if (el instanceof HTMLInputElement && isPicker(el)) {
    valueBefore = null;
    el.value = text;
    fireChange(el);
    return "set";
  }
  // Chromium lays the field out again for each line that it inserts, and a long text would hang the tab.
  if (el instanceof HTMLTextAreaElement && isLong) {
    const [from, to] = hadFocus ? [el.selectionStart, el.selectionEnd] : [el.value.length, el.value.length];
    const [head, tail] = replace ? ["", ""] : [el.value.slice(0, from), el.value.slice(to)];
    const room = el.maxLength < 0 ? Infinity : Math.max(el.maxLength - head.length - tail.length, 0);
    el.value = head + text.replace(/\r\n?/g, "\n").slice(0, room) + tail;
    fireChange(el);
    return "set";
  }
  const how = el instanceof HTMLTextAreaElement ? "lines" : "keys";
  if (!replace && hadFocus) return how;
  if (el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement) {
    if (replace) el.select();
    else if (el.selectionStart === null) return "end";
    else el.setSelectionRange(el.value.length, el.value.length);
  } else if (takesText(el)) {
    getSelection()?.selectAllChildren(el);
    if (!replace) getSelection()?.collapseToEnd();
  }
  return how;
}

/** The number that an amount such as "$1,234.50" or "1.234,50 €" stands for. @param {string} text */
function amount(text) {
  const match =
    /^(-?)\p{Sc}?\s?(-?)(\d+|\d{1,3}(?:([,.' \u00a0\u202f])\d{3})(?:\4\d{3})*)(?:(?!\4\d)[.,](\d+)|[.,](\d{1,2}))?\s?[\p{Sc}%]?$/u.exec(
      text.trim(),
    );
  return match ? Number(`${match[1] || match[2]}${match[3].replace(/\D/g, "")}.${match[5] ?? match[6] ?? 0}`) : null;
}

/** Whether a mask has only changed how `typed` is written. @param {string} typed @param {string} actual */
function reformatted(typed, actual) {
  const plain = /^-?\d+(\.\d+)?$/.test(typed.trim()) ? Number(typed) : amount(typed);
  if (plain !== null && amount(actual) !== null) return plain === amount(actual);
  const bare = (/** @type {string} */ text) => text.toLowerCase().replace(/[^\p{L}\p{N}\p{M}]/gu, "");
  if (bare(typed) !== bare(actual)) return false;
  // Separators may come and go between figures. Any other character that was typed must still be there.
  const needed = typed.toLowerCase().replace(plain === null && !/\p{L}{3}/u.test(typed) ? /[\s().+/-]/g : /\s/g, "");
  let from = 0;
  return [...needed].every((character) => (from = actual.toLowerCase().indexOf(character, from) + 1) > 0);
}

/** Whether the boxes of a one-time code, from `el` on, hold the text between them. @param {Element} el @param {string} text */
function spreadOver(el, text) {
  const boxes = queryAll("input", el.closest("form,fieldset") ?? pageRoot()).filter(isSeen);
  return boxes.slice(boxes.indexOf(el)).map(valueOf).join("").startsWith(text);
}

/** @param {Element} el @param {string} text */
export function readBack(el, text) {
  if (!takesText(el) && !is(el, "input")) return null;
  const before = valueBefore;
  const editor = !(el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement);
  // Inserting several lines leaves the caret after the first.
  if (editor && before === null && text.includes("\n") && within(focused(), el))
    getSelection()?.modify("move", "forward", "documentboundary");
  const even = (/** @type {string} */ value) =>
    editor
      ? value
          .replace(/[\u200b\ufeff]/g, "")
          .replace(/\s+/g, " ")
          .trim()
      : value.replace(/\r\n?/g, "\n");
  if (el instanceof HTMLInputElement) text = text.replace(/[\r\n]/g, ""); // That was Enter.
  const [actual, typed] = [even(valueOf(el)), even(text)];
  const whole = before === null ? typed : even(before + text);
  const picker = el instanceof HTMLInputElement && el.type === "datetime-local";
  // Typed text goes in at the caret, or over the selection, wherever that is.
  const count = (/** @type {string} */ value) => value.split(typed).length;
  const exact =
    actual === whole ||
    (before !== null && (count(actual) > count(even(before)) || (actual === typed && hadSelection)));
  const match = exact
    ? "exact"
    : (!isSecret(el) && reformatted(whole, actual)) || (picker && Date.parse(actual) === Date.parse(typed))
      ? "reformatted"
      : "no";
  return {
    match,
    spread: match === "no" && el !== focused() && text !== "" && spreadOver(el, text),
    label: labelOf(el),
    holds:
      valueShown(el)
        .replace(/^= /, "")
        .replace(/^filled$/, "something else") || "nothing",
  };
}

/** @type {HTMLInputElement | null} */
let lastFileInput = null;

/** @param {Element} el @param {number} count */
export function isFileInput(el, count) {
  if (!(el instanceof HTMLInputElement) || el.type !== "file") return false;
  if (isDisabled(el)) throw new Refusal("disabled", `${labelOf(el)} is disabled.`);
  if (count > 1 && !el.multiple) throw new Refusal("bad_argument", `${labelOf(el)} takes one file.`);
  return true;
}

/** The file names at the input event, since the page may then clear them. @param {HTMLInputElement} input */
export function filesSeen(input) {
  lastFileInput = input;
  return new Promise((resolve) => {
    const seen = () => resolve([...(input.files ?? [])].map((file) => file.name));
    for (const type of ["input", "cancel"]) input.addEventListener(type, seen, { once: true, capture: true });
    input.addEventListener("input", () => enterCause("action"), { once: true, capture: true });
    setTimeout(seen, 1000);
  });
}

export const keepsFiles = () => Boolean(lastFileInput?.files?.length);
