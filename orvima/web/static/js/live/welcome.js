// What a person sees before any session exists.
import { post } from "../api.js";
import { h } from "../dom.js";
import { button, prose, toast } from "../widgets.js";
import { GoalBox } from "./goal.js";
import { newSession } from "./sidebar.js";

const WAYS = [
  ["Connect your AI", "Add Orvima to an MCP client, and ask for something in your browser.", "orvima install cursor"],
  ["Drive it by hand", "Every tool also runs from a terminal.", "orvima call browse_navigate url=example.com"],
  ["Take the tour", "See it work on a practice site, with no account and no model.", "orvima demo"],
];

/** @param {string[]} way */
function card([title, text, command]) {
  const copy = () => navigator.clipboard.writeText(command).then(() => toast("Copied."));
  const copier = button("Copy", copy, { kind: "quiet" });
  copier.ariaLabel = `Copy ${command}`;
  return h(
    "li",
    {},
    h("div", {}, h("h2", {}, title), prose(text)),
    h("div", { class: "command" }, h("code", {}, command), copier),
  );
}

export function welcome() {
  const box = new GoalBox(async (goal) => post(`/sessions/${await newSession()}/goal`, { goal }));
  return h(
    "div",
    { class: "welcome" },
    h("img", { src: "/static/logo.svg", alt: "", width: 52, height: 52 }),
    h("h1", {}, "No session is running"),
    prose(
      "When an AI works in your browser, you watch it here. You can pause it, take over, and decide on anything risky.",
    ),
    box.el,
    h("ul", {}, ...WAYS.map(card)),
  );
}
