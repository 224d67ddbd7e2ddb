// What the pointer is over.
import { elementAt, pageRoot, parentOf, within } from "../dom.js";

/** `movedOnto` is false if the element appeared under a resting pointer.
 * @type {{el: Element, x: number, y: number, movedOnto: boolean} | null} */
let under = null;

export const hovered = () => under?.el ?? null;

/** @param {Event} event */
export function notePointer(event) {
  const [el] = event.composedPath();
  const on = event.isTrusted && event.type !== "pointerout" && event instanceof MouseEvent && el instanceof Element;
  under = on ? { el, x: event.clientX, y: event.clientY, movedOnto: event.type === "pointermove" } : null;
}

/** A neighbour of `el` that appeared under the resting pointer, and must be hovered first. Menus defer that hover
 * until the pointer moves, and would then confuse it with the hover on `el`. @param {Element} el */
export function neighbourToHover(el) {
  if (!under || under.movedOnto || within(under.el, el) || within(el, under.el)) return null;
  let box = parentOf(el);
  for (let depth = 0; box && box !== pageRoot() && depth < 3; depth++, box = parentOf(box)) {
    if (within(under.el, box)) return elementAt(under.x, under.y) === under.el ? under.el : null;
  }
  return null;
}
