// Reads the page's main list as rows: a table, repeated cards or, for a page of prose that is read on, its lines.
import { is, pageRoot, within } from "../dom.js";
import { hasPossibleHosts } from "../read/probe.js";
import { walk } from "../read/walk.js";
import { refresh, resolveRef } from "../watch/view.js";
import { boilerplateOf } from "./boilerplate.js";
import { cardsIn, partsByElement, readCards, readCellGrid } from "./cards.js";
import { linkedText, plainText } from "./cells.js";
import { LINE_WRITERS, mainContent } from "./content.js";
import { newAncestry, pathOf } from "./elements.js";
import { columnNames, readTable, tablesIn } from "./tables.js";
import { nextControl, scrollingOf } from "./turning.js";

/** Looked for when the caller names no control, so that one page is not taken for the whole list. */
const USUAL_NEXT = { name: "next", depth: null, isExact: false };

/** @typedef {import("../read/lines.js").Line} Line */
/** @typedef {{el: Element, cells: string[]}} DataRow */
/** An element, by its path and its number among those of that path. @typedef {{path: string, number: number}} Whereabouts */
/** How to know the list again on a later page. The driver keeps it, and passes it back.
 * @typedef {{kind: "table" | "cards" | "prose", root: Whereabouts | null, list: Whereabouts, names: string[],
 *   columns: import("./cards.js").CardColumn[]}} Pattern */
/** @typedef {Omit<Pattern, "root" | "list"> & {el: Element, path?: string, rows: DataRow[], footer: DataRow[]}} List */

/** A table says that it is data, where cards only look so. */
const TABLE_WEIGHT = 4;
/** Of the content's characters. A smaller list is a part of a page of prose. */
const LIST_SHARE = 0.4;
/** @type {WeakMap<Element, number>} */
const rowIds = new WeakMap();
/** Starts anywhere, so that a row of another document is not taken for the same row. */
let lastRowId = Math.floor(Math.random() * 2 ** 48);

class ListFinder {
  /** @param {Line[]} lines @param {string} form */
  constructor(lines, form) {
    this.lines = lines;
    this.form = form;
    this.write = form === "markdown" ? linkedText : plainText;
    this.ancestry = newAncestry();
    this.shown = partsByElement(lines, this.ancestry);
    this.tables = tablesIn(lines, this.ancestry);
  }

  /** @param {string} path */
  elementsAt(path) {
    const tag = path.split(".")[0];
    return [...this.shown.keys()].filter((el) => el.localName === tag && pathOf(this.ancestry(el)) === path);
  }

  /** @param {Element} el @returns {Whereabouts} */
  whereabouts(el) {
    const path = pathOf(this.ancestry(el));
    return { path, number: this.elementsAt(path).indexOf(el) };
  }

  /** @param {Whereabouts} where */
  elementAt({ path, number }) {
    return path ? this.elementsAt(path)[number] : pageRoot();
  }

  /** @param {import("./tables.js").FoundTable} table @param {Element | null} root @returns {List} */
  table(table, root) {
    const { rows, footer } = readTable(table, this.write);
    const isWanted = (/** @type {DataRow} */ { el }) => !root || within(el, root);
    const names = columnNames(table, this.tables);
    return {
      kind: "table",
      el: table.el,
      names,
      columns: [],
      rows: rows.filter(isWanted),
      footer: footer.filter(isWanted),
    };
  }

  /** @param {import("./cards.js").FoundCards} found @param {Pattern["columns"]} known @returns {List} */
  cards({ cards, path }, known) {
    const el =
      this.ancestry(cards[0])
        .slice(1)
        .find((each) => within(cards[cards.length - 1], each)) ?? pageRoot();
    const grid = readCellGrid(el, this.write);
    if (grid) return { kind: "cards", el, path, ...grid, columns: [], footer: [] };
    const { columns, rows, footer } = readCards(cards, known, this.write);
    const names = columns.map(({ name }, at) => name || `column ${at + 1}`);
    return { kind: "cards", el, path, names, columns, rows, footer };
  }

  /** @param {Element | null} root */
  contentLines(root) {
    return root ? this.lines.filter(({ owner }) => within(owner, root)) : mainContent(this.lines).lines;
  }

  /** @param {Element | null} root @returns {List} */
  prose(root) {
    const lines = this.contentLines(root);
    const writeLine = LINE_WRITERS[this.form === "markdown" ? "markdown" : "text"];
    const rows = lines.map((line, i) => ({ el: line.owner, cells: [writeLine(lines, i, false)] }));
    return { kind: "prose", el: root ?? pageRoot(), names: [], columns: [], rows, footer: [] };
  }

  /** @param {Element | null} root */
  tablesAt(root) {
    return this.tables.filter(({ rows }) => !root || [...rows.keys()].some((row) => within(row, root)));
  }

  /** @param {Element | null} root @param {string} path */
  cardsAt(root, path = "") {
    const isAllowed = (/** @type {Element} */ el) =>
      root
        ? el !== root && this.ancestry(el).includes(root)
        : !this.ancestry(el).some((each) => is(each, "nav,[role=navigation]"));
    return cardsIn(this.shown, this.ancestry, isAllowed, path);
  }

