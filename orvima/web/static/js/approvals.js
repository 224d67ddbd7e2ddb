// The approvals queue, and calling attention to it.
import { post, steer } from "./api.js";
import { armed } from "./arming.js";
import { Rows, byId, h, say } from "./dom.js";
import { capitalised, countdown, hostOf } from "./format.js";
import { CardPicture } from "./picture.js";
import { changesBox, rowList } from "./transaction.js";
import { badge, button, icon, toast } from "./widgets.js";

/** @typedef {import("./types.js").Approval & {owner?: import("./types.js").Session, approved: boolean}} Waiting */

// The rows that an approved card keeps. The transcript has them all.
const KEY_ROWS = ["total", "recipient"];

/** @param {boolean} approved @param {boolean} paused */
function hintFor(approved, paused) {
  if (!approved) return "The session is paused. If you approve, this still waits until you resume it.";
  if (paused) return "It has not run yet. Resume the session, and tell the agent to go on if it has stopped.";
  return "It has not run yet. It runs when the agent repeats its call, so tell the agent to go on.";
}

class Card {
  #deadline = 0;
  #left = h("span");
  #from = h("a");
  #picture = new CardPicture();
  #hint = h("p", { class: "hint", hidden: true });

  /** @param {Waiting} waiting */
  constructor(waiting) {
    const { errand, tier, approved } = (this.waiting = waiting);
    this.#from.href = `#/session/${waiting.session}/${waiting.tab ?? ""}`;
    const title = approved ? "Approved, waiting for the agent" : errand ? "The agent needs you" : "Approval needed";
    const buttons = approved ? [this.#revokeButton()] : errand ? this.#errandButtons() : this.#approvalButtons();
    this.el = h(
      "article",
      {
        class: `approval ${approved ? "approved" : errand ? "errand" : tier}`,
        "aria-labelledby": `what-${waiting.id}`,
      },
      h(
        "header",
        {},
        icon(approved ? "check" : errand ? "pointer" : "alert"),
        h("strong", {}, title),
        !errand && !approved && badge(waiting.degraded ? "unjudged" : tier, tier === "destructive" ? "bad" : "warn"),
        h("span", { class: "left", role: "timer", title: "Time left" }, icon("clock"), this.#left),
      ),
      h("h2", { id: `what-${waiting.id}` }, capitalised(waiting.what)),
      h("p", { class: "where" }, h("b", { title: waiting.site }, hostOf(waiting.site)), " · ", this.#from),
      ...this.#details(),
      this.#hint,
      h("footer", {}, ...buttons),
    );
    this.notification = approved ? null : notify(waiting);
  }

  #details() {
    const { errand, approved, reason, changes } = this.waiting;
    const rows = this.waiting.rows.filter(({ kind }) => !approved || KEY_ROWS.includes(kind));
    const list = rows.length > 0 && rowList(rows);
    if (errand || approved) return [list];
    return [h("p", {}, reason), changes && changesBox(changes), list, this.#picture.el, this.#ruleButtons()];
  }

  #revokeButton() {
    return armed(button("Revoke", () => this.#answer(false), { icon: "close" }));
  }

  #approvalButtons() {
    const yes = [button("Approve", () => this.#answer(true), { icon: "check", kind: "primary" })];
    if (this.waiting.rememberable) yes.push(button("Approve and remember", () => this.#answer(true, "remember")));
    return [button("Deny", () => this.#answer(false), { icon: "close" }), ...yes].map(armed);
  }

  #ruleButtons() {
    const { site, rememberable } = this.waiting;
    const askAlways = async () => {
      const rule = await post("/rules", { site });
      toast(`Orvima will ask before every write on ${rule.site}. The Rules page can undo that.`);
    };
    const buttons = [
      ...(rememberable ? [button("Always allow this kind", () => this.#answer(true, "always"))] : []),
      ...(site.startsWith("http") ? [button("Ask before every write", askAlways)] : []),
    ].map(armed);
    return (
      buttons.length > 0 && h("details", {}, h("summary", {}, "Make a rule for this site"), h("p", {}, ...buttons))
    );
  }

  #errandButtons() {
    const { session } = this.waiting;
    const takeOver = async () => {
      await steer(session, "pause");
      location.href = this.#from.href;
    };
    const finish = async (/** @type {boolean} */ done) => {
      await steer(session, "resume");
      await this.#answer(done);
    };
    return [
      button("Take over", takeOver, { icon: "pointer" }), // It only pauses, so it works at once.
      armed(button("Cannot", () => finish(false))),
      armed(button("Done", () => finish(true), { icon: "check", kind: "primary" })),
    ];
  }

  /** @param {boolean} approve @param {"once" | "remember" | "always"} span */
  #answer(approve, span = "once") {
    const lasting = { remember: span === "remember", always: span === "always" };
    return post("/gate/approve", { id: this.waiting.id, approve, ...lasting });
  }

  /** @param {Waiting} waiting */
  update(waiting) {
    this.#deadline ||= Date.now() + waiting.seconds_left * 1000;
    say(this.#from, waiting.owner?.label ?? "Show the tab");
    const paused = Boolean(waiting.owner?.paused_by) && !waiting.errand;
    say(this.#hint, hintFor(waiting.approved, paused));
    this.#hint.hidden = !paused && !waiting.approved;
    this.#picture.update(waiting);
    this.tick();
  }

  tick() {
    say(this.#left, countdown(Math.max(this.#deadline - Date.now(), 0) / 1000));
  }
}

/** @param {Waiting} waiting */
function notify({ id, errand, what, site }) {
  if (!("Notification" in window) || Notification.permission !== "granted" || document.hasFocus()) return null;
  const title = errand ? "The agent needs you" : "Orvima needs your approval";
  const body = `${capitalised(what)}\n${hostOf(site)}`;
  const notification = new Notification(title, { body, tag: id, icon: "/static/logo.svg", requireInteraction: true });
  notification.onclick = () => window.focus();
  return notification;
}

/** @param {Waiting} waiting */
const keyOf = ({ id, approved }) => `${id} ${approved}`;

/** @type {Rows<Waiting, Card>} */
const cards = new Rows(byId("approvals"), keyOf, (each) => new Card(each));
setInterval(() => cards.byKey.forEach((card) => card.tick()), 500);

/** @param {Pick<import("./types.js").Overview, "approvals" | "approved" | "sessions">} overview */
export function showApprovals({ approvals, approved, sessions }) {
  const shown = [...approvals, ...approved].map((each) => ({
    ...each,
    approved: approved.includes(each),
    owner: sessions.find(({ id }) => id === each.session),
  }));
  for (const [key, card] of cards.byKey) if (!shown.some((each) => keyOf(each) === key)) card.notification?.close();
  const fresh = shown.find((each) => !cards.byKey.has(keyOf(each)));
  cards.show(shown);
  document.title = approvals.length ? `(${approvals.length}) Waiting for you · Orvima` : "Orvima";
  if (fresh) say(byId("announcer"), `${fresh.approved ? "Approved" : "Waiting for you"}: ${fresh.what}`);
}
