// Compares what a field holds with the text that it was given, and gives it back what it held before.
import { focused, is, queryAll, within } from "../dom.js";
import { valueOf, valueShown } from "../read/controls.js";
import { drawnText, isCodeEditor, isTerminalScreen, wholeText, withPlainBreaks } from "../read/editor_text.js";
import { focusedField } from "../read/editors.js";
import { partsOf } from "../read/lines.js";
import { takesText } from "../read/roles.js";
import { isSecret } from "../read/secrets.js";
import { appeared } from "../watch/action.js";
import { enterCause } from "../watch/causes.js";
import { labelOf } from "../watch/view.js";
import { copyWhole } from "./copying.js";
import { fireChange } from "./fields.js";
import { boxesFrom, lettersAndDigits, reformatted, spreadOver } from "./masks.js";
import { isRichText } from "./replacing.js";

/** The field before the text: its `value`, or only the lines `inView`. The text `replaces` that or adds to it, goes in
 * by `route`, and has so far reached a number of `boxes`. `following` has the values of the inputs after it
 * that were given none of the text. */
export const fieldBefore = {
  value: "",
  replaces: true,
  hadSelection: false,
  inView: false,
  route: "",
  boxes: 0,
  following: new Map(),
};

/** A page may take the text out of the field, and show it as a tag or mention it in a message.
 * @param {Element} el @param {string} text */
function useMadeOf(el, text) {
  const wanted = lettersAndDigits(text);
  const left = valueOf(el).trim();
  if (!wanted || !text.trim().endsWith(left)) return "no";
  const lines = appeared(true).filter((line) => line.kind !== "alert");
  const shown = lines.flatMap(partsOf).flatMap((part) => (part.node === el ? [] : [lettersAndDigits(part.text)]));
  if (left) {
    // A path's folders, or all tags but the last.
    const pieces = text
      .trim()
      .slice(0, -left.length)
      .split(/[/\\,;]/)
      .map(lettersAndDigits)
      .filter(Boolean);
    return pieces.length && pieces.every((piece) => shown.includes(piece)) ? "partly taken" : "no";
  }
  return shown.includes(wanted) ? "taken" : wanted.length > 2 && shown.join("").includes(wanted) ? "mentioned" : "no";
}

/** Rich text keeps blanks in its own ways. @param {Element} el @param {string} value */
function comparable(el, value) {
  if (is(el, "input,textarea") || isCodeEditor(el)) return withPlainBreaks(value);
  return value
    .replace(/[\u200b\ufeff]/g, "")
    .replace(/\s+/g, (blank) => (/[\r\n]/.test(blank) ? "\n" : " "))
    .trim();
}

/** @param {Element} el @param {string} text @returns {"exact" | "reformatted" | "adjusted" | "unread" | "no"} */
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
    if (wholeText(el) === null && bare(actual) && bare(whole).includes(bare(actual))) return "unread";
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
  if (fieldBefore.route !== "keys") return fieldBefore.route === "rich" ? "paste" : null;
  // A mask that took every character would do the same with keys.
  return lettersAndDigits(valueOf(el)) === lettersAndDigits(text) ? null : "presses";
}

/** A block editor makes a field of each paragraph, and may replace the one that was filled. @param {string} text */
function isInBlocks(text) {
  if (!text.trim().includes("\n") || !appeared().some((line) => partsOf(line).some(({ role }) => role === "textbox")))
    return false;
  const blocks = queryAll("[contenteditable]").filter((el) => isRichText(el) && !is(el, ":read-write *"));
  return lettersAndDigits(blocks.map(valueOf).join("")).includes(lettersAndDigits(text));
}

/** Whether the text has an empty line, and the rich editor none. @param {Element} el @param {string} text */
function dropsEmptyLines(el, text) {
  const hasEmptyLine = (/** @type {string} */ lines) => /\n\s*\n/.test(lines.trim());
  if (!isRichText(el) || !hasEmptyLine(text) || !(el instanceof HTMLElement)) return false;
  // The browser reads two paragraphs as it does an empty line.
  const paragraphs = queryAll("p", el);
  return paragraphs.length
    ? paragraphs.every(
        (each) => lettersAndDigits(each.textContent) && !hasEmptyLine(/** @type {HTMLElement} */ (each).innerText),
      )
    : !hasEmptyLine(el.innerText);
}

/** @param {Element | null} el null if it has gone @param {string} text */
export function readBack(el, text) {
  // A page may send a code as soon as its last box is filled.
  const fillsBoxes = fieldBefore.boxes > 1 && fieldBefore.boxes === lettersAndDigits(text).length;
  if (!el) {
    const match = fillsBoxes ? "spread" : isInBlocks(text) ? "blocks" : null;
    return match && { match, label: "", holds: "" };
  }
  if ((!takesText(el) && !is(el, "input")) || isTerminalScreen(el)) return null;
  if (isCodeEditor(el) && !fieldBefore.inView) copyWhole(el);
  if (isRichText(el) && fieldBefore.replaces && text.includes("\n") && within(focused(), el))
    getSelection()?.modify("move", "forward", "documentboundary"); // Inserting lines leaves the caret after the first.
  if (el instanceof HTMLInputElement) text = text.replace(/[\r\n]/g, ""); // That was Enter.
  let match = /** @type {string} */ (matchOf(el, text));
  if (match === "exact" && dropsEmptyLines(el, text)) match = "no empty lines";
  if (match === "no" && is(el, "input"))
    match = spreadOver(el, text, fieldBefore.following) ? "spread" : useMadeOf(el, text);
  else if (match === "no") match = isInBlocks(text) ? "blocks" : useMadeOf(el, text);
  if (match === "spread" && boxesFrom(el).slice(lettersAndDigits(text).length).some(valueOf))
    match = "spread before others";
  const hadText = fieldBefore.replaces && fieldBefore.value.trim() !== "" && !is(el, "[type=range]");
  return {
    match,
    retry: match === "no" ? otherRoute(el, text) : null,
    lost: match === "no" && hadText && !holdsOldValue(el),
    label: labelOf(el),
    holds:
      valueShown(el)
        .replace(/^= /, "")
        .replace(/^filled$/, "something else") || "nothing",
  };
}

/** Keys may be typed with no field to take them, unless the first one opens a field.
 * @param {Element | null} el @param {string} text */
export function readTyped(el, text) {
  const isField = (/** @type {Element | null} */ each) => each && (takesText(each) || is(each, "input,select"));
  return el && !isField(el) && !isField(focusedField()) ? { match: "no field" } : readBack(el, text);
}

/** A page that deals with a paste itself may change the text, use it elsewhere or refuse it.
 * @param {Element | null} el @param {string} text */
export function readTakenPaste(el, text) {
  const state = readBack(el, text);
  return el && state?.match === "no" ? { ...state, match: holdsOldValue(el) ? "kept out" : "rewritten" } : state;
}

/** @param {Element} el */
export function holdsOldValue(el) {
  if (isCodeEditor(el)) copyWhole(el);
  return comparable(el, valueOf(el)) === comparable(el, fieldBefore.value);
}

/** Give a native field its old value again. Returns that value if it must be typed, and false for an editor, which must
 * undo. @param {Element} el */
export function putBack(el) {
  if (!(el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement)) return false;
  if (fieldBefore.route === "presses" && fieldBefore.value) return fieldBefore.value;
  enterCause("action");
  el.value = fieldBefore.value;
  fireChange(el);
  return true;
}
