// An element's identity: its role, its name, its row and its section of the page.
import { childrenOf, closest, is, parentOf, tidy } from "../dom.js";
import { isCodeEditor } from "../read/editor_text.js";
import { focusedField } from "../read/editors.js";
import { labelsOf } from "../read/names.js";
import { CONTROL_SELECTOR, FIELD_ROLES, takesText } from "../read/roles.js";
import { isCode, isSecret, maskValue } from "../read/secrets.js";
import { changesByItself } from "../watch/causes.js";

/** @typedef {{node: Node, text: string}} Word */
/** `fixed` holds the attributes that must never change; `scope` is the title of the enclosing dialog or section.
 * @typedef {{role: string, name: string, fixed: string, scope: string, section: Element | null, path: string,
 *   row: Element | null, alone: boolean, words: Word[], key: string}} Identity */
/** A cache for one pass. @typedef {{words: Map<Element, Word[]>, titles: Map<Element, string>, screen: string}} Memo */

export const ROW_SELECTOR = "tr,li,article,[role=row],[role=listitem],[role=article]";
const SECTION_SELECTOR = "dialog,[role=dialog],[role=alertdialog],fieldset,section,form,table";
const DIALOG_SELECTOR = "dialog,[role=dialog],[role=alertdialog]";
const BUSY_SELECTOR = "[role=progressbar],[class*=spinner],[class*=loader]";
const ID_ATTRIBUTE = /^(data-(\w+-)?(id|key|sku)|row-id)$/;
/** With more words than this it is a layout, not a row. */
const MOST_WORDS = 60;
/** Parents that once had similar rows, so that a last row still counts as one. @type {WeakMap<Element, string>} */
const listParents = new WeakMap();

/** @returns {Memo} */
export function newMemo() {
  const heading = document.querySelector("h1");
  return {
    words: new Map(),
    titles: new Map(),
    screen: heading ? `${location.pathname}\n${tidy(heading.textContent)}` : "",
  };
}

/** @param {Element} el @param {Word[]} words */
function gatherWords(el, words) {
  if (/^(script|style|select|template)$/.test(el.localName) || isCodeEditor(el)) return words;
  if (el instanceof HTMLImageElement)
    words.push({ node: el, text: el.alt || (el.getAttribute("src") ?? "").slice(-60) });
  else if (el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement) {
    if (takesText(el) && !isSecret(el) && !isCode(el) && el.checkVisibility())
      words.push({ node: el, text: maskValue(el, el.value.slice(0, 2000)).slice(0, 80) });
  } else if (el instanceof HTMLElement && el.isContentEditable && is(el, "[role=textbox]")) {
    // One word, as an input is, so that typing in it is known for the action's own change.
    words.push({ node: el, text: isSecret(el) ? "" : tidy(el.textContent.slice(0, 2000)).slice(0, 80) });
  } else {
    for (const node of childrenOf(el)) {
      if (words.length > MOST_WORDS) break;
      if (node instanceof Element) gatherWords(node, words);
      else if (node instanceof Text && node.data.trim()) words.push({ node, text: node.data.trim().slice(0, 200) });
    }
  }
  return words;
}

/** @param {Element} el @param {Memo} memo */
function wordsIn(el, memo) {
  if (!memo.words.has(el)) memo.words.set(el, gatherWords(el, []));
  return memo.words.get(el) ?? [];
}

/** @param {Element} box */
function likeSiblings(box) {
  const [before, after] = [box.previousElementSibling, box.nextElementSibling];
  const near = [before, after, before?.previousElementSibling, after?.nextElementSibling];
  return near.flatMap((other) => (other?.localName === box.localName ? [other] : []));
}

/** @param {Element} box */
const idsOf = (box) => box.getAttributeNames().filter((name) => ID_ATTRIBUTE.test(name) && name !== "data-test-id");

/** @param {Element} el @param {Element} box */
function depthIn(el, box) {
  let depth = 0;
  closest(el, (at) => at === box || void depth++);
  return depth;
}

/** A plain box is a row when its neighbours hold a control like `el`. @param {Element} box @param {Element} el */
function isRepeated(box, el) {
  const parent = parentOf(box);
  if (!parent) return false;
  const shape = `${box.localName}.${box.classList[0]}`;
  if (
    listParents.get(parent) === shape ||
    idsOf(box).length ||
    /(card|item)\b(?!-)/i.test(box.getAttribute("class") ?? "")
  )
    return true;
  if (is(el, "input,select,textarea") && labelsOf(el).length) return false;
  const twin = (/** @type {Element} */ other) =>
    other.textContent === el.textContent && other.getAttribute("aria-label") === el.getAttribute("aria-label");
  const hasWords = Boolean(el.textContent.trim() || el.getAttribute("aria-label"));
  // The panes of an app may each have an icon, or an "Options". In rows these are also built alike.
  const isBuiltAlike = (/** @type {Element} */ other, /** @type {Element} */ control) => {
    const sameKind = other.classList[0] === box.classList[0];
    const sameDepth = depthIn(control, other) === depthIn(el, box);
    if (hasWords && sameKind) return true;
    const isAlike = sameDepth && (hasWords || sameKind || control.classList[0] === el.classList[0]);
    return isAlike && box.clientHeight < 0.8 * innerHeight;
  };
  const holdsTwin = (/** @type {Element} */ other) =>
    [...(other.shadowRoot ?? other).querySelectorAll(CSS.escape(el.localName))]
      .slice(0, 12)
      .some((control) => twin(control) && isBuiltAlike(other, control));
  if (!likeSiblings(box).some(holdsTwin)) return false;
  listParents.set(parent, shape);
  return true;
}

