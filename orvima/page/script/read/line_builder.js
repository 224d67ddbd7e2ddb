// Builds the outline's lines from text and controls, and folds finished blocks into rows.
import { is, shorten } from "../dom.js";
import { stateOf } from "./controls.js";
import { hasContent, lineText, noRef, partsOf, wordsOf } from "./lines.js";
import { guessName, nameOf } from "./names.js";
import { FIELD_ROLES } from "./roles.js";
import { hasTypography, isCentsOf, resolveTypography } from "./typography.js";

/** @typedef {import("./lines.js").Line} Line */
/** @typedef {import("./lines.js").Part} Part */
/** @typedef {{owner: Element, kind: string, depth: number, zone: string}} Place */
/** @typedef {{line: number, part: number, open: Part[]}} Mark */

/** Longer text is cut into several lines, so that a budget can stop inside it. */
const LONGEST_LINE = 900;
const LONGEST_NAME = 200;
const ROWS = "tr,li,[role=row],[role=listitem]";
/** @type {WeakMap<Node, number>} */
const frameSerials = new WeakMap();
let framesMet = 0;

/** @param {Part} part */
const sizeOf = (part) => part.text.length + (part.role ? part.role.length + 8 : 0);
/** @param {Part[]} parts */
const sizeOfAll = (parts) => parts.reduce((size, part) => size + sizeOf(part), 0);
/** @param {Part} part */
const isOperable = (part) => Boolean(part.role) && !/^(image|sorted|marked)$/.test(part.role ?? "");
/** @param {Part} part */
const flowsWithText = (part) => !isOperable(part) || part.role === "link" || part.role === "clickable";

export class LineBuilder {
  constructor() {
    /** @type {Line[]} */
    this.lines = [];
    /** The parts of the line being written. @type {Part[]} */
    this.parts = [];
    this.size = 0;
    this.lineSize = 0;
    /** The text that the line ends with, if it ends with a text node's. @type {Text | null} */
    this.lastText = null;
  }

  /** @returns {Mark} */
  mark() {
    return { line: this.lines.length, part: this.parts.length, open: this.parts };
  }

  /** @param {Line} line */
  push(line) {
    this.lines.push(line);
    if (line.zone !== "menu") this.size += line.text.length || sizeOfAll(partsOf(line));
  }

  /** @param {Part[][]} cells @param {Place} place @param {string} kind @returns {Line} */
  line(cells, { owner, depth, zone }, kind) {
    return { kind, cells, owner, depth, zone, text: "" };
  }

  /** @param {Part} part @param {Place} place */
  add(part, place) {
    const size = sizeOf(part);
    this.parts.push(part);
    this.lastText = part.node instanceof Text ? part.node : null;
    if (place.zone !== "menu") this.size += size;
    this.lineSize += size;
  }

  /** @param {Node} node @param {string} text @param {Place} place */
  addText(node, text, place) {
    if (!text.trim()) {
      if (this.parts.length) this.parts.push({ node, text: " " });
      return;
    }
    let rest = text.replace(/\s+/g, " ");
    while (this.lineSize + rest.length > LONGEST_LINE) {
      const room = Math.max(0, LONGEST_LINE - this.lineSize);
      const space = rest.lastIndexOf(" ", room);
      const cut = space >= 0 || this.lineSize ? Math.max(space, 0) : room - Number(!rest.slice(0, room).isWellFormed());
      this.add({ node, text: rest.slice(0, cut) }, place);
      this.endLine(place);
      rest = rest.slice(cut).trimStart();
    }
    this.add({ node, text: rest }, place);
  }

  /** @param {Node} node @param {string} text @param {Place} place */
  addPreformatted(node, text, place) {
    text.split("\n").forEach((row, i) => {
      if (i) this.endLine(place);
      if (row.length > LONGEST_LINE) this.addText(node, row, place);
      else this.add({ node, text: row }, place);
    });
  }

  /** @param {Part} part @param {Place} place */
  addElement(part, place) {
    if (this.lineSize > LONGEST_LINE) this.endLine(place);
    this.add(part, place);
  }

  /** @param {Part} part @param {Place} place */
  addFrame(part, place) {
    this.endLine(place);
    // Another frame in the same place is a change, though its line reads the same.
    if (!frameSerials.has(part.node)) frameSerials.set(part.node, ++framesMet);
    this.lines.push({
      ...this.line([[part]], place, "frame"),
      opens: true,
      text: `frame ${frameSerials.get(part.node)}`,
    });
  }

