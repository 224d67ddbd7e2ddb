// Reports each change to a secret field as it happens, ahead of the page's listeners. So it does not matter how the
// text got there, nor how the field is left.
import { focused, is, queryAll, shadowOf, within } from "../dom.js";
import { drawDots, isCardCode, isCode, isSecret, markSecret, noteAgentsDigits } from "../read/secrets.js";
import { allNodes, fieldValue, hasUnseenSecret, noteRepeats } from "./contents.js";
import { isCodeText, isExposed, kindOfElement, noteAgentsValue, notePress, tellDriver } from "./rules.js";

const MOST_TEXTS = 60;
/** Longer secrets do not turn up by chance. */
const LONGEST_WORD = 12;
/** @typedef {{text: string, el: Element | null}} ShownText */
/** One go at filling a field. `before` is what the page showed until then, and `unseen` that the agent does not know
 * the value. It has `ended` once a form may have been sent.
 * @typedef {{number: number, value: string, unseen: boolean, ended: boolean, before: ShownText[]}} TypedEntry */
/** @type {WeakMap<Element, TypedEntry>} */
const typedEntries = new WeakMap();
let typedEntryCount = 0;
/** Secret fields, which a script may fill with no event. @type {Set<Element>} */
const watchedFields = new Set();
/** The field that a stored secret is about to go into. @type {Element | null} */
let vaultField = null;
/** @type {WeakSet<Element>} */
const reportedHosts = new WeakSet();

/** @param {Element | null} late a field that was filled unnoticed, so that the page may be repeating its secret already
 * @returns {ShownText[]} */
function shownTexts(late) {
  // A user's name is asked for above the password.
  const mayBeName = (/** @type {Element} */ input) =>
    !late || input.compareDocumentPosition(late) === Node.DOCUMENT_POSITION_FOLLOWING;
  /** @type {ShownText[]} */
  const found = [{ text: location.origin + location.pathname, el: null }];
  for (const node of allNodes()) {
    if (node instanceof Text) {
      if (!late && node.data.trim() && !isCodeText(node)) found.push({ text: node.data, el: node.parentElement });
    } else if (node instanceof HTMLAnchorElement) found.push({ text: node.origin + node.pathname, el: null });
    else if (node instanceof HTMLInputElement && node.type !== "hidden" && node.value) {
      if (mayBeName(node) && !isSecret(node) && !isCode(node)) found.push({ text: node.value, el: node });
    }
  }
  return found;
}

/** Where `value` stood by chance. @param {string} value @param {ShownText[]} before */
function surroundingsOf(value, before) {
  const escaped = value.slice(0, LONGEST_WORD).replace(/[$()*+./?[\\\]^{|}]/g, "\\$&");
  const word = new RegExp(value.length < 8 ? `(?<![a-z])${escaped}(?![a-z])` : escaped, "i");
  const shown = value && value.length < LONGEST_WORD ? before.filter(({ text }) => word.test(text)) : [];
  const cases = [value, value.toLowerCase(), value.toUpperCase()];
  const alone = shown.flatMap(({ text, el }) => (el && cases.includes(text.trim()) ? [el] : []));
  return {
    texts: [...new Set(shown.map(({ text }) => text.slice(0, 2000).toWellFormed()))].slice(0, MOST_TEXTS),
    aloneIn: [...new Set(alone.filter((el) => !is(el, "input")).map(kindOfElement))],
    isName: alone.some((el) => is(el, "input:not([type=submit],[type=button])")),
  };
}

/** A PIN may have a box for each digit, and is then one secret. @param {Element} field */
function boxesWith(field) {
  if (!(field instanceof HTMLInputElement) || field.value.length > 1) return [field];
  const group = field.form ?? /** @type {Document | ShadowRoot} */ (field.getRootNode());
  const inputs = /** @type {HTMLInputElement[]} */ ([
    ...(group instanceof HTMLFormElement ? group : group.querySelectorAll("input")),
  ]);
  const boxes = inputs.filter((each) => each.type === field.type && each.maxLength === field.maxLength);
  return field.maxLength === 1 || (boxes.length > 3 && boxes.every((each) => each.value.length < 2)) ? boxes : [field];
}