/** @param {Element} el @param {Memo} memo @returns {{row: Element | null, words: Word[]}} */
export function rowAround(el, memo) {
  const own = new Set(wordsIn(el, memo).map((word) => word.node));
  let box = parentOf(el);
  for (let depth = 0; box && box !== document.body && depth < 10; depth++, box = parentOf(box)) {
    const all = wordsIn(box, memo);
    if (all.length > MOST_WORDS && !is(box, "tr,[role=row]")) break;
    const words = all.filter((word) => !own.has(word.node));
    const telling = (/** @type {Word} */ { node, text }) =>
      /\p{L}|\d{3}/u.test(text) && !node.parentElement?.closest("button,[role=button]");
    if (is(box, "tr,[role=row]") || (is(box, ROW_SELECTOR) && words.length)) return { row: box, words };
    if (!is(box, "td,th") && words.some(telling) && isRepeated(box, el)) return { row: box, words };
  }
  return { row: null, words: [] };
}

/** @param {Element} section @param {Memo} memo */
function titleOf(section, memo) {
  if (!memo.titles.has(section)) {
    const title = section.querySelector(":scope > :is(h1,h2,h3,h4,legend,caption), :scope > header > :is(h1,h2,h3,h4)");
    // A dialog that is used again differs only in what it says.
    const said = is(section, DIALOG_SELECTOR)
      ? wordsIn(section, memo).filter(
          ({ node }) => node instanceof Text && !node.parentElement?.closest(`${CONTROL_SELECTOR},${BUSY_SELECTOR}`),
        )
      : [];
    const lead = said.slice(0, 3).map((word) => word.text);
    const text = `${title?.textContent ?? ""} ${lead.join(" ")}`;
    memo.titles.set(section, tidy(text.replace(/\(\d+\)/g, "")).slice(0, 300));
  }
  return memo.titles.get(section) ?? "";
}

/** @param {string} text */
export const isDayNumber = (text) => /^\d\d?$/.test(text);

/** The month around a calendar day, whose number alone is ambiguous. @param {Element} el @param {Memo} memo */
function monthAround(el, memo) {
  let month = "";
  let box = parentOf(el);
  for (let depth = 0; box && box !== document.body && depth < 7; depth++, box = parentOf(box)) {
    const words = wordsIn(box, memo);
    if (words.length > MOST_WORDS) break;
    const others = words.filter(
      ({ node, text }) => !isDayNumber(text) && (node instanceof Text || /^\d{4}$/.test(text)),
    );
    if (words.length - others.length < 28) continue;
    month = [
      ...others.map((word) => word.text),
      ...[...box.querySelectorAll("select")].map((list) => list.value),
    ].join();
    if (/\d{4}/.test(month)) break;
  }
  return month;
}

