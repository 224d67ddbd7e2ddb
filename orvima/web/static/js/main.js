// Starts the dashboard, and shows the page that the address names.
import { takeToken } from "./api.js";
import { showApprovals } from "./approvals.js";
import { byId, h, put } from "./dom.js";
import { Feed } from "./feed.js";
import { Live } from "./live/live.js";
import { analyticsPage } from "./pages/analytics.js";
import { historyPage } from "./pages/history.js";
import { recipesPage } from "./pages/recipes.js";
import { rulesPage } from "./pages/rules.js";
import { showGate, showLink, showPage, startTopbar } from "./topbar.js";
import { attempt } from "./widgets.js";

/** @type {Map<string, (el: HTMLElement, route: string[]) => Promise<void>>} */
const PAGES = new Map([
  ["history", historyPage],
  ["recipes", recipesPage],
  ["rules", rulesPage],
  ["analytics", analyticsPage],
]);
const NOTHING = { session: "", frames: "none" };

const live = new Live();
const feed = new Feed(hear, (link) => {
  showLink(link);
  if (link === "signed-out") showApprovals({ approvals: [], approved: [], sessions: [] });
});
/** @type {import("./types.js").Overview | null} */
let overview = null;

const route = () => location.hash.slice(2).split("/");

/** @param {string} name @param {any} data */
function hear(name, data) {
  if (name !== "overview") return live.hear(name, data);
  overview = data;
  showGate(data.gate);
  showApprovals(data);
  return follow();
}

/** Frames are asked for only while somebody can see them. */
function follow() {
  const interest = overview && !PAGES.has(route()[0]) ? live.show(overview, route()) : NOTHING;
  feed.follow(document.hidden ? { ...interest, frames: "none" } : interest);
}

function navigate() {
  const [name, ...rest] = route();
  const page = PAGES.get(name);
  showPage(page ? name : "live");
  if (page) {
    const el = h("div", { class: `page ${name}` });
    live.leave();
    put(byId("main"), el);
    attempt(() => page(el, rest));
  }
  follow();
}

addEventListener("hashchange", () => {
  if (takeToken()) feed.reconnect();
  navigate();
});
document.addEventListener("visibilitychange", follow);
takeToken();
startTopbar();
navigate();
