// The same lines as Markdown, for reading.
import { collapse, partLabel } from "./lines.js";

/** @typedef {import("./lines.js").Line} Line */

/** @param {string} text */
const escapeMarkdown = (text) => text.replace(/[\\|[\]`<]/g, "\\$&");

/** @param {import("./lines.js").Part} part */
function thingMarkdown(part) {
  const { node, role, text } = part;
  if (node instanceof HTMLAnchorElement && /^(https?|mailto|tel):/.test(node.href)) {
    return `[${escapeMarkdown(text)}](${node.href.replace(/[()| ]/g, (c) => `%${c.charCodeAt(0).toString(16)}`)})`;
  }
  if (role === "image") return `![${escapeMarkdown(text)}]`;
  return role === "link"
    ? escapeMarkdown(text)
    : ` ${escapeMarkdown(part.state || role === "frame" ? partLabel(part, undefined) : text)} `;
}

/** @param {Line | undefined} a @param {Line} b */
function sameBlock(a, b) {
  if (a?.kind !== b.kind) return false;
  if (b.kind === "row")
    return a.owner.closest("table,[role=grid],[role=table]") === b.owner.closest("table,[role=grid],[role=table]");
  return b.kind === "listitem" || (b.kind === "pre" && a.owner.closest("pre") === b.owner.closest("pre"));
}

/** @param {Line} line */
function bullet({ owner }) {
  const item = owner.closest("li");
  let depth = -1;
  for (let at = item; at; at = at.parentElement?.closest("li") ?? null) depth++;
  const list = item?.parentElement;
  const number = item && list instanceof HTMLOListElement ? [...list.children].indexOf(item) + list.start : null;
  return `${"  ".repeat(Math.max(depth, 0))}${number === null ? "-" : `${number}.`} `;
}

/** Line `i`, with whatever must precede or follow it. @param {Line[]} lines @param {number} i @param {boolean} first of a page */
export function markdownOf(lines, i, first) {
  const line = lines[i];
  const continues = !first && sameBlock(lines[i - 1], line);
  const gap = continues || first ? "" : "\n";
  if (line.kind === "pre") {
    const code = line.cells
      .flat()
      .map((part) => part.text)
      .join("");
    return `${gap}    ${code}`;
  }
  const cells = line.cells.map((cell) =>
    collapse(cell.map((part) => (part.role ? thingMarkdown(part) : escapeMarkdown(part.text))).join("")),
  );
  if (line.kind === "row")
    return `${gap}| ${cells.join(" | ")} |${continues ? "" : `\n|${" --- |".repeat(cells.length)}`}`;
  const text = cells.filter(Boolean).join(" ");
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
