// Reads a control's context for the gate. The fields are those of `ElementContext` in gate/judge/element_context.py.
import { closest, focused, nativeProp, is, pageRoot, parentOf, shadowOf, shorten, tidy, within } from "../dom.js";
import { checkedState } from "../read/controls.js";
import { generatedText, guessName, labelText, nameOf } from "../read/names.js";
import { listening } from "../read/probe.js";
import { CONTROL_SELECTOR, isControl, roleOf, takesText } from "../read/roles.js";
import { maskSecrets } from "../read/secrets.js";
import { BUTTON_SELECTOR, isDialog, surroundings } from "./around.js";
import {
  controlsOf,
  defaultButton,
  destinationOf,
  fieldsAmong,
  formOf,
  isChanged,
  listsMovedBy,
  maskCards,
  submits,
} from "./form.js";
import { isSeen } from "../read/visibility.js";
import { knownRoots } from "../watch/mutations.js";

const SET_SELECTOR = "[role=toolbar],[role=grid],[role=radiogroup],[role=tablist],[role=columnheader],th";
const SET_CLASS = /toolbar|calendar|datepicker|pagination|swatch|carousel|keypad/i;
const DISCLOSES = "summary,[aria-expanded],[aria-pressed],[aria-haspopup]:not([aria-haspopup=false]),[popovertarget]";
const MOST_BUTTONS = 5;
const SCRIPTED_VERB = ["data-method", "data-turbo-method"];

/** @param {Element} el */
const isSmall = (el) =>
  nativeProp(el, "childElementCount") < 12 && !Element.prototype.querySelectorAll.call(el, "*")[40];

/** @param {string} text */
const redacted = (text) => maskCards(maskSecrets(text));

/** @param {string | null | undefined} text @param {number} most */
const safeText = (text, most = 200) => shorten(redacted(tidy(text?.slice(0, 2000))), most).toWellFormed();

/** @param {Element} el */
const takesClicks = (el) =>
  listening.has(el) || el.hasAttribute("onclick") || getComputedStyle(el).cursor === "pointer";

/** The control that receives a click on `el`: the one that `el` is in, labels or wraps. @param {Element} el */
function receiverOf(el) {
  if (el instanceof HTMLOptionElement) return el;
  const outer = closest(el, (at) => isControl(at) || at instanceof HTMLLabelElement);
  if (outer) return outer instanceof HTMLLabelElement ? (outer.control ?? el) : outer;
  const inner = isSmall(el) ? (shadowOf(el) ?? el).querySelectorAll(CONTROL_SELECTOR) : [];
  if (inner.length === 1 && (shadowOf(el) || tidy(inner[0].textContent) === tidy(el.textContent))) return inner[0];
  // An icon has no text, so use the clickable box around it.
  let box = el;
  for (let up = parentOf(box); up && up !== pageRoot() && isSmall(up) && takesClicks(up); up = parentOf(up)) {
    if (tidy(box.textContent)) break;
    box = up;
  }
  return box;
}

