// The owner's totals, behind their passphrase.
import { ApiError, post } from "../api.js";
import { h, markCurrent, put, say } from "../dom.js";
import { compact, counted, duration } from "../format.js";
import { blank, prose } from "../widgets.js";
import { daily, stepTimes } from "./charts.js";

const PERIODS = [7, 30, 90];
const MOST_TOOLS = 7;
// Kept until the page is closed or reloaded, and never stored.
let passphrase = "";

/** @param {string} label @param {string} value @param {string} more */
const figure = (label, value, more) =>
  h("div", { class: "card figure" }, h("small", {}, label), h("b", {}, value), h("small", {}, more));

/** @param {any} summary */
function report({ totals, days, tools, step_times: times }) {
  const { runs, passed, pass_rate: rate, approved, denied, unanswered, tokens_in, tokens_out } = totals;
  return [
    h(
      "div",
      { class: "figures" },
      figure("Runs", compact(runs), `${counted(totals.steps, "step")} in all sessions`),
      figure("Pass rate", rate === null ? "–" : `${Math.round(rate * 100)}%`, `${passed} of ${runs} passed`),
      figure(
        "Median step",
        times ? duration(times.median_ms) : "–",
        times ? `95% within ${duration(times.p95_ms)}` : "",
      ),
      figure("Holds", compact(approved + denied + unanswered), `${approved} approved`),
      figure("Model tokens", compact(tokens_in + tokens_out), `${compact(tokens_out)} written`),
    ),
    h(
      "div",
      { class: "charts" },
      daily("Runs", days, [
        ["passed", "Passed", "good"],
        ["failed", "Failed", "bad"],
        ["interrupted", "Interrupted", "warn"],
      ]),
      stepTimes(tools.slice(0, MOST_TOOLS)),
      daily("Holds", days, [
        ["approved", "Approved", "good"],
        ["denied", "Denied", "bad"],
        ["unanswered", "Unanswered", "warn"],
      ]),
      daily("Model tokens", days, [
        ["tokens_in", "Read", "faint"],
        ["tokens_out", "Written", "accent"],
      ]),
    ),
  ];
}

/** @param {() => Promise<void>} open */
function lock(open) {
  const field = h("input", { type: "password", "aria-label": "Owner's passphrase", required: true });
  const problem = h("p", { class: "problem", role: "alert" });
  const form = h("form", {}, field, h("button", { class: "primary" }, "Unlock"));
  form.onsubmit = (event) => {
    event.preventDefault();
    passphrase = field.value;
    open().catch((error) => {
      passphrase = "";
      say(problem, error.message);
      field.select();
    });
  };
  return blank("lock", "For the owner", prose("Enter the passphrase in `ORVIMA_OWNER_PASSPHRASE`."), form, problem);
}

/** @param {HTMLElement} el @param {string[]} route */
export async function analyticsPage(el, [chosen]) {
  const days = PERIODS.find((each) => each === Number(chosen)) ?? 30;
  const links = PERIODS.map((each) => h("a", { href: `#/analytics/${each}` }, `${each} days`));
  markCurrent(links[PERIODS.indexOf(days)], true);
  const head = h(
    "header",
    {},
    h("h1", {}, "Analytics"),
    h("nav", { class: "segments", "aria-label": "Period" }, ...links),
  );
  const open = async () => put(el, head, ...report(await post("/analytics", { passphrase, days })));
  try {
    await open();
  } catch (error) {
    if (!(error instanceof ApiError) || ![403, 503].includes(error.status)) throw error;
    put(el, error.status === 403 ? lock(open) : blank("lock", "Analytics are off", prose(error.message)));
    el.querySelector("input")?.focus();
  }
}
