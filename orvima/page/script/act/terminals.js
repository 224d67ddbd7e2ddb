// A terminal's answer to a command. It comes with no request to follow, and may be painted with no mutation.
import { printable } from "../dom.js";
import { editorText, isTerminalScreen, screenText } from "../read/editor_text.js";
import { lineText, noRef, partsOf } from "../read/lines.js";
import { isSecret, maskSecrets } from "../read/secrets.js";
import { copyPaintedTerminal, copyWhole } from "./copying.js";

/** @typedef {import("../read/lines.js").Line} Line */
/** @typedef {import("../watch/changes.js").Change} Change */

const LOOK_MS = 40;
const STILL_MS = 120;
/** A frame must answer the driver within two seconds. */
const MOST_WAIT_MS = window === top ? 3000 : 1400;
const OUTPUT_BUDGET = 3000;
const PROMPT = /[$#%>❯»:?\]]$/;
/** The terminal that this action types into, all that it showed `before`, and the `output` since.
 * @type {{terminal: Element, before: string, output: string[] | null} | null} */
let exchange = null;

/** Call before the first key. @param {Element | null} el what the keys are for, or null when the action is over */
export function noteTerminal(el) {
  exchange = null;
  if (!el || !isTerminalScreen(el)) return;
  copyWhole(el);
  exchange = { terminal: el, before: editorText(el), output: null };
}

/** The lines from the old prompt on. A terminal forgets its oldest lines, and a program may clear it.
 * @param {Element} terminal @param {string} before */
function linesSince(terminal, before) {
  copyWhole(terminal);
  const [all, earlier] = [editorText(terminal), before.slice(0, before.lastIndexOf("\n") + 1)];
  const known = all.startsWith(earlier) ? earlier : earlier.slice(-500);
  const at = known === earlier && all.startsWith(earlier) ? 0 : all.lastIndexOf(known);
  const text = at < 0 ? screenText(terminal) : all.slice(at + known.length);
  const lines = all === before || isSecret(terminal) ? [] : maskSecrets(printable(text)).split("\n");
  let room = OUTPUT_BUDGET;
  const cut = lines.findLastIndex((line) => (room -= line.length + 7) < 0) + 1;
  return cut ? [`(${cut} earlier lines are in the terminal's snapshot)`, ...lines.slice(cut)] : lines;
}

/** Whether the screen can be `read` at all, and whether it is `idle` at a prompt.
 * @param {boolean} entered whether a command was sent, and not only typed */
export async function awaitOutput(entered) {
  const now = exchange;
  if (!now) return null;
  const began = performance.now();
  for (let [text, changedAt] = [/** @type {string | null} */ (null), began]; ; ) {
    copyPaintedTerminal();
    const [shown, time] = [screenText(now.terminal), performance.now()];
    if (shown !== text) [text, changedAt] = [shown, time];
    const idle = time - changedAt >= STILL_MS && (!entered || !shown || PROMPT.test(shown));
    if (idle || time - began > MOST_WAIT_MS) {
      now.output = linesSince(now.terminal, now.before);
      return { read: shown !== "", idle };
    }
    await new Promise((resolve) => setTimeout(resolve, LOOK_MS));
  }
}

/** @param {Line | undefined} line */
function screenOf(line) {
  const node = line?.kind === "pre" && partsOf(line)[0].node;
  return node instanceof Element && isTerminalScreen(node) ? node : null;
}

/** Lines that scroll off a terminal have not gone, and the rows of its screen say less than its output.
 * @param {Change[]} changes @returns {Change[]} */
export const withoutScrolling = (changes) =>
  changes.flatMap((change) => {
    const screen = screenOf(change.now ?? change.old);
    if (!screen) return [change];
    return change.now && !change.moved && !(exchange?.output && screen === exchange.terminal)
      ? [{ now: change.now }]
      : [];
  });

/** @returns {Change[]} */
export function outputChanges() {
  const node = exchange?.terminal;
  return (exchange?.output ?? []).flatMap((text) => {
    if (!node || !text.trim()) return [];
    const line = { kind: "pre", cells: [[{ node, text }]], owner: node, depth: 0, zone: "", text };
    return [{ now: { ...line, text: lineText(line, noRef) } }];
  });
}
