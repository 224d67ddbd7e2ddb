// Prepares a field for text and reads its value back. For a file input, the driver sets the files and this checks them.
import { Refusal, focused, is, queryAll, within } from "../dom.js";
import { lineIn } from "../context/code.js";
import { isDisabled, isReadonly, valueOf, valueShown } from "../read/controls.js";
import { drawnText, isCodeEditor, isTerminalScreen, modelText, withPlainBreaks } from "../read/editor_text.js";
import { editorAround, editorOf, focusedField, inputOf } from "../read/editors.js";
import { partsOf } from "../read/lines.js";
import { takesText } from "../read/roles.js";
import { isSecret } from "../read/secrets.js";
import { isSeen } from "../read/visibility.js";
import { appeared } from "../watch/action.js";
import { enterCause } from "../watch/causes.js";
import { settleWithin } from "../watch/settle.js";
import { labelOf } from "../watch/view.js";
import { copyKeepsCaret, copyWhole } from "./copying.js";
import { noteTerminal } from "./terminals.js";
import { isRichText, selectPart } from "./replacing.js";
import { boxesFrom, hearsOnlyKeys, lettersAndDigits, reformatted, spreadOver } from "./masks.js";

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

/** The field as it was before the text: its `value`, or only the lines `inView`, and whether the text
 * `replaces` that. */
let fieldBefore = { value: "", replaces: true, hadSelection: false, inView: false };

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
 * @returns {string} how the text is to be entered: a `Route` of actions/text_entry.py */
export function prepareField(el, text, replace, isLong, part) {
  enterCause("action");
  const hadFocus = hasFocus(el);
  fieldBefore = {
    value: valueOf(el),
    replaces: replace,
    hadSelection: hadFocus && String(getSelection()) !== "",
    inView: false,
  };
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
    if (hearsOnlyKeys(el, text)) return "presses";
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
  if (isTerminalScreen(el)) return lineIn(el).includes("⟨") ? 0 : [...lineIn(el)].length;
  return Math.min(lettersAndDigits(valueOf(el)).length + 1, 100);
}

/** Whether the page has taken the text out of the field and shows it elsewhere, as a tag or a message.
 * @param {Element} el @param {string} text */
function hasTaken(el, text) {
  const wanted = lettersAndDigits(text);
  const shows = (/** @type {import("../read/lines.js").Line} */ line) =>
    line.kind !== "alert" && partsOf(line).some((part) => lettersAndDigits(part.text) === wanted);
  return wanted !== "" && !valueOf(el).trim() && appeared(true).some(shows);
}

/** Rich text keeps blanks in its own ways. @param {Element} el @param {string} value */
function comparable(el, value) {
  if (is(el, "input,textarea") || isCodeEditor(el)) return withPlainBreaks(value);
  return value
    .replace(/[\u200b\ufeff]/g, "")
    .replace(/\s+/g, (blank) => (/[\r\n]/.test(blank) ? "\n" : " "))
    .trim();
}

/** @param {Element} el @param {string} text @returns {"exact" | "reformatted" | "adjusted" | "no"} */
function matchOf(el, text) {
  const { value, replaces, hadSelection, inView } = fieldBefore;
  if (inView) {
    const [shown, last] = [drawnText(el), text.trim().split("\n").at(-1)?.trim() ?? ""];
    return last && shown === value ? "no" : shown.includes(last) ? "exact" : "adjusted";
  }
  const [actual, typed, old] = [valueOf(el), text, value].map((each) => comparable(el, each));
  const whole = replaces ? typed : comparable(el, value + text);
  // Typed text goes in at the caret, or over the selection, wherever that is.
  const count = (/** @type {string} */ within) => within.split(typed).length;
  if (actual === whole || (!replaces && (count(actual) > count(old) || (actual === typed && hadSelection))))
    return "exact";
  if (isCodeEditor(el)) {
    const bare = (/** @type {string} */ code) => code.replace(/\s+/g, "");
    if (!replaces && actual !== old) return actual.includes(typed) ? "exact" : "adjusted";
    return bare(actual) === bare(whole) && actual !== old ? "adjusted" : "no";
  }
  if (is(el, "[type=datetime-local]") && Date.parse(actual) === Date.parse(typed)) return "reformatted";
  const isJoined = isRichText(el) && actual.split("\n").length < whole.split("\n").length;
  if (isSecret(el) || isJoined) return "no";
  // Keys fill the blanks of a mask, so its old value is not the start of its new one.
  const candidates = replaces || /\d.*\d.*\d.*\d|\p{L}/u.test(old) ? [whole] : [whole, typed];
  return candidates.some((each) => reformatted(each, actual, old)) ? "reformatted" : "no";
}

/** The route that is left to try when a field has not kept the text. @param {Element} el @param {string} text */
function otherRoute(el, text) {
  if (!(el instanceof HTMLInputElement)) return isRichText(el) ? "paste" : null;
  // A mask that took every character would do the same with keys.
  return isPicker(el) || lettersAndDigits(el.value) === lettersAndDigits(text) ? null : "presses";
}

/** A block editor makes a field of each paragraph, and may replace the one that was filled. @param {string} text */
function isInBlocks(text) {
  if (!text.trim().includes("\n") || !appeared().some((line) => partsOf(line).some(({ role }) => role === "textbox")))
    return false;
  const blocks = queryAll("[contenteditable]").filter((el) => isRichText(el) && !is(el, ":read-write *"));
  return lettersAndDigits(blocks.map(valueOf).join("")).includes(lettersAndDigits(text));
}

/** @param {Element | null} el null if it has gone @param {string} text */
export function readBack(el, text) {
  if (!el) return isInBlocks(text) ? { match: "spread", label: "", holds: "" } : null;
  if ((!takesText(el) && !is(el, "input")) || isTerminalScreen(el)) return null;
  if (isCodeEditor(el) && !fieldBefore.inView) copyWhole(el);
  if (isRichText(el) && fieldBefore.replaces && text.includes("\n") && within(focused(), el))
    getSelection()?.modify("move", "forward", "documentboundary"); // Inserting lines leaves the caret after the first.
  if (el instanceof HTMLInputElement) text = text.replace(/[\r\n]/g, ""); // That was Enter.
  const match = matchOf(el, text);
  const failed = match === "no";
  return {
    match:
      failed && (is(el, "input") ? spreadOver(el, text) : isInBlocks(text))
        ? "spread"
        : failed && hasTaken(el, text)
          ? "taken"
          : match,
    retry: failed && otherRoute(el, text),
    lost:
      failed &&
      fieldBefore.replaces &&
      fieldBefore.value.trim() !== "" &&
      !is(el, "[type=range]") &&
      !holdsOldValue(el),
    label: labelOf(el),
    holds:
      valueShown(el)
        .replace(/^= /, "")
        .replace(/^filled$/, "something else") || "nothing",
  };
}

/** @param {Element} el */
export function holdsOldValue(el) {
  if (isCodeEditor(el)) copyWhole(el);
  return comparable(el, valueOf(el)) === comparable(el, fieldBefore.value);
}

/** Give a native field its old value again. Returns false for an editor, which must undo. @param {Element} el */
export function putBack(el) {
  if (!(el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement)) return false;
  enterCause("action");
  el.value = fieldBefore.value;
  fireChange(el);
  return true;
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
