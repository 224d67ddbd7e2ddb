// The elements that may go by a name, with all that tells them apart. The driver chooses among them.
import { closest, elementAt, is, parentOf, queryAll, tidy, within } from "../dom.js";
import { hoverTargetFor } from "../act/aim.js";
import { hrefOf } from "../context/element.js";
import { controlsOf, defaultButton, formOf, submits, wasEdited } from "../context/form.js";
import { ROW_SELECTOR, newMemo, rowAround } from "../refs/identity.js";
import { describe, knownRef, refFor } from "../refs/refs.js";
import { labelOf, look, show, takesRef } from "../watch/view.js";
import { focusedField } from "./editors.js";
import { hasContent, partsOf, wordsOf } from "./lines.js";
import { labelsOf, nameOf, nearbyLabel } from "./names.js";
import { declaredModal } from "./outline.js";
import { hasPossibleHosts } from "./probe.js";
import { CONTROL_SELECTOR, FIELD_ROLES, isControl, roleOf, takesText } from "./roles.js";
import { maskSecrets } from "./secrets.js";
import { isSeen } from "./visibility.js";
import { wordsShown } from "./walk.js";

/** @typedef {import("./lines.js").Line} Line */
/** @typedef {import("./lines.js").Part} Part */
/** @typedef {{part: Part, kind: "control" | "box" | "text", line?: Line, headings: Line[], aliases?: string[]}} Namesake */

const NAMED_BOXES = "table,fieldset,form,section,dialog,nav,[aria-label],[aria-labelledby]";
/** Roles that the driver takes for one another. */
const ROLE_TWINS = /^(textbox searchbox|searchbox textbox|button clickable|clickable button)$/;
const MENUS = "[role=menu],[class*=menu],[class*=dropdown],[popover],dialog,[role=dialog]";
const MOST_NAMESAKES = 300;
const MOST_SIMILAR = 10;

/** The driver compares words exactly. Here it is enough to miss none. @param {string} text */
const bareLetters = (text) =>
  text
    .normalize("NFKD")
    .toUpperCase()
    .replace(/[^\p{L}\p{N}]+/gu, "");

/** What else a person would call a control: its placeholder, its words, or its name without a count beside it.
 * @param {Part} part */
function aliasesOf({ node, role = "", text, unnamed }) {
  const el = /** @type {Element} */ (node);
  // A list with no label of its own goes by the words on it.
  if (role === "combobox" && unnamed && el instanceof HTMLElement && !takesText(el))
    return [el instanceof HTMLSelectElement ? maskSecrets(tidy(el.selectedOptions[0]?.label), el) : wordsShown(el)];
  if (FIELD_ROLES.has(role))
    return [maskSecrets(tidy(el.getAttribute("placeholder")), el), labelsOf(el).length ? "" : nearbyLabel(el)];
  const count = (role === "link" || role === "tab") && / (\d+)$/.exec(text);
  const isBadge = count && [...el.querySelectorAll("*")].some((each) => each.textContent.trim() === count[1]);
  const isRelabelled = el instanceof HTMLElement && is(el, "[aria-label],[aria-labelledby]") && el.textContent.trim();
  return [isBadge ? text.slice(0, count.index) : "", isRelabelled ? wordsShown(el) : ""];
}

/** A field that a script has put in another's place has no name, and that one's label is the line above it.
 * @param {Part} part @param {Line | undefined} above */
function labelAbove({ role = "", text }, above) {
  const parts = above && !text && FIELD_ROLES.has(role) ? partsOf(above).filter(hasContent) : [];
  return parts.every((part) => !part.role && closest(part.node, (el) => is(el, "label"))) ? wordsOf(parts) : "";
}

/** @param {Line} line */
const headingElement = (line) => line.owner.closest("h1,h2,h3,h4,h5,h6,[role=heading]") ?? line.owner;

/** @param {Line} line */
const headingRank = (line) => Number(headingElement(line).ariaLevel ?? headingElement(line).localName[1]) || 2;

/** What a heading is the title of. A box that holds little else only wraps it, unless it is one of several alike.
 * @param {Line} line */
function headedSection(line) {
  let box = parentOf(headingElement(line));
  const wraps = (/** @type {Element} */ el) =>
    !is(el, `${ROW_SELECTOR},section,form,fieldset,dialog,[role=dialog]`) &&
    [...el.children].every((child) => child.contains(headingElement(line)) || !is(child, "div,p,ul,ol,table,form")) &&
    tidy(el.textContent).length <= line.text.length + 40 &&
    ![el.previousElementSibling, el.nextElementSibling].some(
      (other) => other?.localName === el.localName && other.className === el.className,
    );
  while (box && box !== document.body && wraps(box)) box = parentOf(box);
  return box;
}

/** @param {Element} box */
const boxName = (box) =>
  nameOf(box, roleOf(box)) || maskSecrets(tidy(box.querySelector(":scope > :is(caption,legend)")?.textContent), box);

