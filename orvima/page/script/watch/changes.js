// The difference between two views: lines that came, went, changed or moved.
import { append } from "../dom.js";
import { hasContent, lineText, partsOf, quote, wordsOf } from "../read/lines.js";
import { entryOf } from "../refs/refs.js";
import { causedByAction, nearestMark, wasInserted } from "./causes.js";
import { show } from "./view.js";

/** @typedef {import("../read/lines.js").Line} Line */
/** `joined` marks an old line whose parts have all become part of another line, and so have not gone.
 * @typedef {{old?: Line, now?: Line, moved?: boolean, above?: Line, joined?: boolean}} Change */

const REMOVALS_SHOWN = 8;

/** @param {Line} line */
const firstControl = (line) => partsOf(line).find((part) => part.role);

/** The indexes of a longest increasing subsequence, skipping negative values. @param {number[]} values */
function longestIncreasing(values) {
  /** @type {number[]} */
  const tails = [];
  const previous = new Array(values.length).fill(-1);
  values.forEach((value, i) => {
    if (value < 0) return;
    let [low, high] = [0, tails.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (values[tails[middle]] < value) low = middle + 1;
      else high = middle;
    }
    previous[i] = tails[low - 1] ?? -1;
    tails[low] = i;
  });
  const run = new Set();
  for (let i = tails.at(-1) ?? -1; i >= 0; i = previous[i]) run.add(i);
  return run;
}

/** For each new line, the index of the old one that reads the same, or -1. Among lines that read alike, the
 * same element comes first, so that the right one of ten "Add" buttons is seen to change.
 * @param {Line[]} old @param {Line[]} now */
function matchLines(old, now) {
  const matches = new Array(now.length).fill(-1);
  const free = new Set(old.keys());
  const first = (/** @type {Line} */ line) => firstControl(line)?.node ?? line.owner;
  /** @param {(line: Line) => unknown} keyOf */
  const pass = (keyOf) => {
    /** @type {Map<unknown, number[]>} */
    const waiting = new Map();
    for (const i of [...free].reverse()) append(waiting, keyOf(old[i]), i);
    now.forEach((line, j) => {
      const list = matches[j] < 0 ? waiting.get(keyOf(line)) : undefined;
      const at = list?.findLastIndex((i) => old[i].text === line.text) ?? -1;
      if (list && at >= 0) free.delete((matches[j] = list.splice(at, 1)[0]));
    });
  };
  pass(first);
  // A control that is still on the page is not another one that reads as it did.
  pass((line) => {
    const ref = firstControl(line)?.ref;
    return ref && entryOf(ref)?.node ? ref : line.text;
  });
  return { matches, free };
}

/** @param {Line[]} before @param {Line[]} after @returns {Change[]} */
export function compare(before, after) {
  const same = (/** @type {Line} */ a, /** @type {Line} */ b) => a === b || (a.text === b.text && a.owner === b.owner);
  let [head, tail] = [0, 0];
  const most = Math.min(before.length, after.length);
  while (head < most && same(before[head], after[head])) head++;
  while (head + tail < most && same(before[before.length - 1 - tail], after[after.length - 1 - tail])) tail++;
  const [old, now] = [before.slice(head, before.length - tail), after.slice(head, after.length - tail)];
  if (old.length === now.length && old.every((line, i) => line.text === now[i].text)) return [];

  const { matches, free } = matchLines(old, now);
  let steady = longestIncreasing(matches);
  // When two lines swap, the one that moved is the one that was taken out and put back.
  if (matches.some((i, j) => i >= 0 && !steady.has(j) && !wasInserted(now[j].owner))) {
    steady = longestIncreasing(matches.map((i, j) => (wasInserted(now[j].owner) ? -1 : i)));
  }
  /** The key that pairs a changed line with its old version: its first control, or its block. @param {Line} line */
  const tie = (line) => {
    const part = firstControl(line);
    return part ? (part.ref ?? part.node) : line.owner;
  };
  /** @type {Map<unknown, number[]>} */
  const tied = new Map();
  for (const i of [...free].reverse()) append(tied, tie(old[i]), i);
  /** @type {Change[]} */
  const changes = [];
  now.forEach((line, j) => {
    if (steady.has(j)) return;
    const i = matches[j] >= 0 ? matches[j] : (tied.get(tie(line))?.pop() ?? -1);
    free.delete(i);
    changes.push({ old: old[i], now: line, moved: matches[j] >= 0, above: after[head + j - 1] });
  });
  const staying = new Map(changes.flatMap(({ now }) => contentOf(now).map((part) => [part.node, reads(part)])));
  const hasJoined = (/** @type {Line} */ line) =>
    Boolean(firstControl(line)) && contentOf(line).every((part) => staying.get(part.node) === reads(part));
  const removals = [...free].map((i) => ({ old: old[i], joined: hasJoined(old[i]) }));
  // A line that has taken in another is a change of that one, and not an addition.
  const origins = new Map(
    removals.flatMap(({ old, joined }) => (joined ? contentOf(old).map((part) => [part.node, old]) : [])),
  );
  for (const change of changes)
    change.old ??= contentOf(change.now)
      .map(({ node }) => origins.get(node))
      .find(Boolean);
  return [...removals, ...changes];
}

