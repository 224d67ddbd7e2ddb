// Passes the person's pointer, keys and clipboard to a paused tab.
import { post } from "../api.js";
import { h } from "../dom.js";
import { attempt } from "../widgets.js";
import { PickerView } from "./picker.js";

/** @typedef {{type: string, [field: string]: unknown}} Input */

const BUTTONS = ["left", "middle", "right"];
const HISTORY_BUTTONS = /** @type {Record<number, string>} */ ({ 3: "back", 4: "forward" });
const NAMED_KEYS = /^(Arrow\w+|Page(Up|Down)|Home|End|Enter|Tab|Escape|Backspace|Delete|Insert|F\d+)$/;
const LINE_PIXELS = 40;
const MOST_AT_ONCE = 500;

/** @param {MouseEvent | KeyboardEvent} event */
const modifiersOf = (event) => ["Control", "Alt", "Meta", "Shift"].filter((name) => event.getModifierState(name));

/** The chord to send, or null for a key that the field here should turn into text or a paste.
 * @param {KeyboardEvent} event */
function chordOf(event) {
  const { key, code } = event;
  if (event.isComposing || event.keyCode === 229) return null;
  if (NAMED_KEYS.test(key)) return key === "Insert" && event.shiftKey ? null : [...modifiersOf(event), key].join("+");
  if (key.length !== 1) return null;
  // AltGr, which Windows reports as Control with Alt, makes characters.
  if (!event.metaKey && (!event.ctrlKey || event.altKey)) return key;
  const latin = /^[!-~]$/.test(key) ? key : code.replace(/^(Key|Digit)/, "");
  return latin.toLowerCase() === "v" ? null : [...modifiersOf(event), latin].join("+");
}

export class Takeover {
  /** @type {Input[]} */
  #queue = [];
  #sending = false;
  // The last press only closed a list, so the page gets no release either.
  #dismissing = false;
  #picker;
  // A real field, so that input methods, paste and a phone's keyboard all work. It never keeps what is typed.
  #keys = h("textarea", {
    class: "keys",
    "aria-label": "Type into the page. Shift+Escape leaves it.",
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
  });
  #pad = h("div", { class: "pad", hidden: true }, this.#keys);

  /** @param {import("./viewport.js").Viewport} viewport @param {string} session @param {string} tab
   * @param {(chord: string) => boolean} shortcut acts on a key that is not the page's, and says whether it was one */
  constructor(viewport, session, tab, shortcut) {
    this.viewport = viewport;
    this.deliver = (/** @type {Input[]} */ events) => post(`/sessions/${session}/input`, { tab, events });
    this.#picker = new PickerView(viewport, this.#keys, (input) => this.send(input));
    viewport.screen.append(this.#pad, this.#picker.el);
    this.#listenToPointer();
    this.#listenToKeys(shortcut);
  }

  /** Give the page the keyboard. */
  focus() {
    this.#keys.focus({ preventScroll: true });
  }

  closePicker() {
    this.#picker.close();
  }

  /** @param {boolean} on */
  set enabled(on) {
    this.#pad.hidden = !on;
    this.viewport.el.classList.toggle("taken", on);
    if (on) return;
    this.#queue = [];
    this.#picker.close();
  }

  #listenToPointer() {
    const pad = this.#pad;
    pad.oncontextmenu = (event) => event.preventDefault();
    pad.onmousedown = (event) => {
      event.preventDefault();
      this.focus();
      this.#dismissing = this.#picker.close();
      if (this.#dismissing) return;
      // A finger has not hovered, and some controls, such as a date's calendar button, take no click without that.
      if (this.viewport.size.width) this.send({ type: "move", ...this.#point(event) });
      this.#pointer("down", event);
    };
    pad.onmouseup = (event) => {
      const type = HISTORY_BUTTONS[event.button];
      if (type) event.preventDefault(); // Else the dashboard itself would go back.
      if (type) this.send({ type });
      else if (!this.#dismissing) this.#pointer("up", event);
    };
    pad.onpointerdown = (event) => pad.setPointerCapture(event.pointerId);
    pad.onpointermove = (event) => {
      if (event.pointerType !== "touch") return this.#pointer("move", event);
      const scale = this.viewport.size.width / pad.clientWidth;
      return this.send({
        type: "wheel",
        ...this.#point(event),
        dx: -event.movementX * scale,
        dy: -event.movementY * scale,
      });
    };
    pad.onwheel = (event) => {
      event.preventDefault();
      this.#picker.close();
      const unit = event.deltaMode ? LINE_PIXELS : 1;
      this.send({ type: "wheel", ...this.#point(event), dx: event.deltaX * unit, dy: event.deltaY * unit });
    };
  }

  /** @param {(chord: string) => boolean} shortcut */
  #listenToKeys(shortcut) {
    const keys = this.#keys;
    keys.onkeydown = (event) => {
      const key = chordOf(event);
      if (!key) return;
      event.preventDefault();
      if (!shortcut(key) && !this.#picker.takeKey(key)) this.send({ type: "key", key });
    };
    const flush = () => {
      if (keys.value) this.send({ type: "text", text: keys.value });
      keys.value = "";
    };
    keys.addEventListener("input", (event) => /** @type {InputEvent} */ (event).isComposing || flush());
    keys.addEventListener("compositionend", flush);
  }

  /** @param {MouseEvent} event */
  #point({ clientX, clientY }) {
    const box = this.#pad.getBoundingClientRect();
    const { width, height } = this.viewport.size;
    return { x: ((clientX - box.left) / box.width) * width, y: ((clientY - box.top) / box.height) * height };
  }

  /** @param {"down" | "up" | "move"} type @param {MouseEvent} event */
  #pointer(type, event) {
    const button = type === "move" ? "left" : BUTTONS[event.button];
    const count = Math.min(Math.max(event.detail, 1), 3);
    if (button && this.viewport.size.width)
      this.send({ type, ...this.#point(event), button, buttons: event.buttons, count, modifiers: modifiersOf(event) });
  }

  /** One request at a time keeps the order; moves and scrolls that wait for it merge. @param {Input} input */
  async send(input) {
    const last = this.#queue.at(-1);
    if (last?.type === input.type && input.type === "move") this.#queue.pop();
    if (last?.type === input.type && input.type === "wheel") {
      this.#queue.pop();
      for (const axis of ["dx", "dy"]) input[axis] = Number(input[axis]) + Number(last[axis]);
    }
    this.#queue.push(input);
    if (this.#sending) return;
    this.#sending = true;
    while (this.#queue.length) await attempt(() => this.#flush());
    this.#sending = false;
  }

  async #flush() {
    const events = this.#queue.splice(0, MOST_AT_ONCE);
    const { picker } = await this.deliver(events).catch((error) => {
      // The pointer goes on moving as a pop-up closes or the session resumes.
      if (events.every(({ type }) => type === "move")) return {};
      throw error;
    });
    if (picker && !this.#pad.hidden) this.#picker.open(picker);
    else if (events.some(({ type }) => type === "key" || type === "text")) this.#picker.closeSuggestions();
  }
}
