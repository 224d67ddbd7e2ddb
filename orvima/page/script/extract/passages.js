// Measures the lines of a page, for the choice of its article.
import { partsOf } from "../read/lines.js";
import { newAncestry } from "./elements.js";

/** @typedef {import("../read/lines.js").Line} Line */
/** A line's measures. `size` counts characters of words, and `linked` those in links and other controls. `around` is
 * the elements that hold the line, innermost first, and `holder` the first of them that is more than a piece of text.
 * @typedef {{line: Line, text: string, size: number, linked: number, prose: number, around: Element[],
 *   holder: Element}} Passage */

export const SHORTEST_PROSE = 50;
const DENSE_SCRIPT = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/gu;
const TEXT_BLOCK =
  /^(p|li|ul|ol|dl|dd|dt|blockquote|pre|code|h[1-6]|table|thead|tbody|tr|td|th|span|font|b|i|em|strong)$/;

/** @param {string} text */
const lengthOfWords = (text) => text.trim().length + 1.5 * (text.match(DENSE_SCRIPT)?.length ?? 0);

/** @param {Passage[]} passages @param {(passage: Passage) => number} measure */
export const totalOf = (passages, measure) => passages.reduce((sum, each) => sum + measure(each), 0);

/** @param {Line[]} lines @returns {Passage[]} */
export function measurePassages(lines) {
  const ancestry = newAncestry();
  return lines.map((line) => {
    const parts = line.opens ? [] : partsOf(line).filter(({ role, node }) => !role || node.textContent?.trim() !== "");
    const text = parts.map((part) => part.text).join("");
    const size = lengthOfWords(text);
    const linked = lengthOfWords(parts.map((part) => (part.role ? part.text : "")).join(""));
    const isText = line.kind === "pre" || (size >= SHORTEST_PROSE && line.kind !== "heading");
    const prose = (isText || line.kind === "row") && linked < 0.6 * size ? size - linked : 0;
    const around = ancestry(line.owner);
    const holder = around.find((el) => !TEXT_BLOCK.test(el.localName)) ?? line.owner;
    return { line, text, size, linked, prose, around, holder };
  });
}

/** @param {Passage} passage */
export const isLinkOnly = ({ size, linked }) => linked >= 0.8 * size;

/** @param {Passage} passage */
export const isTopHeading = ({ line, size, around }) =>
  size > 0 && line.kind === "heading" && around.some((el) => el.localName === "h1");

/** Whether it may be the title of another page. @param {Passage} passage */
export const isLinkedTitle = (passage) =>
  passage.linked > 0 && (passage.line.kind === "heading" || (isLinkOnly(passage) && passage.size > 25));
