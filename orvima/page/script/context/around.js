// The words and fields around a control, nearest first. The walk has a budget, so a large page costs no more.
import { nativeProp, is, pageRoot, parentOf, shadowOf, tidy } from "../dom.js";
import { isEditor } from "../read/roles.js";
import { ROW_SELECTOR } from "../refs/identity.js";

/** The search in one direction from the control. `near` is how many `pieces` belong to the control's own block.
 * @typedef {{back: boolean, pieces: string[], room: number, nodes: number, near: number | null}} Side */
/** @typedef {{seen: Set<Node>, fields: Element[], further: Element[], buttons: Element[], helpIds: Set<string>}} Finds */

export const BUTTON_SELECTOR = "button,[role=button],input:is([type=submit],[type=button],[type=image])";
export const FIELD_SELECTOR = "input,textarea,select,[role=checkbox],[role=switch]";
const PAGE_CHROME =
  "nav,body>header,body>footer,[role=navigation],[role=banner],[role=contentinfo],dialog,[role=dialog]";
const INLINE_TAG = /^(a|b|i|u|s|em|strong|span|small|sup|sub|code|bdi|abbr|mark|time|font|td|th|dd|slot)$/;
const ENOUGH_CHARS = 15;

/** Many dialogs are marked only by their class. @param {Element} el */
export const isDialog = (el) =>
  is(el, "dialog,[role=dialog],[role=alertdialog],[aria-modal=true]") ||
  (el !== pageRoot() && /(^|[\s_-])(modal|dialog|popconfirm)(\s|$)/i.test(el.getAttribute("class") ?? ""));

/** @param {Element} el */
const isDrawn = (el) =>
  Element.prototype.checkVisibility.call(el, { visibilityProperty: true }) ||
  getComputedStyle(el).display === "contents";

/** @param {Node} node @param {Side} side */
const beside = (node, side) => nativeProp(node, side.back ? "previousSibling" : "nextSibling");

/** @param {Node} node @param {Side} side @param {Finds} finds */
function gather(node, side, finds) {
  if (side.room <= 0 || --side.nodes < 0 || finds.seen.has(node)) return;
  finds.seen.add(node);
  if (node instanceof Text) {
    const text = (side.back ? node.data.slice(-2000) : node.data.slice(0, 2000)).replace(/\s+/g, " ");
    // Chinese and Japanese say as much in a third of the characters.
    const weight = /[\u3040-\u9fff]{4}/.test(text) ? 3 : 1;
    const most = Math.ceil(side.room / weight);
    side.pieces.push(side.back ? text.slice(-most) : text.slice(0, most));
    side.room -= text.trim().length * weight;
  }
  if (!(node instanceof Element) || is(node, PAGE_CHROME) || !isDrawn(node)) return;
  if (is(node, BUTTON_SELECTOR)) return void finds.buttons.push(node);
  const fields = side.near === null ? finds.fields : finds.further;
  if (is(node, FIELD_SELECTOR) || isEditor(node)) return void fields.push(node);
  // A field's label and help are about that field, and are judged with it.
  const ownsField = node instanceof HTMLLabelElement && node.control;
  if (ownsField && node.contains(ownsField)) fields.push(ownsField);
  if (ownsField || finds.helpIds.has(node.getAttribute("id") ?? "")) return;
  const gap = INLINE_TAG.test(node.localName) ? (is(node, "td,th,dd") ? " " : "") : "\n";
  side.pieces.push(gap);
  const assigned = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
  for (const child of side.back ? assigned.reverse() : assigned) gather(child, side, finds);
  let child = assigned.length ? null : nativeProp(shadowOf(node) ?? node, side.back ? "lastChild" : "firstChild");
  for (; child && side.room > 0 && side.nodes > 0; child = beside(child, side)) gather(child, side, finds);
  side.pieces.push(gap);
}

/** @param {Side} side @param {number} from @param {number | undefined} to */
function textOf(side, from = 0, to = undefined) {
  const pieces = side.pieces.slice(from, to);
  const lines = (side.back ? pieces.reverse() : pieces).join("").split("\n");
  return lines.map(tidy).filter(Boolean).join("\n").toWellFormed();
}

/** Gathers the siblings of `from`. On a flat page, the control's text ends at a heading or another button's text.
 * @param {Node} from @param {Side} side @param {Finds} finds @param {boolean} flat @param {boolean} explained */
function sweep(from, side, finds, flat, explained) {
  const [start, room] = [side.pieces.length, side.room];
  for (let node = beside(from, side); node && side.room > 0 && side.nodes > 0; node = beside(node, side)) {
    const [mark, buttons, hasWords] = [side.pieces.length, finds.buttons.length, room - side.room >= ENOUGH_CHARS];
    gather(node, side, finds);
    if (!flat || side.near !== null) continue;
    const heads = node instanceof Element && is(node, "h1,h2,h3,h4,hr");
    const rival = finds.buttons.length > buttons;
    if (side.back && (heads || (rival && hasWords))) side.near = heads ? side.pieces.length : mark;
    else if (!side.back && (heads || (rival && explained))) side.near = heads ? mark : start;
  }
}

/** @param {Element} el @param {Element | null} whole a form or dialog, all of which is near @param {Set<string>} helpIds */
export function surroundings(el, whole, helpIds) {
  /** @type {Side[]} */
  const [before, after] = [
    { back: true, pieces: [], room: 700, nodes: 400, near: null },
    { back: false, pieces: [], room: 300, nodes: 200, near: null },
  ];
  const said = () => 1000 - before.room - after.room;
  /** @type {Finds} */
  const finds = { seen: new Set(), fields: [], further: [], buttons: [], helpIds };
  let [inside, inRow, partners] = [whole !== null, false, 0];
  for (let from = el, box = parentOf(el); box && from !== pageRoot(); from = box, box = parentOf(box)) {
    finds.seen.add(from);
    const isRow = before.near === null && is(box, ROW_SELECTOR) && !is(box, "[role=menu] *,nav *,[role=none]");
    const flat = !inside && !isRow && !is(box, ":is(tr,li,[role=row]) *");
    sweep(from, before, finds, flat, false);
    sweep(from, after, finds, flat, 700 - before.room >= ENOUGH_CHARS);
    inRow ||= isRow && before.nodes > 0 && (said() > 0 || box.localName !== "li" || finds.fields.length > 0);
    inside &&= box !== whole;
    const closed = (inRow && said() > 0) || isDialog(box);
    if (!partners && (before.near === null || !said())) partners = finds.buttons.length;
    if (closed || (!inside && flat && said() >= ENOUGH_CHARS)) {
      before.near ??= before.pieces.length;
      after.near ??= after.pieces.length;
    }
    if (closed || is(box, "main,[role=main]") || (before.nodes <= 0 && after.nodes <= 0)) break;
  }
  const [nearBefore, nearAfter] = [before, after].map((side) => textOf(side, 0, side.near ?? undefined));
  const further = [before, after].map((side) => (side.near === null ? "" : textOf(side, side.near)));
  return {
    around: [nearBefore, nearAfter].filter(Boolean).join("\n"),
    trailing: nearAfter,
    wider: further.filter(Boolean).join("\n"),
    inRow,
    fields: finds.fields,
    furtherFields: finds.further,
    buttons: finds.buttons.slice(0, partners),
  };
}
