// The list of sessions.
import { post } from "../api.js";
import { Rows, byId, h, markCurrent, put, say } from "../dom.js";
import { cookiesOf, counted, folderOf, hostOf } from "../format.js";
import { button, icon } from "../widgets.js";
import { Status } from "./status.js";

/** @typedef {import("./status.js").Watched} Watched */

// A session that was just opened here, to be shown once the feed lists it.
let wanted = "";

export async function newSession() {
  const { id } = await post("/sessions", { label: "Dashboard" });
  wanted = id;
  goToWanted();
  return /** @type {string} */ (id);
}

function goToWanted() {
  if (!entries.byKey.has(wanted)) return;
  location.hash = `#/session/${wanted}`;
  wanted = "";
}

/** @param {Watched} session */
function entry({ id }) {
  const [name, folder, where, status] = [h("b"), h("small"), h("small"), new Status()];
  const link = h("a", { href: `#/session/${id}` }, name, status.el, folder, where);
  return {
    el: h("li", {}, link),
    link,
    /** @param {Watched} session */
    update(session) {
      const tab = session.tabs.find((each) => each.tab === session.active_tab);
      const others = session.tabs.length > 1 && counted(session.tabs.length, "tab");
      say(name, session.label);
      const place = tab ? hostOf(tab.url) : session.browser_loss ? "The browser has gone" : "No tab yet";
      say(where, [place, others].filter(Boolean).join(" · "));
      say(folder, [cookiesOf(session), folderOf(session)].filter(Boolean).join(" · "));
      status.update(session);
    },
  };
}

const all = h("a", { href: "#/all", class: "all" }, icon("grid"), "All sessions");
const list = h("ul");
const entries = new Rows(list, (/** @type {Watched} */ session) => session.id, entry);
put(
  byId("sidebar"),
  h("h2", {}, "Sessions"),
  all,
  list,
  button("New session", newSession, { icon: "plus", kind: "quiet" }),
);

/** @param {Watched[]} sessions @param {string} chosen a session's id, or "" for all of them */
export function showSidebar(sessions, chosen) {
  entries.show(sessions);
  goToWanted();
  all.hidden = sessions.length < 2;
  markCurrent(all, !chosen);
  for (const [id, { link }] of entries.byKey) markCurrent(link, id === chosen);
}
