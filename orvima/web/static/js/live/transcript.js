// A session's steps as they happen. It keeps to the newest unless the person has scrolled up.
import { h } from "../dom.js";
import { StepList } from "../steps.js";

const NEAR_END_PIXELS = 60;

export function transcript() {
  const steps = new StepList();
  const scroller = h("div", { class: "scroller", tabindex: 0, role: "group", "aria-label": "Steps" }, steps.el);
  let following = true;
  let top = 0;
  scroller.onscroll = () => {
    const atEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < NEAR_END_PIXELS;
    following = atEnd || (following && scroller.scrollTop >= top);
    top = scroller.scrollTop;
  };
  const observer = new ResizeObserver(() => following && scroller.scrollTo(0, scroller.scrollHeight));
  observer.observe(scroller);
  observer.observe(steps.el);
  return { el: h("div", { class: "transcript" }, h("h2", {}, "Transcript"), scroller), steps };
}
