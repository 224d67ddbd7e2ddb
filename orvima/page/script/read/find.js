// Searching the whole page. A scan that reads few styles finds the candidates; only those are walked.
import { Refusal, childrenOf, closest, is, pageRoot, parentOf, printable, queryAll } from "../dom.js";
import { ROW_SELECTOR } from "../refs/identity.js";
import { describe, refFor } from "../refs/refs.js";
import { checkSelector } from "../secrets/contents.js";
import { maskedNodes } from "../secrets/covering.js";
import { labelOf, refresh, show } from "../watch/view.js";
import { editorText, isCodeEditor } from "./editor_text.js";
import { editorOf } from "./editors.js";
import { formulaText } from "./formulas.js";
import { generated, listMarker } from "./generated.js";
import { collapse, hasContent, joinCell, partsOf } from "./lines.js";
import { labelsOf } from "./names.js";
import { isControl } from "./roles.js";
import { isSecret, maskSecrets } from "./secrets.js";
import { mayGenerateText } from "./sheets.js";
import { isSeen } from "./visibility.js";
import { walk } from "./walk.js";

/** @typedef {import("./lines.js").Line} Line */
/** @typedef {{el: Element, heading: Element | null}} Hit */

const NAMING = ["aria-label", "placeholder", "alt", "title"];
const CONTEXT_CHARS = 300;
const ADDED = /[\s.,~+^_()/]+/g;

/** @param {string} text */
const fold = (text) => printable(text).normalize("NFKC").toLowerCase().replace(/[‘’]/g, "'").replace(/[“”]/g, '"');
/** The reader adds some punctuation, such as the point before raised cents, so the scan ignores it.
 * @param {string} text @param {RegExp} ignored */
const squash = (text, ignored = ADDED) =>
  (/[^\t\n -~]/.test(text) ? fold(text).replaceAll("☆", "★") : text.toLowerCase()).replace(ignored, "");
/** @param {string} text */
const withoutEdits = (text) => text.replace(/~~|\+\+(?=\S)|(?<=\S)\+\+/g, "");

/** The elements whose text or name may contain `text`, exact matches first. @param {string} text */
function scan(text) {
  const ignored = squash(text) ? ADDED : /\s+/g;
  const needle = squash(text, ignored);
  if (!needle) throw new Refusal("bad_argument", "The text to look for is blank. Give words that the page shows.");
  /** @type {(Hit & {end: number})[]} */
  const pieces = [];
  /** @type {Hit[]} */
  const named = [];
  let all = "";
  // Or the number of hits would spell a secret out.
  const masked = maskedNodes();
  /** @type {Element | null} */
  let heading = null;
  /** @param {Element} el @param {string} words */
  function add(el, words) {
    const squashed = squash(words, ignored);
    if (squashed) pieces.push({ el, heading, end: (all += squashed).length });
  }
  /** @param {Element} el */
  function visit(el) {
    const tag = el.localName;
    if (tag === "script" || tag === "style") return;
    if (tag.length === 2 && /^h[1-6]$/.test(tag)) heading = el;
    if (el.hasAttributes()) {
      const value =
        (el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement) && !isSecret(el) ? el.value : null;
      const names = [value, ...NAMING.map((name) => el.getAttribute(name))];
      if (names.some((name) => name && squash(maskSecrets(name, el), ignored).includes(needle)))
        named.push({ el, heading });
    }
    if (isCodeEditor(el)) return isSecret(el) ? undefined : add(el, maskSecrets(editorText(el), el));
    if (tag === "math") return add(el, formulaText(el));
    const generates = mayGenerateText(el);
    if (tag === "li" && el.parentElement?.localName === "ol") add(el, listMarker(el, getComputedStyle(el)));
    if (generates) add(el, generated(el, "::before").text);
    for (const node of childrenOf(el)) {
      if (node instanceof Element) visit(node);
      else if (node instanceof Text && node.data.trim()) add(el, masked.get(node) ?? node.data);
    }
    if (generates) add(el, generated(el, "::after").text);
  }
  visit(pageRoot());
  /** @type {Hit[][]} */
  const [exact, partial] = [[], []];
  for (let at = all.indexOf(needle), i = 0; at >= 0; at = all.indexOf(needle, pieces[i].end)) {
    while (pieces[i].end <= at) i++;
    (pieces[i].end - at === needle.length && (pieces[i - 1]?.end ?? 0) === at ? exact : partial).push(pieces[i]);
  }
  return [...exact, ...named, ...partial].map((hit) => ({
    ...hit,
    el: (hit.el instanceof HTMLOptionElement && hit.el.closest("select")) || editorOf(hit.el),
  }));
}

/** The row or the small box around an element. @param {Element} el @param {Map<Element, boolean>} small */
function blockAround(el, small) {
  const isSmall = (/** @type {Element} */ box) => {
    if (!small.has(box))
      small.set(box, box.childElementCount <= 8 && collapse(box.textContent).length <= CONTEXT_CHARS);
    return small.get(box);
  };
  const control = closest(el, (at) => isControl(at)) ?? el;
  let box = closest(control, (at) => !/^(inline|contents)/.test(getComputedStyle(at).display)) ?? control;
  const row = closest(box, (at) => is(at, "tr,[role=row]"));
  if (row && !row.querySelector("tr")) return row;
  for (let up = parentOf(box); up && up !== pageRoot() && !is(box, ROW_SELECTOR) && isSmall(up); up = parentOf(box))
    box = up;
  return box;
}

