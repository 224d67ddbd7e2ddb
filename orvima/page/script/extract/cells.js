// The text of one cell of data: what a person reads there, without the names that controls have for a screen reader.
import { is, printable } from "../dom.js";
import { checkedState, valueOf } from "../read/controls.js";
import { collapse, escapeMarkdown, partMarkdown } from "../read/lines.js";
import { FIELD_ROLES } from "../read/roles.js";
import { isSecret, maskValue } from "../read/secrets.js";
import { linesInside, wordsShown } from "../read/walk.js";

/** @typedef {import("../read/lines.js").Part} Part */
/** @typedef {(parts: Part[]) => string} CellWriter */

const TALLEST_ICON = 48;

/** @param {Element} el @param {string} role */
function fieldText(el, role) {
  if (isSecret(el)) return "";
  const isCustom = role === "combobox" && !is(el, "input,select");
  return isCustom ? wordsShown(el) : maskValue(el, printable(valueOf(el)));
}

/** @param {Part} part */
export function shownText({ node, role, text, state = "" }) {
  if (!role || !(node instanceof Element)) return text;
  if (role === "marked" || role === "sorted") return "";
  if (role === "image") return node.getBoundingClientRect().height > TALLEST_ICON ? "" : text;
  if (FIELD_ROLES.has(role) || role === "progressbar" || role === "meter") return fieldText(node, role);
  if (/^(checkbox|radio|switch)$/.test(role)) return checkedState(node) === "true" ? "checked" : "";
  if (node instanceof HTMLInputElement) return text;
  if (!node.textContent.trim()) return "";
  const words =
    role !== "clickable" && is(node, "[aria-label],[aria-labelledby],:has(img,svg)") ? wordsShown(node) : text;
  return words && state.includes("struck out") ? `~~${words}~~` : words;
}

/** A link runs on with the text around it, but not with another link.
 * @param {Part[]} parts @param {number} at @param {string} text */
function setOff(parts, at, text) {
  const { role } = parts[at];
  if (role === "link") return parts[at - 1]?.role === "link" ? ` ${text}` : text;
  return role ? ` ${text} ` : text;
}

/** @type {CellWriter} */
export const plainText = (parts) => collapse(parts.map((part, at) => setOff(parts, at, shownText(part))).join(""));

/** As Markdown, with the addresses of links. @type {CellWriter} */
export function linkedText(parts) {
  const pieces = parts.map((part, at) => {
    const text = shownText(part);
    return setOff(parts, at, text && part.role === "link" ? partMarkdown({ ...part, text }) : escapeMarkdown(text));
  });
  return collapse(pieces.join(""));
}

/** @param {Element} el @param {CellWriter} write */
export const textInside = (el, write) =>
  linesInside(el)
    .flatMap((line) => (line.opens ? [] : line.cells.map(write)))
    .filter(Boolean)
    .join(" ");

/** @param {Element} el */
export function isAllBold(el) {
  const parts = linesInside(el).flatMap((line) => line.cells.flat().filter((part) => part.text.trim()));
  const weightOf = (/** @type {Node} */ node) =>
    Number(getComputedStyle(node instanceof Element ? node : (node.parentElement ?? el)).fontWeight);
  return parts.length > 0 && parts.every(({ node }) => weightOf(node) >= 600);
}
