// What a row shows apart from its own words: cells that reach into it from above, and state that is only a mark.
import { is, parentOf } from "../dom.js";
import { touchedAt } from "../watch/mutations.js";
import { styledStates } from "./marks.js";

/** @typedef {import("./lines.js").Part} Part */
/** By cell, the cells from rows above that stand before it. By row, those that stand at its end. A cell that is
 * wider than one column is followed by nulls. @typedef {Map<Element, (Element | null)[]>} Spans */

const WIDEST_CELL = 50;
const MOST_COMPARED = 200;
const ROW_STATE = /^(unread|unseen|selected|current|active|flagged|starred)$/;
/** @type {WeakMap<Element, {time: number, spans: Spans | null}>} */
const sectionSpans = new WeakMap();

/** How many columns a cell takes after its first. @param {Element} cell */
export function extraColumns(cell) {
  const width = Number(cell.getAttribute("colspan") ?? cell.getAttribute("aria-colspan")) || 1;
  return Math.max(Math.min(width, WIDEST_CELL) - 1, 0);
}

/** How many columns an ARIA grid leaves out before a cell, as some do in place of empty cells. @param {Element} cell */
export function skippedColumns(cell) {
  const before = cell.localName === "td" ? null : cell.previousElementSibling;
  const index = before && Number(cell.ariaColIndex);
  if (!index || !before.ariaColIndex) return 0;
  const skipped = index - Number(before.ariaColIndex) - extraColumns(before) - 1;
  if (!(skipped > 0) || cell.parentElement?.querySelector(`:scope > [aria-colindex="${index - 1}"]`)) return 0;
  // A hidden column leaves a gap in the numbers too, so only those count whose header is above the gap.
  const [a, b] = [before, cell].map((each) => each.getBoundingClientRect());
  const [from, to] = a.left < b.left ? [a.right, b.left] : [b.right, a.left];
  const names = cell.closest("[role=grid],[role=treegrid],[role=table]")?.querySelector("[role=columnheader]");
  const boxes = [...(names?.parentElement?.children ?? [])].map((each) => each.getBoundingClientRect());
  return Math.min(
    boxes.filter(({ left, width }) => width && left + width / 2 > from && left + width / 2 < to).length,
    skipped,
  );
}

/** Whether an empty box holds a column's place in a table made of boxes: a row beside its own has words there.
 * @param {Element} el */
export function isEmptyCell(el) {
  const row = el.parentElement;
  if (!row || row.childElementCount < 3 || row.childElementCount > WIDEST_CELL) return false;
  const at = [...row.children].indexOf(el);
  const rows = [row.parentElement?.firstElementChild, row.previousElementSibling, row.nextElementSibling];
  return rows.some((other) => {
    const counterpart = other?.childElementCount === row.childElementCount && other.children[at];
    if (!counterpart || !counterpart.textContent.trim()) return false;
    const [own, theirs] = [el, counterpart].map((each) => each.getBoundingClientRect());
    return own.width > 0 && Math.abs(own.left - theirs.left) + Math.abs(own.right - theirs.right) < 2;
  });
}

/** Null if no cell in the row's part of its table is taller than one row. @param {Element} row */
export function spansAround(row) {
  const section = row.parentElement;
  if (!(section instanceof HTMLTableSectionElement || section instanceof HTMLTableElement)) return null;
  let known = sectionSpans.get(section);
  if (known?.time !== touchedAt(section)) {
    const spans = section.querySelector(':scope > tr > [rowspan]:not([rowspan="1"])') && layOut(section.rows);
    sectionSpans.set(section, (known = { time: touchedAt(section), spans }));
  }
  return known.spans;
}

/** @param {Iterable<HTMLTableRowElement>} rows @returns {Spans} */
function layOut(rows) {
  const spans = new Map();
  /** By column. @type {{cell: Element | null, lastRow: number}[]} */
  const above = [];
  [...rows]
    .filter((row) => row.checkVisibility())
    .forEach((row, number) => {
      let column = 0;
      const passCovered = () => {
        const cells = [];
        for (; above[column]?.lastRow >= number; column++) cells.push(above[column].cell);
        return cells;
      };
      for (const cell of [...row.cells].filter((each) => each.checkVisibility())) {
        spans.set(cell, passCovered());
        const lastRow = number + (cell.rowSpan || Infinity) - 1;
        for (let i = 0; i <= extraColumns(cell); i++) above[column++] = { cell: i ? null : cell, lastRow };
      }
      spans.set(row, passCovered());
    });
  return spans;
}

/** @param {Element} el */
const isBold = (el) => Number(getComputedStyle(el).fontWeight) >= 600;

/** Whether the row's main words are bold where a row of another class has them plain, as in unread mail.
 * @param {Element} row @param {Part[]} parts @param {Map<Element, Map<string, Element>>} kinds a cache for one walk */
function standsOutInBold(row, parts, kinds) {
  const list = row.parentElement;
  if (!list) return false;
  if (!kinds.has(list)) {
    const rows = Array.prototype.slice.call(list.children, 0, MOST_COMPARED).filter((each) => !is(each, ":has(> th)"));
    kinds.set(list, new Map(rows.map((each) => [`${each.getAttribute("class")}${each.getAttribute("style")}`, each])));
  }
  const others = [...(kinds.get(list)?.values() ?? [])];
  if (others.length < 2) return false;
  // The longest words of a mail's row may be its preview, which is never bold.
  const longest = parts.toSorted((a, b) => b.text.length - a.text.length).slice(0, 2);
  return longest.some(({ node }) => isBolderThanIn(others, row, node));
}

/** @param {Element[]} others @param {Element} row @param {Node} node */
function isBolderThanIn(others, row, node) {
  const words = node instanceof Element ? node : parentOf(node);
  if (!words || !isBold(words) || words.closest("th,[role=columnheader],h1,h2,h3,h4,h5,h6")) return false;
  /** @type {number[]} */
  const path = [];
  for (let at = words; at !== row && at.parentElement; at = at.parentElement)
    path.unshift([...at.parentElement.children].indexOf(at));
  return others.some((other) => {
    const counterpart = path.reduce((/** @type {Element | undefined} */ at, i) => at?.children[i], other);
    return counterpart?.textContent.trim() && !isBold(counterpart);
  });
}

/** The row's state, apart from what its controls say already.
 * @param {Element} row @param {Part[]} parts @param {Map<Element, Map<string, Element>>} kinds a cache for one walk */
export function rowState(row, parts, kinds) {
  if (!row.hasAttributes() || !parts.length) return "";
  const words = new Set(styledStates(row, row.getAttributeNames()).filter((word) => ROW_STATE.test(word)));
  if (row.ariaSelected === "true") words.add("selected");
  if (row.ariaCurrent && row.ariaCurrent !== "false") words.add("current");
  if (words.size > 1 || parts.some(({ state }) => /\b(current|selected)\b/.test(state ?? ""))) words.delete("active");
  if (!words.size) return standsOutInBold(row, parts, kinds) ? "bold" : "";
  return [...words].filter((word) => !parts.some(({ state }) => state?.split(" ").includes(word))).join(" ");
}
