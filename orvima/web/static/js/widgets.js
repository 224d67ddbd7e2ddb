// Icons, buttons and messages.
import { byId, h, svg } from "./dom.js";

const ICONS = {
  alert: "M12 4l9 16H3zM12 10v4M12 17v.01",
  back: "M19 12H5M11 6l-6 6 6 6",
  bell: "M6 16v-5a6 6 0 0112 0v5l2 2H4zM10 21h4",
  check: "M5 13l4.5 4.5L19 7",
  clock: "M12 3a9 9 0 100 18 9 9 0 000-18zM12 8v4l3 2",
  close: "M6 6l12 12M18 6L6 18",
  dash: "M7 12h10",
  download: "M12 4v11M7 11l5 5 5-5M5 20h14",
  forward: "M5 12h14M13 6l6 6-6 6",
  grid: "M4 4h6v6H4zM14 4h6v6h-6zM4 14h6v6H4zM14 14h6v6h-6z",
  lock: "M6 11h12v9H6zM8.5 11V8a3.5 3.5 0 017 0v3",
  pause: "M9 5v14M15 5v14",
  play: "M8 5l11 7-11 7z",
  plus: "M12 5v14M5 12h14",
  pointer: "M5 4l14 6-6 3-3 6z",
  recipe: "M6 3h12v18H6zM9.5 8h5M9.5 12h5M9.5 16h2",
  reload: "M19 13a7 7 0 11-2-6l2 2M19 4v5h-5",
  shield: "M12 3l7 3v6c0 4-3 7.5-7 9-4-1.5-7-5-7-9V6z",
  spinner: "M12 4a8 8 0 018 8",
  stop: "M7 7h10v10H7z",
  theme: "M20 14A8.5 8.5 0 1110 4a6.5 6.5 0 0010 10z",
  window: "M3 5h18v14H3zM3 9h18",
};
const TOAST_MS = 6000;

/** @typedef {keyof typeof ICONS} Icon */

/** @param {Icon} name */
export const icon = (name) =>
  svg(
    "svg",
    { class: name === "spinner" ? "icon spinner" : "icon", viewBox: "0 0 24 24", "aria-hidden": "true" },
    svg("path", { d: ICONS[name] }),
  );

/** @param {string} message */
export function toast(message) {
  const el = h("p", { class: "toast" }, message);
  byId("toasts").append(el);
  setTimeout(() => el.remove(), TOAST_MS);
}

/** Run what the person asked for, and tell them if it fails. @param {() => unknown} action */
export async function attempt(action) {
  try {
    await action();
  } catch (error) {
    toast(/** @type {Error} */ (error).message);
  }
}

/** @param {string} label @param {() => unknown} action @param {{icon?: Icon, kind?: string}} look */
export const button = (label, action, look = {}) =>
  h(
    "button",
    { type: "button", class: look.kind, title: look.kind === "bare" && label, onclick: () => attempt(action) },
    look.icon && icon(look.icon),
    h("span", {}, label),
  );

/** @param {string} text @param {string} tone */
export const badge = (text, tone = "") => h("span", { class: `badge ${tone}` }, text);

/** The placeholder for an empty view.
 * @param {Icon} name @param {string} title @param {import("./dom.js").Child[]} more */
export const blank = (name, title, ...more) => h("div", { class: "blank" }, icon(name), h("h2", {}, title), ...more);

/** A sentence whose `backticks` mark commands. @param {string} text */
export const prose = (text) => h("p", {}, ...text.split("`").map((part, n) => (n % 2 ? h("code", {}, part) : part)));

/** @param {string} label @param {HTMLElement} control */
export const field = (label, control) => h("label", {}, label, control);

/** Within `el`, ignore the second click of a double click and the repeats of a held key: by then another button may be
 * under the pointer or have the focus. @param {HTMLElement} el */
export function singlePresses(el) {
  /** @param {Event} event */
  const ignore = (event) => {
    event.preventDefault();
    event.stopPropagation();
  };
  /** @param {MouseEvent} event */
  const isRepeat = (event) => event.detail > 1 && /** @type {Element} */ (event.target).closest("button, summary, a");
  el.addEventListener("click", (event) => isRepeat(event) && ignore(event), true);
  el.addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && ignore(event), true);
}
