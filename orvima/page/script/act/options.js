// Choosing from a native select, and finding the option to click in a custom one.
import { Refusal, closest, focused, is, pageRoot, parentOf, queryAll, tidy, within } from "../dom.js";
import { isDialog } from "../context/around.js";
import { isDisabled, isReadonly, optionsShown, valueOf } from "../read/controls.js";
import { partsOf, quote } from "../read/lines.js";
import { takesText } from "../read/roles.js";
import { isSeen } from "../read/visibility.js";
import { wordsShown } from "../read/walk.js";
import { describe } from "../refs/refs.js";
import { appeared } from "../watch/action.js";
import { enterCause } from "../watch/causes.js";
import { labelOf } from "../watch/view.js";
import { fireChange, fieldIn, takeFocus } from "./fields.js";

/** `title` is the label without a description. @typedef {{el: Element, label: string, title?: string, value: string | null}} Choice */

const OPTION_ROLES = "[role=option],[role^=menuitem],[role=treeitem]";
const POINTED_AT = /hover|focus|highlight|active|current|ripple|^css-/i;
const DESCRIPTION = "small,[class*=desc i],[class*=hint i],[class*=subtitle i],[class*=muted i],[class*=secondary i]";
const OFFERS_NEW = /^\W*(create|add|new|use)\b/i;
const TAG_INPUT = /(?<![a-z])(tag(s|ify|sinput)?|chips?|tokenfield|topics|keywords)(?![a-z])/i;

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
    // A label counts before a value, since months and days are often numbered from 0 behind their labels.
    ({ label }) => label === tidy(wanted),
    ({ value }) => value === wanted,
    ({ label }) => loosely(label) === loosely(wanted),
    ({ value }) => value !== null && loosely(value) === loosely(wanted),
    ({ title }) => title !== undefined && loosely(title) === loosely(wanted),
    // A person goes by either half of "Ann Lee <ann@example.com>".
    ({ label }) => Boolean(/^(.+) <(.+@.+)>$/.exec(loosely(label))?.includes(loosely(wanted))),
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

/** @param {Element} el */
const isOption = (el) => is(el, `${OPTION_ROLES},li,[data-value]`);

/** In a list for one value, `aria-selected` may only say where the pointer is. @param {Element} option */
const isTickedOption = (option) =>
  is(
    option,
    "[aria-multiselectable=true] [aria-selected=true]:not([class*=highlight]),[role=menuitemcheckbox][aria-checked=true]",
  ) || is(option, "[role=option][aria-checked=true],.checked,:has(input[type=checkbox]:checked)");

/** Whatever may show that an option is chosen: a state, a class, or a tick that is drawn. @param {Element} option */
function marksOf(option) {
  const classes = [...option.classList].filter((name) => !POINTED_AT.test(name));
  const ticks = [...option.querySelectorAll("svg,i,img,[class*=check i]")].filter(isSeen).map((_, i) => `shows ${i}`);
  return [...classes, ...ticks, ...(isTickedOption(option) ? ["ticked"] : [])];
}

/** @param {Element} option */
function titleOfOption(option) {
  const [first = ""] = option instanceof HTMLElement ? option.innerText.trim().split("\n") : [];
  const notes = [...option.querySelectorAll(DESCRIPTION)].map((note) => tidy(note.textContent));
  const note = notes.find((each) => each && tidy(first) !== each && tidy(first).endsWith(each));
  return tidy(note ? tidy(first).slice(0, -note.length) : first);
}

/** The visible options of a custom list: those that it owns, or else the lines that appeared when it opened.
 * @param {Element} el @param {import("../read/lines.js").Line[]} appeared @returns {Choice[]} */
function customChoices(el, appeared) {
  const ids = [el, ...el.querySelectorAll("[aria-controls],[aria-owns]")].flatMap((each) =>
    `${each.getAttribute("aria-controls") ?? ""} ${each.getAttribute("aria-owns") ?? ""}`.split(" "),
  );
  const root = /** @type {Document} */ (el.getRootNode());
  const owned = [el, ...ids.flatMap((id) => root.getElementById(id) ?? [])];
  const options = queryAll(OPTION_ROLES, pageRoot()).filter(isSeen);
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
    title: titleOfOption(option),
    value: option.getAttribute("data-value"),
  }));
}

