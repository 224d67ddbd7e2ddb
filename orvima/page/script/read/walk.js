// Turns what a person can see into lines, in reading order, stopping once there is enough.
import { childrenOf, closest, is, parentOf, printable, shadowOf, shorten, tidy } from "../dom.js";
import { mutationTime, observe, renewedAt } from "../watch/mutations.js";
import { clickability, isDelegatedRow } from "./clickable.js";
import { controlPart, hasLiveState, stateOf, valueOf } from "./controls.js";
import { clippedStars, drawingPart, ligatureIcon, rolledDigit, spokenSign, withEmptyStars } from "./drawings.js";
import { isCodeEditor, isTerminalScreen, screenText } from "./editor_text.js";
import { drawsOwnText, editorAround, editorOf, findEditors } from "./editors.js";
import { formulaText, stackedFraction } from "./formulas.js";
import { generated, listMarker, markGenerated } from "./generated.js";
import { LineBuilder } from "./line_builder.js";
import { LEAST_ELEMENTS, hoverFocusLookup, appearanceOf, isShown, cachedBlock, cacheBlock } from "./cache.js";
import { hasContent, partsOf, wordsOf } from "./lines.js";
import { labelsOf, nameOf } from "./names.js";
import { inLayoutOrder } from "./order.js";
import { notePossibleHost } from "./probe.js";
import { CONTROL_SELECTOR, isControl, roleOf, takesText } from "./roles.js";
import { extraColumns, isEmptyCell, rowState, skippedColumns, spansAround } from "./rows.js";
import { isSecret, maskSecrets, maskValue } from "./secrets.js";
import { mayGenerateText, renewRestyled } from "./sheets.js";
import { PLAIN_TYPE, isPiece, markTypography, typographyOf } from "./typography.js";
import { boxSeen, descend, isSeen, overlaps, pictureOf, inheritedVisibility, textSeen } from "./visibility.js";

/** @typedef {import("./lines.js").Line} Line */
/** @typedef {import("./visibility.js").Visibility} Visibility */
/** What ancestors pass down. `mute` is set inside a control or a label, whose words are already a name.
 * @typedef {{visibility: Visibility, owner: Element, kind: string, depth: number, zone: string, mute: boolean,
 *   cursor: string, renewed: number, type: import("./typography.js").Typography}} Context */

const SKIPPED = /^(script|style|noscript|template|head|option|optgroup|datalist|defs|title|desc|track|source|area)$/;
const HOSTS = /^(div|span|section|article|aside|header|footer|main|nav|p|body)$/;
const CONTAINERS = /^(dialog|alertdialog|navigation|listbox|menu|tablist|tree|tooltip)$/;
const NAMED_CONTAINERS = /^(group|radiogroup|tabpanel)$/;
const SHOWN_WHOLE = /^(frame|video|audio|canvas|progressbar|meter)$/;
const CENTS = /^\s*\p{Sc}?\d\d\s*$/u;
const MARKED_ITEM = "[aria-current],.unread,.selected:not(:only-child),.current:not(:only-child)";
const MENU_ROLES = /^(navigation|menu|menubar|complementary)$/;

class Walk {
  /** @param {Element} root @param {number} limit characters wanted from `start` on @param {Element | null} start */
  constructor(root, limit, start) {
    this.root = root;
    this.limit = limit;
    this.start = start;
    /** The ancestors of `start`, which bypass the cache so that `start` is reached. @type {Set<Element>} */
    this.aroundStart = new Set();
    closest(start && parentOf(start), (el) => void this.aroundStart.add(el));
    this.builder = new LineBuilder();
    this.time = mutationTime();
    this.sizeAtStart = start ? Infinity : 0;
    this.linesAtStart = 0;
    this.rowsOpen = 0;
    this.complete = true;
    /** Whether the whole text of a long field follows it. */
    this.wholeFields = false;
    /** Controls whose state can change unobserved. @type {import("./lines.js").Part[]} */
    this.live = [];
    this.hoverFocusIn = hoverFocusLookup();
    /** Counts elements named from outside their block; such a block cannot be cached. */
    this.volatile = 0;
    /** @type {import("./cache.js").Appearance[]} */
    this.appearances = [];
    /** One row of each class, by list. @type {Map<Element, Map<string, Element>>} */
    this.rowKinds = new Map();
    /** The words of cells that span rows. @type {Map<Element, string>} */
    this.spanWords = new Map();
  }

