// Recognises the parts of a published page by their shape, whatever the page's markup calls them.
import { closest, parentOf } from "../dom.js";
import { isLinkOnly, isLinkedTitle, isTopHeading, totalOf } from "./passages.js";

/** @typedef {import("./passages.js").Passage} Passage */

/** How many lines a headline may stand above the text, and a date above the headline. */
const HEADLINE_LINES = 40;
const DATE_LINES = 4;
/** The rest of a page's title names its site and its section. */
const TITLE_SHARE = 0.35;
const LONGEST_DATELINE = 150;
const LONGEST_CARD = 600;
const FEWEST_CARDS = 3;
const LONGEST_CAPTION = 300;
/** Where more of the body stands beside pictures, it is a list with pictures. */
const CAPTION_SHARE = 0.25;
const DATE = /\b\d\d?\D{1,16}(19|20)\d\d\b|\b(19|20)\d\d\D{1,2}\d\d?\D{1,2}\d|\b\d\d?[./]\d\d?[./]\d\d\b|\d \w+ ago\b/;
const SIGN_OUT = /\b(log|sign)[-_ ]?(out|off)\b/i;
const SOCIAL_SITE = /\/\/([\w-]+\.)*(facebook|twitter|x|instagram|linkedin|pinterest|whatsapp|vk|weibo)\.com\b/;

/** @param {string} text */
const comparableTitle = (text) => text.replace(/[^\p{L}\d]/gu, "").toLowerCase();

/** The headline above the core, if a date goes with it. @param {Passage[]} passages @param {Element} core */
export function datedHeadline(passages, core) {
  const title = comparableTitle(document.title);
  /** @param {Passage} passage */
  function isTitle({ text }) {
    const letters = comparableTitle(text);
    return letters.length > TITLE_SHARE * title.length && title.includes(letters);
  }
  const texts = passages.filter(({ size }) => size);
  const start = texts.findIndex((each) => each.prose > LONGEST_DATELINE && each.around.includes(core));
  const above = texts.slice(Math.max(start - HEADLINE_LINES, 0), Math.max(start, 0));
  const headline =
    above.findLast((each) => each.line.kind === "heading" && isTitle(each)) ??
    above.findLast((each) => isTopHeading(each) || isTitle(each));
  // On a blog's front page, each post has a linked heading under the page's own.
  const isPostTitle = (/** @type {Passage} */ each) =>
    isLinkOnly(each) && each.around.some((el) => /^h[12]$/.test(el.localName));
  if (!headline || above.slice(above.indexOf(headline) + 1).some(isPostTitle)) return undefined;
  const near = texts.slice(Math.max(texts.indexOf(headline) - DATE_LINES, 0), start);
  const isDateline = (/** @type {Passage} */ { text, size, line }) =>
    size < LONGEST_DATELINE && line.kind !== "row" && (DATE.test(text) || line.owner.matches("time,:has(> time)"));
  return near.some((each) => each !== headline && isDateline(each)) ? headline : undefined;
}

/** Nearly every publisher links to social sites, and few offer to sign a reader out. With apps it is the other way. */
export function looksPublic() {
  const addressOf = (/** @type {Element} */ el) => el.getAttribute("href") ?? "";
  const controls = [...document.querySelectorAll("a,button")];
  return (
    controls.some((el) => SOCIAL_SITE.test(addressOf(el))) &&
    !controls.some((el) => SIGN_OUT.test(addressOf(el)) || SIGN_OUT.test(el.textContent))
  );
}

/** How much text each element holds. @param {Passage[]} passages */
function sizesOf(passages) {
  /** @type {Map<Element, number>} */
  const sizes = new Map();
  for (const { around, size } of passages) for (const el of around) sizes.set(el, (sizes.get(el) ?? 0) + size);
  return (/** @type {Element} */ el) => sizes.get(el) ?? 0;
}

/** The passages outside the body that are in a row of small blocks, each with the title of another page.
 * @param {Passage[]} passages @param {Element} body */
export function teaserCards(passages, body) {
  const sizeOf = sizesOf(passages);
  const outside = passages.filter(({ around }) => !around.includes(body));
  const blocks = new Set(
    outside.filter(isLinkedTitle).flatMap(({ around }) => around.filter((el) => sizeOf(el) < LONGEST_CARD)),
  );
  closest(body, (el) => void blocks.delete(el));
  /** @type {Map<Element | null, number>} */
  const counts = new Map();
  for (const el of blocks) counts.set(parentOf(el), (counts.get(parentOf(el)) ?? 0) + 1);
  const isCard = (/** @type {Element} */ el) => blocks.has(el) && (counts.get(parentOf(el)) ?? 0) >= FEWEST_CARDS;
  return new Set(outside.filter(({ around }) => around.some(isCard)));
}

/** The short texts that share a block of their own with a picture. @param {Passage[]} body @param {Element} core */
export function captionsIn(body, core) {
  const sizeOf = sizesOf(body);
  const isFigure = (/** @type {Element} */ el) =>
    /^(div|figure|center)$/.test(el.localName) &&
    el !== core &&
    sizeOf(el) < LONGEST_CAPTION &&
    el.querySelector("img,picture,video") !== null;
  const captions = body.filter(
    ({ line, around }) =>
      line.kind === "" && around.some(isFigure) && !around.some((el) => el.localName === "blockquote"),
  );
  const all = totalOf(body, ({ size }) => size);
  return new Set(totalOf(captions, ({ size }) => size) < CAPTION_SHARE * all ? captions : []);
}