  /** Ends the line. Links stay inline; any other control gets its own cell, or its own line if there is no text.
   * @param {Place} place */
  endLine(place) {
    const { parts } = this;
    if (!parts.length) return;
    [this.parts, this.lineSize, this.lastText] = [[], 0, null];
    resolveParts(parts);
    /** @type {Part[][]} */
    let cells = [[]];
    for (const part of parts) {
      if (flowsWithText(part)) cells[cells.length - 1].push(part);
      else cells.push([part], []);
    }
    cells = cells.filter((cell) => cell.some(hasContent));
    if (parts.some((part) => !part.role && hasContent(part)) || place.kind === "heading") {
      if (cells.length) this.lines.push(this.line(cells, place, place.kind));
    } else for (const cell of cells) this.lines.push(this.line([cell], place, place.kind));
  }

  /** Cents may head a box of their own, above a unit such as "a month". Returns whether `node` was such cents.
   * @param {Text} node @param {string} text marked as raised */
  addCents(node, text) {
    const line = this.lines.at(-1);
    const cell = line?.cells.at(-1);
    if (!line || !cell || line.opens || !isCentsOf(node, line.cells.flat())) return false;
    const parts = [...cell.map((part) => ({ ...part })), { node, text }];
    resolveParts(parts);
    this.lines[this.lines.length - 1] = { ...line, text: "", cells: line.cells.with(-1, parts) };
    return true;
  }

  /** The lines since `mark`, if they are few and plain enough to become one. @param {Mark} mark @param {number} most */
  foldable(mark, most) {
    if (this.lines.length - mark.line > 60) return null;
    const lines = this.lines.slice(mark.line);
    const plain = lines.every(
      (line) => !line.opens && line.kind !== "row" && line.kind !== "pre" && line.kind !== "alert",
    );
    return plain && sizeOfAll(lines.flatMap(partsOf)) <= most ? lines : null;
  }

  /** @param {Mark} mark @param {Line} line */
  replace(mark, line) {
    this.lines.length = mark.line;
    this.lines.push(line);
  }

  /** An empty cell stays, so that columns keep their places. @param {Mark} mark @param {Place} place */
  joinCell(mark, place) {
    const cells = this.foldable(mark, LONGEST_LINE)?.flatMap((line) => line.cells);
    const gap = { node: place.owner, text: " " };
    if (cells) this.replace(mark, this.line([cells.flatMap((cell, i) => (i ? [gap, ...cell] : cell))], place, ""));
  }

  /** A cell that stands for a merged one, or for one that cannot be seen.
   * @param {Element} row @param {string} text @param {Place} place */
  addCell(row, text, place) {
    this.endLine(place);
    this.lines.push(this.line([text ? [{ node: row, text }] : []], place, ""));
  }

  /** Put a list item's marker before its first line. @param {number} index @param {Part} marker */
  addMarker(index, marker) {
    const line = this.lines[index];
    if (!line || line.opens || line.kind === "pre") return;
    this.lines[index] = { ...line, text: "", cells: line.cells.with(0, [marker, ...line.cells[0]]) };
  }

  /** Put a row's state at the end of its first line, in no cell of its own. @param {number} index @param {Part} part */
  addState(index, part) {
    const line = this.lines[index];
    if (line.opens || line.kind === "pre") return;
    const last = line.cells[line.cells.length - 1];
    this.lines[index] = { ...line, text: "", cells: line.cells.with(-1, [...last, part]) };
  }

  /** @param {Mark} mark @param {string} kind @param {number} most @param {Place} place */
  joinRow(mark, kind, most, place) {
    const lines = this.foldable(mark, most);
    if (!lines || (kind !== "row" && lines.length < 2)) return;
    const apart = (/** @type {Line} */ line) =>
      (line.kind === "listitem" && line.owner.localName === "li" && line.owner !== place.owner) ||
      (!kind && line.kind === "heading");
    if (kind !== "row" && lines.some(apart)) return;
    const cells = lines.flatMap((line) => line.cells);
    if (cells.some((cell) => cell.length)) this.replace(mark, this.line(cells, place, kind || place.kind));
  }

  /** A field with no name joins the few words in its box, which may stand before or after it.
   * @param {Mark} mark @param {Place} place */
  joinCaption(mark, place) {
    const count = this.lines.length - mark.line;
    const controls = count === 2 ? this.lines.slice(mark.line).flatMap(partsOf).filter(isOperable) : [];
    if (controls.length === 1 && controls[0].unnamed && FIELD_ROLES.has(controls[0].role ?? ""))
      this.joinRow(mark, "", 160, place);
  }

  /** Put a container's own line above its lines. @param {Mark} mark @param {Part} part @param {Place} place */
  open(mark, part, place) {
    if (this.lines.length === mark.line) return;
    this.lines.splice(mark.line, 0, {
      ...this.line([[part]], place, part.role ?? ""),
      depth: place.depth - 1,
      opens: true,
    });
  }

  /** @param {Mark} mark */
  hasControlSince(mark) {
    return this.lines.slice(mark.line).some((line) => partsOf(line).some(isOperable));
  }

