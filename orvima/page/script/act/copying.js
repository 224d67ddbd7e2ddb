// Selects, copies and pastes in an editor as a person would. The events carry a clipboard of their own, so the user's
// is neither read nor written.
import { focused, within } from "../dom.js";
import {
  drawnText,
  isCodeEditor,
  isTerminalScreen,
  keepCopy,
  keepScreen,
  modelText,
  uncopiedText,
  withPlainBreaks,
} from "../read/editor_text.js";
import { editorOf, findEditors, focusedField, inputOf, isPainted } from "../read/editors.js";
import { isSeen } from "../read/visibility.js";
import { enterCause } from "../watch/causes.js";
import { knownRoots } from "../watch/mutations.js";

const BUBBLING = { bubbles: true, cancelable: true, composed: true };
const COMMAND_KEY = navigator.platform.startsWith("Mac") ? { metaKey: true } : { ctrlKey: true };
const MOST_PAGES = 50;
let lendingFocus = false;

export const isLendingFocus = () => lendingFocus;

/** Returns whether the page took the key. @param {Element} el @param {string} key @param {number} keyCode
 * @param {KeyboardEventInit} modifiers */
function sendKey(el, key, keyCode, modifiers = {}) {
  const init = { ...BUBBLING, ...modifiers, key, keyCode, code: key.length > 1 ? key : `Key${key.toUpperCase()}` };
  const isTaken = !el.dispatchEvent(new KeyboardEvent("keydown", init));
  el.dispatchEvent(new KeyboardEvent("keyup", init));
  return isTaken;
}

/** What the editor gives for its selection; null if it leaves copying to the browser. @param {Element} editor */
function copySelection(editor) {
  const clipboardData = new DataTransfer();
  inputOf(editor).dispatchEvent(new ClipboardEvent("copy", { ...BUBBLING, clipboardData }));
  return clipboardData.types.includes("text/plain") ? withPlainBreaks(clipboardData.getData("text/plain")) : null;
}

/** Returns whether the editor took the text. @param {Element} editor @param {string} text */
export function pasteInto(editor, text) {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  enterCause("action");
  return !inputOf(editor).dispatchEvent(new ClipboardEvent("paste", { ...BUBBLING, clipboardData }));
}

/** Monaco can take a selection back. In any other editor, copying leaves the caret at the end.
 * @param {Element} editor */
export const copyKeepsCaret = (editor) => editor.closest(".monaco-editor") !== null;

/** @param {Element} input */
const selectedIn = (input) =>
  input instanceof HTMLTextAreaElement ? input.value.slice(input.selectionStart, input.selectionEnd) : null;

/** Null if the editor gives no more than it draws. @param {Element} editor */
function copyCode(editor) {
  const input = inputOf(editor);
  const before = copySelection(editor) ?? selectedIn(input);
  const selected = sendKey(input, "a", 65, COMMAND_KEY);
  const text = (selected ? copySelection(editor) : null) ?? uncopiedText(editor);
  // With nothing selected, an editor copies the caret's line.
  const wasSelected = before !== null && before === text && !/^.*\n$/.test(text ?? "");
  if (wasSelected) return text;
  // The next key must not replace everything.
  if (selected && copyKeepsCaret(editor)) sendKey(input, "u", 85, COMMAND_KEY);
  else if (selected) sendKey(input, "ArrowRight", 39);
  // With nothing to select, an editor copies its one empty line.
  return text === "\n" && !drawnText(editor) ? "" : text;
}

/** A shell has its own use for the keys that select, so this drags over the screen.
 * @param {Element} screen @param {boolean} withHistory whether to page up through the lines that have scrolled off */
function copyTerminal(screen, withHistory) {
  const { left, top, right, bottom } = screen.getBoundingClientRect();
  // Any other canvas may be a remote desktop or a drawing, where a drag would act.
  if (!screen.closest(".xterm")) return drawnText(screen);
  // While a program follows the mouse, a drag would be input to it, unless Shift is held.
  const shiftKey = screen.closest(".enable-mouse-events") !== null;
  if (shiftKey && COMMAND_KEY.metaKey) return drawnText(screen);
  /** @param {EventTarget} target @param {string} type @param {number} clientX @param {number} clientY */
  const point = (target, type, clientX, clientY) =>
    target.dispatchEvent(
      new MouseEvent(type, { ...BUBBLING, view: window, clientX, clientY, shiftKey, detail: 1, buttons: 1 }),
    );
  const tidied = (/** @type {string | null} */ text) => text?.replaceAll("\xa0", " ").trimEnd() ?? drawnText(screen);
  const copyFromTop = () => (point(document, "mousemove", left + 1, top + 1), copySelection(screen));
  point(screen, "mousedown", right - 1, bottom - 1);
  let [text, pages] = [copyFromTop(), 0];
  keepScreen(screen, tidied(text));
  for (let known = null; withHistory && text !== known && pages < MOST_PAGES; pages++) {
    sendKey(inputOf(screen), "PageUp", 33, { shiftKey: true });
    [known, text] = [text, copyFromTop()];
  }
  while (pages--) sendKey(inputOf(screen), "PageDown", 34, { shiftKey: true });
  // The drag ends where it began, so that a terminal which copies every selection has none to copy.
  point(document, "mousemove", right - 1, bottom - 1);
  point(document, "mouseup", right - 1, bottom - 1);
  return tidied(text);
}

/** Lends `editor` the focus, unknown to the element that has it, which might close or save.
 * @param {Element} editor @param {() => string | null} read */
function withFocus(editor, read) {
  const [before, input] = [focused(), /** @type {HTMLElement} */ (inputOf(editor))];
  if (before === input) return read();
  const types = ["change", "blur", "focusout", "focus", "focusin"];
  /** @param {Event} event */
  function hide(event) {
    if (event.composedPath()[0] !== before) return;
    event.stopImmediatePropagation();
    // The browser reports an edit only once, so it is reported when the field is really left.
    const report = () => before.dispatchEvent(new Event("change", { bubbles: true }));
    if (event.type === "change") before.addEventListener("blur", report, { once: true });
  }
  for (const type of types) addEventListener(type, hide, true);
  lendingFocus = true;
  try {
    input.focus({ preventScroll: true });
    return read();
  } finally {
    input.blur();
    if (before instanceof HTMLElement) before.focus({ preventScroll: true });
    lendingFocus = false;
    for (const type of types) removeEventListener(type, hide, true);
  }
}

/** Learn all of an editor's text anew, since a script may have changed lines that are not drawn.
 * @param {Element} editor */
export function copyWhole(editor) {
  if (modelText(editor) !== null) return;
  const copy = () => (isTerminalScreen(editor) ? copyTerminal(editor, true) : copyCode(editor));
  keepCopy(editor, withFocus(editor, copy));
}

/** Before a search or a reading of `root`. Another frame would not get the focus back, so a frame that does not
 * have it is read as it is drawn, unless its editor is asked for. @param {Element} root */
export function copyEditorsIn(root) {
  findEditors();
  if (window !== top && !document.hasFocus() && !isCodeEditor(root)) return;
  const editors = knownRoots().flatMap((each) =>
    [...each.querySelectorAll("textarea,[role=textbox],[contenteditable]")].map((el) => editorOf(el)),
  );
  for (const editor of new Set(editors)) {
    if (within(editor, root) && isCodeEditor(editor) && isSeen(editor)) copyWhole(editor);
  }
}

/** A painted terminal changes with no mutation, so the one in use is copied before each look at the page. */
export function copyPaintedTerminal() {
  const el = focusedField();
  if (el && isPainted(el) && isTerminalScreen(el)) copyTerminal(el, false);
}
