// A session's steps as they happen, its goal, and that goal's answer.
import { post } from "../api.js";
import { h, put } from "../dom.js";
import { StepList } from "../steps.js";
import { icon } from "../widgets.js";
import { GoalBox } from "./goal.js";

const NEAR_END_PIXELS = 60;

export class Transcript {
  #steps = new StepList();
  #scroller = h("div", { class: "scroller", tabindex: 0, role: "group", "aria-label": "Steps" }, this.#steps.el);
  #run = h("div", { role: "status" });
  #following = true;

  /** @param {string} session */
  constructor(session) {
    this.box = new GoalBox((goal) => post(`/sessions/${session}/goal`, { goal }));
    this.el = h("div", { class: "transcript" }, h("h2", {}, "Transcript"), this.#scroller, this.#run, this.box.el);
    const scroller = this.#scroller;
    let top = 0;
    scroller.onscroll = () => {
      const atEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < NEAR_END_PIXELS;
      // Only scrolling up means that the person wants to read: the list also grows and shrinks by itself.
      this.#following = atEnd || (this.#following && scroller.scrollTop >= top);
      top = scroller.scrollTop;
    };
    const observer = new ResizeObserver(() => this.#following && scroller.scrollTo(0, scroller.scrollHeight));
    observer.observe(scroller);
    observer.observe(this.#steps.el);
  }

  /** @param {import("../types.js").Step} step */
  add(step) {
    this.#steps.show(step, true);
  }

  /** @param {import("../types.js").Run} run */
  showRun({ goal, ended, ok, answer }) {
    this.box.submit.disabled = !ended;
    const shown = ended
      ? h(
          "div",
          { class: `answer ${ok ? "good" : "bad"}` },
          icon(ok ? "check" : "close"),
          h("b", {}, goal),
          h("p", {}, answer),
        )
      : h("div", { class: "answer" }, icon("spinner"), h("b", {}, goal));
    put(this.#run, shown);
  }
}
