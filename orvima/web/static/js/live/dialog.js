// A page's alert, confirm or prompt, which its picture does not show.
import { h, put } from "../dom.js";
import { button } from "../widgets.js";

export class Dialog {
  el = h("div", { class: "dialog", role: "group", "aria-label": "The page's dialog", hidden: true });
  #shown = "";

  /** @param {(answer: {type: string, accept: boolean, text: string}) => unknown} answer */
  constructor(answer) {
    this.answer = answer;
  }

  /** @param {import("../types.js").Tab["dialog"]} dialog @param {boolean} mine whether the person has the page */
  update(dialog, mine) {
    if (this.#shown === (this.#shown = JSON.stringify([dialog, mine]))) return;
    this.el.hidden = !dialog;
    if (!dialog) return;
    const field = h("input", { "aria-label": "Your answer", value: dialog.default });
    const reply = (/** @type {boolean} */ accept) => () => this.answer({ type: "dialog", accept, text: field.value });
    put(
      this.el,
      h("small", {}, "The page says"),
      h("p", {}, dialog.message || "Leave this page?"),
      mine && dialog.type === "prompt" && field,
      mine
        ? h(
            "footer",
            {},
            dialog.type !== "alert" && button("Dismiss", reply(false)),
            button("OK", reply(true), { kind: "primary" }),
          )
        : h("small", {}, "Pause to answer it yourself."),
    );
  }
}
