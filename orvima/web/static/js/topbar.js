// The bar across the top, and what is said when the hub cannot be reached.
import { byId, h, markCurrent, put } from "./dom.js";
import { blank, button, icon, prose } from "./widgets.js";

const GATE = {
  on: { text: "Gate on", tone: "good", more: "Risky actions wait for your approval." },
  off: { text: "Gate off", tone: "bad", more: "ORVIMA_SENTINEL is off, so nothing waits for your approval." },
  degraded: { text: "Gate degraded", tone: "warn", more: "The gate cannot judge actions, so it holds them all." },
};

let wasConnected = false;
const gate = h("span");
const bell = button("Notify me of approvals", askToNotify, { icon: "bell", kind: "bare" });

async function askToNotify() {
  const permission = await Notification.requestPermission();
  bell.hidden = permission === "granted";
  if (permission === "denied") throw new Error("Notifications are blocked. Allow them in this site's settings.");
}

function switchTheme() {
  const dark = matchMedia("(prefers-color-scheme: dark)").matches;
  // Switching back returns to following the system.
  if (localStorage.getItem("theme")) localStorage.removeItem("theme");
  else localStorage.setItem("theme", dark ? "light" : "dark");
  applyTheme();
}

function applyTheme() {
  document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "";
}

export function startTopbar() {
  applyTheme();
  bell.hidden = !("Notification" in window) || Notification.permission === "granted";
  put(byId("tools"), gate, bell, button("Switch light and dark", switchTheme, { icon: "theme", kind: "bare" }));
}

/** @param {string} page */
export function showPage(page) {
  document.body.dataset.page = page;
  for (const link of byId("pages").querySelectorAll("a")) markCurrent(link, link.dataset.page === page);
}

/** @param {import("./types.js").GateState} state */
export function showGate(state) {
  const { text, tone, more } = GATE[state];
  if (gate.title === more) return;
  Object.assign(gate, { className: `badge gate ${tone}`, title: more });
  put(gate, icon("shield"), h("span", {}, text));
}

/** @param {import("./feed.js").Link} link */
export function showLink(link) {
  if (document.body.dataset.link === link) return;
  // A sign-in that worked is refused only by a later hub.
  const restarted = wasConnected;
  wasConnected ||= link === "connected";
  document.body.dataset.link = link;
  byId("layout").inert = link !== "connected";
  put(
    byId("connection"),
    link === "lost" &&
      h(
        "div",
        { class: "outage" },
        icon("spinner"),
        h("strong", {}, "Connection lost."),
        prose(
          "What you see may be out of date. Orvima has stopped, or has restarted on another port. Run `orvima dashboard` to open it again.",
        ),
      ),
    link === "signed-out" &&
      blank(
        "lock",
        restarted ? "Orvima has restarted" : "Sign in from your terminal",
        prose("Run `orvima dashboard` to open this page signed in. A sign-in lasts until Orvima stops."),
      ),
  );
}
