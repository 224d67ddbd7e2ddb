// Choosing from a native select, and finding the option to click in a custom one.
import { Refusal, closest, is, pageRoot, parentOf, queryAll, tidy, within } from "../dom.js";
import { isDisabled, isReadonly, optionsShown, valueOf } from "../read/controls.js";
import { partsOf, quote } from "../read/lines.js";
import { takesText } from "../read/roles.js";
import { isSeen } from "../read/visibility.js";
import { describe } from "../refs/refs.js";
import { appeared } from "../watch/action.js";
import { enterCause } from "../watch/causes.js";
import { labelOf } from "../watch/view.js";
import { fireChange, fieldIn, takeFocus } from "./fields.js";

/** @typedef {{el: Element, label: string, value: string | null}} Choice */

/** @param {string} text */
const loosely = (text) => tidy(text).normalize("NFKC").toLowerCase();

/** As whole words: "Pineapple" does not mention "Apple". @param {string} text @param {string} label */
const mentions = (text, label) =>
  new RegExp(`(?<![\\p{L}\\d])${loosely(label).replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")}(?![\\p{L}\\d])`, "u").test(
    loosely(text),
  );

/** @param {Choice[]} choices @param {string} wanted */
function pick(choices, wanted) {
  /** @type {((choice: Choice) => boolean)[]} */
  const tests = [
    ({ label, value }) => label === tidy(wanted) || value === wanted,
    ({ label, value }) => loosely(label) === loosely(wanted) || (value !== null && loosely(value) === loosely(wanted)),
  ];
  const found = tests.map((test) => choices.filter(test)).find((some) => some.length) ?? [];
  if (new Set(found.map(({ el, value }) => value ?? el)).size > 1) {
    const list = found
      .slice(0, 5)
      .map(({ el, label, value }) => (value === null ? labelOf(el) : `${quote(label)} (value ${quote(value)})`));
    throw new Refusal("ambiguous", `${quote(wanted)} fits several options: ${list.join(", ")}. Name one exactly.`);
  }
  if (found[0] && isDisabled(found[0].el))
    throw new Refusal("disabled", `The option ${quote(found[0].label)} is disabled.`);
  return found[0];
}

/** @param {HTMLSelectElement} list @param {string[]} wanted */
function nativeOptions(list, wanted) {
  if (wanted.length !== 1 && !list.multiple)
    throw new Refusal("bad_argument", `${labelOf(list)} takes exactly one value.`);
  const choices = [...list.options].map((el) => ({ el, label: tidy(el.label), value: el.value }));
  return wanted.map((text) => {
    const choice = pick(choices, text);
    if (!choice)
      throw new Refusal("not_found", `${labelOf(list)} has no option ${quote(text)}. It has ${optionsShown(list)}.`);
    return /** @type {HTMLOptionElement} */ (choice.el);
  });
}

/** The visible options of a custom list: those that it owns, or else the lines that appeared when it opened.
 * @param {Element} el @param {import("../read/lines.js").Line[]} appeared @returns {Choice[]} */
function customChoices(el, appeared) {
  const ids = [el, ...el.querySelectorAll("[aria-controls],[aria-owns]")].flatMap((each) =>
    `${each.getAttribute("aria-controls") ?? ""} ${each.getAttribute("aria-owns") ?? ""}`.split(" "),
  );
  const root = /** @type {Document} */ (el.getRootNode());
  const owned = [el, ...ids.flatMap((id) => root.getElementById(id) ?? [])];
  const roles = "[role=option],[role=menuitem],[role=menuitemradio],[role=treeitem]";
  const options = queryAll(roles, pageRoot()).filter(isSeen);
  let found = options.filter((option) => owned.some((box) => within(option, box)));
  if (!found.length) {
    const parts = appeared.flatMap((line) => (line.opens ? [] : partsOf(line))).filter((part) => part.text.trim());
    const nodes = parts.map(({ node }) => (node instanceof Element ? node : parentOf(node)));
    const items = nodes.map(
      (node) => closest(node, (at) => options.includes(at) || (at.localName === "li" && !within(el, at))) ?? node,
    );
    found = [...new Set(items)].flatMap((item) => (item && !within(el, item) && !item.matches("input") ? [item] : []));
  }
  return found.map((option) => ({
    el: option,
    label: describe(option).text,
    value: option.getAttribute("data-value"),
  }));
}

/** What was last chosen, to read back. @type {{list: HTMLSelectElement, values: string} | Choice | null} */
let lastChoice = null;

/** @param {HTMLSelectElement} list */
const chosenValues = (list) => JSON.stringify([...list.selectedOptions].map((option) => option.value));

/** Returns `el` if it is a native list; refuses unknown `values`. @param {Element} el @param {string[]} values */
export function nativeList(el, values) {
  return el instanceof HTMLSelectElement && nativeOptions(el, values) ? el : null;
}

/** @param {Element} el @param {string[]} values */
export function chooseNative(el, values) {
  const list = /** @type {HTMLSelectElement} */ (el);
  const [chosen, before] = [nativeOptions(list, values), chosenValues(list)];
  enterCause("action");
  takeFocus(list);
  for (const option of list.options) option.selected = chosen.includes(option);
  lastChoice = { list, values: chosenValues(list) };
  if (lastChoice.values !== before) fireChange(list);
}

/** @param {Element} el @param {string} wanted */
export function findOption(el, wanted) {
  const choices = customChoices(el, appeared());
  const choice = pick(choices, wanted);
  lastChoice = choice ?? null;
  // Clicking a chosen option of a multiple list would take it off.
  const chosen = Boolean(
    choice?.el.matches("[aria-multiselectable=true] [aria-selected=true]:not([class*=highlight])"),
  );
  return { option: choice?.el, chosen, others: choices.slice(0, 15).map(({ label }) => quote(label, 60)) };
}

/** Whether `box` is the search field of the list `el`. @param {Element | null} el @param {Element} box */
export const searchesBy = (el, box) =>
  takesText(box) &&
  !isReadonly(box) &&
  (Boolean(el && within(box, el)) || appeared().some((line) => partsOf(line).some(({ node }) => node === box)));

/** @param {Element} el */
export function choiceKept(el) {
  if (!lastChoice) return null;
  const field = fieldIn(el);
  const kept =
    "list" in lastChoice
      ? field instanceof HTMLSelectElement && chosenValues(field) === lastChoice.values
      : showsChoice(el, lastChoice.el, lastChoice.label);
  return { kept, shows: quote(tidy(valueOf(field)), 100) };
}

/** Whether a custom list now shows `label` as chosen. @param {Element} el @param {Element | null} option @param {string} label */
function showsChoice(el, option, label) {
  const listed = option && isSeen(option);
  if (option?.isConnected && option.matches("[aria-selected=true],[aria-checked=true]") && within(option, el))
    return true;
  const field = is(el, "input") ? el : el.querySelector("input");
  // The words typed to filter the list prove nothing while it is still open.
  if (field && !listed && mentions(valueOf(field), label)) return true;
  let box = /** @type {Element | null} */ (el);
  for (let depth = 0; box && box !== pageRoot() && depth < (field ? 4 : 1); depth++, box = parentOf(box)) {
    if (listed && within(option, box)) break;
    if (box instanceof HTMLElement && mentions(box.innerText, label)) return true;
  }
  return false;
}
