// Checks input again as it lands, ahead of the page's listeners, and stops any that reached the wrong element.
import { closedRoots, closest, elementAt, focused, is, pageRoot, within } from "../dom.js";
import { dropCopy } from "../read/editor_text.js";
import { focusedField } from "../read/editors.js";
import { notePointer } from "../read/pointer.js";
import { isControl, takesText } from "../read/roles.js";
import { isSeen } from "../read/visibility.js";
import { entryOf } from "../refs/refs.js";
import { SECRET_EVENTS, noteSecrets } from "../secrets/typing.js";
import { noteTerminalKey } from "../context/code.js";
import { formOf, noteEdit } from "../context/form.js";
import { begin } from "../watch/action.js";
import { enterCause, noteHover, setHovering, effects } from "../watch/causes.js";
import { refresh } from "../watch/view.js";
import { reaches } from "./aim.js";

const POINTER = ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "auxclick", "dblclick", "contextmenu"];
const KEYS = ["keydown", "keypress", "beforeinput", "input", "keyup"];
const FOLLOWING = ["change", "submit", "pointermove", "dragstart", "dragover", "drop", "dragend"];
const ACTS_ON_RELEASE = "button,a[href],input[type=submit],input[type=button],[type=checkbox],[type=radio]";
const HOVER = ["over", "out", "enter", "leave"].flatMap((kind) => [`pointer${kind}`, `mouse${kind}`]);
const FOCUS = ["change", "blur", "focusout", "focus", "focusin"];

/** With no `ref`, no input is meant for this frame. `press` is the mousedown that moves the focus.
 * @type {{kind: string, first: boolean, ref: number | null, node: Element | null, landed: boolean, stopped: boolean, clicked: boolean, entered?: boolean, openedOver?: boolean,
 *   press: Event | null, pressed?: {el: Element, text: string} | null, becameField?: boolean, slipped?: boolean} | null} */
let guard = null;
let guardTimer = 0;
/** @type {{landed: boolean, stopped: boolean, becameField?: boolean, slipped?: boolean}} */
let delivery = { landed: false, stopped: false };

/** @param {"pointer" | "keys" | null} kind @param {number | null} ref @param {boolean} first whether a press begins the action */
export function expectInput(kind, ref, first) {
  const node = (ref && entryOf(ref)?.node) || null;
  delivery = { landed: false, stopped: false };
  setHovering(!kind);
  guard = kind && { kind, first, ref, node, landed: false, stopped: false, clicked: false, press: null };
  listenForInput(); // document.open() drops every listener.
}

/** Whether the input arrived and whether any of it was stopped. `goOn` keeps checking, for more keys.
 * @param {boolean} goOn */
export function inputDelivery(goOn = false) {
  if (guard)
    delivery = {
      landed: guard.landed,
      stopped: guard.stopped && !guard.openedOver,
      becameField: guard.becameField,
      slipped: guard.slipped,
    };
  if (!goOn) guard = null;
  return delivery;
}

/** @param {Event} event */
function targetOf(event) {
  const [first] = event.composedPath();
  if (!(first instanceof Element)) return null;
  return closedRoots.has(first) && event instanceof MouseEvent ? elementAt(event.clientX, event.clientY) : first;
}

/** A code or a card number may run on into the next box once one is full. @param {Element} box @param {Element | null} next */
function isNextBox(box, next) {
  if (!(box instanceof HTMLInputElement && next instanceof HTMLInputElement) || box === next) return false;
  return box.type === next.type && box.value.length === (box.maxLength > 0 ? box.maxLength : 1);
}

/** Whether the focus is still where keys were aimed: on `aimed`, on its redrawn self, or in another field of its form.
 * @param {Element | null} aimed */
export function keysStay(aimed) {
  if (window !== top && !document.hasFocus()) return false;
  const now = focusedField();
  if (!now || now === aimed || now === pageRoot()) return true;
  if (!takesText(now)) return false;
  return !aimed || now.contains(aimed) || within(now, aimed) || formOf(now) === formOf(aimed);
}

