// Passes the person's pointer, keys and clipboard to a paused tab.
import { post } from "../api.js";
import { h } from "../dom.js";
import { attempt } from "../widgets.js";

/** @typedef {{type: string, [field: string]: unknown}} Input */

const BUTTONS = ["left", "middle", "right"];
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
   * @param {() => void} leave moves the focus out */
  constructor(viewport, session, tab, leave) {
    this.viewport = viewport;
    this.deliver = (/** @type {Input[]} */ events) => post(`/sessions/${session}/input`, { tab, events });
    viewport.screen.append(this.#pad);
    this.#listenToPointer();
    this.#listenToKeys(leave);
  }

  /** @param {boolean} on */
  set enabled(on) {
    this.#pad.hidden = !on;
    this.viewport.el.classList.toggle("taken", on);
    if (!on) this.#queue = [];
  }

  #listenToPointer() {
    const pad = this.#pad;
    pad.oncontextmenu = (event) => event.preventDefault();
    pad.onmousedown = (event) => {
      event.preventDefault();
      this.#keys.focus({ preventScroll: true });
      this.#pointer("down", event);
    };
    pad.onmouseup = (event) => this.#pointer("up", event);
    pad.onpointerdown = (event) => pad.setPointerCapture(event.pointerId);
    pad.onpointermove = (event) => {
      if (event.pointerType !== "touch") return this.#pointer("move", event);
      const scale = this.viewport.size.width / pad.clientWidth;
      return this.#send({
        type: "wheel",
        ...this.#point(event),
        dx: -event.movementX * scale,
        dy: -event.movementY * scale,
      });
    };
    pad.onwheel = (event) => {
      event.preventDefault();
      const unit = event.deltaMode ? LINE_PIXELS : 1;
      this.#send({ type: "wheel", ...this.#point(event), dx: event.deltaX * unit, dy: event.deltaY * unit });
    };
  }

  /** @param {() => void} leave */
  #listenToKeys(leave) {
    const keys = this.#keys;
    keys.onkeydown = (event) => {
      const key = chordOf(event);
      if (!key) return;
      event.preventDefault();
      if (key === "Shift+Escape") leave();
      else this.#send({ type: "key", key });
    };
    const flush = () => {
      if (keys.value) this.#send({ type: "text", text: keys.value });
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
      this.#send({ type, ...this.#point(event), button, buttons: event.buttons, count, modifiers: modifiersOf(event) });
  }

  /** One request at a time keeps the order; moves and scrolls that wait for it merge. @param {Input} input */
  async #send(input) {
    const last = this.#queue.at(-1);
    if (last?.type === input.type && input.type === "move") this.#queue.pop();
    if (last?.type === input.type && input.type === "wheel") {
      this.#queue.pop();
      for (const axis of ["dx", "dy"]) input[axis] = Number(input[axis]) + Number(last[axis]);
    }
    this.#queue.push(input);
    if (this.#sending) return;
    this.#sending = true;
    while (this.#queue.length) await attempt(() => this.deliver(this.#queue.splice(0, MOST_AT_ONCE)));
    this.#sending = false;
  }
}
