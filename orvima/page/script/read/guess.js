// A name for a control that has none, from what its author called it or its picture.
import { is, tidy } from "../dom.js";
import { generatedText, labelText } from "./names.js";
import { isSeen } from "./sight.js";

const NOISE = new RegExp(
  "^(btn|button|icons?|fa[srlbd]?|bi|mdi|glyphicon|lucide|material|symbols|svg|png|jpe?g|gif|webp|css|only|corner|" +
    "solid|regular|outlined?|primary|secondary|default|small|large|inline|flex|block|widget|rounded|text|items|" +
    "justify|center|form|control|input|field|sprites?|state|active|hover|focus|focused|selected|disabled|" +
    "(?!up|ok)[a-z]{2})$",
);

/** @param {string | null | undefined} url */
const fileOf = (url) => (!url || url.startsWith("data:") ? "" : url.split("?")[0].split(/[/#]/).at(-1));

/** A background that is placed by an offset is one sheet of many pictures. @param {Element} el */
function picturesOf(el) {
  const { content, backgroundImage, backgroundPosition } = getComputedStyle(el);
  const styled = /url\("(.*?)"\)/.exec(`${content} ${backgroundPosition.includes("-") ? "" : backgroundImage}`)?.[1];
  return fileOf(el.getAttribute("src") ?? (el instanceof SVGUseElement ? el.href.baseVal : styled));
}

/** Utility classes say nothing, and come by the dozen. @param {Element} el */
const classesOf = (el) =>
  el.classList.length > 8 ? "" : [...el.classList].filter((name) => !/[:[]|-\d+$/.test(name)).join(" ");

/** @param {Element} el */
const iconsOf = (el) => [...el.classList].filter((name) => /icon|^(fa|bi|mdi|lucide)-/.test(name)).join(" ");

/** @param {string | null | undefined} clue */
function wordsFrom(clue) {
  const words = (clue ?? "")
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[^\p{L}\d]+/u);
  // Words with digits in them are mostly generated, and change with each render.
  return [...new Set(words.filter((word) => /^\p{L}+$/u.test(word) && !NOISE.test(word)))].slice(0, 4).join(" ");
}

/** @param {Element} el */
export function guessName(el) {
  const inner = [...el.querySelectorAll("*")].slice(0, 8);
  const all = [el, ...inner];
  const drawn = tidy(generatedText(el, "::before") + generatedText(el, "::after"));
  if (/\p{L}/u.test(drawn) && !is(el, "input")) return drawn;
  const value = tidy(el.getAttribute("data-value"));
  if (value && !is(el, "input,select,textarea,[role=combobox]")) return value;
  /** @param {Element[]} some @param {string[]} names */
  const attributes = (some, ...names) => some.flatMap((node) => names.map((name) => node.getAttribute(name)));
  const generated = /\d/.test(el.id);
  const clues = [
    () => attributes(inner, "title"),
    () => attributes(all, "data-tooltip", "data-icon", "data-action"),
    () => all.map(iconsOf),
    () => (is(el, "input,select,textarea") ? [] : all.map(picturesOf)),
    () => [...attributes([el], "name", "data-testid"), generated ? "" : el.id],
    () => [...all.map(classesOf), el.id],
  ];
  for (const clue of clues) {
    const words = clue().map(wordsFrom).find(Boolean);
    if (words) return words;
  }
  return is(el, "input") ? "" : drawn;
}

/** The label of the hidden select that a custom list stands in for. @param {Element} el */
export function borrowedName(el) {
  let box = /** @type {Element | null} */ (el);
  for (let depth = 0; box && depth < 4; depth++, box = box.parentElement) {
    const select = box.previousElementSibling;
    if (select instanceof HTMLSelectElement && !isSeen(select))
      return tidy(select.getAttribute("aria-label") ?? labelText(select));
  }
  return "";
}
