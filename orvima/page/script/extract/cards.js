// Finds a page's repeated items, such as cards, results or rows made of boxes, and reads their fields into columns.
import { append, childrenOf, is, parentOf, within } from "../dom.js";
import { partsOf } from "../read/lines.js";
import { linesInside } from "../read/walk.js";
import { isAllBold, plainText, shownText, textInside } from "./cells.js";
import { classNames, elementOf, lastingClasses, pathOf } from "./elements.js";

/** @typedef {import("../read/lines.js").Line} Line */
/** @typedef {import("../read/lines.js").Part} Part */
/** The parts inside each element that shows anything. @typedef {Map<Element, Part[]>} PartsByElement */
/** @typedef {{path: string, cards: Element[], size: number, score: number}} FoundCards */
/** `key` is the way to a field from its card, and `shape` the same without classes.
 * @typedef {{key: string, shape: string, classes: string[], name: string}} CardColumn */

const MOST_GROUPS = 16;
const CARDS_COMPARED = 30;
const MOST_LIKE_FIELDS = 100;
const NOT_A_CARD = "tr,td,th,thead,tbody,[role=row],[role=cell],[role=gridcell],h1,h2,h3,h4,h5,h6";
const STYLE_CLASS =
  /[^a-z_-]|^(text|font|flex|grid|col|row|btn|d|[mp][trblxy]?|[wh]|bg|tw|css|sc|ui|js|items|block|truncate)(-|$)/i;

/** @param {Line[]} lines @param {(el: Element) => Element[]} ancestry @returns {PartsByElement} */
export function partsByElement(lines, ancestry) {
  const found = new Map();
  for (const line of lines)
    for (const part of line.opens ? [] : partsOf(line))
      if (part.text.trim()) for (const el of ancestry(elementOf(part.node))) append(found, el, part);
  return found;
}

/** @param {Part[]} parts */
const charactersIn = (parts = []) => parts.reduce((sum, { text }) => sum + text.length, 0);

/** @param {Element} card @param {PartsByElement} shown */
function fieldKinds(card, shown) {
  const own = (shown.get(card) ?? []).slice(0, 200).map(({ node }) => elementOf(node));
  // A card that is one control has its fields in its name.
  const holders = own.length === 1 ? [...own[0].querySelectorAll("*")].filter((el) => !el.childElementCount) : [];
  return [...new Set(holders.length > 1 ? holders : own)].map((el) =>
    el === card ? "" : `${el.localName}.${lastingClasses(el)[0] ?? ""}`,
  );
}

/** The kinds of field that most of the cards have. @param {string[][]} kinds of each card */
function usualKinds(kinds) {
  const sets = kinds.map((each) => new Set(each));
  return new Set(
    [...new Set(kinds.flat())].filter((kind) => 2 * sets.filter((set) => set.has(kind)).length > sets.length),
  );
}

/** @param {string[]} kinds @param {Set<string>} usual */
const shareUsual = (kinds, usual) => kinds.filter((kind) => usual.has(kind)).length / Math.max(kinds.length, 1);

/** @param {string} path @param {Element[]} group @param {PartsByElement} shown @returns {FoundCards} */
function asCards(path, group, shown) {
  const kinds = group.slice(0, CARDS_COMPARED).map((card) => fieldKinds(card, shown));
  const usual = usualKinds(kinds);
  const members = new Set(group);
  // A featured or sold-out item has another class, and is an item all the same.
  const belongs = (/** @type {Element} */ el) =>
    members.has(el) ||
    (el.localName === group[0].localName &&
      shown.has(el) &&
      (classNames(el).some((name) => classNames(group[0]).includes(name)) ||
        is(el, "li,article") ||
        (fieldKinds(el, shown).length > 1 && shareUsual(fieldKinds(el, shown), usual) > 0.6)));
  const lists = new Set(group.flatMap((card) => parentOf(card) ?? []));
  const cards = [...lists].flatMap((list) =>
    childrenOf(list)
      .filter((el) => el instanceof Element)
      .filter(belongs),
  );
  const sizes = cards.map((card) => charactersIn(shown.get(card))).sort((a, b) => a - b);
  const size = sizes.reduce((a, b) => a + b, 0);
  const alike = kinds.reduce((sum, each) => sum + shareUsual(each, usual), 0) / kinds.length;
  const hasFields = 2 * kinds.filter((each) => each.length > 1).length > kinds.length;
  // By the median, so that a page's few unequal sections do not outweigh the list in one of them.
  const even = Math.min(sizes[(sizes.length - 1) >> 1] * sizes.length, size);
  return { path, cards, size, score: even * alike ** 2 * (hasFields ? 1 : 0.25) * (1 - 1 / (cards.length + 1)) ** 2 };
}

