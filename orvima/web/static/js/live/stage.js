// One session: its controls, and its tabs as one large viewport or a grid.
import { post, request, steer } from "../api.js";
import { Rows, h, markCurrent, put, say } from "../dom.js";
import { hostOf } from "../format.js";
import { badge, blank, button, icon, prose } from "../widgets.js";
import { Dialog } from "./dialog.js";
import { GoalBox } from "./goal.js";
import { Controls, Status } from "./status.js";
import { Takeover } from "./takeover.js";
import { Viewport } from "./viewport.js";

/** @typedef {import("../types.js").Tab} Tab */
/** @typedef {import("./status.js").Watched} Watched */

export class Stage {
  #name = h("h1");
  #folder = h("small", { title: "The folder that its client runs in" });
  #status = new Status();
  #ungated = badge("Gate off", "bad");
  #strip = h("nav", { class: "strip", "aria-label": "Tabs" });
  #screens = h("div");
  #hint = h("div", { class: "below" });
  #empty = blank("window", "No tab is open", prose("The page appears here as soon as this session opens one."));
  #mine = false;
  #hinted = "";

  /** @param {string} id */
  constructor(id) {
    this.id = id;
    this.controls = new Controls(id);
    const end = () => request(`/api/sessions/${id}`, { method: "DELETE" });
    this.end = button("End session", end, { icon: "close", kind: "bare" });
    this.#status.el.role = "status";
    const title = h("div", { class: "title" }, this.#name, this.#folder, this.#status.el, this.#ungated);
    const head = h("header", {}, title, this.controls.el, this.end);
    const theatre = h("div", { class: "theatre" }, this.#screens, this.#empty, this.#hint);
    this.goals = new GoalBox((goal) => post(`/sessions/${id}/goal`, { goal }));
    this.el = h("div", { class: "stage" }, head, this.#strip, theatre, this.goals.el);
    const keyOf = (/** @type {{tab: string}} */ { tab }) => tab;
    this.links = new Rows(this.#strip, keyOf, (/** @type {Pick<Tab, "tab" | "title" | "url">} */ tab) =>
      this.#link(tab.tab),
    );
    this.screens = new Rows(this.#screens, keyOf, (/** @type {Tab} */ tab) => this.#screen(tab.tab));
  }

  /** @param {string} tab */
  #link(tab) {
    const label = h("span");
    return {
      el: h("a", { href: `#/session/${this.id}/${tab}` }, tab === "all" && icon("grid"), label),
      update: (/** @type {Pick<Tab, "title" | "url">} */ { title, url }) => say(label, title || hostOf(url)),
    };
  }

  /** @param {string} tab */
  #screen(tab) {
    const viewport = new Viewport();
    const takeover = new Takeover(viewport, this.id, tab, () => this.controls.toggle.focus());
    const dialog = new Dialog((answer) => takeover.deliver([answer]));
    const enlarge = h("a", { class: "cover", href: `#/session/${this.id}/${tab}` });
    viewport.screen.append(dialog.el);
    viewport.el.append(enlarge);
    return {
      el: viewport.el,
      viewport,
      update: (/** @type {Tab} */ shown) => {
        viewport.update(shown);
        enlarge.ariaLabel = `Enlarge ${shown.title || shown.url}`;
        takeover.enabled = this.#mine && shown.live;
        dialog.update(shown.dialog, this.#mine);
      },
    };
  }

  /** Returns which tabs' frames it wants.
   * @param {Watched} session @param {string} chosen a tab's id, "all", or "" to follow the work */
  update(session, chosen) {
    const { tabs } = session;
    const pinned = tabs.find(({ tab }) => tab === chosen);
    const grid = tabs.length > 1 && !pinned && (chosen === "all" || session.parallel);
    // The agent may still read while paused, and that must not switch the tab that the person is using.
    const kept = this.#mine ? tabs.find(({ tab }) => this.screens.byKey.has(tab)) : null;
    const large = pinned ?? kept ?? tabs.find(({ tab }) => tab === session.active_tab) ?? tabs[0];
    this.#mine = !grid && !session.ended && session.state === "paused" && session.paused_by === "human";

    say(this.#name, session.label);
    say(this.#folder, session.deletable ? "" : session.folder);
    this.#status.update(session);
    this.controls.update(session);
    this.#ungated.hidden = session.gate !== "off";
    this.end.hidden = !session.deletable || Boolean(session.ended);
    this.goals.form.hidden = Boolean(session.ended);
    this.el.classList.toggle("ended", Boolean(session.ended));

    this.links.show(tabs.length > 1 ? [{ tab: "all", title: "All tabs", url: "" }, ...tabs] : []);
    for (const [tab, { el }] of this.links.byKey) markCurrent(el, tab === (grid ? "all" : large.tab));
    this.#screens.className = grid ? "grid" : "single";
    this.screens.show(grid ? tabs : large ? [large] : []);
    this.#empty.hidden = tabs.length > 0;
    this.#showHint(session, grid, Boolean(pinned) && tabs.length > 1);
    return grid ? "all" : ((pinned ?? kept)?.tab ?? "active");
  }

  /** @param {Watched} session @param {boolean} grid @param {boolean} pinned */
  #showHint({ state, ended, demo, tabs }, grid, pinned) {
    let text = "";
    if (ended) text = "This session has ended. Its steps stay in History.";
    else if (demo) text = "Demo mode simulates its shop with no browser. The transcript shows each step.";
    else if (state === "pausing")
      text = "No more input will be sent. The last is still taking effect; Cancel stops waiting.";
    else if (this.#mine && tabs.length)
      text = "You have the page: click, type, paste and scroll in it. `Shift+Esc` moves the keyboard out.";
    else if (grid) text = "Choose a tab to enlarge it.";
    const offer = !text && tabs.length > 0;
    if (this.#hinted === (this.#hinted = JSON.stringify([text, offer, pinned]))) return;
    put(
      this.#hint,
      text && prose(text),
      offer && button("Take over", () => steer(this.id, "pause"), { icon: "pointer", kind: "quiet" }),
      offer && pinned && h("a", { href: `#/session/${this.id}` }, "Follow the agent"),
    );
  }

  /** @param {import("../types.js").Frame} frame */
  viewportOf(frame) {
    return this.screens.byKey.get(frame.tab)?.viewport;
  }

  /** @param {import("../types.js").Mark[]} marks */
  mark(marks) {
    for (const [tab, { viewport }] of this.screens.byKey) viewport.mark(marks.filter((mark) => mark.tab === tab));
  }
}
