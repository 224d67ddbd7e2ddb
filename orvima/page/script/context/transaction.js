// What a frame shows when an action is held. `gate/transaction.py` chooses the approval card's rows from it.
import { closest, nativeProp, is, pageRoot, parentOf, within } from "../dom.js";
import { checkedState, valueShown } from "../read/controls.js";
import { collapse, partsOf } from "../read/lines.js";
import { FIELD_ROLES, takesText } from "../read/roles.js";
import { walk } from "../read/walk.js";
import { isDialog } from "./around.js";
import { foldedLines } from "./folded.js";
import { controlsOf, fieldsAmong, formOf, isChanged } from "./form.js";
import { isCount, isHighlighted, isHighlightedTile, isOpenItem, wordsWithoutCounts } from "./marks.js";
import { maskCards } from "../read/secrets.js";
import { linksInDrafts, pictures, signsIn } from "./wordless.js";

/** @typedef {import("../read/lines.js").Line} Line */
/** @typedef {import("../read/lines.js").Part} Part */

const READ_CHARS = 30_000;
// A distance in lines, beyond all that is in sight.
const OUT_OF_SIGHT = 100_000;
const MOST_BLOCKS = 80;
const BLOCK_ELEMENTS = 300;
const NAMING_ROLE = /^(link|clickable|option|treeitem)$/;
const LIST_ROW = "tr,li,[role=row],[role=listitem],[role=option],[role=treeitem]";
const SELECTED = `[aria-selected=true]:not([role=tab]),:is(${LIST_ROW}):is([class~=selected],[class*=-selected])`;
const TICKED = "input[type=checkbox]:checked,[role=checkbox][aria-checked=true]";
const NAVIGATION =
  "nav,body>header,body>footer,[role=navigation],[role=banner],[role=contentinfo],[role=menu],[role=menubar]," +
  "[role=tablist],[role=toolbar]";
