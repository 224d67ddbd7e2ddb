// One session: its controls, and its tabs as one large viewport or a grid.
import { post, request, steer } from "../api.js";
import { Rows, h, markCurrent, put, say } from "../dom.js";
import { cookiesOf, folderOf, hostOf } from "../format.js";
import { badge, blank, button, icon, prose } from "../widgets.js";
import { Dialog } from "./dialog.js";
import { GoalBox } from "./goal.js";
import { Controls, Status } from "./status.js";
import { Takeover } from "./takeover.js";
import { Toolbar } from "./toolbar.js";
import { Viewport } from "./viewport.js";

/** @typedef {import("../types.js").Tab} Tab */
/** @typedef {import("./status.js").Watched} Watched */

export class Stage {
  #name = h("h1");
  #folder = h("small", { title: "The folder that its client runs in" });
  #status = new Status();
  #cookies = h("span", { class: "badge", title: "This session does not share the usual cookies" });
  #ungated = badge("Gate off", "bad");
  #strip = h("nav", { class: "strip", "aria-label": "Tabs" });
  #screens = h("div");
  #hint = h("div", { class: "below" });
  #empty = blank("window", "No tab is open", prose("The page appears here as soon as this session opens one."));
  #loss = h("p");
  #lost = blank("alert", "The browser has gone", this.#loss);
  /** The session's tabs at the last update. @type {Map<string, Tab>} */
  #tabs = new Map();
  #pausedByHuman = false;
  // The person has the tab that is shown.
  #mine = false;
  #hinted = "";