/** @type {{list: HTMLSelectElement, values: string} | null} */
let nativeChoice = null;
/** What this action chose in a custom list. `marks` are the option's before the click, and `ticked` says that it got
 * more. @type {{option: Element | null, words: string, marks: string[], ticked: boolean}[]} */
let customChosen = [];

/** @param {HTMLSelectElement} list */
const chosenValues = (list) => JSON.stringify([...list.selectedOptions].map((option) => option.value));

/** Returns `el` if it is a native list; refuses unknown `values`. @param {Element} el @param {string[]} values */
export function nativeList(el, values) {
  [nativeChoice, customChosen] = [null, []];
  return el instanceof HTMLSelectElement && nativeOptions(el, values) ? el : null;
}

/** @param {Element} el @param {string[]} values */
export function chooseNative(el, values) {
  const list = /** @type {HTMLSelectElement} */ (el);
  const [chosen, before] = [nativeOptions(list, values), chosenValues(list)];
  enterCause("action");
  takeFocus(list);
  for (const option of list.options) option.selected = chosen.includes(option);
  nativeChoice = { list, values: chosenValues(list) };
  if (nativeChoice.values !== before) fireChange(list);
}

/** @param {Element} el @param {string} wanted @param {Choice[]} choices */
function hasTag(el, wanted, choices) {
  const box = is(el, "input") ? (parentOf(parentOf(el) ?? el) ?? el) : el;
  const tags = [
    ...box.querySelectorAll("[data-value],[class*=multi i],[class*=tag i],[class*=chip i],[class*=choice i]"),
  ];
  const words = (/** @type {Element} */ tag) =>
    loosely(tag.textContent)
      .replace(/^[×✕]|[×✕]$/g, "")
      .trim();
  const isTag = (/** @type {Element} */ tag) =>
    words(tag) === loosely(wanted) &&
    isSeen(tag) &&
    !choices.some((choice) => tag.contains(choice.el) || within(tag, choice.el));
  return box.querySelectorAll("input:not([type=hidden],[aria-hidden])").length <= 1 && tags.some(isTag);
}

/** @param {Element} el @param {string} wanted @param {boolean} typed whether `wanted` is in the list's search box */
export function findOption(el, wanted, typed) {
  const choices = customChoices(el, appeared());
  const isOffer = (/** @type {Choice} */ { label }) => typed && OFFERS_NEW.test(label) && mentions(label, wanted);
  const existing = pick(choices, wanted);
  // A list may leave out the options that it already shows as tags.
  if (!existing && hasTag(el, wanted, choices)) {
    customChosen.push({ option: null, words: wanted, marks: [], ticked: false });
    return { option: el, chosen: true, others: [] };
  }
  const choice = existing ?? choices.find((each) => isOffer(each) && each.label.length < wanted.length + 24);
  if (choice) {
    const words = existing ? existing.title || existing.label : wanted;
    customChosen.push({ option: choice.el, words, marks: marksOf(choice.el), ticked: isTickedOption(choice.el) });
  }
  // Clicking a chosen option of a multiple list would take it off.
  const chosen = Boolean(choice && isTickedOption(choice.el));
  return { option: choice?.el, chosen, others: choices.slice(0, 15).map(({ label }) => quote(label, 60)) };
}

/** Whether the click left the option with fewer marks than it had, and so took it off. */
export function tookOff() {
  const last = customChosen.at(-1);
  if (!last?.option || !isSeen(last.option)) return false;
  const now = marksOf(last.option);
  last.ticked = now.some((mark) => !last.marks.includes(mark));
  const off = !last.ticked && now.length < last.marks.length;
  last.marks = now;
  return off;
}

/** Keeps the text in `box` as a value, if the field takes values of its own: one that the browser suggests, or a tag.
 * The Enter is no real key, so it cannot submit a form. @param {Element} box @param {string} value */
