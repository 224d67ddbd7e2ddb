// The "All sessions" view: a grid of every session's tabs.
import { Rows, h, say } from "../dom.js";
import { Controls, Status } from "./status.js";
import { Viewport } from "./viewport.js";

/** @typedef {{session: import("./status.js").Watched, tab: import("../types.js").Tab}} Item */

const NO_TAB = { tab: "", url: "No tab is open", title: "", live: false, dialog: null };

/** @param {Item} item */
function tile({ session: { id }, tab: { tab } }) {
  const [viewport, name, status, controls] = [new Viewport(), h("b"), new Status(), new Controls(id)];
  const enlarge = h("a", { class: "cover", href: `#/session/${id}/${tab}` });
  viewport.el.append(enlarge, h("footer", {}, h("div", { class: "title" }, name, status.el), controls.el));
  return {
    el: viewport.el,
    viewport,
    /** @param {Item} item */
    update({ session, tab }) {
      say(name, session.label);
      enlarge.ariaLabel = `Open ${session.label}: ${tab.title || tab.url}`;
      viewport.update(tab);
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
    this.#tiles.show(
      sessions.flatMap((session) => (session.tabs.length ? session.tabs : [NO_TAB]).map((tab) => ({ session, tab }))),
    );
  }

  /** @param {import("../types.js").Frame} frame */
  viewportOf(frame) {
    return this.#tiles.byKey.get(`${frame.session}/${frame.tab}`)?.viewport;
  }
}
