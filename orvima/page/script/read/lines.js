// The outline's lines, and their text and Markdown. Page text is escaped so that it cannot pass for structure.
import { shorten } from "../dom.js";

/** A piece of a line: words of the page, or with a role, something that can have a ref.
 * @typedef {{node: Node, text: string, role?: string, state?: string, unnamed?: boolean, isMarker?: boolean,
 *   ref?: number}} Part */
/** `kind` is a role such as "row" or "heading", "pre", or "" for plain text. A line that `opens` has
 * the lines of a container indented under it; `zone` is what the budget sorts by.
 * @typedef {{kind: string, cells: Part[][], owner: Element, depth: number, zone: string, opens?: boolean,
 *   text: string}} Line */

/** @param {string} text */
const escapeRefs = (text) => text.replace(/\[((?:f\d+:)?e\d+)\]/g, "\\[$1\\]");

/** @param {string} text @param {number} most */
export const quote = (text, most = 200) => escapeRefs(JSON.stringify(shorten(text, most)));

/** The driver numbers refs across frames and documents; it finds ours by these marks. @param {number} ref */
export const refMark = (ref) => `\x01${ref}\x02`;

/** @param {Part} part @param {number | undefined} ref */
export function partLabel({ role, text, state }, ref) {
  return `${role}${text ? ` ${quote(text)}` : ""}${ref ? ` ${refMark(ref)}` : ""}${state ? ` ${state}` : ""}`;
}

/** Joins a cell's parts. Adjacent text is escaped as one run, so a page cannot forge a ref across elements.
 * @param {Part[]} cell @param {(text: string) => string} words @param {(part: Part) => string} thing */
export function joinCell(cell, words, thing) {
  const pieces = [];
  let run = "";
  for (const part of cell) {
    if (part.role) {
      pieces.push(words(run), thing(part));
      run = "";
    } else run += part.text;
  }
  pieces.push(words(run));
  return pieces.filter(Boolean).join(" ");
}

/** @param {string} run */
export const collapse = (run) => run.replace(/\s+/g, " ").trim();

/** @param {string} run */
const escapeRun = (run) => (run ? escapeRefs(collapse(run)).replaceAll("|", "\\|") : "");
/** Code keeps its spaces. @param {string} run */
const escapeCode = (run) =>
  escapeRefs(run.replaceAll("\t", "    ").replace(/\s/g, " ").trimEnd()).replaceAll("|", "\\|");
