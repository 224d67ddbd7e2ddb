// The form that saves a past run or session as a recipe, and asks what its steps leave open.
import { ApiError, post } from "../api.js";
import { h } from "../dom.js";
import { field, singlePresses } from "../widgets.js";

/** @typedef {{id: string, text: string, choices: {answer: string, means: string}[], other?: string}} Question */

/** No choice is made for the person. @param {Question} question @param {Record<string, string>} answers */
function fieldset({ id, text, choices, other }, answers) {
  /** @type {HTMLInputElement} */
  const words = h("input", { oninput: () => choose(words.value, true) });
  const radios = choices.map(({ answer }) =>
    h("input", { type: "radio", name: id, required: true, onchange: () => choose(answer, false) }),
  );
  /** @param {string} answer @param {boolean} inWords */
  const choose = (answer, inWords) => {
    answers[id] = answer;
    if (!inWords) words.value = "";
    for (const radio of radios) {
      radio.required = !words.value;
      radio.checked &&= !inWords;
    }
  };
  const labels = choices.map(({ means }, n) => h("label", {}, radios[n], means));
  return h(
    "fieldset",
    {},
    h("legend", {}, text),
    ...labels,
    other && h("label", { class: "words" }, `${other}:`, words),
  );
}

/** @param {{run: number} | {session: string}} source */
export function saveForm(source) {
  /** @type {Record<string, string>} */
  let answers = {};
  const name = h("input", { required: true, autocomplete: "off" });
  const hint = "run" in source ? "The run’s own goal" : "As in: add a contact called Fiona";
  const goal = h("input", { placeholder: hint, autocomplete: "off" });
  const problem = h("p", { class: "problem", role: "alert", hidden: true });
  const save = h("button", {}, "Save as recipe");
  const fields = h("div", { class: "fields" }, field("Recipe name", name), field("Goal, with its values", goal));
  const form = h("form", { class: "save-recipe" }, fields, problem, save);
  singlePresses(form);
  // The questions were about another goal.
  goal.oninput = () => {
    answers = {};
    for (const each of form.querySelectorAll("fieldset")) each.remove();
    problem.hidden = true;
  };
  let saving = false;
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (saving) return;
    saving = problem.hidden = true;
    try {
      const saved = await post("/recipes", { name: name.value, goal: goal.value, answers, ...source });
      sessionStorage.setItem(`notes ${saved.digest}`, saved.notes.join(" "));
      location.hash = `#/recipes/${encodeURIComponent(saved.name)}`;
    } catch (error) {
      /** @type {Question[]} */
      const questions = (error instanceof ApiError && error.reply.questions) || [];
      const sets = questions.map((each) => fieldset(each, answers));
      problem.before(...sets);
      sets[0]?.querySelector("input")?.focus();
      problem.hidden = false;
      problem.textContent = sets.length ? "Not saved yet. Answer, then save again." : String(Object(error).message);
    }
    saving = false;
  };
  return form;
}