/** @param {Element} el @param {string} role @param {string} name @param {Memo} memo @returns {Identity} */
export function identityOf(el, role, name, memo) {
  const href = role === "link" ? (el.getAttribute("href") ?? "") : "";
  // A link that names its destination is the same link wherever it stands.
  const placed = !href || /^(#!?$|javascript:)/.test(href);
  const { row, words } = placed ? rowAround(el, memo) : { row: null, words: [] };
  const section = placed
    ? (closest(el, (at) => is(at, DIALOG_SELECTOR)) ?? closest(el, (at) => is(at, SECTION_SELECTOR)))
    : null;
  const ids = [el, row].flatMap((box) => (box ? idsOf(box).map((id) => box.getAttribute(id)) : []));
  const choice = is(el, "[type=radio],[type=checkbox],button") ? el.getAttribute("value") : "";
  const month = isDayNumber(name) ? monthAround(el, memo) : "";
  const fixed = [href, el.getAttribute("name"), choice, month, ...ids].join("\n");
  const scope = section ? titleOf(section, memo) : "";
  const path = placed && !closest(el, (at) => is(at, "nav,header")) ? memo.screen : "";
  const key = [role, name, fixed, scope, ...words.map((word) => word.text)].join("\0");
  return { role, name, fixed, scope, section, path, row, alone: !row || !likeSiblings(row).length, words, key };
}

/** False if both the path and the heading changed: the app then shows other content, even in the same nodes.
 * @param {Identity} a @param {Identity} b */
export function sameScreen(a, b) {
  const [one, two] = [a.path.split("\n"), b.path.split("\n")];
  return !a.path || !b.path || one[0] === two[0] || one[1] === two[1];
}

/** @param {Identity} identity @param {Memo} memo */
export const sameScope = ({ section, scope, path }, memo) =>
  (!section || titleOf(section, memo) === scope) && (!path || path === memo.screen);

/** @param {string} text */
const withoutFigures = (text) => text.replace(/[\d.,:+-]+/g, "#");

const TIME_LEFT =
  /\d+(:\d\d)+|\d+\s*((s|se[ckg]s?|se[ckg][ou]nd\p{L}*|с|сек(унд.?)?)(?!\p{L})|秒|सेकंड)|(?<=\bin )\d{1,3}\b(?![.,]\d|\s*[\p{L}%])/giu;

/** Whether the text is a countdown that ticked. At its first tick, `changesByItself` is still false.
 * @param {string} old @param {string} now */
function countedDown(old, now) {
  const left = (/** @type {string} */ text) => Number(text.match(TIME_LEFT)?.join("").replace(/\D/g, ""));
  return left(now) < left(old) && old.replace(TIME_LEFT, "") === now.replace(TIME_LEFT, "");
}

/** @param {Word[]} some @param {Word[]} all */
function isSubsequence(some, all) {
  let next = 0;
  for (const word of all) if (word.text === some[next]?.text) next++;
  return next === some.length;
}

/** Whether the row still starts with enough words to tell it from every other row.
 * @param {Identity} old @param {Identity} now @param {Identity[]} everyone */
function keepsUniquePrefix(old, now, everyone) {
  let rivals = everyone.filter(({ row }) => row && row !== old.row && row !== now.row);
  let lettered = false;
  for (const [i, { text }] of old.words.entries()) {
    if (now.words[i]?.text !== text) return false;
    rivals = rivals.filter((rival) => rival.words[i]?.text === text);
    lettered ||= /\p{L}|\d{3}/u.test(text);
    if (lettered && !rivals.length) return true;
  }
  return false;
}

const AGE = /^((\d+|an?) ?\p{L}+\.? ago|(just )?now)$/iu;

/** Whether only an age such as "5 min ago" differs, in the row of an element that its name tells from all others.
 * @param {Identity} old @param {Identity} now @param {Identity[]} everyone */
const hasOnlyAged = (old, now, everyone) =>
  old.name === now.name &&
  !now.alone &&
  old.words.length === now.words.length &&
  old.words.every(({ text }, i) => text === now.words[i].text || (AGE.test(text) && AGE.test(now.words[i].text))) &&
  !everyone.some(({ name, row }) => name === old.name && row && row !== old.row && row !== now.row);

/** Whether `now` is the same element as `old`, although they differ. An action's changes to its own control or
 * row, and numbers that change by themselves, keep the identity.
 * @param {Identity} old @param {Identity} now @param {Element} el
 * @param {{node: Element, identity: Identity} | null} acted @param {Identity[]} everyone */
export function hasBecome(old, now, el, acted, everyone) {
  const own = acted?.identity === old;
  if (old.role !== now.role || !sameScreen(old, now)) return false;
  const sameRow = Boolean(old.row) === Boolean(now.row);
  if (sameRow && old.fixed !== now.fixed) return false;
  // The field being typed in keeps its identity, even if its row echoes the text.
  if (own && el === acted?.node && takesText(el) && el === focusedField()) return true;
  if (!sameRow) return false;
  if (old.name !== now.name && !own && !countedDown(old.name, now.name)) {
    const counts =
      withoutFigures(old.name) === withoutFigures(now.name) && (changesByItself(el) || old.role === "link");
    const relabelled = FIELD_ROLES.has(old.role) && (now.name.startsWith(old.name) || old.name.startsWith(now.name));
    if (!counts && !relabelled) return false;
  }
  if (old.scope !== now.scope && !countedDown(old.scope, now.scope)) {
    const ticks = withoutFigures(old.scope) === withoutFigures(now.scope) && (now.section?.querySelectorAll("*") ?? []);
    if (acted?.identity.section !== old.section && !(ticks && [...ticks].some(changesByItself))) return false;
  }
  const others = (/** @type {Word[]} */ words) => words.filter((word) => word.node !== acted?.node);
  const [before, after] = [others(old.words), others(now.words)];
  if (before.length === after.length && isSubsequence(before, after)) return true;
  if (hasOnlyAged(old, now, everyone)) return true;
  const inRow = acted?.identity.row === old.row;
  if (inRow && old.alone && now.alone) return true;
  if (!keepsUniquePrefix(old, now, everyone)) return false;
  const ticking = (/** @type {Word} */ word, /** @type {number} */ i) =>
    word.text === before[i].text ||
    countedDown(before[i].text, word.text) ||
    (withoutFigures(word.text) === withoutFigures(before[i].text) && changesByItself(word.node));
  return (
    inRow ||
    isSubsequence(before, after) ||
    isSubsequence(after, before) ||
    (before.length === after.length && after.every(ticking))
  );
}
