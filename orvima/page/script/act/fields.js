// Prepares a field for text and reads its value back. For a file input, the driver sets the files and this checks them.
import { Refusal, focused, is, queryAll, within } from "../dom.js";
import { lineIn } from "../context/code.js";
import { isDisabled, isReadonly, valueOf } from "../read/controls.js";
import { drawnText, isCodeEditor, isTerminalScreen, modelText } from "../read/editor_text.js";
import { editorAround, editorOf, focusedField, inputOf } from "../read/editors.js";
import { takesText } from "../read/roles.js";
import { isSecret, markSecret } from "../read/secrets.js";
import { isSeen } from "../read/visibility.js";
import { enterCause } from "../watch/causes.js";
import { settleWithin } from "../watch/settle.js";
import { labelOf } from "../watch/view.js";
import { copyKeepsCaret, copyWhole } from "./copying.js";
import { noteTerminal } from "./terminals.js";
import { fieldBefore } from "./read_back.js";
import { isRichText, selectPart } from "./replacing.js";
import { boxesFrom, hearsOnlyKeys, lettersAndDigits, mayBeLateMask, valuesAfter } from "./masks.js";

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

/** Whether the field that was last opened gets keys only in case it is a mask. */
let isLateMask = false;

/** A mask may draw blanks for the characters that are still to come. @param {HTMLInputElement | HTMLTextAreaElement} el */
const endOfText = (el) =>
  el instanceof HTMLInputElement && /__[^\p{L}\d]*$/u.test(el.value)
    ? el.value.search(/_[^\p{L}\d]*$/u)
    : el.value.length;

/** @param {HTMLInputElement} input */
const isPicker = (input) => FORMATS.has(input.type) && input.type !== "number";

