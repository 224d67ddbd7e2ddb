// Finds the HTML tables and ARIA grids among a page's lines, and reads their cells.
import { append, childrenOf, is, parentOf } from "../dom.js";
import { roleOf } from "../read/roles.js";
import { extraColumns, skippedColumns, spansAround } from "../read/rows.js";
import { isAllBold, plainText, textInside } from "./cells.js";

/** @typedef {import("../read/lines.js").Line} Line */
/** @typedef {import("./cells.js").CellWriter} CellWriter */
/** @typedef {import("./reading.js").DataRow} DataRow */
/** `rows` has each row's lines. @typedef {{el: Element, rows: Map<Element, Line[]>, size: number}} FoundTable */

const TABLE = "table,[role=grid],[role=table],[role=treegrid]";
const TABLE_ROW = "tr,[role=row]";
const SORT_ARROWS = /^[\s▲▼△▽▴▾↑↓↕⇅⇵]+|[\s▲▼△▽▴▾↑↓↕⇅⇵]+$/g;

/** @param {Line[]} lines @param {(el: Element) => Element[]} ancestry @returns {FoundTable[]} */
export function tablesIn(lines, ancestry) {
  /** @type {Map<Element, FoundTable>} */
  const tables = new Map();
  for (const line of lines) {
    const around = ancestry(line.owner);
    const at = around.findIndex((el) => is(el, TABLE_ROW));
    if (at < 0) continue;
    const el = around.slice(at).find((each) => is(each, TABLE)) ?? around[at + 1];
    const table = tables.get(el) ?? { el, rows: new Map(), size: 0 };
    tables.set(el, table);
    append(table.rows, around[at], line);
    // A row too large to be one line is more likely a layout.
    table.size += line.text.length * (line.kind === "row" && line.cells.length > 1 ? 1 : 0.1);
  }
  return [...tables.values()];
}

/** @param {Element} parent @returns {Element[]} */
const cellsIn = (parent) =>
  childrenOf(parent).flatMap((child) => {
    if (!(child instanceof Element) || is(child, TABLE_ROW)) return [];
    const isCell = is(child, "td,th") || roleOf(child) === "cell";
    return isCell ? (child.checkVisibility() ? [child] : []) : cellsIn(child);
  });

/** The cell in each column of a row. A wide cell is followed by nulls. @param {Element} row */
function columnsOf(row) {
  const spans = row.localName === "tr" ? spansAround(row) : null;
  const own = cellsIn(row).flatMap((cell) => [
    ...(spans?.get(cell) ?? []),
    ...Array.from({ length: skippedColumns(cell) }, () => null),
    cell,
    ...Array.from({ length: extraColumns(cell) }, () => null),
  ]);
  return { columns: [...own, ...(spans?.get(row) ?? [])], isMerged: Boolean(spans) };
}

/** @param {Element} row @param {Line[]} lines @param {CellWriter} write */
function rowTexts(row, lines, write) {
  const { columns, isMerged } = columnsOf(row);
  const cells = lines.flatMap((line) => (line.opens ? [] : line.cells));
  const isOneLine = lines.length === 1 && lines[0].kind === "row" && cells.length === columns.length;
  if (!columns.length || (isOneLine && !isMerged)) return cells.map(write);
  return columns.map((cell) => (cell ? textInside(cell, write) : ""));
}

/** @param {Element} row @param {boolean} isFirst */
function namesColumns(row, isFirst) {
  const cells = cellsIn(row);
  if (parentOf(row)?.localName === "thead" || cells.some((cell) => is(cell, "[role=columnheader]"))) return true;
  const names = cells.filter((cell) => is(cell, "th:not([scope=row])")).length;
  const isBlank = (/** @type {Element} */ cell) => is(cell, "td") && !cell.textContent.trim();
  return names > 0 && (names === cells.length || (isFirst && names + cells.filter(isBlank).length === cells.length));
}

/** A wide cell names each of its columns. A filter's value is no part of a name. @param {Element} row */
function headerTexts(row) {
  /** @type {CellWriter} */
  const write = (parts) =>
    plainText(parts.filter(({ node }) => !(node instanceof Element && is(node, "input,select"))));
  let name = "";
  const names = columnsOf(row).columns.map((cell) => (name = cell ? textInside(cell, write) : name));
  // An arrow shows the order of the rows, unless it is all that tells two columns apart.
  const bare = names.map((each) => each.replace(SORT_ARROWS, "") || each);
  return new Set(bare).size === new Set(names).size ? bare : names;
}

