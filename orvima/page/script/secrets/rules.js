// Runs the rules of `known_secrets.py` on a document's texts, each with the words that the document shows around it.
import { closest, is, nativeProp, tidy } from "../dom.js";

/** `patterns` has one for each `Place`. `unseen` is false for a password that the agent typed.
 * @typedef {{id: number, patterns: string[], repeats: string | null, candidates: string, aloneIn: string[],
 *   unseen: boolean, byPlace: boolean, exposed: boolean, guessed: boolean}} SecretRule */
/** @type {SecretRule[]} */
let secretRules = [];
/** @type {Map<string, RegExp>} */
const compiledPatterns = new Map();
/** The document's address at a press that could send no password. Any other address is a later page of an app.
 * @type {string | null} */
let movedOnFrom = null;
/** By rule: the texts in which each element has repeated the secret. @type {Map<number, WeakMap<Element, Set<string>>>} */
const repeaters = new Map();
/** What the agent typed into a field that holds nothing else. @type {WeakMap<Element, string>} */
const agentsValues = new WeakMap();
const NEIGHBOUR_CHARS = 60;
const KEYED_ATTRIBUTE = /^(value|content|data-.*)$/;

/** @param {string} kind @param {object} facts */
export function tellDriver(kind, facts = {}) {
  if (typeof orvimaSecretNews === "function") orvimaSecretNews(JSON.stringify({ kind, ...facts }));
}

/** @param {SecretRule[]} rules */
export function setSecretRules(rules) {
  if (rules.some(({ id, exposed }) => exposed && !secretRules.some((old) => old.id === id && old.exposed)))
    movedOnFrom = null;
  secretRules = rules;
  compiledPatterns.clear();
}

export const knowsUnseenSecret = () => secretRules.some((rule) => rule.unseen);

/** @param {SecretRule} rule */
const isExposedTo = (rule) => rule.exposed && (movedOnFrom ?? location.href) === location.href;

export const isExposed = () => secretRules.some(isExposedTo);

/** @param {boolean} maySend whether a typed password is on show */
export function notePress(maySend) {
  movedOnFrom = maySend ? null : location.href;
  tellDriver("press", { maySend });
}

/** Follow what the agent types, which may be spread over several calls.
 * @param {Element} el @param {InputEvent} event @param {() => void} noteRepeats */
export function noteAgentsValue(el, event, noteRepeats) {
  if (!(el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement)) return;
  const [{ value }, last, added] = [el, agentsValues.get(el), event.data ?? ""];
  const at = (el.selectionEnd ?? value.length) - added.length;
  const isOwn = event.inputType.startsWith("delete")
    ? last !== undefined && last.startsWith(value.slice(0, at)) && last.endsWith(value.slice(at))
    : event.inputType === "insertText" && ["", last].includes(value.slice(0, at) + value.slice(at + added.length));
  if (!isOwn || !event.isTrusted) return void agentsValues.delete(el);
  agentsValues.set(el, value);
  if (secretRules.some((rule) => rule.byPlace)) tellDriver("written", { text: value.toWellFormed() });
  // The page may show the word back before the driver's next rules come.
  for (const rule of secretRules.filter(isExposedTo)) {
    if (!maskedSpans(rule.patterns[2], value).some(([start, end]) => end - start === value.trim().length)) continue;
    noteRepeats();
    rule.exposed = false;
  }
}

/** The field's value, if all of it is the agent's own. @param {Element | null} el */
export function agentsValueOf(el) {
  const value = el && agentsValues.get(el);
  return value && value === Reflect.get(el, "value") ? value : "";
}

/** Tells a menu's link from a word that a message sets in bold. @param {Element} el */
export function kindOfElement(el) {
  const control = Element.prototype.closest.call(el, "a,button,label,option,input,title");
  return control?.localName ?? `${nativeProp(el, "localName")}.${el.getAttribute("class") ?? ""}`;
}

/** @param {Text} node */
export const isCodeText = (node) => /^(script|style|noscript)$/.test(node.parentNode?.nodeName.toLowerCase() ?? "");

/** @param {Node} node */
const blockOf = (node) => closest(node, (el) => !/^(inline|contents)/.test(getComputedStyle(el).display));

/** The text next to `node`, with a line break between blocks. @param {Node} node @param {boolean} backwards */
function textBeside(node, backwards) {
  const walker = document.createTreeWalker(node.getRootNode(), NodeFilter.SHOW_TEXT);
  walker.currentNode = node;
  while (!backwards && walker.currentNode.lastChild) walker.currentNode = walker.currentNode.lastChild;
  let [text, block] = ["", blockOf(node)];
  while (text.length < NEIGHBOUR_CHARS) {
    const next = /** @type {Text | null} */ (backwards ? walker.previousNode() : walker.nextNode());
    if (!next) break;
    if (!next.data.trim() || isCodeText(next)) continue;
    const [gap, words] = [block === blockOf(next) ? " " : "\n", next.data.replace(/\s+/g, " ")];
    block = blockOf(next);
    text = backwards ? words.slice(-NEIGHBOUR_CHARS) + gap + text : text + gap + words.slice(0, NEIGHBOUR_CHARS);
  }
  return text;
}