  /** @param {string} id */
  constructor(id) {
    this.id = id;
    this.controls = new Controls(id);
    const end = () => request(`/api/sessions/${id}`, { method: "DELETE" });
    this.end = button("End session", end, { icon: "close", kind: "bare" });
    this.#status.el.role = "status";
    const title = h("div", { class: "title" }, this.#name, this.#folder, this.#status.el, this.#cookies, this.#ungated);
    const head = h("header", {}, title, this.controls.el, this.end);
    const theatre = h("div", { class: "theatre" }, this.#screens, this.#empty, this.#lost, this.#hint);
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
    const symbol = tab === "all" ? icon("grid") : h("span", { class: "tab-id" }, tab);
    return {
      el: h("a", { href: `#/session/${this.id}/${tab}` }, symbol, " ", label),
      update: (/** @type {Pick<Tab, "title" | "url">} */ { title, url }) => say(label, title || hostOf(url)),
    };
  }

  /** @param {string} tab */
  #screen(tab) {
    const viewport = new Viewport();
    /** @type {(chord: string) => boolean} */
    const shortcut = (chord) => {
      if (chord !== "Shift+Escape") return toolbar.takeShortcut(chord);
      this.controls.toggle.focus();
      return true;
    };
    const takeover = new Takeover(viewport, this.id, tab, shortcut);
    const dialog = new Dialog(takeover);
    const toolbar = new Toolbar(takeover, dialog);
    const enlarge = h("a", { class: "cover", href: `#/session/${this.id}/${tab}` });
    viewport.screen.append(dialog.el);
    viewport.el.prepend(toolbar.el);
    viewport.el.append(enlarge);
    let taken = false;
    return {
      el: viewport.el,
      viewport,
      update: (/** @type {Tab} */ shown) => {
        const mine = this.#mine && shown.live;
        viewport.update(shown, this.#tabs.size > 1);
        enlarge.ariaLabel = `Enlarge ${shown.title || shown.url}`;
        takeover.enabled = mine;
        // The control that had the keyboard has gone, such as the last tab or the Take over button.
        if (mine && !taken && document.activeElement === document.body) takeover.focus();
        taken = mine;
        toolbar.update(shown, mine);
        dialog.update(shown, mine);
      },
    };
  }

  /** What to show now. In a takeover that is a new pop-up, or the opener of one that has closed. Afterwards it is
   * the agent's work again. @param {Watched} session @param {string} chosen */
  #steered({ tabs, paused_by }, chosen) {
    const [before, wasPaused] = [this.#tabs, this.#pausedByHuman];
    this.#tabs = new Map(tabs.map((each) => [each.tab, each]));
    this.#pausedByHuman = paused_by === "human";
    let wanted = chosen;
    if (wasPaused && !this.#pausedByHuman) wanted = "";
    else if (this.#mine) {
      const [shown] = this.screens.byKey.keys();
      const opener = this.#tabs.has(shown) ? null : before.get(shown)?.opener;
      const popup = tabs.findLast((each) => each.opener && !before.has(each.tab));
      // A dialog in a pop-up or in its opener stops both.
      const related = tabs.filter((each) => each.opener === shown || each.tab === before.get(shown)?.opener);
      const asking = related.find((each) => each.dialog && !before.get(each.tab)?.dialog);
      wanted = (asking ?? popup)?.tab ?? opener ?? chosen;
    }
    if (wanted !== chosen) history.replaceState(null, "", `#/session/${this.id}/${wanted}`);
    return wanted;
  }

  /** Returns which tabs' frames it wants.
   * @param {Watched} session @param {string} asked a tab's id, "all", or "" to follow the work */
  update(session, asked) {
    const { tabs } = session;
    const chosen = this.#steered(session, asked);
    const pinned = tabs.find(({ tab }) => tab === chosen);
    const grid = tabs.length > 1 && !pinned && (chosen === "all" || (session.parallel && !this.#pausedByHuman));
    // The agent may still read while paused, and that must not switch the tab that the person is using.
    const kept = this.#mine && this.#pausedByHuman ? tabs.find(({ tab }) => this.screens.byKey.has(tab)) : null;
    const large = pinned ?? kept ?? tabs.find(({ tab }) => tab === session.active_tab) ?? tabs[0];
    this.#mine = !grid && !session.ended && session.state === "paused" && this.#pausedByHuman;

    say(this.#name, session.label);
    say(this.#folder, folderOf(session));
    say(this.#cookies, cookiesOf(session));
    this.#cookies.hidden = !cookiesOf(session);
    this.#status.update(session);
    this.controls.update(session);
    this.#ungated.hidden = session.gate !== "off";
    this.end.hidden = !session.deletable || Boolean(session.ended);
    this.goals.form.hidden = Boolean(session.ended);
    this.el.classList.toggle("ended", Boolean(session.ended));

    this.links.show(tabs.length > 1 ? [{ tab: "all", title: "All tabs", url: "" }, ...tabs] : []);
    for (const [tab, { el }] of this.links.byKey) markCurrent(el, tab === (grid ? "all" : large.tab));
    this.#showHint(session, grid ? null : large, Boolean(pinned) && tabs.length > 1);
    this.#screens.className = grid ? "grid" : "single";
    this.screens.show(grid ? tabs : large ? [large] : []);
    this.#empty.hidden = tabs.length > 0 || Boolean(session.browser_loss);
    this.#lost.hidden = tabs.length > 0 || !session.browser_loss;
    say(this.#loss, session.browser_loss ?? "");
    return grid ? "all" : ((pinned ?? kept)?.tab ?? "active");
  }

  /** @param {Watched} session @param {Tab | null | undefined} large null for a grid @param {boolean} pinned */
  #showHint({ state, ended, demo, tabs }, large, pinned) {
    let text = "";
    if (ended) text = "This session has ended. Its steps stay in History.";
    else if (demo) text = "Demo mode simulates its shop with no browser. The transcript shows each step.";
    else if (state === "pausing")
      text = "No more input will be sent. The last is still taking effect; Cancel stops waiting.";
    else if (this.#mine && large)
      text = "You have the page: click, type, paste and scroll in it. `Shift+Esc` moves the keyboard out.";
    const refusal = this.#mine && large?.refusal;
    const [offer, grid] = [!text && tabs.length > 0, large === null];
    if (this.#hinted === (this.#hinted = JSON.stringify([text, refusal, offer, pinned, grid]))) return;
    const follow = `#/session/${this.id}`;
    const takeOver = () => {
      if (grid) location.hash = follow;
      return steer(this.id, "pause");
    };
    put(
      this.#hint,
      refusal ? h("p", { class: "refusal", role: "alert" }, refusal) : text && prose(text),
      offer && button("Take over", takeOver, { icon: "pointer", kind: "quiet" }),
      offer && grid && h("p", {}, "Choose a tab to enlarge it."),
      offer && pinned && h("a", { href: follow }, "Follow the agent"),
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