/** Groups of like elements, the likeliest lists first. With `path`, only the group that stands there, however small.
 * @param {PartsByElement} shown @param {(el: Element) => Element[]} ancestry @param {(el: Element) => boolean} allowed
 * @param {string} path */
export function cardsIn(shown, ancestry, allowed, path = "") {
  /** @type {Map<string, Element[]>} */
  const groups = new Map();
  for (const el of shown.keys()) if (!is(el, NOT_A_CARD) && allowed(el)) append(groups, pathOf(ancestry(el)), el);
  const repeats = (/** @type {Element[]} */ group) => new Set(group.map(parentOf)).size < group.length;
  return [...groups]
    .filter(([where, group]) => (path ? where === path : repeats(group)))
    .map(([where, group]) => ({ where, group, size: group.reduce((sum, el) => sum + charactersIn(shown.get(el)), 0) }))
    .sort((a, b) => b.size - a.size)
    .slice(0, MOST_GROUPS)
    .map(({ where, group }) => asCards(where, group, shown));
}

/** The cells of a card's lines. A link around several fields is opened up. @param {Element} el @returns {Part[][]} */
function cardCells(el) {
  const cells = linesInside(el).flatMap((line) => (line.opens ? [] : line.cells));
  return cells.flatMap((cell) => {
    const [only, ...more] = cell.filter((part) => part.role || part.text.trim());
    const wrapper = only?.role && !more.length && only.node instanceof Element ? only.node : null;
    const wraps = wrapper && wrapper.childElementCount > 0 && /^(link|button|clickable|option)$/.test(only.role ?? "");
    if (!wraps || cells.some((other) => other !== cell && other.some(({ node }) => within(node, wrapper))))
      return [cell];
    const inner = cardCells(wrapper).filter((each) => plainText(each));
    return inner.length > 1 ? inner : [cell];
  });
}

/** The outermost element in the card that has words of its own around the node, as a sentence has around a link.
 * @param {Node} node @param {Element} card */
function fieldElement(node, card) {
  let field = elementOf(node);
  for (let at = /** @type {Element | null} */ (field); at && at !== card; at = parentOf(at))
    if (childrenOf(at).some((child) => child instanceof Text && /[\p{L}\d]/u.test(child.data))) field = at;
  return field;
}

/** @param {Element} card @returns {{el: Element, parts: Part[]}[]} */
function splitFields(card) {
  /** @type {{el: Element, parts: Part[]}[]} */
  const fields = [];
  for (const cell of cardCells(card)) {
    let touches = false;
    cell.forEach((part, i) => {
      const [last, el, text] = [fields.at(-1), fieldElement(part.node, card), shownText(part)];
      // Text that touches, such as a currency sign and its figure, is one field.
      const joins =
        !text.trim() || (touches && !part.role && !/^\s/.test(text)) || (last?.el === el && (i > 0 || el !== card));
      if (last && joins) last.parts.push(...(i ? [part] : [{ node: el, text: " " }, part]));
      else if (text.trim()) fields.push({ el, parts: [part] });
      touches = !part.role && /\S$/.test(text);
    });
  }
  return fields;
}

/** @param {Element[]} way from the field out to the card */
function fieldName(way) {
  for (const el of way.slice(0, 2)) {
    const named = el.getAttribute("itemprop") ?? el.getAttribute("data-label");
    const name = named ?? classNames(el).find((each) => !STYLE_CLASS.test(each));
    if (name) return name.replace(/.*__/, "").slice(0, 40);
    if (is(el, "h1,h2,h3,h4,h5,h6")) return "title";
    if (is(el, "time")) return "time";
  }
  return "";
}

/** @param {Element} el */
const templateOf = (el) => [el.localName, ...lastingClasses(el)].join(".");

/** How many like elements stand before it, empty ones too, so that an empty cell keeps its column. @param {Element} el */
function turnOf(el) {
  const template = templateOf(el);
  let count = 0;
  for (let at = el.previousElementSibling; at && count < MOST_LIKE_FIELDS; at = at.previousElementSibling)
    if (templateOf(at) === template) count++;
  return count;
}

/** @param {Element} card @returns {(CardColumn & {parts: Part[]})[]} */
function fieldsOf(card) {
  const fields = splitFields(card);
  /** @type {string[]} */
  const keys = [];
  return fields.flatMap(({ el, parts }, i) => {
    if (is(el, "dt") && fields[i + 1]) return [];
    const term = i && is(fields[i - 1].el, "dt") ? plainText(fields[i - 1].parts) : "";
    const way = [];
    for (let at = /** @type {Element | null} */ (el); at && at !== card; at = parentOf(at)) way.push(at);
    // A value may be a link or be stressed in one card and not in the next.
    const bare = way.findIndex((each) => !is(each, ":is(a,b,strong,em,i):not([class])"));
    const steps = bare > 0 ? way.slice(bare) : way;
    const key = term || steps.map((each) => `${templateOf(each)} ${turnOf(each)}`).join("<");
    keys.push(key);
    return {
      key: `${key} ${keys.filter((each) => each === key).length}`,
      shape: term || steps.map((each) => `${each.localName} ${turnOf(each)}`).join("<"),
      classes: steps.length ? lastingClasses(steps[0]) : [],
      name: term || fieldName(way),
      parts,
    };
  });
}

