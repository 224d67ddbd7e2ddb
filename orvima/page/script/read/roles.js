// ARIA roles of elements, as HTML-AAM maps them.
import { drawsOwnText } from "./editors.js";

/** @param {string} words */
const setOf = (words) => new Set(words.split(" "));

const CONTROL_ROLES = setOf(
  "button link checkbox radio switch textbox searchbox combobox slider spinbutton option tab " +
    "menuitem menuitemcheckbox menuitemradio treeitem",
);
export const NAMED_BY_CONTENT = setOf(
  "button link checkbox radio switch option tab menuitem menuitemcheckbox menuitemradio treeitem heading clickable",
);
export const FIELD_ROLES = setOf("textbox searchbox combobox slider spinbutton listbox");
export const CONTROL_SELECTOR = [
  "a[href],button,input,select,textarea,summary,[contenteditable]",
  ...[...CONTROL_ROLES].map((role) => `[role=${role}]`),
].join(",");

/** @type {Map<string, string>} */
const BY_TAG = new Map(
  Object.entries({
    button: "button",
    summary: "button",
    textarea: "textbox",
    img: "image",
    nav: "navigation",
    main: "main",
    dialog: "dialog",
    tr: "row",
    td: "cell",
    th: "cell",
    li: "listitem",
    fieldset: "group",
    aside: "complementary",
    h1: "heading",
    h2: "heading",
    h3: "heading",
    h4: "heading",
    h5: "heading",
    h6: "heading",
    article: "article",
    progress: "progressbar",
    meter: "meter",
    iframe: "frame",
    frame: "frame",
    video: "video",
    audio: "audio",
    canvas: "canvas",
    output: "status",
  }),
);
/** @type {Map<string, string>} */
const BY_TYPE = new Map(
  Object.entries({
    button: "button",
    submit: "button",
    reset: "button",
    image: "button",
    file: "button",
    checkbox: "checkbox",
    radio: "radio",
    range: "slider",
    number: "spinbutton",
    search: "searchbox",
    hidden: "",
  }),
);
/** @type {Map<string, string>} */
const SYNONYMS = new Map(Object.entries({ img: "image", gridcell: "cell", columnheader: "cell", rowheader: "cell" }));

/** Whether an `embed` or an `object` holds a document, and not a picture, a sound or its fallback. @param {Element} el */
function holdsDocument(el) {
  const [type, source] = [el.getAttribute("type"), el.getAttribute("src") ?? el.getAttribute("data")];
  if (!source || (el instanceof HTMLObjectElement && !el.contentWindow && el.firstElementChild?.checkVisibility()))
    return false;
  return type
    ? /pdf|html/i.test(type)
    : !/^data:image|\.(svg|png|jpe?g|gif|web[pm]|mp[34]|wav|swf)([?#]|$)/i.test(source);
}

/** @param {Element} el */
function nativeRole(el) {
  const tag = el.localName;
  if ((tag === "embed" || tag === "object") && holdsDocument(el)) return "frame";
  if (tag === "a" || tag === "area") return el.hasAttribute("href") || el.hasAttribute("xlink:href") ? "link" : "";
  if (el instanceof HTMLInputElement) return el.list ? "combobox" : (BY_TYPE.get(el.type) ?? "textbox");
  if (el instanceof HTMLSelectElement) return el.multiple || el.size > 1 ? "listbox" : "combobox";
  return isEditor(el) ? "textbox" : (BY_TAG.get(tag) ?? "");
}

/** @param {Element} el */
export const isEditor = (el) => el.hasAttribute("contenteditable") && el instanceof HTMLElement && el.isContentEditable;

/** Some menus and lists put their role on the box that opens them, with the items in a box inside.
 * @param {Element} el @param {string} role */
const isOwnOpener = (el, role) =>
  (role === "menu" || role === "listbox") &&
  el.matches("[aria-expanded],[aria-haspopup]") &&
  el.matches("[tabindex]:not([tabindex^='-'])") &&
  !el.querySelector(":scope > :is(li,[role=option],[role^=menuitem],[role=group],[role=none],[role=presentation])");

/** @param {Element} el */
export function roleOf(el) {
  if (drawsOwnText(el)) return "textbox";
  const native = nativeRole(el);
  const stated = el.getAttribute("role")?.trim().toLowerCase().split(/\s+/)[0];
  if (!stated || native === "frame") return native;
  const role = isOwnOpener(el, stated) ? (stated === "menu" ? "button" : "combobox") : (SYNONYMS.get(stated) ?? stated);
  // What can be operated stays a control, whatever else it claims to be.
  return CONTROL_ROLES.has(native) && !CONTROL_ROLES.has(role) ? native : role;
}

/** @param {Element} el @param {string} role */
export const isControl = (el, role = roleOf(el)) => CONTROL_ROLES.has(role) || el instanceof HTMLSelectElement;

/** Whether text can be typed into it. @param {Element} el */
export function takesText(el) {
  if (el instanceof HTMLInputElement) return !BY_TYPE.has(el.type) || el.type === "number" || el.type === "search";
  return el instanceof HTMLTextAreaElement || (el instanceof HTMLElement && el.isContentEditable) || drawsOwnText(el);
}