const PASSING = "[role=log],[role=tooltip],[class*=toast i],[class*=snackbar i]";
const NOTICE = "[role=status],[role=alert]";
const CHOSEN = "[aria-pressed=true],[aria-current]:not([aria-current=false]),.selected,.is-selected";
// A script draws these, so no form lists their values.
const DRAWN_FIELD = ":is([role=slider],[role=spinbutton],[role=combobox]):not(input,select,textarea,:read-write)";
const CHOSEN_KIND = /^(selected|ticked|highlighted)$/;
const UNRELATED_KIND = /^(surround|passing|notice|other row)$/;
const PRICED = /\p{Sc}|円|元|\b[A-Z]{3}\b/u;
const FILE_NAME = /\.[a-z]\w{1,3}$/i;
const ADDRESS = /^(?:[^<@]{0,80}<|mailto:)?([\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+)>?$/;
// The class `attached` only joins one box to another.
const ATTACHMENTS = "[class*=attach i]:not(.attached),[id*=attach i],[aria-label*=attach i]";

/** @param {Node} node @param {string} selector */
const inside = (node, selector) => closest(node, (el) => is(el, selector));

/** @param {Element} el */
const isSmallBlock = (el) => !Element.prototype.querySelectorAll.call(el, "*")[BLOCK_ELEMENTS];

/** The small blocks on either side of `el`, nearest first. @param {Element} el */
function blocksAround(el) {
  const blocks = [el];
  /** @param {Element | null} from @param {boolean} back @param {number} most */
  const gather = (from, back, most) => {
    const next = back ? "previousElementSibling" : "nextElementSibling";
    for (let at = from; at && most-- > 0 && blocks.length < MOST_BLOCKS; at = nativeProp(at, next)) {
      if (isSmallBlock(at)) blocks.push(at);
      else gather(nativeProp(at, back ? "lastElementChild" : "firstElementChild"), back, 5);
    }
  };
  for (let at = /** @type {Element | null} */ (el); at && at !== pageRoot(); at = parentOf(at)) {
    gather(nativeProp(at, "previousElementSibling"), true, 8);
    gather(nativeProp(at, "nextElementSibling"), false, 4);
  }
  return blocks;
}

/** All of an ordinary page. Of a huge one: its start, the blocks around the control, and the selected rows.
 * @param {Element | null} control */
function linesToRead(control) {
  const { lines, complete } = walk(pageRoot(), { limit: READ_CHARS });
  if (complete) return lines;
  const chosen = [...document.querySelectorAll(`${SELECTED},${TICKED}`)].slice(0, MOST_BLOCKS);
  const blocks = [...chosen.map((el) => inside(el, LIST_ROW) ?? el), ...(control ? blocksAround(control) : [])];
  const last = lines[lines.length - 1].owner;
  const follows = (/** @type {Node} */ a, /** @type {Node} */ b) =>
    b.compareDocumentPosition(a) & Node.DOCUMENT_POSITION_FOLLOWING;
  const unread = [...new Set(blocks)].filter((el) => follows(el, last)).sort((a, b) => (follows(a, b) ? 1 : -1));
  return [...lines, ...unread.flatMap((el) => walk(el, { limit: 2000 }).lines)];
}

/** "2 minutes ago" changes while the moment that it names does not, so the moment is read in its place.
 * @param {Part} part @returns {Element | null} */
function relativeTimeIn({ node, role, text }) {
  const el = inside(node, "[datetime]") ?? (role && node instanceof Element ? node.querySelector("[datetime]") : null);
  const isClockTime = el?.localName === "time" && /\d:\d\d/.test(text);
  return /^\d{4}-\d\d-\d\d[T ]\d/.test(el?.getAttribute("datetime") ?? "") && !isClockTime ? el : null;
}

/** A chip shows a person's name, and keeps the address that the mail goes to in an attribute. @param {Node} node */
function addressBehind(node) {
  const el = node instanceof Element ? node : parentOf(node);
  const boxes = [el, el && parentOf(el)].filter((each) => each?.textContent?.trim() === node.textContent?.trim());
  const values = boxes.flatMap((each) => (each instanceof HTMLFormElement ? [] : [...(each?.attributes ?? [])]));
  const address = values.map(({ value }) => ADDRESS.exec(value)?.[1]).find(Boolean);
  return address && !node.textContent?.includes(address) ? ` <${address}> ` : "";
}

/** A button named "Start date" shows the date. @param {Part} part */
function nameAndValue({ node, role, text }) {
  const shown = role === "button" && node instanceof HTMLElement ? collapse(node.innerText).slice(0, 200) : "";
  return shown.length > 1 && !text.includes(shown) ? `${text}: ${shown}` : text;
}

/** A line's own words, without its pictures, icons and fields.
 * @param {Line} line @param {(button: Node) => boolean} isWorthReading */
function lineWords(line, isWorthReading = () => false) {
  const said = new Set();
  const wordsIn = (/** @type {Part} */ part) => {
    const { node, role, text } = part;
    const time = relativeTimeIn(part);
    if (time && said.has(time)) return "";
    if (time) return said.add(time) && ` ${time.getAttribute("datetime")?.slice(0, 16).replace("T", " ")} `;
    const names =
      role && (NAMING_ROLE.test(role) || (role === "button" && isWorthReading(node))) && node.textContent?.trim();
    if (role && !names) return "";
    return (role ? ` ${nameAndValue(part)} ` : text) + (text.trim() && addressBehind(node));
  };
  const cells = line.cells.map((cell) => collapse(cell.map(wordsIn).join("")));
  return maskCards(cells.filter(Boolean).join(" | ")).toWellFormed();
}

/** A chosen photo has no words but its name. @param {Line} line */
function pictureNames(line) {
  const names = partsOf(line).flatMap(({ role, text }) => (/^(img|image|option)$/.test(role ?? "") ? text : []));
  return maskCards(collapse(names.join(" "))).toWellFormed();
}

/** A button may show a value, as a recipient's chip or a drop-down does. Those of a row, or next to the control, act.
 * @param {Line} line @param {string} kind @param {Element | null} control @param {boolean} holdsControl */
function wordsWithButtons(line, kind, control, holdsControl) {
  const own = lineWords(line);
  if (kind === "passing") return own;
  if (!own && CHOSEN_KIND.test(kind) && pictureNames(line)) return pictureNames(line);
  const onlyActs = kind.endsWith("row") ? Boolean(own) : holdsControl && !own;
  const showsValue = (/** @type {Node} */ node) => node instanceof Element && is(node, "[aria-haspopup]");
  const isControl = (/** @type {Node} */ node) => control !== null && control !== pageRoot() && within(node, control);
  return lineWords(line, (node) => !isControl(node) && (!onlyActs || showsValue(node)));
}

/** What a line shows apart from its words: a button that is chosen, as a seat is, or the picture of a file.
 * @param {Line} line @param {string} kind @returns {{text: string, kind: string}[]} */
function thingsIn(line, kind) {
  if (kind === "passing") return [];
  if (kind === "surround") return placesIn(line);
  return partsOf(line).flatMap(({ node, role, text }) => {
    // Tiles that stand side by side share a line.
    const tile = role ? null : parentOf(node);
    if (tile && tile !== line.owner && text.trim() && isHighlightedTile(tile))
      return [{ text: maskCards(collapse(text)).toWellFormed(), kind: "highlighted" }];
    if (!role || !(node instanceof Element)) return [];
    const value = is(node, DRAWN_FIELD) ? valueShown(node).replace(/^= /, "") : "";
    if (value) return [{ text: maskCards(`${text} ${value}`.trim()).toWellFormed(), kind: "chosen" }];
    if (!text) return [];
    if (node.localName === "img")
      return FILE_NAME.test(text) ? [{ text: text.toWellFormed(), kind: "attachment" }] : [];
    return role !== "link" && is(node, CHOSEN) ? [{ text: maskCards(text).toWellFormed(), kind: "chosen" }] : [];
  });
}

/** The open items of a menu, which say where the action lands. @param {Line} line */
const placesIn = (line) =>
  partsOf(line)
    .filter(({ node, role }) => role && isOpenItem(node))
    .map(({ node }) => ({ text: maskCards(wordsWithoutCounts(node)).toWellFormed(), kind: "place" }));

/** The words of a menu, a header or a toolbar. Its buttons come and go with the pointer, so only drop-downs count.
 * @param {Line} line */
function surroundWords(line) {
  const wordsIn = (/** @type {Part} */ part) => {
    const { node, role, text } = part;
    const isBadge = isCount(text) && inside(node, "nav,[role=navigation],[role=tablist]");
    if (!role) return relativeTimeIn(part) || isBadge ? "" : text;
    const names = role === "link" || (node instanceof Element && is(node, "[aria-haspopup]"));
    return names ? ` ${wordsWithoutCounts(node)} ` : "";
  };
  // An amount is bound wherever it stands, however its digits are marked up.
  const whole = lineWords(line);
  return PRICED.test(whole) ? whole : maskCards(collapse(partsOf(line).map(wordsIn).join(""))).toWellFormed();
}

/** @param {Element} row */
const isTicked = (row) => isSmallBlock(row) && row.querySelector(TICKED) !== null;

/** Whether a line is in the chosen one of several tiles. @param {Line} line */
function isInChosenTile({ owner }) {
  const boxes = [owner, parentOf(owner), parentOf(parentOf(owner) ?? owner)];
  return boxes.some((el) => el && (is(el, SELECTED) || isHighlightedTile(el)) && isSmallBlock(el));
}

/** What part a line plays in the page. @param {Line} line @param {Element | null} control */
function kindOfLine(line, control) {
  const start = partsOf(line)[0].node;
  const [row, dialog] = [inside(start, LIST_ROW), closest(start, isDialog)];
  const ownRow = control && inside(control, LIST_ROW);
  if (dialog && within(control, dialog)) return "dialog";
  if (inside(start, PASSING)) return "passing";
  if (inside(start, NAVIGATION)) return inside(start, "header h1,[role=banner] h1") ? "place" : "surround";
  if (inside(start, NOTICE)) return "notice";
  if (line.kind === "heading") return "heading";
  if (row && inside(row, SELECTED)) return "selected";
  if (row && isTicked(row)) return "ticked";
  if (row ? isHighlighted(row) : isInChosenTile(line)) return "highlighted";
  if (inside(start, "address")) return "address";
  if (inside(start, ATTACHMENTS) && row) return "attachment";
  if (!row) return "text";
  return row === ownRow ? "own row" : ownRow && parentOf(row) === parentOf(ownRow) ? "other row" : "row";
}

/** The fields that show, the changed ones that do not, and the rest of each form that has been filled in.
 * @param {Line[]} lines */
function fieldsToRead(lines) {
  const isField = (/** @type {Part} */ { node, role }) =>
    role && node instanceof Element && (FIELD_ROLES.has(role) || checkedState(node) !== null);
  const shown = lines.flatMap(partsOf).flatMap((part) => (isField(part) ? [/** @type {Element} */ (part.node)] : []));
  const all = [...document.querySelectorAll("input:not([type=hidden]),textarea,select,[contenteditable]")];
  const changed = all.slice(0, 5000).filter(isChanged);
  const forms = new Set([...changed, ...shown.filter(takesText)].flatMap((el) => formOf(el) ?? []));
  const hidden = [...forms].slice(0, 5).flatMap(controlsOf).filter(takesText);
  const editable = is(pageRoot(), ":read-write") ? [pageRoot()] : [];
  // A ticked box in a row is shown as that row.
  const isRowMark = (/** @type {Element} */ el) => is(el, TICKED) && inside(el, "tr,[role=row]") !== null;
  return fieldsAmong([...shown, ...changed, ...hidden, ...editable].filter((el) => !isRowMark(el)));
}

/** @param {Line[]} lines @param {string[]} kinds @param {Element | null} control */
function wordlessIn(lines, kinds, control) {
  // A row's buttons come and go with the pointer.
  const signs = lines.flatMap((line, i) =>
    UNRELATED_KIND.test(kinds[i]) ? [] : signsIn(line, !kinds[i].endsWith("row"), control),
  );
  // Any other frame may be an advertisement, which changes too seldom to be seen moving.
  const seen = control || self === top ? pictures((el) => is(el, `${NAVIGATION},${PASSING}`)) : [];
  const as = (/** @type {string} */ kind) => (/** @type {string} */ text) => ({ text, kind, distance: OUT_OF_SIGHT });
  return [...signs.map(as("sign")), ...seen.map(as("picture")), ...linksInDrafts().map(as("link"))];
}

/** @param {Location} place */
const routeOf = ({ pathname, search, hash }) => `${pathname}${search}${hash.includes("/") ? hash : ""}`.slice(0, 2000);

/** It scrolls the control into view, as using it would, so that the card's picture shows it.
 * @param {Element | null} control null in a frame that does not hold the control
 * @param {boolean} used whether the control has had its input, after which the page is left where it is */
export function readTransaction(control, used = false) {
  if (control && !used && control !== pageRoot()) control.scrollIntoView({ block: "nearest", behavior: "instant" });
  const lines = linesToRead(control);
  const holdsControl = (/** @type {Line} */ line) =>
    control !== null && partsOf(line).some(({ node }) => within(node, control) || node.contains(control));
  const at = lines.findLastIndex((line) => !line.opens && holdsControl(line));
  // A page may take a row away before its request has left. The rows that remain are not what the request is about.
  const isGone = used && !control?.checkVisibility();
  const read = lines.map((line, i) => {
    const found = kindOfLine(line, control);
    const kind = isGone && found === "row" ? "other row" : found;
    const words = () => (kind === "surround" ? surroundWords(line) : wordsWithButtons(line, kind, control, i === at));
    return {
      text: line.opens ? "" : words(),
      kind,
      distance: at < 0 ? 10 + i : Math.abs(i - at),
      is_title: line.kind === "heading" || partsOf(line).some(({ role }) => role === "link"),
    };
  });
  // The label of a row's box often repeats the row's name.
  const rowOf = (/** @type {number} */ i) => inside(partsOf(lines[i])[0].node, LIST_ROW);
  const repeats = (/** @type {number} */ i) =>
    read[i].text === read[i - 1]?.text && rowOf(i) && rowOf(i) === rowOf(i - 1);
  const things = lines
    .flatMap((line, i) =>
      thingsIn(line, read[i].kind)
        .filter(({ text }) => !(read[i].kind === "selected" && text === read[i].text))
        .map((thing) => ({ ...read[i], ...thing })),
    )
    // A menu may mark the open item twice.
    .filter(({ kind, text }, i, all) => kind !== "place" || all[i - 1]?.kind !== kind || all[i - 1].text !== text);
  // They come first, so that a total in plain sight outranks a folded one.
  const folded = foldedLines((el) => is(el, NAVIGATION)).map((text) => ({
    text,
    kind: "folded",
    distance: OUT_OF_SIGHT,
  }));
  // An app may show the same page for another record, which only its address names.
  const address = { text: routeOf(location), kind: "route", distance: 0 };
  const kinds = read.map(({ kind }) => kind);
  const unseen = [...wordlessIn(lines, kinds, control), ...(control ? [address] : [])];
  const box = control && !isGone ? control.getBoundingClientRect().toJSON() : null;
  return {
    lines: [...folded, ...read.filter(({ text }, i) => text && !repeats(i)), ...things, ...unseen],
    ...fieldsToRead(lines),
    box,
    window: [innerWidth, innerHeight],
  };
}
