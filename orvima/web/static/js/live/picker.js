// A dropdown's list, a field's suggestions, or a date or colour picker, drawn over the picture that lacks it.
import { h, put } from "../dom.js";

/** @typedef {import("../types.js").Picker} Picker */

const MARGIN_PIXELS = 8;
const MOST_HEIGHT_PIXELS = 320;
const TYPE_AHEAD_MS = 1000;
const MOVES = /** @type {Record<string, number>} */ ({
  ArrowDown: 1,
  ArrowUp: -1,
  PageDown: 10,
  PageUp: -10,
  End: Infinity,
  Home: -Infinity,
});

export class PickerView {
  el = h("div", { class: "picker", popover: "manual" });
  /** @type {Picker | null} */
  #picker = null;
  /** @type {HTMLElement[]} */
  #rows = [];
  #at = -1;
  #keepInPlace = () => this.#picker && this.#place(this.#picker.box);
  #typed = { text: "", at: -Infinity };

  /** @param {import("./viewport.js").Viewport} viewport @param {HTMLElement} keys keeps the focus while a list is open
   * @param {(input: import("./takeover.js").Input) => unknown} send */
  constructor(viewport, keys, send) {
    this.viewport = viewport;
    this.keys = keys;
    this.send = send;
    this.el.onmousedown = (event) => {
      if (this.#picker?.options) event.preventDefault();
    };
    const leave = (/** @type {FocusEvent} */ { relatedTarget: next }) => {
      if (next instanceof Node && next !== keys && !this.el.contains(next)) this.close();
    };
    for (const el of [keys, this.el]) el.addEventListener("focusout", leave);
  }

  /** @param {Picker} picker */
  open(picker) {
    if (!this.el.isConnected) return;
    [this.#picker, this.#rows, this.#at] = [picker, [], -1];
    put(this.el, picker.options ? this.#list(picker.options) : this.#form(picker));
    this.el.togglePopover(true);
    this.#place(picker.box);
    for (const type of ["resize", "scroll"]) addEventListener(type, this.#keepInPlace);
    this.#highlight(picker.options?.findIndex((each) => each.selected) ?? -1);
    const field = this.el.querySelector("input");
    field?.focus({ preventScroll: true });
    try {
      field?.showPicker();
    } catch {
      // The click was too long ago for this browser. The field has a button of its own.
    }
  }

  /** Says whether it was one that takes the click which closes it, as all but suggestions do. */
  close() {
    if (!this.#picker) return false;
    const { kind } = this.#picker;
    this.#picker = null;
    for (const type of ["resize", "scroll"]) removeEventListener(type, this.#keepInPlace);
    if (this.el.contains(document.activeElement)) this.keys.focus({ preventScroll: true });
    if (this.el.isConnected) this.el.togglePopover(false);
    put(this.el);
    this.keys.removeAttribute("aria-activedescendant");
    return kind !== "suggestions";
  }

  closeSuggestions() {
    if (this.#picker?.kind === "suggestions") this.close();
  }

  /** Says whether the key was meant for the list. Suggestions leave typing to the page. @param {string} chord */
  takeKey(chord) {
    const { kind, options } = this.#picker ?? {};
    if (!options) return false;
    const list = kind === "list";
    const typingAhead = performance.now() - this.#typed.at < TYPE_AHEAD_MS;
    if (chord === "Escape") this.close();
    else if (Object.hasOwn(MOVES, chord) && (list || chord.startsWith("Arrow"))) this.#move(MOVES[chord]);
    else if (/^(Enter|(Shift\+)?Tab)$/.test(chord) || (list && chord === " " && !typingAhead)) {
      const chosen = this.#at >= 0;
      if (chosen) this.#choose(this.#at);
      this.close();
      return !chord.endsWith("Tab") && (list || chosen);
    } else if (list && chord.length === 1) this.#typeAhead((typingAhead ? this.#typed.text : "") + chord.toLowerCase());
    else return list;
    return true;
  }

  /** @param {NonNullable<Picker["options"]>} options */
  #list(options) {
    const list = h("div", { role: "listbox", "aria-label": "The page's list" });
    options.forEach(({ label, detail, group, disabled }, index) => {
      if (group && group !== options[index - 1]?.group) list.append(h("div", { class: "group" }, group));
      const look = { id: `option-${index}`, class: group ? "grouped" : null, "aria-disabled": disabled && "true" };
      const row = h("div", { role: "option", ...look }, label, detail && h("small", {}, ` ${detail}`));
      row.onclick = () => this.#choose(index);
      this.#rows.push(list.appendChild(row));
    });
    return list;
  }

  /** @param {Picker} picker */
  #form({ kind, value, min, max, step }) {
    const limits = { min: min || null, max: max || null, step: step || null };
    const field = h("input", { type: kind, value, ...limits, "aria-label": "The page's field" });
    const form = h("form", {}, field, h("button", { class: "primary" }, "Set"));
    form.onsubmit = (event) => {
      event.preventDefault();
      this.#choose(field.value);
    };
    form.onkeydown = ({ key }) => void (key === "Escape" && this.close());
    return form;
  }

  /** Under the field, or over it if there is more room there. @param {Picker["box"]} box */
  #place({ x, y, width, height }) {
    const screen = this.viewport.screen.getBoundingClientRect();
    const scale = screen.width / this.viewport.size.width;
    const [top, bottom] = [screen.top + y * scale, screen.top + (y + height) * scale];
    const { style } = this.el;
    const { clientWidth, clientHeight } = document.documentElement;
    Object.assign(style, { minWidth: `${width * scale}px`, maxHeight: `${MOST_HEIGHT_PIXELS}px`, left: "0" });
    const [above, below] = [top - MARGIN_PIXELS, clientHeight - bottom - MARGIN_PIXELS];
    const under = this.el.offsetHeight <= below || below >= above;
    style.maxHeight = `${Math.min(under ? below : above, MOST_HEIGHT_PIXELS)}px`;
    style.top = `${under ? bottom : top - this.el.offsetHeight}px`;
    const rightmost = clientWidth - this.el.offsetWidth - MARGIN_PIXELS;
    style.left = `${Math.max(Math.min(screen.left + x * scale, rightmost), MARGIN_PIXELS)}px`;
  }

  /** The places of the options that can be chosen. */
  get #enabled() {
    return (this.#picker?.options ?? []).flatMap((each, index) => (each.disabled ? [] : [index]));
  }

  /** @param {number} by */
  #move(by) {
    const enabled = this.#enabled;
    const next = enabled.findIndex((index) => index >= this.#at);
    const from = enabled[next] === this.#at || by < 0 ? next : next - 1;
    this.#highlight(enabled[Math.max(Math.min(from + by, enabled.length - 1), 0)] ?? -1);
  }

  /** One letter, typed again and again, goes through the options that start with it. @param {string} text */
  #typeAhead(text) {
    this.#typed = { text, at: performance.now() };
    const cycling = new Set(text).size === 1;
    const start = cycling ? text[0] : text;
    const fits = this.#enabled.filter((index) => this.#picker?.options?.[index].label.toLowerCase().startsWith(start));
    this.#highlight(fits.find((index) => index >= this.#at + Number(cycling)) ?? fits[0] ?? this.#at);
  }

  /** @param {number} index */
  #highlight(index) {
    this.#rows[this.#at]?.removeAttribute("aria-selected");
    const row = this.#rows[(this.#at = index)];
    if (!row) return;
    row.ariaSelected = "true";
    row.scrollIntoView({ block: "nearest" });
    this.keys.setAttribute("aria-activedescendant", row.id);
  }

  /** @param {number | string} choice */
  #choose(choice) {
    if (!this.#picker || (typeof choice === "number" && this.#picker.options?.[choice].disabled)) return;
    this.send({ type: "choose", picker: this.#picker.id, choice });
    this.close();
  }
}
