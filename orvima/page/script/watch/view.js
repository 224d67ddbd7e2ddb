// The page as lines, with its refs kept up to date, and what the model was last shown of it.
import { Refusal, pageRoot } from "../dom.js";
import { lineText, partLabel, partsOf, refMark } from "../read/lines.js";
import { noteWalk } from "../read/reading_ahead.js";
import { walk } from "../read/walk.js";
import { describe, entryOf, knownRef, needsReconciling, reconcile, refFor } from "../refs/refs.js";

/** @typedef {ReturnType<typeof walk>} View */
/** @typedef {import("../read/lines.js").Line} Line */
/** @typedef {import("../read/lines.js").Part} Part */

/** @type {{view: View | null}} */
export const lastShown = { view: null };
/** @type {Element[]} */
export const frameElements = [];

/** Walk the page. It is walked whole, whatever the limit, when refs must be checked against it.
 * @param {Parameters<typeof walk>[1]} options */
export function look(options = {}) {
  const stale = needsReconciling();
  const view = walk(pageRoot(), stale ? { start: options.start } : options);
  noteWalk(view.complete);
  const things = view.lines.flatMap((line) => partsOf(line).filter((part) => part.role));
  if (stale) reconcile(things);
  for (const part of things) part.ref = knownRef(part.node);
  return view;
}

export function refresh() {
  if (needsReconciling()) look();
}

const WITHOUT_REF =
  /^(frame|image|sorted|marked|dialog|alertdialog|tablist|tree|tooltip|group|radiogroup|tabpanel|menu|progressbar|meter)$/;

/** @param {Part} part */
export const takesRef = ({ role }) => Boolean(role && !WITHOUT_REF.test(role));

/** @param {Element} el */
export function frameKey(el) {
  if (!frameElements.includes(el)) frameElements.push(el);
  return frameElements.indexOf(el);
}

/** The driver puts a frame's own lines where it finds this mark. @param {Line} line */
export const frameMark = (line) =>
  line.kind === "frame" ? `\x03${frameKey(/** @type {Element} */ (line.cells[0][0].node))}` : "";

/** A line for the model, with a ref for each control in it. @param {Line} line */
export function show(line) {
  const text = lineText(line, (part) => (takesRef(part) ? (part.ref = refFor(part)) : undefined));
  return text + frameMark(line);
}

/** @param {Element} el */
export function labelOf(el) {
  const part = describe(el);
  return partLabel({ ...part, state: "" }, refFor(part));
}

/** The element a ref means now, if there is one. @param {number} ref */
export function liveElement(ref) {
  refresh();
  const node = entryOf(ref)?.node;
  return node?.isConnected ? node : null;
}

/** @param {number} ref */
export function resolveRef(ref) {
  const node = liveElement(ref);
  if (node) return node;
  const entry = entryOf(ref);
  const mark = refMark(ref);
  if (entry?.twins) {
    throw new Refusal(
      "ambiguous",
      `${mark} was redrawn and cannot be told from elements just like it. Take a new snapshot.`,
    );
  }
  const reusedNode = entry?.reusedNode?.deref();
  const line = reusedNode && look().lines.find((each) => partsOf(each).some((part) => part.node === reusedNode));
  const instead = line ? ` Its place now holds: “${show(line)}”.` : "";
  throw new Refusal("stale_ref", `${mark} is no longer on the page.${instead} Take a new snapshot or use browse_find.`);
}
