// What a page shows in other ways than by its text. An approval is bound to this too, though a card has no row for it.
import { closest, is, parentOf, queryAll, shorten, tidy } from "../dom.js";
import { partsOf } from "../read/lines.js";
import { maskCards, maskSecrets } from "../read/secrets.js";
import { paintedClassesOf } from "./marks.js";

const MOST_PICTURES = 60;
const MOST_LINKS = 40;
const MOST_CANDIDATES = 500;
// A smaller picture is an icon or a tracker's pixel.
const LEAST_SIDE = 32;
const LONGEST_CHOICE = 40;

/** @param {string} text */
const masked = (text) => maskCards(maskSecrets(tidy(text))).toWellFormed();

/** An address may hold a token, or the whole picture, so only a mark of it is kept. @param {string} address */
function markOf(address) {
  let hash = 0x811c9dc5;
  const step = Math.ceil(address.length / 50_000);
  for (let i = 0; i < address.length; i += step) hash = Math.imul(hash ^ address.charCodeAt(i), 0x01000193);
  return `#${(hash >>> 0).toString(16)}`;
}

/** A picture that loads late is known by the address that it is going to have. @param {Element} el */
function sourceOf(el) {
  if (!(el instanceof HTMLImageElement)) return getComputedStyle(el).backgroundImage;
  const own = el.getAttribute("src") ?? "";
  const isStandIn = el.naturalWidth <= 1 || own.startsWith("data:");
  return (isStandIn && el.dataset.src) || own || el.srcset;
}

/** @param {Element} el */
function isPicture(el) {
  if (!(el instanceof HTMLElement) || !Element.prototype.checkVisibility.call(el)) return false;
  if (!(el instanceof HTMLImageElement || sourceOf(el).includes("url("))) return false;
  return is(el, "[loading=lazy],[data-src]") || Math.min(el.offsetWidth, el.offsetHeight) >= LEAST_SIDE;
}

/** An empty box may get its picture from a style sheet. @param {(el: Element) => unknown} isUnrelated */
export const pictures = (isUnrelated) =>
  ['img,[style*="url("]', ':is(div,span,a,figure)[class]:empty:not([style*="url("])']
    .flatMap((selector) => queryAll(selector).slice(0, MOST_CANDIDATES))
    .filter((el) => isPicture(el) && !closest(el, isUnrelated))
    .slice(0, MOST_PICTURES)
    .map((el) => masked(`${shorten(el.getAttribute("alt") ?? "", 80)} ${markOf(sourceOf(el))}`));

/** A draft's value is only its text, and its links are sent as well. */
export const linksInDrafts = () =>
  queryAll("[contenteditable]:read-write a[href]")
    .slice(0, MOST_LINKS)
    .map((el) => maskSecrets(el.getAttribute("href")?.slice(0, 2000) ?? "").toWellFormed());

/** An icon's name, the figure that an empty field stands for, or the class that colours one of a few choices.
 * @param {import("../read/lines.js").Part} part @param {boolean} withButtons @param {Element | null} control */
function wordlessSign({ node, role, text }, withButtons, control) {
  const el = node instanceof Element ? node : parentOf(node);
  if (!el || el === control) return "";
  if (is(el, ":placeholder-shown")) return el.getAttribute("placeholder")?.match(/^\P{L}*\d.*/u)?.[0] ?? "";
  if (role === "image") return el.localName === "img" && isPicture(el) ? "" : text;
  if (role === "button" && !withButtons) return "";
  if (role === "button" && !el.textContent?.trim()) return text;
  const classes = text.trim() && text.length <= LONGEST_CHOICE ? paintedClassesOf(el, control) : "";
  return classes && `${text} (${classes})`;
}

/** @param {import("../read/lines.js").Line} line @param {boolean} withButtons @param {Element | null} control */
export const signsIn = (line, withButtons, control) =>
  partsOf(line).flatMap((part) => masked(shorten(wordlessSign(part, withButtons, control), 200)) || []);
