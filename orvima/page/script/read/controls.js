// One control as the outline shows it: role, name and state.
import { closest, is, printable, tidy } from "../dom.js";
import { editorText, isCodeEditor, isTerminalScreen, wholeText } from "./editor_text.js";
import { drawsOwnText, inputOf } from "./editors.js";
import { quote } from "./lines.js";
import { styledStates } from "./marks.js";
import { framedEditorName, hiddenSelectLabel, guessName, labelsOf, nearbyLabel, readName } from "./names.js";
import { FIELD_ROLES, isEditor, roleOf, takesText } from "./roles.js";
import { isSecret, maskSecrets, maskValue } from "./secrets.js";
import { noteValue } from "../secrets/typing.js";
import { wordsShown } from "./walk.js";

const OPTIONS_BUDGET = 300;
const VALUE_SHOWN = 160;

/** @param {Element} el */
export const isDisabled = (el) =>
  is(el, ":disabled") || closest(el, (at) => at.getAttribute("aria-disabled") === "true") !== null;

/** @param {Element} el */
export const isReadonly = (el) => is(inputOf(el), "input[readonly],textarea[readonly],[aria-readonly=true]");

/** "true", "false" or "mixed"; null for what cannot be checked. @param {Element} el */
export function checkedState(el) {
  if (el instanceof HTMLInputElement && (el.type === "checkbox" || el.type === "radio")) {
    return el.indeterminate ? "mixed" : String(el.checked);
  }
  return el.getAttribute("aria-checked");
}

/** What a field holds, unmasked. @param {Element} el @returns {string} */
export function valueOf(el) {
  if (el instanceof HTMLSelectElement) return [...el.selectedOptions].map((option) => option.label).join(", ");
  if (el instanceof HTMLInputElement && el.files) return [...el.files].map((file) => file.name).join(", ");
  if (el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement) return el.value;
  if (el instanceof HTMLProgressElement || el instanceof HTMLMeterElement) return String(el.value);
  if (isCodeEditor(el)) return editorText(el);
  const stated = el.getAttribute("aria-valuetext") ?? el.getAttribute("aria-valuenow");
  return (
    stated ??
    (el instanceof HTMLElement
      ? el.innerText.trimEnd().replace(/\n{2,}/g, (gap) => (gap.length > 2 ? "\n\n" : "\n"))
      : "")
  );
}

/** A box that opens a list, and shows its choice as ordinary text. @param {Element} el */
const isCustomList = (el) =>
  !is(el, "input,select,textarea,[aria-valuetext],[aria-valuenow]") && !takesText(el) && roleOf(el) === "combobox";

/** @param {Element} el */
export function valueShown(el) {
  const value = isCustomList(el) ? wordsShown(el) : valueOf(el);
  if (value) noteValue(el);
  if (isSecret(el)) return value && "filled";
  const length = value.length > VALUE_SHOWN ? ` (${value.length} characters)` : "";
  const size = drawsOwnText(el) && wholeText(el) === null ? " (lines in view; snapshot it for more)" : length;
  return value && `= ${quote(maskValue(el, printable(value)), VALUE_SHOWN)}${size}`;
}

/** @param {HTMLSelectElement} select */
export function optionsShown(select) {
  const labels = [...select.options]
    .filter((option) => !option.hidden)
    .map((option) => quote(maskSecrets(tidy(option.label), option), 100));
  let room = OPTIONS_BUDGET;
  const shown = labels.filter((label) => (room -= label.length + 2) > 0);
  const more = labels.length > shown.length ? ` and ${labels.length - shown.length} more` : "";
  return `options: ${shown.join(", ") || "none"}${more}`;
}

/** What a bar's value is a part of. @param {Element} el */
function scaleOf(el) {
  if (el instanceof HTMLProgressElement || el instanceof HTMLMeterElement) return `of ${el.max}`;
  const isNumber = el.hasAttribute("aria-valuenow") && !el.hasAttribute("aria-valuetext");
  return isNumber ? `of ${Number(el.getAttribute("aria-valuemax")) || 100}` : "";
}

/** The words on a control, where a label gives it another name. @param {Element} el @param {string} name */
function otherWords(el, name) {
  const isNews = (/** @type {string} */ text) =>
    /[\p{L}\d]/u.test(text) && !name.toLowerCase().includes(text.toLowerCase());
  const shown = el instanceof HTMLElement && isNews(tidy(el.innerText)) ? wordsShown(el) : "";
  return isNews(shown) ? `shows ${quote(shown, 80)}` : "";
}