/** @param {Element} el */
export function hrefOf(el) {
  const href = closest(el, (at) => is(at, "a[href],area[href]"))?.getAttribute("href") ?? "";
  return /^\s*(#!?$|javascript:|$)/i.test(href) ? "" : (URL.parse(href, document.baseURI)?.href ?? "");
}

/** @param {Element} el @param {string} href */
function roleIn(el, href) {
  const role = roleOf(el);
  if (href && role !== "tab") return "link";
  if (role === "link" && /\b(btn|button)\b/.test(el.getAttribute("class") ?? "")) return "button";
  return isControl(el, role) ? role : takesClicks(el) ? "clickable" : "text";
}

/** @param {Element} el */
function shownOn(el) {
  if (el instanceof HTMLInputElement) return is(el, BUTTON_SELECTOR) ? el.value || labelText(el) : labelText(el);
  if (takesText(el) || el instanceof HTMLSelectElement) return labelText(el) || el.getAttribute("placeholder");
  if (!isSmall(el)) return "";
  const root = el.getRootNode();
  const slotted = root instanceof ShadowRoot && el.querySelector("slot") ? root.host.textContent : "";
  const text = el instanceof HTMLElement ? el.innerText : el.textContent;
  return `${generatedText(el, "::before")}${text || slotted}${generatedText(el, "::after")}`;
}

/** @param {Element} el */
function hintsOf(el) {
  const parts = [el, ...(isSmall(el) ? el.querySelectorAll("i,svg,use,img,span") : [])].slice(0, 5);
  const names = ["id", "class", "name", "data-testid", "data-action", "data-icon"];
  const hints = parts.flatMap((part) => names.map((name) => part.getAttribute(name)?.slice(0, 100) ?? ""));
  return tidy(`${el.getAttribute("enterkeyhint") ?? ""} ${hints.join(" ")}`).slice(0, 300);
}

/** @param {Element} el */
function isInSet(el) {
  for (let at = parentOf(el), depth = 0; at && at !== pageRoot() && depth < 6; at = parentOf(at), depth++)
    if (is(at, SET_SELECTOR) || SET_CLASS.test(at.getAttribute("class") ?? "")) return true;
  const parent = parentOf(el);
  const like = (/** @type {Element} */ other) => other.localName === el.localName && other.className === el.className;
  const some = parent && nativeProp(parent, "childElementCount") < 60 ? [...nativeProp(parent, "children")] : [];
  return parent !== pageRoot() && some.length > 3 && some.filter(like).length > some.length * 0.7;
}

/** What a script is likely to send with a control that has no form: the fields of its block, and text that was
 * typed further out in its section. A switch sends only itself.
 * @param {Element} el @param {ReturnType<typeof surroundings>} near */
function looseFields(el, near) {
  if (checkedState(el) !== null) return [];
  const section = closest(el, (at) => is(at, "section")) ?? pageRoot();
  const typed = near.furtherFields.filter((each) => takesText(each) && isChanged(each));
  const mine = (/** @type {Element} */ each) => within(each, section) && !formOf(each) && roleOf(each) !== "switch";
  return [...(takesText(el) ? [el] : []), ...[...near.fields, ...typed].filter(mine)];
}

/** The request that Rails, Turbo or htmx makes for `el`. @param {Element} el @param {string} href */
function scriptedRequest(el, href) {
  const verb = SCRIPTED_VERB.map((name) => el.getAttribute(name)).find(Boolean) ?? "get";
  const sent = ["delete", "post", "put", "patch"].find((each) => el.hasAttribute(`hx-${each}`)) ?? verb.toLowerCase();
  const action = URL.parse(el.getAttribute(`hx-${sent}`) ?? href, document.baseURI)?.href ?? "";
  return sent === "get" ? null : { verb: sent, method: "post", action };
}

/** @param {Element} el @param {boolean} entered whether Enter is pressed in it @returns {object} */
function contextOf(el, entered = false) {
  const [form, href, dialog] = [formOf(el), hrefOf(el), closest(el, isDialog)];
  const controls = form ? controlsOf(form) : [];
  const described = controls.filter((each) => !is(each, BUTTON_SELECTOR)).slice(0, 200);
  const helps = described.flatMap((each) => each.getAttribute("aria-describedby")?.split(" ") ?? []);
  const near = surroundings(el, dialog ?? form, new Set(helps.filter(Boolean)));
  const { verb, ...request } = scriptedRequest(el, href) ?? { verb: "" };
  const { fields, values } = fieldsAmong(form ? controls : href ? [] : looseFields(el, near));
  if (verb) fields.push({ label: "method", kind: "hidden", value: verb, changed: false });
  const lines = [...`${near.around}\n${near.wider}`.split("\n"), shownOn(el) ?? ""];
  const masked = lines.filter((line) => redacted(line) !== line);
  const role = roleIn(el, href);
  const shown = safeText(shownOn(el));
  const name = safeText(isControl(el) ? nameOf(el, roleOf(el)) : el.getAttribute("aria-label"));
  const asks = ["data-confirm", "data-turbo-confirm", "hx-confirm"].map((each) => el.getAttribute(each) ?? "").join("");
  const multiline = takesText(el) && !(el instanceof HTMLInputElement);
  const context = {
    role,
    name: name || shown || (isSmall(el) ? guessName(el) : ""),
    shown,
    tip: safeText(el.getAttribute("title") ?? el.getAttribute("data-tooltip")),
    hints: hintsOf(el),
    href,
    around: redacted(asks ? `${safeText(asks)}\n${near.around}` : near.around),
    trailing: redacted(near.trailing),
    wider: redacted(near.wider),
    title: safeText(document.title),
    url: location.href.slice(0, 2000),
    origin: self.origin,
    ...(form && submits(el) ? destinationOf(form, el) : request),
    fields,
    values,
    unmasked: masked.join("\n").toWellFormed(),
    in_dialog: dialog !== null,
    in_row: near.inRow || (!isControl(el) && Boolean(el.previousElementSibling?.matches("[type=checkbox]"))),
    in_navigation: closest(el, (at) => is(at, "nav,[role=navigation],[role=menubar],[role=banner]")) !== null,
    in_set: isInSet(el),
    discloses: is(el, DISCLOSES),
    has_popup: is(el, "[aria-haspopup]:not([aria-haspopup=false])"),
    checked: checkedState(el) === null || role === "radio" ? null : checkedState(el) === "true",
    deferred: form !== null && defaultButton(form) !== null && !/submit\(/i.test(scriptsOn(el)),
    moves_options: form !== null && listsMovedBy(el).length > 0,
    takes_text: takesText(el),
    multiline,
    tall: multiline && el.clientHeight > 72,
  };
  return entered ? { ...context, ...partnersOf(el, form, near.buttons, context) } : context;
}

/** @param {Element} el */
const scriptsOn = (el) => `${el.getAttribute("onchange")} ${el.getAttribute("onclick")}`;

/** The context of the option or button that Enter in a field activates.
 * @param {Element} el @param {HTMLFormElement | null} form @param {Element[]} buttons @param {object} context */
function partnersOf(el, form, buttons, context) {
  const option = el.ariaActiveDescendantElement;
  if (option) return { partner: { ...contextOf(option), role: "option" } };
  const button = form && defaultButton(form);
  if (button) return { partner: contextOf(receiverOf(button)) };
  const following = buttons.filter((each) => el.compareDocumentPosition(each) & Node.DOCUMENT_POSITION_FOLLOWING);
  const [next, ...neighbours] = following.slice(0, MOST_BUTTONS).map((each) => contextOf(each));
  const unnamed = form && { ...context, role: "button", name: "", shown: "", hints: "", ...destinationOf(form, null) };
  return { partner: next ?? unnamed, neighbours };
}

/** @param {Element} el */
export const clickContext = (el) => contextOf(receiverOf(el));

/** @param {string} chord */
const sortedKeys = (chord) => chord.toLowerCase().split("+").sort().join("+");

/** The unfocused controls that a key may activate: those that have it as a shortcut or, for Enter on no control,
 * those of an open dialog. @param {Element} receiver @param {string} key @param {string} chord */
function shortcutTargets(receiver, key, chord) {
  const everywhere = (/** @type {string} */ selector) =>
    [...new Set([document, ...knownRoots()])].flatMap((root) => [...root.querySelectorAll(selector)]);
  const targets = everywhere("[accesskey],[aria-keyshortcuts]").filter(
    (each) =>
      (chord.includes("Alt+") && each.getAttribute("accesskey")?.toLowerCase() === key.toLowerCase()) ||
      each.getAttribute("aria-keyshortcuts")?.split(" ").map(sortedKeys).includes(sortedKeys(chord)),
  );
  if (key === "Enter" && !isControl(receiver)) {
    const dialog =
      closest(receiver, isDialog) ??
      everywhere("dialog[open],[role=dialog],[role=alertdialog],.modal").findLast(isSeen);
    targets.push(...[...(dialog?.querySelectorAll(BUTTON_SELECTOR) ?? [])].slice(-MOST_BUTTONS).filter(isSeen));
  }
  return targets.slice(0, MOST_BUTTONS);
}

/** The options that a key can choose in a native list. @param {Element} el @param {string} key */
function optionsReached(el, key) {
  if (!(el instanceof HTMLSelectElement)) return [];
  const options = [...el.options].filter((option) => !option.disabled || option.selected);
  const at = options.findIndex((option) => option.selected);
  const step = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 }[key];
  const jumps = /^(Home|End|Page.*)$/.test(key);
  const reached = options.filter(({ label }, i) =>
    step ? i === at + step : jumps || label.toLowerCase().startsWith(key.toLowerCase()),
  );
  return reached.slice(0, 50).map((option) => safeText(option.label));
}

/** The context of a key press on `el`, or on the focused element inside `el`.
 * @param {Element} el @param {string} key @param {string} chord as aria-keyshortcuts spells it */
export function keyContext(el, key, chord) {
  const now = focused();
  const receiver = now && now !== el && within(now, el) ? now : receiverOf(el);
  return {
    context: contextOf(receiver, key === "Enter" || key === " "),
    claimed: shortcutTargets(receiver, key, chord).map(clickContext),
    labels: optionsReached(receiver, key),
  };
}

/** A list, and the labels that `values` stand for in it. @param {Element} el @param {string[]} values */
export function choiceContext(el, values) {
  const options = el instanceof HTMLSelectElement ? [...el.options] : [];
  const labelFor = (/** @type {string} */ value) =>
    options.find((option) => option.value.toLowerCase() === value.toLowerCase())?.label ?? value;
  return { context: clickContext(el), labels: values.map((value) => safeText(labelFor(value))) };
}