  /** Give a ref to something that is no control but reacts to the pointer.
   * @param {Mark} mark @param {Element} el @param {string} how @param {Place} place */
  makeClickable(mark, el, how, place) {
    const lines = this.lines.slice(mark.line);
    const inline = mark.open === this.parts && !lines.length;
    const parts = inline ? this.parts.slice(mark.part) : lines.flatMap(partsOf);
    const operable = parts.some(isOperable);
    /** @param {Element} node @param {string} text @returns {Part} */
    const thing = (node, text) => ({ node, role: "clickable", text, state: stateOf(node, "clickable", text) });
    const single = lines.length === 1 && lines[0].cells.length === 1;
    if (inline) resolveParts(parts);
    const seen = operable || !(inline || single || how === "sure" || !lines.length) ? "" : wordsOf(parts);
    // A glyph that a style sheet draws is a worse name than one guessed from the element's id or class.
    const words = /[\p{L}\d]/u.test(seen) || el.textContent.trim() ? seen : "";
    if (!operable && (inline || lines.length < 2) && (single || !lines.length) && words.length <= LONGEST_NAME) {
      const part = thing(
        el,
        (el.hasAttribute("aria-label") ? "" : words) ||
          nameOf(el, "") ||
          (el instanceof SVGGeometryElement ? el.localName : guessName(el)),
      );
      if (!words && !part.text && how !== "sure" && el.getBoundingClientRect().width > innerWidth / 2) return;
      if (inline) this.parts.splice(mark.part, Infinity, part);
      else this.replace(mark, this.line([[part]], place, lines[0]?.kind ?? ""));
      if (inline && place.owner === el) this.endLine(place);
    } else if (operable && parts.filter(hasContent).length === 1) {
      // It only wraps one control, whose ref will do.
    } else if (lines.length === 1 && (how === "sure" || is(el, ROWS) || !operable)) {
      this.lines[mark.line] = withClickableWords(lines[0], el, thing);
    } else if (lines.length && !operable && how === "listens" && lines.length <= 100 && isList(el, lines)) {
      // One listener serves the whole list.
      lines.forEach((line, i) => {
        this.lines[mark.line + i] = withClickableWords(line, line.owner, thing);
      });
    } else if (lines.length && (how === "sure" || (!operable && lines.length <= 8))) {
      lines.forEach((line, i) => (this.lines[mark.line + i] = { ...line, depth: line.depth + 1 }));
      this.open(mark, thing(el, ""), { ...place, depth: place.depth + 1 });
    }
  }

  finish() {
    const lines = this.lines.filter((line) => line.cells.some((cell) => cell.length));
    for (const line of lines) line.text ||= lineText(line, noRef);
    return lines;
  }
}

/** @param {Part[]} parts */
function resolveParts(parts) {
  if (!parts.some((part) => !part.role && hasTypography(part.text))) return;
  const texts = resolveTypography(parts.map((part) => (part.role ? " " : part.text)));
  parts.forEach((part, i) => part.role || (part.text = texts[i]));
}

/** Makes the line's first plain words the clickable, so that it has a name and the row keeps its columns.
 * @param {Line} line @param {Element} el @param {(el: Element, text: string) => Part} thing @returns {Line} */
function withClickableWords(line, el, thing) {
  const wordsIn = (/** @type {Part[]} */ cell) => wordsOf(cell.filter((part) => !part.role));
  const isPlain = (/** @type {Part[]} */ cell) => !cell.some(isOperable) && wordsIn(cell).length <= LONGEST_NAME;
  const at = [/\p{L}/u, /./]
    .map((telling) => line.cells.findIndex((cell) => isPlain(cell) && telling.test(wordsIn(cell))))
    .find((index) => index >= 0);
  if (at !== undefined) {
    const cell = [thing(el, wordsIn(line.cells[at])), ...line.cells[at].filter((part) => part.role)];
    return { ...line, text: "", cells: line.cells.with(at, cell) };
  }
  // A row is known by its link. Any other box around controls is not the same thing as one of them.
  const lettered = partsOf(line).filter(({ role, text }) => /\p{L}/u.test(text) && (!role || is(el, ROWS)));
  const main = lettered.find(({ role }) => role === "link") ?? lettered[0];
  const named = thing(el, nameOf(el, "") || shorten(main?.text.trim() ?? "", 40));
  return { ...line, text: "", cells: line.cells.with(-1, [...line.cells[line.cells.length - 1], named]) };
}

/** @param {Element} el @param {Line[]} lines */
function isList(el, lines) {
  const [{ owner }] = lines;
  const alike = (/** @type {Line} */ line) => line.owner !== el && line.owner.localName === owner.localName;
  return lines.every(alike) && new Set(lines.map((line) => line.owner)).size === lines.length;
}
