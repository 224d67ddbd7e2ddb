// A list of steps, each with its confirmation, what it changed and how long it took, and the questions among them.
import { h } from "./dom.js";
import { duration, timeOfDay, toolName } from "./format.js";
import { questionRow } from "./questions.js";
import { badge, icon } from "./widgets.js";

/** @typedef {import("./types.js").Step} Step */

const MOST_ROWS = 2000;
const LINES_SHOWN = 4;
const NAMING = ["ref", "selector", "name", "role", "near"];
const UNSAID = /^(to_(ref|selector|name|near)|tab|max_chars|expect_.*)$/;
const SELF_EVIDENT = ["url", "text", "key", "value", "expression", "goal", "message", "action", "direction"];
const NOT_FAULTS = ["held", "paused", "cancelled", "denied"];

/** @param {Step} step @param {boolean} live @returns {[import("./widgets.js").Icon, string, string]} */
function standing({ outcome }, live) {
  if (!outcome) return live ? ["spinner", "", "running"] : ["alert", "warn", "outcome unknown"];
  const code = outcome.code ?? "";
  if (!outcome.ok)
    return NOT_FAULTS.includes(code) ? ["stop", "warn", code] : ["close", "bad", code.replaceAll("_", " ")];
  if (outcome.verified === false) return ["dash", "warn", "not verified"];
  return outcome.verified ? ["check", "good", "verified"] : ["check", "", "done"];
}

/** @param {unknown} value */
const plain = (value) => (typeof value === "string" ? value : JSON.stringify(value));

/** @param {Step} step */
function particulars({ args, target }) {
  return Object.entries(args)
    .filter(([name]) => (NAMING.includes(name) ? !target : !UNSAID.test(name)))
    .map(([name, value]) => (SELF_EVIDENT.includes(name) ? plain(value) : `${name}: ${plain(value)}`))
    .join(" · ");
}

/** @param {string} text */
const withoutRefs = (text) => text.replace(/ \[(f\d+:)?e\d+\]/g, "");

/** @param {string} text */
function changes(text) {
  const tones = /** @type {Record<string, string>} */ ({ "+": "came", "-": "went" });
  const lines = text.split("\n").map((line) => h("div", { class: tones[line[0]] }, withoutRefs(line)));
  const rest = lines.length > LINES_SHOWN + 1 ? lines.splice(LINES_SHOWN) : [];
  return h(
    "div",
    { class: "changes" },
    ...lines,
    rest.length > 0 && h("details", {}, h("summary", {}, `${rest.length} more lines`), ...rest),
  );
}

/** @param {Step} step */
const tabOf = ({ outcome, args }) => outcome?.tab ?? (typeof args.tab === "string" ? args.tab : null);

/** @param {Step} step @param {boolean} live */
function row(step, live) {
  const { outcome, verdict, target, ms } = step;
  const [symbol, tone, word] = standing(step, live);
  const said = particulars(step);
  const gated = verdict && verdict.decision !== "allowed" ? verdict : null;
  const remark = gated && !outcome?.ok && gated.decision === outcome?.code ? "" : (outcome?.error ?? outcome?.note);
  return h(
    "li",
    { class: `step ${tone}` },
    h("span", { class: "status" }, icon(symbol)),
    h("p", {}, h("b", {}, toolName(step.tool)), target && ` ${withoutRefs(target)}`),
    h("span", { class: "took" }, ms !== null && duration(ms)),
    said && h("p", { class: "said" }, said),
    h(
      "p",
      { class: "facts" },
      h("span", { class: "word" }, word),
      tabOf(step) && h("span", { class: "in-tab" }, `tab ${tabOf(step)}`),
      verdict && h("span", { title: verdict.reason }, verdict.tier === "low" ? "low risk" : verdict.tier),
      h("time", {}, timeOfDay(step.started)),
      gated && gated.decision !== word && badge(gated.decision, outcome?.ok === false ? "warn" : "accent"),
    ),
    gated && h("p", { class: "remark" }, gated.reason),
    remark && h("p", { class: "remark" }, remark),
    outcome?.changes && changes(outcome.changes),
    // `browse_network` gives its lines as one text.
    ...[outcome?.requests ?? []]
      .flat()
      .flatMap((each) => plain(each).split("\n"))
      .map((each) => h("p", { class: "said" }, each)),
  );
}

export class StepList {
  el = h("ol", { class: "steps" });
  /** @type {Map<number | string, HTMLElement>} */
  #rows = new Map();
  #tabs = new Set();

  /** Add a step, or bring it up to date. @param {Step} step @param {boolean} live */
  show(step, live) {
    if (tabOf(step)) this.#tabs.add(tabOf(step));
    this.el.classList.toggle("several-tabs", this.#tabs.size > 1);
    this.#place(step.id, step.started, row(step, live));
  }

  /** @param {import("./types.js").Question} question */
  showQuestion(question) {
    this.#place(question.id, question.asked, questionRow(question));
  }

  /** @param {number | string} key @param {number} time @param {HTMLElement} made */
  #place(key, time, made) {
    const known = this.#rows.get(key);
    this.#rows.set(key, made);
    made.dataset.time = String(time);
    let before = /** @type {HTMLElement | null} */ (this.el.lastElementChild);
    while (before && Number(before.dataset.time) > time)
      before = /** @type {HTMLElement | null} */ (before.previousElementSibling);
    if (known) known.replaceWith(made);
    else if (before) before.after(made);
    else this.el.prepend(made);
    for (const [id, oldest] of this.#rows) {
      if (this.#rows.size <= MOST_ROWS) break;
      oldest.remove();
      this.#rows.delete(id);
    }
  }
}