  /** @param {Element} el @param {CSSStyleDeclaration} style @param {Context} context */
  children(el, style, context) {
    const shadow = shadowOf(el);
    if (shadow) observe(shadow);
    const closed = el instanceof HTMLDetailsElement && !el.open;
    const generates = !context.mute && mayGenerateText(el);
    const spans = el.localName === "tr" ? spansAround(el) : null;
    if (spans) this.volatile++;
    if (generates) this.generated(el, "::before", context);
    for (const child of inLayoutOrder(childrenOf(el), style)) {
      if (child instanceof Element) {
        if (spans) this.mergedCells(el, spans.get(child), context);
        this.element(child, context);
      } else if (child instanceof Text && !context.mute && !closed) this.text(child, el, style, context);
      if (!this.complete) return;
    }
    if (spans) this.mergedCells(el, spans.get(el), context);
    if (generates) this.generated(el, "::after", context);
  }

  /** @param {Element} el @param {"::before" | "::after"} pseudo @param {Context} context */
  generated(el, pseudo, context) {
    const { text, counted } = generated(el, pseudo);
    if (counted) this.volatile++;
    if (text && context.visibility.visible && overlaps(el.getBoundingClientRect(), context.visibility.clip, 0))
      this.builder.addText(
        el,
        markGenerated(withEmptyStars(maskSecrets(text, el), el), el, pseudo, context.type),
        context,
      );
  }

  /** A cell that spans rows is read in each of them.
   * @param {Element} row @param {(Element | null)[] | undefined} cells @param {Context} context */
  mergedCells(row, cells = [], context) {
    for (const cell of cells) {
      if (cell && !this.spanWords.has(cell)) this.spanWords.set(cell, shorten(wordsShown(cell), 200));
      this.builder.addCell(row, (cell && this.spanWords.get(cell)) ?? "", context);
    }
  }

  /** @param {Text} node @param {Element} parent @param {CSSStyleDeclaration} style @param {Context} context */
  text(node, parent, style, context) {
    const { data } = node;
    if (data.trim() && !textSeen(node, parent, style, context.visibility)) {
      if (HOSTS.test(parent.localName)) notePossibleHost(parent);
      return;
    }
    const icon = ligatureIcon(node, style);
    if (icon) return this.builder.addElement({ node: parent, role: "image", text: maskSecrets(icon, parent) }, context);
    const words = withEmptyStars(maskSecrets(printable(data), parent), parent);
    if (!this.builder.parts.length && CENTS.test(words)) {
      const cents = markTypography(words.trim(), { ...context.type, shift: "raised" }, null, null);
      // They have left their own block, which so cannot be cached.
      if (this.builder.addCents(node, cents)) return void this.volatile++;
    }
    const text = markTypography(words, context.type, node, this.builder.lastText);
    if (context.kind === "pre") this.builder.addPreformatted(node, text, context);
    else this.builder.addText(node, text, context);
  }