/** The column of each field, which joins `columns` if it is new. A field whose classes differ a little, as a sale
 * price's do, takes the column that its card would leave empty. @param {CardColumn[]} fields @param {CardColumn[]} columns */
function placeFields(fields, columns) {
  const places = fields.map(({ key }) => columns.findIndex((column) => column.key === key));
  fields.forEach(({ key, shape, classes, name }, i) => {
    if (places[i] >= 0) return;
    const isAlike = (/** @type {CardColumn} */ column) =>
      column.shape === shape &&
      (column.classes.some((each) => classes.includes(each)) || classes.length + column.classes.length === 0);
    const free = columns.findIndex((column, at) => !places.includes(at) && isAlike(column));
    places[i] = free >= 0 ? free : columns.push({ key, shape, classes, name }) - 1;
  });
  return places;
}

/** Whether it names columns, by how it differs from what is under it. @param {Element} el @param {Element} below */
const isHeading = (el, below) =>
  !/\d/.test(el.textContent) &&
  (classNames(el).some((name) => /head/i.test(name) && !classNames(below).includes(name)) ||
    (isAllBold(el) && !isAllBold(below)));

/** A table that is drawn as a CSS grid of cells, with no element for a row. Null if the grid is one of cards.
 * @param {Element} grid @param {import("./cells.js").CellWriter} write */
export function readCellGrid(grid, write) {
  const { display, gridTemplateColumns } = getComputedStyle(grid);
  const width = display.endsWith("grid") ? (gridTemplateColumns.match(/\dpx/g)?.length ?? 0) : 0;
  const cells = width > 1 ? [...grid.children].filter((cell) => cell.checkVisibility()) : [];
  if (width < 2 || cells.length < 2 * width || cells.length % width) return null;
  const rows = Array.from({ length: cells.length / width }, (_, i) => cells.slice(i * width, (i + 1) * width));
  const hasHeader = rows[0].every((cell, at) => !cell.textContent.trim() || isHeading(cell, rows[1][at]));
  const kinds = new Set(rows.slice(1).map((row) => row.map(templateOf).join()));
  const hasColumnKinds = kinds.size === 1 && rows.length > 2 && new Set(rows[1].map(templateOf)).size > 1;
  if (!(hasHeader && rows[0].some((cell) => cell.textContent.trim())) && !hasColumnKinds) return null;
  return {
    names: hasHeader ? rows[0].map((cell) => textInside(cell, plainText)) : [],
    rows: rows
      .slice(hasHeader ? 1 : 0)
      .map((row) => ({ el: row[0], cells: row.map((cell) => textInside(cell, write)) })),
  };
}

/** Whether the last item is no card, but a button or a word such as "Loading" that stays at the list's end.
 * @param {{parts: Part[]}[][]} items the fields of each */
function endsList(items) {
  const [last, others] = [items[items.length - 1], items.slice(0, -1)];
  const isButton = (/** @type {{parts: Part[]}[]} */ [field]) => field?.parts.some(({ role }) => role === "button");
  if (last.length !== 1 || !others.length) return false;
  return others.every((fields) => fields.length > 1) || (isButton(last) && !others.some(isButton));
}

/** @param {Element[]} cards @param {CardColumn[]} known the columns of earlier pages
 * @param {import("./cells.js").CellWriter} write */
export function readCards(cards, known, write) {
  const titles = cards.length > 1 && isHeading(cards[0], cards[1]) ? fieldsOf(cards[0]) : [];
  const items = cards.slice(titles.length ? 1 : 0).map((el) => ({ el, fields: fieldsOf(el) }));
  const footer = endsList(items.map(({ fields }) => fields)) ? items.splice(-1) : [];
  const columns = structuredClone(known);
  // The fullest card comes first, so that the columns are in reading order.
  placeFields(items.reduce((a, b) => (b.fields.length > a.fields.length ? b : a)).fields, columns);
  columns.forEach((column, at) => {
    const title = titles.length === columns.length ? titles[at] : titles.find(({ shape }) => shape === column.shape);
    if (title) column.name = plainText(title.parts);
  });
  const rows = items.map(({ el, fields }) => {
    const places = placeFields(fields, columns);
    return { el, cells: columns.map((_, at) => write(fields[places.indexOf(at)]?.parts ?? [])) };
  });
  return {
    columns,
    rows: rows.filter(({ cells }) => cells.some(Boolean)),
    footer: footer.map(({ el, fields }) => ({ el, cells: [write(fields[0].parts)] })),
  };
}
