// Bar charts, drawn with plain elements so that they fit any width and follow the theme.
import { h } from "../dom.js";
import { compact, duration, toolName } from "../format.js";

/** @typedef {[key: string, label: string, tone: string]} Series */

/** @param {string} tone @param {number} share */
function bar(tone, share) {
  const el = h("i", { class: tone });
  el.style.setProperty("--share", String(share));
  return el;
}

/** @param {string} title @param {Series[]} series @param {Node} body */
function chart(title, series, body) {
  const legend = series.map(([, label, tone]) => h("span", {}, h("i", { class: tone }), label));
  return h("figure", { class: "card chart" }, h("figcaption", {}, h("h2", {}, title), ...legend), body);
}

const nothing = () => h("p", { class: "absent" }, "Nothing in this period.");

/** @param {string} day */
const dayName = (day) => new Date(`${day}T12:00`).toLocaleDateString([], { month: "short", day: "numeric" });

/** A stack for each day. @param {string} title @param {Record<string, any>[]} days @param {Series[]} series */
export function daily(title, days, series) {
  const most = Math.max(...days.map((day) => series.reduce((sum, [key]) => sum + day[key], 0)));
  if (!most) return chart(title, series, nothing());
  // An even top, so that the middle line is at a whole number.
  const unit = 2 * 10 ** Math.max(Math.floor(Math.log10(most)) - 1, 0);
  const top = Math.ceil(most / unit) * unit;
  const stacks = days.map((day) => {
    const told = `${dayName(day.day)}: ${series.map(([key, label]) => `${day[key]} ${label.toLowerCase()}`).join(", ")}`;
    return h("div", { role: "img", title: told }, ...series.map(([key, , tone]) => bar(tone, day[key] / top)));
  });
  const labels = (/** @type {string} */ axis, /** @type {string[]} */ texts) =>
    h("div", { class: axis, "aria-hidden": "true" }, ...texts.map((text) => h("span", {}, text)));
  const ticks = [0, days.length >> 1, days.length - 1].map((index) => dayName(days[index].day));
  const plot = [
    labels("y", [top, top / 2, 0].map(compact)),
    h("div", { class: "stacks" }, ...stacks),
    labels("x", ticks),
  ];
  return chart(title, series, h("div", { class: "plot" }, ...plot));
}

/** @param {{tool: string, median_ms: number, p95_ms: number}[]} tools */
export function stepTimes(tools) {
  const most = Math.max(...tools.map((each) => each.p95_ms), 1);
  const rows = tools.flatMap(({ tool, median_ms, p95_ms }) => [
    h("span", {}, toolName(tool)),
    h("div", {}, bar("faint", p95_ms / most), bar("accent", median_ms / most)),
    h("small", {}, `${duration(median_ms)} / ${duration(p95_ms)}`),
  ]);
  /** @type {Series[]} */
  const series = [
    ["median_ms", "Median", "accent"],
    ["p95_ms", "95th percentile", "faint"],
  ];
  return chart("Step times", series, tools.length ? h("div", { class: "spans" }, ...rows) : nothing());
}