  /** The list that the page, or `root`, is most about. @param {Element | null} root */
  main(root) {
    const trust = (/** @type {Element} */ el) =>
      !root && this.ancestry(el).some((each) => boilerplateOf(each) && !each.querySelector("main,h1")) ? 0.2 : 1;
    const tables = this.tablesAt(root).map((table) => ({
      score: table.el === root ? Number.MAX_SAFE_INTEGER : table.size * TABLE_WEIGHT * trust(table.el),
      size: table.size,
      read: () => this.table(table, root),
    }));
    const lists = this.cardsAt(root)
      // Sections that each hold a table, and the pieces of one cell, are no list of their own.
      .filter(
        ({ cards }) => cards.filter((card) => this.tables.some(({ el }) => within(el, card))).length < cards.length / 2,
      )
      .map((found) => ({ ...found, score: found.score * trust(found.cards[0]), read: () => this.cards(found, []) }));
    const [best] = [...tables, ...lists].filter(({ score }) => score > 0).sort((a, b) => b.score - a.score);
    const list = best?.read();
    if (this.form === "csv" || this.form === "json") return list && { list, score: best.score };
    const size = this.contentLines(root).reduce((sum, { text }) => sum + text.length, 0);
    const isList =
      list &&
      list.names.length !== 1 &&
      !is(list.rows[0]?.el ?? list.el, "p,section") &&
      best.size >= LIST_SHARE * size;
    return { list: isList ? list : this.prose(root), score: size };
  }

  /** The same list as on an earlier page. @param {Pattern} pattern @param {Element | null} root */
  again({ kind, list: where, names, columns }, root) {
    if (kind === "prose") return this.prose(root);
    if (kind === "cards") return this.cardsAt(root, where.path).map((found) => this.cards(found, columns))[0];
    const [inPlace, tables] = [this.elementAt(where), this.tablesAt(root)];
    const fits = (/** @type {import("./tables.js").FoundTable} */ table) => {
      const theirs = columnNames(table, this.tables);
      const isNamedAlike = theirs.length > 0 && theirs.join("\n") === names.join("\n");
      // A name may hold a count or a mark that changes.
      const isMostlyAlike =
        theirs.length === names.length && 2 * theirs.filter((name, at) => name === names[at]).length > names.length;
      return isNamedAlike || (table.el === inPlace && (!theirs.length || isMostlyAlike));
    };
    // Of a table in two parts, the body is the larger.
    const fitting = tables.filter(fits).sort((a, b) => b.size - a.size);
    const table = fitting.find(({ el }) => el === inPlace) ?? fitting[0];
    return table && { ...this.table(table, root), names };
  }
}

/** Recycled rows are placed by their style, in any order. @param {DataRow[]} rows */
function inDrawnOrder(rows) {
  if (!rows.length || getComputedStyle(rows[0].el).position !== "absolute") return rows;
  const boxes = new Map(rows.map(({ el }) => [el, el.getBoundingClientRect()]));
  const box = (/** @type {DataRow} */ { el }) => /** @type {DOMRect} */ (boxes.get(el));
  return rows.toSorted((a, b) => box(a).top - box(b).top || box(a).left - box(b).left);
}

/** @param {number | null} ref @param {Pattern | null} pattern @param {string} form
 * @param {import("./turning.js").Wanted | null} wanted */
export function readRows(ref, pattern, form, wanted) {
  refresh();
  const { lines } = walk(pageRoot());
  const finder = new ListFinder(lines, form);
  const root = ref ? resolveRef(ref) : pattern?.root ? finder.elementAt(pattern.root) : null;
  const found = pattern
    ? root !== undefined && { list: finder.again(pattern, root), score: 1 }
    : finder.main(root ?? null);
  const possibleHosts = hasPossibleHosts();
  if (!found || !found.list) return { possibleHosts, list: null };
  const { kind, el, path, names, columns, footer } = found.list;
  const rows = kind === "prose" ? found.list.rows : inDrawnOrder(found.list.rows);
  const elements = rows.map((row) => row.el);
  for (const each of elements) if (!rowIds.has(each)) rowIds.set(each, ++lastRowId);
  const where = path ? { path, number: 0 } : finder.whereabouts(el);
  const list = {
    score: found.score,
    pattern: { kind, root: root && finder.whereabouts(root), list: where, names, columns },
    rows: rows.map(({ cells }) => cells),
    ids: elements.map((each) => rowIds.get(each)),
    footer: footer.map(({ cells }) => cells),
    otherTables: root ? 0 : finder.tables.filter((table) => table.el !== el && table.rows.size > 1).length,
    isBusy: el.closest("[aria-busy=true]") !== null,
    hasUndrawnColumns: Number(el.ariaColCount) > Math.max(names.length, rows[0]?.cells.length ?? 0),
    next: nextControl(lines, wanted ?? USUAL_NEXT, finder.ancestry(el), new Set(kind === "prose" ? [] : elements)),
    scrolling: rows.length ? scrollingOf(lines, elements) : null,
  };
  return { possibleHosts, list };
}