/** @param {Element} el @param {string} role @param {string} name */
export function stateOf(el, role, name) {
  const words = [];
  const input = el instanceof HTMLInputElement ? el : null;
  if (input && /^(date|time|month|week|datetime-local|color|file)$/.test(input.type)) words.push(input.type);
  if (isTerminalScreen(el)) return "terminal";
  if (el instanceof HTMLTextAreaElement || (role === "textbox" && isCodeEditor(el))) words.push("multiline");
  if (is(el, "select[multiple],input[multiple],[aria-multiselectable=true]")) words.push("multiple");
  if (FIELD_ROLES.has(role) || input?.files || role === "progressbar" || role === "meter") words.push(valueShown(el));
  if (role === "progressbar" || role === "meter") words.push(scaleOf(el));
  if (input?.type === "range") words.push(`from ${input.min || 0} to ${input.max || 100}`);
  if (el instanceof HTMLMediaElement) words.push(el.paused ? "paused" : "playing");
  if (el.localName === "summary") words.push(el.parentElement?.hasAttribute("open") ? "expanded" : "collapsed");
  if (input?.checked && !input.indeterminate) words.push("checked");
  if (input?.indeterminate) words.push("mixed");
  const attributes = el.getAttributeNames();
  for (const attribute of attributes) {
    if (!attribute.startsWith("aria-")) continue;
    const [word, value] = [attribute.slice(5), el.getAttribute(attribute)];
    if (word === "expanded") words.push(value === "true" ? "expanded" : "collapsed");
    else if (word === "sort" && value?.endsWith("scending")) words.push(`sorted ${value}`);
    else if (word === "haspopup" && role === "menuitem" && value !== "false") words.push("submenu");
    else if (/^(checked|pressed|selected|current|invalid|disabled)$/.test(word) && value && value !== "false") {
      if (!(input && word === "checked")) words.push(value === "mixed" ? "mixed" : word);
    } else if (word === "label" ? !FIELD_ROLES.has(role) : word === "labelledby" && role === "button")
      words.push(otherWords(el, name));
  }
  if (el instanceof HTMLButtonElement && labelsOf(el).length) words.push(otherWords(el, name));
  // On a button, "active" just means pressed.
  const styled = styledStates(el, attributes).find((word) => word !== "active" || role !== "button");
  if (
    styled &&
    !input &&
    !FIELD_ROLES.has(role) &&
    !is(el, "[aria-selected],[aria-checked],[aria-current],[aria-pressed]")
  )
    words.push(styled);
  if (role === "clickable" ? getComputedStyle(el).cursor === "not-allowed" : role !== "link" && is(el, ":disabled"))
    words.push("disabled");
  if (role === "link" && is(el, ".disabled,.disabled > *") && getComputedStyle(el).pointerEvents === "none")
    words.push("disabled");
  if (FIELD_ROLES.has(role) && isReadonly(el)) words.push("readonly");
  if (el instanceof HTMLSelectElement) words.push(optionsShown(el));
  return [...new Set(words)].filter(Boolean).join(" ");
}

/** `inStruck` says that it lies in text that is struck out.
 * @param {Element} el @param {string} role @returns {import("./lines.js").Part} */
export function controlPart(el, role, inStruck = false) {
  const { name: own, struck } = readName(el, role);
  let name = (role === "combobox" && hiddenSelectLabel(el)) || own;
  // A CSS glyph is a worse name than one guessed from the element's id or class.
  if (name.length < 3 && !/[\p{L}\d]/u.test(name) && !el.textContent.trim() && !el.hasAttribute("aria-label"))
    name = "";
  const text = name || fallbackName(el, role);
  const state = [stateOf(el, role, text), (struck || inStruck) && "struck out"].filter(Boolean).join(" ");
  return { node: el, role, text, state, unnamed: !name };
}

/** @param {Element} editor */
const editorKind = (editor) => (isTerminalScreen(editor) ? "Terminal" : "Editor");

/** @param {Element} el @param {string} role */
function fallbackName(el, role) {
  if (role === "textbox" && isCodeEditor(el)) return nearbyLabel(el) || editorKind(el);
  if (role === "textbox" && el === document.body) return framedEditorName() || "Editor";
  // A star or a swatch has its words in its label's title.
  const title = tidy(labelsOf(el)[0]?.title);
  if (title) return maskSecrets(title, el);
  // Words hidden from assistive technology, such as an icon font's, are still the best name there is.
  if (!FIELD_ROLES.has(role)) return (el.textContent.trim() && wordsShown(el)) || guessName(el);
  // The arrow or the gear beside a list's words says nothing about the list.
  return nearbyLabel(el) || (isCustomList(el) && el.textContent.trim() ? "" : guessName(el));
}

/** Whether its state can change with no mutation to tell us. @param {Element} el */
export const hasLiveState = (el) =>
  el instanceof HTMLInputElement ||
  el instanceof HTMLSelectElement ||
  el instanceof HTMLMediaElement ||
  (takesText(el) && !isEditor(el));
