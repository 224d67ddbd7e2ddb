// What is drawn in place of words: icons, bars, and the stars of a rating.
import { is, parentOf, tidy } from "../dom.js";
import { generatedText, isIconFont } from "./generated.js";
import { guessName } from "./names.js";
import { maskSecrets } from "./secrets.js";

const LARGEST_MARK = 48;
const CELL_FILLER = ":is(td,[role=cell],[role=gridcell]) > :only-child";
const TREND = /(?:caret|arrow|trend|trending)[-_](up|down)\b/;
const UNREAD_DOT = /unread|unseen/i;
const CURRENCY_ICON = /-(inr|rupee|usd|dollar|eur|euro|gbp|pound|sterling|jpy|yen|rub|ruble|lira|won|shekel)\b/;
const ICON_NAME = /^\s*[a-z\d][a-z\d_-]+\s*$/;
const SPOKEN_SIGN = /^\s*([+−-]|minus|plus|negative|positive|debit|credit|up|down|gain|loss|money (?:in|out))[\s:,]*$/i;
const UNSIGNED_FIGURE = /^(?:[A-Z]{0,3}\p{Sc}? ?)\d[\d.,' ]*(?:%|\p{Sc}|[A-Z]{3})?$/u;
const TRANSPARENT = "rgba(0, 0, 0, 0)";

/** The share of its track that a bar fills. @param {Element} el */
function barValue(el) {
  const share = el instanceof HTMLElement && el.hasAttribute("style") ? el.style.width : "";
  const track = share.endsWith("%") && el.parentElement;
  if (!track || track.childElementCount > 1 || track.clientHeight > LARGEST_MARK || track.textContent.trim()) return "";
  const [bar, behind] = [el, track].map((each) => getComputedStyle(each).backgroundColor);
  return bar !== behind && bar !== TRANSPARENT && behind !== TRANSPARENT ? `${Math.round(parseFloat(share))}%` : "";
}

/** What a drawing's class says: that it is the dot beside something unread, a currency's sign, or an arrow.
 * @param {Element} el */
function signOf(el) {
  const names = el.getAttribute("class");
  if (!names) return "";
  if (UNREAD_DOT.test(names) && isFilledIn(el)) return "unread";
  const currency = CURRENCY_ICON.exec(names)?.[1];
  return currency && /^\s*\d/.test(el.nextSibling?.textContent ?? "") ? currency : trendOf(el);
}

/** A dot is often kept in every row, and left clear in those that were read. @param {Element} el */
const isFilledIn = (el) => el instanceof SVGElement || getComputedStyle(el).backgroundColor !== TRANSPARENT;

/** "up" or "down", for an arrow that gives a percentage its sign. @param {Element} el */
function trendOf(el) {
  const direction = TREND.exec(el.getAttribute("class") ?? "")?.[1];
  return direction && /^\s*[\d.,]+\s*%\s*$/.test(el.parentElement?.textContent ?? "") ? direction : "";
}

/** What an element with no text says: a bar's value, or a small drawing that has a title, is all that a cell shows, or
 * gives a figure its sign. @param {Element} el @returns {import("./lines.js").Part | null} */
export function drawingPart(el) {
  const value = barValue(el);
  if (value) return { node: el, role: "progressbar", text: "", state: `= "${value}"` };
  const title = tidy(el.getAttribute("aria-label") ?? el.getAttribute("title")) || signOf(el);
  if (!title && !(is(el, CELL_FILLER) && !el.parentElement?.textContent.trim())) return null;
  const { width, height } = el.getBoundingClientRect();
  // A row of icons, such as a rating, is as wide as it needs.
  if (height > LARGEST_MARK || (width > LARGEST_MARK && !(title && el.firstElementChild))) return null;
  const text = maskSecrets(title, el) || guessName(el);
  return text ? { node: el, role: "image", text } : null;
}

/** The name of the icon that a font draws in place of this text, or "".
 * @param {Text} node @param {CSSStyleDeclaration} style its parent's */
export function ligatureIcon(node, style) {
  if (node.length > 80 || !ICON_NAME.test(node.data) || !isIconFont(style)) return "";
  return node.data.trim().replace(/[_-]/g, " ");
}

/** The sign that a page gives only to screen readers, where it shows it to others by colour alone.
 * @param {Element} el which cannot be seen */
export function spokenSign(el) {
  const text = el.firstChild instanceof Text && el.firstChild === el.lastChild ? el.firstChild.data : "";
  const sign = text.length < 40 && SPOKEN_SIGN.exec(text)?.[1];
  if (!sign || !el.checkVisibility({ visibilityProperty: true, opacityProperty: true })) return "";
  const shown = [el.parentElement, el.parentElement?.parentElement].map((box) =>
    tidy(box?.textContent.slice(0, 200).replace(text, "")),
  );
  if (!UNSIGNED_FIGURE.test(shown.find(Boolean) ?? "")) return "";
  const beside = [...(el.parentElement?.children ?? []), el.parentElement ?? el];
  const isDrawn = beside.some((each) => generatedText(each, "::before").trim() || trendOf(each));
  return isDrawn ? "" : /\p{L}/u.test(sign) ? ` ${sign} ` : sign;
}

/** How far a colour is from grey. @param {Element} el */
function chroma(el) {
  const { color } = getComputedStyle(el);
  const numbers = (color.match(/[\d.]+/g) ?? []).slice(0, 3).map(Number);
  if (color.startsWith("rgb")) return (Math.max(...numbers) - Math.min(...numbers)) / 255;
  return color.startsWith("oklch") ? numbers[1] * 4 : NaN;
}

/** Grey stars that follow coloured ones are the empty stars of a rating. @param {string} text @param {Element} el */
export function withEmptyStars(text, el) {
  if (!text.includes("★") || !(chroma(el) < 0.15)) return text;
  const row = [el, parentOf(el)].flatMap((box) => (box && box.childElementCount <= 10 ? [box, ...box.children] : []));
  const hasStar = (/** @type {Element} */ each) =>
    [...each.childNodes].some((node) => node instanceof Text && node.data.includes("★")) ||
    generatedText(each, "::before").includes("★");
  return row.some((each) => chroma(each) > 0.3 && hasStar(each)) ? text.replaceAll("★", "☆") : text;
}

/** A row of stars that is cut short to show a rating, over a row of empty ones. @param {Element} el a box that clips */
export function clippedStars(el) {
  if (el.childElementCount > 10 || el.firstElementChild?.firstElementChild || el.clientHeight > LARGEST_MARK) return "";
  const stars = (generatedText(el, "::before") + el.textContent).replace(/\s/g, "");
  if (!/^★{3,10}$/.test(stars) || el.scrollWidth <= el.clientWidth + 1) return "";
  return `(${Number(((stars.length * el.clientWidth) / el.scrollWidth).toFixed(1))} of ${stars.length} filled)`;
}

/** The one digit in view of a strip that rolls behind a window, as in an animated total.
 * @param {Element} el a box that clips @param {(node: Text) => boolean} isSeen */
export function rolledDigit(el, isSeen) {
  if (el.scrollHeight <= el.clientHeight + 1 && !el.firstElementChild?.firstElementChild) return "";
  if (!/^\s*(?:\d\s*){2,30}$/.test(el.textContent)) return "";
  const texts = document.createTreeWalker(el, NodeFilter.SHOW_TEXT);
  let shown = "";
  while (texts.nextNode())
    if (texts.currentNode instanceof Text && isSeen(texts.currentNode)) shown += texts.currentNode.data.trim();
  return shown.length === 1 ? shown : "";
}
