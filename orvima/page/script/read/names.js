// Accessible names, by the steps of the accname specification, and a guess for controls that have none.
import { append, childrenOf, is, tidy } from "../dom.js";
import { mutationTime, observe } from "../watch/mutations.js";
import { NAMED_BY_CONTENT, isControl, takesText } from "./roles.js";
import { isSecret, maskSecrets, maskValue } from "./secrets.js";
import { isSeen } from "./visibility.js";

/** @param {Element} el @param {string} part */
export function generatedText(el, part) {
  const { content } = getComputedStyle(el, part);
  if (content === "none" || content === "normal") return "";
  const strings = (content.split(" / ").at(-1) ?? "").replace(/url\(".*?"\)/g, "").match(/"(?:[^"\\]|\\.)*"/g) ?? [];
  return strings
    .map((text) =>
      text
        .slice(1, -1)
        .replace(/\\(["\\])/g, "$1")
        .replace(/\\\w+ ?/g, " "),
    )
    .join("");
}

/** @type {WeakMap<Node, {time: number, labels: Map<Element | null, HTMLLabelElement[]>}>} */
const labelIndexes = new WeakMap();

/** The labels of `el`, from an index: `el.labels` searches the whole document each time. @param {Element} el */
export function labelsOf(el) {
  if (!("labels" in el)) return [];
  const root = /** @type {Document | ShadowRoot} */ (el.getRootNode());
  let index = labelIndexes.get(root);
  if (index?.time !== mutationTime()) {
    if (root.isConnected) observe(root);
    labelIndexes.set(root, (index = { time: mutationTime(), labels: new Map() }));
    for (const label of root.querySelectorAll("label")) append(index.labels, label.control, label);
  }
  return index.labels.get(el) ?? [];
}

/** @param {Element} el @param {Element} subject @param {boolean} hiddenToo */
function contentText(el, subject, hiddenToo) {
  let text = "";
  for (const child of childrenOf(el)) {
    if (child instanceof Text) text += child.data;
    else if (child instanceof Element && child !== subject) text += partText(child, subject, hiddenToo);
  }
  return generatedText(el, "::before") + text + generatedText(el, "::after");
}

/** What a descendant adds to the name of `subject`.
 * @param {Element} el @param {Element} subject @param {boolean} hiddenToo @returns {string} */
function partText(el, subject, hiddenToo) {
  if (/^(script|style|noscript|template)$/.test(el.localName) || is(el, "[role=group],[role=menu]")) return "";
  if (el.localName === "br") return " ";
  const { display, visibility } = getComputedStyle(el);
  const hidden = display === "none" || visibility !== "visible" || el.getAttribute("aria-hidden") === "true";
  if (hidden && !hiddenToo) return "";
  if (el instanceof HTMLSelectElement) return ` ${el.selectedOptions[0]?.label ?? ""} `;
  if ((el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement) && takesText(el)) {
    return isSecret(el) ? " " : ` ${maskValue(el, el.value)} `;
  }
  const own = tidy(el.getAttribute("aria-label")) || nativeText(el);
  if (own) return ` ${own} `;
  const text = contentText(el, subject, hiddenToo);
  return display === "inline" || display === "contents" ? text : ` ${text} `;
}

/** @param {Element} el */
function nativeText(el) {
  if (el instanceof HTMLImageElement || el instanceof HTMLAreaElement) return el.alt || el.title;
  if (el instanceof SVGElement) return el.querySelector(":scope > title")?.textContent ?? "";
  if (el instanceof HTMLFieldSetElement) return el.querySelector(":scope > legend")?.textContent ?? "";
  if (!(el instanceof HTMLInputElement)) return "";
  if (el.type === "image") return el.alt || el.value || el.title || "Submit";
  if (el.type === "submit" || el.type === "reset") {
    return el.getAttribute("value") ?? (el.type === "submit" ? "Submit" : "Reset");
  }
  return el.type === "button" ? el.value : "";
}

/** @param {Element} el */
function labelledBy(el) {
  if (!el.hasAttribute("aria-labelledby")) return "";
  const sources = el.ariaLabelledByElements ?? [];
  const texts = sources.map((source) => {
    const own = source.getAttribute("aria-label") || nativeText(source);
    return own || contentText(source, el, !source.checkVisibility({ visibilityProperty: true }));
  });
  return texts.join(" ");
}

/** @param {Element} el */
export const labelText = (el) =>
  labelsOf(el)
    .map((label) => label.getAttribute("aria-label") ?? contentText(label, el, !label.checkVisibility()))
    .join(" ");

/** @param {Element} el @param {string} role */
export function nameOf(el, role) {
  return maskSecrets(
    tidy(labelledBy(el)) ||
      tidy(el.getAttribute("aria-label")) ||
      (isControl(el, role) ? tidy(labelText(el)) : "") ||
      tidy(nativeText(el)) ||
      (NAMED_BY_CONTENT.has(role) && !(el instanceof HTMLInputElement) ? tidy(contentText(el, el, false)) : "") ||
      tidy(el.getAttribute("title")) ||
      tidy(
        el.getAttribute("placeholder") ?? el.getAttribute("aria-placeholder") ?? el.getAttribute("data-placeholder"),
      ),
    labelsOf(el)[0] ?? el,
  );
}

const NOISE = new RegExp(
  "^(btn|button|icons?|fa[srlbd]?|bi|mdi|glyphicon|lucide|material|symbols|svg|png|jpe?g|gif|webp|css|only|corner|" +
    "solid|regular|outlined?|primary|secondary|default|small|large|inline|flex|block|widget|rounded|text|items|" +
    "justify|center|form|control|input|field|sprites?|state|active|hover|focus|focused|selected|disabled|" +
    "(?!up|ok)[a-z]{2})$",
);

/** @param {string | null | undefined} url */
const fileOf = (url) => (!url || url.startsWith("data:") ? "" : url.split("?")[0].split(/[/#]/).at(-1));

/** The file name of the element's image. An offset background is a sprite sheet, so is skipped. @param {Element} el */
function picturesOf(el) {
  const { content, backgroundImage, backgroundPosition } = getComputedStyle(el);
  const styled = /url\("(.*?)"\)/.exec(`${content} ${backgroundPosition.includes("-") ? "" : backgroundImage}`)?.[1];
  return fileOf(el.getAttribute("src") ?? (el instanceof SVGUseElement ? el.href.baseVal : styled));
}

/** The element's class names, without utility classes. @param {Element} el */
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
export function hiddenSelectLabel(el) {
  let box = /** @type {Element | null} */ (el);
  for (let depth = 0; box && depth < 4; depth++, box = box.parentElement) {
    const select = box.previousElementSibling;
    if (select instanceof HTMLSelectElement && !isSeen(select))
      return tidy(select.getAttribute("aria-label") ?? labelText(select));
  }
  return "";
}
