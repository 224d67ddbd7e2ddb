// The text of collapsed sections. A checkout often folds its order summary away, and the order is placed all the same.
import { childrenOf, closest, is, nativeProp, parentOf, queryAll } from "../dom.js";
import { collapse } from "../read/lines.js";
import { maskCards, maskSecrets } from "../read/secrets.js";
import { isDialog } from "./around.js";

const MOST_SECTIONS = 20;
const MOST_NODES = 3000;
const FOLDING = "details:not([open]),[aria-expanded=false]:not([aria-haspopup],[role=combobox]),.collapse:not(.show)";
const UNREAD =
  "summary,script,style,template,svg,button,label,select,textarea,[contenteditable],[role=menu],[role=listbox]";
const INLINE = "a,abbr,b,bdi,code,del,em,font,i,ins,mark,s,small,span,strong,sub,sup,time,u";

/** @param {Element} el */
const isHidden = (el) => !Element.prototype.checkVisibility.call(el, { visibilityProperty: true });

/** @param {Element} el */
const isSlidShut = (el) => nativeProp(el, "clientHeight") === 0 && nativeProp(el, "scrollHeight") > 0;

/** The section that `el` is, or that it would open. @param {Element} el */
function sectionOf(el) {
  if (!is(el, "[aria-expanded]")) return is(el, "details") || isHidden(el) ? el : null;
  const root = /** @type {Document | ShadowRoot} */ (el.getRootNode());
  const named = root.getElementById(el.getAttribute("aria-controls")?.split(" ")[0] ?? "");
  const section = named ?? el.nextElementSibling ?? parentOf(el)?.nextElementSibling;
  return section && (isHidden(section) || isSlidShut(section)) && !isDialog(section) ? section : null;
}

/** Hidden text has no layout, so its tags say where its lines end. @param {(el: Element) => unknown} isUnrelated */
export function foldedLines(isUnrelated) {
  const isShown = (/** @type {Element} */ el) => !isHidden(parentOf(el) ?? el) && !closest(el, isUnrelated);
  const sections = new Set(
    queryAll(FOLDING)
      .slice(0, 200)
      .filter(isShown)
      .flatMap((el) => sectionOf(el) ?? []),
  );
  let budget = MOST_NODES;
  /** @param {Node} node @returns {string} */
  const textOf = (node) => {
    if (budget-- < 0) return "";
    if (node instanceof Text) return node.data.slice(0, 2000).replace(/\s+/g, " ");
    if (!(node instanceof Element) || is(node, UNREAD)) return "";
    const text = childrenOf(node).map(textOf).join("");
    return is(node, "td,th") ? ` ${collapse(text)} ` : is(node, INLINE) ? text : `\n${text}\n`;
  };
  const lines = [...sections].slice(0, MOST_SECTIONS).flatMap((el) => textOf(el).split("\n"));
  return lines.map((line) => maskCards(maskSecrets(collapse(line))).toWellFormed()).filter(Boolean);
}
