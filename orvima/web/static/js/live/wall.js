// The "All sessions" view: a grid of every session's tabs.
import { Rows, h, say } from "../dom.js";
import { cookiesOf, folderOf } from "../format.js";
import { Controls, Status } from "./status.js";
import { Viewport } from "./viewport.js";

/** @typedef {{session: import("./status.js").Watched, tab: import("../types.js").Tab}} Item */

/** @param {import("./status.js").Watched} session */
function tabsOf({ tabs, browser_loss }) {
  const url = browser_loss ? "The browser has gone" : "No tab is open";
  return tabs.length ? tabs : [{ tab: "", url, title: "", live: false, dialog: null }];
}

/** @param {Item} item */
function tile({ session: { id } }) {
  const [viewport, name, status, controls] = [new Viewport(), h("b"), new Status(), new Controls(id)];
  const [enlarge, folder] = [h("a", { class: "cover" }), h("small")];
  viewport.el.append(enlarge, h("footer", {}, h("p", { class: "name" }, name, " ", folder), status.el, controls.el));
  return {
    el: viewport.el,
    viewport,
    /** @param {Item} item */
    update({ session, tab }) {
      say(name, session.label);
      say(folder, [cookiesOf(session), folderOf(session)].filter(Boolean).join(" · "));
      // Opening the tab that is being worked on goes on following the work.
      enlarge.href = `#/session/${id}/${tab.tab === session.active_tab && !session.parallel ? "" : tab.tab}`;
      enlarge.ariaLabel = `Open ${session.label}: ${tab.title || tab.url}`;
      viewport.update(tab, session.tabs.length > 1);
      status.update(session);
      controls.update(session);
    },
  };
}

export class Wall {
  #grid = h("div", { class: "grid" });
  #tiles = new Rows(this.#grid, (/** @type {Item} */ { session, tab }) => `${session.id}/${tab.tab}`, tile);
  el = h("div", { class: "stage" }, h("header", {}, h("h1", {}, "All sessions")), this.#grid);

  /** @param {import("./status.js").Watched[]} sessions */
  update(sessions) {
    this.#tiles.show(sessions.flatMap((session) => tabsOf(session).map((tab) => ({ session, tab }))));
  }

  /** @param {import("../types.js").Frame} frame */
  viewportOf(frame) {
    return this.#tiles.byKey.get(`${frame.session}/${frame.tab}`)?.viewport;
  }
}