/** The titles of all that an element stands in. @param {Element} el @param {Line[]} headings */
function titlesAround(el, headings) {
  const titles = headings.filter((line) => within(el, headedSection(line) ?? el)).map((line) => wordsOf(partsOf(line)));
  closest(parentOf(el), (box) => void (is(box, NAMED_BOXES) && titles.push(boxName(box))));
  return titles.filter(Boolean);
}

/** Whether a modal keeps the pointer from it. @param {Element} el @param {Element | null} modal */
function isBehindModal(el, modal) {
  if (modal && !within(el, modal)) return true;
  const { left, top, width, height } = el.getBoundingClientRect();
  const inside = (/** @type {number} */ at, /** @type {number} */ most) => Math.max(1, Math.min(at, most - 20));
  const [x, y] = [inside(left + width / 2, innerWidth), inside(top + height / 2, innerHeight)];
  // The dialog itself may lie over its backdrop there.
  for (const hit of [elementAt(x, y), ...document.elementsFromPoint(x, y)]) {
    const layer = closest(hit, (at) => getComputedStyle(at).position === "fixed");
    if (!layer || within(el, layer)) return false;
    const covers = layer.getBoundingClientRect();
    if (covers.width > innerWidth - 20 && covers.height > innerHeight - 20) return true;
  }
  return false;
}

/** Links that lead to one other page are one link, unless a script may tell them apart. @param {Element} el */
function sharedDestination(el) {
  const href = hrefOf(el);
  const scripted = el.getAttributeNames().some((name) => /^(on|hx-|data-)/.test(name));
  return scripted || href.split("#")[0] === location.href.split("#")[0] ? "" : href;
}

/** What tells it from its namesakes while a form is being filled in.
 * @param {Element} el @param {Element | null} row
 * @param {Map<HTMLFormElement, string[]>} buttons the names of each form's buttons, once read */
function placeInForm(el, row, buttons) {
  const [form, field] = [formOf(el), focusedField()];
  const isCurrent = form && field && wasEdited(field) && formOf(field) === form;
  let levels = 0;
  if (isCurrent) closest(field, (box) => (levels++, within(el, box)));
  if (form && !buttons.has(form)) {
    const shown = controlsOf(form).filter(submits).slice(0, 10).filter(isSeen);
    buttons.set(
      form,
      shown.map((button) => describe(button).text),
    );
  }
  return {
    // How far up from the field that was just edited the two have a box in common, or 0 in another form.
    levels,
    edited: wasEdited(el),
    sendsOwnRow: Boolean(isCurrent && row && within(form, row) && defaultButton(form) === el),
    buttons: (form && buttons.get(form)) ?? [],
  };
}

/** @param {(text: string) => boolean} holds @param {boolean} boxes whether tables, forms and the like count
 * @param {boolean} withText whether plain text counts @returns {Generator<Namesake>} */
function* namesakes(holds, boxes, withText) {
  /** @type {Line[]} */
  let headings = [];
  const texts = new Set();
  const { lines } = look();
  for (const [at, line] of lines.entries()) {
    if (line.kind === "heading") headings = [...headings.filter((each) => headingRank(each) < headingRank(line)), line];
    for (const part of partsOf(line).filter(takesRef)) {
      const aliases = [...aliasesOf(part), labelAbove(part, lines[at - 1])].filter(Boolean);
      if ([part.text, ...aliases].some(holds)) yield { part, kind: "control", line, headings, aliases };
    }
    for (const cell of line.opens || !withText ? [] : line.cells) {
      const words = cell.filter((part) => !takesRef(part) && hasContent(part));
      if (!words.length || !holds(wordsOf(words))) continue;
      const elements = words.map(({ node }) => (node instanceof Element ? node : parentOf(node)));
      const whole = closest(elements[0], (at) => elements.every((el) => within(el, at)));
      for (const el of [...elements, whole]) {
        // A press on an element that holds a control could land on that control.
        if (!el || texts.has(el) || isControl(el) || (!boxes && el.querySelector(CONTROL_SELECTOR))) continue;
        texts.add(el);
        yield { part: describe(el), kind: "text", line, headings };
      }
    }
  }
  for (const box of boxes ? queryAll(NAMED_BOXES) : []) {
    const text = isControl(box) ? "" : boxName(box);
    if (text && holds(text) && isSeen(box))
      yield { part: { node: box, role: describe(box).role, text }, kind: "box", headings: [] };
  }
}

/** The controls with these letters that a row shows only under the pointer. Those of a closed menu need a click.
 * @param {string} wanted @returns {Namesake[]} */
