// A question among the steps: what the person was shown, what they answered, and what came of it.
import { h } from "./dom.js";
import { capitalised, hostOf, timeOfDay } from "./format.js";
import { CardPicture } from "./picture.js";
import { changesBox, rowList } from "./transaction.js";
import { icon } from "./widgets.js";

/** @typedef {import("./types.js").Question} Question */

/** @type {Record<string, string>} */
const ENDINGS = {
  expired: "its time ran out",
  replaced: "the page changed, and you were asked again",
  input: "the agent went on to use the site",
  withdrawn: "it was cancelled, or its tab or session ended",
  lost: "Orvima stopped",
};

/** @param {Question} question @returns {[title: string, tone: string, remark: string]} */
function standing({ answer, ending, shown }) {
  const cause = ENDINGS[ending ?? ""];
  if (!answer) return ending ? ["Not answered", "warn", `No answer came before ${cause}.`] : ["Asking you", "warn", ""];
  if (shown.errand) return [answer === "approved" ? "You did" : "You declined", "", ""];
  if (answer === "denied") return ["You denied", "warn", ""];
  if (answer === "revoked") return ["You approved, then revoked", "warn", ""];
  if (!ending) return ["You approved", "good", "The agent has not used the approval yet."];
  return cause ? ["You approved", "warn", `The approval was not used before ${cause}.`] : ["You approved", "good", ""];
}

/** Its picture is fetched when it is opened. @param {Question} question */
function whatWasShown(question) {
  const { reason, changes, rows } = question.shown;
  const picture = new CardPicture();
  return h(
    "details",
    { ontoggle: () => picture.update(question) },
    h("summary", {}, "What you were shown"),
    h("p", {}, reason),
    changes && changesBox(changes),
    !!rows?.length && rowList(rows),
    picture.el,
  );
}

/** @param {Question} question */
export function questionRow(question) {
  const { asked, answered, shown } = question;
  const [title, tone, remark] = standing(question);
  return h(
    "li",
    { class: `step question ${tone}` },
    h("span", { class: "status" }, icon("shield")),
    h("p", {}, h("b", {}, `${title}:`), ` ${capitalised(shown.what)}`),
    h("span"),
    h(
      "p",
      { class: "facts" },
      shown.site && h("span", {}, hostOf(shown.site)),
      h("time", {}, `asked ${timeOfDay(asked)}`),
      answered !== null && h("time", {}, `answered ${timeOfDay(answered)}`),
    ),
    remark && h("p", { class: "remark" }, remark),
    !shown.errand && whatWasShown(question),
  );
}