/** The field that a label or a wrapper stands for. @param {Element} el */
export function fieldIn(el) {
  if (el instanceof HTMLLabelElement) return el.control ?? el;
  if (is(el, "input,select,button,a,body") || takesText(el)) return editorOf(el);
  const inner = queryAll("input,textarea,select,[contenteditable],[role=textbox]", el).map(editorOf);
  const fields = [...new Set(inner)].filter((each) => (takesText(each) || !is(each, "[role=textbox]")) && isSeen(each));
  return editorAround(el) ?? (fields.length === 1 ? fields[0] : el);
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
  // A shell takes some of these for Enter.
  if (isTerminalScreen(el) && /(?![\t\r\n])\p{Cc}/u.test(text))
    throw new Refusal("bad_argument", `${labelOf(el)} is a terminal. Send control keys with browse_press.`);
  // After a key that recalls or completes, only the shell knows how much there is to erase.
  if (replace && isTerminalScreen(el) && lineIn(el).includes("⟨")) {
    const advice = "Clear it with Control+C, or add to it with browse_type.";
    throw new Refusal("bad_argument", `${labelOf(el)} may hold a line that a fill cannot erase. ${advice}`);
  }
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
const hasFocus = (el) => within(focusedField(), el) && (window === top || document.hasFocus());

/** @param {Element} el */
export function takeFocus(el) {
  if (hasFocus(el)) return;
  if (window !== top) focus();
  const host = /** @type {HTMLElement} */ (
    is(el, "[contenteditable] *") ? el.closest("[contenteditable]") : inputOf(el)
  );
  host.focus({ preventScroll: true });
}

/** Select what a fill replaces, or put the caret at the end for typing. Pickers take no keys, and are set here.
 * @param {Element} el @param {string} text @param {boolean} replace @param {boolean} isLong
 * @param {string | null} part all that is replaced, in rich text
 * @returns {string} how the text is to be entered: an `EntryRoute` of actions/text_entry.py */
export const prepareField = (el, text, replace, isLong, part) =>
  (fieldBefore.route = openField(el, text, replace, isLong, part));

/** @type {typeof prepareField} */
function openField(el, text, replace, isLong, part) {
  enterCause("action");
  const hadFocus = hasFocus(el);
  const hadSelection = hadFocus && String(getSelection()) !== "";
  Object.assign(fieldBefore, { value: valueOf(el), replaces: replace, hadSelection, inView: false, boxes: 0 });
  fieldBefore.following = valuesAfter(el);
  isLateMask = false;
  takeFocus(el);
  if (el instanceof HTMLInputElement && isPicker(el)) {
    fieldBefore.replaces = true;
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
  noteTerminal(el);
  if (isTerminalScreen(el)) return "terminal";
  if (isCodeEditor(el)) {
    // More keys may follow where these end, so the caret must stay there.
    fieldBefore.inView = !replace && hadFocus && modelText(el) === null && !copyKeepsCaret(el);
    if (hasFocus(el) && !fieldBefore.inView) copyWhole(el);
    fieldBefore.value = fieldBefore.inView ? drawnText(el) : valueOf(el);
    return hadFocus || replace ? "code" : "code end";
  }
  const boxes = text.length > 1 ? boxesFrom(el) : [];
  // Narrow inputs with no limit may as well be a row of quantities, unless the text is as long as the row.
  if (boxes.length && (boxes[0].maxLength === 1 || boxes.length === text.length)) return "boxes";
  if (replace && el instanceof HTMLInputElement && hasFocus(el)) {
    el.select();
    isLateMask = mayBeLateMask(el, text);
    if (isLateMask || hearsOnlyKeys(el, text)) return "presses";
  }
  const how = el instanceof HTMLTextAreaElement ? "lines" : is(el, "input") || !takesText(el) ? "keys" : "rich";
  if (!replace && hadFocus) return how;
  if (el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement) {
    if (replace) el.select();
    else if (el.selectionStart === null) return "end";
    else el.setSelectionRange(endOfText(el), endOfText(el));
  } else if (part) selectPart(el, part);
  else if (takesText(el)) {
    getSelection()?.selectAllChildren(el);
    if (!replace) getSelection()?.collapseToEnd();
  }
  // The browser would insert each line as a block, which a paragraph or a heading cannot hold.
  const isOneBlock = how === "rich" && !is(el, "div,body,section,article,main,td");
  return replace && isOneBlock && text.includes("\n") ? "paste" : how;
}

/** Focus the box for one character of a code, and select what it holds. Returns it, or null past the last box.
 * @param {Element} first @param {number} index */
export function openBox(first, index) {
  const box = boxesFrom(first)[index];
  // Narrow inputs with no limit are boxes only if the page itself moves on through them.
  if (!box || (index === 1 && box.maxLength !== 1 && focused() !== box)) return null;
  enterCause("action");
  fieldBefore.boxes = index + 1;
  fieldBefore.following.delete(box);
  if (isSecret(first)) markSecret(box);
  takeFocus(box);
  box.select();
  return box;
}

/** A page may move the focus on from a full box a moment after the key. */
export async function awaitNextBox() {
  const box = focused();
  if (!(box instanceof HTMLInputElement) || box.value.length !== box.maxLength) return;
  await settleWithin(500, null, null);
  const next = focused();
  if (next !== box && next instanceof HTMLInputElement) next.select();
}

/** How many times Backspace must be pressed to empty a field that hears only keys. @param {Element} el */
export function erasures(el) {
  if (isTerminalScreen(el)) return [...lineIn(el)].length;
  // It may as well be a field of tags, where one Backspace too many removes a tag.
  if (el instanceof HTMLInputElement && isLateMask && el.value.length < 100) {
    el.setSelectionRange(el.value.length, el.value.length);
    return [...el.value].length;
  }
  return Math.min(lettersAndDigits(valueOf(el)).length + 1, 100);
}

/** Select a field's text for another try at the same fill. @param {Element} el */
export function selectAgain(el) {
  takeFocus(el);
  if (el instanceof HTMLInputElement) el.select();
  else if (isRichText(el)) getSelection()?.selectAllChildren(el);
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
