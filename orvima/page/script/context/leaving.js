// The browser answers no question about a page whose navigation is held. So a page that a form or a script has begun
// to leave, and that is still there a moment later, reports its transaction unasked. So do its frames of the same origin.
import { focused, is, pageRoot, queryAll } from "../dom.js";
import { holdsCardNumber, isCode, isSecret } from "../read/secrets.js";
import { allText, fieldValue } from "../secrets/contents.js";
import { readTransaction } from "./transaction.js";

/** A quick navigation is over by then, and so costs nothing. */
const LEAVING_MS = 120;
const PARENT_LEAVES = "orvima-leaving";
const MOST_ELEMENTS = 5000;
let leavingTimer = 0;
let isWanted = false;

/** Nothing can be covered in a picture of such a page, so the driver searches this text for secrets first.
 * @returns {string | null} null if a field shows one, or the page is too large to search */
function textInPicture() {
  const showsSecret = (/** @type {Element} */ el) =>
    fieldValue(el) && !is(el, "[type=password],[type=hidden]") && (isSecret(el) || holdsCardNumber(el) || isCode(el));
  const isLarge = document.getElementsByTagName("*").length > MOST_ELEMENTS;
  if (isLarge || queryAll("input,textarea").some(showsSecret)) return null;
  return `${document.body?.innerText}\n${allText(false)}`.toWellFormed();
}

/** Null in a frame that the action did not watch. @param {Element | null} control */
export function leavingReport(control = null) {
  if (!isWanted) return null;
  const children = queryAll("iframe,frame").filter((el) => el.checkVisibility() && el.clientHeight > 1).length;
  return { ...readTransaction(control, true), children, text: textInPicture() };
}

/** The top frame reports last. @param {Element | null} control */
function reportLeaving(control) {
  for (let i = 0; i < frames.length; i++) {
    if (Object.getPrototypeOf(frames[i])) frames[i].dispatchEvent(new Event(PARENT_LEAVES)); // Null in another origin.
  }
  if (typeof orvimaLeaving === "function") orvimaLeaving(JSON.stringify(leavingReport(control)));
}

const reportForParent = () => reportLeaving(null);

/** @param {NavigateEvent} event */
function reportLater({ destination, sourceElement }) {
  if (destination.sameDocument || (sourceElement && is(sourceElement, "a,area"))) return;
  const control = sourceElement && !is(sourceElement, "form") ? sourceElement : (focused() ?? pageRoot());
  clearTimeout(leavingTimer);
  leavingTimer = setTimeout(() => reportLeaving(control), LEAVING_MS);
}

/** @param {boolean} wanted */
export function reportWhenLeaving(wanted) {
  isWanted = wanted;
  if (!wanted) {
    navigation.removeEventListener("navigate", reportLater);
    removeEventListener(PARENT_LEAVES, reportForParent);
  } else if (self === top) navigation.addEventListener("navigate", reportLater);
  else addEventListener(PARENT_LEAVES, reportForParent);
}