  /** @param {Element} el @param {Context} outer */
  element(el, outer) {
    if (el === this.start) [this.sizeAtStart, this.linesAtStart] = [this.builder.size, this.builder.lines.length];
    const over = this.builder.size - this.sizeAtStart - this.limit;
    if (over > (this.rowsOpen ? 2000 : 0)) this.complete = false;
    if (!this.complete || SKIPPED.test(el.localName)) return;
    if (el.localName === "br") return this.builder.endLine(outer);
    const renewed = Math.max(outer.renewed, renewedAt(el));
    const kept = !this.aroundStart.has(el) && cachedBlock(el, outer, renewed, this.hoverFocusIn);
    if (kept) {
      this.builder.endLine(outer);
      for (const line of kept.lines) this.builder.push(line);
      for (const each of kept.appearances) this.appearances.push(each);
      for (const part of kept.live) this.live.push(part);
      return;
    }
    const style = getComputedStyle(el);
    const shown = isShown(el);
    let { display } = style;
    const visibility = descend(outer.visibility, el, style, display, shown);
    const [firstAppearance, firstLive, volatile] = [this.appearances.length, this.live.length, this.volatile];
    this.appearances.push(appearanceOf(el, shown, visibility ? visibility.loose : shown));
    // Only a shadow root can keep a child out of the drawn tree.
    if (!display && el.parentElement) notePossibleHost(el.parentElement);
    const sign = (!visibility || visibility.loose) && !outer.mute && spokenSign(el);
    if (sign && !isSeen(el)) return this.builder.addText(el, sign, outer);
    if (!visibility)
      return display === "table-cell" && el.checkVisibility() ? this.builder.addCell(el, "", outer) : undefined;
    const role = roleOf(el);
    const type = typographyOf(el, style, display, outer.type);
    if (!role && display !== "inline" && isPiece(el, display)) display = "inline";
    const laidOut = !role && !outer.mute && this.laidOutText(el, display, visibility);
    if (laidOut) return this.builder.addText(el, markTypography(maskSecrets(laidOut, el), type, null, null), outer);
    const block = !display.startsWith("inline") && display !== "contents" && !display.startsWith("ruby");
    const { kind, depth, zone, mute } = outer;
    const context = {
      visibility,
      owner: block ? el : outer.owner,
      kind,
      depth,
      zone,
      mute,
      cursor: style.cursor,
      renewed,
      type,
    };
    if (!block) return this.content(el, role, style, display, context, outer);
    this.builder.endLine(outer);
    const firstLine = this.builder.lines.length;
    this.content(el, role, style, display, context, outer);
    this.builder.endLine(context);
    // A marker depends on the items before it, so only the whole list is cached.
    const marker = !mute && display.includes("list-item") && visibility.visible && listMarker(el, style);
    if (marker) this.builder.addMarker(firstLine, { node: el, text: `${marker} `, isMarker: true });
    else if (
      this.complete &&
      volatile === this.volatile &&
      this.appearances.length - firstAppearance >= LEAST_ELEMENTS
    ) {
      cacheBlock(el, outer, this.time, this.hoverFocusIn(el), {
        appearances: this.appearances.slice(firstAppearance),
        lines: this.builder.lines.slice(firstLine),
        live: this.live.slice(firstLive),
      });
    }
  }

  /** @param {Element} el @param {string} role @param {CSSStyleDeclaration} style @param {string} display
   * @param {Context} context @param {Context} outer */
  content(el, role, style, display, context, outer) {
    const { builder } = this;
    if (isControl(el, role) || SHOWN_WHOLE.test(role)) return this.control(el, role, style, context, outer);
    // The numbers of the lines in view, beside a code editor.
    if (el.ariaHidden === "true" && el.nextElementSibling && isCodeEditor(el.nextElementSibling)) return;
    if (el instanceof HTMLLabelElement && el.control) this.label(el, el.control, context);
    const tag = el.localName;
    if (tag.includes("-") || (!el.firstChild && HOSTS.test(tag) && el.getBoundingClientRect().height > 0))
      notePossibleHost(el);
    if (isMenu(el, role)) context.zone = "menu";
    if (role === "heading" || role === "alert" || (role === "listitem" && tag === "li")) context.kind = role;
    else if (tag === "pre") context.kind = role || "pre";

    const spaced = display !== "inline" && display !== "contents";
    const clickable = !context.mute && clickability(el, context, outer);
    const header = this.header(el, role, context);
    const ownLines = header || context.kind !== outer.kind || role === "row" || role === "cell";
    if (ownLines) {
      builder.endLine(outer);
      context.owner = el;
    } else if (spaced) builder.addText(el, " ", context);
    if (role === "cell") for (let i = skippedColumns(el); i > 0; i--) builder.addCell(el, "", context);
    const mark = builder.mark();
    const row =
      role === "row" ||
      role === "listitem" ||
      ((display === "flex" || (display === "table-row" && tag !== "tr")) && !header);
    if (header) context.depth++;
    if (row) this.rowsOpen++;
    if (role === "image" || tag === "svg") this.image(el, context, outer);
    if (role !== "image") this.children(el, style, context);
    if (role !== "image" && !clickable && (!el.firstChild || tag === "svg" || (!role && el.hasAttribute("aria-label"))))
      this.drawing(el, mark, context, outer);
    if (this.rowsOpen && context.owner === el && !role && !clickable && !context.mute)
      this.emptyCell(el, mark, context);
    if (row) this.rowsOpen--;
    const order = role === "cell" && el.getAttribute("aria-sort");
    if (order === "ascending" || order === "descending")
      builder.addElement({ node: el, role: "sorted", text: "", state: order }, context);
    if (ownLines || context.owner === el) builder.endLine(context);
    else if (spaced) builder.addText(el, " ", context);

    if (role === "cell") builder.joinCell(mark, context);
    else if (role === "row") builder.joinRow(mark, "row", 1500, context);
    else if (row && context.owner === el && (role || style.flexDirection.startsWith("row"))) {
      // Side by side, only things of one line each read as one line.
      if (role || builder.lines.length - mark.line <= childrenOf(el).filter(hasBody).length)
        builder.joinRow(mark, role, role ? 400 : 160, context);
    } else if (context.owner === el && tag !== "body") builder.joinCaption(mark, context);
    if (header) builder.open(mark, header, context);
    else if (clickable && boxSeen(el, context.visibility, outer.visibility))
      builder.makeClickable(mark, el, clickable, context);
    else if (row && role && !context.mute && isDelegatedRow(el, style) && !builder.hasControlSince(mark)) {
      if (boxSeen(el, context.visibility, outer.visibility)) builder.makeClickable(mark, el, "sure", context);
    }
    if (role === "cell" && (el.nextElementSibling || el.previousElementSibling))
      for (let i = extraColumns(el); i > 0; i--) builder.addCell(el, "", context);
    if (context.mute) return;
    // A large box with such a class is a pane, whose first line is not what is marked.
    const isMarked =
      role === "row" ||
      role === "listitem" ||
      (is(el, MARKED_ITEM) && (el.ariaCurrent || builder.lines.length - mark.line <= 4));
    if (isMarked) this.marks(el, mark, context);
  }

