// What the driver can call in each frame's isolated world.
import { aim, boxOf, checkClickable, inReach, outOfFrame, pointInView, pointedAt, hoverTargetFor } from "./act/aim.js";
import { endPasteGuard, guardPaste, listenForClipboard, offerPaste } from "./act/clipboard.js";
import { afterClick, caretSince, checkedOf, hasMoved, noteCaret, noteSubject } from "./act/confirm.js";
import { copyEditorsIn, copyWhole, copyPaintedTerminal, pasteInto } from "./act/copying.js";
import {
  awaitNextBox,
  checkField,
  erasures,
  fieldIn,
  filesSeen,
  isFileInput,
  keepsFiles,
  openBox,
  prepareField,
  selectAgain,
} from "./act/fields.js";
import { expectInput, inputDelivery, keysStay, listenForInput } from "./act/guard.js";
import {
  choiceKept,
  chooseNative,
  findOption,
  keepTyped,
  leaveList,
  openState,
  tookOff,
  nativeList,
  searchesBy,
} from "./act/options.js";
import { beginChoice, endChoice, giveFiles, listenForChoices, takePicker, watchForPicker } from "./act/pickers.js";
import { findScrollEnd, scrollPane, scrollResult, windowMetrics } from "./act/scroll.js";
import { wheelIntoView } from "./act/wheel.js";
import { holdsOldValue, putBack, readBack, readTakenPaste, readTyped } from "./act/read_back.js";
import { planReplacement } from "./act/replacing.js";
import { awaitOutput } from "./act/terminals.js";
import { Refusal, focused, pageRoot, queryAll, shorten, tidy } from "./dom.js";
import { content } from "./extract/content.js";
import { readRows } from "./extract/reading.js";
import { isCodeEditor } from "./read/editor_text.js";
import { findEditors, focusedField } from "./read/editors.js";
import { findByName } from "./read/by_name.js";
import { canBeSeen, findSelector, findText, hasText, select } from "./read/find.js";
import { inView, outline } from "./read/outline.js";
import { neighbourToHover } from "./read/pointer.js";
import { adopt, adoptKeyed, takePossibleHosts } from "./read/probe.js";
import { noteWalk, pauseReadingAhead, resumeReadingAhead } from "./read/reading_ahead.js";
import { roleOf } from "./read/roles.js";
import { isCode, isSecret, maskSecrets } from "./read/secrets.js";
import { isSeen } from "./read/visibility.js";
import { newMemo, rowAround } from "./refs/identity.js";
import { describe, entryOf, refFor } from "./refs/refs.js";
import { allText, knowSecrets, secretsInPage, storedValues } from "./secrets/contents.js";
import { coverSecrets, uncoverSecrets } from "./secrets/covering.js";
import { beginPrinting, endPrinting } from "./secrets/printing.js";
import { expectStoredSecrets, noteFocus } from "./secrets/typing.js";
import { isTerminal } from "./context/code.js";
import { fieldLeftFor } from "./context/form.js";
import { choiceContext, codeContext, keyContext } from "./context/keys.js";
import { leavingReport, reportWhenLeaving } from "./context/leaving.js";
import { readTransaction } from "./context/transaction.js";
import { clickContext, hrefOf } from "./context/element.js";
import { begin, end, isActing, report, settle } from "./watch/action.js";
import { announceAction, markUnrelated, removeHook, nextActivity } from "./watch/causes.js";
import { stopObserving } from "./watch/mutations.js";
import { hasPendingWork, nextChange, nextFrame, staysIdle } from "./watch/settle.js";
import { frameElements, frameKey, refresh, resolveRef, liveElement } from "./watch/view.js";
import { pageTools, runPageTool, stopPageTool, toolFormContext } from "./webmcp/tools.js";

/** What the dispatcher needs to know of an element. @param {Element} el */
function subject(el) {
  const part = describe(el);
  const field = fieldIn(el);
  const found = { ref: refFor(part), role: part.role, name: shorten(part.text, 200), secret: isSecret(field) };
  const { words = [], scope = "" } = entryOf(found.ref)?.identity ?? {};
  const href = hrefOf(el).slice(0, 2000);
  // A link's ref does not depend on its row, but a recipe tells one row's link from the next by it.
  const row = (href ? rowAround(el, newMemo()).words : words)
    .map((word) =>
      shorten(maskSecrets(word.text, word.node instanceof Element ? word.node : word.node.parentElement), 80),
    )
    .slice(0, 12);
  const typing = { terminal: isTerminal(field), leaves: fieldLeftFor(field) };
  return {
    ...found,
    ...typing,
    code: isCode(field),
    checked: checkedOf(el),
    row,
    href,
    scope: maskSecrets(scope),
    field: field === el ? found.ref : refFor(describe(field)),
  };
}

/** Takes a ref where `use` takes an element, and refuses one that is stale.
 * @template {unknown[]} A, R @param {(el: Element, ...args: A) => R} use */
const byRef =
  (use) =>
  (/** @type {number} */ ref, /** @type {A} */ ...args) =>
    use(resolveRef(ref), ...args);