/** @param {Event} event @param {NonNullable<typeof guard>} now */
function isMisdirected(event, now) {
  const { type } = event;
  const meant = () => {
    refresh();
    return (now.ref && entryOf(now.ref)?.node) || null;
  };
  if (now.kind === "keys") {
    if (type !== "keydown" && type !== "beforeinput") return false;
    if (!now.node) return true;
    // What is typed may change the field's name, and so its ref.
    const isStill = now.landed && focusedField() === now.node;
    const node = isStill ? now.node : meant();
    if (now.landed && (!takesText(now.node) || now.entered || isNextBox(node ?? now.node, focused()))) return false;
    now.entered = event instanceof KeyboardEvent && /^(Enter|Tab)$/.test(event.key);
    return (
      !node || !(within(focusedField() ?? node, node) || (is(node, "[contenteditable] *") && focused()?.contains(node)))
    );
  }
  const target = targetOf(event);
  // A press may give what it hit another role, as in a list that moves its tab stop.
  const isAsPressed = () =>
    target === now.pressed?.el &&
    target.textContent === now.pressed.text &&
    (!effects.byOthers || meant() === now.node);
  if (type === "pointerdown") {
    now.clicked = false;
    if (isAsPressed()) return false;
    now.pressed = target && { el: target, text: target.textContent };
    const node = meant();
    return !node || !reaches(target, node);
  }
  if (!now.landed || now.clicked || !/^(pointerup|mouseup|click)$/.test(type)) return false;
  now.clicked = type === "click";
  // The press may have redrawn the element or opened a menu under the pointer; only another control is wrong.
  if (now.node && !effects.byOthers && reaches(target, now.node)) return false;
  if (now.node && within(target, now.node) && isAsPressed()) return false;
  const node = meant();
  const field = focusedField();
  now.becameField = !node && field !== null && takesText(field) && within(target, field);
  if (now.becameField) return false;
  now.slipped = node !== null && node === now.node && is(node, ACTS_ON_RELEASE) && !reaches(target, node);
  // A menu that the press opened over its own element must not take the release; the click still counts.
  now.openedOver = node !== null && node === now.node && isSeen(node) && !effects.byOthers;
  return !(node && reaches(target, node)) && closest(target, (el) => isControl(el)) !== null;
}

/** @param {Event} event */
function onInput(event) {
  if (!event.isTrusted) return;
  // The driver counts the presses that it sends, and takes any other for a person's.
  if (/^(pointer|key)down$/.test(event.type) && typeof orvimaTouched === "function") orvimaTouched("");
  const now = guard;
  if (now && (now.kind === "keys" ? KEYS : POINTER).includes(event.type)) {
    if (event.type === "pointerdown") now.openedOver = false; // A double click that loses a press does not count.
    now.stopped ||= isMisdirected(event, now);
    if (now.stopped) {
      // Stop guarding after a while: the driver may have gone, as when the user dismisses the debugging bar.
      if (now.kind === "keys") clearTimeout(guardTimer); // Slow typing is still one action.
      guardTimer = setTimeout(() => guard === now && inputDelivery(), now.kind === "keys" ? 12_000 : 2500);
      event.preventDefault();
      return event.stopImmediatePropagation();
    }
    if (!now.landed && (now.kind === "pointer" ? event.type !== "pointerdown" : !now.node)) return;
    if (!now.landed && now.first && now.kind === "pointer") begin(now.ref, now.node);
    now.landed = true;
    if (event.type === "mousedown") now.press = event;
    else if (event.type === "pointerup") now.press = null;
  }
  enterCause("action", event);
}

/** Changes caused by the press moving the focus do not count as the click's effect. The blurred field may still
 * save or check its value, so that much is waited for. @param {Event} event */
function onFocusMove(event) {
  const between = guard?.press?.eventPhase === Event.NONE && !guard.clicked;
  if (between && event.isTrusted && guard?.node && !takesText(guard.node)) enterCause("aside");
}

/** @param {Event} event */
const onSecretEvent = (event) => noteSecrets(event, guard?.node ?? null);

export function listenForInput() {
  for (const type of SECRET_EVENTS) addEventListener(type, onSecretEvent, true);
  for (const type of [...POINTER, ...KEYS, ...FOLLOWING]) addEventListener(type, onInput, true);
  for (const type of ["input", "paste", "click", "keydown", "focusout"]) addEventListener(type, noteEdit, true);
  for (const type of ["keydown", "beforeinput", "paste", "cut", "drop"]) addEventListener(type, dropCopy, true);
  for (const type of ["keydown", "beforeinput", "keyup"]) addEventListener(type, noteTerminalKey, true);
  for (const type of HOVER) addEventListener(type, noteHover, true);
  for (const type of ["pointerover", "pointermove", "pointerout"]) addEventListener(type, notePointer, true);
  for (const type of FOCUS) addEventListener(type, onFocusMove, true);
}
