// A card's picture of the window, with the control marked. Pressing it shows it as large as the dashboard allows.
import { request } from "./api.js";
import { h } from "./dom.js";
import { button } from "./widgets.js";

export class CardPicture {
  #image = h("img", { alt: "The window, with the control marked" });
  #mark = h("span", { class: "marked", hidden: true });
  #frame = h("span", { class: "frame" }, this.#image, this.#mark);
  #small = h("button", { type: "button", "aria-label": "Enlarge the picture", onclick: () => this.#enlarge() });
  #large = h("dialog", { "aria-label": "The picture, enlarged" });
  #wanted = false;
  el = h("figure", { hidden: true }, this.#small, this.#large);

  constructor() {
    this.#small.append(this.#frame, h("span", { class: "badge" }, "Enlarge"));
    this.#large.append(button("Close", () => this.#large.close(), { icon: "close" }));
    // The second click of a double click would close it again.
    this.#large.addEventListener("click", (event) => event.detail === 1 && this.#large.close());
    this.#large.addEventListener("close", () => this.#small.prepend(this.#frame));
  }

  /** @param {Pick<import("./types.js").Approval, "picture" | "mark">} approval */
  update({ picture, mark }) {
    if (picture && this.el.isConnected && !this.#wanted) this.#fetch(picture);
    if (!mark) return;
    const { x, y, width, height } = mark;
    for (const [name, share] of Object.entries({ left: x, top: y, width, height }))
      this.#mark.style.setProperty(name, `${100 * share}%`);
    this.#mark.hidden = false;
  }

  #enlarge() {
    // The card keeps its height, so that its buttons stay where they are.
    this.#small.style.setProperty("aspect-ratio", `${this.#image.naturalWidth} / ${this.#image.naturalHeight}`);
    this.#large.append(this.#frame);
    this.#large.showModal();
    this.#mark.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  /** @param {string} path */
  async #fetch(path) {
    this.#wanted = true;
    const blob = await request(path).then(
      (response) => response.blob(),
      () => null,
    );
    if (!blob) return;
    this.#image.src = URL.createObjectURL(blob);
    await this.#image.decode().catch(() => {});
    URL.revokeObjectURL(this.#image.src);
    this.el.hidden = false;
  }
}
