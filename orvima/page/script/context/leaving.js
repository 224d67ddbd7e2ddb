// The browser answers no question about a page whose navigation is held. So a page that a form or a script has begun
// to leave, and that is still there a moment later, reports its transaction unasked.
import { focused, is, pageRoot } from "../dom.js";
import { readTransaction } from "./transaction.js";

/** A quick navigation is over by then, and so costs nothing. */
const LEAVING_MS = 120;
let leavingTimer = 0;

/** @param {NavigateEvent} event */
function reportLater({ destination, sourceElement }) {
  if (destination.sameDocument || (sourceElement && is(sourceElement, "a,area"))) return;
  const control = sourceElement && !is(sourceElement, "form") ? sourceElement : (focused() ?? pageRoot());
  clearTimeout(leavingTimer);
  leavingTimer = setTimeout(() => {
    if (typeof orvimaLeaving === "function") orvimaLeaving(JSON.stringify(readTransaction(control, true)));
  }, LEAVING_MS);
}

/** @param {boolean} wanted */
export function reportWhenLeaving(wanted) {
  if (wanted && self === top) navigation.addEventListener("navigate", reportLater);
  else navigation.removeEventListener("navigate", reportLater);
}
