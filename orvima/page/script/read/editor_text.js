// The text of a code editor or a terminal, which draws only the lines in view. Nothing here changes the page.
import { childrenOf, is, printable } from "../dom.js";
import { isTerminal } from "../context/code.js";
import { renew } from "../watch/mutations.js";
import { drawsOwnText, editorOf, inputOf, isMonospace, isPainted } from "./editors.js";

const NOT_TEXT =
  /gutter|margin|line-?number|measure|widget|tooltip|placeholder|helpers|accessibility|scrollbar|sticky|minimap|cursor(s|-layer)/i;
/** What each editor gave when its text was last copied. @type {WeakMap<Element, string | null>} */
const copiedTexts = new WeakMap();
/** The same for only the lines in view of a terminal. @type {WeakMap<Element, string>} */
const paintedScreens = new WeakMap();

/** @param {string} text */
export const withPlainBreaks = (text) => text.replace(/\r\n?/g, "\n");

/** What the editor's library says that it holds, if `editor_models.js` knows the library. @param {Element} el */
export function modelText(el) {
  let text = /** @type {string | null} */ (null);
  const take = (/** @type {Event} */ event) => {
    if (event instanceof CustomEvent && typeof event.detail === "string") text = withPlainBreaks(event.detail);
  };
  addEventListener("orvima-editor-text", take);
  el.dispatchEvent(new Event("orvima-editor", { composed: true }));
  removeEventListener("orvima-editor-text", take);
  return text;
}

/** A code editor or a terminal. @param {Element} el */
export function isCodeEditor(el) {
  if (drawsOwnText(el)) return true;
  if (!(el.hasAttribute("contenteditable") || el.role === "textbox") || is(el, "input,textarea")) return false;
  return modelText(el) !== null || (is(el, "[spellcheck=false]:read-write") && isMonospace(el));
}

/** @param {Element} el */
export const isTerminalScreen = (el) => drawsOwnText(el) && isTerminal(el);

/** The lines in view, from the top. An editor may keep them in any order in the page. @param {Element} editor */
export function drawnText(editor) {
  if (!drawsOwnText(editor)) return editor instanceof HTMLElement ? editor.innerText.replace(/\n$/, "") : "";
  /** @type {{top: number, bottom: number, text: string}[]} */
  const rows = [];
  const range = document.createRange();
  /** @param {Node} node */
  function gather(node) {
    if (node instanceof Element) {
      const isAside = is(node, "style,script,textarea,canvas") || NOT_TEXT.test(node.getAttribute("class") ?? "");
      if (!isAside && node.checkVisibility({ visibilityProperty: true })) childrenOf(node).forEach(gather);
    } else if (node instanceof Text) {
      range.selectNodeContents(node);
      const { top, bottom } = range.getBoundingClientRect();
      const row = rows.findLast((each) => each.top < (top + bottom) / 2 && (top + bottom) / 2 < each.bottom);
      if (row) row.text += node.data;
      else if (bottom > top) rows.push({ top, bottom, text: node.data });
    }
  }
  if (editor.localName !== "canvas") childrenOf(editor).forEach(gather);
  const lines = rows.sort((a, b) => a.top - b.top).map(({ text }) => printable(text).replaceAll("\xa0", " ").trimEnd());
  return lines.join("\n").trimEnd();
}

/** @param {Element} editor @param {string | null} text */
export function keepCopy(editor, text) {
  if (copiedTexts.get(editor) !== text) renew(editor);
  copiedTexts.set(editor, text);
}

/** @param {Element} terminal @param {string} text */
export function keepScreen(terminal, text) {
  if (paintedScreens.get(terminal) !== text) renew(terminal);
  paintedScreens.set(terminal, text);
}

/** @param {Element} terminal */
export const screenText = (terminal) => (isPainted(terminal) && paintedScreens.get(terminal)) || drawnText(terminal);

/** A key may change lines that are not drawn. @param {Event} event */
export function dropCopy({ isTrusted, target, type }) {
  const editor = target instanceof Element && editorOf(target);
  if ((isTrusted || type === "paste") && editor && copiedTexts.has(editor) && !isTerminal(editor))
    copiedTexts.delete(editor);
}

/** All of the text, or null if only copying it would tell. @param {Element} editor */
export function wholeText(editor) {
  const model = modelText(editor);
  const copied = copiedTexts.get(editor) ?? null;
  if (model !== null || copied === null) return model;
  // A script may have changed the text since.
  const bare = (/** @type {string} */ text) => text.replace(/[^\p{L}\d\n]+/gu, "");
  const all = bare(copied).replaceAll("\n", "");
  const lines = bare(screenText(editor)).split("\n");
  return lines.every((line) => all.includes(line)) ? copied : null;
}

/** An editor that leaves copying to the browser keeps its selection, or all its text, in its hidden input. @param {Element} editor */
export function uncopiedText(editor) {
  const [input, drawn] = [inputOf(editor), drawnText(editor)];
  const held = input instanceof HTMLTextAreaElement ? input.value : (Reflect.get(input, "editContext")?.text ?? "");
  const bare = (/** @type {string} */ text) => text.replace(/\s+/g, "");
  if (!drawsOwnText(editor)) return drawn;
  return bare(held).includes(bare(drawn)) ? String(held) : null;
}

/** As much of the text as is known. @param {Element} editor */
export const editorText = (editor) => wholeText(editor) ?? screenText(editor);
