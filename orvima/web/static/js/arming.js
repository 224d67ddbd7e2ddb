// Buttons that take only a click that was aimed at them.
// One that has just appeared, moved or changed its meaning may be under a pointer that was aimed at something else.

const ARMING_MS = 600;
const LOOK_MS = 40;

/** @type {Set<Arming>} */
const watched = new Set();

// Scrolling, a card that goes and a picture that loads all move a button, and no one event tells of them.
setInterval(() => {
  for (const each of watched) {
    if (each.button.isConnected) each.refresh();
    else watched.delete(each);
  }
}, LOOK_MS);

// A dashboard can come to the front by itself, under a pointer that was busy elsewhere.
document.addEventListener("visibilitychange", () => watched.forEach((each) => each.disarm()));

export class Arming {
  #place = "";
  #movedAt = 0;
  #changedAt = performance.now();
  #pressedWhileArmed = true;

  /** The button must be put in the page at once. @param {HTMLButtonElement} button */
  constructor(button) {
    this.button = button;
    button.addEventListener("pointerdown", () => (this.#pressedWhileArmed = this.refresh()));
    button.addEventListener("click", (event) => this.#isAimed(event) || event.stopImmediatePropagation(), true);
    // Enter clicks again and again while it is held down, and would outlast the wait.
    button.addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault());
    this.disarm();
  }

  /** Start the wait again, as when the button's meaning has changed. */
  disarm() {
    this.#changedAt = performance.now();
    watched.add(this);
    this.refresh();
  }

  /** Let the button act at once, until it is next disarmed. */
  release() {
    watched.delete(this);
    this.refresh();
  }

  /** Returns whether the button is armed. */
  refresh() {
    const { button } = this;
    const { x, y, width } = button.getBoundingClientRect();
    const place = [x, y, width].map(Math.round).join();
    if (place !== this.#place) this.#movedAt = performance.now();
    this.#place = place;
    const armed = this.#hasWaitedSince(Math.max(this.#movedAt, this.#changedAt));
    // A disabled button loses the focus and is skipped by Tab, so near the focus it is only marked.
    const nearFocus = (button.closest("article") ?? button).contains(document.activeElement);
    button.toggleAttribute("disabled", !armed && !nearFocus);
    const mark = armed ? null : "true";
    if (button.ariaDisabled !== mark) button.ariaDisabled = mark;
    return armed;
  }

  /** @param {number} moment */
  #hasWaitedSince(moment) {
    return !watched.has(this) || performance.now() - moment >= ARMING_MS;
  }

  /** A key is aimed by the focus, so only a click of the pointer is spoilt by a move. @param {MouseEvent} event */
  #isAimed({ detail: clicks }) {
    return clicks ? clicks === 1 && this.#pressedWhileArmed && this.refresh() : this.#hasWaitedSince(this.#changedAt);
  }
}

/** @param {HTMLButtonElement} button */
export const armed = (button) => new Arming(button).button;
