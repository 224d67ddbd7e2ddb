// One tab's live picture, with the element being acted on marked.
import { h, say } from "../dom.js";

/** @typedef {import("../types.js").Tab} Tab */

// Keep a mark for a while, since a step is often too quick to see.
const MARK_LINGER_MS = 900;

export class Viewport {
  size = { width: 0, height: 0 };
  picture = h("img", { alt: "", draggable: "false" });
  #id = h("span", { class: "tab-id" });
  #title = h("b");
  #url = h("span");
  #marks = h("div", { class: "marks" });
  #absent = h("p", { class: "absent" });
  #fading = 0;
  screen = h("div", { class: "screen" }, this.picture, this.#marks, this.#absent);
  el = h("div", { class: "viewport" }, h("div", { class: "address" }, this.#id, this.#title, this.#url), this.screen);

  /** @param {Tab} tab @param {boolean} several whether its session has other tabs */
  update({ tab, title, url, live, crashed, dialog }, several) {
    say(this.#id, several ? tab : "");
    this.el.classList.toggle("crashed", Boolean(crashed));
    if (this.#url.textContent !== url) this.#marks.replaceChildren();
    say(this.#title, url.includes(title) ? "" : title);
    say(this.#url, url);
    this.#url.title = url;
    this.picture.alt = `Live view of ${title || url}`;
    const absent = dialog ? "A dialog is open." : live ? "Waiting for a picture…" : "There is no picture to show.";
    say(this.#absent, crashed ? "This tab has crashed. The agent's next call replaces it with a blank one." : absent);
  }

  /** @param {import("../types.js").Frame} frame */
  draw({ data, width, height }) {
    this.picture.src = `data:image/jpeg;base64,${data}`;
    if (width === this.size.width && height === this.size.height) return;
    this.size = { width, height };
    this.el.style.setProperty("--page-width", String(width));
    this.el.style.setProperty("--page-height", String(height));
    this.el.classList.add("drawn");
  }

  /** @param {import("../types.js").Mark[]} marks */
  mark(marks) {
    clearTimeout(this.#fading);
    if (!marks.length) {
      this.#fading = setTimeout(() => this.#marks.replaceChildren(), MARK_LINGER_MS);
      return;
    }
    this.#marks.replaceChildren(
      ...marks.map((mark) => {
        const el = h("div", { class: "mark" });
        for (const side of /** @type {const} */ (["x", "y", "width", "height"]))
          el.style.setProperty(`--${side}`, String(mark[side]));
        return el;
      }),
    );
  }
}