/** Like `byRef`, but returns null if an action has removed the element.
 * @template {unknown[]} A, R @param {(el: Element, ...args: A) => R} use */
const ifThere =
  (use) =>
  (/** @type {number} */ ref, /** @type {A} */ ...args) => {
    const el = liveElement(ref);
    return el && use(el, ...args);
  };

/** First learns the text that editors have not drawn: those in the element that is read, or else in the page.
 * @template {unknown[]} A, R @param {(...args: A) => R} read */
const withEditors =
  (read) =>
  (/** @type {A} */ ...args) => {
    copyEditorsIn(typeof args[0] === "number" ? resolveRef(args[0]) : pageRoot());
    return read(...args);
  };

const reading = {
  /** @type {typeof outline} */
  outline(ref, ...rest) {
    if (ref) copyEditorsIn(resolveRef(ref));
    else copyPaintedTerminal();
    return outline(ref, ...rest);
  },
  markdown: withEditors(content.bind(null, "markdown")),
  text: withEditors(content.bind(null, "text")),
  rows: readRows,
  inView,
  findText: withEditors(findText),
  findSelector,
  findByName,
  hasText: (/** @type {string} */ text) => (copyPaintedTerminal(), hasText(text)),
  leavingReport,
  transaction: (/** @type {number | null} */ ref, used = false) => {
    copyEditorsIn(pageRoot());
    return readTransaction(ref ? resolveRef(ref) : null, used);
  },
  takePossibleHosts,
  origin: () => origin,
  window: windowMetrics,
  title: () => shorten(maskSecrets(tidy(document.title), document.querySelector("title")), 200),
  count: (/** @type {string} */ selector) => select(selector).filter(canBeSeen).length,
  isShown: ifThere(canBeSeen),
  box: byRef(boxOf),
  bounds: ifThere((el) => el.getBoundingClientRect().toJSON()),
  frameElement: (/** @type {number} */ key) => frameElements[key],
  frameKeys: () =>
    queryAll("iframe,frame,embed,object")
      .filter((el) => roleOf(el) === "frame" && isSeen(el))
      .map(frameKey),
  frameKeyOf: byRef((el) => ({ key: frameKey(el) })),
  /** This document's file, from a blob or from the browser's cache. It reaches no server. */
  async storedCopy() {
    const fromCache = /** @type {const} */ ({ cache: "only-if-cached", mode: "same-origin" });
    const file = await (await fetch(location.href, location.protocol.startsWith("http") ? fromCache : {})).blob();
    if (!file.type.includes("pdf")) throw new Error("the cache holds something else");
    return file;
  },
  /** @param {Node[]} nodes */
  adopt(...nodes) {
    adopt(...nodes);
    for (const node of nodes) markUnrelated(node instanceof ShadowRoot ? node.host : node);
  },
  adoptKeyed,
};

const resolving = {
  subject: byRef(subject),
  context: byRef(clickContext),
  /** @param {number | null} ref none for the focus @param {string} key @param {string} chord */
  keyContext: (ref, key, chord) => keyContext(ref ? resolveRef(ref) : (focusedField() ?? pageRoot()), key, chord),
  choiceContext: byRef((el, /** @type {string[]} */ values) => choiceContext(fieldIn(el), values)),
  codeContext: byRef(codeContext),
  element: resolveRef,
  focusedSubject() {
    findEditors();
    refresh();
    const el = focusedField() ?? pageRoot();
    return roleOf(el) === "frame" ? { frame: frameKey(el) } : subject(el);
  },
  /** @param {number} x @param {number} y */
  subjectAt(x, y) {
    refresh();
    const found = pointedAt(x, y);
    return found.el ? subject(found.el) : found;
  },
  /** @param {number} ref @param {import("./act/aim.js").Needs & {hovered?: boolean}} needs */
  async aim(ref, needs) {
    if (!needs.hovered && !canBeSeen(resolveRef(ref))) await wheelIntoView(resolveRef(ref));
    const el = resolveRef(ref);
    const holder = needs.hovered
      ? null
      : (hoverTargetFor(el) ?? (needs.enabled && !needs.typing && neighbourToHover(el)));
    return holder ? { hoverFirst: refFor(describe(holder)) } : aim(ref, needs);
  },
  inReach: byRef((el) => inReach(fieldIn(el))),
  checkClickable: byRef(checkClickable),
  pointInView: byRef((el, /** @type {number | null} */ dragged) =>
    pointInView(el, dragged ? liveElement(dragged) : null),
  ),
  outOfFrame,
};