function shownOnHover(wanted) {
  const controls = [...document.querySelectorAll(`:is(${ROW_SELECTOR}) :is(a[href],button,[role=button])`)];
  return controls.flatMap((el) => {
    const words = tidy(el.textContent.slice(0, 200));
    if (![words, el.ariaLabel ?? "", el.getAttribute("title") ?? ""].some((each) => bareLetters(each) === wanted))
      return [];
    const [holder, row] = [hoverTargetFor(el), el.closest(ROW_SELECTOR)];
    if (!holder || !row?.contains(holder) || row.contains(el.closest(MENUS))) return [];
    return [{ part: describe(el), kind: "control", headings: [], aliases: [maskSecrets(words, el)] }];
  });
}

/** A row knows a picture with no description by its address. @param {import("../refs/identity.js").Word} word */
const isReadable = ({ node }) => !(node instanceof HTMLImageElement) || Boolean(node.alt);

/** An element's line, or for plain text the element alone, with its ref. @param {Namesake} namesake */
function namesakeListing({ part, kind, line, headings }) {
  const el = /** @type {Element} */ (part.node);
  const alone = !line || kind !== "control" || line.text.length > 300;
  const row = (line ? line.cells.length === 1 : kind === "control")
    ? rowAround(el, newMemo())
        .words.filter(isReadable)
        .map((word) => word.text)
    : [];
  const place = maskSecrets(tidy(row.slice(0, 4).join(" ")), el) || titlesAround(el, headings).at(-1);
  return { line: alone ? labelOf(el) : show(line), place: place?.slice(0, 80) ?? "" };
}

/** It leaves the record of what the model was last shown as it is.
 * @param {string} name @param {string} role @param {string} near @param {boolean} boxes
 * @param {boolean} mayHover whether the element is for a pointer that can first go to its row */
export function findByName(name, role, near, boxes, mayHover) {
  const [wanted, beside, modal, memo] = [bareLetters(name), bareLetters(near), declaredModal(), newMemo()];
  const holds = (/** @type {string} */ text) =>
    wanted ? bareLetters(text).includes(wanted) : text.includes(name.trim());
  // Among thousands of rows, those of Part 10 and Part 100 must not crowd out that of Part 1.
  const besidePattern = new RegExp(/\d$/.test(beside) ? `${beside}(?!\\d)` : beside);
  const isBeside = (/** @type {string} */ text) =>
    besidePattern.test(bareLetters(text)) || text.toLowerCase().includes(`${near.toLowerCase()} `);
  const candidates = [];
  const buttons = new Map();
  /** @type {Namesake[]} */
  const similar = [];
  let more = 0;
  const shown = [...namesakes(holds, boxes, Boolean(name) || boxes)];
  const hidden = mayHover && wanted && (near || !shown.length) ? shownOnHover(wanted) : [];
  // With no row named, one of these could be taken for a control that is about to be drawn.
  if (!near) similar.push(...hidden.slice(0, MOST_SIMILAR));
  for (const namesake of near ? [...shown, ...hidden] : shown) {
    const { part, kind, line, headings, aliases = [] } = namesake;
    const el = /** @type {Element} */ (part.node);
    if (!name && part.role !== role && !ROLE_TWINS.test(`${role} ${part.role}`)) continue;
    const isClose =
      !name ||
      FIELD_ROLES.has(part.role ?? "") ||
      (/^(checkbox|radio|switch)$/.test(role) && part.role === role) ||
      [part.text.replace(/\(\d+\)/g, ""), part.text, ...aliases].some((each) => bareLetters(each) === wanted);
    const { row, words } = isClose ? rowAround(el, memo) : { row: null, words: [] };
    const context = {
      cells: isClose && line ? line.cells.flatMap((cell) => [wordsOf(cell), ...cell.map((each) => each.text)]) : [],
      row: words.map((word) => maskSecrets(word.text, parentOf(word.node) ?? el)),
      titles: isClose ? titlesAround(el, headings) : [],
    };
    if (
      !isClose ||
      (beside && ![...context.cells, context.row.join(" "), ...context.row, ...context.titles].some(isBeside))
    ) {
      if (kind === "control" && similar.length < 10 * MOST_SIMILAR) similar[isClose ? "unshift" : "push"](namesake);
    } else if (candidates.length >= MOST_NAMESAKES) more++;
    else {
      candidates.push({
        ...namesakeListing(namesake),
        ref: refFor(kind === "control" ? part : describe(el)),
        role: part.role,
        name: part.text,
        kind,
        aliases,
        row: [...context.cells, ...context.row, context.row.join(" ")],
        titles: context.titles,
        inRow: Boolean(row),
        href: sharedDestination(el),
        inside: knownRef(closest(parentOf(el), (at) => isControl(at)) ?? document) ?? null,
        behind: (!line && kind === "control") || isBehindModal(el, modal),
        form: placeInForm(el, row, buttons),
      });
    }
  }
  return {
    candidates,
    more,
    similar: similar.slice(0, MOST_SIMILAR).map(namesakeListing),
    possibleHosts: hasPossibleHosts(),
  };
}