  /** @param {Element} el @param {import("./line_builder.js").Mark} mark @param {Context} context */
  marks(el, mark, context) {
    const { builder } = this;
    const inline = mark.open === builder.parts && mark.line === builder.lines.length;
    const parts = inline
      ? builder.parts.slice(mark.part)
      : builder.lines.slice(mark.line, mark.line + 8).flatMap(partsOf);
    const part = { node: el, role: "marked", text: "", state: rowState(el, parts, this.rowKinds) };
    if (part.state && inline) builder.addElement(part, context);
    else if (part.state && builder.lines[mark.line]) builder.addState(mark.line, part);
  }

  /** @param {Element} el @param {import("./line_builder.js").Mark} mark @param {Context} context */
  emptyCell(el, mark, context) {
    const { builder } = this;
    if (builder.lines.length === mark.line && !builder.parts.length && isEmptyCell(el))
      builder.addCell(el, "", context);
  }

  /** An element that gave no text may be a drawing that says something.
   * @param {Element} el @param {import("./line_builder.js").Mark} mark @param {Context} context @param {Context} outer */
  drawing(el, mark, context, outer) {
    const { builder } = this;
    if (context.mute || builder.lines.length > mark.line || builder.parts.slice(mark.part).some(hasContent)) return;
    if (!el.hasAttributes() || (el instanceof SVGElement && el.localName !== "svg")) return;
    const part = drawingPart(el);
    if (part && boxSeen(el, context.visibility, outer.visibility)) builder.addElement(part, context);
  }

  /** The words of an element whose meaning lies in its layout, so that it is read whole.
   * @param {Element} el @param {string} display @param {Visibility} visibility */
  laidOutText(el, display, visibility) {
    if (el.localName === "math") {
      const formula = formulaText(el, seenWithin(el, visibility));
      return formula && display.startsWith("block") ? ` ${formula} ` : formula;
    }
    const isBox = display === "inline-block" || display === "inline-flex";
    const digit = isBox && visibility.clipper === el && rolledDigit(el, seenWithin(el, visibility));
    if (digit) return digit;
    const text = (visibility.clipper === el && clippedStars(el)) || (isBox && stackedFraction(el));
    return text && visibility.visible && overlaps(el.getBoundingClientRect(), visibility.clip) ? ` ${text} ` : "";
  }