const LOOKS_STRUCTURAL = /^(?:[a-z]+ "|[a-z]+:$|(?:row|heading|alert|text|frame|dialog):|[-+~] |…)/;

/** @param {Line} line @param {(part: Part) => number | undefined} refOf */
export function lineText({ kind, cells, opens }, refOf) {
  const words = kind === "pre" ? escapeCode : escapeRun;
  const body = cells.map((cell) => joinCell(cell, words, (part) => partLabel(part, refOf(part)))).join(" | ");
  if (opens) return `${body}:`;
  const plain = cells.length === 1 && cells[0].every((part) => !part.role);
  if (kind === "heading" && plain) return `heading ${quote(joinCell(cells[0], collapse, String), 400)}`;
  if (kind === "heading" || kind === "row" || kind === "alert") return `${kind}: ${body}`;
  const first = cells[0].find(hasContent);
  return !first?.role && LOOKS_STRUCTURAL.test(body.trimStart()) ? `text: ${body}` : body;
}

export const noRef = () => undefined;

/** @param {Line} line */
export const partsOf = (line) => (line.cells.length === 1 ? line.cells[0] : line.cells.flat());

/** @param {Part} part */
export const hasContent = (part) => Boolean(part.role || part.text.trim());

/** @param {Part[]} parts */
export const wordsOf = (parts) => collapse(parts.map((part) => (part.role ? ` ${part.text} ` : part.text)).join(""));

/** @param {string} text */
export const escapeMarkdown = (text) => text.replace(/[\\|[\]`<]/g, "\\$&");

/** @param {Part} part */
export function partMarkdown(part) {
  const { node, role, text } = part;
  if (node instanceof HTMLAnchorElement && /^(https?|mailto|tel):/.test(node.href)) {
    return `[${escapeMarkdown(text)}](${node.href.replace(/[()| ]/g, (c) => `%${c.charCodeAt(0).toString(16)}`)})`;
  }
  if (role === "marked" || role === "sorted") return ` (${part.state}) `;
  if (role === "image") return `![${escapeMarkdown(text)}]`;
  return role === "link"
    ? escapeMarkdown(text)
    : ` ${escapeMarkdown(part.state || role === "frame" ? partLabel(part, undefined) : text)} `;
}

/** @param {Line | undefined} a @param {Line} b */
export function sameBlock(a, b) {
  if (a?.kind !== b.kind) return false;
  if (b.kind === "row")
    return a.owner.closest("table,[role=grid],[role=table]") === b.owner.closest("table,[role=grid],[role=table]");
  return b.kind === "listitem" || (b.kind === "pre" && a.owner.closest("pre") === b.owner.closest("pre"));
}

/** What goes before a list item. A number is the item's own bullet. @param {Line} line */
export function bullet({ owner, cells }) {
  let depth = -1;
  for (let at = owner.closest("li"); at; at = at.parentElement?.closest("li") ?? null) depth++;
  const isNumbered = cells[0][0]?.isMarker && /^\d+\. $/.test(cells[0][0].text);
  return `${"  ".repeat(Math.max(depth, 0))}${isNumbered ? "" : "- "}`;
}

/** @param {Line} line */
const cellsMarkdown = (line) =>
  line.cells.map((cell) =>
    collapse(cell.map((part) => (part.role ? partMarkdown(part) : escapeMarkdown(part.text))).join("")),
  );

/** @param {string[]} cells */
const rowMarkdown = (cells) => `| ${cells.join(" | ")} |`;

/** Whether a row names its table's columns. @param {Line} line */
export const isHeaderRow = ({ kind, owner }) =>
  kind === "row" &&
  (owner.parentElement?.localName === "thead" ||
    owner.querySelector("[role=columnheader]") !== null ||
    [...owner.children].every((cell) => cell.localName === "th" || !cell.textContent.trim()));

/** The lines that start a Markdown table at row `i`. A table that is read on gets its header again, and one with no
 * header gets an empty one. @param {Line[]} lines @param {number} i */
function tableStart(lines, i) {
  let top = i;
  while (sameBlock(lines[top - 1], lines[i])) top--;
  const header = isHeaderRow(lines[top]) ? cellsMarkdown(lines[top]) : null;
  // Markdown drops the cells of a row that is wider than its header.
  const widths = lines.slice(i, i + 200).map((line) => (sameBlock(line, lines[i]) ? line.cells.length : 0));
  const names = Array.from({ length: Math.max(header?.length ?? 0, ...widths) }, (_, at) => header?.[at] ?? "");
  const start = `${rowMarkdown(names)}\n|${" --- |".repeat(names.length)}`;
  return header && top === i ? start : `${start}\n${rowMarkdown(cellsMarkdown(lines[i]))}`;
}

/** Line `i` as Markdown. @param {Line[]} lines @param {number} i @param {boolean} first of a page */
export function markdownOf(lines, i, first) {
  const line = lines[i];
  const continues = !first && sameBlock(lines[i - 1], line);
  const gap = continues || first ? "" : "\n";
  if (line.kind === "pre") {
    const code = partsOf(line).map((part) => part.text);
    return `${gap}    ${code.join("")}`;
  }
  if (line.kind === "row") return continues ? rowMarkdown(cellsMarkdown(line)) : gap + tableStart(lines, i);
  const text = cellsMarkdown(line).filter(Boolean).join(" ");
  if (line.kind === "heading") {
    const heading = line.owner.closest("h1,h2,h3,h4,h5,h6,[aria-level]");
    const level = Number(heading?.getAttribute("aria-level") ?? heading?.localName[1]) || 2;
    return `${gap}${"#".repeat(Math.min(level, 6))} ${text}`;
  }
  if (line.kind === "listitem")
    return (
      gap + (continues && lines[i - 1].owner.closest("li") === line.owner.closest("li") ? "  " : bullet(line)) + text
    );
  return gap + text.replace(/^#/, "\\#");
}
