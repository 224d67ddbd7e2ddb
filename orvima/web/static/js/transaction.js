// What a question shows of its action, on a card and afterwards in the transcript.
import { h } from "./dom.js";

/** @typedef {import("./types.js").Approval} Approval */

const LONG_VALUE = 400;

/** A label that repeats is written once. @param {Approval["rows"]} rows */
export const rowList = (rows) =>
  h(
    "dl",
    { class: "rows" },
    ...rows.flatMap(({ kind, label, value }, i) => [
      label !== rows[i - 1]?.label && h("dt", { class: kind }, label),
      h("dd", { class: kind, tabindex: value.length > LONG_VALUE && 0 }, value),
    ]),
  );

/** @param {NonNullable<Approval["changes"]>} changes */
export const changesBox = (changes) =>
  h(
    "div",
    { class: "changed" },
    h("h3", {}, changes.length ? "Changed since you were last asked" : "Asked again"),
    !changes.length && h("p", {}, "The page looks the same, but the agent has used the site since."),
    ...changes.map(({ label, before, after }) =>
      h("p", {}, `${label}: `, before && h("del", {}, before), before && after && " → ", after && h("ins", {}, after)),
    ),
  );
