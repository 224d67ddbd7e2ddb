// A session's state in words, and the buttons that change it.
import { steer } from "../api.js";
import { Arming } from "../arming.js";
import { h, put } from "../dom.js";
import { attempt, button, icon } from "../widgets.js";

/** @typedef {import("../types.js").Session & {waiting: boolean, ended?: boolean}} Watched */

/** @param {Watched} session @returns {[string, string]} */
function statusOf({ state, paused_by, busy, waiting, ended }) {
  if (ended) return ["Ended", ""];
  if (state === "pausing") return ["Pausing…", "warn"];
  if (state === "paused") return [paused_by === "human" ? "Paused by you" : "Paused by the agent", "accent"];
  if (waiting) return ["Waiting for you", "warn"];
  return busy ? ["Working", "good working"] : ["Idle", ""];
}

export class Status {
  el = h("span");

  /** @param {Watched} session */
  update(session) {
    const [text, tone] = statusOf(session);
    if (this.el.textContent !== text) Object.assign(this.el, { textContent: text, className: `state ${tone}` });
  }
}

export class Controls {
  /** @type {"pause" | "resume" | null} */
  #next = null;

  /** @param {string} session */
  constructor(session) {
    const toggle = () => steer(session, this.#next ?? "pause");
    this.toggle = h("button", { type: "button", onclick: () => attempt(toggle) });
    this.arming = new Arming(this.toggle);
    // Never disabled: an idle agent may start at any moment.
    const cancel = button("Cancel", () => steer(session, "cancel"), { icon: "stop" });
    cancel.title = "Stop whatever is running now";
    this.el = h("div", { class: "controls" }, this.toggle, cancel);
  }

  /** @param {Watched} session */
  update({ paused_by, ended }) {
    this.el.hidden = Boolean(ended);
    const next = paused_by ? "resume" : "pause";
    if (next === this.#next) return;
    this.#next = next;
    this.toggle.className = paused_by ? "primary" : "";
    put(this.toggle, icon(paused_by ? "play" : "pause"), h("span", {}, paused_by ? "Resume" : "Pause"));
    // Pause must work at once. Resume takes its place, and must not take the second half of a double click.
    if (paused_by) this.arming.disarm();
    else this.arming.release();
  }
}