export function keepTyped(box, value) {
  const suggestions = box instanceof HTMLInputElement ? [...(box.list?.options ?? [])] : [];
  const boxes = [box, parentOf(box), parentOf(parentOf(box) ?? box)];
  const names = boxes.map((each) => `${each?.getAttribute("class")} ${each?.id} ${each?.getAttribute("placeholder")}`);
  const isTag = TAG_INPUT.test(`${names.join(" ")} ${describe(box).text}`);
  // Enter would choose an option that is highlighted.
  const highlighted = "[role=option]:is([aria-selected=true],.active,[class*=highlight],[class*=focus])";
  if (box.ariaActiveDescendantElement || queryAll(highlighted).some(isSeen)) return false;
  if (!isTag && !suggestions.some((option) => option.value === value)) return false;
  customChosen.push({ option: isTag ? box : null, words: value, marks: [], ticked: false });
  enterCause("action");
  for (const type of isTag ? ["keydown", "keypress", "keyup"] : []) {
    const init = { key: "Enter", code: "Enter", keyCode: 13, bubbles: true, cancelable: true, composed: true };
    box.dispatchEvent(new KeyboardEvent(type, init));
  }
  return true;
}

/** Null unless the list has dropped down over the page. Escape would close a dialog too.
 * @param {Element} el */
export function openState(el) {
  const lines = appeared();
  const isNew = (/** @type {Element} */ option) =>
    lines.some((line) => partsOf(line).some(({ node }) => within(node, option)));
  const expanded = is(el, "[aria-expanded=true],:has(> [aria-expanded=true])");
  const options = customChoices(el, lines).filter((each) => expanded || (isOption(each.el) && isNew(each.el)));
  const floats = (/** @type {Element} */ at) => /absolute|fixed/.test(getComputedStyle(at).position);
  const open = options.some((each) => isOption(each.el) && (expanded || closest(each.el, floats)));
  return open ? { mayEscape: !closest(el, isDialog) } : null;
}

/** Leaves the list as a click beside it would, without pressing anything that is there. @param {Element} el */
export function leaveList(el) {
  const dialog = closest(el, isDialog);
  const beside = dialog ? closest(el, (at) => parentOf(at) === dialog && at !== el) : pageRoot();
  enterCause("action");
  /** @type {HTMLElement | null} */ (focused())?.blur();
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"])
    beside?.dispatchEvent(new PointerEvent(type, { bubbles: true, composed: true, view: window }));
}

/** Whether `box` is the search field of the list `el`. @param {Element | null} el @param {Element} box */
export const searchesBy = (el, box) =>
  takesText(box) &&
  !isReadonly(box) &&
  (Boolean(el && within(box, el)) || appeared().some((line) => partsOf(line).some(({ node }) => node === box)));

/** @param {Element} el */
export function choiceKept(el) {
  if (!nativeChoice && !customChosen.length) return null;
  const field = fieldIn(el);
  const isKept = (/** @type {(typeof customChosen)[0]} */ { option, words, ticked }) =>
    option && takesText(option)
      ? !valueOf(option).includes(words) && showsChoice(el, null, words)
      : showsChoice(el, option, words) || (ticked && Boolean(option && staysTicked(option)));
  const kept = nativeChoice
    ? field instanceof HTMLSelectElement && chosenValues(field) === nativeChoice.values
    : customChosen.every(isKept);
  const isBlank = field instanceof HTMLSelectElement && !field.value;
  return { kept, isBlank, shows: quote(tidy(valueOf(field)), 100) };
}

/** A list that draws itself anew as it closes leaves nothing more to check. @param {Element} option */
function staysTicked(option) {
  const { marks = [] } = customChosen.find((each) => each.option === option) ?? {};
  const now = marksOf(option);
  return (
    !option.isConnected || marks.every((mark) => now.includes(mark) || (mark.startsWith("shows") && !isSeen(option)))
  );
}

/** Whether a custom list now shows `label` as chosen. @param {Element} el @param {Element | null} option @param {string} label */
function showsChoice(el, option, label) {
  const listed = option && isSeen(option);
  if (option?.isConnected && option.matches("[aria-selected=true],[aria-checked=true]") && within(option, el))
    return true;
  if (option?.isConnected && isTickedOption(option)) return true;
  const field = is(el, "input") ? el : el.querySelector("input");
  // The words typed to filter the list prove nothing while it is still open.
  if (field && !listed && mentions(valueOf(field), label)) return true;
  let box = /** @type {Element | null} */ (el);
  for (let depth = 0; box && box !== pageRoot() && depth < (field ? 4 : 1); depth++, box = parentOf(box)) {
    // The open list has the words too, so they must stand twice.
    const text = box instanceof HTMLElement ? box.innerText : "";
    if (listed && within(option, box))
      return !depth && mentions(wordsShown(box), label) && mentions(loosely(text).replace(loosely(label), ""), label);
    if (mentions(text, label)) return true;
  }
  return false;
}
