// The approvals queue, and calling attention to it.
import { post, request, steer } from "./api.js";
import { Rows, byId, h, say } from "./dom.js";
import { capitalised, countdown, hostOf } from "./format.js";
import { badge, button, icon, toast } from "./widgets.js";

/** @typedef {import("./types.js").Approval & {owner?: import("./types.js").Session}} Waiting */

// A button that has just come under the pointer must not take a click that was meant for another.
const ARMING_MS = 600;
const LONG_VALUE = 400;

/** A label that repeats is written once. @param {Waiting["rows"]} rows */
const rowList = (rows) =>
  h(
    "dl",
    {},
    ...rows.flatMap(({ kind, label, value }, i) => [
      label !== rows[i - 1]?.label && h("dt", { class: kind }, label),
      h("dd", { class: kind, tabindex: value.length > LONG_VALUE && 0 }, value),
    ]),
  );

/** @param {NonNullable<Waiting["changes"]>} changes */
const changesBox = (changes) =>
  h(
    "div",
    { class: "changed" },
    h("h3", {}, changes.length ? "Changed since you were last asked" : "Asked again"),
    !changes.length && h("p", {}, "The page looks the same, but the agent has used the site since."),
    ...changes.map(({ label, before, after }) =>
      h("p", {}, `${label}: `, before && h("del", {}, before), before && after && " → ", after && h("ins", {}, after)),
    ),
  );

class Card {
  #deadline = 0;
  #place = NaN;
  #arming = 0;
  #left = h("span");
  #from = h("a");
  #picture = h("img", { alt: "The window, with the control marked" });
  #mark = h("span", { class: "marked", hidden: true });
  #figure = h("figure", { hidden: true }, this.#picture, this.#mark);
  #paused = h("p", { class: "hint", hidden: true }, "The session is paused. It goes on once you resume it.");
  /** @type {HTMLButtonElement[]} */
  #yes = [];

  /** @param {Waiting} waiting */
  constructor(waiting) {
    const { errand, tier, rows, changes } = (this.waiting = waiting);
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
      !errand && h("p", {}, waiting.reason),
      changes && changesBox(changes),
      rows.length > 0 && rowList(rows),
      this.#figure,
      !errand && this.#ruleButtons(),
      this.#paused,
      h("footer", {}, ...(errand ? this.#errandButtons() : this.#approvalButtons())),
    );
    this.notification = notify(waiting);
  }

  #approvalButtons() {
    const yes = [button("Approve", () => this.#answer(true), { icon: "check", kind: "primary" })];
    if (this.waiting.rememberable) yes.push(button("Approve and remember", () => this.#answer(true, "remember")));
    this.#yes.push(...yes);
    return [button("Deny", () => this.#answer(false), { icon: "close" }), ...yes];
  }

  #ruleButtons() {
    const { site, rememberable } = this.waiting;
    const askAlways = async () => {
      const rule = await post("/rules", { site });
      toast(`Orvima will ask before every write on ${rule.site}. The Rules page can undo that.`);
    };
    if (rememberable) this.#yes.push(button("Always allow this kind", () => this.#answer(true, "always")));
    const buttons = [...this.#yes, ...(site.startsWith("http") ? [button("Ask before every write", askAlways)] : [])];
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
    this.#yes = [button("Done", () => finish(true), { icon: "check", kind: "primary" })];
    return [button("Take over", takeOver, { icon: "pointer" }), button("Cannot", () => finish(false)), ...this.#yes];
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
    this.#paused.hidden = waiting.errand || !waiting.owner?.paused_by;
    if (waiting.picture && !waiting.errand && !this.#figure.dataset.wanted) this.#fetchPicture(waiting.picture);
    if (waiting.mark) {
      const { x, y, width, height } = waiting.mark;
      for (const [name, share] of Object.entries({ left: x, top: y, width, height }))
        this.#mark.style.setProperty(name, `${100 * share}%`);
      this.#mark.hidden = false;
    }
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