const watchingAction = {
  inputDelivery,
  report,
  nextActivity,
  nextFrame,
  changed: nextChange,
  staysIdle,
  hasPendingWork,
  /** Start watching now or, in the frame that a press is aimed at, when that lands.
   * @param {"pointer" | "keys" | "text" | null} kind @param {number | null} ref @param {boolean} keepBaseline
   * @param {number} number by which the hook's traces are to name the action */
  arm(kind, ref, keepBaseline, number) {
    const own = ref ? resolveRef(ref) : null;
    if (!keepBaseline) end(false);
    announceAction(number, Boolean(own && kind && kind !== "text"));
    if (own) noteSubject(own);
    reportWhenLeaving(true);
    expectInput(kind === "text" ? "keys" : kind, ref, !keepBaseline);
    if (!keepBaseline && (kind !== "pointer" || !ref)) begin(ref, own, kind === "text");
  },
  /** @param {number} cap @param {Call[]} then is run too, if input has landed here and played out */
  async settle(cap, ...then) {
    const input = inputDelivery();
    const settled = await settle(cap);
    const over = then.length && isActing() && !input.stopped && !settled.pending.length;
    return { ...settled, input, answers: over ? await runAll(then) : null };
  },
  /** @param {boolean} reported */
  end(reported) {
    inputDelivery();
    end(reported);
  },
  /** Called when Orvima detaches from a page that stays open. */
  leave() {
    inputDelivery();
    removeHook();
    reportWhenLeaving(false);
    noteWalk(true);
    stopObserving();
  },
};

const acting = {
  afterClick: ifThere(afterClick),
  hasMoved: ifThere(hasMoved),
  noteCaret: byRef(noteCaret),
  caretSince,
  keysStay: (/** @type {number} */ ref) => keysStay(liveElement(ref)),
  checkField: byRef(checkField),
  prepareField: byRef(prepareField),
  readBack: (/** @type {number} */ ref, /** @type {string} */ text) => readBack(liveElement(ref), text),
  readTyped: (/** @type {number} */ ref, /** @type {string} */ text) => readTyped(liveElement(ref), text),
  readTakenPaste: (/** @type {number} */ ref, /** @type {string} */ text) => readTakenPaste(liveElement(ref), text),
  paste: byRef(pasteInto),
  copyWhole: ifThere((el) => isCodeEditor(el) && copyWhole(el)),
  openBox: ifThere((el, /** @type {number} */ index) => {
    const box = openBox(el, index);
    return box && subject(box);
  }),
  awaitNextBox,
  erasures: byRef(erasures),
  selectAgain: byRef(selectAgain),
  putBack: byRef(putBack),
  holdsOldValue: ifThere(holdsOldValue),
  planReplacement: byRef(planReplacement),
  awaitOutput,
  nativeList: byRef((el, /** @type {string[]} */ values) => {
    const list = nativeList(fieldIn(el), values);
    return list && subject(list);
  }),
  chooseNative: byRef(chooseNative),
  /** @param {number} ref @param {string} value @param {boolean} typed */
  findOption(ref, value, typed) {
    const { option, ...rest } = findOption(liveElement(ref) ?? pageRoot(), value, typed);
    return { option: option ? subject(option) : null, ...rest };
  },
  searchesBy: (/** @type {number} */ ref, /** @type {number} */ box) => searchesBy(liveElement(ref), resolveRef(box)),
  tookOff,
  keepTyped: byRef(keepTyped),
  openState: ifThere(openState),
  leaveList: ifThere(leaveList),
  choiceKept: ifThere(choiceKept),
  isFileInput: byRef((el, /** @type {number} */ count) => isFileInput(fieldIn(el), count)),
  offerPaste: byRef(offerPaste),
  guardPaste,
  endPasteGuard,
  filesSeen,
  keepsFiles,
  scrollResult,
  findScrollEnd,
  /** @param {number | null} ref @param {string} direction @param {number | null} pixels */
  scroll: (ref, direction, pixels) => scrollPane(ref ? resolveRef(ref) : null, direction, pixels),
};

const webMcp = { pageTools, toolFormContext, runPageTool, stopPageTool };

const takingOver = { watchForPicker, takePicker, beginChoice, endChoice, giveFiles };

const keepingSecrets = {
  knowSecrets,
  secretsInPage,
  storedValues,
  allText,
  coverSecrets,
  uncoverSecrets,
  beginPrinting,
  endPrinting,
  expectStoredSecrets: byRef(expectStoredSecrets),
  focused,
  noteFocus,
};

const api = { ...keepingSecrets, ...reading, ...resolving, ...watchingAction, ...acting, ...webMcp, ...takingOver };

/** A name in `api`, and its arguments. @typedef {[string, ...unknown[]]} Call */

/** @param {Call[]} calls @returns {Promise<unknown[]>} */
async function runAll(calls) {
  const results = [];
  for (const [name, ...args] of calls) results.push(await callOne(name, ...args));
  return results;
}

/** Run the calls in order, and return all their results or the first refusal. @param {Call[]} calls */
async function callAll(calls) {
  pauseReadingAhead();
  try {
    return await runAll(calls);
  } catch (error) {
    if (error instanceof Refusal) return { refused: error.code, message: error.message };
    if (error instanceof RangeError)
      return { refused: "unavailable", message: "The page nests its elements too deeply to be read." };
    throw error;
  } finally {
    resumeReadingAhead();
  }
}

/** @param {string} name @param {unknown[]} args @returns {unknown} */
const callOne = (name, ...args) => Reflect.get(api, name)(...args);

Object.assign(globalThis, { orvima: { callAll, callOne } });
listenForChoices();
listenForInput();
listenForClipboard();
