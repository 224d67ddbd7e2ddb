// The form that a control submits, and what would be sent. Passwords and card numbers are masked here.
import { closest, is, pageRoot, parentOf, shorten, tidy, within } from "../dom.js";
import { isLendingFocus } from "../act/copying.js";
import { checkedState, valueOf } from "../read/controls.js";
import { isTerminalScreen } from "../read/editor_text.js";
import { editorOf } from "../read/editors.js";
import { labelText, nameOf } from "../read/names.js";
import { roleOf, takesText } from "../read/roles.js";
import { isCardCode, isCode, isSecret, maskCards, maskSecrets } from "../read/secrets.js";
import { headerAbove, headingsOf } from "./headings.js";

const MOST_EXAMINED = 1000;
const MOST_FIELDS = 60;
const MOST_VALUE = 2000;
const MOST_TEXT = 50_000;
const SUBMIT_SELECTOR = "button:not([type=button],[type=reset]),input:is([type=submit],[type=image])";
// A box that a script draws fires no input event, and its form does not list it.
const SCRIPTED_TOGGLE = ":is([role=checkbox],[role=switch],[role=radio]):not(input)";
const RADIO = "[type=radio],[role=radio]";
/** Fields that had input. Frameworks sync a field's default with its value. @type {WeakSet<EventTarget>} */
const edited = new WeakSet();
/** The fields that were edited last, which a Save with no form may send from afar. @type {Element[]} */
let lastEdited = [];
/** The field whose text has changed since it got the focus. It may save itself when it loses that. @type {Element | null} */
let unsettled = null;

/** The two lists that a button moves options between. Such a move fires no event. @param {Element} el */
export function listsMovedBy(el) {
  let box = is(el, "button[type=button],a") ? el.parentElement : null;
  for (let depth = 0; box && !(box instanceof HTMLFormElement) && depth < 3; depth++, box = box.parentElement) {
    const lists = box.childElementCount < 8 ? [...box.querySelectorAll(":scope > * > select[multiple]")] : [];
    if (lists.length === 2) return lists;
  }
  return [];
}

/** @param {Element} el */
function markEdited(el) {
  edited.add(el);
  if (!lastEdited.includes(el)) lastEdited = [el, ...lastEdited].slice(0, MOST_FIELDS);
}

/** @param {Event} event */
const isToggling = (event) => event.type === "click" || (event instanceof KeyboardEvent && event.key === " ");

/** @param {Event} event */
export function noteEdit(event) {
  const [first] = event.composedPath();
  if (!(first instanceof Element)) return;
  const target = editorOf(first);
  const toggle = isToggling(event) ? closest(target, (el) => is(el, SCRIPTED_TOGGLE)) : null;
  if (toggle) markEdited(toggle);
  else if (event.type === "click") for (const list of listsMovedBy(target)) edited.add(list);
  else if (event.type === "focusout") unsettled = isLendingFocus() ? unsettled : null;
  // An editor erases by itself, and no input event follows.
  else if (!(event instanceof KeyboardEvent) || (/^(Backspace|Delete)$/.test(event.key) && takesText(target))) {
    markEdited(target);
    if (takesText(target)) unsettled = target;
  }
}

/** What a button with no form may send from afar: a ticked box with no form either, and the edited fields of a
 * form that stands next to the button and shows none of its own. @param {Element} el */
export function editedFor(el) {
  return lastEdited.filter((field) => {
    const form = field.isConnected && formOf(field);
    if (!form) return field.isConnected && is(field, "[type=checkbox]:checked,[role=checkbox][aria-checked=true]");
    const [parent, own] = [parentOf(form), Element.prototype.querySelector.call(form, SUBMIT_SELECTOR)];
    const block = parent && parent !== pageRoot() ? parentOf(parent) : parent;
    return block !== null && within(el, block) && !own?.checkVisibility() && !is(form, "[role=search],[id*=search]");
  });
}

/** @param {Element} el */
export const wasEdited = (el) => edited.has(el);

/** The name of the edited field that input to `el` would take the focus from, if there is one. @param {Element} el */
export const fieldLeftFor = (el) =>
  unsettled?.isConnected && unsettled !== el && !isSecret(unsettled) ? labelOfField(unsettled) : null;

/** @param {Element} el @returns {HTMLFormElement | null} */
export function formOf(el) {
  const own = "form" in el && el.form instanceof HTMLFormElement ? el.form : null;
  return own ?? /** @type {HTMLFormElement | null} */ (closest(el, (at) => at instanceof HTMLFormElement));
}

/** @param {HTMLFormElement} form @returns {Element[]} */
export function controlsOf(form) {
  const listed = Reflect.get(HTMLFormElement.prototype, "elements", form);
  const others = Element.prototype.querySelectorAll.call(
    form,
    `[contenteditable],input[type=image],input:checked,${SCRIPTED_TOGGLE}`,
  );
  const all = [];
  for (const some of [listed, others]) for (let i = 0; i < MOST_EXAMINED && some[i]; i++) all.push(some[i]);
  return all;
}

/** A component's inner button submits the form around its host. @param {Element} el */
export const submits = (el) =>
  is(el, SUBMIT_SELECTOR) || Boolean(el.getRootNode() !== document && parentOf(el)?.getAttribute("type") === "submit");

/** @param {HTMLFormElement} form */
export function defaultButton(form) {
  const inner = Element.prototype.querySelector.call(form, `${SUBMIT_SELECTOR},[type=submit]`);
  if (inner && is(inner, ":default")) return inner;
  return controlsOf(form).find((each) => is(each, SUBMIT_SELECTOR)) ?? inner;
}

