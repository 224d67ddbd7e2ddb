// Terminals and the cells of notebooks: the code that a key or a button would run.
import { closest, focused, is, pageRoot, parentOf } from "../dom.js";
import { valueOf } from "../read/controls.js";
import { editorAround, editorOf, inputOf, isPainted } from "../read/editors.js";
import { takesText } from "../read/roles.js";

const TERMINAL_LABEL = /terminal input|console input|command (line|prompt|input)|\b(shell|repl)$|^terminal$/i;
const TERMINAL_BOX = /(^|[\s_-])(xterm|terminal|repl|tty)(\s|$|[_-](input|screen|container|window))/i;
const CODE_CELL = ["[class*=codecell i]", "[class*=code-cell i]", "[class*=code_cell i]", "[data-cell-type=code]"];
const CODE_EDITOR = [
  ".cm-content,.CodeMirror-code,.monaco-editor .view-lines,.ace_text-layer",
  ...["code", "sql", "script", "query", "command"].map(
    (word) =>
      `:is(textarea,[contenteditable]):is([name=${word} i],[id=${word} i],[class~=${word}],[aria-label*=${word} i])`,
  ),
].join(",");
const CELL_NAME = /(^|[\s_-])(code[_-]?)?cell(\s|$)/i;
const PROSE_CELL = /markdown|raw|text[_-]?cell/i;
const MOST_CELLS = 200;
/** A terminal draws its line and keeps no value, so its keys are noted. @type {WeakMap<Element, string>} */
const typedLines = new WeakMap();
/** The key that was noted last, which its `beforeinput` would note again. */
let notedKey = "";

/** @param {Element} el */
const namesOn = (el) => `${el.getAttribute("class") ?? ""} ${el.getAttribute("id") ?? ""}`;

/** @param {Element} field */
export function isTerminal(field) {
  if (isPainted(editorOf(field))) return true;
  const el = inputOf(field);
  // An airport's terminal is one field of a form among others.
  if (!takesText(el) || (el instanceof HTMLInputElement && (el.form?.length ?? 0) > 2)) return false;
  if (TERMINAL_LABEL.test(el.getAttribute("aria-label") ?? "")) return true;
  let box = /** @type {Element | null} */ (el);
  for (let depth = 0; box && box !== pageRoot() && depth < 4; depth++, box = parentOf(box))
    if (TERMINAL_BOX.test(namesOn(box))) return true;
  return false;
}

/** A key that recalls, completes or moves leaves a line that only the shell knows, so it is noted by its name.
 * @param {string} line @param {KeyboardEvent} event */
function lineAfter(line, { key, ctrlKey, altKey, metaKey }) {
  if (key === "Enter" || (ctrlKey && /^[cjm]$/.test(key))) return "";
  if (/^(Shift|Control|Alt|Meta|Process|Unidentified)$/.test(key)) return line;
  if (ctrlKey || altKey || metaKey) return `${line}⟨${ctrlKey ? "Control" : altKey ? "Alt" : "Meta"}+${key}⟩`;
  if (key === "Backspace" && !line.includes("⟨")) return line.slice(0, -1);
  return line + (key.length === 1 ? key : `⟨${key}⟩`);
}

/** @param {Event} event */
export function noteTerminalKey(event) {
  const el = focused();
  if (!event.isTrusted || event.defaultPrevented || !el || !isTerminal(el)) return;
  const line = typedLines.get(el) ?? "";
  if (event instanceof KeyboardEvent) typedLines.set(el, event.type === "keyup" ? line : lineAfter(line, event));
  else if (event instanceof InputEvent && event.data && event.data !== notedKey)
    typedLines.set(el, (line + event.data).replace(/^[^]*\n/, ""));
  notedKey = event instanceof KeyboardEvent && event.type === "keydown" ? event.key : "";
}

/** @param {Element} el */
export const lineIn = (el) =>
  (inputOf(el) === el && el.clientWidth > 40 && valueOf(el)) || typedLines.get(inputOf(el)) || "";

/** Blank space at the end is kept as one line break, since code that the editor has not drawn may follow it.
 * @param {Element} editor */
const codeOf = (editor) =>
  valueOf(editorAround(editor) ?? editor) +
  (editor instanceof HTMLElement && /^\s\s$/.test(editor.innerText.slice(-2)) ? "\n" : "");

/** @param {Element} box */
function codeIn(box) {
  const editor = box.querySelector(CODE_EDITOR) ?? box.querySelector("textarea,[contenteditable]");
  return editor ? codeOf(editor) : null;
}

/** @param {Element} el */
function isCodeCell(el) {
  const names = el.getAttribute("class") ?? "";
  if (!(CELL_NAME.test(names) || is(el, "[data-cell-type=code]")) || PROSE_CELL.test(names)) return false;
  return is(el, CODE_CELL.join(",")) ? codeIn(el) !== null : !is(el, "td,[role=gridcell]") && isCodeBox(el);
}

/** A spreadsheet has cells too, so a plain "cell" needs a code editor or a notebook around it. @param {Element} el */
const isCodeBox = (el) =>
  el.querySelector(CODE_EDITOR) !== null ||
  (codeIn(el) !== null && closest(el, (at) => /notebook|\bcode\b/i.test(namesOn(at))) !== null);

/** What Enter would run where it is pressed. @param {Element} el */
export function codeAt(el) {
  if (isTerminal(el)) return { runs: "terminal", code: lineIn(el) };
  const cell = closest(el, isCodeCell);
  return cell ? { runs: "cell", code: codeIn(cell) ?? "" } : null;
}

/** What a button named Run would run: its own cell, the selected cells, or else all the code on the page.
 * @param {Element} el @param {boolean} several whether its words speak of more than the selected cell */
export function codeRunBy(el, several) {
  const own = closest(el, isCodeCell);
  if (own && !several) return codeIn(own);
  const drawn = (/** @type {string} */ selector) =>
    [...document.querySelectorAll(selector)].filter((each) => each.checkVisibility());
  const cells = drawn("[class*=cell i],[data-cell-type]").filter(isCodeCell).slice(0, MOST_CELLS);
  const selected = cells.filter((each) => /active|selected|focused/i.test(each.getAttribute("class") ?? ""));
  const codes = cells.length
    ? (several || !selected.length ? cells : selected).map(codeIn)
    : drawn(CODE_EDITOR).slice(0, MOST_CELLS).map(codeOf);
  return codes.length ? codes.join("\n\n") : null;
}
