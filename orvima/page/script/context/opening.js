// Whether a control's markup shows that it only opens something: a dialog, a menu, a form or a section.
import { is, parentOf } from "../dom.js";
import { isDialog } from "./around.js";

const DECLARES_OPENING = [
  "summary,[aria-expanded],[aria-haspopup]:not([aria-haspopup=false])",
  "[popovertarget]:not([popovertargetaction=hide]),[command=show-modal],[command$=-popover]:not([command^=hide])",
].join(",");
const OPENED = "modal|dialog|collapse|accordion|dropdown|offcanvas|drawer|popover|popup|panel|lightbox";
const OPENING = "show|open|opener|toggle|toggler|trigger|launch";
/** As in `show-modal`, `dropdown-toggle`, `data-open-dialog-id` and `openModal()`. */
const OPENING_NAME = new RegExp(
  `(^|[^a-z])((${OPENING})[_-]?(${OPENED})|(${OPENED})[_-]{0,2}(${OPENING})|accordion[_-]+(button|head))`,
  "i",
);
const TOGGLED = new RegExp(`^(${OPENED})$`);
const CLOSING_NAME = /close|dismiss|hide|submit/;
const ADDRESS_NAMES = ["data-url", "data-href", "data-action"];
const DELETING_ADDRESS = /\/(delete|destroy|remove)(?:\/\d+\/?$|\/?\?\w+=)/;
const HANDLER_NAME = /^(onclick|@click|x-on:click|ng-click|data-action$)/;

/** @param {Element} el @param {string} id */
function hiddenTarget(el, id) {
  const root = el.getRootNode();
  const target = root instanceof Document || root instanceof ShadowRoot ? root.getElementById(id) : null;
  return target && !Element.prototype.checkVisibility.call(target, { visibilityProperty: true }) ? target : null;
}

/** @param {Element} box */
const hasButton = (box) => Element.prototype.querySelector.call(box, "button,[type=submit]") !== null;

/** A hidden form with nothing to press is one that a script submits. @param {Element | null} target */
const asksFurther = (target) => target !== null && (isDialog(target) || hasButton(target));

/** @param {Element} el @param {Attr} attribute */
function saysThatItOpens(el, { name, value }) {
  if (name === "aria-controls") return hiddenTarget(el, value.split(" ")[0]) !== null;
  if (name === "class" || HANDLER_NAME.test(name)) return OPENING_NAME.test(value) && !/submit\(|fetch\(/.test(value);
  if (name === "href") return value.startsWith("#") && asksFurther(hiddenTarget(el, value.slice(1)));
  if (!name.startsWith("data-") || CLOSING_NAME.test(name)) return false;
  if (OPENING_NAME.test(name) || /^data-(?!turbo-).+-confirm/.test(name)) return true;
  if (name.endsWith("-toggle") && TOGGLED.test(value)) return true;
  const names = value.startsWith("#") || /modal|dialog|target|open/.test(name);
  return names && asksFurther(hiddenTarget(el, value.replace(/^#/, "")));
}

/** The rows of a list often share one hidden dialog, to which each row's button hands the address of its deletion.
 * That address names what it deletes, so its request is held if the button sends it at once after all.
 * @param {Element} el */
function handsOverDeletion(el) {
  const verb = ADDRESS_NAMES.map((name) => DELETING_ADDRESS.exec(el.getAttribute(name) ?? "")?.[1]).find(Boolean);
  if (!verb) return false;
  const named = [...document.querySelectorAll(`[class*=${verb} i],[id*=${verb} i]`)];
  return named.some((each) => isDialog(each) && !Element.prototype.checkVisibility.call(each) && hasButton(each));
}

/** @param {Element} el */
export function opensOnly(el) {
  if (handsOverDeletion(el)) return true;
  if (is(el, DECLARES_OPENING) || [...el.attributes].some((each) => saysThatItOpens(el, each))) return true;
  // The main half of a split button acts, so only a heading lends its state to the control inside it.
  const parent = parentOf(el);
  return parent !== null && is(parent, "summary,:is(h1,h2,h3,h4,h5,h6,[role=heading])[aria-expanded]");
}