/** What stands before and after `text`, for each place where `el` shows it. A field's value follows its name and "=".
 * @param {string} text @param {Element} el @returns {string[][]} */
function neighboursOf(text, el) {
  const asValueOf = (/** @type {string} */ name) => [[/\s/.test(text.trim()) ? "" : `${name}=`, ""]];
  const same = (/** @type {string | null} */ other) => tidy(other) === tidy(text);
  if (is(el, "[type=submit],[type=button],[type=radio],[type=checkbox]")) return [["", ""]];
  if (is(el, "input,textarea") && same(Reflect.get(el, "value"))) return asValueOf(el.getAttribute("name") || el.id);
  /** @type {Node[]} */
  const nodes = [...nativeProp(el, "childNodes")].filter((each) => each instanceof Text && same(each.data));
  if (!nodes.length && same(nativeProp(el, "textContent"))) nodes.push(el);
  if (nodes.length) return nodes.map((node) => [textBeside(node, true), textBeside(node, false)]);
  const attribute = [...nativeProp(el, "attributes")].find(
    ({ name, value }) => KEYED_ATTRIBUTE.test(name) && same(value),
  );
  return attribute ? asValueOf(attribute.name) : [["", ""]];
}

/** @param {string} source */
function compiled(source) {
  if (!compiledPatterns.has(source)) compiledPatterns.set(source, new RegExp(source, "g"));
  return /** @type {RegExp} */ (compiledPatterns.get(source));
}

/** The start and end of what a pattern masks. @param {string} pattern @param {string} text */
export const maskedSpans = (pattern, text) =>
  [...text.matchAll(compiled(pattern))].flatMap(({ 0: found, 1: kept, 2: before, index }) =>
    kept ? [] : [[index + before.length, index + found.length]],
  );

/** @param {SecretRule} rule @param {Element} el @param {string} text */
function noteRepeater({ id }, el, text) {
  const texts = repeaters.get(id) ?? new WeakMap();
  repeaters.set(id, texts.set(el, (texts.get(el) ?? new Set()).add(tidy(text))));
}

/** @param {SecretRule} rule @param {string} text @param {Element | null} el @param {boolean} isSource */
function spansByPlace(rule, text, el, isSource) {
  const seen = repeaters.get(rule.id);
  // A text of no one element may be any part of the document, so it is a repeat if the document has one.
  const isRepeat = isExposedTo(rule) || (el ? seen?.get(el)?.has(tidy(text)) : seen && !isSource);
  const pattern = rule.patterns[isRepeat ? 2 : Number(isSource)];
  const byChance = (/** @type {string} */ found) =>
    el && found === text.trim() && rule.aloneIn.includes(kindOfElement(el));
  const spans = [];
  for (const [before, after] of el && !isSource ? neighboursOf(text, el) : [["", ""]]) {
    const whole = before + text + after;
    const inText = (/** @type {number[]} */ [start, end]) =>
      start >= before.length && end <= whole.length - after.length;
    const found = maskedSpans(pattern, whole).filter((each) => inText(each) && !byChance(whole.slice(...each)));
    if (el && found.length && (isRepeat || !tidy(text).includes(" "))) noteRepeater(rule, el, text);
    for (const [start, end] of el && !isSource && !is(el, "[type=password]") ? found : []) {
      const [ahead, behind] = [whole.slice(0, start).slice(-NEIGHBOUR_CHARS), whole.slice(end, end + NEIGHBOUR_CHARS)];
      tellDriver("repeat", { id: rule.id, before: ahead.toWellFormed(), after: behind.toWellFormed() });
    }
    const again = rule.repeats ? maskedSpans(rule.repeats, whole).filter(inText) : [];
    spans.push(...[...found, ...again].map((span) => span.map((at) => at - before.length)));
  }
  return spans;
}

/** Where secrets stand in `text`, each as its start and end.
 * @param {string} text @param {Element | null} el what shows the text
 * @param {{unseenOnly?: boolean, isSource?: boolean}} options `isSource` is for a script, an address or other data */
export function secretSpans(text, el = null, { unseenOnly = false, isSource = false } = {}) {
  const spans = [];
  for (const rule of secretRules) {
    if (rule.unseen ? text === agentsValueOf(el) : unseenOnly) continue;
    if (!rule.byPlace) spans.push(...maskedSpans(rule.patterns[0], text));
    else if (text.search(compiled(rule.candidates)) >= 0) spans.push(...spansByPlace(rule, text, el, isSource));
  }
  return spans.sort((one, other) => one[0] - other[0]);
}
