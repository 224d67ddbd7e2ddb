// Text that a style sheet draws: `::before` and `::after`, their counters, and the markers of lists.
import { parentOf, printable } from "../dom.js";
import { mutationTime } from "../watch/mutations.js";
import { CONTENT_TOKEN, indexFor, literalText, mayGenerateText, unquoted } from "./sheets.js";
import { generatedTypography, markTypography } from "./typography.js";

const BULLETS = /^(none|disc|circle|square|disclosure-\w+)$/;
const LEADER = /^(?:\s*[.·…_-]){6,}\s*$/;
const MOST_COUNTED = 50_000;

/** @param {CSSStyleDeclaration} style */
function canShowText(style) {
  if (style.display === "none" || style.visibility !== "visible" || Number(style.opacity) === 0) return false;
  const isFlat = style.overflow !== "visible" && [style.width, style.height].some((size) => parseFloat(size) <= 1);
  return (
    !isFlat &&
    parseFloat(style.fontSize) >= 4 &&
    !/^rgba\(.*, 0\)$/.test(style.color) &&
    !/^matrix\(0, 0/.test(style.transform)
  );
}

/** Such a font draws icons in place of letters or words. @param {CSSStyleDeclaration} style */
export const isIconFont = (style) =>
  /(?<!sil|lex)icon|awesome|glyph|dings|symbol/i.test(style.fontFamily.split(",")[0]);

/** What `::before` or `::after` draws, with a space on a side where it stands apart. `counted` says that the text
 * depends on other elements. @param {Element} el @param {"::before" | "::after" | "::marker"} pseudo */
export function generated(el, pseudo) {
  const style = getComputedStyle(el, pseudo);
  const { content } = style;
  const all = content === "none" || content === "normal" ? [] : [...(content.match(CONTENT_TOKEN) ?? [])];
  // What follows a slash is the alternative text.
  const tokens = all.slice(all.lastIndexOf("/") + 1);
  if (!tokens.length || !canShowText(style)) return { text: "", counted: false };
  const words = tokens.map((token) => {
    if (token[0] === '"') return unquoted(token);
    return token.startsWith("counter") ? counterText(el, pseudo, token) : /^(open|close)/.test(token) ? '"' : "";
  });
  const text = printable(words.join("")).replace(LEADER, " ");
  const isIcon = /^([ -~]|[a-z_]+)$/.test(text) && isIconFont(style);
  if (isIcon || !text.trim()) return { text: isIcon ? "" : text, counted: false };
  const isBox = style.display !== "inline" && /[\p{L}\d✓✔✗✘]/u.test(text);
  /** @param {string} side */
  const space = (side) =>
    isBox || ["margin", "padding"].some((kind) => parseFloat(style.getPropertyValue(`${kind}-inline-${side}`)) >= 3)
      ? " "
      : "";
  return { text: space("start") + text + space("end"), counted: content.includes("counter") };
}

/** @param {Element} el @param {"::before" | "::after"} pseudo */
export const generatedText = (el, pseudo) => (mayGenerateText(el) ? generated(el, pseudo).text : "");

/** Marks a pseudo-element's text as it is drawn, which may be raised or struck out where its element's is not.
 * @param {string} text @param {Element} el @param {"::before" | "::after"} pseudo
 * @param {import("./typography.js").Typography} outer */
export const markGenerated = (text, el, pseudo, outer) =>
  text && markTypography(text, /\d/.test(text) ? generatedTypography(el, pseudo, outer) : outer, null, null);

/** @param {number} value @returns {string} */
function roman(value) {
  const numerals = {
    m: 1000,
    cm: 900,
    d: 500,
    cd: 400,
    c: 100,
    xc: 90,
    l: 50,
    xl: 40,
    x: 10,
    ix: 9,
    v: 5,
    iv: 4,
    i: 1,
  };
  const [letters, worth] = Object.entries(numerals).find(([, each]) => each <= value) ?? [];
  return letters && worth ? letters + roman(value - worth) : "";
}

/** @param {number} value @returns {string} */
const lettered = (value) =>
  value > 0 ? lettered(Math.floor((value - 1) / 26)) + String.fromCharCode(97 + ((value - 1) % 26)) : "";

/** A counter in one of CSS's list styles. Any other style reads as a decimal. @param {number} value @param {string} type */
function numeral(value, type) {
  if (type === "decimal-leading-zero") return String(value).padStart(2, "0");
  const letters = /-(alpha|latin)$/.test(type) ? lettered(value) : /-roman$/.test(type) && value < 4000 && roman(value);
  return letters ? (type.startsWith("upper") ? letters.toUpperCase() : letters) : String(value);
}

/** @type {{time: number, ordinals: Map<Element, number>, counters: Map<Element, Record<string, Map<string, number[]>>> | null}} */
let counting = { time: -1, ordinals: new Map(), counters: null };

function currentCounting() {
  const time = mutationTime();
  return counting.time === time ? counting : (counting = { time, ordinals: new Map(), counters: null });
}

/** @param {Element} item */
function ordinalOf(item) {
  const [{ ordinals }, list] = [currentCounting(), parentOf(item)];
  if (!ordinals.has(item) && list) {
    const items = [...list.children].filter((each) => getComputedStyle(each).display.includes("list-item"));
    const ordered = list instanceof HTMLOListElement ? list : null;
    const step = ordered?.reversed ? -1 : 1;
    let value = (step < 0 && !list.hasAttribute("start") ? items.length : (ordered?.start ?? 1)) - step;
    for (const each of items)
      ordinals.set(
        each,
        (value = each instanceof HTMLLIElement && each.hasAttribute("value") ? each.value : value + step),
      );
  }
  return ordinals.get(item) ?? 1;
}

/** A list item's number, letter or sign. A bullet says nothing. @param {Element} item @param {CSSStyleDeclaration} style */
export function listMarker(item, style) {
  const type = style.listStyleType;
  const own = mayGenerateText(item) ? getComputedStyle(item, "::marker").content : "normal";
  if (own !== "normal") return generated(item, "::marker").text.trim();
  if (BULLETS.test(type) || style.listStyleImage !== "none") return "";
  return type[0] === '"' ? literalText(type).trim() : `${numeral(ordinalOf(item), type)}.`;
}

/** The values of the counters at each pseudo-element that may draw one, by CSS's rules of scope. @param {Element} any */
function countAll(any) {
  const { draws, counts } = indexFor(any);
  const root = /** @type {Document | ShadowRoot} */ (any.getRootNode());
  /** @type {Map<string, {scope: Element | null, value: number}[]>} */
  const stacks = new Map();
  /** @type {Map<Element, Record<string, Map<string, number[]>>>} */
  const found = new Map();
  /** @param {string} name @param {Element} el */
  const inScope = (name, el) => {
    const stack = (stacks.get(name) ?? []).filter(({ scope }) => scope?.contains(el) ?? true);
    return stacks.set(name, stack) && stack;
  };
  const all = root.querySelectorAll([draws, counts, "[style*=counter]"].filter(Boolean).join());
  for (const el of [...all].slice(0, MOST_COUNTED).filter((each) => each.checkVisibility())) {
    for (const pseudo of ["", "::marker", "::before", "::after"]) {
      const style = getComputedStyle(el, pseudo);
      if (pseudo && /^(none|normal)$/.test(style.content)) continue;
      const scope = pseudo ? el : el.parentElement;
      for (const change of ["reset", "increment", "set"]) {
        for (const [, name, amount] of style.getPropertyValue(`counter-${change}`).matchAll(/(\S+) (-?\d+)/g)) {
          const stack = inScope(name, el);
          if (!stack.length || (change === "reset" && stack[stack.length - 1].scope !== scope))
            stack.push({ scope, value: 0 });
          const counter = stack[stack.length - 1];
          counter.value = Number(amount) + (change === "increment" ? counter.value : 0);
        }
      }
      if (!style.content.includes("counter")) continue;
      const values = new Map([...stacks.keys()].map((name) => [name, inScope(name, el).map(({ value }) => value)]));
      found.set(el, { ...found.get(el), [pseudo]: values });
    }
  }
  return found;
}

/** @param {Element} el @param {string} pseudo @param {string} token such as `counters(item, ".", lower-roman)` */
function counterText(el, pseudo, token) {
  const [, name, separator, type = "decimal"] = /\(([^,)]+)(?:, ("[^"]*"))?(?:, ([\w-]+))?/.exec(token) ?? [];
  const state = currentCounting();
  if (name !== "list-item" && !state.counters?.has(el))
    state.counters = new Map([...(state.counters ?? []), [el, {}], ...countAll(el)]);
  const values = [...(state.counters?.get(el)?.[pseudo]?.get(name) ?? [])];
  for (
    let item = name === "list-item" ? el.closest("li") : null;
    item;
    item = item.parentElement?.closest("li") ?? null
  )
    values.unshift(ordinalOf(item));
  const shown = (separator ? values : values.slice(-1)).map((value) => numeral(value, type));
  return shown.join(separator ? unquoted(separator) : "") || "0";
}
