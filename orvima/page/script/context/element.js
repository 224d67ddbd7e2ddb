// Reads a control's context for the gate. The fields are those of `ElementContext` in gate/judge/element_context.py.
import { closest, nativeProp, is, pageRoot, parentOf, shadowOf, shorten, tidy, within } from "../dom.js";
import { checkedState } from "../read/controls.js";
import { generatedText } from "../read/generated.js";
import { guessName, labelText, nameOf } from "../read/names.js";
import { listening } from "../read/probe.js";
import { CONTROL_SELECTOR, isControl, roleOf, takesText } from "../read/roles.js";
import { maskCards, maskSecrets } from "../read/secrets.js";
import { BUTTON_SELECTOR, isDialog, surroundings } from "./around.js";
import {
  columnOf,
  controlsOf,
  defaultButton,
  destinationOf,
  editedFor,
  fieldsAmong,
  formOf,
  isChanged,
  listsMovedBy,
  submits,
} from "./form.js";
import { headingsOf } from "./headings.js";
import { opensOnly } from "./opening.js";

const SET_SELECTOR = "[role=toolbar],[role=grid],[role=radiogroup],[role=tablist],[role=columnheader],th";
const TRANSCRIPT_SELECTOR = "[role=log],[class~=messages],[id=messages],[class*=chat i],[id*=chat i]";
const SET_CLASS = /toolbar|calendar|datepicker|pagination|swatch|carousel|keypad/i;
const PAGER_NAME = /carousel|slideshow|swiper|slick-|splide|glide_|owl-nav|pager|paging|paginat/i;
const EDITOR_SELECTOR = "[contenteditable]:read-write,textarea";
const DISCLOSES = "summary,[aria-expanded],[aria-pressed],[aria-haspopup]:not([aria-haspopup=false]),[popovertarget]";
export const MOST_BUTTONS = 5;
const SAVES_ITSELF = /submit\(|requestSubmit|auto-?(save|submit)|hx-(post|put|patch)/i;
const SCRIPTED_VERB = ["data-method", "data-turbo-method"];

/** @param {Element} el */
const isSmall = (el) =>
  nativeProp(el, "childElementCount") < 12 && !Element.prototype.querySelectorAll.call(el, "*")[40];

/** @param {string} text */
export const redacted = (text) => maskCards(maskSecrets(text));

/** @param {string | null | undefined} text @param {number} most */
export const safeText = (text, most = 200) => shorten(redacted(tidy(text?.slice(0, 2000))), most).toWellFormed();

/** @param {Element} el */
const takesClicks = (el) =>
  listening.has(el) || el.hasAttribute("onclick") || getComputedStyle(el).cursor === "pointer";

/** The control that receives a click on `el`: the one that `el` is in, labels or wraps. @param {Element} el */
export function receiverOf(el) {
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
  if (isControl(el, role)) return role;
  return takesClicks(el) ? "clickable" : el.closest("h1,h2,h3,h4,h5,h6") ? "heading" : "text";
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
  const boxes = boxesOf(el, 6).slice(1);
  if (boxes.some((box) => is(box, SET_SELECTOR) || SET_CLASS.test(box.getAttribute("class") ?? ""))) return true;
  const parent = parentOf(el);
  const like = (/** @type {Element} */ other) => other.localName === el.localName && other.className === el.className;
  const some = parent && nativeProp(parent, "childElementCount") < 60 ? [...nativeProp(parent, "children")] : [];
  return parent !== pageRoot() && some.length > 3 && some.filter(like).length > some.length * 0.7;
}

/** `el` and the boxes around it, innermost first. @param {Element} el @param {number} most */
function boxesOf(el, most) {
  const boxes = [el];
  for (let at = parentOf(el); at && at !== pageRoot() && boxes.length <= most; at = parentOf(at)) boxes.push(at);
  return boxes;
}

/** @param {Element} el */
const isInPager = (el) =>
  boxesOf(el, 4).some((box) =>
    ["class", "id", "name", "aria-roledescription"].some((name) => PAGER_NAME.test(box.getAttribute(name) ?? "")),
  );

/** @param {Element} el @param {HTMLFormElement} form */
function isInBlankRow(el, form) {
  const row = el.closest("tr,li,[role=row]");
  if (!(row instanceof HTMLElement && el instanceof HTMLElement) || !within(row, form) || !isSmall(row)) return false;
  const fields = [...row.querySelectorAll("input:not([type=hidden]),textarea,select")].filter((each) => each !== el);
  const isEmpty = (/** @type {Element} */ each) =>
    checkedState(each) === null ? "value" in each && !each.value : checkedState(each) !== "true";
  const showsMore = tidy(row.innerText) !== tidy(el.innerText) || row.querySelector("img,[contenteditable]") !== null;
  return fields.some(takesText) && fields.every((each) => isEmpty(each) && !each.getAttribute("value")) && !showsMore;
}

/** One of several toggles in a bar that is directly above or below an editor. @param {Element} el */
function formatsText(el) {
  if (!is(el, "[aria-pressed]")) return false;
  const has = (/** @type {Element} */ box, /** @type {string} */ selector) =>
    Element.prototype.querySelectorAll.call(box, selector).length;
  const isEditing = (/** @type {Element | null} */ box) =>
    box !== null && (is(box, EDITOR_SELECTOR) || has(box, EDITOR_SELECTOR) === 1);
  return boxesOf(el, 4).some(
    (bar) =>
      has(bar, "[aria-pressed]") > 1 &&
      !has(bar, EDITOR_SELECTOR) &&
      (isEditing(nativeProp(bar, "nextElementSibling")) || isEditing(nativeProp(bar, "previousElementSibling"))),
  );
}

/** What a script is likely to send with a control that has no form: the fields of its block, and text that was
 * typed further out in its section. A switch sends only itself.
 * @param {Element} el @param {ReturnType<typeof surroundings>} near */
function looseFields(el, near) {
  if (checkedState(el) !== null) return [];
  const section = closest(el, (at) => is(at, "section") || isDialog(at)) ?? pageRoot();
  const typed = near.furtherFields.filter((each) => takesText(each) && isChanged(each));
  const mine = (/** @type {Element} */ each) => within(each, section) && !formOf(each) && roleOf(each) !== "switch";
  const afar = is(el, BUTTON_SELECTOR) && !isInSet(el) ? editedFor(el).filter((each) => within(each, section)) : [];
  return [...(takesText(el) ? [el] : []), ...[...near.fields, ...typed].filter(mine), ...afar];
}

/** The request that Rails, Turbo or htmx makes for `el`. @param {Element} el @param {string} href */
function scriptedRequest(el, href) {
  const verb = SCRIPTED_VERB.map((name) => el.getAttribute(name)).find(Boolean) ?? "get";
  const sent = ["delete", "post", "put", "patch"].find((each) => el.hasAttribute(`hx-${each}`)) ?? verb.toLowerCase();
  const action = URL.parse(el.getAttribute(`hx-${sent}`) ?? href, document.baseURI)?.href ?? "";
  return sent === "get" ? null : { verb: sent, method: "post", action };
}

/** Whether `el` is an item of a checklist, or the words of one. @param {Element} el */
function isChecklistItem(el) {
  if (isControl(el)) return false;
  const boxes = el.querySelectorAll("[type=checkbox]");
  return is(el, "[type=checkbox] + *") || (boxes.length === 1 && Boolean(boxes[0]?.nextElementSibling));
}

/** @param {Element} el @param {boolean} entered whether Enter is pressed in it @returns {object} */
export function contextOf(el, entered = false) {
  const [form, href, dialog] = [formOf(el), hrefOf(el), closest(el, isDialog)];
  const controls = form ? controlsOf(form) : [];
  const described = controls.filter((each) => !is(each, BUTTON_SELECTOR)).slice(0, 200);
  const helps = described.flatMap((each) => each.getAttribute("aria-describedby")?.split(" ") ?? []);
  const near = surroundings(el, dialog ?? form, new Set(helps.filter(Boolean)));
  const { verb, ...request } = scriptedRequest(el, href) ?? { verb: "" };
  const sent = (form ? controls : href ? [] : looseFields(el, near)).filter((each) => !is(each, ":disabled"));
  const { fields, values, hidden } = fieldsAmong(sent);
  if (verb) fields.push({ label: "method", kind: "hidden", value: verb, changed: false, code: false });
  const lines = [...`${near.around}\n${near.wider}`.split("\n"), shownOn(el) ?? ""];
  const masked = lines.filter((line) => redacted(line) !== line);
  const role = roleIn(el, href);
  const shown = safeText(shownOn(el));
  const name = safeText(isControl(el) ? nameOf(el, roleOf(el)) : el.getAttribute("aria-label"));
  const asks = ["data-confirm", "data-turbo-confirm", "hx-confirm"].map((each) => el.getAttribute(each) ?? "").join("");
  const multiline = takesText(el) && !(el instanceof HTMLInputElement);
  const context = {
    role,
    name: columnOf(el) || name || shown || (isSmall(el) ? guessName(el) : ""),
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
    headings: headingsOf(el),
    fields,
    values,
    hidden,
    unmasked: masked.join("\n").toWellFormed(),
    in_dialog: dialog !== null,
    in_row: near.inRow || isChecklistItem(el),
    in_blank_row: form !== null && isInBlankRow(el, form),
    in_navigation: closest(el, (at) => is(at, "nav,[role=navigation],[role=menubar],[role=banner]")) !== null,
    in_set: isInSet(el),
    in_pager: isInPager(el),
    formats: formatsText(el),
    heads_column: el.closest("thead th,th:not([scope=row]):not(:has(~ td)),[role=columnheader]") !== null,
    discloses: is(el, DISCLOSES),
    opens: opensOnly(el),
    beside: near.buttons
      .slice(0, MOST_BUTTONS)
      .map((each) => safeText(each.textContent || each.getAttribute("value"), 60)),
    checked: checkedState(el) === null || role === "radio" ? null : checkedState(el) === "true",
    deferred: form !== null && defaultButton(form) !== null && !/submit\(/i.test(scriptsOn(el)),
    saves_itself: SAVES_ITSELF.test(`${scriptsOn(el)} ${el.getAttributeNames().join(" ")}`),
    moves_options: form !== null && listsMovedBy(el).length > 0,
    takes_text: takesText(el),
    multiline,
    tall: multiline && el.clientHeight > 72,
  };
  return entered ? { ...context, under_log: isUnderLog(el), ...partnersOf(el, form, near.buttons, context) } : context;
}

/** A chat's box follows its transcript, whatever the box is called. @param {Element} el */
function isUnderLog(el) {
  let box = /** @type {Element | null} */ (el);
  for (let depth = 0; box && box !== pageRoot() && depth < 5; depth++, box = parentOf(box)) {
    const before = nativeProp(box, "previousElementSibling");
    if (before && is(before, TRANSCRIPT_SELECTOR)) return true;
  }
  return false;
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