  /** The part that opens a container's indented lines, if `el` is one. @param {Element} el @param {string} role @param {Context} context */
  header(el, role, context) {
    if (context.mute) return null;
    if (CONTAINERS.test(role)) return { node: el, role, text: nameOf(el, role) };
    const name = NAMED_CONTAINERS.test(role) && el.localName !== "fieldset" && nameOf(el, role);
    if (name) return { node: el, role, text: name };
    const rows = Number(el.getAttribute("aria-rowcount"));
    if (rows > 0) return { node: el, role: "grid", text: nameOf(el, role), state: `of ${rows} rows` };
    const pane =
      context.visibility.scrolls && context.visibility.clipper === el && el.scrollHeight > el.clientHeight + 1;
    return pane ? { node: el, role: "scrollable", text: "" } : null;
  }

  /** @param {Element} el @param {Context} context @param {Context} outer */
  image(el, context, outer) {
    const name = !context.mute && el.getAttribute("aria-hidden") !== "true" && nameOf(el, "image");
    // List a large image even if it has no alt text.
    const unexplained =
      !context.mute && el instanceof HTMLImageElement && !el.hasAttribute("alt") && Math.min(el.width, el.height) >= 60;
    if ((name || unexplained) && boxSeen(el, context.visibility, outer.visibility))
      this.builder.addElement({ node: el, role: "image", text: name || "" }, context);
    if (el instanceof HTMLImageElement && el.useMap) {
      this.volatile++;
      const areas = [...document.querySelectorAll("area[href]")].filter((area) => pictureOf(area) === el);
      for (const area of areas) this.builder.addElement(controlPart(area, "link"), context);
    }
  }

  /** A label's words are its control's name; it also stands in for a control that is hidden.
   * @param {HTMLLabelElement} label @param {HTMLElement} control @param {Context} context */
  label(label, control, context) {
    this.volatile++;
    if (isSeen(control)) {
      const words = label.contains(control) ? ownText(label) : label.textContent;
      context.mute ||= lettersOf(nameOf(control, roleOf(control))).includes(lettersOf(words ?? ""));
    } else if (
      control.matches("[type=checkbox],[type=radio],[type=file]") &&
      labelsOf(control).find(isSeen) === label
    ) {
      const part = controlPart(control, roleOf(control));
      this.live.push(part);
      this.builder.addElement(part, context);
      context.mute = true;
    }
  }

  /** @param {Element} el @param {string} role @param {CSSStyleDeclaration} style @param {Context} context @param {Context} outer */
  control(el, role, style, context, outer) {
    // The text that a custom list shows is its value already.
    const echo = role === "textbox" && !takesText(el);
    if (echo && (context.mute || (el !== this.root && is(this.root, "[role=combobox]"))))
      return this.children(el, style, context);
    const isEditorsOwn =
      editorOf(el) !== el || (is(el, "canvas,textarea[aria-hidden]") && editorAround(parentOf(el) ?? el));
    if (isEditorsOwn || !boxSeen(el, context.visibility, outer.visibility)) return;
    if (el.hasAttribute("aria-labelledby") || labelsOf(el).length) this.volatile++;
    if (role === "frame") return this.builder.addFrame({ node: el, role, text: nameOf(el, role) }, context);
    const nested =
      !takesText(el) &&
      (shadowOf(el) || (el.firstElementChild && el.querySelector(`${CONTROL_SELECTOR},iframe,embed,object`)));
    const part = controlPart(el, role, context.type.edit === "struck");
    if (hasLiveState(el)) this.live.push(part);
    // A box that wraps its tags would repeat their text as its value.
    const tags = nested && role === "combobox" && el.querySelector("li button") !== null;
    if (tags) part.state = stateOf(el, "button", part.text);
    this.builder.addElement(part, context);
    if (role === "textbox") this.fieldText(el, part, context);
    // An editor may open a search box or a list of completions inside itself.
    if ((nested && !(el instanceof HTMLSelectElement)) || drawsOwnText(el))
      this.children(el, style, { ...context, mute: !tags });
  }

  /** The lines of a field that are too many for its state: a terminal's screen, and all of a text that is asked for.
   * @param {Element} el @param {import("./lines.js").Part} part @param {Context} context */
  fieldText(el, part, context) {
    const isScreen = isTerminalScreen(el);
    const isCut = /( characters| for more)\)/.test(part.state ?? "") && (takesText(el) || isCodeEditor(el));
    if (!isScreen && !isCut) return;
    this.volatile++;
    const isWhole = this.wholeFields || el === this.root;
    if (isSecret(el) || !(isWhole || isScreen)) return;
    const text = maskValue(el, printable(isWhole ? valueOf(el) : screenText(el)));
    const place = { ...context, kind: "pre" };
    this.builder.endLine(context);
    for (const row of text ? text.split("\n") : []) {
      if (row.trim()) this.builder.addPreformatted(el, row, place);
      else if (isWhole) this.builder.push(this.builder.line([[{ node: el, text: "" }]], place, "pre"));
      this.builder.endLine(place);
    }
  }
}

