// Which lines are a site's header, menus and footer, and how their controls are known again on its next page.
import { is, parentOf, tidy } from "../dom.js";
import { hrefOf } from "../context/element.js";
import { entryOf } from "../refs/refs.js";
import { takesRef } from "../watch/view.js";
import { partsOf } from "./lines.js";

/** @typedef {import("./lines.js").Line} Line */
/** @typedef {import("./lines.js").Part} Part */

const SITE_NAVIGATION = "nav,[role=navigation]";
const SITE_PARTS = `header,footer,[role=banner],[role=contentinfo],#header,#footer,${SITE_NAVIGATION}`;
const OWN_CONTENT = "main,[role=main],article,section";
const NEVER_FOLDED = "dialog,[role=dialog],[role=alertdialog],[role=alert],[role=status]";

/** The answers of `partAround` during one reading, by selector: lines share most of their ancestors.
 * @type {Map<string, Map<Element, Element | null>>} */
const partsAround = new Map();

/** @param {Element | null} el @param {string} selector @returns {Element | null} */
function partAround(el, selector) {
  if (!el) return null;
  const known = partsAround.get(selector) ?? new Map();
  partsAround.set(selector, known);
  if (!known.has(el)) known.set(el, is(el, selector) ? el : partAround(parentOf(el), selector));
  return known.get(el);
}

/** @param {Part} part */
const leadsSomewhere = (part) => part.role === "link" && Boolean(hrefOf(/** @type {Element} */ (part.node)));

/** Among a page's own content only links count, since a button there acts on that page. @param {Line} line */
function isMenuLine(line) {
  const site = partAround(line.owner, SITE_PARTS);
  if ((!site && line.zone !== "menu") || line.kind === "frame" || partAround(line.owner, NEVER_FOLDED)) return false;
  const inContent = partAround(line.owner, OWN_CONTENT);
  if (site && !inContent) return true;
  const controls = partsOf(line).filter(takesRef);
  if (inContent && !partAround(line.owner, SITE_NAVIGATION)) return false;
  return controls.length > 0 && controls.every((part) => leadsSomewhere(part) || part.role === "navigation");
}

/** A link is the same if it leads to the same place. Any other control also needs the same form and title.
 * @param {Part} part */
function keyAcrossPages(part) {
  const el = /** @type {Element} */ (part.node);
  if (leadsSomewhere(part)) return ["to", part.text, hrefOf(el)].join("\0");
  if (part.role === "navigation") return ["to", part.text].join("\0");
  const form = partAround(el, "form");
  const action = form && (form.getAttribute("action") || location.href);
  const sent = [...(form?.querySelectorAll("[type=hidden]:not([name*=csrf i],[name*=token i],[name*=nonce i])") ?? [])];
  const data = el.getAttributeNames().filter((name) => /^(data-|hx-|onclick|formaction)/.test(name));
  const title = tidy(partAround(el, SITE_PARTS)?.querySelector("h1,h2")?.textContent);
  const values = [...sent.map((field) => field.getAttribute("value")), ...data.map((name) => el.getAttribute(name))];
  return [entryOf(part.ref ?? 0)?.identity.key, action, title, ...values].join("\0");
}

/** For each of these lines that is part of a menu: its index, its text without refs, and its controls' refs and keys.
 * @param {Line[]} lines that have been shown, so that their controls have refs */
export function menuLines(lines) {
  const found = lines.flatMap((line, index) => {
    if (!isMenuLine(line)) return [];
    const controls = partsOf(line).filter(takesRef);
    return [{ index, text: line.text, controls: controls.map((part) => [part.ref, keyAcrossPages(part)]) }];
  });
  partsAround.clear();
  return found;
}
