// Finds the one part of a field's text that a fill is to replace.
import { Refusal, closest } from "../dom.js";
import { valueOf } from "../read/controls.js";
import { isCodeEditor, isTerminalScreen, wholeText, withPlainBreaks } from "../read/editor_text.js";
import { quote } from "../read/lines.js";
import { isSecret, maskValue } from "../read/secrets.js";
import { labelOf } from "../watch/view.js";
import { copyWhole } from "./copying.js";

/** Its formatting would not survive being filled anew. @param {Element} el */
export const isRichText = (el) => el instanceof HTMLElement && el.isContentEditable && !isCodeEditor(el);

/** Rich text keeps spaces and line breaks in its own ways, so there any blank matches any other.
 * @param {Element} el @param {string} part */
function patternFor(el, part) {
  const literal = withPlainBreaks(part).replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  return new RegExp(isRichText(el) ? literal.replace(/\s+/g, "[\\s\\u200b\\ufeff]+") : literal, "g");
}

/** Matches may overlap: "aa" stands twice in "aaa". @param {string} text @param {RegExp} pattern */
function occurrences(text, pattern) {
  const found = [];
  for (
    let match;
    (match = pattern.exec(text));
    pattern.lastIndex = match.index + (/^\s*/.exec(match[0])?.[0].length || 1)
  )
    found.push(match);
  return found;
}

/** The `whole` value that the field is to hold, and whether the part must be changed `inPlace`.
 * @param {Element} el @param {string} part @param {string} text */
export function planReplacement(el, part, text) {
  if (isSecret(el) || isTerminalScreen(el))
    throw new Refusal("bad_argument", `A part of ${labelOf(el)} cannot be replaced. Fill it without replace.`);
  if (isCodeEditor(el)) copyWhole(el);
  if (isCodeEditor(el) && wholeText(el) === null)
    throw new Refusal("unavailable", `${labelOf(el)} gives only its lines in view, so replace would lose the others.`);
  const [value, pattern] = [valueOf(el), patternFor(el, part)];
  // What is masked is not searched, or the answers would spell it out.
  const count = occurrences(maskValue(el, value), pattern).length;
  const found = count === 1 ? occurrences(value, pattern) : [];
  if (!count || (count === 1 && !found.length))
    throw new Refusal("not_found", `${labelOf(el)} does not hold ${quote(part, 80)}. Read it with browse_snapshot.`);
  if (found.length !== 1) {
    const times = Math.max(count, 2);
    throw new Refusal("ambiguous", `${labelOf(el)} holds ${quote(part, 80)} ${times} times. Give more of the text.`);
  }
  const [{ index, 0: old }] = found;
  return { whole: value.slice(0, index) + text + value.slice(index + old.length), inPlace: isRichText(el) };
}

/** @param {Element} editor @param {string} part */
export function selectPart(editor, part) {
  /** @type {{node: Text, start: number}[]} */
  const pieces = [];
  let [text, block] = ["", /** @type {Element | null} */ (null)];
  const walker = document.createTreeWalker(editor, NodeFilter.SHOW_TEXT | NodeFilter.SHOW_ELEMENT);
  for (let node; (node = walker.nextNode()); ) {
    if (node instanceof HTMLBRElement) text += "\n";
    if (!(node instanceof Text) || !node.parentElement?.checkVisibility()) continue;
    const own = closest(node, (el) => !getComputedStyle(el).display.startsWith("inline"));
    if (block && own !== block) text += "\n";
    block = own;
    pieces.push({ node, start: text.length });
    text += node.data;
  }
  const [match] = occurrences(text, patternFor(editor, part));
  const [from, to] = match ? [match.index, match.index + match[0].length] : [-1, -1];
  const [first, last] = [pieces.findLast(({ start }) => start <= from), pieces.findLast(({ start }) => start < to)];
  if (!first || !last)
    throw new Refusal("not_found", `${quote(part, 80)} cannot be selected in ${labelOf(editor)}. Give a shorter part.`);
  const offsetIn = (/** @type {typeof first} */ { node, start }, /** @type {number} */ at) =>
    Math.min(at - start, node.length);
  getSelection()?.setBaseAndExtent(first.node, offsetIn(first, from), last.node, offsetIn(last, to));
}
