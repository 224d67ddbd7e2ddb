// Accessible names, by the steps of the accname specification, and a guess for controls that have none.
import { append, childrenOf, is, printable, tidy } from "../dom.js";
import { mutationTime, observe } from "../watch/mutations.js";
import { ligatureIcon } from "./drawings.js";
import { inputOf } from "./editors.js";
import { generatedText, markGenerated } from "./generated.js";
import { inLayoutOrder } from "./order.js";
import { NAMED_BY_CONTENT, isControl, takesText } from "./roles.js";
import { isSecret, maskSecrets, maskValue } from "./secrets.js";
import { PLAIN_TYPE, hasTypography, isPiece, markTypography, resolveTypography, typographyOf } from "./typography.js";
import { isSeen } from "./visibility.js";

const NOT_IN_NAMES = "[role=group],[role=menu],[role=listbox],[role=option],[role^=menuitem]";
const FIELDS = "input:not([type=hidden]),select,textarea,[role=combobox]";
const WHOLLY_STRUCK = /^~~((?:(?!~~).)*)~~$/;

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

/** One name being read. `last` is the text that the next text is drawn beside.
 * @typedef {{subject: Element, hiddenToo: boolean, last: Text | null}} Naming */

/** @param {Element} el @param {Element} subject @param {boolean} hiddenToo */
function contentText(el, subject, hiddenToo) {
  const style = getComputedStyle(el);
  const text = markedContent(el, style, { subject, hiddenToo, last: null }, typographyOf(el, style, "", PLAIN_TYPE));
  return hasTypography(text) ? resolveTypography([text])[0] : text;
}

/** @param {Element} el @param {CSSStyleDeclaration} style @param {Naming} naming
 * @param {import("./typography.js").Typography} type */
function markedContent(el, style, naming, type) {
  let text = markGenerated(generatedText(el, "::before"), el, "::before", type);
  for (const child of inLayoutOrder(childrenOf(el), style)) {
    if (child instanceof Element && child !== naming.subject) text += partText(child, naming, type);
    if (!(child instanceof Text)) continue;
    const icon = ligatureIcon(child, style);
    text += icon ? ` ${icon} ` : markTypography(printable(child.data), type, child, naming.last);
    if (child.data.trim()) naming.last = child;
  }
  return text + markGenerated(generatedText(el, "::after"), el, "::after", type);
}

/** What a descendant adds to a name.
 * @param {Element} el @param {Naming} naming @param {import("./typography.js").Typography} outer @returns {string} */
function partText(el, naming, outer) {
  if (/^(script|style|noscript|template)$/.test(el.localName) || is(el, NOT_IN_NAMES)) return "";
  if (el.localName === "br") return " ";
  const style = getComputedStyle(el);
  const { display, visibility } = style;
  const hidden = display === "none" || visibility !== "visible" || el.getAttribute("aria-hidden") === "true";
  if (hidden && !naming.hiddenToo) return "";
  if (el instanceof HTMLSelectElement) return ` ${el.selectedOptions[0]?.label ?? ""} `;
  if ((el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement) && takesText(el)) {
    return isSecret(el) ? " " : ` ${maskValue(el, el.value)} `;
  }
  const own = tidy(el.getAttribute("aria-label")) || nativeText(el);
  if (own) return ` ${own} `;
  const flows = display === "inline" || display === "contents" || isPiece(el, display);
  if (!flows) naming.last = null;
  const text = markedContent(el, style, naming, typographyOf(el, style, display, outer));
  if (!flows) naming.last = null;
  return flows ? text : ` ${text} `;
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
export const nameOf = (el, role) => readName(el, role).name;

/** A name that is struck out whole stays the same name. @param {Element} el @param {string} role
 * @returns {{name: string, struck: boolean}} */
export function readName(el, role) {
  // An editor is named by its hidden input, unless that only tells a screen reader where the caret is.
  const ofInput = inputOf(el) !== el && readName(inputOf(el), role);
  if (ofInput && ofInput.name && !/\b(row|line) \d/i.test(ofInput.name)) return ofInput;
  const text = maskSecrets(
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
  const name = text.replace(WHOLLY_STRUCK, "$1");
  return { name, struck: name !== text };
}

const NOISE = new RegExp(
  "^(btn|button|icons?|fa[srlbd]?|bi|mdi|glyphicon|lucide|octicon|material|symbols|svg|png|jpe?g|gif|webp|css|only|corner|" +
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

/** The words of a label that stands just before a field, or before its box, and is tied to no control.
 * @param {Element} el */
export function nearbyLabel(el) {
  let box = /** @type {Element | null} */ (el);
  for (let depth = 0; box && depth < 3; depth++, box = box.parentElement) {
    let before = box.previousElementSibling;
    while (before && !before.checkVisibility()) before = before.previousElementSibling;
    if (before instanceof HTMLLabelElement && !before.control?.checkVisibility())
      return maskSecrets(tidy(contentText(before, el, false)), before);
    if (before && (is(before, FIELDS) || before.querySelector(FIELDS))) break;
  }
  return "";
}

/** For an editor that is a frame's whole page: the name of the hidden textarea that it stands in for. */
export function framedEditorName() {
  for (let box = frameElement, depth = 0; box && depth < 8; depth++, box = box.parentElement) {
    const field = /** @type {HTMLTextAreaElement | null} */ (box.previousElementSibling);
    if (field?.localName !== "textarea" || field.checkVisibility()) continue;
    return maskSecrets(tidy(field.ariaLabel ?? field.labels[0]?.textContent), document.body);
  }
  return "";
}
