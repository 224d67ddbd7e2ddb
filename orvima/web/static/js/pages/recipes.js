// Recipes, which run only once a person has read them.
import { get, post, request } from "../api.js";
import { armed } from "../arming.js";
import { h, put } from "../dom.js";
import { badge, blank, button, prose, singlePresses } from "../widgets.js";
import { runForm } from "./run_recipe.js";

/** @typedef {{name: string, reviewed: boolean, shipped: boolean, problem?: string, description?: string,
 *   goals?: string[], slots?: Record<string, import("./run_recipe.js").Slot>, private: string[], path: string,
 *   digest: string, lines: string[]}} Recipe */

/** @param {string} path */
const remove = async (path) => (await request(`/api${path}`, { method: "DELETE" })).json();

/** @param {Recipe} recipe @param {boolean} open @param {() => void} deleted */
function card(recipe, open, deleted) {
  const { name, reviewed, shipped, problem, description, goals, path, digest, lines } = recipe;
  const address = `/recipes/${encodeURIComponent(name)}`;
  /** The focus goes to the title, where a second Enter changes nothing. @param {Recipe} changed */
  const redraw = (changed) => {
    const next = card(changed, true, deleted);
    el.replaceWith(next);
    next.querySelector("summary")?.focus({ preventScroll: true });
  };
  const review = async () => redraw(await post("/recipes/review", { name, digest }));
  const withdraw = async () => redraw(await remove(`${address}/review`));
  const erase = async () => {
    await remove(`${address}?digest=${digest}`);
    el.remove();
    deleted();
  };
  const ask = () => {
    const keep = button("Keep it", () => {
      offer();
      deleteButton.focus();
    });
    const yes = armed(button("Yes, delete", erase, { kind: "danger" }));
    put(actions, h("b", {}, "Delete its file for good?"), yes, keep);
    keep.focus();
  };
  const deleteButton = button("Delete", ask, { kind: "quiet" });
  const actions = h("div", { class: "actions" });
  const offer = () =>
    put(
      actions,
      deleteButton,
      reviewed && button("Withdraw review", withdraw),
      !reviewed && !problem && button("I have read it: let it run", review, { icon: "check", kind: "primary" }),
    );
  if (!shipped) offer();
  const state = problem ? badge("broken", "bad") : reviewed ? badge("reviewed", "good") : badge("needs review", "warn");
  const notes = sessionStorage.getItem(`notes ${digest}`);
  /** @type {HTMLElement} */
  const el = h(
    "details",
    { class: "card", open },
    h("summary", {}, h("b", {}, name), state, h("small", {}, problem || description || goals?.[0])),
    reviewed && runForm(recipe),
    !problem && h("pre", { class: "outcome" }, lines.join("\n")),
    notes && h("p", { class: "outcome" }, notes),
    h("footer", {}, h("small", {}, shipped ? "Part of the demo" : path), actions),
  );
  return el;
}

/** @param {HTMLElement} el @param {string[]} route */
export async function recipesPage(el, [chosen]) {
  /** @type {Recipe[]} */
  const recipes = (await get("/recipes")).recipes;
  const about = "A recipe repeats an errand with no model, once you have read it. Its risky steps are still held.";
  const title = h("h1", { tabindex: -1 }, "Recipes");
  const none = blank("recipe", "No recipes yet", prose("Open a run or a session in History, and save it as one."));
  const deleted = () => {
    if (!list.children.length) list.replaceWith(none);
    title.focus({ preventScroll: true });
  };
  const cards = recipes.map((each) => card(each, encodeURIComponent(each.name) === chosen, deleted));
  /** @type {HTMLElement} */
  const list = h("div", { class: "cards" }, ...cards);
  singlePresses(el);
  put(el, h("header", {}, title, prose(about)), cards.length ? list : none);
  list.querySelector("[open]")?.scrollIntoView({ block: "nearest" });
}
