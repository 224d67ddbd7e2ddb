// What a tab asks of a person and its picture does not show: a script's dialog, a sign-in, a permission or a file.
import { h, put } from "../dom.js";
import { attempt, button } from "../widgets.js";

/** @typedef {import("../types.js").Tab} Tab */

// With its encoding, this much fits in one request to the hub.
const MOST_FILE_MIB = 11;

/** @param {File} file */
function encoded(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onerror = () => reject(new Error(`${file.name} could not be read.`));
    reader.onload = () => resolve({ name: file.name, type: file.type, data: String(reader.result).split(",").at(-1) });
    reader.readAsDataURL(file);
  });
}

export class Dialog {
  el = h("form", { class: "dialog", role: "group", "aria-label": "The page's dialog", hidden: true });
  #shown = "";
  #takeover;

  /** @param {import("./takeover.js").Takeover} takeover */
  constructor(takeover) {
    this.#takeover = takeover;
  }

  /** @param {Tab} tab @param {boolean} mine whether the person has the page */
  update({ dialog, file_chooser }, mine) {
    const chooser = mine ? file_chooser : null;
    if (this.#shown === (this.#shown = JSON.stringify([dialog, chooser, mine]))) return;
    if (dialog) this.#showDialog(dialog, mine);
    else if (chooser) this.#showChooser(chooser);
    else this.#close();
  }

  /** Ask a question of the dashboard's own. @param {string} question @param {string} yes @param {() => unknown} act */
  confirm(question, yes, act) {
    const answer = (/** @type {boolean} */ accept) => {
      this.#close();
      return accept && act();
    };
    this.#ask([h("p", {}, question)], yes, answer);
  }

  /** @param {NonNullable<Tab["dialog"]>} dialog @param {boolean} mine */
  #showDialog({ type, message, id, default: offered = "" }, mine) {
    const who = id ? "The browser asks" : "The page says";
    const says = [h("small", {}, who), h("p", {}, type === "beforeunload" ? "Leave this page?" : message)];
    if (!mine) {
      this.el.hidden = false;
      return put(this.el, ...says, h("small", {}, "Pause to answer it yourself."));
    }
    if (type === "sign-in") return this.#showSignIn(says, id);
    if (type === "permission") {
      const answer = (/** @type {boolean} */ accept) => this.#takeover.deliver([{ type, id, accept }]);
      // The page keeps the keyboard, so that an Enter meant for it grants nothing.
      return this.#show(says, "Allow for this session", answer);
    }
    const field = h("input", { "aria-label": "Your answer", value: offered, autocomplete: "off" });
    const answer = async (/** @type {boolean} */ accept) => {
      // A long default is shown shortened, so the hub supplies one that was left as it is.
      const text = field.value === offered ? null : field.value;
      // The page may ask the same thing again at once.
      field.value = offered;
      field.select();
      await this.#takeover.deliver([{ type: "dialog", accept, text }]);
    };
    return this.#ask(type === "prompt" ? [...says, field] : says, "OK", answer, type !== "alert");
  }

  /** @param {Node[]} says @param {number | undefined} id */
  #showSignIn(says, id) {
    const field = (/** @type {string} */ name, /** @type {string} */ type) =>
      h("input", { type, "aria-label": name, placeholder: name, autocomplete: "off", spellcheck: false });
    const [username, password] = [field("Username", "text"), field("Password", "password")];
    const answer = (/** @type {boolean} */ accept) =>
      this.#takeover.deliver([{ type: "sign-in", id, accept, username: username.value, password: password.value }]);
    return this.#ask([...says, username, password], "Sign in", answer);
  }

  /** @param {NonNullable<Tab["file_chooser"]>} chooser */
  #showChooser({ multiple, answerable }) {
    const give = (/** @type {unknown[]} */ files) => this.#takeover.deliver([{ type: "files", files }]);
    if (!answerable) {
      const text = "The page asks for access to files, which can be given only in the browser's own window.";
      return this.#ask([h("p", {}, text)], "OK", () => give([]), false);
    }
    const field = h("input", { type: "file", multiple, hidden: true });
    field.onchange = () =>
      attempt(async () => {
        const files = [...(field.files ?? [])];
        field.value = "";
        if (files.reduce((sum, file) => sum + file.size, 0) > MOST_FILE_MIB * 2 ** 20)
          throw new Error(`The dashboard passes on up to ${MOST_FILE_MIB} MiB. Nothing was attached.`);
        await give(await Promise.all(files.map(encoded)));
      });
    const text = h("p", {}, `The page asks for ${multiple ? "files" : "a file"}.`);
    return this.#ask([text, field], "Choose…", (accept) => (accept ? field.click() : give([])));
  }

  /** Enter accepts and Escape dismisses.
   * @param {Node[]} content @param {string} yes @param {(accept: boolean) => unknown} answer */
  #show(content, yes, answer, dismissible = true) {
    const accept = h("button", { class: "primary" }, yes);
    put(this.el, ...content, h("footer", {}, dismissible && button("Dismiss", () => answer(false)), accept));
    this.el.hidden = false;
    this.el.onsubmit = (event) => {
      event.preventDefault();
      attempt(() => answer(true));
    };
    this.el.onkeydown = (event) => {
      if (event.key === "Escape" && !event.isComposing) attempt(() => answer(false));
    };
    return accept;
  }

  /** Show a question, and give it the keyboard.
   * @param {Node[]} content @param {string} yes @param {(accept: boolean) => unknown} answer */
  #ask(content, yes, answer, dismissible = true) {
    const busyElsewhere = document.activeElement?.matches(".goal textarea, .toolbar input");
    const accept = this.#show(content, yes, answer, dismissible);
    this.#takeover.closePicker();
    if (busyElsewhere) return;
    const field = /** @type {HTMLInputElement | null} */ (this.el.querySelector("input:not([hidden])"));
    (field ?? accept).focus({ preventScroll: true });
    field?.select();
  }

  #close() {
    if (this.el.contains(document.activeElement)) this.#takeover.focus();
    this.el.hidden = true;
    put(this.el);
  }
}