/** A grid with pinned columns draws each row in pieces, and a virtual one draws its rows in any order.
 * @param {DataRow[]} rows */
function inGridOrder(rows) {
  if (!rows.every(({ el }) => el.ariaRowIndex)) return rows;
  /** @type {DataRow[]} */
  const whole = [];
  for (const row of rows.toSorted((a, b) => Number(a.el.ariaRowIndex) - Number(b.el.ariaRowIndex))) {
    const last = whole.at(-1);
    if (last?.el.ariaRowIndex === row.el.ariaRowIndex && parentOf(last.el) !== parentOf(row.el))
      last.cells.push(...row.cells);
    else whole.push(row);
  }
  return whole;
}

/** The rows that name the columns, and one name for each column. @param {FoundTable} table */
export function headerOf(table) {
  const rows = [...table.rows.keys()].sort((a, b) => Number(a.ariaRowIndex ?? NaN) - Number(b.ariaRowIndex ?? NaN));
  const end = rows.findIndex((row, i) => !namesColumns(row, i === 0));
  let top = rows.slice(0, end < 0 ? rows.length : end);
  // A heading across the table, under the names, starts a group of rows.
  while (top.length > 1 && cellsIn(top[top.length - 1]).length === 1 && !is(top[top.length - 1], "thead > *"))
    top.pop();
  if (!top.length && rows.length > 1 && isAllBold(rows[0]) && !isAllBold(rows[1]) && !/\d/.test(rows[0].textContent))
    top = [rows[0]];
  const all = inGridOrder(top.map((el) => ({ el, cells: headerTexts(el) })));
  // A title across all the columns names none of them.
  const levels = all.filter(({ el, cells }) => cellsIn(el).length > 1 || cells.length === 1 || el.ariaRowIndex);
  const width = Math.max(0, ...levels.map(({ cells }) => cells.length));
  const nameAt = (/** @type {number} */ at) =>
    [...new Set(levels.map(({ cells }) => cells[at]))].filter(Boolean).join(" ");
  return { top, levels: all.map(({ cells }) => cells), names: Array.from({ length: width }, (_, at) => nameAt(at)) };
}

/** A table whose body scrolls under its header is often two tables.
 * @param {FoundTable} table @param {FoundTable[]} tables those of the page, in order */
export function columnNames(table, tables) {
  const { names } = headerOf(table);
  const before = tables[tables.indexOf(table) - 1];
  if (names.some(Boolean) || !before) return names.some(Boolean) ? names : [];
  const other = headerOf(before);
  const width = columnsOf([...table.rows.keys()][0]).columns.length;
  // The header may have one more column, above the scrollbar.
  const fits = other.names.length === width || (other.names.length === width + 1 && !other.names[width]);
  return fits && other.top.length === before.rows.size ? other.names : [];
}

/** `footer` has what stays under the rows from page to page: totals, a pager, or a word that more is loading.
 * @param {FoundTable} table @param {CellWriter} write @returns {{rows: DataRow[], footer: DataRow[]}} */
export function readTable(table, write) {
  const { top, levels, names } = headerOf(table);
  const headers = new Set([...levels, names].map((cells) => cells.join("\n")));
  const isRepeat = (/** @type {DataRow} */ { el, cells }) =>
    headers.has(cells.join("\n")) || (namesColumns(el, false) && headers.has(headerTexts(el).join("\n")));
  const body = [...table.rows].filter(([el]) => !top.includes(el));
  const all = inGridOrder(body.map(([el, lines]) => ({ el, cells: rowTexts(el, lines, write) }))).filter(
    (row) => row.cells.some(Boolean) && !isRepeat(row),
  );
  const isWide = names.length > 1 || all.some(({ el }) => cellsIn(el).length > 1);
  const isFoot = (/** @type {DataRow} */ { el }) => parentOf(el)?.localName === "tfoot";
  const last = all.findLastIndex((row) => !isFoot(row) && !(isWide && cellsIn(row.el).length === 1 && !row.cells[1]));
  return {
    rows: all.filter((row, i) => i <= last && !isFoot(row)),
    footer: all.filter((row, i) => i > last || isFoot(row)),
  };
}