/** @param {HTMLFormElement} form @param {Element | null} button */
export function destinationOf(form, button) {
  const stated = (/** @type {string} */ name) =>
    button?.getAttribute(`form${name}`) ?? Element.prototype.getAttribute.call(form, name);
  const [method, action] = [stated("method")?.toLowerCase(), stated("action")];
  const leads = action && !/^(#|javascript:)/i.test(action);
  return {
    method: method === "post" ? "post" : method === "get" || (leads && !method) ? "get" : "script",
    action: (leads && URL.parse(action, document.baseURI)?.href) || "",
  };
}

/** @param {Element} el @param {string} label @param {string} value */
function kindOf(el, label, value) {
  const input = el instanceof HTMLInputElement ? el : null;
  const called = `${label} ${input?.name ?? ""} ${el.getAttribute("autocomplete") ?? ""}`;
  if (isCardCode(el)) return "card-code";
  if (isSecret(el)) return input?.autocomplete.includes("new-password") ? "new-password" : "password";
  if (input?.type === "hidden" || input?.type === "file") return input.type;
  if (/cc-number|card.?(number|no\b)/i.test(called) || (value.length < 24 && maskCards(value) !== value)) return "card";
  if (el instanceof HTMLSelectElement || is(el, RADIO)) return "choice";
  if (checkedState(el) !== null) return "toggle";
  if (roleOf(el) === "searchbox" || /^(q|s|query|search)$/.test(input?.name ?? "")) return "search";
  return input ? "text" : "lines";
}

/** @param {Element} el */
export function isChanged(el) {
  if (edited.has(el)) return true;
  if (el instanceof HTMLInputElement && checkedState(el)) return el.checked !== el.defaultChecked;
  return (el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement) && el.value !== el.defaultValue;
}

/** A ticked box's value. In a table it is the row's text. @param {Element} el @param {string} name */
function tickedValue(el, name) {
  if (is(el, RADIO)) return name || (el.getAttribute("value") ?? "on");
  const row = el.closest("tr,[role=row]");
  return row instanceof HTMLElement ? shorten(tidy(row.innerText), 80) || "on" : (el.getAttribute("value") ?? "on");
}

/** A box in a table is often named only by its column. @param {Element} el */
export function columnOf(el) {
  const isUnnamed = is(el, "[type=checkbox]:not([aria-label],[aria-labelledby],[title])") && !labelText(el);
  return isUnnamed ? headerAbove(el) : "";
}

/** @param {Element} el */
function labelOfField(el, name = nameOf(el, roleOf(el))) {
  const key = el.getAttribute("name") ?? "";
  return shorten(columnOf(el) || (is(el, "[type=radio]") ? key || name : name || key) || el.id || roleOf(el), 80);
}

/** @param {Element} el */
function fieldOf(el) {
  const ticked = checkedState(el);
  const name = is(el, "[type=hidden]") ? "" : nameOf(el, roleOf(el));
  const label = labelOfField(el, name);
  let value = ticked === null ? valueOf(el) : ticked === "true" ? tickedValue(el, name) : "off";
  const kind = kindOf(el, label, value);
  const most = kind === "lines" ? MOST_TEXT : MOST_VALUE;
  if (value && /password|card-code/.test(kind)) value = "••••";
  else if (value && kind === "card") value = `•••• ${value.replace(/\D/g, "").slice(-4)}`;
  else if (value.length > most) value = `${value.slice(0, most)}… (${value.length} characters)`;
  value = maskCards(maskSecrets(value, el)).toWellFormed();
  const field = { label, kind, value, changed: isChanged(el), code: isCode(el) };
  return field.changed ? { ...field, headings: headingsOf(el) } : field;
}

/** @param {Element} el @returns {el is HTMLInputElement & {type: "hidden"}} */
const isHiddenField = (el) => el instanceof HTMLInputElement && el.type === "hidden";

/** @param {Element} el */
function holdsValue(el) {
  if (isTerminalScreen(el)) return false;
  const ticked = checkedState(el);
  // A button may be a switch or a box, and then has a state.
  if (ticked !== null) return ticked === "true" || (!is(el, RADIO) && isChanged(el));
  if (is(el, "button,fieldset,output,object,input:is([type=submit],[type=button],[type=reset],[type=image])"))
    return false;
  if (isHiddenField(el)) return el.value !== "" && !/^[\w+/=.-]{48,}$/.test(el.value);
  return is(el, "input,select") || takesText(el);
}

/** Those that were changed come first, and a box that says "delete" before all. @param {Element[]} controls */
export function fieldsAmong(controls) {
  const sent = [...new Set(controls.map(editorOf))].filter(holdsValue);
  const rank = (/** @type {Element} */ el) =>
    is(el, ":checked:is([name*=delete i],[name*=destroy i],[name*=remove i])") ? 0 : isChanged(el) ? 1 : 2;
  const ranks = sent.map(rank);
  const ordered = [0, 1, 2].flatMap((each) => sent.filter((_, i) => ranks[i] === each));
  const fields = ordered.slice(0, MOST_FIELDS).map(fieldOf);
  const more = ordered.length - fields.length;
  if (more) fields.push({ label: "More fields", kind: "hidden", value: String(more), changed: false, code: false });
  const whole = (/** @type {Element} */ el) => [el.getAttribute("name"), checkedState(el), isSecret(el) || valueOf(el)];
  // The gate chooses which hidden fields count, since some are only tokens.
  const hidden = sent
    .filter(isHiddenField)
    .map((el) => [el.name, isSecret(el) || el.value].map((each) => `${each}`.toWellFormed()));
  return { fields, values: JSON.stringify(sent.filter((el) => !isHiddenField(el)).map(whole)), hidden };
}
