// Recipes, which run only once a person has read them.
import { get, post } from "../api.js";
import { h, put } from "../dom.js";
import { attempt, badge, blank, button, prose } from "../widgets.js";

/** @typedef {{name: string, reviewed: boolean, problem?: string, description?: string, goals?: string[],
 *   path: string, digest: string, lines: string[]}} Recipe */

/** @param {Recipe} recipe @param {boolean} open */
function card({ name, reviewed, problem, description, goals, path, digest, lines }, open) {
  const review = async () => el.replaceWith(card(await post("/recipes/review", { name, digest }), true));
  const state = problem ? badge("broken", "bad") : reviewed ? badge("reviewed", "good") : badge("needs review", "warn");
  /** @type {HTMLElement} */
  const el = h(
    "details",
    { class: "card", open },
    h("summary", {}, h("b", {}, name), state, h("small", {}, problem || description || goals?.[0])),
    !problem && h("pre", { class: "outcome" }, lines.join("\n")),
    h(
      "footer",
      {},
      h("small", {}, path),
      !problem && !reviewed && button("I have read it: let it run", review, { icon: "check", kind: "primary" }),
    ),
  );
  return el;
}

/** Saves a past run or session. @param {{run: number} | {session: string}} source */
export function saveForm(source) {
  const name = h("input", { "aria-label": "Recipe name", placeholder: "Recipe name", required: true });
  const form = h("form", {}, name, h("button", {}, "Save as recipe"));
  form.onsubmit = (event) => {
    event.preventDefault();
    attempt(async () => {
      const saved = await post("/recipes", { name: name.value, ...source });
      location.hash = `#/recipes/${encodeURIComponent(saved.name)}`;
    });
  };
  return form;
}

/** @param {HTMLElement} el @param {string[]} route */
export async function recipesPage(el, [chosen]) {
  /** @type {Recipe[]} */
  const recipes = (await get("/recipes")).recipes;
  const about = "A recipe repeats an errand with no model, once you have read it. Its risky steps are still held.";
  put(
    el,
    h("header", {}, h("h1", {}, "Recipes"), prose(about)),
    recipes.length
      ? h("div", { class: "cards" }, ...recipes.map((each) => card(each, encodeURIComponent(each.name) === chosen)))
      : blank("recipe", "No recipes yet", prose("Open a run or a session in History, and save it as one.")),
  );
}
