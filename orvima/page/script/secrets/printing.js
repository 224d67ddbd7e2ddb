// Keeps secrets out of a PDF. Its text can be read whatever is painted over it, so the text itself is changed,
// after the page has got ready for printing and until the printing is over.
import { is } from "../dom.js";
import { MASK } from "../read/secrets.js";
import { allNodes, attributesOf, hasUnseenSecret } from "./contents.js";
import { coverSecrets, maskedNodes, showDots, uncoverSecrets } from "./covering.js";
import { knowsUnseenSecret } from "./rules.js";

/** A PDF keeps a link's address, and a style for print may write an attribute out. */
const PRINTED_ATTRIBUTE = /^(title|alt|aria-label|data-.*)$/;
/** Where paper is US Letter. It is A4 everywhere else. */
const LETTER_REGION = /-(US|CA|MX|PH|CL|CO)\b/;
const MOST_PRINTING_MS = 120_000;
/** @type {(() => void)[]} */
let restoreSteps = [];
let printingTimer = 0;

/** @param {Node} node @param {string} masked */
function replaceForPrint(node, masked) {
  const before = node.nodeValue;
  node.nodeValue = masked;
  restoreSteps.push(() => node.nodeValue === masked && (node.nodeValue = before));
}

function removeRepeats() {
  for (const node of allNodes()) {
    if (node instanceof Text) continue;
    for (const attribute of attributesOf(node)) {
      const isPrinted = PRINTED_ATTRIBUTE.test(attribute.name) || (attribute.name === "href" && is(node, "a,area"));
      if (isPrinted && hasUnseenSecret(attribute.value, node)) replaceForPrint(attribute, MASK);
    }
  }
  for (const [node, masked] of maskedNodes()) {
    const parent = node.parentElement;
    // An editor would save the change.
    if (parent && (parent.isContentEditable || is(parent, "textarea"))) showDots(parent);
    else replaceForPrint(node, masked);
  }
}

function coverPrintedSecrets() {
  coverSecrets();
  restoreSteps.push(() => uncoverSecrets());
  if (knowsUnseenSecret()) removeRepeats();
}

function restorePrinted() {
  for (const step of restoreSteps.reverse()) step();
  restoreSteps = [];
}

/** Returns the paper's width and height in inches. */
export function beginPrinting() {
  addEventListener("beforeprint", coverPrintedSecrets); // Last, so after the page's own.
  addEventListener("afterprint", restorePrinted, true);
  printingTimer = setTimeout(endPrinting, MOST_PRINTING_MS);
  return LETTER_REGION.test(navigator.language) ? [8.5, 11] : [8.27, 11.69];
}

export function endPrinting() {
  clearTimeout(printingTimer);
  removeEventListener("beforeprint", coverPrintedSecrets);
  removeEventListener("afterprint", restorePrinted, true);
  restorePrinted();
}
