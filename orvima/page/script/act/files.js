// File inputs. The driver sets the files; this checks the input and sees what the page saw.
import { Refusal } from "../dom.js";
import { isDisabled } from "../read/controls.js";
import { enterCause } from "../watch/causes.js";
import { labelOf } from "../watch/view.js";

/** @type {HTMLInputElement | null} */
let lastFileInput = null;

/** @param {Element} el @param {number} count */
export function isFileInput(el, count) {
  if (!(el instanceof HTMLInputElement) || el.type !== "file") return false;
  if (isDisabled(el)) throw new Refusal("disabled", `${labelOf(el)} is disabled.`);
  if (count > 1 && !el.multiple) throw new Refusal("bad_argument", `${labelOf(el)} takes one file.`);
  return true;
}

/** The names in an input as the page is told of them: it may clear the input at once. @param {HTMLInputElement} input */
export function filesSeen(input) {
  lastFileInput = input;
  return new Promise((resolve) => {
    const seen = () => resolve([...(input.files ?? [])].map((file) => file.name));
    for (const type of ["input", "cancel"]) input.addEventListener(type, seen, { once: true, capture: true });
    input.addEventListener("input", () => enterCause("action"), { once: true, capture: true });
    setTimeout(seen, 1000);
  });
}

export const keepsFiles = () => Boolean(lastFileInput?.files?.length);