/** @param {Line} line @param {string} wanted @param {boolean} values whether what fields hold counts */
function says(line, wanted, values) {
  const thing = (/** @type {import("./lines.js").Part} */ part) => `${part.text} ${(values && part.state) || ""}`;
  const spaced = line.cells.map((cell) => joinCell(cell, String, thing)).join(" ");
  const texts = partsOf(line).map((part) => part.text);
  const readings = [spaced, texts.join("")].flatMap((text) => [text, withoutEdits(text)]);
  return readings.some((text) => collapse(fold(text)).includes(wanted));
}

/** @param {string} text @param {boolean} values */
function* textMatches(text, values) {
  const wanted = collapse(fold(text));
  const [done, reported, small] = [new Set(), new Set(), new Map()];
  const lineKey = (/** @type {Line} */ line) => partsOf(line).findLast(hasContent)?.node;
  const hits = scan(text);
  for (const [i, hit] of hits.entries()) {
    if (!(closest(hit.el, (el) => getComputedStyle(el).display !== "contents") ?? hit.el).checkVisibility()) continue;
    const box = blockAround(hit.el, small);
    if (done.has(box)) continue;
    done.add(box);
    // Boxes nest, so skip the lines that are already reported.
    const lines = walk(box, { wholeFields: true }).lines.filter((line) => !reported.has(lineKey(line)));
    for (const line of lines) reported.add(lineKey(line));
    const saying = lines.filter((line) => says(line, wanted, values));
    // A long field's first words stand in its state too.
    const inText = new Set(saying.flatMap((line) => (line.kind === "pre" ? [lineKey(line)] : [])));
    const matching = saying.filter((line) => line.kind === "pre" || !inText.has(lineKey(line)));
    // Words may run on from one line to the next.
    const runsOn =
      !matching.length &&
      lines.length < 200 &&
      says({ ...lines[0], cells: lines.flatMap((line) => line.cells) }, wanted, values);
    if (matching.length || runsOn) yield { hit, lines, matching: runsOn ? lines : matching, rest: hits.length - i - 1 };
  }
}

/** @param {string} text */
export const hasText = (text) => !textMatches(text, false).next().done;

/** Gives matched plain text a ref, for clicking on. @param {Line} line @param {string} text @returns {Line} */
function withTextRef(line, text) {
  const parts = partsOf(line).filter(hasContent);
  const part = parts.find((each) => squash(each.text + (each.state ?? "")).includes(squash(text))) ?? parts[0];
  const inField = part?.node instanceof Element && isControl(part.node);
  const node = part?.role ? null : inField ? part.node : part && parentOf(part.node);
  return node && !line.opens
    ? { ...line, cells: [...line.cells, [{ node, role: inField ? "in" : "text", text: "" }]] }
    : line;
}

/** @param {string} text @param {number} most */
export function findText(text, most) {
  refresh();
  const found = [];
  let count = 0;
  let shownHeading = null;
  for (const { hit, lines, matching, rest } of textMatches(text, true)) {
    const shown = lines.length <= 8 ? lines : matching.slice(0, most - count);
    const heading = hit.heading && !lines.some((line) => hit.heading?.contains(line.owner)) ? hit.heading : null;
    if (heading && heading !== shownHeading) found.push(...walk(heading).lines.slice(0, 1).map(show));
    shownHeading = heading;
    for (const line of shown) {
      if (line.kind !== "frame")
        found.push((heading ? "  " : "") + show(matching.includes(line) ? withTextRef(line, text) : line));
    }
    const reported = matching.filter((line) => shown.includes(line)).length;
    count += reported;
    if (count >= most) return { lines: found, count, more: Math.max(rest, matching.length - reported) };
  }
  return { lines: found, count, more: 0 };
}

/** @param {string} selector */
export function select(selector) {
  refresh();
  checkSelector(selector);
  try {
    return queryAll(selector);
  } catch {
    throw new Refusal(
      "bad_argument",
      `${JSON.stringify(selector)} is not a CSS selector. To search by words, use browse_find with text.`,
    );
  }
}

/** A hidden checkbox is seen through its label. @param {Element} el */
export const canBeSeen = (el) =>
  isSeen(el) || (is(el, "[type=checkbox],[type=radio],[type=file]") && labelsOf(el).some(isSeen));

/** @param {string} selector @param {number} most */
export function findSelector(selector, most) {
  const all = [...new Set(select(selector).map(editorOf))];
  const seen = all.filter(canBeSeen);
  const lines = seen.slice(0, most).map((el) => {
    const row = isControl(el) ? closest(el, (at) => is(at, ROW_SELECTOR)) : null;
    const line = isControl(el) && walk(row ?? el).lines.find((each) => partsOf(each).some((part) => part.node === el));
    return line && line.cells.length > 1 ? `${labelOf(el)} in ${show(line)}` : line ? show(line) : labelOf(el);
  });
  const only = seen.length === 1 ? seen[0] : !seen.length && all.length === 1 ? all[0] : null;
  return {
    lines,
    count: lines.length,
    more: seen.length - lines.length,
    hidden: all.length - seen.length,
    only: only && refFor(describe(only)),
  };
}
