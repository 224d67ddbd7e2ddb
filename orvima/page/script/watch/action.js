// One action as this frame sees it: the baseline just before the input, and the changes since.
import { noteTerminal, outputChanges, withoutScrolling } from "../act/terminals.js";
import { lineText, noRef, partsOf, quote, wordsOf } from "../read/lines.js";
import { hasPossibleHosts } from "../read/probe.js";
import { CONTROL_SELECTOR, takesText } from "../read/roles.js";
import { setActed } from "../refs/refs.js";
import { askHook, attributeChanges, enterCause, startWatching, noteActivity, stopWatching, effects } from "./causes.js";
import { causedAmong, compare, compareWithShown, divideChanges, showChanges } from "./changes.js";
import { mutationTime, observe } from "./mutations.js";
import { ignoreRunningAnimations, noteScrolling, settleWithin } from "./settle.js";
import { labelOf, lastShown, look } from "./view.js";

/** @typedef {import("./view.js").View} View */
/** @typedef {import("./changes.js").Change} Change */

const CHANGES_BUDGET = 4000;
const MEANWHILE_BUDGET = 1000;
/** @type {{before: View, after: View | null, time: number, own: Element | null, sampled: Change[], invalid: Set<Element>,
 *   unaimed?: boolean} | null} */
let current = null;

export const isActing = () => current !== null;

/** Take the baseline. For a click this is at the press, so that what hovering shows is no effect.
 * @param {number | null} ref @param {Element | null} own
 * @param {boolean} readBack whether a read-back confirms the action, so that an unchanged last view will do */
export function begin(ref, own, readBack = false) {
  setActed(null);
  const { view } = lastShown;
  const before = readBack && view?.complete && view.time === mutationTime() ? view : look();
  setActed(ref);
  current = { before, after: null, time: mutationTime(), own, sampled: [], invalid: new Set() };
  startWatching("action", before.live);
  ignoreRunningAnimations();
  for (const type of ["scroll", "scrollend"]) addEventListener(type, onScroll, true);
  addEventListener("invalid", onInvalid, true);
  enterCause("action");
  return current;
}

/** @param {Event} event */
function onScroll(event) {
  // A pane that scrolls while other things change is a log or a carousel.
  attributeChanges();
  if (event.target instanceof Element && takesText(event.target)) return; // It follows its caret.
  if (!current || (event.target === document ? !effects.scrolled : effects.byOthers)) return;
  effects.scrolled = true;
  noteScrolling(event);
}

/** Scripts that only check validity fire this too; the browser also focuses the field when it objects. @param {Event} event */
function onInvalid({ target }) {
  if (target instanceof Element) current?.invalid.add(target);
}

/** @param {number} cap */
export async function settle(cap) {
  if (document.readyState === "loading") {
    const parsed = new Promise((resolve) => document.addEventListener("readystatechange", resolve, { once: true }));
    await Promise.race([parsed, new Promise((resolve) => setTimeout(resolve, 3 * cap))]);
  }
  observe(document);
  document.addEventListener("readystatechange", noteActivity);
  const now = current;
  const sample =
    now &&
    (() => {
      if (mutationTime() !== now.time) now.sampled.push(...causedAmong(compare(now.before.lines, look().lines)));
    });
  const pending = await settleWithin(cap, now?.own ?? null, sample);
  return { pending, grew: !now || effects.grew };
}

/** What has changed since the model last looked, within the part that it was shown. @param {View} now */
function sinceShown(now) {
  const shown = lastShown.view;
  if (!shown) return [];
  if (shown.complete) return compareWithShown(shown.lines, now.lines);
  const owners = new Set(shown.lines.map((line) => line.owner));
  const end = now.lines.slice(0, 2 * shown.lines.length).findLastIndex((line) => owners.has(line.owner)) + 1;
  // The last line that was walked may have been cut short.
  return compare(shown.lines.slice(0, -1), now.lines.slice(0, end ? end - 1 : shown.lines.length));
}

