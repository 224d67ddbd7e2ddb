// What a key or a choice would set off.
import { closest, within } from "../dom.js";
import { focusedField } from "../read/editors.js";
import { isControl } from "../read/roles.js";
import { isSeen } from "../read/visibility.js";
import { knownRoots } from "../watch/mutations.js";
import { BUTTON_SELECTOR, isDialog } from "./around.js";
import { codeAt, codeRunBy, isTerminal } from "./code.js";
import { MOST_BUTTONS, clickContext, redacted, safeText, contextOf, receiverOf } from "./element.js";

/** @param {string} chord */
const sortedKeys = (chord) => chord.toLowerCase().split("+").sort().join("+");

/** The controls that a key may press from afar: one that claims it as a shortcut or, for Enter on no control,
 * those of an open dialog. @param {Element} receiver @param {string} key @param {string} chord */
function shortcutControls(receiver, key, chord) {
  const everywhere = (/** @type {string} */ selector) =>
    [...new Set([document, ...knownRoots()])].flatMap((root) => [...root.querySelectorAll(selector)]);
  const controls = everywhere("[accesskey],[aria-keyshortcuts]").filter(
    (each) =>
      (chord.includes("Alt+") && each.getAttribute("accesskey")?.toLowerCase() === key.toLowerCase()) ||
      each.getAttribute("aria-keyshortcuts")?.split(" ").map(sortedKeys).includes(sortedKeys(chord)),
  );
  if (key === "Enter" && !isControl(receiver)) {
    const dialog =
      closest(receiver, isDialog) ??
      everywhere("dialog[open],[role=dialog],[role=alertdialog],.modal").findLast(isSeen);
    controls.push(...[...(dialog?.querySelectorAll(BUTTON_SELECTOR) ?? [])].slice(-MOST_BUTTONS).filter(isSeen));
  }
  return controls.slice(0, MOST_BUTTONS);
}

/** The options that a key can choose in a native list. @param {Element} el @param {string} key */
function optionsReached(el, key) {
  if (!(el instanceof HTMLSelectElement)) return [];
  const options = [...el.options].filter((option) => !option.disabled || option.selected);
  const at = options.findIndex((option) => option.selected);
  const step = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 }[key];
  const jumps = /^(Home|End|Page.*)$/.test(key);
  const reached = options.filter(({ label }, i) =>
    step ? i === at + step : jumps || label.toLowerCase().startsWith(key.toLowerCase()),
  );
  return reached.slice(0, 50).map((option) => safeText(option.label));
}

/** Keys go to the focus if that is inside `el`.
 * @param {Element} el @param {string} key @param {string} chord as aria-keyshortcuts spells it */
export function keyContext(el, key, chord) {
  const now = focusedField();
  const receiver = now && now !== el && within(now, el) ? now : receiverOf(el);
  const running = key === "Enter" || isTerminal(receiver) ? codeAt(receiver) : null;
  return {
    context: {
      ...contextOf(receiver, key === "Enter" || key === " "),
      ...(running && { ...running, code: redacted(running.code).toWellFormed() }),
    },
    claimed: shortcutControls(receiver, key, chord).map(clickContext),
    labels: optionsReached(receiver, key),
  };
}

/** The code that a button named Run would run, or null if the page has none. @param {Element} el @param {boolean} several */
export function codeContext(el, several) {
  const code = codeRunBy(receiverOf(el), several);
  return code && redacted(code).toWellFormed();
}

/** A list, and the labels that `values` stand for in it. @param {Element} el @param {string[]} values */
export function choiceContext(el, values) {
  const options = el instanceof HTMLSelectElement ? [...el.options] : [];
  const labelFor = (/** @type {string} */ value) =>
    options.find((option) => option.value.toLowerCase() === value.toLowerCase())?.label ?? value;
  return { context: clickContext(el), labels: values.map((value) => safeText(labelFor(value))) };
}