/** Like `compare`, and a line that reads as before has changed too if a ref in it is no longer the one that was shown.
 * @param {Line[]} shown @param {Line[]} after @returns {Change[]} */
export function compareWithShown(shown, after) {
  const changes = compare(shown, after);
  const [olds, nows] = [new Set(changes.map(({ old }) => old)), new Set(changes.map(({ now }) => now))];
  const kept = shown.filter((line) => !olds.has(line));
  after
    .filter((line) => !nows.has(line))
    .forEach((now, i) => {
      const old = kept[i];
      if (old === now || old?.text !== now.text) return;
      const refs = refsOf(now);
      if (refsOf(old).some((ref, at) => ref && ref !== refs[at])) changes.push({ old, now });
    });
  return changes;
}

/** @param {Line} line */
const refsOf = (line) => partsOf(line).flatMap((part) => (part.role ? [part.ref] : []));

/** What shows that two versions are of one line. @param {Line | undefined} line @returns {unknown[]} */
const traitsOf = (line) => (line ? [line.text, ...contentOf(line).map((part) => part.ref ?? part.node)] : []);

/** Divides what the model has yet to hear of into the action's changes and the rest. The page may have changed between
 * the last reply and the action, so each change is given as against what was shown, and only once.
 * @param {Change[]} caused since the action began @param {Change[]} unheard since the last reply
 * @param {Line[] | null} shown the whole page as the model has it, if it does */
export function divideChanges(caused, unheard, shown) {
  const made = new Set(caused.map(({ now }) => now));
  const removed = new Set(caused.flatMap(({ old, now }) => (now ? [] : traitsOf(old))));
  const isOwn = (/** @type {Change} */ { old, now }) =>
    now ? made.has(now) : traitsOf(old).some((trait) => removed.has(trait));
  const own = unheard.filter(isOwn);
  const told = new Set(own.flatMap(({ old, now }) => (now ? [now] : traitsOf(old))));
  const rest = caused.filter(({ old, now }) => (now ? !told.has(now) : !traitsOf(old).some((each) => told.has(each))));
  const known = new Set(rest.length ? shown?.flatMap(refsOf) : []);
  const further = rest.flatMap((change) => {
    if (!shown) return [change];
    // The action has put the line back as it was shown.
    if (change.now) return [{ old: change.now, now: change.now }];
    // A line that came and went since the last reply is news only if a search has shown it.
    return change.old && refsOf(change.old).some((ref) => ref && !known.has(ref)) ? [change] : [];
  });
  const changes = [...own, ...further];
  return {
    changes: [...changes.filter(({ now }) => !now), ...changes.filter(({ now }) => now)],
    meanwhile: unheard.filter((change) => !isOwn(change)),
  };
}

/** @param {import("../read/lines.js").Part} part */
const reads = (part) => `${part.text}\0${part.state ?? ""}`;

/** @param {Line | undefined} line */
const contentOf = (line) => (line ? partsOf(line).filter(hasContent) : []);

/** The action's own changes. Each is judged by the parts that differ, so a clock beside a button is not the
 * button's doing. @param {Change[]} changes */
export function causedAmong(changes) {
  /** @param {"old" | "now"} side */
  const readings = (side) =>
    new Map(changes.flatMap((change) => contentOf(change[side]).map((part) => [part.node, reads(part)])));
  const [olds, nows] = [readings("old"), readings("now")];
  /** @param {Line | undefined} line @param {Line | undefined} partner @param {typeof olds} otherSide */
  const differing = (line, partner, otherSide) => {
    const kept = new Set(contentOf(partner).map(reads));
    return contentOf(line).filter((part) => !kept.has(reads(part)) && otherSide.get(part.node) !== reads(part));
  };
  return changes.filter(({ old, now }) => {
    const parts = [...differing(old, now, nows), ...differing(now, old, olds)];
    if (parts.length) return parts.some((part) => causedByAction(part.node));
    return contentOf(now ?? old).some((part) => nearestMark(part.node) === true);
  });
}

/** @param {Change[]} all @param {number} budget @returns {{lines: string[], left: number, full?: boolean}} */
export function showChanges(all, budget) {
  const changes = all.filter(({ joined }) => !joined);
  const lines = [];
  let removals = 0;
  let room = budget;
  for (const { old, now, moved, above } of changes) {
    if (!now && (++removals > REMOVALS_SHOWN || room < budget / 2)) continue;
    if (room < (now?.text.length ?? 0)) return { lines, left: changes.length - lines.length, full: true };
    const sign = now
      ? `${old ? "~" : "+"}${moved ? ` (moved ${above ? `after ${quote(wordsOf(partsOf(above)), 30)}` : "to the top"})` : ""}`
      : "-";
    const text = now ? show(now) : old ? lineText(old, (part) => part.ref) : "";
    lines.push(`${sign} ${text}`);
    room -= text.length + 6;
  }
  return { lines, left: changes.length - lines.length };
}