/** Some menus call themselves tooltips, but a tooltip has no controls. @param {Change} change */
const isTooltip = ({ old, now }) =>
  [old, now].some(
    (line) =>
      line &&
      partsOf(line).every(({ node }) => {
        const tooltip = (node instanceof Element ? node : node.parentElement)?.closest("[role=tooltip]");
        return tooltip && !tooltip.querySelector(CONTROL_SELECTOR);
      }),
  );

/** Whether a line changed only because its click listener was just discovered.
 * @param {Change["old"]} old @param {Change["now"]} now */
function foundClickable(old, now) {
  const [before, after] = [old, now].map((line) => (line ? partsOf(line) : []));
  return (
    before.every((part) => !part.role) &&
    after.some((part) => part.role === "clickable") &&
    old &&
    wordsOf(before) === wordsOf(after)
  );
}

/** @param {Change[]} changes @param {View} view */
function replacesPage(changes, view) {
  const size = (/** @type {number} */ sum, /** @type {{text: string} | undefined} */ line) =>
    sum + (line?.text.length ?? 0);
  const fresh = changes.map(({ now }) => now).reduce(size, 0);
  return fresh > CHANGES_BUDGET && fresh > view.lines.reduce(size, 0) / 2;
}

/** @param {Element} field */
const validationError = (field) =>
  `${labelOf(field)}: ${quote(/** @type {HTMLInputElement} */ (field).validationMessage)}`;

/** Reports the action's changes. With no action begun, as after a wait, reports all since the last reply. */
export function report() {
  const begun = current !== null;
  const action = current ?? begin(null, null);
  attributeChanges();
  const after = (action.after = look());
  action.unaimed ||= !begun;
  const unheard = sinceShown(after);
  const caused = action.unaimed ? unheard : causedAmong(compare(action.before.lines, after.lines));
  const news = divideChanges(caused, unheard, lastShown.view?.complete ? lastShown.view.lines : null);
  const meanwhile = news.meanwhile.filter(({ old, now }) => !foundClickable(old, now));
  const lasting = new Set(after.lines.map((line) => line.text));
  const sampled = action.sampled.flatMap(({ now }) => (now && !lasting.has(now.text) ? [now] : []));
  const flashed = sampled
    .filter((line) => !caused.length || line.kind === "alert")
    .map((line) => lineText(line, noRef));
  const replaced = replacesPage(caused, after);
  const rejected = [...action.invalid].some((field) => field.matches(":focus:invalid"));
  const { later, others, mine } = askHook();
  return {
    changes: showChanges(replaced ? [] : [...outputChanges(), ...withoutScrolling(news.changes)], CHANGES_BUDGET),
    meanwhile: showChanges(withoutScrolling(meanwhile), MEANWHILE_BUDGET),
    effect: caused.some((change) => !isTooltip(change)),
    replaced,
    outdated: [...caused, ...unheard].flatMap(({ old }) => (old ? [old.text] : [])).slice(0, 200),
    flashed: [...new Set(flashed)].slice(0, 3),
    invalid: rejected ? [...action.invalid].slice(0, 10).map(validationError) : [],
    restyled: effects.restyled,
    scrolled: effects.scrolled,
    moved: effects.moved,
    retitled: effects.retitled,
    possibleHosts: hasPossibleHosts(),
    later,
    others,
    mine,
  };
}

/** @param {boolean} reported whether the last report reached the model */
export function end(reported) {
  if (reported && current?.after) lastShown.view = current.after;
  current = null;
  noteTerminal(null);
  setActed(null);
  stopWatching();
}

/** The lines that the action has brought up so far, and perhaps those that it has changed. */
export const appeared = (changedToo = false) =>
  current
    ? compare(current.before.lines, look().lines).flatMap(({ old, now }) => (now && (changedToo || !old) ? [now] : []))
    : [];
