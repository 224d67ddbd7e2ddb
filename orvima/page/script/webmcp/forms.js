// A form that declares itself a tool with `toolname`: its schema, and filling it from a call's arguments.
import { fireChange } from "../act/fields.js";
import { Refusal, is, tidy } from "../dom.js";
import { labelText } from "../read/names.js";

/** @typedef {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} FormField */

const NOT_A_PARAMETER = /^(hidden|submit|reset|button|image|file)$/;
const SUBMITTER = "button:not([type=button],[type=reset]),input[type=submit],input[type=image]";

/** A field's name can hide any property of its form. @param {Element} form @param {string} name */
export const attributeOf = (form, name) => Element.prototype.getAttribute.call(form, name);

/** @param {HTMLFormElement} form @returns {Element[]} */
const listedControls = (form) => [...Reflect.get(HTMLFormElement.prototype, "elements", form)];

export const toolForms = () =>
  /** @type {HTMLFormElement[]} */ ([...Reflect.get(Document.prototype, "forms", document)]).filter((form) =>
    attributeOf(form, "toolname"),
  );

/** @param {HTMLFormElement} form */
export const submitterOf = (form) =>
  /** @type {HTMLElement | undefined} */ (listedControls(form).find((el) => is(el, SUBMITTER)));

/** The fields that have each name. @param {HTMLFormElement} form */
function parametersOf(form) {
  /** @type {Map<string, FormField[]>} */
  const groups = new Map();
  for (const el of /** @type {FormField[]} */ (listedControls(form))) {
    if (is(el, ":is(input,select,textarea):enabled:not([readonly])") && el.name && !NOT_A_PARAMETER.test(el.type))
      groups.set(el.name, [...(groups.get(el.name) ?? []), el]);
  }
  return groups;
}

/** The boxes or options among which a parameter chooses, if it does. @param {FormField[]} group */
function choicesIn([first, ...rest]) {
  if (first instanceof HTMLSelectElement) return [...first.options].filter((each) => !each.disabled);
  return first.type === "radio" || (first.type === "checkbox" && rest.length) ? [first, ...rest] : null;
}

/** @param {FormField} el */
const takesSeveral = (el) => /^(checkbox|select-multiple)$/.test(el.type);

/** @param {FormField | HTMLOptionElement} el */
const shownName = (el) => tidy(el instanceof HTMLOptionElement ? el.label : labelText(el));

/** How a person knows each field that has a name to itself. @param {HTMLFormElement} form */
export const parameterLabels = (form) =>
  [...parametersOf(form)].flatMap(([name, group]) => (group.length > 1 ? [] : [[name, shownName(group[0]) || name]]));

/** @param {FormField[]} group */
function parameterSchema(group) {
  const [[first], choices] = [group, choicesIn(group)];
  const description = first.getAttribute("toolparamdescription") ?? (group.length > 1 ? "" : shownName(first));
  const described = description ? { description } : {};
  if (choices) {
    const titles = choices.some((each) => shownName(each) && shownName(each) !== each.value)
      ? choices.map(shownName)
      : null;
    const one = { type: "string", enum: choices.map((each) => each.value), ...(titles && { titles }) };
    return { ...(takesSeveral(first) ? { type: "array", items: one } : one), ...described };
  }
  if (first.type === "checkbox") return { type: "boolean", ...described };
  if (/^(number|range)$/.test(first.type)) return { type: "number", ...described };
  return { type: "string", ...(/^(text|search)/.test(first.type) ? {} : { format: first.type }), ...described };
}

/** @param {HTMLFormElement} form */
export function formSchema(form) {
  const groups = [...parametersOf(form)];
  return {
    type: "object",
    properties: Object.fromEntries(groups.map(([name, group]) => [name, parameterSchema(group)])),
    required: groups.flatMap(([name, [first]]) => (first.required && first.matches(":invalid") ? [name] : [])),
  };
}

/** The browser drops or replaces what a field of its type cannot hold. @param {HTMLInputElement} field @param {string} text */
function isKept(field, text) {
  if (field.type === "range") return Number(field.value) === Number(text);
  if (field.type === "color") return field.value !== "#000000" || /^(#000|#000000|black)$/i.test(text);
  return (field.value !== "" || text === "") && (field.type === "textarea" || !/[\r\n]/.test(text));
}

/** What would give a parameter its value. It refuses a value that the field cannot take.
 * @param {string} name @param {FormField[] | undefined} group @param {unknown} value @returns {() => void} */
function planFor(name, group, value) {
  /** @param {string} why */
  const refusal = (why) => new Refusal("bad_argument", `The argument ${JSON.stringify(name)} ${why}.`);
  if (!group) throw refusal("is not one that this form takes");
  const [[first], choices] = [group, choicesIn(group)];
  if (choices) {
    const wanted = [value].flat().map(String);
    const chosen = wanted.map(
      (text) => choices.find((each) => each.value === text) ?? choices.find((each) => shownName(each) === text),
    );
    if (chosen.includes(undefined)) throw refusal("has a value that is not among its choices");
    if (wanted.length !== 1 && !takesSeveral(first)) throw refusal("takes one value");
    return () => {
      for (const each of choices) {
        if (each instanceof HTMLOptionElement) each.selected = chosen.includes(each);
        else if (first.type === "checkbox" || chosen.includes(each)) tick(each, chosen.includes(each));
      }
      if (first instanceof HTMLSelectElement) fireChange(first);
    };
  }
  if (first.type === "checkbox") {
    if (typeof value !== "boolean") throw refusal("takes true or false");
    return () => tick(first, value);
  }
  const trial = /** @type {HTMLInputElement} */ (first.cloneNode());
  trial.value = String(value);
  if (typeof value === "object" || !isKept(trial, String(value)))
    throw refusal(`is not a value for a field of the type ${first.type}`);
  if (trial.maxLength >= 0 && trial.type !== "number" && trial.value.length > trial.maxLength)
    throw refusal(`takes at most ${trial.maxLength} characters`);
  return () => {
    first.value = String(value);
    fireChange(first);
  };
}

/** By a click, since frameworks listen for that. @param {FormField} box @param {boolean} on */
function tick(box, on) {
  if (box.matches(":checked") !== on) box.click();
}

/** Checks every argument, and returns the function that fills the form.
 * @param {HTMLFormElement} form @param {Record<string, unknown>} input */
export function planFilling(form, input) {
  const groups = parametersOf(form);
  const given = Object.entries(input).filter(([, value]) => value !== null);
  const steps = given.map(([name, value]) => planFor(name, groups.get(name), value));
  return () => steps.forEach((step) => step());
}
