// The box in which the person gives a goal.
import { h } from "../dom.js";
import { attempt, icon } from "../widgets.js";

export class GoalBox {
  field = h("textarea", { rows: 1, placeholder: "Give a goal…", "aria-label": "Goal", required: true });
  submit = h("button", { class: "primary" }, icon("play"), h("span", {}, "Run"));
  el = h("form", { class: "goal" }, this.field, this.submit);

  /** @param {(goal: string) => Promise<unknown>} give */
  constructor(give) {
    let sending = false;
    this.el.onsubmit = async (event) => {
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
      this.el.requestSubmit();
    };
  }
}
