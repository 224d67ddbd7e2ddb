// The Live page: shows the welcome, all sessions or one session, and passes the feed's events to that view.
import { byId, put } from "../dom.js";
import { showSidebar } from "./sidebar.js";
import { Stage } from "./stage.js";
import { transcript } from "./transcript.js";
import { Wall } from "./wall.js";
import { welcome } from "./welcome.js";

/** @typedef {import("./status.js").Watched} Watched */
/** @typedef {import("../types.js").Frame} Frame */

export class Live {
  /** @type {{stage: Stage, transcript: ReturnType<typeof transcript>, session: Watched} | null} */
  #one = null;
  /** @type {Wall | null} */
  #wall = null;
  #view = "";
  /** Frames that came before the news of their tab. A still page sends no other. @type {Map<string, Frame>} */
  #early = new Map();
  /** The sessions that existed when the displayed session was last listed. */
  #known = new Set();

  /** @param {import("../types.js").Overview} overview @param {string[]} route
   * @returns {import("../feed.js").Interest} */
  show(overview, [kind, id, tab = ""]) {
    const waitedOn = new Set(overview.approvals.map((each) => each.session));
    /** @type {Watched[]} */
    const sessions = overview.sessions.map((each) => ({ ...each, waiting: waitedOn.has(each.id) }));
    const session = this.#named(id, sessions) ?? (kind !== "all" && sessions.length === 1 ? sessions[0] : null);
    showSidebar(sessions, session ? session.id : "");
    if (session) {
      if (!session.ended) this.#known = new Set(sessions.map((each) => each.id));
      // From now on only the person changes the view; a new session does not.
      if (session.id !== id) history.replaceState(null, "", `#/session/${session.id}`);
      return this.#showOne(session, session.id === id ? tab : "");
    }
    if (!sessions.length) {
      if (this.#enter("welcome")) put(byId("main"), welcome());
      return { session: "", frames: "none" };
    }
    if (this.#enter("wall")) put(byId("main"), (this.#wall = new Wall()).el);
    this.#wall?.update(sessions);
    this.#drawEarly();
    return { session: "", frames: "all" };
  }

  /** One that has ended stays on show until another starts. @param {string} id @param {Watched[]} sessions */
  #named(id, sessions) {
    const found = sessions.find((each) => each.id === id);
    if (found || !this.#one || this.#one.session.id !== id) return found;
    return sessions.every((each) => this.#known.has(each.id)) ? { ...this.#one.session, ended: true } : undefined;
  }

  /** @param {Watched} session @param {string} tab */
  #showOne(session, tab) {
    if (this.#enter(session.id) || !this.#one) {
      this.#one = { stage: new Stage(session.id), transcript: transcript(), session };
      put(byId("main"), this.#one.stage.el);
      put(byId("rail"), this.#one.transcript.el);
    }
    this.#one.session = session;
    const frames = this.#one.stage.update(session, tab);
    this.#drawEarly();
    return { session: session.id, frames };
  }

  /** Says whether the view is a new one. @param {string} view */
  #enter(view) {
    if (view === this.#view) return false;
    this.#view = view;
    this.#one = this.#wall = null;
    this.#early.clear();
    put(byId("rail"));
    document.body.classList.toggle("welcoming", view === "welcome");
    return true;
  }

  /** @param {Frame} frame */
  #draw(frame) {
    const viewport = (this.#one?.stage ?? this.#wall)?.viewportOf(frame);
    if (viewport) viewport.draw(frame);
    else this.#early.set(`${frame.session}/${frame.tab}`, frame);
  }

  #drawEarly() {
    for (const frame of this.#early.values()) (this.#one?.stage ?? this.#wall)?.viewportOf(frame)?.draw(frame);
    this.#early.clear();
  }

  leave() {
    this.#enter("");
  }

  /** @param {string} name @param {any} data */
  hear(name, data) {
    if (name === "frame") this.#draw(data);
    else if (name === "marks") this.#one?.stage.mark(data.marks);
    else if (name === "run") this.#one?.stage.goals.showRun(data);
    else if (name === "question") this.#one?.transcript.steps.showQuestion(data);
    else if (name === "begin" || name === "step") this.#one?.transcript.steps.show(data, true);
  }
}
