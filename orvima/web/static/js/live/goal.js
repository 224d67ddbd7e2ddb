// The box in which the person gives a goal, and how the last one went.
import { h, put } from "../dom.js";
import { attempt, icon } from "../widgets.js";

export class GoalBox {
  field = h("textarea", { rows: 1, placeholder: "Give a goal…", "aria-label": "Goal", required: true });
  submit = h("button", { class: "primary" }, icon("play"), h("span", {}, "Run"));
  form = h("form", { class: "goal" }, this.field, this.submit);
  #run = h("div", { role: "status" });
  el = h("div", { class: "goals" }, this.#run, this.form);

  /** @param {(goal: string) => Promise<unknown>} give */
  constructor(give) {
    let sending = false;
    this.form.onsubmit = async (event) => {
      event.preventDefault();
      if (sending || this.submit.disabled || !this.field.value.trim()) return;
      sending = true;
      await attempt(async () => {
        await give(this.field.value);
        this.field.value = "";
      });
      sending = false;
    };
    this.field.onkeydown = (event) => {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      this.form.requestSubmit();
    };
  }

  /** @param {import("../types.js").Run} run */
  showRun({ goal, ended, ok, answer }) {
    this.submit.disabled = !ended;
    const tone = ended ? (ok ? "good" : "bad") : "accent";
    const symbol = ended ? (ok ? "check" : "close") : "spinner";
    put(
      this.#run,
      h("div", { class: `answer ${tone}`, tabindex: 0 }, icon(symbol), h("b", {}, goal), answer && h("p", {}, answer)),
    );
  }
}