/** A test for the text anywhere in `el`. @param {Element} el @param {Visibility} visibility */
const seenWithin = (el, visibility) => (/** @type {Text} */ node) => {
  const parent = node.parentElement ?? el;
  return textSeen(node, parent, getComputedStyle(parent), visibility);
};

/** @param {Element} el @param {string} role */
function isMenu(el, role) {
  const named =
    (el.localName === "ul" || el.localName === "div") && /\b(nav|navbar|menu|sidebar)\b/i.test(el.className);
  return MENU_ROLES.test(role) || (named && !el.querySelector("main,[role=main],h1"));
}

/** @param {string} text */
const lettersOf = (text) => text.normalize("NFKC").replace(/[^\p{L}\d]+/gu, "");

/** @param {Node} node */
const hasBody = (node) => (node instanceof Element ? node.checkVisibility() : node.textContent?.trim());

/** @param {Element} el */
const ownText = (el) => childrenOf(el).find((node) => node instanceof Text && node.data.trim())?.textContent;

/** @param {Element} owner @param {Visibility} visibility @returns {Context} */
function contextAt(owner, visibility) {
  return {
    visibility,
    owner,
    kind: "",
    depth: 0,
    zone: "",
    mute: false,
    cursor: "",
    renewed: Infinity,
    type: PLAIN_TYPE,
  };
}

/** @param {Element | null} el @returns {import("./typography.js").Typography} */
function typographyIn(el) {
  if (!el) return PLAIN_TYPE;
  const style = getComputedStyle(el);
  return typographyOf(el, style, style.display, typographyIn(parentOf(el)));
}

/** What an element holds, even if it is a control, whose words are otherwise only its name.
 * @param {Element} el @param {number} limit @param {import("./typography.js").Typography} type */
export function linesInside(el, limit = Infinity, type = typographyIn(el)) {
  const [style, outer] = [getComputedStyle(el), inheritedVisibility(el)];
  const visibility = outer && descend(outer, el, style, style.display);
  if (!visibility) return [];
  const [run, context] = [new Walk(el, limit, null), { ...contextAt(el, visibility), cursor: style.cursor, type }];
  run.children(el, style, context);
  run.builder.endLine(context);
  return run.builder.lines;
}

/** The words that a person sees in an element, without its fields or a list that it has opened. @param {Element} el */
export function wordsShown(el) {
  const lines = linesInside(el, 2000, PLAIN_TYPE);
  const isWords = (/** @type {import("./lines.js").Part} */ { node, role }) =>
    !role || (/^(link|clickable|button)$/.test(role) && Boolean(node.textContent?.trim()));
  const cells = lines.filter((line) => !line.depth && !line.opens).flatMap((line) => line.cells);
  return tidy(cells.map((cell) => wordsOf(cell.filter(isWords))).join(" "));
}

/** @param {Element} root
 * @param {{limit?: number, start?: Element | null, wholeFields?: boolean}} options `limit` counts characters from `start` on, menus apart */
export function walk(root, { limit = Infinity, start = null, wholeFields = false } = {}) {
  observe(document);
  findEditors();
  renewRestyled();
  const run = new Walk(root, limit, start);
  run.wholeFields = wholeFields;
  const visibility = inheritedVisibility(root);
  if (visibility) {
    const parent = parentOf(root);
    let renewed = 0;
    closest(parent, (el) => void (renewed = Math.max(renewed, renewedAt(el))));
    const cursor = parent ? getComputedStyle(parent).cursor : "auto";
    const context = { ...contextAt(root, visibility), cursor, renewed, type: typographyIn(parent) };
    run.element(root, context);
    run.builder.endLine(context);
  }
  return {
    lines: run.builder.finish(),
    complete: run.complete,
    before: run.linesAtStart,
    live: run.live.map((part) => /** @type {Element} */ (part.node)),
    time: run.time,
  };
}
