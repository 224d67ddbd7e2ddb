// What a table or a form says about a box or a list, whose own label may be only "Edit", or nothing.
import { is, nativeProp, pageRoot, parentOf, shorten, tidy } from "../dom.js";
import { labelText, nameOf } from "../read/names.js";
import { roleOf } from "../read/roles.js";
import { isDialog } from "./around.js";

const BOX_SELECTOR = "[type=checkbox],[type=radio],[role=checkbox],[role=radio],[role=switch]";
const HEADING_SELECTOR = "h1,h2,h3,h4,h5,h6,[role=heading],legend,caption";
const MOST_SEARCHED = 200;
const MOST_ALTERNATIVES = 12;

/** @param {Element | null | undefined} el */
const headingText = (el) => shorten(tidy(el?.textContent?.slice(0, 400)), 80).toWellFormed();

/** The header of the column that `el` is in. @param {Element} el */
export function headerAbove(el) {
  const cell = el.closest("td");
  const heads = cell?.closest("table")?.rows[0];
  if (!cell || !heads?.querySelector("th")) return "";
  const widthOf = (/** @type {HTMLTableCellElement[]} */ cells) => cells.reduce((sum, each) => sum + each.colSpan, 0);
  const row = [.../** @type {HTMLTableRowElement} */ (cell.parentElement).cells];
  const [column, headers] = [widthOf(row.slice(0, cell.cellIndex)), [...heads.cells]];
  return headingText(headers.find((_, i) => widthOf(headers.slice(0, i + 1)) > column));
}

/** The nearest legend, caption or heading that `el` stands under. @param {Element} el */
function headingOver(el) {
  let left = MOST_SEARCHED;
  for (let box = /** @type {Element | null} */ (el); box && box !== pageRoot() && !isDialog(box); box = parentOf(box)) {
    // The rows above are no headings, however many there are.
    let at = is(box, "tr") ? null : nativeProp(box, "previousElementSibling");
    for (; at && left-- > 0; at = nativeProp(at, "previousElementSibling")) {
      if (is(at, HEADING_SELECTOR)) return headingText(at);
      // A box with fields of its own keeps its heading to itself.
      const find = (/** @type {string} */ selector) => Element.prototype.querySelector.call(at, selector);
      if (find(HEADING_SELECTOR) && !find("input,select,textarea")) return headingText(find(HEADING_SELECTOR));
    }
  }
  return "";
}

/** The name of the field whose list an option is in. A list is often drawn far from its field. @param {Element} option */
function ownerOf(option) {
  const list = option.closest("[role=listbox]");
  const root = /** @type {Document | ShadowRoot} */ (option.getRootNode());
  const id = CSS.escape(list?.id ?? "");
  const named = id ? root.querySelector(`[aria-controls~=${id}],[aria-owns~=${id}]`) : null;
  const owner = named ?? root.querySelector("[role=combobox][aria-expanded=true]") ?? list;
  return owner ? shorten(nameOf(owner, roleOf(owner)), 80).toWellFormed() : "";
}

/** The fields are those of `Headings` in gate/judge/element_context.py. @param {Element} el */
export function headingsOf(el) {
  const key = shorten(el.getAttribute("name") ?? "", 80).toWellFormed();
  if (is(el, "[role=option]")) return { key, owner: ownerOf(el) };
  if (!is(el, `select,${BOX_SELECTOR}`)) return { key };
  const row = el.closest("tr,[role=row]");
  const boxes = [...(row?.querySelectorAll(BOX_SELECTOR) ?? [])].slice(0, MOST_ALTERNATIVES);
  return {
    key,
    column: headerAbove(el),
    section: headingOver(el),
    row_choices: boxes.map((each) => `${headerAbove(each)}\n${shorten(labelText(each), 80)}`.toWellFormed()),
  };
}
