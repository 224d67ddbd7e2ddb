// An index of the style sheets: which elements may draw text, and which may read differently with no mutation.
import { is, printable } from "../dom.js";
import { knownRoots, renew } from "../watch/mutations.js";

/** The selectors of a sheet's rules that draw text, that change counters, and that draw or strike text according to
 * the state of some other element. @typedef {{draws: string[], counts: string[], depends: string[]}} SheetIndex */
/** Selector lists for one document or shadow root. They are "*" where a sheet cannot be read.
 * @typedef {{draws: string, counts: string}} RootIndex */

export const CONTENT_TOKEN =
  /url\(".*?"\)|"(?:[^"\\]|\\.)*"|counters?\((?:"[^"]*"|[^)])*\)|(?:no-)?(?:open|close)-quote|\//g;
const SEPARATOR = /^"[\s/|,;·•>›»–—]*"$/;
const DEPENDS_ON_OTHERS = /[+~]|:(has|checked|target|(?:user-)?(?:in)?valid|placeholder-shown|last-|only-)/;
/** @type {SheetIndex} */
const UNREADABLE = { draws: ["*"], counts: ["*"], depends: [] };
/** @type {WeakMap<CSSStyleSheet, SheetIndex & {size: number, first: CSSRule | undefined}>} */
const sheetIndexes = new WeakMap();
/** @type {Map<Node, RootIndex>} */
const rootIndexes = new Map();
/** @type {WeakMap<Node, {sheets: unknown[], matches: Map<string, Set<Element>>}>} */
const lastStyles = new WeakMap();
let stylesChecked = false;

/** @param {string} token a CSS string */
export const unquoted = (token) =>
  token.slice(1, -1).replace(/\\(?:([0-9a-f]{1,6}) ?|(.))/gi, (_, code, plain) => (code ? " " : plain));

/** The selector of the elements that a rule's pseudo-elements belong to. @param {string} selector */
function originOf(selector) {
  const origin = selector
    .replace(/(?<=^|[\s>+~,(])::?(?:before|after|marker)\b/g, "*")
    .replace(/::?(?:before|after|marker)\b/g, "")
    .replaceAll("&", ":is(*)");
  return /::|:host|:scope/.test(origin) || !CSS.supports(`selector(:is(${origin}))`) ? "*" : `:is(${origin})`;
}

/** @param {CSSRuleList} rules @param {SheetIndex} index */
function indexRules(rules, index) {
  for (const rule of rules) {
    if (rule instanceof CSSStyleRule) {
      const { content, counterIncrement, counterReset, counterSet } = rule.style;
      // An icon font has thousands of rules, whose glyphs are not text.
      const draws = content && (/(attr|var|counters?)\(|-quote/.test(content) || literalText(content).trim());
      if (draws) index.draws.push(originOf(rule.selectorText));
      const strikes = rule.style.textDecorationLine.includes("line-through");
      // Each of these costs a search of the page, which the many rules that draw a separator are not worth.
      const matters = strikes || (draws && !SEPARATOR.test(content));
      if (matters && DEPENDS_ON_OTHERS.test(rule.selectorText) && originOf(rule.selectorText) !== "*")
        index.depends.push(originOf(rule.selectorText));
      if (counterIncrement || counterReset || counterSet) index.counts.push(originOf(rule.selectorText));
    }
    if (rule instanceof CSSImportRule) {
      const imported = rule.styleSheet ? indexOfSheet(rule.styleSheet) : UNREADABLE;
      index.draws.push(...imported.draws);
      index.counts.push(...imported.counts);
      index.depends.push(...imported.depends);
    } else if (rule instanceof CSSGroupingRule || rule instanceof CSSStyleRule) indexRules(rule.cssRules, index);
  }
}

/** @param {string} content */
export const literalText = (content) =>
  printable((content.match(CONTENT_TOKEN) ?? []).map((token) => (token[0] === '"' ? unquoted(token) : "")).join(""));

/** @param {CSSStyleSheet} sheet @returns {SheetIndex} */
function indexOfSheet(sheet) {
  let rules;
  try {
    rules = sheet.cssRules;
  } catch {
    return UNREADABLE; // It came from another origin.
  }
  let index = sheetIndexes.get(sheet);
  if (index?.size !== rules.length || index.first !== rules[0]) {
    sheetIndexes.set(sheet, (index = { size: rules.length, first: rules[0], draws: [], counts: [], depends: [] }));
    indexRules(rules, index);
  }
  return index;
}

/** Asking for a pseudo-element's style is slow, so the sheets say which elements are worth asking. @param {Element} el */
export function indexFor(el) {
  const root = /** @type {Document | ShadowRoot} */ (el.getRootNode());
  let index = rootIndexes.get(root);
  if (!index) {
    // Sheets change with no mutation, so an index lasts only until the page's scripts can run again.
    if (!rootIndexes.size) queueMicrotask(() => rootIndexes.clear());
    const sheets = sheetsOf(root).map(indexOfSheet);
    /** @param {string[]} all */
    const listOf = (all) => (all.includes("*") ? "*" : [...new Set(all)].join());
    const [draws, counts] = [sheets.flatMap((each) => each.draws), sheets.flatMap((each) => each.counts)];
    rootIndexes.set(root, (index = { draws: listOf(draws), counts: listOf(counts) }));
  }
  return index;
}

/** @param {Element} el */
export function mayGenerateText(el) {
  if (el instanceof SVGElement || el instanceof HTMLImageElement) return false;
  const { draws } = indexFor(el);
  return el.localName === "q" || (draws === "*" ? el.childElementCount < 4 : draws !== "" && is(el, draws));
}

/** @param {Document | ShadowRoot} root */
function sheetsOf(root) {
  return [...(root.styleSheets ?? []), ...(root.adoptedStyleSheets ?? [])].filter((sheet) => !sheet.disabled);
}

/** Count as changed whatever a sheet has restyled since the last walk, so that no cached block hides it. */
export function renewRestyled() {
  if (stylesChecked) return;
  stylesChecked = true;
  queueMicrotask(() => (stylesChecked = false));
  knownRoots().forEach(renewRestyledIn);
}

/** @param {Document | ShadowRoot} root */
function renewRestyledIn(root) {
  const [inUse, last] = [sheetsOf(root), lastStyles.get(root)];
  const indexes = inUse.map(indexOfSheet);
  const sheets = [...inUse, ...indexes];
  const selectors = [...new Set(indexes.flatMap((index) => index.depends))];
  const matches = new Map(selectors.map((selector) => [selector, new Set(root.querySelectorAll(selector))]));
  lastStyles.set(root, { sheets, matches });
  if (!last) return;
  if (sheets.length !== last.sheets.length || sheets.some((each, i) => each !== last.sheets[i]))
    return renew(root instanceof ShadowRoot ? root.host : root.documentElement);
  for (const [selector, now] of matches) {
    const before = last.matches.get(selector) ?? now;
    for (const el of [...now, ...before]) if (now.has(el) !== before.has(el)) renew(el);
  }
}
