// How raised, lowered, struck, inserted and spaced text reads. The outline and the names of controls both ask here.
// Text is first wrapped in control codes, because what a raised "99" means depends on the text around it.
import { nativeProp, parentOf } from "../dom.js";

/** What an element passes down to its text. `shift` is "raised", "lowered" or "", and `edit` is "struck", "inserted" or "".
 * @typedef {{shift: string, edit: string}} Typography */

/** @type {Typography} */
export const PLAIN_TYPE = { shift: "", edit: "" };
/** @type {Record<string, string>} */
const WRAPPERS = {
  raised: "\x10\x11",
  lowered: "\x12\x13",
  smaller: "\x14\x15",
  struck: "\x16\x17",
  inserted: "\x18\x19",
};
const BETWEEN_PIECES = "\x1a";
const CURRENCY = "(?:[A-Z]{0,2}\\p{Sc}|\\b(?:[A-Z]{3}|kr|Kč|zł|Fr|Ft|Rs|Rp|RM|TL|[Ll]ei)(?![\\p{L}])\\.?)";
const WHOLE_AMOUNT = "\\d+(?:([.,' ])\\d{3})*";
const AMOUNT_BEFORE = new RegExp(`(${CURRENCY} ?)?(?<![\\d.,])${WHOLE_AMOUNT}([.,]|\\p{Sc})? ?$`, "u");
const CURRENCY_AFTER = new RegExp(`^ ?${CURRENCY}`, "u");
const ONE_PRICE = new RegExp(`^(?:${CURRENCY}[\\d.,']+|[\\d.,']+${CURRENCY}\\d*)$`, "u");
const HAS_CURRENCY = /\p{Sc}|kr|Kč|zł|[A-Z]{3}/u;
const SOME_PRICE = new RegExp(`${CURRENCY}\\s*\\d|\\d\\s*${CURRENCY}|\\d[.,]\\d\\d(?!\\d)`, "u");
// Clear up to about the middle, and clear again just after it.
const GRADIENT_LINE = /^linear-gradient\(.*, 0\) (?:4\d|calc\(50% -).*rgb\(.*, 0\) (?:5\d|calc\(50% \+)/;
const CODE = "code,kbd,samp";
const FIGURE_PIECE = /^\s*(?:[A-Z]{0,2}\p{Sc}|\p{Sc}?[\d.,']{1,12}\p{Sc}?)\s*$/u;
const ORDINAL = /^(?:st|nd|rd|th|e|er|re|nde?|[èe]me|o|a)$/i;
const ABBREVIATION = /(?:\^(?:TM|SM)|\bM\^(?:me|lle)s?|\b[Nn]\^os?|\b[DP]\^r|\bS\^te?|\b[IVX]+\^(?:e|er|ème))$/;
/** @type {Record<string, string>} */
const SIGNS = { TM: "™", SM: "℠", o: "º" };
const SHIFTABLE = "0123456789+-−=(), ";
/** @type {Record<string, string>} */
const SHIFTED = { raised: "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾, ", lowered: "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎, " };
const junctionRange = document.createRange();

/** @param {Element} el @param {CSSStyleDeclaration} style @param {string} display @param {Typography} outer */
export function typographyOf(el, style, display, outer) {
  const [tag, line] = [el.localName, style.textDecorationLine];
  // A box of its own, such as a badge, does not take its parent's line.
  let edit = outer.edit === "struck" && display.startsWith("inline-") ? "" : outer.edit;
  if (tag === "del" || line.includes("line-through") || hasDrawnLine(el, style)) edit = "struck";
  else if (tag === "ins" && display === "inline") edit = "inserted";
  const shift = tag === "sup" ? "raised" : tag === "sub" ? "lowered" : outer.shift;
  return shift === outer.shift && edit === outer.edit ? outer : { shift, edit };
}

/** A pseudo-element has no box to measure, so its style alone tells.
 * @param {Element} el @param {"::before" | "::after"} pseudo @param {Typography} outer @returns {Typography} */
export function generatedTypography(el, pseudo, outer) {
  const { verticalAlign, fontSize, textDecorationLine } = getComputedStyle(el, pseudo);
  const isSmaller = pseudo === "::after" && parseFloat(fontSize) < 0.9 * parseFloat(getComputedStyle(el).fontSize);
  const isRaised = verticalAlign === "super" || (isSmaller && verticalAlign.endsWith("top"));
  return {
    shift: isRaised ? "raised" : verticalAlign === "sub" ? "lowered" : outer.shift || (isSmaller ? "smaller" : ""),
    edit: textDecorationLine.includes("line-through") ? "struck" : outer.edit,
  };
}

/** Whether a line is drawn through a price by a box or a gradient, as shops do to slant or colour it.
 * @param {Element} el @param {CSSStyleDeclaration} style */
function hasDrawnLine(el, style) {
  const children = el.hasAttribute("class") || el.localName === "span" ? el.childElementCount : Infinity;
  if (children > 3) return false;
  if (children && (el.firstElementChild?.childElementCount || el.lastElementChild?.childElementCount)) return false;
  const text = el.textContent;
  if (text.length > 80 || !SOME_PRICE.test(text)) return false;
  if (GRADIENT_LINE.test(style.backgroundImage)) return true;
  if (style.position === "static") return false;
  const drawn = ["::before", "::after"]
    .map((pseudo) => getComputedStyle(el, pseudo))
    .filter(({ content }) => content === '""');
  const empty = [...el.children].filter((child) => !child.firstChild).map((child) => getComputedStyle(child));
  return [...drawn, ...empty].some((line) => {
    if (line.position !== "absolute" || line.display === "none") return false;
    const [top, bottom, width, height] = [line.top, line.bottom, line.width, line.height].map(parseFloat);
    const isInked = parseFloat(line.borderTopWidth) + parseFloat(line.borderBottomWidth) > 0;
    const isPainted = isInked || (height > 0 && line.backgroundColor !== "rgba(0, 0, 0, 0)");
    const isMidway = Math.min(top, bottom) > 0.25 * (top + bottom);
    return (
      isPainted && line.opacity !== "0" && height <= 4 && isMidway && width > 0.6 * el.getBoundingClientRect().width
    );
  });
}

/** The text of an element that holds nothing else. @param {Element | null} el */
const leafText = (el) => (el && !el.firstElementChild && el.firstChild instanceof Text ? el.firstChild.data : "");

/** Whether `other` is another piece of the same price: close beside it, and a currency sign or in another size.
 * @param {Element} el @param {Element | null} other */
function continuesFigure(el, other) {
  if (!other || !FIGURE_PIECE.test(leafText(other))) return false;
  const [size, otherSize] = [el, other].map((each) => parseFloat(getComputedStyle(each).fontSize));
  if (size === otherSize && /\d/.test(el.textContent) && /\d/.test(other.textContent)) return false;
  const [a, b] = [el, other].map((each) => each.getBoundingClientRect());
  const gap = Math.max(b.left - a.right, a.left - b.right);
  return a.top < b.bottom && b.top < a.bottom && gap > -2 && gap < 0.3 * Math.max(size, otherSize);
}

/** Whether a box is drawn as the cents of the bare text before it. @param {Element} el */
function endsAmount(el) {
  const [before, own] = [el.previousSibling, el.firstChild];
  return before instanceof Text && own instanceof Text && /^(raised|smaller)$/.test(junction(before, own));
}

/** Whether a box holds part of a figure or a word, and so reads on from its neighbours: a price's cents, one digit of a
 * counter, one letter of an animated title, or a drop capital. @param {Element} el @param {string} display */
export function isPiece(el, display) {
  const first = nativeProp(el, "firstChild");
  if (!(first instanceof Text) || first.length > 60 || !/^(block|inline-block|flex|inline-flex)$/.test(display))
    return false;
  const neighbours = () => [el.previousElementSibling, el.nextElementSibling];
  if (/^[\p{L}!?]$/u.test(first.data) && !el.firstElementChild) {
    if (display === "inline-block") return neighbours().some((each) => leafText(each).length === 1);
    const next = el.nextSibling;
    return next instanceof Text && /^\p{Ll}/u.test(next.data) && getComputedStyle(el).float !== "none";
  }
  if (!FIGURE_PIECE.test(first.data) || el.childElementCount > 1) return false;
  if (display.startsWith("inline")) return !el.childElementCount;
  const parent = parentOf(el);
  if (!parent || parent.childElementCount > 6 || nativeProp(parent, "childNodes").length < 2) return false;
  const text = parent.textContent.slice(0, 400).replace(/\s+/g, "");
  if (ONE_PRICE.test(text)) return true;
  return HAS_CURRENCY.test(text) && (endsAmount(el) || neighbours().some((each) => continuesFigure(el, each)));
}

/** @param {Text} node @param {number} index */
function fragmentOf(node, index) {
  junctionRange.selectNodeContents(node);
  return [...junctionRange.getClientRects()].at(index);
}

/** How `node` is drawn next to the text before it: "apart", "raised", "lowered", "smaller" or "".
 * @param {Text} before @param {Text} node */
function junction(before, node) {
  const [left, right] = [before.data, node.data];
  const figures = /[\d\p{Sc}][.,]?\s*$/u.test(left) && /^\s*\d/.test(right);
  const words = /[\p{L}\d%:)]$/u.test(left) && /^[\p{L}\d\p{Sc}(+−-]/u.test(right);
  if (/\d$/.test(left) && /^\d\/\d{1,2}$/.test(right)) return "apart";
  const [a, b] = figures || words ? [fragmentOf(before, -1), fragmentOf(node, 0)] : [];
  if (!a || !b) return "";
  if (b.top >= a.bottom - 2 || b.bottom <= a.top) return figures ? "apart" : "";
  const gap = Math.max(b.left - a.right, a.left - b.right);
  // A baseline lies about a fifth of the way up the text's box.
  const lift = (a.bottom - 0.2 * a.height - (b.bottom - 0.2 * b.height)) / a.height;
  const isSmaller = b.height < 0.9 * a.height;
  if (isSmaller && gap < 0.3 * a.height && /^\s*[+−\p{Sc}-]?\d{1,3}\s*$/u.test(right)) {
    if (lift > 0.17) return "raised";
    if (words && lift < -0.12) return "lowered";
    if (figures) return "smaller";
  }
  // The padding of code in a sentence, and the margin of a drop capital, are no gaps between words.
  const isCode = [before, node].map((each) => Boolean(each.parentElement?.closest(CODE)));
  const isDropCapital = /^\p{Lu}$/u.test(left) && /^\p{Ll}/u.test(right) && a.height > 1.5 * b.height;
  if (isDropCapital || (!figures && isCode[0] !== isCode[1] && gap < 0.45 * a.height)) return "";
  const otherSize = /\d$/.test(left) && figures && (isSmaller || a.height < 0.9 * b.height);
  return gap > 0.2 * Math.min(a.height, b.height) || otherSize || (figures && areOnTwoColours(before, node))
    ? "apart"
    : "";
}

/** As the old and the new figure of a diff are. One colour alone is a highlight. @param {Text[]} nodes */
function areOnTwoColours(...nodes) {
  const [a, b] = nodes.map(({ parentElement }) => parentElement && getComputedStyle(parentElement).backgroundColor);
  return a !== b && ![a, b].includes("rgba(0, 0, 0, 0)");
}

/** Whether text that starts a box is drawn as the cents of the amount that ends the line before.
 * @param {Text} node @param {import("./lines.js").Part[]} before */
export function isCentsOf(node, before) {
  const amount = before.findLast(({ text }) => text.trim());
  if (!(amount?.node instanceof Text) || !/\d[.,]?\s*$/.test(amount.text)) return false;
  return (
    HAS_CURRENCY.test(before.map(({ text }) => text).join("") + node.data) && junction(amount.node, node) === "raised"
  );
}

/** @param {string} text @param {string} how */
const wrapped = (text, how) => (how ? text.replace(/\S(?:.*\S)?/g, `${WRAPPERS[how][0]}$&${WRAPPERS[how][1]}`) : text);

/** Wraps text in the codes that `resolveTypography` reads.
 * @param {string} text @param {Typography} type @param {Text | null} node @param {Text | null} before on the same line */
export function markTypography(text, { shift, edit }, node, before) {
  const drawn = !shift && node && before && before.parentNode !== node.parentNode ? junction(before, node) : "";
  return drawn === "apart" ? ` ${wrapped(text, edit)}` : wrapped(wrapped(text, shift || drawn), edit);
}

/* eslint-disable no-control-regex */
const CODES = /[\x10-\x1a]/g;
const MARKED = /[\x10-\x19]/;
const REOPENED = /\x17([\s\x1a]*)\x16|\x19([\s\x1a]*)\x18/g;
const RESHIFTED = /\x11(\x1a*)\x10|\x13(\x1a*)\x12/g;
const FRACTION = /\x10(\d+)\x11(\x1a*)[/⁄](\x1a*)\x12(\d+)\x13/g;
const SHIFT = /((?<![\s\x1a])[\s\x1a]*|)([\x10\x12\x14])([^\x10-\x15]*)[\x11\x13\x15]/g;
const EDIT_OPENS = /(?<=[\p{L}\d\p{Sc}:\x17\x19]\x1a*)[\x16\x18]/gu;
const EDIT_CLOSES = /[\x17\x19](?=\x1a*[\p{L}\d\p{Sc}])/gu;
const [STRUCK, INSERTED, UNBALANCED] = [/[\x16\x17]/g, /[\x18\x19]/g, /[\x10-\x15]/g];
/* eslint-enable no-control-regex */

/** @param {string} text */
export const hasTypography = (text) => MARKED.test(text);

/** The decimal mark that makes `digits` the cents of the amount before them, or null if they are no cents.
 * @param {string} digits @param {string} before @param {string} after */
function decimalMark(digits, before, after) {
  const amount = /^\d\d\p{Sc}?$/u.test(digits) && AMOUNT_BEFORE.exec(before);
  if (!amount) return null;
  const [, currency, thousands, ending] = amount;
  if (ending) return "";
  return currency || CURRENCY_AFTER.test(digits.slice(2) + after) ? (thousands === "." ? "," : ".") : null;
}

/** @param {string} text @param {string} how @param {string} before */
export function shifted(text, how, before) {
  const bare = text.replace(CODES, "");
  if (how === "smaller") return /\d$/.test(before) ? ` ${text}` : text;
  if (/\d/.test(bare) && /^[^,]/.test(bare) && [...bare].every((each) => SHIFTABLE.includes(each)))
    return text.replace(/./g, (each) => SHIFTED[how][SHIFTABLE.indexOf(each)] ?? each);
  if (/^[+−-]$/.test(bare))
    return /\p{L}$/u.test(before) ? text.replace(bare, SHIFTED[how][SHIFTABLE.indexOf(bare)]) : text;
  if (how === "raised" && ABBREVIATION.test(`${before}^${bare}`)) return text.replace(/TM|SM|o/, (sign) => SIGNS[sign]);
  const isAttached = /[\p{L}\d)\]]$/u.test(before) && /^[\p{L}\d(+−-]/u.test(bare);
  if (!isAttached || (how === "raised" && /\d$/.test(before) && ORDINAL.test(bare))) return text;
  return `${how === "raised" ? "^" : "_"}${/^[\p{L}\d]+$/u.test(bare) ? text : `(${text})`}`;
}

/** Turns the codes in the pieces of one line into plain text, piece for piece. @param {string[]} pieces */
export function resolveTypography(pieces) {
  return pieces
    .join(BETWEEN_PIECES)
    .replace(REOPENED, "$1$2")
    .replace(RESHIFTED, "$1$2")
    .replace(FRACTION, " $1$2/$3$4")
    .replace(SHIFT, (found, space, code, text, at, all) => {
      const how = code === "\x10" ? "raised" : code === "\x12" ? "lowered" : "smaller";
      const before = (all.slice(Math.max(at - 60, 0), at) + space).replace(CODES, "").replace(/\s+/g, " ");
      const after = all.slice(at + found.length, at + found.length + 12).replace(CODES, "");
      const mark = decimalMark(text.replace(CODES, ""), before, after);
      return mark === null ? space + shifted(text, how, before) : space.replace(/\s/g, "") + mark + text;
    })
    .replace(UNBALANCED, "")
    .replace(EDIT_OPENS, " $&")
    .replace(EDIT_CLOSES, "$& ")
    .replace(STRUCK, "~~")
    .replace(INSERTED, "++")
    .split(BETWEEN_PIECES);
}