/** @param {Element} field @param {boolean} byAgent @param {Event | null} event none if the change was not seen */
function reportValue(field, byAgent, event) {
  const boxes = boxesWith(field);
  const value = boxes.map(fieldValue).join("");
  const last = typedEntries.get(boxes[0]);
  const erased = event instanceof InputEvent && event.inputType.startsWith("delete");
  if (value === (last?.value ?? "") || (!value && !erased)) return;
  // A value that is replaced, or may have been sent, stays a secret. One that is only being completed does not.
  const goesOn =
    last &&
    (value.startsWith(last.value)
      ? !last.ended || last.value.length < 3
      : !last.ended && erased && last.value.slice(0, -1) === value);
  const replaced = event instanceof InputEvent && event.data === value;
  const entry = {
    number: goesOn ? last.number : ++typedEntryCount,
    value,
    unseen: !byAgent || field === vaultField || Boolean(last?.unseen && !replaced),
    ended: false,
    before: last?.before ?? shownTexts(event ? null : field),
  };
  typedEntries.set(boxes[0], entry);
  const isPassword = isSecret(field) && !isCardCode(field);
  // A key that a person enters is as good as a password. A short code soon lapses, and would turn up by chance.
  const isUsersKey = event !== null && entry.unseen && value.length >= LONGEST_WORD;
  const hiddenFrom = !isPassword && !isUsersKey ? "JOURNAL" : entry.unseen ? "CARD" : "MODEL";
  const around = surroundingsOf(value, entry.before);
  tellDriver("typed", { entry: entry.number, value: value.toWellFormed(), hiddenFrom, around });
}

/** Report what a field was given unnoticed: by a script, or before Orvima came. @param {Element} field */
export function noteValue(field) {
  if (!(field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement)) return;
  // What the server wrote into a password field is mostly a stand-in, such as a row of stars.
  if (isSecret(field) ? field.value !== field.defaultValue : isCode(field))
    reportValue(field, typedEntries.get(field)?.unseen === false, null);
}

/** Get a field ready for stored secrets, and say where each stood by chance. @param {Element} el @param {string[]} values */
export function expectStoredSecrets(el, values) {
  const before = shownTexts(null);
  vaultField = el;
  markSecret(el);
  drawDots(el);
  return values.map((value) => surroundingsOf(value, before));
}

export function noteFocus() {
  const el = focused();
  if (!el) return;
  if (el !== vaultField) vaultField = null;
  // Only what cannot take the focus itself hides a closed shadow root that has it.
  const isHost = el instanceof HTMLElement && el.tabIndex < 0 && !el.isContentEditable && !el.hasAttribute("tabindex");
  if ((isHost || el.localName.includes("-")) && el !== document.body && !shadowOf(el) && !reportedHosts.has(el)) {
    reportedHosts.add(el);
    tellDriver("focus");
  }
  const root = /** @type {Document | ShadowRoot} */ (el.getRootNode());
  watchPasswordFields(root === document ? [el] : [el, ...root.querySelectorAll("input")]);
}

/** @param {Iterable<Element>} candidates */
function watchPasswordFields(candidates) {
  for (const el of candidates) if (isSecret(el) && !is(el, "[type=hidden]")) watchedFields.add(el);
  for (const field of watchedFields) {
    noteValue(field);
    if (!field.isConnected) watchedFields.delete(field);
  }
}

/** @param {Event} event @param {Element | null} aimed the element to which the driver is sending input */
export function noteSecrets(event, aimed) {
  const [target] = event.composedPath();
  if (event.type === "input" || event.type === "change") {
    const field = target instanceof Element && !shadowOf(target) ? target : focused();
    // A person may take over while an action is under way.
    const byAgent = aimed !== null && within(field, aimed);
    if (field && (isSecret(field) || isCode(field))) reportValue(field, byAgent, event);
    else if (field && byAgent && event instanceof InputEvent) {
      noteAgentsDigits(field, event.data ?? "");
      noteAgentsValue(field, event, noteRepeats);
    } else if (event.isTrusted) noteFocus();
  } else if (event.type === "focusin") noteFocus();
  else if (event.type === "pageshow" || event.type === "beforeunload") {
    if (isExposed()) noteRepeats();
  } else if (event.type === "copy" || event.type === "cut") {
    noteRepeats();
    if (aimed && (isSecret(focused()) || hasUnseenSecret(String(getSelection())))) event.preventDefault();
  } else if (
    !(event instanceof KeyboardEvent) ||
    event.key === "Enter" ||
    (event.key === " " && !is(focused() ?? document.body, "input"))
  ) {
    // This may show a password, or send it. The agent's press must be quick, and it has read the shadow roots before.
    const selector = "input[type=password]";
    watchPasswordFields(aimed ? document.querySelectorAll(selector) : queryAll(selector));
    for (const entry of Array.from(watchedFields, (field) => typedEntries.get(field))) if (entry) entry.ended = true;
    if (isExposed() && event.isTrusted && event.type !== "submit") {
      noteRepeats();
      notePress([...watchedFields].some((field) => typedEntries.get(field)?.unseen && field.checkVisibility()));
    }
  }
}

export const SECRET_EVENTS = [
  "input",
  "change",
  "focusin",
  "copy",
  "cut",
  "pointerdown",
  "keydown",
  "submit",
  "pageshow",
  "beforeunload",
];
