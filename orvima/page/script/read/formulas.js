// Mathematics that is laid out in two dimensions, as one line of text: MathML, and fractions made of stacked boxes.
import { tidy } from "../dom.js";
import { shifted } from "./typography.js";

/** @param {string} text */
const grouped = (text) => (/^(?:[\d.,]+|\p{L})$/u.test(text) ? text : `(${text})`);

/** @param {string} base @param {string} below @param {string} above */
const scripted = (base, below, above) =>
  base + (below && shifted(below, "lowered", "x")) + (above && shifted(above, "raised", "x"));

/** @type {Record<string, (parts: string[], el: Element) => string>} */
const LAYOUTS = {
  mfrac: ([above = "", below = ""], el) =>
    parseFloat(el.getAttribute("linethickness") ?? "") === 0
      ? `${above}; ${below}`
      : ` ${grouped(above)}/${grouped(below)} `,
  msqrt: (parts) => `√${grouped(parts.join(""))}`,
  mroot: ([base = "", index = ""]) => `${grouped(base)}^(1/${grouped(index)})`,
  msup: ([base = "", above = ""]) => scripted(base, "", above),
  mover: ([base = "", above = ""]) => scripted(base, "", above),
  msub: ([base = "", below = ""]) => scripted(base, below, ""),
  munder: ([base = "", below = ""]) => scripted(base, below, ""),
  msubsup: ([base = "", below = "", above = ""]) => scripted(base, below, above),
  munderover: ([base = "", below = "", above = ""]) => scripted(base, below, above),
  mtable: (rows) => rows.join("; "),
  mtr: (cells) => cells.join(", "),
};

/** @param {Element} el @param {(node: Text) => boolean} isSeen @returns {string} */
export function formulaText(el, isSeen = () => true) {
  if (!el.firstElementChild)
    return el.firstChild instanceof Text && isSeen(el.firstChild) ? tidy(el.firstChild.data) : "";
  const parts = [...el.children].map((child) =>
    child.checkVisibility({ opacityProperty: true, visibilityProperty: true }) ? formulaText(child, isSeen) : "",
  );
  return Object.hasOwn(LAYOUTS, el.localName) ? LAYOUTS[el.localName](parts.map(tidy), el) : parts.join("");
}

/** Two numbers, one above the other with a rule between them, in a line of text. @param {Element} el an inline box */
export function stackedFraction(el) {
  const [above, below] = [el.firstElementChild, el.lastElementChild];
  if (!above || !below || above === below || above.firstElementChild || below.firstElementChild) return "";
  if (el.childElementCount > 3 || !/^\s*\d{1,4}[\s/⁄]*\d{1,4}\s*$/.test(el.textContent)) return "";
  const [top, bottom] = [above, below].map((each) => each.getBoundingClientRect());
  const rule =
    parseFloat(getComputedStyle(above).borderBottomWidth) + parseFloat(getComputedStyle(below).borderTopWidth);
  const isStacked = rule > 0 && top.height > 3 && bottom.height > 3 && bottom.top >= top.bottom - 2;
  return isStacked ? `${tidy(above.textContent)}/${tidy(below.textContent)}` : "";
}
