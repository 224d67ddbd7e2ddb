// The approvals queue, and calling attention to it.
import { post, request, steer } from "./api.js";
import { Rows, byId, h, say } from "./dom.js";
import { capitalised, countdown, hostOf } from "./format.js";
import { badge, button, icon } from "./widgets.js";

/** @typedef {import("./types.js").Approval & {owner?: import("./types.js").Session}} Waiting */

// A button that has just come under the pointer must not take a click that was meant for another.
const ARMING_MS = 600;
const LONG_VALUE = 400;

class Card {
  #deadline = 0;
  #place = NaN;
  #arming = 0;
  #left = h("span");
  #from = h("a");
  #picture = h("img", { alt: "The element, as it looks in the page" });
  #figure = h("figure", { hidden: true }, h("figcaption", {}, "In the page"), this.#picture);
  #paused = h("p", { class: "hint", hidden: true }, "The session is paused. It goes on once you resume it.");
  /** @type {HTMLButtonElement[]} */
  #yes = [];

  /** @param {Waiting} waiting */
  constructor(waiting) {
    const { errand, tier, sends, setting } = (this.waiting = waiting);
    const fields = Object.entries(sends);
    this.#from.href = `#/session/${waiting.session}/${waiting.tab ?? ""}`;
    this.el = h(
      "article",
      { class: `approval ${errand ? "errand" : tier}`, "aria-labelledby": `what-${waiting.id}` },
      h(
        "header",
        {},
        icon(errand ? "pointer" : "alert"),
        h("strong", {}, errand ? "The agent needs you" : "Approval needed"),
        !errand && badge(waiting.degraded ? "unjudged" : tier, tier === "destructive" ? "bad" : "warn"),
        h("span", { class: "left", role: "timer", title: "Time left" }, icon("clock"), this.#left),
      ),
      h("h2", { id: `what-${waiting.id}` }, capitalised(waiting.what)),
      h("p", { class: "where" }, h("b", { title: waiting.site }, hostOf(waiting.site)), " · ", this.#from),
      this.#figure,
      !errand && h("p", {}, waiting.reason),
      setting && h("blockquote", { title: "The page's words around it" }, setting),
      fields.length > 0 && h("h3", {}, "Will be sent"),
      fields.length > 0 &&
        h(
          "dl",
          {},
          ...fields.flatMap(([name, value]) => [
            h("dt", {}, name),
            h("dd", { tabindex: value.length > LONG_VALUE && 0 }, value),
          ]),
        ),
      this.#paused,
      h("footer", {}, ...(errand ? this.#errandButtons() : this.#approvalButtons())),
    );
    this.notification = notify(waiting);
  }

  #approvalButtons() {
    this.#yes = [button("Approve", () => this.#answer(true), { icon: "check", kind: "primary" })];
    if (this.waiting.rememberable) this.#yes.push(button("Approve and remember", () => this.#answer(true, true)));
    return [button("Deny", () => this.#answer(false), { icon: "close" }), ...this.#yes];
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
    this.#yes = [button("Done", () => finish(true), { icon: "check", kind: "primary" })];
    return [button("Take over", takeOver, { icon: "pointer" }), button("Cannot", () => finish(false)), ...this.#yes];
  }

  /** @param {boolean} approve */
  #answer(approve, remember = false) {
    return post("/gate/approve", { id: this.waiting.id, approve, remember });
  }

  /** @param {Waiting} waiting */
  update(waiting) {
    this.#deadline ||= Date.now() + waiting.seconds_left * 1000;
    say(this.#from, waiting.owner?.label ?? "Show the tab");
    this.#paused.hidden = waiting.errand || !waiting.owner?.paused_by;
    if (waiting.picture && !waiting.errand && !this.#figure.dataset.wanted) this.#fetchPicture(waiting.picture);
    this.tick();
  }

  /** @param {string} path */
  async #fetchPicture(path) {
    this.#figure.dataset.wanted = "yes";
    const blob = await request(path).then(
      (response) => response.blob(),
      () => null,
    );
    if (!blob) return;
    this.#picture.src = URL.createObjectURL(blob);
    await this.#picture.decode().catch(() => {});
    URL.revokeObjectURL(this.#picture.src);
    this.#figure.hidden = false;
    for (const card of cards.byKey.values()) card.tick();
  }

  tick() {
    say(this.#left, countdown(Math.max(this.#deadline - Date.now(), 0) / 1000));
    if (this.#place === this.el.offsetTop) return;
    this.#place = this.el.offsetTop;
    clearTimeout(this.#arming);
    const arm = (/** @type {boolean} */ ready) => this.#yes.forEach((each) => (each.disabled = !ready));
    arm(false);
    this.#arming = setTimeout(arm, ARMING_MS, true);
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

/** @type {Rows<Waiting, Card>} */
const cards = new Rows(
  byId("approvals"),
  (each) => each.id,
  (each) => new Card(each),
);
setInterval(() => cards.byKey.forEach((card) => card.tick()), 500);

/** @param {Pick<import("./types.js").Overview, "approvals" | "sessions">} overview */
export function showApprovals({ approvals, sessions }) {
  for (const [id, card] of cards.byKey) if (!approvals.some((each) => each.id === id)) card.notification?.close();
  const fresh = approvals.find((each) => !cards.byKey.has(each.id));
  cards.show(approvals.map((each) => ({ ...each, owner: sessions.find(({ id }) => id === each.session) })));
  document.title = approvals.length ? `(${approvals.length}) Waiting for you · Orvima` : "Orvima";
  if (fresh) say(byId("announcer"), `Waiting for you: ${fresh.what}`);
}
