// The tools that a document offers through WebMCP: listing them, and running one.
// They are forms, or are registered in the page's own world, where `model_context.js` finds them.
import { clickContext } from "../context/element.js";
import { Refusal } from "../dom.js";
import { maskSecrets } from "../read/secrets.js";
import { maskOwnSecrets } from "../secrets/contents.js";
import { enterCause, hearHook, tellHook } from "../watch/causes.js";
import { attributeOf, formSchema, parameterLabels, planFilling, submitterOf, toolForms } from "./forms.js";

/** @typedef {{result?: unknown, thrown?: string, unsubmitted?: "by design" | "disabled"}} ToolOutcome */
/** @typedef {{name: string, description: string, inputSchema?: unknown, annotations?: unknown,
 *   form?: HTMLFormElement}} OfferedTool */

const MOST_TOOLS = 200;
const MOST_SCHEMA_CHARS = 20_000;
const LISTING_MS = 500;
/** @type {{promised: boolean, end: (listed: OfferedTool[]) => void}} */
let listing = { promised: false, end() {} };
/** @type {{call: number, answers: boolean, end: (outcome: ToolOutcome) => void,
 *   ended: Promise<ToolOutcome>} | null} */
let toolCall = null;

hearHook("toolsComing", () => (listing.promised = true));
hearHook("toolsListed", (listed) => listing.end(Array.isArray(listed) ? listed : []));
hearHook("toolAnswers", () => toolCall && (toolCall.answers = true));
hearHook("toolEnded", ({ call, ...outcome }) => call === toolCall?.call && toolCall?.end(outcome));

/** It takes no wait unless the page has an API that Orvima did not supply. @returns {Promise<OfferedTool[]>} */
function registeredTools() {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, LISTING_MS, []);
    listing = { promised: false, end: (listed) => (clearTimeout(timer), resolve(listed)) };
    tellHook("listTools");
    if (!listing.promised) listing.end([]);
  });
}

async function offeredTools() {
  /** @type {OfferedTool[]} */
  const forms = toolForms().map((form) => ({
    name: attributeOf(form, "toolname") ?? "",
    description: attributeOf(form, "tooldescription") ?? "",
    inputSchema: formSchema(form),
    form,
  }));
  const registered = (await registeredTools()).map((each) => ({ ...each, form: undefined }));
  /** @type {Map<string, OfferedTool>} */
  const byName = new Map();
  for (const tool of [...forms, ...registered])
    if (typeof tool.name === "string" && tool.name.length <= 128 && !byName.has(tool.name)) byName.set(tool.name, tool);
  return [...byName.values()].slice(0, MOST_TOOLS);
}

/** @param {OfferedTool} tool */
const submitsItself = ({ form }) => Boolean(form && attributeOf(form, "toolautosubmit") !== null);

export async function pageTools() {
  return (await offeredTools()).map((tool) => {
    const schema = typeof tool.inputSchema === "string" ? tool.inputSchema : JSON.stringify(tool.inputSchema ?? {});
    const hints = Object(tool.annotations);
    return {
      name: tool.name,
      description: maskSecrets(String(tool.description)).slice(0, 2000),
      schema: schema.length > MOST_SCHEMA_CHARS ? "{}" : schema,
      warns: Boolean(hints.consequentialHint || hints.destructiveHint),
      kind: tool.form ? (submitsItself(tool) ? "submits" : "fills") : "script",
    };
  });
}

/** @param {string} name */
async function toolNamed(name) {
  const tool = (await offeredTools()).find((each) => each.name === name);
  if (!tool) throw new Refusal("not_found", "The page has withdrawn that tool. Leave out tool to list the rest.");
  return tool;
}

/** Checks the arguments, and gives the gate the context of the button that the form's tool stands for.
 * @param {string} name @param {Record<string, unknown>} input */
export async function toolFormContext(name, input) {
  const { form } = await toolNamed(name);
  if (!form) return null;
  planFilling(form, input);
  return { button: clickContext(submitterOf(form) ?? form), labels: parameterLabels(form) };
}

/** @param {string} name @param {Record<string, unknown>} input */
async function startPageTool(name, input) {
  const tool = await toolNamed(name);
  const fill = tool.form && planFilling(tool.form, input);
  const { promise: ended, resolve: end } = /** @type {any} */ (Promise).withResolvers();
  const now = (toolCall = { call: Math.random(), answers: false, end, ended });
  enterCause("action");
  if (tool.form && fill) {
    fill();
    if (!submitsItself(tool)) return end({ unsubmitted: "by design" });
    // A framework takes in the new values before its handler reads them.
    await new Promise((resolve) => setTimeout(resolve));
    const button = submitterOf(tool.form);
    if (button?.matches(":disabled")) return end({ unsubmitted: "disabled" });
    enterCause("action");
    tellHook("expectSubmit", JSON.stringify({ call: now.call }));
    if (button) button.click();
    else HTMLFormElement.prototype.requestSubmit.call(tool.form);
    tellHook("submitted");
    if (!now.answers) end({});
  } else tellHook("runTool", JSON.stringify({ call: now.call, name, input }));
}

/** Answered once the tool has ended. Its result is text or JSON, cut to `most` characters.
 * @param {string} name @param {Record<string, unknown>} input @param {number} most */
export async function runPageTool(name, input, most) {
  await startPageTool(name, input);
  const { result, thrown, unsubmitted } = (await toolCall?.ended) ?? {};
  const text = maskOwnSecrets(typeof result === "string" ? result : (JSON.stringify(result) ?? ""));
  return {
    result: text.slice(0, most),
    thrown: thrown === undefined ? null : maskOwnSecrets(String(thrown)).slice(0, most),
    unsubmitted: unsubmitted ?? null,
  };
}

export function stopPageTool() {
  tellHook("stopTool");
}
