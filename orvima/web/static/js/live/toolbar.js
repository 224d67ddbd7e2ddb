// Back, Forward, Reload and the address bar of a tab that the person has taken over.
import { h } from "../dom.js";
import { attempt, button } from "../widgets.js";

/** @typedef {import("../types.js").Tab} Tab */

// On a Mac, Alt with an arrow moves the caret by a word.
const SHORTCUTS = new Map(
  Object.entries(
    navigator.platform.startsWith("Mac")
      ? { "Meta+[": "back", "Meta+]": "forward", "Meta+r": "reload", "Meta+l": "address" }
      : {
          "Alt+ArrowLeft": "back",
          "Alt+ArrowRight": "forward",
          F5: "reload",
          "Control+r": "reload",
          "Control+l": "address",
        },
  ),
);

export class Toolbar {
  /** @type {Tab | null} */
  #tab = null;
  /** @type {import("./takeover.js").Takeover} */
  #takeover;
  /** @type {import("./dialog.js").Dialog} */
  #dialog;
  #address = h("input", {
    "aria-label": "Address",
    inputmode: "url",
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
  });
  #reload = this.#button("Reload", "reload", "reload");
  #stop = this.#button("Stop loading", "close", "stop");
  #close = button("Close pop-up", () => this.#press("close"), { kind: "quiet" });
  el = h(
    "form",
    { class: "toolbar", "aria-label": "Browser", hidden: true },
    this.#button("Back", "back", "back"),
    this.#button("Forward", "forward", "forward"),
    this.#reload,
    this.#stop,
    this.#address,
    this.#close,
  );

  /** @param {import("./takeover.js").Takeover} takeover @param {import("./dialog.js").Dialog} dialog */
  constructor(takeover, dialog) {
    [this.#takeover, this.#dialog] = [takeover, dialog];
    const address = this.#address;
    this.el.onsubmit = (event) => {
      event.preventDefault();
      attempt(() => this.#go(address.value.trim()));
    };
    address.onfocus = () => address.select();
    address.onkeydown = (event) => {
      if (event.key !== "Escape") return;
      address.value = this.#tab?.url ?? "";
      takeover.focus();
    };
  }

  /** @param {Tab} tab @param {boolean} mine */
  update(tab, mine) {
    const typing = document.activeElement === this.#address && this.#address.value !== this.#tab?.url;
    if (tab.url !== this.#tab?.url) {
      if (!typing) this.#address.value = tab.url;
      this.#takeover.closePicker();
    }
    if (!mine) this.#address.value = tab.url;
    this.#tab = tab;
    this.el.hidden = !mine;
    this.#reload.hidden = Boolean(tab.loading);
    this.#stop.hidden = !tab.loading;
    this.#close.hidden = !tab.opener;
  }

  /** Says whether the chord is one of a browser's own. @param {string} chord */
  takeShortcut(chord) {
    const action = SHORTCUTS.get(chord);
    if (action === "address") this.#address.focus();
    else if (action) this.#press(action);
    return Boolean(action);
  }

  /** @param {string} label @param {import("../widgets.js").Icon} icon @param {string} type */
  #button(label, icon, type) {
    return button(label, () => this.#press(type), { icon, kind: "bare" });
  }

  /** @param {string} type */
  #press(type) {
    this.#takeover.closePicker();
    this.#takeover.focus();
    if (type !== "reload" || !this.#tab?.form_answer) return this.#takeover.send({ type });
    const question = "This page answered a form. Reloading sends that form again, which may repeat what it did.";
    return this.#dialog.confirm(question, "Send again", () => this.#takeover.send({ type, resend: true }));
  }

  /** A refused address stays in the bar, to be corrected. @param {string} url */
  async #go(url) {
    // The address that is shown may be shortened or masked, so it is never opened as it stands.
    if (url === this.#tab?.url) return this.#press("reload");
    if (!url) return undefined;
    await this.#takeover.deliver([{ type: "navigate", url }]);
    this.#address.value = this.#tab?.url ?? "";
    return this.#takeover.focus();
  }
}
